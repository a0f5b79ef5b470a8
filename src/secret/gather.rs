//! What the renders of a run show to be secret: the content of each Secret, what went into that,
//! and what was taken out of it.

use std::collections::BTreeSet;

use aho_corasick::AhoCorasick;
use base64::prelude::{BASE64_STANDARD, Engine};

use super::finder::{DISTINCTIVE, Finder, Needle, Reach};
use super::{Haystack, Secrets, outline};
use crate::fleet::{Cluster, Failure, Fleet, Need, Object, Role, SecretText, Unit};
use crate::repo::{Files, Origin};
use crate::text::{HashMap, HashSet, Text};
use crate::yaml::{Entry, Node};

impl Secrets {
    pub fn of<'a>(fleets: impl Iterator<Item = &'a Fleet> + Clone, files: &Files) -> Self {
        let mut found = Gathered {
            files,
            needles: Vec::new(),
            places: Vec::new(),
            feeding_keys: HashMap::default(),
        };
        for (cluster, unit) in fleets.clone().flat_map(Fleet::units_in_clusters) {
            found.unit(cluster, unit);
        }
        let public = names_among(&found.needles, fleets.clone().flat_map(Fleet::units));
        found
            .needles
            .retain(|needle| needle.reach == Reach::Names || !public.contains(&needle.text));
        let failures =
            fleets.flat_map(Fleet::units).filter_map(|unit| match unit.render.failure()? {
                Failure::Build(error) => Some(error.origin.file),
                _ => None,
            });
        let (feeding_keys, broken) = (found.feeding_keys, failures.collect());
        Self { feeding_keys, broken, ..Self::new(found.needles, found.places) }
    }
}

/// A Secret may well hold the name of a Service or a namespace, which every report shows.
fn names_among<'a>(needles: &[Needle], units: impl Iterator<Item = &'a Unit>) -> HashSet<Text> {
    if needles.is_empty() {
        return HashSet::default();
    }
    let finder = Finder::new(needles.to_vec());
    let objects = units.flat_map(|unit| &unit.render.objects);
    let names = objects.flat_map(names).filter(|name| !name.any_scalar(&|scalar| scalar.secret));
    let found = names.flat_map(|name| finder.find(name.written(), Haystack::Data));
    found.map(|(_, needle)| needle.text.clone()).collect()
}

fn names(object: &Object) -> impl Iterator<Item = &Node> {
    let metadata = object.node.get("metadata");
    ["name", "namespace"].into_iter().filter_map(move |key| metadata?.get(key))
}

struct Gathered<'a> {
    files: &'a Files,
    needles: Vec<Needle>,
    places: Vec<Origin>,
    feeding_keys: HashMap<Text, HashSet<Text>>,
}

