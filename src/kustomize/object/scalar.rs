//! How kustomize writes over a scalar. It keeps text, type and quoting apart until it prints an
//! object, and each kind of write replaces only some of them.

use crate::kustomize::config::Setting;
use crate::kustomize::error::{Result, fail};
use crate::text::Text;
use crate::yaml::{Dialect, Entry, Node, Scalar, Style, Tag, Value, plain_tag};

/// Quirk (`yaml.FieldSetter`): `new` takes the quoting of `old`, so `2` over `"1"` is a string.
pub fn overwrite(old: &Node, new: &Node) -> Node {
    let mut new = new.clone();
    if let (Some(old), Value::Scalar(scalar)) = (old.as_scalar(), &mut new.value) {
        (scalar.style, scalar.twin) =
            (if old.is_blank() { Style::Plain } else { old.style }, old.twin);
    }
    new
}

/// Text with no type of its own over `old`: a string where that was quoted, else whatever it
/// looks like.
pub fn retype(old: &Node, text: &Setting) -> Node {
    let mut new = overwrite(old, &text.node());
    if let Value::Scalar(scalar) = &mut new.value {
        (scalar.tag, scalar.untyped) = (tag_of(text, scalar.style), true);
    }
    new
}

/// Like [`retype`], for text that is made from the old text.
pub fn extend(old: &Node, text: &Setting) -> Node {
    let mut new = retype(old, text);
    if let (Some(old), Value::Scalar(scalar)) = (old.as_scalar(), &mut new.value) {
        scalar.unknown |= old.unknown;
        scalar.secret |= old.secret;
    }
    new
}

/// Plain text that YAML 1.1 would take for another type, in quotes.
pub fn quoted(node: &Node) -> Option<Node> {
    let is_plain_text = |old: &&Scalar| {
        old.style == Style::Plain && (old.tag == Tag::Str || old.untyped) && !old.text.is_empty()
    };
    let old = node.as_scalar().filter(is_plain_text)?;
    (!matches!(plain_tag(&old.text, Dialect::Config), Tag::Str | Tag::Time)).then(|| {
        let scalar = Scalar { tag: Tag::Str, style: Style::DoubleQuoted, ..old.clone() };
        Node { value: Value::Scalar(scalar), origin: node.origin }
    })
}

pub fn tag_of(text: &str, style: Style) -> Tag {
    if style == Style::Plain { plain_tag(text, Dialect::Manifest) } else { Tag::Str }
}

/// Checks that `node` can take the scalar that `by` wants to write.
pub fn expect(node: &Node, by: &Setting, what: &str) -> Result<()> {
    if node.as_scalar().is_some() {
        return Ok(());
    }
    fail(
        node.origin,
        format!("expected a string to put {what} in, but this is {}", node.described()),
    )
    .map_err(|error| error.relate(by.origin, format!("{what} is set here")))
}

/// A map of labels or annotations with every value made a string of its written text, as happens
/// whenever kustomize reads them into a Go map and writes them back. Keys lose their quotes, and the last of repeated ones wins.
pub fn stringify(map: &Node) -> Node {
    let key_tag = |entry: &Entry| tag_of(&entry.key, Style::Plain);
    let is_done = |entry: &Entry| {
        entry.key_tag == key_tag(entry)
            && entry.value.as_scalar().is_some_and(|value| {
                value.tag == Tag::Str && value.style != Style::Folded && value.twin == 0
            })
    };
    if map.as_map().is_some()
        && map.entries().iter().all(is_done)
        && Entry::first_repeat(map.entries()).is_none()
    {
        return map.clone();
    }
    let mut seen = crate::text::HashSet::<&Text>::default();
    let entries = map.entries().iter().rev().filter(|entry| seen.insert(&entry.key)).map(|entry| {
        let scalar = match entry.value.as_scalar() {
            Some(scalar) => {
                let needs_quotes =
                    !scalar.text.is_empty() && plain_tag(&scalar.text, Dialect::Config) != Tag::Str;
                let style = if needs_quotes { Style::DoubleQuoted } else { Style::Plain };
                Scalar { tag: Tag::Str, style, twin: 0, untyped: false, ..scalar.clone() }
            }
            None => Scalar::new("", Tag::Str),
        };
        let value = Node { value: Value::Scalar(scalar), origin: entry.value.origin };
        Entry {
            key_tag: key_tag(entry),
            ..Entry::keyed(entry.key.clone(), entry.key_origin, value)
        }
    });
    let mut entries: Vec<Entry> = entries.collect();
    entries.reverse();
    Node::map(entries, map.origin)
}

/// `node` with no scalar left that is a twin of another.
pub fn detached(node: &Node) -> Node {
    let copy = node.rewrite_scalars(&mut |node, scalar| {
        let single = || Value::Scalar(Scalar { twin: 0, ..scalar.clone() });
        (scalar.twin != 0).then(|| Node { value: single(), origin: node.origin })
    });
    copy.unwrap_or_else(|| node.clone())
}
