//! `replacements`: a field of one object, copied into fields of others.

use super::target::{Path, Write};
use crate::kustomize::budget::Budget;
use crate::kustomize::config::{
    FieldOptions, Reader, Replacement, ReplacementSource, ReplacementTarget, Setting,
};
use crate::kustomize::context::{Context, Missing};
use crate::kustomize::error::{BuildError, Result, fail};
use crate::kustomize::fields::path;
use crate::kustomize::object::{Gvk, IdRef, Name, Resource, Resources, effective, scalar};
use crate::kustomize::select;
use crate::yaml::{Node, Scalar, Source, Style, Tag, Value};

pub fn apply(
    entries: &[Replacement],
    resources: &mut Resources,
    cx: &mut Context<'_>,
) -> Result<()> {
    for entry in entries {
        if entry.path.is_empty() {
            replace(entry, resources, cx)?;
            continue;
        }
        if entry.source.is_some() || !entry.targets.is_empty() {
            return fail(
                entry.origin,
                "a replacement cannot have both a `path` and content of its own",
            );
        }
        let Some(file) = cx.file(&entry.path)? else { continue };
        let mut reader = Reader::default();
        let document = reader.document(&Source::file(&file)?)?;
        if document.as_scalar().is_some() {
            return fail(entry.path.origin, format!("`{}` holds no replacement", entry.path));
        }
        let loaded: Vec<Replacement> =
            reader.read_all(document.as_list().unwrap_or(std::slice::from_ref(&document)))?;
        cx.trace.ignored_keys.append(&mut reader.ignored);
        loaded.iter().try_for_each(|replacement| replace(replacement, resources, cx))?;
    }
    Ok(())
}

fn replace(
    replacement: &Replacement,
    resources: &mut Resources,
    cx: &mut Context<'_>,
) -> Result<()> {
    let value = match (&replacement.source, &replacement.source_value) {
        _ if replacement.targets.is_empty() => {
            return fail(replacement.origin, "a replacement needs `targets`");
        }
        (Some(source), None) => source.value(resources, cx)?,
        (None, Some(literal)) => scalar::retype(&literal.node(), literal),
        _ => {
            return fail(
                replacement.origin,
                "a replacement needs either a `source` or a `sourceValue`",
            );
        }
    };
    cx.trace.note_copy(&value);
    replacement.targets.iter().try_for_each(|target| target.fill(&value, resources, cx))
}

impl ReplacementSource {
    fn value(&self, resources: &Resources, cx: &Context<'_>) -> Result<Node> {
        let unknown = || Setting { unknown: true, ..Setting::new("unknown", self.origin) }.node();
        let source = match self.find(resources)[..] {
            [place] => resources.get(place),
            [] if cx.is_partial() => return Ok(unknown()),
            [] => None,
            ref places => {
                let error = BuildError::new(
                    self.origin,
                    format!("the source, {}, is more than one object", self.describe()),
                );
                let found = places.iter().take(3).filter_map(|place| resources.get(*place));
                return Err(found.fold(error, |error, found| {
                    error.relate(found.origin(), found.id().to_string())
                }));
            }
        };
        let Some(source) = source else {
            let error = BuildError::new(
                self.origin,
                format!("the source, {}, is not in the build", self.describe()),
            );
            return Err(error.suggest(select::near_id(resources, &self.kind, &self.name)));
        };
        let segments = path::split(&self.field_path)?;
        let value = match path::look_up(source.node(), &segments, &self.field_path)? {
            Some(value) if !value.is_vacant() => source.guard(&segments, scalar::detached(value)),
            _ if cx.missing == Missing::Edits => return Ok(unknown()),
            _ => {
                let message = format!("{} has nothing at `{}`", source.id(), self.field_path);
                return Err(BuildError::new(self.field_path.origin.or(self.origin), message)
                    .relate(source.origin(), "the source"));
            }
        };
        self.options.pick(value)
    }

    fn find(&self, resources: &Resources) -> Vec<usize> {
        let gvk = Gvk::new(&self.group, &self.version, &self.kind);
        resources.find(
            if self.name.is_empty() { Name::ANY } else { Name::Is(&self.name) },
            |resource| {
                let current = IdRef {
                    namespace: effective(&resource.id().namespace),
                    ..resource.id().view()
                };
                resource.previous_ids().chain([current]).any(|id| {
                    let fits = |wanted: &str, found| wanted.is_empty() || wanted == found;
                    gvk.covers_id(id)
                        && fits(&self.name, id.name)
                        && fits(&self.namespace, id.namespace)
                })
            },
        )
    }

    fn describe(&self) -> String {
        let Self { name, kind, namespace, group, version, .. } = self;
        select::describe(IdRef { name, kind, namespace, group, version })
    }
}

