//! The fields that a replacement writes: its path may reach several, make them, or go on inside a
//! string.

use super::embedded;
use crate::kustomize::budget::check_depth;
use crate::kustomize::config::Setting;
use crate::kustomize::error::{Result, fail};
use crate::kustomize::fields::path::{self, Part};
use crate::kustomize::object::scalar;
use crate::kustomize::select::Pattern;
use crate::text::Text;
use crate::yaml::{Entry, Node, Style};

pub struct Path<'a> {
    pub written: &'a Setting,
    segments: Vec<Segment>,
}

struct Segment {
    text: Text,
    /// How the value of a `[key=value]` is compared.
    test: ItemTest,
}

enum ItemTest {
    Equal,
    /// Quirk (`yaml.PathMatcher`): the value is a pattern, and may match any part.
    Contains,
    Matches(Pattern),
}

/// Gives a field its new value. It is told when that field is inside a string.
pub trait Write {
    fn write(&mut self, old: &Node, is_new: bool, is_embedded: bool) -> Result<Node>;
}

impl<F: FnMut(&Node) -> Result<Node>> Write for F {
    fn write(&mut self, old: &Node, _: bool, _: bool) -> Result<Node> {
        self(old)
    }
}

impl<'a> Path<'a> {
    pub fn new(written: &'a Setting) -> Result<Self> {
        Self::of_segments(path::split(written)?, written, false)
    }

    pub fn of_segments(segments: Vec<Text>, written: &'a Setting, is_exact: bool) -> Result<Self> {
        check_depth(segments.len(), written.origin)?;
        let segment = |text: Text| {
            let test = match Part::parse(&text) {
                Part::Item { value, .. } if !is_exact && !value.is_empty() => {
                    match Pattern::new(written.derive(value)).literal() {
                        Some(_) => ItemTest::Contains,
                        None => {
                            ItemTest::Matches(Pattern::unanchored(&written.derive(value), value))
                        }
                    }
                }
                _ if is_exact => ItemTest::Equal,
                _ => ItemTest::Contains,
            };
            Segment { text, test }
        };
        Ok(Self { written, segments: segments.into_iter().map(segment).collect() })
    }

    pub fn enters(&self, keys: &[&str]) -> bool {
        self.segments
            .iter()
            .map(|segment| segment.text.as_str())
            .take(keys.len())
            .eq(keys.iter().copied())
    }

    pub fn depth(&self) -> usize {
        self.segments.len()
    }

    /// `None` if the path reaches nothing. With a `blank`, missing fields are made, the last as that.
    pub fn rewrite(
        &self,
        root: &Node,
        blank: Option<&Node>,
        write: &mut dyn Write,
    ) -> Result<Option<Node>> {
        PathWalk { path: self, root, blank, write, is_embedded: false }.node(root, 0, false)
    }
}

struct PathWalk<'w, 'a> {
    path: &'w Path<'a>,
    root: &'w Node,
    blank: Option<&'w Node>,
    write: &'w mut dyn Write,
    is_embedded: bool,
}

impl PathWalk<'_, '_> {
    fn node(&mut self, node: &Node, depth: usize, is_new: bool) -> Result<Option<Node>> {
        let path = self.path;
        let Some(segment) = path.segments.get(depth) else {
            return self.write.write(node, is_new, self.is_embedded).map(Some);
        };
        if node.as_scalar().is_some() && depth > 0 && !self.is_embedded {
            return self.inside(node, depth);
        }
        match (Part::parse(&segment.text), node.as_list()) {
            (Part::Key(key), None) if node.as_map().is_some() => {
                let child = match node.get(key) {
                    Some(child) => self.node(child, depth + 1, false)?,
                    None => self.make(depth + 1)?,
                };
                Ok(child.map(|child| node.with(key, child)))
            }
            (Part::Index(index), Some(items)) => {
                let child = match items.get(index) {
                    Some(item) => self.node(item, depth + 1, false)?,
                    None if index == items.len() && self.blank.is_some() => self.make(depth + 1)?,
                    None => {
                        let message = format!(
                            "the path `{}` needs item {index} of a list of {}",
                            path.written,
                            items.len()
                        );
                        return fail(path.written.origin, message);
                    }
                };
                Ok(child.map(|child| with_item(node, index, child)))
            }
            (Part::Every, Some(_)) => {
                node.rewrite_children(|_, item| self.node(item, depth + 1, false))
            }
            (Part::Item { key, value }, Some(_)) => self.items(node, key, value, depth),
            _ if node.is_null() => Ok(None),
            _ => path::misfit(&segment.text, node, path.written),
        }
    }

