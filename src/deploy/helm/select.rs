//! Chooses the releases to render, and adds them to their clusters as units.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::crds;
use super::neighbours::Neighbours;
use super::recipe::Recipe;
use super::release::{Place, Release};
use super::render::{self, Purpose};
use super::source::{Location, Source};
use super::unit::unit;
use crate::deploy::Side;
use crate::deploy::charts::Server;
use crate::deploy::clusters::Start;
use crate::fleet::{Cluster, Fleet, Remark, Render, State, Unit};
use crate::repo::{Tree, path};
use crate::text::{HashMap, HashSet, Text, count};
use crate::yaml::Node;

/// One side of a change, once it is walked.
#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub side: Side<'a>,
    pub(in crate::deploy) starts: &'a [Start],
}

/// Which releases to render where there is no base.
#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    ToCheck,
    ToList,
    /// Only the one of this name. The others are units all the same.
    ToBuild(&'a str),
}

impl<'a> Stage<'a> {
    fn place(self, cluster: &'a Cluster) -> Place<'a> {
        let folder = cluster.entry.as_ref().map(|entry| &entry.folder);
        let start = self.starts.iter().find(|start| Some(&start.entry.folder) == folder);
        Place::new(self.side, cluster, start.and_then(|start| start.flux.as_ref()))
    }
}

pub fn add_installed(stage: Stage, fleet: &mut Fleet, wanted: Wanted) {
    if matches!(wanted, Wanted::ToList) && !stage.side.options.enable_helm {
        return;
    }
    let of_cluster = |cluster: &Cluster| {
        let (place, server) = (stage.place(cluster), OnceLock::new());
        let installed = |release: Release| {
            let purpose = match wanted {
                Wanted::ToCheck => Some(Purpose::Check),
                Wanted::ToList => Some(Purpose::Show),
                Wanted::ToBuild(name) => (release.unit_name() == name).then_some(Purpose::Show),
            };
            let render = stage.side.renders.make(|| match purpose {
                Some(purpose) => {
                    let server = server.get_or_init(|| Server::of(None, cluster));
                    render::install(&Recipe::of(release), server, purpose)
                }
                None => Render::without_objects(State::Unrendered),
            });
            unit(&release, None, render)
        };
        distinct(&place).into_par_iter().map(installed).collect()
    };
    let mut added: Vec<Vec<Unit>> = fleet.clusters.par_iter().map(of_cluster).collect();
    if matches!(wanted, Wanted::ToCheck) && !stage.side.options.enable_helm {
        let is_unrendered = |unit: &mut Unit| unit.render.failure().is_none();
        let left: Vec<Unit> =
            added.iter_mut().flat_map(|at| at.extract_if(.., is_unrendered)).collect();
        fleet.remarks.extend(left.first().map(|first| Remark {
            origin: first.origin,
            reason: format!(
                "The charts of {} were not rendered. Pass --enable-helm to run `helm`, and --fetch \
                 to pull them.",
                count(left.len(), "HelmRelease")
            ),
        }));
    }
    fleet.clusters.iter_mut().zip(added).for_each(|(cluster, units)| cluster.extend(units));
}

pub fn add_changed(stages: [Stage; 2], [base, head]: [&mut Fleet; 2], changed: &BTreeSet<Text>) {
    let has_chart = |folder: &str| {
        let file = path::join(folder, "Chart.yaml");
        stages.iter().any(|stage| stage.side.snapshot.entry(&file).is_some())
    };
    let edits_a_chart =
        changed.iter().any(|file| path::folders_above(file).chain([""]).any(has_chart));
    let of_cluster = |cluster: &Cluster| {
        let counterpart = base.counterpart(cluster);
        let index =
            base.clusters.iter().position(|at| Some(at.name()) == counterpart.map(Cluster::name));
        let (before, after) = (counterpart.map(|at| stages[0].place(at)), stages[1].place(cluster));
        let (server, neighbours, crds) = Default::default();
        let before = before.as_ref();
        let change =
            Change { before, after: &after, changed, edits_a_chart, server, neighbours, crds };
        (index, change.units(), change.crds.into_iter().collect::<BTreeMap<_, _>>())
    };
    let added: Vec<_> = head.clusters.par_iter().map(of_cluster).collect();
    for (cluster, (index, pairs, crds)) in head.clusters.iter_mut().zip(added) {
        let (old, new): (Vec<_>, Vec<_>) = pairs.into_iter().unzip();
        cluster.extend(new.into_iter().flatten());
        cluster.carried_crds = crds.into_values().flatten().collect();
        if let Some(base) = index.map(|index| &mut base.clusters[index]) {
            base.extend(old.into_iter().flatten());
            base.carried_crds.clone_from(&cluster.carried_crds);
        }
    }
}

/// Of two units that apply one release, the first stands for both.
fn distinct<'a>(place: &'a Place<'a>) -> Vec<Release<'a>> {
    let mut seen = HashSet::default();
    place.releases().filter(|release| seen.insert(key(release))).collect()
}

fn key<'a>(release: &Release<'a>) -> (&'a Text, &'a crate::kube::ObjectId) {
    (release.holder().destination(), &release.object.id)
}

/// One cluster, before and after.
struct Change<'a> {
    before: Option<&'a Place<'a>>,
    after: &'a Place<'a>,
    changed: &'a BTreeSet<Text>,
    edits_a_chart: bool,
    server: OnceLock<Server>,
    neighbours: OnceLock<Neighbours>,
    /// Those of the releases that are not rendered, by unit.
    crds: boxcar::Vec<(Text, Vec<Node>)>,
}

