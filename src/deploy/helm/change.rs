//! The releases of one cluster, before and after a change.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rayon::iter::Either;
use rayon::prelude::*;

use super::crds;
use super::neighbours::Neighbours;
use super::recipe::Recipe;
use super::release::{Action, Place, Release};
use super::render::{self, Purpose};
use super::source::{Location, Source};
use super::unit::unit;
use crate::deploy::charts::Server;
use crate::fleet::{Render, State, Unit};
use crate::repo::{Tree, path};
use crate::text::{HashMap, Text};
use crate::yaml::Node;

pub struct Change<'a> {
    before: Option<&'a Place<'a>>,
    after: &'a Place<'a>,
    changed: &'a BTreeSet<Text>,
    /// Some changed file is in the folder of some chart.
    edits_a_chart: bool,
    server: OnceLock<Server>,
}

/// A unit for the base, and one for the head.
pub type Pair = (Option<Unit>, Option<Unit>);

pub struct Additions {
    pub pairs: Vec<Pair>,
    /// From the charts of releases that are not rendered.
    pub crds: Vec<Node>,
}

impl<'a> Change<'a> {
    pub fn new(
        before: Option<&'a Place<'a>>,
        after: &'a Place<'a>,
        changed: &'a BTreeSet<Text>,
        edits_a_chart: bool,
    ) -> Self {
        Self { before, after, changed, edits_a_chart, server: OnceLock::new() }
    }

    /// The releases that change, then those of the others that this may concern.
    pub fn additions(&self) -> Additions {
        let old = self.before.map(Place::releases).unwrap_or_default();
        let mut removed: HashMap<_, _> = old.iter().map(|at| (at.key(), *at)).collect();
        let (mut kept, mut added) = (Vec::new(), Vec::new());
        for new in self.after.releases() {
            match removed.remove(&new.key()) {
                Some(old) => kept.push([old, new]),
                None => added.push(new),
            }
        }
        if !added.is_empty() {
            // One that only moves to another overlay or cluster renders as it did.
            let by_id: HashMap<_, _> = old.iter().map(|old| (&old.object.id, old)).collect();
            added
                .retain(|new| !by_id.get(&new.object.id).is_some_and(|old| new.is_written_as(old)));
        }
        let upgrade = |both| self.upgraded(both).map_or(Either::Right(both), Either::Left);
        let (mut pairs, unchanged): (Vec<_>, Vec<_>) = kept.into_par_iter().partition_map(upgrade);
        pairs.par_extend(added.into_par_iter().filter_map(|new| self.added(new)));
        let Some(before) = self.before.filter(|_| self.after.side.options.enable_helm) else {
            return Additions { pairs, crds: Vec::new() };
        };
        let removed = old.into_par_iter().filter(|old| removed.contains_key(&old.key()));
        pairs.par_extend(removed.filter_map(|old| self.removed(old)));

        let neighbours = Neighbours::of(before.cluster, self.after.cluster, &pairs);
        let (more, crds): (Vec<_>, Vec<_>) =
            unchanged.into_par_iter().map(|both| self.bystander(both, &neighbours)).unzip();
        pairs.extend(more.into_iter().flatten());
        Additions { pairs, crds: crds.concat() }
    }

    fn added(&self, new: Release<'a>) -> Option<Pair> {
        let holder = self.before.and_then(|before| before.cluster.unit(&new.holder().name));
        let file = self.after.side.snapshot.files().get(new.object.origin().file);
        let is_edited = file.is_some_and(|file| self.changed.contains(&file.path));
        // The base does not render a plain folder that an overlay only comes to include.
        if holder.is_none() && !new.holder().is_deployed() && !is_edited {
            return None;
        }
        // Below a unit that the base does not build, it may well be running already.
        let is_new = holder.is_none_or(|at| at.render.is_complete()) && new.holder().is_deployed();
        let action = is_new.then_some(Action::Install);
        Some((None, Some(unit(&new, action, self.alone(new)))))
    }

    /// That it is removed is reported whether or not it is rendered.
    fn removed(&self, old: Release<'a>) -> Option<Pair> {
        let holder = self.after.cluster.unit(&old.holder().name);
        let is_gone = old.holder().is_deployed() && holder.is_none_or(|at| at.render.is_built());
        let render = is_gone.then(|| self.alone(old)).filter(|render| render.is_built())?;
        Some((Some(unit(&old, None, render)), None))
    }

    /// `None` if helm-controller has nothing to do.
    fn upgraded(&self, [old, new]: [Release<'a>; 2]) -> Option<Pair> {
        if new.is_written_as(&old) && !self.may_edit_files_of(&new) {
            return None;
        }
        let mut recipes = [Recipe::of(old), Recipe::of(new)];
        let [before, after] = &mut recipes;
        before.source.share_repository(&mut after.source);
        let paths: BTreeSet<Text> = recipes.iter().flat_map(Recipe::paths).collect();
        let edited: Vec<Text> =
            paths.iter().flat_map(|read| self.changed_at(read)).cloned().collect();
        let reinstall = new.reinstalls(&old);
        if edited.is_empty() && reinstall.is_none() && recipes[0].summary() == recipes[1].summary()
        {
            return None;
        }
        let mut before = Render::without_objects(State::Unrendered);
        let after = self.after.side.renders.make(|| {
            let [old, new] = render::upgrade(recipes.each_ref(), &edited, self.server());
            before = old;
            new
        });
        let action = Some(if reinstall.is_some() { Action::Install } else { Action::Upgrade });
        let head = Unit { reinstall, ..unit(&new, action, after) };
        Some((Some(unit(&old, action, Arc::new(before))), Some(head)))
    }

    /// Quick, and errs towards yes.
    fn may_edit_files_of(&self, release: &Release) -> bool {
        let is_published = |kind: &str| matches!(kind, "HelmRepository" | "OCIRepository");
        release.source().is_some_and(|source| !is_published(&source.id.kind)) && {
            let source = Source::of(release);
            matches!(source.location, Location::Folder { .. })
                && (self.edits_a_chart || !source.values_files().is_empty())
        }
    }

    fn changed_at<'p>(&'p self, read: &'p Text) -> impl Iterator<Item = &'p Text> {
        let from = self.changed.range::<Text, _>(read..);
        from.take_while(|file| file.starts_with(read.as_str()))
            .filter(|file| path::is_within(file, read))
    }

    /// An unchanged release is rendered only if the change may touch what it needs, owns or defines.
    fn bystander(
        &self,
        [old, new]: [Release<'a>; 2],
        neighbours: &Neighbours,
    ) -> (Option<Pair>, Vec<Node>) {
        let carried = crds::carried(&new, &neighbours.groups);
        let is_wanted = carried.has_template || neighbours.concern(&new);
        let render = is_wanted.then(|| self.alone(new)).filter(|render| render.is_built());
        let pair = render.map(|render| {
            let head = unit(&new, None, Arc::clone(&render));
            (
                Some(Unit { definition: head.definition.clone(), ..unit(&old, None, render) }),
                Some(head),
            )
        });
        let is_local = new.holder().destination().is_empty();
        (pair, if is_local { carried.crds } else { Vec::new() })
    }

    fn alone(&self, release: Release<'a>) -> Arc<Render> {
        let render = || render::install(&Recipe::of(release), self.server(), Purpose::Check);
        release.place.side.renders.make(render)
    }

    fn server(&self) -> &Server {
        self.server.get_or_init(|| Server::of(self.before.map(|at| at.cluster), self.after.cluster))
    }
}
