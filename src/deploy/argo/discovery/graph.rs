//! Which folders and files with Applications are applied by the Applications of which others.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::Installation;
use super::evidence::{Evidence, files_with};
use crate::deploy::argo::application::Application;
use crate::deploy::argo::controller::render_by_hand;
use crate::deploy::argo::repository::{Mention, Place, collect_mentions};
use crate::deploy::argo::set::{self, Surroundings};
use crate::deploy::argo::source::Selection;
use crate::deploy::argo::{is_application, is_set};
use crate::deploy::clusters::Start;
use crate::deploy::includes::Includes;
use crate::deploy::{Side, flux};
use crate::fleet::Definition;
use crate::kube::ObjectId;
use crate::kustomize::{Builder, kustomization_in};
use crate::repo::path;
use crate::text::{HashMap, HashSet, Text};
use crate::yaml::Node;

pub struct Graph<'a> {
    side: Side<'a>,
    evidence: &'a Evidence<'a>,
    includes: Includes,
    /// The kustomizations that include Argo CD's objects, at any depth.
    holding: HashSet<Text>,
    pub holders: Vec<Holder>,
    by_path: HashMap<Text, usize>,
    /// The holders that are files, in the order of their paths.
    files: Vec<usize>,
    /// The files that builds and generators have read.
    reads: boxcar::Vec<Vec<Text>>,
}

/// A kustomization, or a file that none names.
pub struct Holder {
    pub path: Text,
    pub is_file: bool,
    /// No kustomization includes it, and no other deployer applies it.
    pub is_candidate: bool,
    /// It lies where an Application reads, and is left out.
    pub is_passed_over: bool,
    /// Its Applications and sets, each with the holders that it applies.
    pub definitions: Vec<(Definition, Vec<usize>)>,
}

/// A folder that an Application applies to the cluster `target`.
struct Reading {
    target: Text,
    folder: Text,
    source: Node,
}

impl Holder {
    pub fn applies(&self) -> impl Iterator<Item = usize> {
        self.definitions.iter().flat_map(|(_, applied)| applied).copied()
    }
}

impl<'a> Graph<'a> {
    pub fn new(side: Side<'a>, evidence: &'a Evidence) -> Self {
        let includes = Includes::read(side);
        let holding = includes.including(evidence.manifests.iter().map(|(file, _)| file));
        let is_top = |folder: &Text| {
            holding.contains(folder) && !path::is_hidden(folder) && !side.options.excludes(folder)
        };
        let tops: Vec<Text> = includes.roots().into_iter().filter(is_top).collect();
        let named: HashSet<&Text> =
            holding.iter().filter_map(|at| includes.named_in(at)).flatten().collect();
        let loose =
            evidence.manifests.iter().map(|(file, _)| file).filter(|file| !named.contains(file));
        let loose: Vec<Text> = loose.cloned().collect();
        let (holders, by_path, files, reads) = Default::default();
        let mut graph = Self { side, evidence, includes, holding, holders, by_path, files, reads };
        let builder = graph.builder();
        let all = loose
            .par_iter()
            .map(|file| (file, true))
            .chain(tops.par_iter().map(|top| (top, false)));
        let holders = all.map(|(path, is_file)| Holder {
            is_candidate: true,
            ..graph.read(&builder, path, is_file)
        });
        graph.holders = holders.collect();
        graph.by_path = graph
            .holders
            .iter()
            .enumerate()
            .map(|(at, holder)| (holder.path.clone(), at))
            .collect();
        graph.files = (0..loose.len()).collect();
        graph
    }

