//! The variables that a Kustomization has, and whether there could be more.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::grammar::{self, Lookup};
use super::table::{Table, Tables};
use crate::deploy::Lookups;
use crate::deploy::flux::Kustomization;
use crate::repo::Origin;
use crate::text::{Text, nearest};
use crate::yaml::Node;

#[derive(Clone, Default, PartialEq)]
pub struct Variables {
    pub(super) mode: Mode,
    /// The strongest comes first.
    tables: Vec<Arc<Table>>,
    /// A source outside the repository may define any other name.
    is_open: bool,
    /// The names that its parent left unresolved in the fields that go into its build.
    inherited: BTreeSet<Text>,
    given: Arc<BTreeMap<Text, Text>>,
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

impl Variables {
    pub(in crate::deploy::flux) fn gather(
        kustomization: &Kustomization,
        tables: &mut Tables,
        lookups: &mut Lookups,
    ) -> Self {
        let post_build = kustomization.field("postBuild");
        let field = |key| post_build.and_then(|post_build| post_build.get(key));
        let mut is_on = field("substituteStrategy").and_then(Node::as_str) == Some("Always");
        let mut is_open = kustomization.is_guess;
        let mut found = Vec::new();
        for source in kustomization.variable_sources() {
            match tables.get(&source.id, lookups) {
                Some(table) => found.push(table),
                None => (is_open, is_on) = (true, is_on || !source.is_optional),
            }
        }
        found.extend(field("substitute").map(|map| Arc::new(Table::inline(map))));
        found.reverse();
        is_on |= found.iter().any(|table| !table.values.is_empty())
            || is_open && !tables.given.is_empty();
        let inherited = unresolved(kustomization);
        let mode = match (is_on, is_open || !inherited.is_empty()) {
            (true, _) => Mode::On,
            (false, true) => Mode::Uncertain,
            (false, false) => Mode::Off,
        };
        Self { mode, tables: found, is_open, inherited, given: Arc::clone(&tables.given) }
    }

    pub(super) fn lookup(&self, name: &str) -> Lookup {
        match self.tables.iter().find_map(|table| table.values.get(name)) {
            None if !self.is_open && !self.inherited.contains(name) => Lookup::Undefined,
            None | Some(Lookup::Unknown) => self.given.get(name).map_or(Lookup::Unknown, |text| {
                Lookup::Known { text: text.clone(), is_secret: false }
            }),
            Some(value) => value.clone(),
        }
    }

    pub(super) fn bad_name(&self) -> Option<&(Text, Origin)> {
        self.tables.iter().find_map(|table| table.bad_name.as_ref())
    }

    /// The variable that `name` is most likely a misspelling of.
    pub fn nearest(&self, name: &str) -> Option<&str> {
        nearest(name, self.tables.iter().filter_map(|table| table.nearest(name)))
    }
}

fn unresolved(kustomization: &Kustomization) -> BTreeSet<Text> {
    let mut names = BTreeSet::new();
    let mut pending: Vec<&Node> = kustomization.build_fields().collect();
    while let Some(node) = pending.pop() {
        pending.extend(node.items().iter().chain(node.entries().iter().map(|at| &at.value)));
        let unknown = node.as_scalar().filter(|scalar| scalar.unknown);
        let expansion = unknown.and_then(|at| grammar::expand(&at.text, &|_| Lookup::Unknown).ok());
        names.extend(expansion.into_iter().flat_map(|expansion| expansion.unknown));
    }
    names
}
