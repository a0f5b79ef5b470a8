//! `RULE[:OBJECT]` and `removal:PATH`: what a waiver is for.

use std::str::FromStr;

use crate::outcome::{Finding, Removal};
use crate::rules::{self, RULES, Rule};
use crate::secret::Secrets;
use crate::text::{Text, nearest};

/// The findings that a waiver is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// A rule's id, or [`Removal::WAIVER`].
    pub rule: &'static str,
    /// An object or, for a finding that has none, a unit. `None` stands for any.
    pub object: Option<Text>,
}

#[derive(Debug, thiserror::Error)]
pub enum BadTarget {
    #[error("unknown rule `{0}`. Did you mean `{1}`?")]
    Misspelt(Text, &'static str),
    #[error("unknown rule `{0}`. `kcheck explain` lists the rules.")]
    Unknown(Text),
    #[error("nothing follows `{0}:`. Write it like {0}:Kind/namespace/name, with no space.")]
    NoObject(&'static str),
    #[error("`removal` needs a path or a unit. Write it like removal:apps/shop, with no space.")]
    NoPath,
    #[error(
        "it follows the words by which kcheck offers it, as in a pasted report. \
         To approve {0}, write the line without them."
    )]
    Pasted(Text),
}

pub fn known_rule(id: &str) -> Result<&'static Rule, BadTarget> {
    rules::find(id).ok_or_else(|| match nearest(id, RULES.iter().map(|rule| rule.id)) {
        Some(near) => BadTarget::Misspelt(id.into(), near),
        None => BadTarget::Unknown(id.into()),
    })
}

impl FromStr for Target {
    type Err = BadTarget;

    fn from_str(text: &str) -> Result<Self, BadTarget> {
        // The names of roles hold colons too.
        let (rule, object) = text.split_once(':').map_or((text, None), |(r, o)| (r, Some(o)));
        if rule == Removal::WAIVER {
            let path =
                object.map(|path| path.trim_end_matches('/')).filter(|path| !path.is_empty());
            let object = Some(path.ok_or(BadTarget::NoPath)?.into());
            return Ok(Self { rule: Removal::WAIVER, object });
        }
        let rule = known_rule(rule)?.id;
        if object == Some("") {
            return Err(BadTarget::NoObject(rule));
        }
        Ok(Self { rule, object: object.map(Text::from) })
    }
}

impl Target {
    /// With the name that reports have for it, if a Secret gave a part of its real one.
    pub(super) fn and_as_shown(self, secrets: &Secrets) -> impl Iterator<Item = Self> + use<> {
        let mut shown = self.clone();
        shown.object.iter_mut().for_each(|name| secrets.hide_in_name(name));
        (shown != self).then_some(shown).into_iter().chain([self])
    }

    /// Every way to name a finding, the narrowest first.
    pub(super) fn all_for(finding: &Finding) -> impl Iterator<Item = Self> {
        let units = || finding.units.iter().map(|unit| unit.name.clone());
        let names: Vec<Text> = match &finding.object {
            Some(object) => vec![object.with_group().to_string().into(), object.to_string().into()],
            None => units().collect(),
        };
        // Where units of several names delete an object, none of them stands for the others.
        let unit = units().next().filter(|first| units().all(|name| name == *first));
        let removal = finding.removal.iter().flat_map(move |removal| {
            let names = [removal.path.clone()].into_iter().chain(unit.clone());
            names.map(|name| Self { rule: Removal::WAIVER, object: Some(name) })
        });
        let of_rule = |object| Self { rule: finding.rule, object };
        let names = names.into_iter().chain(finding.plain_names.iter().cloned());
        names.map(Some).map(of_rule).chain(removal).chain([of_rule(None)])
    }
}
