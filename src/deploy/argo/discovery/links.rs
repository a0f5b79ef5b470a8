//! Follows each Application and set to the folders and files of Applications that it applies.

use super::Installation;
use super::argo_files::files_with;
use super::graph::Graph;
use crate::deploy::argo::application::Application;
use crate::deploy::argo::is_set;
use crate::deploy::argo::repository::Place;
use crate::deploy::argo::set::{self, Surroundings};
use crate::deploy::argo::source::Selection;
use crate::deploy::clusters::Start;
use crate::deploy::flux;
use crate::fleet::Definition;
use crate::kustomize::{Builder, kustomization_in};
use crate::repo::path;
use crate::text::{HashSet, Text};
use crate::yaml::Node;
use rayon::prelude::*;
use std::collections::BTreeSet;

/// A folder that an Application applies to the cluster `target`.
struct Reading {
    target: Text,
    folder: Text,
    source: Node,
}

impl Graph<'_> {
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
}
