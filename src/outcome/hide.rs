//! Takes what is secret out of all the text of an outcome. Each struct is taken apart in full, so
//! that a new field does not compile until it is dealt with here.

use super::{Change, FieldChange, Finding, NotChecked, Outcome, UnitName, VersionChange};
use crate::secret::Secrets;
use crate::yaml::Step;

impl Outcome {
    /// The last step before any report. Until then ids are the real ones, for waivers to match.
    pub fn hide_secrets(&mut self) {
        let Self {
            findings,
            waived,
            unapplied,
            settings_edit,
            changes,
            not_checked,
            coverage: _,
            secrets,
        } = self;
        let waived = waived.iter_mut().map(|waived| &mut waived.finding);
        let silenced = settings_edit.iter_mut().flat_map(|edit| &mut edit.silenced);
        for finding in findings.iter_mut().chain(waived).chain(unapplied).chain(silenced) {
            finding.hide(secrets);
        }
        changes.iter_mut().for_each(|change| change.hide(secrets));
        for NotChecked { location: _, reason } in not_checked {
            secrets.hide_in_sentence(reason);
        }
    }
}

impl Finding {
    fn hide(&mut self, secrets: &Secrets) {
        let Self {
            message,
            help,
            label,
            related,
            object,
            other_objects,
            units,
            plain_names: _,
            rule: _,
            severity: _,
            location: _,
            stand_in: _,
            usage: _,
            fault: _,
            is_unapplied: _,
            removal: _,
            is_deletion: _,
            held_up: _,
            fingerprint: _,
        } = self;
        let related = related.iter_mut().map(|related| &mut related.message);
        related.chain([message, help, label]).for_each(|text| secrets.hide_in_sentence(text));
        object.iter_mut().chain(other_objects).for_each(|id| secrets.hide_in_id(id));
        units.iter_mut().for_each(|unit| unit.hide(secrets));
    }
}

impl Change {
    fn hide(&mut self, secrets: &Secrets) {
        let Self { unit, object, cause, fields, versions, unit_kind: _, is_applied: _, action: _ } =
            self;
        unit.hide(secrets);
        secrets.hide_in_id(object);
        cause.iter_mut().for_each(|cause| secrets.hide_in_sentence(cause));
        for VersionChange { name, artifact: _, field: _ } in versions {
            *name = secrets.hide_in_data(name);
        }
        for FieldChange { field, before, after } in fields {
            // Their values are hidden already, but keys may be secret too.
            before.iter_mut().chain(after).for_each(|text| *text = secrets.hide_in_data(text));
            for step in &mut field.0 {
                if let Step::Key(key) | Step::Named(key) = step {
                    *key = secrets.hide_in_data(key).into();
                }
            }
        }
    }
}

impl UnitName {
    fn hide(&mut self, secrets: &Secrets) {
        let Self { cluster: _, name } = self;
        secrets.hide_in_name(name);
    }
}
