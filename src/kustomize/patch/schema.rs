//! The schema that says which lists merge: the embedded one, or the file that `openapi` names.

use std::borrow::Cow;
use std::sync::Arc;

use super::shapes::{self, Shape};
use crate::kustomize::config::{Pairs, Reader};
use crate::kustomize::context::Context;
use crate::kustomize::error::{Result, fail};
use crate::kustomize::object::{Gvk, Resource};
use crate::limits;
use crate::repo::{File, FileId, Files};
use crate::text::{HashMap, Text};
use crate::yaml::{Entry, Node};

const GVK: &str = "x-kubernetes-group-version-kind";

#[derive(Clone, Debug, Default)]
pub struct Schema {
    custom: Option<Arc<Custom>>,
    is_chosen: bool,
    /// Quirk (`openapi.initSchema`): a custom schema takes the place of the embedded one, unless
    /// the build has already had a use for that.
    has_embedded: bool,
}

/// What tells one [`Schema`] from another.
pub type SchemaKey = (Option<FileId>, bool, bool);

#[derive(Debug)]
pub struct Custom {
    file: FileId,
    definitions: HashMap<Text, Node>,
    types: HashMap<Gvk, Node>,
    is_namespaced: HashMap<Gvk, bool>,
}

/// A place in a schema.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    place: Place<'a>,
    schema: &'a Schema,
    files: &'a Files,
}

#[derive(Clone, Copy)]
enum Place<'a> {
    Nowhere,
    Embedded(&'static Shape),
    Written(&'a Node),
}

impl Schema {
    /// Follows a kustomization's `openapi` field, unless an earlier one has chosen.
    pub fn choose(openapi: &Pairs, cx: &mut Context<'_>) -> Result<()> {
        let file = openapi.get("path").map(|path| cx.file(&path)).transpose()?.flatten();
        if cx.schema.is_chosen {
            return Ok(());
        }
        match (file, openapi.get("version")) {
            (Some(_), Some(version)) => {
                return fail(version.origin, "`openapi` cannot have both a `path` and a `version`");
            }
            (Some(file), None) => cx.schema.custom = Some(cx.shared.documents.schema(&file)?),
            (None, Some(version)) if &*version == "v1.21.2" => {}
            (None, Some(version)) if !version.is_empty() => {
                return fail(
                    version.origin,
                    "the only OpenAPI version that is built in is v1.21.2",
                );
            }
            (None, _) => return Ok(()),
        }
        cx.schema.is_chosen = true;
        Ok(())
    }

    pub fn key(&self) -> SchemaKey {
        (self.custom.as_ref().map(|custom| custom.file), self.is_chosen, self.has_embedded)
    }

    pub fn is_custom(&self) -> bool {
        self.custom.is_some()
    }

    pub fn note_merge(&mut self) {
        self.has_embedded |= self.custom.is_none();
    }

    /// Marks `resource` if this schema adds its type to the cluster-scoped ones.
    pub fn scope(&mut self, resource: &mut Resource) {
        let gvk = &resource.id().gvk;
        match &self.custom {
            Some(custom) if custom.is_namespaced.get(gvk) == Some(&false) => {
                resource.mark_cluster_scoped()
            }
            Some(_) => {}
            None => {
                self.has_embedded =
                    self.has_embedded || shapes::of(&gvk.api_version(), &gvk.kind).is_none()
            }
        }
    }

    pub fn root<'a>(&'a self, files: &'a Files) -> Cursor<'a> {
        Cursor { place: Place::Nowhere, schema: self, files }
    }

    /// Looks something up in the custom schema, then in the embedded one if that applies.
    fn find<'a>(
        &'a self,
        custom: impl FnOnce(&'a Custom) -> Option<&'a Node>,
        embedded: impl FnOnce() -> Option<&'static Shape>,
    ) -> Option<Place<'a>> {
        let embedded =
            || (self.has_embedded || self.custom.is_none()).then(embedded)?.map(Place::Embedded);
        self.custom.as_deref().and_then(custom).map(Place::Written).or_else(embedded)
    }
}