    fn builder(&self) -> Builder<'a> {
        Builder::new(self.side.snapshot, self.side.documents, self.side.build_options())
    }

    fn read(&self, builder: &Builder, path: &Text, is_file: bool) -> Holder {
        let render = match is_file {
            true => render_by_hand(self.side, builder, None, std::slice::from_ref(path)),
            false => render_by_hand(self.side, builder, Some(path), &[]),
        };
        self.reads.push(render.reads.clone());
        let mut nodes: Vec<&Node> = render.objects.iter().map(|object| &object.node).collect();
        // What does not build still shows where it leads.
        if !render.is_built() {
            let reached = self.includes.reach([path]);
            let files = self.evidence.manifests.iter().filter(|(file, _)| reached.contains(file));
            nodes.extend(files.flat_map(|(_, objects)| objects));
        }
        let definitions =
            nodes.into_iter().map(|node| Definition { id: ObjectId::of(node), node: node.clone() });
        let definitions =
            definitions.filter(is_whole).map(|definition| (definition, Vec::new())).collect();
        Holder {
            path: path.clone(),
            is_file,
            is_candidate: false,
            is_passed_over: false,
            definitions,
        }
    }

    /// What the Applications and sets read, as rendered.
    pub fn mentions(&self) -> Vec<Mention> {
        let mut mentions = Vec::new();
        for holder in &self.holders {
            let file = if holder.is_file {
                holder.path.clone()
            } else {
                path::join(&holder.path, "kustomization")
            };
            for spec in
                holder.definitions.iter().filter_map(|(definition, _)| definition.node.get("spec"))
            {
                collect_mentions(spec, &file, &mut mentions);
            }
        }
        mentions
    }

    /// Follows each definition to the holders that it applies. `others` are the clusters of other
    /// deployers.
    pub fn link(&mut self, installation: &mut Installation, others: &[Start]) {
        let builder = self.builder();
        let (mut next, mut links) = (0, Vec::new());
        // A kustomization that others include becomes a holder once an Application names it.
        while next < self.holders.len() {
            let wave = self.holders.iter().enumerate().skip(next);
            let wave: Vec<_> = wave
                .flat_map(|(at, holder)| {
                    (0..holder.definitions.len()).map(move |index| (at, index))
                })
                .collect();
            let read = |&(at, index): &(usize, usize)| {
                self.sources_of(&self.holders[at].definitions[index].0, installation)
            };
            let sources: Vec<_> = wave.par_iter().map(read).collect();
            next = self.holders.len();
            for (from, sources) in wave.into_iter().zip(sources) {
                for Reading { target, folder, source } in sources {
                    let applied = self.applied_by(&builder, &folder, &source);
                    links.extend(applied.into_iter().map(|to| (from, target.clone(), to)));
                }
            }
        }
        // Applications run only in Argo CD's own cluster. One that is sent to a cluster by its
        // name, and names the same, shows that to be its own.
        let settings = &installation.settings;
        let remote: BTreeSet<_> = links
            .iter()
            .map(|(_, target, to)| (target, *to))
            .filter(|(target, _)| !target.is_empty())
            .collect();
        let names_itself = |(target, to): &(&Text, usize)| {
            let mut applications =
                self.holders[*to].definitions.iter().map(|(own, _)| Application(&own.node));
            !target.contains("${")
                && applications.any(|application| application.target(settings) == **target)
        };
        let aliases: BTreeSet<Text> =
            remote.into_iter().filter(names_itself).map(|(target, _)| target.clone()).collect();
        for ((holder, index), target, to) in links {
            if target.is_empty() || aliases.contains(&target) {
                self.holders[holder].definitions[index].1.push(to);
            }
        }
        installation.settings.aliases.extend(aliases);
        if !others.is_empty() {
            self.leave_to_flux(others);
        }
    }

    /// The sources of a definition that are in this repository.
    fn sources_of(&self, definition: &Definition, installation: &Installation) -> Vec<Reading> {
        let Installation { repository, settings, .. } = installation;
        let applications = match is_set(&definition.id) {
            true => {
                let around = Surroundings { snapshot: self.side.snapshot, repository, settings };
                let expansion = set::expand(&definition.node, around);
                self.reads.push(expansion.seen.files);
                expansion.applications.into_iter().map(|at| at.node).collect()
            }
            false => vec![definition.node.clone()],
        };
        let sources = applications
            .iter()
            .map(Application)
            .flat_map(|at| at.sources().iter().map(move |source| (at, source)));
        let here = sources.filter_map(|(application, source)| {
            let Place::Here(root) = repository.place(source, "targetRevision") else { return None };
            let folder = source.get("path")?.text().filter(|_| source.get("plugin").is_none())?;
            let folder = path::join(root, folder);
            let may_hold_some =
                self.holding.contains(&folder) || !self.files_under(&folder).is_empty();
            may_hold_some.then(|| Reading {
                target: application.target(settings),
                folder,
                source: source.clone(),
            })
        });
        here.collect()
    }

    fn applied_by(&mut self, builder: &Builder, folder: &Text, source: &Node) -> Vec<usize> {
        let directory = source.get("directory").filter(|options| !Selection::is_default(options));
        if directory.is_none() && kustomization_in(self.side.snapshot, folder).is_some() {
            if self.holding.contains(folder) && !self.by_path.contains_key(folder) {
                self.by_path.insert(folder.clone(), self.holders.len());
                self.holders.push(self.read(builder, folder, false));
            }
            return Vec::from_iter(self.by_path.get(folder).copied());
        }
        let files = self.files_under(folder).to_vec();
        if files.is_empty() {
            return files;
        }
        let selection = Selection::new(directory);
        let is_taken = |&file: &usize| {
            let holder = &mut self.holders[file];
            let below = path::below(&holder.path, folder).unwrap_or_default();
            holder.is_passed_over |= selection.reaches(below);
            selection.takes(below)
        };
        files.into_iter().filter(is_taken).collect()
    }

    fn files_under(&self, folder: &str) -> &[usize] {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let first =
            self.files.partition_point(|&file| self.holders[file].path.as_str() < start.as_str());
        let count = self.files[first..]
            .partition_point(|&file| self.holders[file].path.starts_with(&start));
        &self.files[first..first + count]
    }

    /// What lies in the path of a Flux Kustomization is found when that is rendered.
    fn leave_to_flux(&mut self, clusters: &[Start]) {
        let files = files_with(self.side, |text| text.contains(flux::GROUP));
        let objects: Vec<_> =
            files.iter().filter_map(|file| self.side.documents.manifests(file).ok()).collect();
        let written =
            objects.iter().flat_map(|all| all.iter()).filter_map(flux::Kustomization::new);
        let paths = written
            .filter(|found| found.source().is_some())
            .map(|found| found.path())
            .filter(|at| !at.is_empty());
        let paths: HashSet<Text> =
            paths.chain(clusters.iter().map(|start| start.entry.folder.clone())).collect();
        let is_scanned = |folder: &&str| {
            paths.contains(*folder) && kustomization_in(self.side.snapshot, folder).is_none()
        };
        let mut reached: Vec<usize> = (0..self.holders.len())
            .filter(|&at| {
                let path = &self.holders[at].path;
                paths.contains(path)
                    || path::folders_above(path).chain([""]).any(|folder| is_scanned(&folder))
            })
            .collect();
        let mut seen = HashSet::default();
        while let Some(at) = reached.pop() {
            if seen.insert(at) {
                self.holders[at].is_candidate = false;
                reached.extend(self.holders[at].applies());
            }
        }
    }

    /// The paths of all that a kustomization lists or an Application applies.
    pub fn applied(&self) -> HashSet<Text> {
        let applied =
            self.holders.iter().flat_map(Holder::applies).map(|at| &self.holders[at].path);
        let listed = self
            .evidence
            .manifests
            .iter()
            .map(|(file, _)| file)
            .filter(|file| !self.by_path.contains_key(*file));
        let included = self.holding.iter().filter(|folder| !self.by_path.contains_key(*folder));
        applied.chain(listed).chain(included).cloned().collect()
    }

    pub fn reads(&self) -> HashSet<Text> {
        self.reads.iter().flat_map(|(_, reads)| reads).cloned().collect()
    }

    pub fn holder(&self, path: &str) -> Option<&Holder> {
        self.by_path.get(path).map(|&at| &self.holders[at])
    }
}

/// As opposed to a patch for one.
pub fn is_whole(Definition { id, node }: &Definition) -> bool {
    let has = |key| node.at(&["spec", key]).is_some();
    is_application(id) && has("destination") && !Application(node).sources().is_empty()
        || is_set(id) && has("generators") && has("template")
}
