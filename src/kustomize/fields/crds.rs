//! Field specs from the `crds` field, whose files are OpenAPI definitions by Go type name.

use super::{FieldSpec, Referrers, Specs};
use crate::kustomize::budget::check_depth;
use crate::kustomize::config::Reader;
use crate::kustomize::error::{Result, fail};
use crate::kustomize::object::Gvk;
use crate::limits;
use crate::repo::File;
use crate::text::HashMap;
use crate::yaml::{Entry, Node};

pub fn specs(file: &File) -> Result<Specs> {
    let document = Reader::definitions(file)?;
    let is_map = |node: &Node| node.is_null() || node.as_map().is_some();
    let values = document.entries().iter().map(|entry| &entry.value);
    if let Some(wrong) = [&document].into_iter().chain(values).find(|node| !is_map(node)) {
        return fail(
            wrong.origin,
            "a file under `crds` must map Go type names to OpenAPI definitions",
        )
        .map_err(|error| error.help("A CustomResourceDefinition belongs under `resources`."));
    }
    let types =
        document.entries().iter().map(|entry| (entry.key.as_str(), properties(&entry.value)));
    let mut search =
        DefinitionSearch { types: types.collect(), specs: Specs::default(), visited: 0 };
    for Entry { key: name, value, .. } in document.entries() {
        let has = |key| properties(value).iter().any(|property| property.key == key);
        if has("apiVersion") && has("kind") && has("metadata") {
            let kind = name.rsplit('.').next().unwrap_or_default();
            search.visit(&Gvk::new("", "", kind), name, &mut Vec::new())?;
        }
    }
    Ok(search.specs)
}

fn properties(definition: &Node) -> &[Entry] {
    let schema = definition.entries().iter().find(|entry| entry.key.eq_ignore_ascii_case("schema"));
    schema.and_then(|schema| schema.value.get("properties")).map(Node::entries).unwrap_or_default()
}

struct DefinitionSearch<'a> {
    types: HashMap<&'a str, &'a [Entry]>,
    specs: Specs,
    visited: usize,
}

impl<'a> DefinitionSearch<'a> {
    fn visit(&mut self, gvk: &Gvk, name: &str, path: &mut Vec<&'a str>) -> Result<()> {
        for Entry { key, key_origin, value, .. } in
            self.types.get(name).copied().unwrap_or_default()
        {
            self.visited += 1;
            if self.visited > limits::ALIAS_VALUES {
                return fail(
                    *key_origin,
                    format!("references expand past the limit of {} fields", limits::ALIAS_VALUES),
                );
            }
            path.push(key);
            check_depth(path.len(), *key_origin)?;
            let text = |key: &str| value.get(key).and_then(Node::as_str);
            let spec =
                |rest: &[&str]| FieldSpec::new(gvk.clone(), [path, rest].concat().join("/"), false);
            for (extension, list) in [
                ("x-kubernetes-annotation", &mut self.specs.annotations),
                ("x-kubernetes-label-selector", &mut self.specs.common_labels),
                ("x-kubernetes-identity", &mut self.specs.name_prefix),
            ] {
                list.extend(text(extension).map(|_| spec(&[])));
            }
            if let Some(version) = text("x-kubernetes-object-ref-api-version")
                && let Some(kind) = text("x-kubernetes-object-ref-kind")
            {
                let field = spec(&[text("x-kubernetes-object-ref-name-key").unwrap_or("name")]);
                self.specs
                    .references
                    .push(Referrers::new(&Gvk::new("", version, kind), vec![field]));
            }
            if let Some(referred) = text("$ref") {
                self.visit(gvk, referred, path)?;
            }
            path.pop();
        }
        Ok(())
    }
}