impl Gathered<'_> {
    fn unit(&mut self, cluster: &Cluster, unit: &Unit) {
        let render = &*unit.render;
        for text in &render.secrets {
            let reach = if text.stand_in.is_some() || !is_common(text, unit) {
                Reach::Names
            } else {
                Reach::Values
            };
            self.needles.extend(Needle::of(text, reach));
        }
        self.places.extend(&render.trace.secret_inputs);
        let mut composed = Vec::new();
        for object in &render.objects {
            for name in names(object).filter(|name| name.any_scalar(&|scalar| scalar.secret)) {
                self.needles.extend(Needle::new(name.written(), Reach::Names));
            }
            if object.id.is("", "Secret") {
                self.secret(object, &mut composed);
            }
        }
        if !composed.is_empty() {
            self.ingredients(cluster, unit, &composed);
        }
        // A build that fails does not show which of its variables a Secret would get.
        if let Some(variables) =
            unit.setting(Role::Variables).filter(|_| render.failure().is_some())
        {
            let values = variables.value.children().flat_map(Node::entries);
            self.places.extend(values.map(|entry| entry.value.origin));
        }
    }

    /// Adds to `composed` the values that stand nowhere as they are, but were put together.
    fn secret(&mut self, secret: &Object, composed: &mut Vec<Text>) {
        for field in ["data", "stringData"] {
            for entry in secret.node.get(field).map_or(&[][..], Node::entries) {
                self.key(entry, secret.is_generated);
                let Some(written) = entry.value.text() else { continue };
                let text = if field == "data" { decoded(written) } else { None };
                let text = text.unwrap_or_else(|| written.clone());
                if text.is_empty()
                    || text.eq_ignore_ascii_case(&entry.key)
                    || text.starts_with("ENC[")
                {
                    continue;
                }
                if self.stands_at(entry.value.origin, [written, &text]) {
                    self.places.push(entry.value.origin);
                } else if !secret.is_generated {
                    composed.extend([text.clone(), written.clone()]);
                }
                if !entry.value.is_unknown() {
                    self.needles.extend(Needle::of(&SecretText::new(text), Reach::Values));
                }
            }
        }
    }

    /// A value is read as a key where its `=` is missing, and so is each further line of a value in
    /// an env file.
    fn key(&mut self, Entry { key, value, .. }: &Entry, is_generated: bool) {
        const ENCODED_PADDING: &str = "PQ==";
        let is_name = |word: &str| outline::is_name(word) && !word.contains('/');
        let has_no_value =
            value.is_null() || (is_generated && matches!(value.written(), "" | ENCODED_PADDING));
        let reads_as_variable =
            |word: &str| word.bytes().all(|b| b.is_ascii_uppercase() || b == b'_');
        let stray = match key.split_once([':', ' ', '\t', '=']) {
            Some(("export", name)) if is_name(name) => return,
            Some((name, rest)) if is_name(name) => rest,
            None if is_name(key) && (!has_no_value || reads_as_variable(key)) => return,
            _ => key,
        };
        // A short value is known by the key that it is part of.
        self.needles
            .extend(Needle::new(stray, Reach::Values).or_else(|| Needle::new(key, Reach::Values)));
    }

    /// Whether one of the spellings of a value is written at its origin.
    fn stands_at(&self, origin: Origin, spellings: [&Text; 2]) -> bool {
        let source = self.files.get(origin.file).and_then(|file| file.text().get(origin.range()));
        let source = source.unwrap_or_default();
        let is_escaped = source.starts_with(['"', '\'']) && !source.contains(['$', '{', '<']);
        is_escaped
            || spellings.iter().any(|text| {
                let mut rest = source;
                text.lines()
                    .all(|line| rest.split_once(line).map(|(_, after)| rest = after).is_some())
            })
    }

    /// The values in a unit's definition, and in the ConfigMaps that it reads, that have gone into
    /// its Secrets, whether by a variable, a template or a chart.
    fn ingredients(&mut self, cluster: &Cluster, unit: &Unit, composed: &[Text]) {
        let sources = unit.awaited(Need::Values).filter(|source| source.id.is("", "ConfigMap"));
        let data = sources.filter_map(|source| cluster.catalog.get(&source.id)?.get("data"));
        let spec = unit.definition.iter().filter_map(|definition| definition.node.get("spec"));
        let inputs: Vec<&Node> = spec
            .chain(data)
            .flat_map(Node::scalars)
            .filter(|input| !input.written().is_empty())
            .collect();
        let texts: Vec<&str> = inputs
            .iter()
            .map(|input| input.written())
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        let Ok(search) = AhoCorasick::new(&texts) else { return };
        let mut used = HashSet::default();
        for value in composed {
            // A short text says something only as a whole value, or as a URL's password.
            let is_telling = |hit: &aho_corasick::Match| {
                hit.len() >= DISTINCTIVE
                    || hit.len() == value.len()
                    || value[hit.end()..].starts_with('@')
            };
            let hits = search.find_overlapping_iter(value.as_str()).filter(is_telling);
            used.extend(hits.map(|hit| texts[hit.pattern().as_usize()]));
        }
        for input in inputs.into_iter().filter(|input| used.contains(input.written())) {
            if !unit.name.contains(input.written()) {
                self.feeds(input.origin);
                self.needles
                    .extend(Needle::new(input.written(), Reach::Values).filter(|it| !it.is_word()));
            }
        }
    }

    fn feeds(&mut self, value: Origin) {
        self.places.push(value);
        let Some(file) = self.files.get(value.file) else { return };
        let before = file.text().get(..value.range().start).unwrap_or_default();
        let key =
            before.trim_end().strip_suffix(':').and_then(|it| it.rsplit([' ', '\n', '{']).next());
        self.feeding_keys.entry(file.path.clone()).or_default().extend(key.map(Text::from));
    }
}

/// Whether a value that a Secret gives to a program is likely to be in names for other reasons.
fn is_common(secret: &SecretText, unit: &Unit) -> bool {
    Needle::new(&secret.text, Reach::Names).is_none_or(|needle| needle.is_word())
        || unit.name.contains(&*secret.text)
}

fn decoded(base64: &str) -> Option<Text> {
    let bytes = BASE64_STANDARD.decode(base64.replace(['\r', '\n'], "")).ok()?;
    String::from_utf8(bytes).ok().map(Text::from)
}
