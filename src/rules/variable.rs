//! A fault in a line that the change leaves alone, brought about by a variable that it edits.

use super::Draft;
use crate::fleet::{Need, Role};
use crate::repo::{LineChanges, Origin};
use crate::yaml::{Entry, Node};

impl Draft<'_> {
    /// Moves the draft to the variable's definition, which is then the line to edit.
    pub fn follow_variable(&mut self, lines: &LineChanges) {
        if let Some((name, definition)) = self.edited_variable(lines) {
            let label = std::mem::replace(&mut self.label, format!("sets `{name}`"));
            self.usage = Some(self.origin);
            self.related.insert(0, (std::mem::replace(&mut self.origin, definition), label));
        }
    }

    fn edited_variable<'t>(&self, lines: &LineChanges<'t>) -> Option<(&'t str, Origin)> {
        let settings = &self.unit.setting(Role::Variables).filter(|_| self.blame.is_none())?.value;
        let text =
            lines.text(self.origin).filter(|text| text.contains("${") && !text.contains('\n'))?;
        if lines.touches(self.origin) {
            return None;
        }
        // The weakest comes first. The lines of a Secret are never shown.
        let sources =
            self.unit.awaited(Need::Values).filter(|source| source.id.is("", "ConfigMap"));
        let data = sources.filter_map(|source| self.cluster.catalog.get(&source.id)?.get("data"));
        let maps: Vec<&Node> = data.chain(settings.children()).collect();
        text.split("${").skip(1).find_map(|rest| {
            let name = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
            let definition =
                maps.iter().rev().find_map(|map| map.entry(name)).map(Entry::origin)?;
            lines.touches(definition).then_some((name, definition))
        })
    }
}
