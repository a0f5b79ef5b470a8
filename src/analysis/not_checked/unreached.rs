//! Ways in which a change may matter although no rendered unit reads it.

use crate::deploy::defines_unit;
use crate::fleet::{Remark, State, Unit};
use crate::kustomize::Documents;
use crate::plan::Plan;
use crate::repo::{Comparison, Snapshot, Tree};
use crate::text::{HashSet, Text};

pub fn remarks(plan: &Plan, comparison: &Comparison, documents: &Documents) -> Vec<Remark> {
    let mut remarks = of_hidden_children(plan, &comparison.head, documents);
    remarks.extend(of_removed_clusters(plan));
    remarks.extend(of_unrendered_units(plan, comparison));
    remarks.extend(of_unapplied_definitions(plan, comparison, documents));
    remarks
}

fn of_removed_clusters<'a>(plan: &'a Plan) -> impl Iterator<Item = Remark> + 'a {
    let removed = plan
        .base
        .iter()
        .flat_map(|base| &base.clusters)
        .filter(|old| plan.head.counterpart(old).is_none());
    removed.filter_map(|old| {
        let reason = format!(
            "The entry point `{}` is gone. A cluster that still syncs it stops reconciling, and \
             deletes nothing until its path is changed.",
            old.name()?
        );
        Some(Remark { origin: old.units.first()?.origin, reason })
    })
}

/// The children of a unit that does not build keep running, and any change may reach them.
fn of_hidden_children(plan: &Plan, head: &Snapshot, documents: &Documents) -> Vec<Remark> {
    let defines_children = |unit: &Unit| {
        let scanned = unit.render.scans.iter().flat_map(|folder| head.paths_under(folder));
        let mut files =
            unit.render.reads.iter().chain(scanned).filter_map(|file| head.read(file).ok());
        files.any(|file| defines_unit(documents, &file))
    };
    let failed =
        plan.head.units().filter(|unit| unit.is_deployed() && unit.render.failure().is_some());
    let remark = |unit: &Unit| Remark {
        origin: unit.origin,
        reason: format!(
            "{} does not build, so the Kustomizations that it applies are not known. They keep \
             running, and build each new commit.",
            unit.title()
        ),
    };
    failed.filter(|unit| defines_children(unit)).map(remark).collect()
}

/// A unit that is not rendered may read the changed files that lie under a path like its own.
fn of_unrendered_units(plan: &Plan, comparison: &Comparison) -> Vec<Remark> {
    let may_be_reached = |unit: &&Unit| {
        let path = unit.folders.first().cloned().unwrap_or_default();
        let known = Text::from(path.split("${").next().unwrap_or_default());
        let next = comparison.changed.range::<Text, _>(&known..).next();
        !known.is_empty() && next.is_some_and(|file| file.starts_with(known.as_str()))
    };
    let unrendered =
        plan.head.units().filter(|unit| matches!(unit.render.state, State::Unrendered));
    unrendered.filter(may_be_reached).flat_map(|unit| unit.render.unknowns()).collect()
}

/// A changed Kustomization that no known cluster applies may belong to one that was not found.
fn of_unapplied_definitions(
    plan: &Plan,
    Comparison { base, head, changed }: &Comparison,
    documents: &Documents,
) -> Vec<Remark> {
    let read = |path: &Text| head.read(path).ok().or_else(|| base.as_ref()?.read(path).ok());
    let yaml = changed.iter().filter(|path| path.ends_with(".yaml") || path.ends_with(".yml"));
    let mut files: Vec<_> =
        yaml.filter_map(read).filter(|file| defines_unit(documents, file)).collect();
    if files.is_empty() || !plan.head.has_clusters() {
        return Vec::new();
    }
    let units = plan.base.into_iter().chain([plan.head]).flat_map(|fleet| fleet.units());
    let applied = units.filter(|unit| unit.is_deployed()).flat_map(|unit| &unit.render.reads);
    let applied: HashSet<&Text> = applied.collect();
    files.retain(|file| !applied.contains(&file.path));
    let reason = "None of the clusters that were checked applies this Flux Kustomization. If \
                  another does, name its folder under `entry-points` in .kcheck.yaml.";
    files.iter().map(|file| Remark { origin: file.origin(0..0), reason: reason.into() }).collect()
}
