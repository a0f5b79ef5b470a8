//! The builtin `ValueAddTransformer`.

use super::namespace::Namespace;
use super::target::Path;
use crate::kustomize::config::{Reader, Selector, Setting, record};
use crate::kustomize::context::Context;
use crate::kustomize::error::{Result, fail};
use crate::kustomize::fields::path::split_escaped;
use crate::kustomize::object::{Resources, scalar};
use crate::repo::path;
use crate::yaml::{Node, Source};

record! {
    pub struct ValueAdd {
        "value" => value: Setting,
        "targets" => targets: Vec<Target>,
        "targetFilePath" => target_file: Setting,
    }

    pub struct Target {
        "selector" => selector: Selector,
        "fieldPath" => field_path: Setting,
        "filePathPosition" => position: i64,
    }
}

impl ValueAdd {
    pub fn apply(mut self, resources: &mut Resources, cx: &mut Context<'_>) -> Result<()> {
        let value = match self.value.trim() {
            "" => Setting::new(path::file_name(&cx.running.folder.path), self.origin),
            value => self.value.derive(value),
        };
        if !self.target_file.is_empty() {
            let Some(file) = cx.file(&self.target_file)? else { return Ok(()) };
            let mut reader = Reader::default();
            let document = reader.document(&Source::file(&file)?)?;
            self.targets.extend(reader.read::<Self>(&document)?.targets);
        }
        if self.targets.is_empty() {
            return fail(self.origin, "a ValueAddTransformer needs a target");
        }
        self.targets.iter().try_for_each(|target| target.apply(&value, resources))
    }
}

impl Target {
    fn apply(&self, value: &Setting, resources: &mut Resources) -> Result<()> {
        let (Ok(position), false) = (usize::try_from(self.position), self.field_path.is_empty())
        else {
            return fail(
                self.origin,
                "a target needs a `fieldPath`, and a `filePathPosition` that is not negative",
            );
        };
        let path = Path::of_segments(split_escaped(&self.field_path, '/'), &self.field_path, true)?;
        let blank = Node::string("", value.origin);
        let mut set = |old: &Node| {
            scalar::expect(old, value, "the value")?;
            let inserted =
                position.checked_sub(1).map(|at| value.derive(insert(old.written(), at, value)));
            Ok(scalar::retype(old, inserted.as_ref().unwrap_or(value)))
        };
        for place in self.selector.select(resources)? {
            resources.edit(place, |resource| {
                if &*self.field_path == "metadata/namespace" {
                    return Namespace::new(value, &[]).apply_to(resource);
                }
                resource.update(path.rewrite(resource.node(), Some(&blank), &mut set)?);
                Ok(())
            })?;
        }
        Ok(())
    }
}

/// A file path with `part` made its segment number `at`, from 0.
fn insert(file_path: &str, at: usize, part: &str) -> String {
    let mut segments: Vec<&str> =
        file_path.split('/').filter(|segment| !segment.is_empty()).collect();
    segments.insert(at.min(segments.len()), part);
    path::join(if file_path.starts_with('/') { "/" } else { "" }, &segments.join("/")).into()
}
