//! The three fields that hold patches. Each finds its objects in a way of its own.

use std::sync::Arc;

use super::json::Operations;
use super::merge::{self, Prepared};
use super::schema::Cursor;
use super::{Body, conflict};
use crate::kustomize::budget::Budget;
use crate::kustomize::config::{Patch, PatchOptions, Selector, Setting};
use crate::kustomize::context::{Context, Missing};
use crate::kustomize::error::{BuildError, Result, fail};
use crate::kustomize::manifest::Manifests;
use crate::kustomize::object::{Deleted, IdRef, Resource, Resources};
use crate::kustomize::review::{Aim, Patched};
use crate::kustomize::{AppliedPatch, Overreach, Selection, select};
use crate::repo::Origin;
use crate::yaml::{Node, Source};

/// An entry of `patches`.
pub fn patch(entry: &Patch, resources: &mut Resources, cx: &mut Context<'_>) -> Result<()> {
    let Some(body) = load(entry, true, cx)? else { return Ok(()) };
    let mut run = Run::new(entry.origin, resources, cx);
    match (&*body, &entry.target) {
        (Body::Json(operations), Some(target)) => run.json(operations, target, true),
        (Body::Json(_), None) => {
            Err(BuildError::new(entry.origin, "a JSON patch needs a `target`"))
        }
        (Body::Merge(merge), None) => {
            let deleted = run.resources.deleted.len();
            merge.objects.iter().try_for_each(|document| {
                if run.resources.deleted.len() > deleted {
                    run.cx.trace.after_delete.get_or_insert(document.origin);
                }
                run.merge_by_id(&Prepared::new(document, entry.options, false))
            })
        }
        (Body::Merge(merge), Some(target)) => match &*merge.objects {
            [] => Ok(()),
            [document] => {
                let patch = Prepared::new(document, entry.options, true);
                let places = run.select(target)?;
                let selected: Vec<_> =
                    places.iter().filter_map(|at| run.resources.get(*at)).collect();
                run.cx.trace.overreaches.extend(Overreach::of(document, target, &selected));
                places.into_iter().try_for_each(|place| run.merge(place, &patch))?;
                run.resources.check_unique(entry.origin)
            }
            [_, second, ..] => Err(BuildError::new(
                target.origin,
                "a patch with a `target` can hold only one document",
            )
            .relate(second.origin, "this is the second")
            .help("Remove the target, or give each document an entry of its own.")),
        },
    }
}

/// An entry of `patchesJson6902`.
pub fn json_patch(entry: &Patch, resources: &mut Resources, cx: &mut Context<'_>) -> Result<()> {
    let Some(target) = entry.target.as_ref().filter(|target| !target.name.is_empty()) else {
        return fail(entry.origin, "this patch needs a `target` with a `name`");
    };
    match load(entry, false, cx)?.as_deref() {
        None => Ok(()),
        Some(Body::Json(operations)) if !operations.is_empty() => {
            Run::new(entry.origin, resources, cx).json(operations, target, false)
        }
        Some(Body::Merge(merge)) if !merge.objects.is_empty() => Err(BuildError::new(
            entry.origin,
            "this is a merge patch, not a list of JSON operations",
        )
        .help("Move it to `patches`, which takes both kinds.")),
        Some(_) => fail(entry.origin, "this patch has no operations"),
    }
}

/// All of `patchesStrategicMerge`, whose entries are each a patch or a path.
pub fn merge_patches(
    entries: &[Setting],
    resources: &mut Resources,
    cx: &mut Context<'_>,
) -> Result<()> {
    let mut is_empty = true;
    for entry in entries {
        let inline = || Manifests::parse(&Source::inline(entry, entry.origin, cx.files()));
        let patches = match inline() {
            Ok(patches) => patches,
            Err(error) if entry.trim().contains('\n') => return Err(error),
            Err(_) => {
                let Some(file) = cx.file(entry)? else {
                    is_empty = false;
                    continue;
                };
                cx.shared.documents.measured_manifests(&file)?
            }
        };
        is_empty &= patches.objects.is_empty();
        cx.trace.ignored_keys.extend(patches.ignored);
        let mut run = Run::new(entry.origin, resources, cx);
        for document in &*patches.objects {
            run.merge_by_id(&Prepared::new(document, PatchOptions::default(), true))?;
            run.resources.check_unique(entry.origin)?;
        }
    }
    match entries.first() {
        Some(first) if is_empty => fail(first.origin, "every patch in this list is empty"),
        _ => Ok(()),
    }
}

/// Only `patches` trims inline text, which can cost it an indentation or a final newline.
fn load(entry: &Patch, trims: bool, cx: &mut Context<'_>) -> Result<Option<Arc<Body>>> {
    let documents = cx.shared.documents;
    let body = match (entry.path.is_empty(), entry.patch.trim().is_empty()) {
        (true, true) => return fail(entry.origin, "a patch needs a `path` or a `patch`"),
        (false, false) => {
            return fail(entry.origin, "a patch cannot have both a `path` and a `patch`");
        }
        (true, false) => documents.inline_patch(&entry.patch, trims, cx.files())?,
        (false, true) => {
            let Some(file) = cx.file(&entry.path)? else { return Ok(None) };
            documents.patch_file(&file).map_err(|error| {
                error.relate(entry.path.origin, "read as a patch for this entry")
            })?
        }
    };
    match &*body {
        Body::Merge(merge) => cx.trace.ignored_keys.extend(merge.ignored.clone()),
        Body::Json(operations) => cx.trace.ignored_keys.extend_from_slice(&operations.ignored),
    }
    Ok(Some(body))
}