impl Custom {
    pub fn parse(file: &File) -> Result<Self> {
        let document = Reader::definitions(file)?;
        if !document.is_null() && document.as_map().is_none() {
            return fail(document.origin, "an OpenAPI schema must be a map");
        }
        let section = |key| document.get(key).map(Node::entries).unwrap_or_default();
        let gvk = |node: &Node| {
            Gvk::new(node.text_at(&["group"]), node.text_at(&["version"]), node.text_at(&["kind"]))
        };
        let (mut definitions, mut types, mut is_namespaced) =
            (HashMap::default(), HashMap::default(), HashMap::default());
        for entry in section("definitions") {
            definitions.insert(
                format!("#/definitions/{}", entry.key.replace('~', "~0").replace('/', "~1")).into(),
                entry.value.clone(),
            );
            let named = entry.value.get(GVK).map(Node::items).unwrap_or_default();
            types.extend(named.iter().map(|named| (gvk(named), entry.value.clone())));
        }
        for path in section("paths") {
            if let Some(named) = path.value.at(&["get", GVK]) {
                *is_namespaced.entry(gvk(named)).or_default() |=
                    path.key.contains("namespaces/{namespace}");
            }
        }
        Ok(Self { file: file.id, definitions, types, is_namespaced })
    }
}

impl<'a> Cursor<'a> {
    fn at(self, place: Option<Place<'a>>) -> Self {
        Self { place: place.unwrap_or(Place::Nowhere), ..self }
    }

    /// Where no schema applies, a map that names a known type gets that type's.
    pub fn or_type_of(self, map: &Node) -> Self {
        let Place::Nowhere = self.place else { return self };
        let version = map.text_at(&["apiVersion"]);
        if version.is_empty() {
            return self;
        }
        self.at(self.schema.find(
            |custom| custom.types.get(&Gvk::of(map)),
            || shapes::of(version, map.text_at(&["kind"])),
        ))
    }

    pub fn field(self, key: &str) -> Self {
        self.at(match self.place {
            Place::Embedded(Shape::Fields(fields)) => fields
                .iter()
                .find(|(name, _)| *name == key)
                .map(|(_, shape)| Place::Embedded(shape)),
            Place::Written(schema) => schema
                .at(&["properties", key])
                .or_else(|| schema.get("additionalProperties"))
                .and_then(|field| self.resolve(field)),
            _ => None,
        })
    }

    pub fn item(self) -> Self {
        self.at(match self.place {
            Place::Embedded(Shape::Keyed(_, item)) => Some(Place::Embedded(item)),
            Place::Written(list) if list.text_at(&["type"]) == "array" => {
                list.get("items").and_then(|item| self.resolve(item))
            }
            _ => None,
        })
    }

    fn resolve(self, mut schema: &'a Node) -> Option<Place<'a>> {
        for _ in 0..limits::NESTING {
            let name = schema.text_at(&["$ref"]);
            if name.is_empty() {
                return schema.as_map().map(|_| Place::Written(schema));
            }
            match self
                .schema
                .find(|custom| custom.definitions.get(name), || shapes::definition(name))?
            {
                Place::Written(next) => schema = next,
                embedded => return Some(embedded),
            }
        }
        None
    }

    /// The schema that a comment gives a list, as JSON on the line of its key or the one above.
    pub fn comment_on(self, entry: &Entry) -> Option<Node> {
        /// Bounds the search in a file of one long line.
        const LONGEST_LINE: usize = 1024;
        let (text, key) = (self.files.get(entry.key_origin.file)?.text(), entry.key_origin.range());
        let after = text.get(key.end..text.floor_char_boundary(key.end + LONGEST_LINE))?;
        let before =
            text.get(text.floor_char_boundary(key.start.saturating_sub(LONGEST_LINE))..key.start)?;
        let lines = [
            after.strip_prefix(':').and_then(|rest| rest.lines().next()),
            before.rsplit('\n').nth(1),
        ];
        let comments = lines.into_iter().flatten().filter_map(|line| line.trim().strip_prefix('#'));
        let mut schemas =
            comments.filter(|comment| comment.contains("x-kubernetes-patch-strategy"));
        schemas.find_map(|comment| {
            Some(Node::from_json(&serde_json::from_str(comment).ok()?, entry.key_origin))
        })
    }

    pub fn inline(self, schema: &'a Node) -> Self {
        self.at(self.resolve(schema))
    }

    /// `None` if a list here is replaced whole.
    pub fn merge_keys(self) -> Option<Cow<'a, [&'a str]>> {
        match self.place {
            Place::Embedded(Shape::Keyed(keys, _)) => Some((*keys).into()),
            Place::Written(schema) => {
                schema
                    .text_at(&["x-kubernetes-patch-strategy"])
                    .split(',')
                    .find(|strategy| *strategy == "merge")?;
                let single = schema.get("x-kubernetes-patch-merge-key").map(std::slice::from_ref);
                let keys = schema.get("x-kubernetes-list-map-keys").map(Node::items).or(single);
                Some(keys.unwrap_or_default().iter().map(Node::written).collect())
            }
            _ => None,
        }
    }
}
