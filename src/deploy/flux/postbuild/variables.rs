//! The variables that a Kustomization has, and whether there could be more.

use std::collections::BTreeMap;

use base64::Engine;

use super::grammar::Lookup;
use crate::deploy::flux::Kustomization;
use crate::deploy::{Lookups, Options};
use crate::repo::Origin;
use crate::text::Text;
use crate::yaml::Node;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variables {
    pub(super) mode: Mode,
    values: BTreeMap<Text, Lookup>,
    /// A source outside the repository may define any other name.
    is_open: bool,
    pub(super) bad_name: Option<BadName>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Mode {
    /// Even `$$` and defaults stay as written.
    #[default]
    Off,
    On,
    /// Whether anything is substituted depends on what the repository does not show.
    Uncertain,
}

/// One key that is no identifier fails the build, even if nothing uses it.
#[derive(Clone, Debug)]
pub(super) struct BadName {
    pub name: Text,
    pub origin: Origin,
}

impl PartialEq for BadName {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Variables {
    /// `may_hide_some` says that an unseen step could have substituted variables of its own.
    pub(in crate::deploy::flux) fn gather(
        kustomization: &Kustomization,
        lookups: &mut Lookups,
        options: &Options,
        may_hide_some: bool,
    ) -> Self {
        let mut variables = Self { is_open: may_hide_some, ..Self::default() };
        let post_build = kustomization.field("postBuild");
        let field = |key| post_build.and_then(|post_build| post_build.get(key));
        let mut is_on = field("substituteStrategy").and_then(Node::as_str) == Some("Always");
        for source in kustomization.variable_sources() {
            let Some(object) = lookups.get(&source.id) else {
                variables.is_open = true;
                is_on |= !source.is_optional;
                continue;
            };
            let is_secret = source.id.kind == "Secret";
            variables.define(object.get("data"), is_secret, is_secret);
            variables.define(object.get("stringData"), is_secret, false);
        }
        variables.define(field("substitute"), false, false);
        if variables.is_open {
            for (name, text) in &options.variables {
                let value = Lookup::Known { text: text.clone(), is_secret: false };
                variables.values.entry(name.clone()).or_insert(value);
            }
        }
        variables.mode = match (is_on || !variables.values.is_empty(), variables.is_open) {
            (true, _) => Mode::On,
            (false, true) => Mode::Uncertain,
            (false, false) => Mode::Off,
        };
        for (name, value) in
            variables.values.iter_mut().filter(|(_, value)| **value == Lookup::Unknown)
        {
            if let Some(text) = options.variables.get(name) {
                *value = Lookup::Known { text: text.clone(), is_secret: false };
            }
        }
        variables
    }

    fn define(&mut self, map: Option<&Node>, is_secret: bool, is_base64: bool) {
        for entry in map.map_or(&[][..], Node::entries) {
            if !is_identifier(&entry.key) {
                self.bad_name = Some(BadName { name: entry.key.clone(), origin: entry.key_origin });
            }
            let text = entry.value.text().map(|text| text.replace('\n', "")).unwrap_or_default();
            let text = if is_base64 { decode(&text) } else { Some(text) };
            let is_secret = is_secret || entry.value.any_scalar(&|scalar| scalar.secret);
            let value = match text.filter(|_| !entry.value.is_unknown()) {
                Some(text) => Lookup::Known { text: text.into(), is_secret },
                None => Lookup::Unknown,
            };
            self.values.insert(entry.key.clone(), value);
        }
    }

    pub(super) fn lookup(&self, name: &str) -> Lookup {
        let absent = if self.is_open { Lookup::Unknown } else { Lookup::Undefined };
        self.values.get(name).cloned().unwrap_or(absent)
    }

    pub fn secret_values(&self) -> impl Iterator<Item = &str> {
        self.values.values().filter_map(|value| match value {
            Lookup::Known { text, is_secret: true } => Some(text.as_str()),
            _ => None,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.values.keys().map(Text::as_str)
    }
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|char| char.is_ascii_alphanumeric() || char == '_')
}

fn decode(base64: &str) -> Option<String> {
    let bytes = base64::engine::general_purpose::STANDARD.decode(base64).ok()?;
    Some(String::from_utf8_lossy(&bytes).replace('\n', ""))
}