/// One entry at work.
struct Run<'r, 'a> {
    entry: Origin,
    aim: Aim,
    resources: &'r mut Resources,
    cx: &'r mut Context<'a>,
}

impl<'r, 'a> Run<'r, 'a> {
    fn new(entry: Origin, resources: &'r mut Resources, cx: &'r mut Context<'a>) -> Self {
        Self { entry, aim: Aim::ByName, resources, cx }
    }

    fn select(&mut self, target: &Selector) -> Result<Vec<usize>> {
        let places = target.select(self.resources)?;
        if !target.name.is_name() {
            self.aim = Aim::Broad { conditions: target.conditions(), selected: places.len() };
        }
        let matched = !places.is_empty() || self.cx.is_partial();
        let near = if matched { None } else { target.near(self.resources) };
        let selection = Selection {
            entry: self.entry,
            is_image: false,
            wanted: target.describe(),
            matched,
            near,
        };
        self.cx.trace.selections.push(selection);
        Ok(places)
    }

    fn json(
        &mut self,
        operations: &Operations,
        target: &Selector,
        remembers_id: bool,
    ) -> Result<()> {
        self.select(target)?.into_iter().try_for_each(|place| {
            if remembers_id {
                self.resources.change(place, Resource::remember_id);
            }
            let apply = |resource: &Resource, node: &Node, _: Cursor<'_>, budget: &mut Budget| {
                operations.apply(node, resource, budget).map(Some)
            };
            self.apply(place, &operations.node, false, apply)
        })
    }

    fn merge_by_id(&mut self, patch: &Prepared) -> Result<()> {
        let mut named = Resource::new(patch.node.clone());
        self.cx.schema.scope(&mut named);
        match self.resources.with_id(named.original_id())[..] {
            [place] => self.merge(place, patch),
            [] if self.cx.is_partial() => Ok(()),
            [] => Err(self.no_object(&named)),
            ref places => {
                let error = BuildError::new(
                    named.origin(),
                    format!("more than one object is, or was, {}", named.id()),
                );
                let found = places.iter().take(3).filter_map(|place| self.resources.get(*place));
                Err(found
                    .fold(error, |error, found| {
                        error.relate(found.origin(), format!("now {}", found.id()))
                    })
                    .help("Give the patch a `target` that tells them apart."))
            }
        }
    }

    fn no_object(&self, named: &Resource) -> BuildError {
        let id = named.id();
        let wanted = select::describe(IdRef { namespace: &id.namespace, ..id.view() });
        let error = BuildError::new(
            named.origin(),
            format!("this patch is for {wanted}, which the build does not have"),
        );
        let was_it = |deleted: &&Deleted| deleted.resource.ids().any(|had| had == id.view());
        if let Some(deleted) = self.resources.deleted.iter().find(was_it) {
            let message = format!("this patch is for {id}, which an earlier patch has deleted");
            return conflict::blame(BuildError { message, ..error }, deleted.by);
        }
        match select::near_id(self.resources, &id.gvk.kind, &id.name) {
            Some(near) => error.help(format!(
                "It has {near}. The apiVersion, kind, namespace and name must all agree."
            )),
            None => error,
        }
    }

    fn merge(&mut self, place: usize, patch: &Prepared) -> Result<()> {
        self.cx.schema.note_merge();
        if patch.may_rename() {
            self.resources.change(place, Resource::remember_id);
        }
        let apply = |_: &Resource, node: &Node, shape: Cursor<'_>, budget: &mut Budget| {
            budget.spend(patch.weight, patch.node.origin)?;
            patch.apply(node, shape)
        };
        self.apply(place, &patch.node, true, apply)?;
        if patch.wipes_annotations() {
            self.resources.change(place, |resource| resource.bookkeeping = Default::default());
        }
        Ok(())
    }

    /// Patches one object, and keeps the record. `apply` gives `None` to delete it.
    fn apply(
        &mut self,
        place: usize,
        patch: &Node,
        is_merge: bool,
        apply: impl Fn(&Resource, &Node, Cursor<'_>, &mut Budget) -> Result<Option<Node>>,
    ) -> Result<()> {
        let Context { shared, running, schema, budget, trace, missing } = &mut *self.cx;
        let shape = schema.root(shared.tree.files());
        let Some(resource) = self.resources.get(place) else { return Ok(()) };
        // Each patch goes through the whole object, and leaves a record.
        budget.spend(8 + resource.node().origin.range().len() / 1024, self.entry)?;
        let after = match apply(resource, resource.node(), shape, budget) {
            Ok(Some(after)) => after,
            Ok(None) => {
                let by = merge::directive_origin(patch);
                trace.deletions.push((resource.node().clone(), by));
                let deleted = self.resources.remove(place).map(|resource| Deleted { resource, by });
                self.resources.deleted.extend(deleted);
                return Ok(());
            }
            Err(error) if !budget.is_within_limits() => return Err(error),
            Err(_) if *missing == Missing::Edits => return Ok(()),
            Err(error) => {
                let works_on =
                    |node: &Node| apply(resource, node, shape, &mut Budget::default()).is_ok();
                return Err(conflict::explain(error, resource, &running.scope, works_on));
            }
        };
        let in_component = !running.scope.components.is_empty();
        let applied =
            AppliedPatch { entry: self.entry, text: patch.origin, is_merge, in_component };
        let states = [resource.node().clone(), after.clone()];
        let patched = Patched::new(applied, running.scope.clone(), patch.clone(), self.aim, states);
        self.resources.change(place, |resource| {
            resource.update(Some(after));
            resource.history.push(patched);
        });
        Ok(())
    }
}
