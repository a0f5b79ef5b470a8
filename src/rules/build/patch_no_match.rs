//! A targeted patch or an `images` entry that selects nothing, in any unit that uses it.

use crate::fleet::{Cluster, Fleet, Role, Unit};
use crate::kustomize::Selection;
use crate::repo::{File, FileId, Origin};
use crate::rules::{Draft, Subject};
use crate::text::{HashMap, HashSet};

/// Reads the whole fleet, since a change to one unit can take away the only match of an entry that
/// others share.
pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let loses_match =
        subject.units().any(|reached| !matches(reached.base).is_subset(&matches(reached.head)));
    let fleet = if loses_match { subject.plan.head.whole() } else { subject.plan.head };
    let mut misses = Vec::new();
    let mut useful: HashSet<Origin> = HashSet::default();
    for (cluster, unit) in fleet.units_in_clusters() {
        for selection in &unit.render.trace.selections {
            if !selection.matched && is_whole(cluster, unit) {
                misses.push((cluster, unit, selection));
            } else {
                useful.insert(selection.entry);
            }
        }
    }
    let untried = Untried::new(fleet);
    let drafts = misses.into_iter().filter_map(|(cluster, unit, selection)| {
        let file = subject.lines.file(selection.entry).filter(|file| !untried.has(file))?;
        let detail = format!("{} {}", file.path, selection.wanted);
        (!useful.contains(&selection.entry)).then(|| draft(cluster, unit, selection).detail(detail))
    });
    drafts.collect()
}

/// What a unit's entries look for and find, once for each entry.
fn matches(unit: Option<&Unit>) -> HashSet<(&str, usize)> {
    let mut repeats: HashMap<&str, usize> = HashMap::default();
    let selections = unit.into_iter().flat_map(|unit| &unit.render.trace.selections);
    let wanted = selections.filter(|selection| selection.matched).map(|found| &*found.wanted);
    wanted
        .map(|wanted| (wanted, *repeats.entry(wanted).and_modify(|n| *n += 1).or_default()))
        .collect()
}

/// Whether all the unit's objects are in the repository. Before a cluster is bootstrapped, its
/// deployer's own are not.
fn is_whole(cluster: &Cluster, unit: &Unit) -> bool {
    let awaits_bootstrap =
        unit.parent.is_none() && cluster.entry.as_ref().is_some_and(|entry| entry.is_guess());
    unit.render.is_complete() && !awaits_bootstrap
}

/// The files of units that are not built. Those never came to their patches, but may have a match.
#[derive(Default)]
struct Untried<'a> {
    read: HashSet<&'a str>,
    /// Where the entries in their specs are written, perhaps by a parent.
    injected: HashSet<FileId>,
}

impl<'a> Untried<'a> {
    fn new(fleet: &'a Fleet) -> Self {
        let mut untried = Self::default();
        for unit in fleet.units().filter(|unit| !unit.render.is_built()) {
            untried.read.extend(unit.render.reads.iter().map(|read| read.as_str()));
            let lists =
                unit.settings.iter().filter(|at| matches!(at.role, Role::Patches | Role::Images));
            let entries = lists.flat_map(|list| list.value.items());
            untried.injected.extend(entries.map(|entry| entry.origin.file));
        }
        untried
    }

    fn has(&self, file: &File) -> bool {
        self.read.contains(file.path.as_str()) || self.injected.contains(&file.id)
    }
}

fn draft<'a>(cluster: &'a Cluster, unit: &'a Unit, selection: &Selection) -> Draft<'a> {
    let Selection { entry, is_image, wanted, near, .. } = selection;
    let message = match is_image {
        true => format!("No container uses the image `{wanted}`, so this entry changes nothing."),
        false => format!("No object matches the target `{wanted}`, so this patch changes nothing."),
    };
    let hint = near.as_ref().map_or(String::new(), |near| format!("The build has `{near}`. "));
    let help = format!("{hint}Correct the entry, or remove it.");
    Draft::new(cluster, unit, message).at(*entry, "selects nothing").help(help)
}