impl FieldOptions {
    /// The part of a source's value that `delimiter` and `index` choose.
    fn pick(&self, mut value: Node) -> Result<Node> {
        if self.delimiter.is_empty() {
            return Ok(value);
        }
        let Value::Scalar(scalar) = &mut value.value else { return self.needs_scalar(&value) };
        let mut parts = scalar.text.split(&*self.delimiter);
        match usize::try_from(self.index).ok().and_then(|index| parts.nth(index)) {
            Some(part) => scalar.text = part.into(),
            None if scalar.unknown => {}
            None => {
                let error = BuildError::new(
                    self.origin,
                    format!("the source's value has no part {}", self.index),
                );
                return Err(error.relate(value.origin, "the value"));
            }
        }
        Ok(value)
    }

    /// `old`, with `part` in the place that `delimiter` and `index` choose.
    fn splice(&self, old: &str, part: &str) -> String {
        let mut parts: Vec<&str> = old.split(&*self.delimiter).collect();
        match usize::try_from(self.index) {
            Err(_) => parts.insert(0, part),
            Ok(index) if index >= parts.len() => parts.push(part),
            Ok(index) => parts[index] = part,
        }
        parts.join(&self.delimiter)
    }

    fn needs_scalar<T>(&self, found: &Node) -> Result<T> {
        let error = BuildError::new(
            self.delimiter.origin,
            format!("a `delimiter` cannot split {}", found.described()),
        );
        Err(error.relate(found.origin, "the field"))
    }
}

impl ReplacementTarget {
    fn fill(&self, value: &Node, resources: &mut Resources, cx: &mut Context<'_>) -> Result<()> {
        let default = [Setting::new("metadata.name", self.origin)];
        let written = if self.field_paths.is_empty() { &default[..] } else { &self.field_paths };
        let paths: Vec<Path<'_>> = written.iter().map(Path::new).collect::<Result<_>>()?;
        let blank = match &value.value {
            Value::Scalar(_) => Node::string("", self.origin),
            _ => Node::map(Vec::new(), self.origin),
        };
        for place in self.select(resources)? {
            for path in &paths {
                let mut copy = Copying {
                    value,
                    options: &self.options,
                    depth: path.depth(),
                    budget: &mut cx.budget,
                };
                let filled = resources.edit(place, |resource| {
                    if path.enters(&["metadata", "annotations"]) {
                        resource.expose_annotations(path.depth() == 2);
                    }
                    let edited = path.rewrite(
                        resource.node(),
                        Some(&blank).filter(|_| self.options.create),
                        &mut copy,
                    )?;
                    resource.update(Some(edited.ok_or_else(|| self.no_field(resource, path))?));
                    Ok(())
                });
                if cx.missing != Missing::Edits || !cx.budget.is_within_limits() {
                    filled?;
                }
            }
        }
        Ok(())
    }

    fn select(&self, resources: &Resources) -> Result<Vec<usize>> {
        let Some(selector) = &self.select else {
            return fail(self.origin, "a replacement's target needs a `select`");
        };
        let wanted = selector.matcher()?;
        let found =
            resources.find(selector.name.names(), |resource| wanted.matches_an_id(resource));
        let mut places = wanted.keep_by_metadata(found, resources, true)?;
        for reject in &self.reject {
            let unwanted = reject.matcher()?;
            places = unwanted.keep_by_metadata(places, resources, false)?;
            places.retain(|place| {
                !reject.has_id()
                    || !resources
                        .get(*place)
                        .is_some_and(|resource| unwanted.matches_an_id(resource))
            });
        }
        Ok(places)
    }

    fn no_field(&self, resource: &Resource, path: &Path<'_>) -> BuildError {
        let error = BuildError::new(
            path.written.origin,
            format!("{} has no field `{}`", resource.id(), path.written),
        );
        let error = error.relate(resource.origin(), "the target");
        if self.options.create {
            error
        } else {
            error.help("To add it, give the target `options: {create: true}`.")
        }
    }
}

struct Copying<'a> {
    value: &'a Node,
    options: &'a FieldOptions,
    depth: usize,
    budget: &'a mut Budget,
}

impl Write for Copying<'_> {
    /// A scalar gets only new text, and keeps its type and quoting.
    fn write(&mut self, old: &Node, is_new: bool, is_embedded: bool) -> Result<Node> {
        let is_spliced = !self.options.delimiter.is_empty() && !is_embedded;
        let new = match old.as_scalar() {
            None if is_spliced => return self.options.needs_scalar(old),
            None => self.value.clone(),
            Some(old) => {
                let source =
                    self.value.as_scalar().cloned().unwrap_or_else(|| Scalar::new("", Tag::Str));
                let text = if is_spliced {
                    self.options.splice(&old.text, &source.text).into()
                } else {
                    source.text
                };
                let scalar = Scalar {
                    tag: if is_new || old.untyped {
                        scalar::tag_of(&text, old.style)
                    } else {
                        old.tag
                    },
                    untyped: is_new || old.untyped,
                    style: if old.is_blank() { Style::Plain } else { old.style },
                    unknown: source.unknown || (is_spliced && old.unknown),
                    secret: source.secret || old.secret,
                    twin: old.twin,
                    text,
                };
                Node { value: Value::Scalar(scalar), origin: self.value.origin }
            }
        };
        self.budget.copy(&new, self.depth, self.options.origin.or(self.value.origin))?;
        Ok(new)
    }
}
