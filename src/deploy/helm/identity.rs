//! What makes a release the same release. If any of it changes, helm-controller uninstalls the old
//! one and installs a new one.

use super::release::Release;
use crate::fleet::Reinstall;
use crate::program::digest;
use crate::repo::path;
use crate::text::Text;
use crate::yaml::Entry;

const PIN_NAME: &str = "Set `spec.releaseName` to the old name to keep the release.";
const MOVE_DATA: &str = "Keep the old value, or move the release's data before you merge.";
const UPDATE_IN_PLACE: &str = "Keep the old chart or, from Flux 2.9, set \
                               `spec.upgrade.chartNameChangeStrategy: InPlaceUpdate`.";

/// An effective value, and the field that decides it unless it is a default.
pub struct Part<'a> {
    pub value: Text,
    pub field: Option<&'a Entry>,
}

impl<'a> Part<'a> {
    fn of(field: &'a Entry, value: impl FnOnce(&str) -> Text) -> Self {
        Self { value: value(field.value.text().map_or("", Text::as_str)), field: Some(field) }
    }

    /// Whether its value is known, and may be shown.
    pub fn is_plain(&self) -> bool {
        self.field.is_none_or(|field| !field.value.any_scalar(&|at| at.unknown || at.secret))
    }
}

impl<'a> Release<'a> {
    pub fn namespace(&self) -> Part<'a> {
        self.namespace_in("targetNamespace")
    }

    pub fn name(&self) -> Part<'a> {
        let own = &self.object.id.name;
        match (self.entry(&["releaseName"]), self.entry(&["targetNamespace"])) {
            (Some(field), _) => Part::of(field, |name| name.into()),
            (None, Some(field)) => Part::of(field, |target| format!("{target}-{own}").into()),
            (None, None) => Part { value: own.clone(), field: None },
        }
    }

    /// The name that Helm is given.
    pub fn short_name(&self) -> Text {
        let name = self.name().value;
        match name.get(..40).filter(|_| name.len() > 53) {
            Some(start) => format!("{start}-{}", &digest(name.as_bytes())[..12]).into(),
            None => name,
        }
    }

    /// Why this release does not take over from `old`, if it does not.
    pub fn reinstalls(&self, old: &Self) -> Option<Reinstall> {
        let both = |read: fn(&Self) -> Option<Part<'a>>| read(old).zip(read(self));
        let renames_in_place =
            self.text(&["upgrade", "chartNameChangeStrategy"]) == "InPlaceUpdate";
        let parts = [
            ("release namespace", both(|at| Some(at.namespace())), MOVE_DATA),
            ("storage namespace", both(|at| Some(at.namespace_in("storageNamespace"))), MOVE_DATA),
            ("release name", both(|at| Some(at.name())), PIN_NAME),
            ("chart", both(Self::chart_name).filter(|_| !renames_in_place), UPDATE_IN_PLACE),
        ];
        parts.into_iter().find_map(|(what, parts, help)| {
            let (old, new) = parts.filter(|(old, new)| old.is_plain() && new.is_plain())?;
            let origin = new.field.or(old.field).map_or(self.object.origin(), Entry::origin);
            (old.value != new.value).then_some(Reinstall {
                what,
                old: old.value,
                new: new.value,
                origin,
                help,
            })
        })
    }

    fn namespace_in(&self, key: &str) -> Part<'a> {
        match self.entry(&[key]) {
            Some(field) => Part::of(field, |namespace| namespace.into()),
            None => Part { value: self.object.id.namespace.clone(), field: None },
        }
    }

    /// A chart in git or in a bucket has its name in its own files.
    fn chart_name(&self) -> Option<Part<'a>> {
        let source = self.source()?.id;
        let field = match source.kind.as_str() {
            "OCIRepository" => self.look_up(&source)?.get("spec")?.entry("url")?,
            "HelmRepository" => self.entry(&["chart", "spec", "chart"])?,
            _ => return None,
        };
        Some(Part::of(field, |address| path::file_name(address.trim_end_matches('/')).into()))
    }
}
