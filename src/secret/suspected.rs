//! Where a file may hold a Secret's values, judged by its text alone: one that does not parse, or
//! that nothing builds, is shown in reports too. In doubt, text is hidden.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::outline::{self, Line};
use crate::kustomize;
use crate::repo::{File, path};

/// Top-level keys of manifests, JSON patches and kustomize's side files. A file with none of them
/// may be a generator's input.
const KNOWN_KEYS: [&str; 7] =
    ["apiVersion", "kind", "metadata", "op", "targets", "fieldSpecs", "nameReference"];

/// The fields of a Secret that hold no value of it. Any other may be a misspelt `data`.
const SECRET_FIELDS: [&str; 6] = ["apiVersion", "kind", "metadata", "type", "immutable", "$patch"];

/// The same for an entry of `secretGenerator`.
const GENERATOR_FIELDS: [&str; 5] = ["name", "namespace", "type", "behavior", "options"];

fn pattern(source: &str) -> Regex {
    // A key may be quoted, and may stand in a quoted patch whose line feeds are written `\n`.
    let source = source.replace('<', r"(?:\b|\\n)").replace('>', r#"["'\\]* *:[ "'\\]*"#);
    Regex::new(&format!("(?i-u){source}")).expect("the patterns are valid")
}

static KIND_SECRET: LazyLock<Regex> = LazyLock::new(|| pattern(r"<kind>secrets?\b"));
static GENERATOR: LazyLock<Regex> = LazyLock::new(|| pattern("<secretGenerator"));
static DATA_PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r"<path>/(string)?data\b"));
static OPERATION: LazyLock<Regex> = LazyLock::new(|| pattern("<op>"));
static INNER_KEY: LazyLock<Regex> =
    LazyLock::new(|| pattern("<((?:string)?data|literals|files|envs?|substitute|value)>"));

/// How the lines nested under a line are treated.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Zone {
    Open,
    /// Under `configMapGenerator`, whose literals are no secret.
    Public,
    /// Open under the fields named, and hidden under any other.
    Fields(&'static [&'static str]),
    /// Keys are shown, values are not.
    Values,
    /// Items of the form `KEY=value`.
    Literals,
    /// A generator's files, among which a literal may have been put by mistake.
    Paths,
    Hidden,
}

/// The ranges to hide, in no order. What stands under a key that `may_feed` a Secret is among them.
pub fn in_file(file: &File, may_feed: &dyn Fn(&str) -> bool) -> Vec<Range<usize>> {
    let text = file.text();
    let documents = outline::documents(text);
    let name = path::file_name(&file.path);
    let is_known = kustomize::FILE_NAMES.contains(&name)
        || name.starts_with(".kcheck.")
        || name.starts_with('_') && name.ends_with(".tpl")
        || are_known(&documents);
    let mut hidden = encrypted(text);
    for lines in &documents {
        Document { may_feed, ..Document::new(text, lines, is_known) }.hide(&mut hidden);
    }
    hidden
}

/// Whether a string, such as an inline patch, would have anything hidden.
pub fn in_string(text: &str) -> bool {
    let documents = outline::documents(text);
    let (mut hidden, may_hold_one) =
        (Vec::new(), are_known(&documents) || text.contains("stringData"));
    for lines in &documents {
        let document = Document::new(text, lines, true);
        // A program's settings may well have `data` at their top.
        if document.has_secret || may_hold_one {
            document.hide(&mut hidden);
        }
    }
    !hidden.is_empty()
}

fn are_known(documents: &[Vec<Line>]) -> bool {
    let mut top = documents.iter().flatten().filter(|line| line.parent.is_none());
    top.any(|line| line.key.is_some_and(|key| KNOWN_KEYS.contains(&key)))
}

/// SOPS's `ENC[...]`.
fn encrypted(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut end = 0;
    while let Some(at) = text[end..].find("ENC[") {
        let start = end + at + "ENC[".len();
        end = text[start..].find([']', '\n']).map_or(text.len(), |length| start + length);
        found.push(start..end);
    }
    found
}

struct Document<'a> {
    text: &'a str,
    lines: &'a [Line<'a>],
    top: Zone,
    is_config_map: bool,
    /// It is a Secret, or holds or patches one.
    has_secret: bool,
    /// It has a JSON patch that writes under `data` or `stringData`.
    patches_data: bool,
    generates_secret: bool,
    may_feed: &'a dyn Fn(&str) -> bool,
}