    fn items(&mut self, list: &Node, key: &str, value: &str, depth: usize) -> Result<Option<Node>> {
        let test = &self.path.segments[depth].test;
        if let ItemTest::Matches(pattern) = test {
            pattern.check()?;
        }
        let passes = |field: &Node| match test {
            ItemTest::Equal => field.written() == value,
            ItemTest::Contains => field.written().contains(value),
            ItemTest::Matches(pattern) => pattern.matches(&as_printed(field)),
        };
        // An item that is itself the match ends the path.
        let next = if key.is_empty() { self.path.depth() } else { depth + 1 };
        let edited = list.rewrite_children(|_, item| {
            let field = if key.is_empty() { Some(item) } else { item.get(key) };
            if field.is_some_and(passes) { self.node(item, next, false) } else { Ok(None) }
        })?;
        let (None, Some(blank)) = (&edited, self.blank) else { return Ok(edited) };
        let field =
            scalar::retype(&Node::string("", blank.origin), &self.path.written.derive(value));
        let item = match key {
            "" => field,
            key => Node::map(vec![Entry::new(key, field)], blank.origin),
        };
        Ok(self.node(&item, next, true)?.map(|item| with_item(list, list.items().len(), item)))
    }

    /// A new node for the segments from `depth` to go on in.
    fn make(&mut self, depth: usize) -> Result<Option<Node>> {
        let Some(blank) = self.blank else { return Ok(None) };
        let made = match self.path.segments.get(depth).map(|segment| Part::parse(&segment.text)) {
            None => blank.clone(),
            Some(Part::Key(_) | Part::Every) => Node::map(Vec::new(), blank.origin),
            Some(_) => Node::list(Vec::new(), blank.origin),
        };
        self.node(&made, depth, true)
    }

    fn inside(&mut self, string: &Node, depth: usize) -> Result<Option<Node>> {
        // Quirk (`setValueInStructuredData`): what is made inside a written null is lost.
        if string.is_null() && !string.written().is_empty() {
            return Ok(self.blank.map(|_| string.clone()));
        }
        let Some(document) = embedded::Document::parse(string) else {
            return path::misfit(&self.path.segments[depth].text, string, self.path.written);
        };
        self.is_embedded = true;
        let edited = self.node(&document.root, depth, false);
        self.is_embedded = false;
        // Quirk: the edit is also lost unless an exact look-up, with no `*`, leads to the string.
        let outer: Vec<Text> =
            self.path.segments[..depth].iter().map(|segment| segment.text.clone()).collect();
        let is_exact = matches!(path::look_up(self.root, &outer, self.path.written), Ok(Some(found)) if std::ptr::eq(found, string));
        edited?
            .map(|root| if is_exact { document.rewritten(&root) } else { Ok(string.clone()) })
            .transpose()
    }
}

fn with_item(list: &Node, index: usize, item: Node) -> Node {
    let mut items = list.items().to_vec();
    items.splice(index..items.len().min(index + 1), [item]);
    Node::list(items, list.origin)
}

/// A pattern sees the quotes of a value too.
fn as_printed(field: &Node) -> String {
    let quote = match field.as_scalar().map(|scalar| scalar.style) {
        Some(Style::SingleQuoted) => "'",
        Some(Style::DoubleQuoted) => "\"",
        _ => "",
    };
    [quote, field.written(), quote].concat()
}
