//! Clusters run by the Flux Operator, whose root Kustomization is made from a FluxInstance.

use super::flux_files::FluxFiles;
use super::root::Root;
use super::{layout, pattern};
use crate::deploy::Side;
use crate::deploy::flux::Kustomization;
use crate::deploy::operator::Instance;
use crate::kube::ObjectId;
use crate::repo::path;
use crate::text::Text;

pub fn roots(side: Side, files: &FluxFiles) -> Vec<Root> {
    let mut roots = Vec::new();
    for (file, objects) in files.not_excluded(side) {
        for instance in &objects.instances {
            let Some(found) = root(side, instance, file) else { continue };
            let each = for_each_folder(side, files, instance, &found);
            roots.extend(if each.is_empty() { vec![found] } else { each });
        }
    }
    // Where a bootstrap script repeats the values, the copy that Flux itself applies is the fuller.
    roots.sort_by_key(|root| {
        let spec = root.kustomization.node().get("spec");
        std::cmp::Reverse(spec.map_or(0, |spec| spec.entries().len()))
    });
    roots
}

pub fn root(side: Side, instance: &Instance, file: &Text) -> Option<Root> {
    let made = instance.objects(side.snapshot);
    let root = Root::declared(side, made.iter().find_map(Kustomization::new)?, file)?;
    Some(Root {
        source: made.into_iter().find(|object| ObjectId::of(object) == root.source_id),
        flux: instance.flux_version(),
        strict_gate: instance.strict_gate(),
        instance: Some(instance.clone()),
        ..root
    })
}

/// One instance serves several clusters where its path holds a variable.
fn for_each_folder(side: Side, files: &FluxFiles, instance: &Instance, shared: &Root) -> Vec<Root> {
    if !pattern::is_open(&shared.folder) || pattern::starts_open(&shared.folder) {
        return Vec::new();
    }
    let has_objects = |folder: &Text| {
        let mut below = side.snapshot.paths_under(folder).iter();
        below.any(|file| files.0.contains_key(file) || crate::kustomize::is_kustomization(file))
    };
    let mut folders = pattern::folders(side.snapshot, &shared.folder);
    folders.retain(|at| !layout::is_shared(at) && !layout::is_shelved(at) && has_objects(at));
    let each = |folder: &Text| {
        let own = instance.with_path(path::below(folder, &shared.source_root)?);
        // No file tells one of these clusters from another, so its folder has to.
        Some(Root { declaration: Some(folder.clone()), ..root(side, &own, folder)? })
    };
    folders.iter().filter_map(each).collect()
}