impl<'a> Document<'a> {
    fn new(text: &'a str, lines: &'a [Line<'a>], is_known: bool) -> Self {
        let content = |line: &Line| &text[line.content.clone()];
        let kind = lines.iter().find(|line| line.parent.is_none() && line.key == Some("kind"));
        let kind_name = kind.and_then(|line| {
            text[line.value.clone()].split(|c: char| !c.is_alphabetic()).find(|w| !w.is_empty())
        });
        let top = match kind {
            // `Config` is a kubeconfig.
            _ if !is_known || kind_name == Some("Config") => Zone::Values,
            Some(kind) if KIND_SECRET.is_match(content(kind)) => Zone::Fields(&SECRET_FIELDS),
            _ => Zone::Open,
        };
        let is_reference = |line: &Line| {
            let mut keys = line.parent.and_then(|at| lines[at].key).into_iter().chain(line.key);
            keys.any(|key| ["From", "Ref", "Refs"].iter().any(|end| key.ends_with(end)))
        };
        let says =
            |what: &Regex| lines.iter().any(|l| what.is_match(content(l)) && !is_reference(l));
        Self {
            text,
            lines,
            top,
            is_config_map: kind_name == Some("ConfigMap"),
            has_secret: says(&KIND_SECRET),
            patches_data: says(&DATA_PATH) && says(&OPERATION),
            generates_secret: says(&GENERATOR),
            may_feed: &|_| false,
        }
    }

    fn hide(&self, hidden: &mut Vec<Range<usize>>) {
        let mut zones: Vec<Zone> = Vec::with_capacity(self.lines.len());
        // Inside brackets, indentation means nothing.
        let mut open_brackets = 0;
        for line in self.lines {
            let zone = line.parent.map_or(self.top, |parent| zones[parent]);
            let (from, inner) =
                self.judge(line, if open_brackets > 0 { Zone::Hidden } else { zone });
            zones.push(inner);
            let range = from.unwrap_or(line.content.end)..line.content.end;
            let text = &self.text[range.clone()];
            if open_brackets > 0 || (line.key.is_some() && text.starts_with(['{', '['])) {
                open_brackets += text.matches(['{', '[']).count();
                open_brackets = open_brackets.saturating_sub(text.matches(['}', ']']).count());
            }
            if !matches!(text, "" | "|" | "|-" | ">" | ">-" | "{" | "}" | "}," | "{}" | "[]") {
                hidden.push(range);
            }
        }
    }

    /// From where a line is hidden, if at all, and the zone of the lines under it.
    fn judge(&self, line: &Line, zone: Zone) -> (Option<usize>, Zone) {
        let value = &self.text[line.value.clone()];
        let rest_of_key = |inner| (Some(line.value.start), inner);
        let by_value = if value.is_empty() { Zone::Values } else { Zone::Hidden };
        match (zone, line.key) {
            (Zone::Public, _) => (None, zone),
            (Zone::Hidden, _) => (Some(line.content.start), zone),
            (Zone::Open, _) if line.is_comment => (self.inner_value(line), zone),
            (_, _) if line.is_comment => (Some(line.content.start), zone),
            (Zone::Paths, _) => (self.after_path(&line.content), zone),
            (Zone::Literals, _) if line.is_item => (Some(self.assigned(line)), Zone::Hidden),
            (Zone::Literals, _) => (Some(line.content.start), Zone::Hidden),
            (Zone::Values | Zone::Fields(_), None) => (Some(self.assigned(line)), Zone::Hidden),
            (Zone::Values, Some(_)) => rest_of_key(by_value),
            (_, Some("literals")) => rest_of_key(Zone::Literals),
            (_, Some("files" | "envs" | "env")) if self.generates_secret => {
                (self.after_path(&line.value), Zone::Paths)
            }
            (Zone::Fields(open), Some(key)) if !open.contains(&key) => rest_of_key(by_value),
            (_, Some("configMapGenerator")) => (None, Zone::Public),
            (_, Some(key)) if key.eq_ignore_ascii_case("secretGenerator") => {
                (self.inner_value(line), Zone::Fields(&GENERATOR_FIELDS))
            }
            (_, Some(key)) if self.holds_values(key, line.parent.is_none()) => {
                rest_of_key(by_value)
            }
            _ => (self.inner_value(line), Zone::Open),
        }
    }

    fn holds_values(&self, key: &str, is_top: bool) -> bool {
        match key.to_ascii_lowercase().as_str() {
            "stringdata" | "literals" => true,
            // A patch with a target may give any kind, or none.
            "data" => self.has_secret || (is_top && !self.is_config_map),
            "value" => self.patches_data,
            "files" | "envs" | "env" => self.generates_secret,
            _ => (self.may_feed)(key),
        }
    }

    /// Where values start under a key that does not open the line, as in flow style.
    fn inner_value(&self, line: &Line) -> Option<usize> {
        let mut keys = INNER_KEY.captures_iter(&self.text[line.value.clone()]);
        let key = keys.find(|key| self.holds_values(&key[1], false))?;
        Some(line.value.start + key.get_match().end())
    }

    /// Where a stretch of text stops reading as paths, if it does.
    fn after_path(&self, range: &Range<usize>) -> Option<usize> {
        Some(range.start + self.text[range.clone()].find(['=', ':'])? + 1)
    }

    /// Where the value of `KEY=value` starts, or else the line. Base64 also ends in `=`.
    fn assigned(&self, line: &Line) -> usize {
        match self.text[line.content.clone()].split_once('=') {
            Some((key, value))
                if outline::is_name(key) && value.contains(char::is_alphanumeric) =>
            {
                line.content.end - value.len()
            }
            _ => line.content.start,
        }
    }
}
