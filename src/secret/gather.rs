//! What the renders of a run show to be secret: the content of each Secret, what went into that,
//! and what was taken out of it.

use super::finder::{Needle, Reach};
use super::ingredients::{self, Ingredient};
use super::{Secrets, outline, public};
use crate::fleet::{Cluster, Fleet, Object, SecretText, Unit};
use crate::go;
use crate::repo::{Files, Origin};
use crate::text::{HashMap, HashSet, Text};
use crate::yaml::{Entry, Node};

impl Secrets {
    pub fn of<'a>(fleets: impl Iterator<Item = &'a Fleet> + Clone, files: &Files) -> Self {
        let mut found = Gathered {
            files,
            needles: Vec::new(),
            places: Vec::new(),
            written: HashSet::default(),
        };
        for (cluster, unit) in fleets.clone().flat_map(Fleet::units_in_clusters) {
            found.unit(cluster, unit);
        }
        let units = || fleets.clone().flat_map(Fleet::units);
        let mut public = public::names_among(&found.needles, units());
        public.extend(public::addresses_among(&found.written, units()));
        found.needles.retain(|it| it.reach == Reach::Names || !public.contains(&it.text));
        let failing = units().filter(|unit| unit.render.failure().is_some());
        let feeding_keys =
            feeding_keys(failing.flat_map(|unit| &unit.render.reads), &found.places, files);
        Self { feeding_keys, ..Self::new(found.needles, found.places) }
    }
}

struct Gathered<'a> {
    files: &'a Files,
    needles: Vec<Needle>,
    places: Vec<Origin>,
    /// The values that a Secret's manifest writes out itself.
    written: HashSet<Text>,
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
        let copies = render.trace.secret_copies.iter();
        self.needles.extend(copies.filter_map(|copy| Needle::new(copy, Reach::Names)));
        let mut composed = Vec::new();
        for object in &render.objects {
            for name in public::names(object).filter(|name| is_secret_name(name, unit)) {
                self.needles.extend(Needle::new(name.written(), Reach::Names));
            }
            if object.id.is("", "Secret") {
                self.secret(object, &mut composed);
            }
        }
        if !composed.is_empty() {
            ingredients::of(cluster, unit, &composed)
                .into_iter()
                .for_each(|it| self.ingredient(it));
        }
        // A build that fails does not show which of its variables a Secret would get.
        if render.failure().is_some() {
            self.places.extend(ingredients::variables(unit).map(|value| value.origin));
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
                }
                if !secret.is_generated
                    && !self.source(entry.value.origin).contains(written.as_str())
                {
                    composed.extend([text.clone(), written.clone()]);
                }
                if secret.node.origin.contains(entry.value.origin)
                    && self.source(entry.value.origin).contains(written.as_str())
                {
                    self.written.insert(text.clone());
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

    /// Whether a value, in one of its spellings, or a part that was put into it, is written at its origin.
    fn stands_at(&self, origin: Origin, spellings: [&Text; 2]) -> bool {
        let source = self.source(origin);
        let is_escaped = source.starts_with(['"', '\'']) && !source.contains(['$', '{', '<']);
        is_escaped
            || (!source.is_empty() && spellings[1].contains(source))
            || spellings.iter().any(|text| {
                let mut rest = source;
                text.lines()
                    .all(|line| rest.split_once(line).map(|(_, after)| rest = after).is_some())
            })
    }

    fn source(&self, origin: Origin) -> &str {
        self.files
            .get(origin.file)
            .and_then(|file| file.text().get(origin.range()))
            .unwrap_or_default()
    }

    fn ingredient(&mut self, Ingredient { node, is_variable }: Ingredient) {
        // A chart writes plain words of its values into its Secrets, and they are all over a diff.
        let needle = Needle::new(node.written(), Reach::Values);
        self.needles.extend(needle.filter(|needle| is_variable || !needle.is_word()));
        self.places.push(node.origin);
    }
}

/// For each of some files, the keys whose values go into a Secret in any version of it.
fn feeding_keys<'a>(
    paths: impl Iterator<Item = &'a Text>,
    places: &[Origin],
    files: &Files,
) -> HashMap<Text, HashSet<Text>> {
    let mut keys: HashMap<_, HashSet<_>> =
        paths.map(|path| (path.clone(), HashSet::default())).collect();
    for place in places {
        if let Some(file) = files.get(place.file)
            && let Some(keys) = keys.get_mut(&file.path)
            && let Some(before) = file.text().get(..place.range().start)
            && let Some(before) = before.trim_end().strip_suffix(':')
        {
            keys.extend(before.rsplit([' ', '\n', '{']).next().map(Text::from));
        }
    }
    keys
}

/// A chart names its objects after the release, which a Secret's user name often equals.
fn is_secret_name(name: &Node, unit: &Unit) -> bool {
    let held =
        || unit.render.secrets.iter().filter(|secret| name.written().contains(&*secret.text));
    let is_the_units =
        |secret: &SecretText| secret.stand_in.is_none() && unit.name.contains(&*secret.text);
    name.any_scalar(&|scalar| scalar.secret)
        && (held().next().is_none() || !held().all(is_the_units))
}

/// Whether a value that a Secret gives to a program is likely to be in names for other reasons.
fn is_common(secret: &SecretText, unit: &Unit) -> bool {
    Needle::new(&secret.text, Reach::Names).is_none_or(|needle| needle.is_word())
        || unit.name.contains(&*secret.text)
}

fn decoded(base64: &str) -> Option<Text> {
    String::from_utf8(go::decode_base64(base64)?).ok().map(Text::from)
}
