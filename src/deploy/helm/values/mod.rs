//! A release's values: `valuesFrom` in order, then `values`.

mod target_path;

use super::release::Release;
use crate::deploy::charts::merged;
use crate::deploy::unknown;
use crate::fleet::Reference;
use crate::go;
use crate::kustomize::BuildError;
use crate::repo::Tree;
use crate::text::nearest;
use crate::yaml::{Dialect, Node, Scalar, Source, Tag, Value};

pub struct Values {
    /// A map. Each value has the origin, and the marks, that it has in the repository.
    pub merged: Node,
    /// A clause on values that could be anything, since they are encrypted or not in git.
    pub hidden: Option<String>,
    /// What is written of the sources that gave no values, so that a change to them shows.
    pub unread: Vec<Node>,
    pub fault: Option<BuildError>,
}

/// What an entry of `valuesFrom` leads to.
enum Content {
    Text(Node),
    Hidden(&'static str, Node),
    Nothing,
}

impl Values {
    pub fn of(release: &Release) -> Self {
        let empty = Node::map(Vec::new(), release.object.origin());
        let inline = release.field(&["values"]).unwrap_or(&empty);
        let mut values =
            Self { merged: empty.clone(), hidden: None, unread: Vec::new(), fault: None };
        if inline.as_map().is_none() {
            values.hidden = Some("`values` is not a map".into());
            values.unread.push(inline.clone());
        }
        if release.flag(&["upgrade", "preserveValues"]).is_some() {
            values.hidden = Some("`preserveValues` keeps values that only the cluster has".into());
        }
        let mut inline = inline.as_map().map_or(empty.clone(), |_| inline.clone());
        for (item, source) in release.values_sources() {
            if let Err(fault) = values.add(release, item, &source, &mut inline) {
                values.unread.push(Node::string(&fault.message, fault.origin));
                values.fault.get_or_insert(fault);
            }
        }
        values.merged = merged(&values.merged, &inline);
        values
    }

    fn add(
        &mut self,
        release: &Release,
        item: &Node,
        source: &Reference,
        inline: &mut Node,
    ) -> Result<(), BuildError> {
        let content = content(release.look_up(&source.id), item, source)?;
        let has_target = !item.text_at(&["targetPath"]).is_empty();
        let mut hide = |why: &str, written: Node| {
            let object = source.id.in_words();
            self.unread.push(written);
            if !has_target {
                self.hidden.get_or_insert(format!("its values come from {object}, which {why}"));
            }
        };
        let text = match content {
            Content::Nothing => return Ok(()),
            Content::Text(text) => text,
            Content::Hidden(why, written) => {
                hide(why, written);
                let name = format!("${{{}}}", source.id.in_words());
                let scalar = Scalar { unknown: true, ..Scalar::new(name, Tag::Str) };
                Node { value: Value::Scalar(scalar), origin: source.origin }
            }
        };
        if has_target {
            target_path::apply(item, text, &mut self.merged, inline);
        } else if self.hidden.is_none() || !text.is_unknown() {
            match parse(&text, release) {
                Ok(layer) => self.merged = merged(&self.merged, &layer),
                Err(_) if text.is_unknown() => {
                    self.hidden
                        .get_or_insert("its values hold a variable that is not known".into());
                    self.unread.push(text);
                }
                Err(fault) => return Err(fault),
            }
        } else {
            self.unread.push(text);
        }
        Ok(())
    }
}

fn content(object: Option<&Node>, item: &Node, source: &Reference) -> Result<Content, BuildError> {
    let key = Some(item.text_at(&["valuesKey"])).filter(|key| !key.is_empty());
    let key = key.unwrap_or("values.yaml");
    let Some(object) = object.filter(|_| !item.any_scalar(&|scalar| scalar.unknown)) else {
        return Ok(Content::Hidden("is not in this repository", item.clone()));
    };
    let is_secret = source.id.kind == "Secret";
    let stored = object.at(&["data", key]).map(|text| (text, is_secret));
    let Some((text, is_encoded)) = object.at(&["stringData", key]).map(|at| (at, false)).or(stored)
    else {
        let maps = ["data", "stringData"].into_iter().filter_map(|map| object.get(map));
        let keys: Vec<&str> = maps.flat_map(Node::entries).map(|entry| &*entry.key).collect();
        // An object with no data is a placeholder, which something in the cluster fills.
        if keys.is_empty() {
            return Ok(Content::Hidden("is filled in the cluster", item.clone()));
        }
        let origin = item.origin_at(&["valuesKey"]).unwrap_or(source.origin);
        let help = match nearest(key, keys.iter().copied()).or(keys.first().copied()) {
            Some(other) if !is_secret => format!("It has `{other}`. Name that in `valuesKey`."),
            _ => "Name one of its keys in `valuesKey`.".into(),
        };
        let fault = BuildError::new(origin, format!("{} has no key `{key}`", source.id.in_words()));
        return if source.is_optional { Ok(Content::Nothing) } else { Err(fault.help(help)) };
    };
    let mut scalar = text.as_scalar().cloned().unwrap_or(Scalar::new("", Tag::Str));
    if scalar.unknown && (is_encoded || !unknown::is_placeholder(&scalar)) {
        return Ok(Content::Hidden("is encrypted", text.clone()));
    }
    if is_encoded {
        let bytes = go::decode_base64(&scalar.text);
        scalar.text = String::from_utf8_lossy(&bytes.unwrap_or_default()).into();
    }
    scalar.secret |= is_secret;
    Ok(Content::Text(Node { value: Value::Scalar(scalar), origin: text.origin }))
}

/// A values file that is the text of a scalar.
fn parse(text: &Node, release: &Release) -> Result<Node, BuildError> {
    let Some(written) = text.as_scalar() else { return Ok(text.clone()) };
    let files = release.place.side.snapshot.files();
    let source = Source::inline(&written.text, text.origin, files);
    let help = "Mend the YAML of these values.";
    let loaded = source.first(Dialect::Config).map_err(|error| match written.secret {
        true => {
            BuildError::new(error.origin, "the values in a Secret are not valid YAML").help(help)
        }
        false => BuildError::from(error).help(help),
    });
    let layer = loaded?.documents.pop().filter(|layer| !layer.is_null());
    let mut layer = layer.unwrap_or(Node::map(Vec::new(), text.origin));
    if layer.as_map().is_none() {
        return Err(BuildError::new(layer.origin, "these values are not a map").help(help));
    }
    unknown::mark(&mut layer, &|scalar| written.unknown && unknown::is_placeholder(scalar));
    layer.edit_scalars(&|_| written.secret, &|scalar| scalar.secret = true);
    Ok(layer)
}