type Pair = (Option<Unit>, Option<Unit>);

impl<'a> Change<'a> {
    fn units(&self) -> Vec<Pair> {
        let old = self.before.map(distinct).unwrap_or_default();
        let mut unmatched: HashMap<_, _> = old.iter().map(|at| (key(at), *at)).collect();
        let new = distinct(self.after).into_iter();
        let mut pairs: Vec<_> = new.map(|new| (unmatched.remove(&key(&new)), Some(new))).collect();
        // One that only moves to another overlay or cluster renders as it did.
        if pairs.iter().any(|(old, _)| old.is_none()) {
            let by_id: HashMap<_, _> = old.iter().map(|old| (&old.object.id, old)).collect();
            let has_moved =
                |new: &Release| by_id.get(&new.object.id).is_some_and(|old| new.is_written_as(old));
            pairs.retain(|(old, new)| old.is_some() || !new.as_ref().is_some_and(has_moved));
        }
        let removed = old.into_iter().filter(|old| unmatched.contains_key(&key(old)));
        pairs.extend(removed.map(|old| (Some(old), None)));
        let units = pairs.into_par_iter().filter_map(|pair| match pair {
            (Some(old), Some(new)) => self.kept(old, new),
            (None, Some(new)) => {
                // Below a unit that the base does not build, it may well be running already.
                let holder = self.before.and_then(|before| before.cluster.unit(&new.holder().name));
                let file = self.after.side.snapshot.files().get(new.object.origin().file);
                let is_edited = file.is_some_and(|file| self.changed.contains(&file.path));
                // The base does not render a plain folder that an overlay only comes to include.
                if holder.is_none() && !new.holder().is_deployed() && !is_edited {
                    return None;
                }
                let is_new =
                    holder.is_none_or(|at| at.render.is_complete()) && new.holder().is_deployed();
                Some((None, Some(unit(&new, is_new.then_some(false), self.alone(new)))))
            }
            (Some(old), None) => self.removed(old),
            (None, None) => None,
        });
        units.collect()
    }

    /// That it is removed is reported whether or not it is rendered.
    fn removed(&self, old: Release<'a>) -> Option<Pair> {
        let holder = self.after.cluster.unit(&old.holder().name);
        let is_gone = old.holder().is_deployed() && holder.is_none_or(|at| at.render.is_built());
        let render = (is_gone && self.after.side.options.enable_helm).then(|| self.alone(old));
        Some((Some(unit(&old, None, render.filter(|render| render.is_built())?)), None))
    }

    fn kept(&self, old: Release<'a>, new: Release<'a>) -> Option<Pair> {
        let may_read_edit = |source: Source| {
            matches!(source.location, Location::Folder { .. })
                && (self.edits_a_chart || !source.values_files().is_empty())
        };
        let is_in_git = new
            .source()
            .is_some_and(|at| !at.id.kind.ends_with("Repository") || at.id.kind == "GitRepository");
        if new.is_written_as(&old) && !(is_in_git && may_read_edit(Source::of(&new))) {
            return self.bystander(old, new);
        }
        let mut recipes = [Recipe::of(old), Recipe::of(new)];
        let [before, after] = &mut recipes;
        before.source.share_repository(&mut after.source);
        let paths: Vec<Text> = recipes.iter().flat_map(Recipe::paths).collect();
        let is_read = |file: &&Text| paths.iter().any(|read| path::is_within(file, read));
        let edited: Vec<Text> = self.changed.iter().filter(is_read).cloned().collect();
        let reinstall = new.reinstalls(&old);
        if edited.is_empty() && reinstall.is_none() && recipes[0].summary() == recipes[1].summary()
        {
            return self.bystander(old, new);
        }
        let mut before = None;
        let after = self.after.side.renders.make(|| {
            let [old, new] = render::upgrade(recipes.each_ref(), &edited, self.server());
            before = Some(Arc::new(old));
            new
        });
        let before = before.unwrap_or_else(|| Arc::new(Render::without_objects(State::Unrendered)));
        let is_upgrade = Some(reinstall.is_none());
        Some((
            Some(unit(&old, is_upgrade, before)),
            Some(Unit { reinstall, ..unit(&new, is_upgrade, after) }),
        ))
    }

    /// An unchanged release is rendered only if the change may touch what it needs or owns.
    fn bystander(&self, old: Release<'a>, new: Release<'a>) -> Option<Pair> {
        let before = self.before.filter(|_| self.after.side.options.enable_helm)?;
        let neighbours =
            self.neighbours.get_or_init(|| Neighbours::of(before.cluster, self.after.cluster));
        let carried = crds::carried(&new, &neighbours.groups);
        if !carried.crds.is_empty() && new.holder().destination().is_empty() {
            self.crds.push((new.unit_name(), carried.crds));
        }
        let render = (carried.has_template || neighbours.concern(&new))
            .then(|| self.alone(new))
            .filter(|at| at.is_built())?;
        let mut pair = (unit(&old, None, Arc::clone(&render)), unit(&new, None, render));
        pair.0.definition.clone_from(&pair.1.definition);
        Some((Some(pair.0), Some(pair.1)))
    }

    fn alone(&self, release: Release<'a>) -> Arc<Render> {
        let render = || render::install(&Recipe::of(release), self.server(), Purpose::Check);
        release.place.side.renders.make(render)
    }

    fn server(&self) -> &Server {
        self.server.get_or_init(|| Server::of(self.before.map(|at| at.cluster), self.after.cluster))
    }
}
