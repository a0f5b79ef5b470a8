//! A `${VAR}` that has no value, and that no source outside the repository could give one.

use std::collections::BTreeMap;

use crate::fleet::{Failure, Role, UndefinedVariable, Unit};
use crate::kube::ObjectId;
use crate::plan::differences;
use crate::repo::Origin;
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};

/// A variable of one unit, and the one use that stands for all, since one edit defines it.
pub(in crate::rules) struct Undefined<'a> {
    pub name: &'a str,
    pub origin: Origin,
    pub uses: Vec<&'a UndefinedVariable>,
    /// The unit that substitutes it, and the child's definition that it stands in, if it does.
    parent_of: Option<(&'a Unit, &'a ObjectId)>,
}

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let mut drafts = Vec::new();
    for reached in subject.units() {
        for variable in undefined(subject, reached) {
            drafts.extend(
                variable
                    .uses
                    .iter()
                    .map(|usage| draft(reached, &variable).about(usage.object.clone())),
            );
        }
        drafts.extend(no_longer_substituted(reached));
    }
    drafts
}

pub(in crate::rules) fn undefined<'a>(
    subject: &Subject,
    reached: Reached<'a>,
) -> Vec<Undefined<'a>> {
    let mut by_name: BTreeMap<&str, Vec<&UndefinedVariable>> = BTreeMap::new();
    for usage in reached.plan.head.into_iter().flat_map(|unit| &unit.render.undefined) {
        by_name.entry(&usage.name).or_default().push(usage);
    }
    let variable = |(name, uses): (_, Vec<&'a UndefinedVariable>)| {
        let places = uses.iter().map(|usage| expression(subject, usage).unwrap_or(usage.origin));
        let (origin, usage) =
            places.zip(&uses).min_by_key(|(at, _)| !subject.lines.touches(*at))?;
        let is_child = usage.object.is("kustomize.toolkit.fluxcd.io", "Kustomization");
        let parent_of = is_child.then_some((reached.plan.unit, &usage.object));
        Some(Undefined { name, origin, uses, parent_of })
    };
    by_name.into_iter().filter_map(variable).collect()
}

impl Undefined<'_> {
    /// In a Secret's value, what looks like a name may be part of a password.
    fn shown_name(&self) -> &str {
        if self.uses.iter().all(|usage| usage.is_in_secret) { "..." } else { self.name }
    }

    pub fn help(&self) -> String {
        let near = self.uses.first().and_then(|usage| usage.near.as_ref());
        let hint = near.map_or(String::new(), |near| format!("Did you mean `{near}`? "));
        let name = self.shown_name();
        let variable = if name == self.name { format!("`{name}`") } else { "the variable".into() };
        match self.parent_of {
            Some((parent, child)) => format!(
                "{hint}It is the parent, {}, that substitutes here, before {} gets to use its own \
                 variables. Write `$${{{name}}}` to leave it to the child, or define {variable} \
                 under the parent's `postBuild`.",
                parent.title(),
                child.in_words()
            ),
            None => format!(
                "{hint}Define {variable} under `postBuild`, or give it a default with \
                 `${{{name}:=value}}`. If it is not meant for Flux, write `$${{{name}}}`."
            ),
        }
    }
}

fn draft<'a>(reached: Reached<'a>, variable: &Undefined) -> Draft<'a> {
    let name = variable.shown_name();
    let is_strict = matches!(reached.unit.render.failure(), Some(Failure::UndefinedVariables));
    let message = match is_strict {
        true => format!(
            "`${{{name}}}` has no value, and strict substitution fails the build. {}",
            reached.unit.words.stops
        ),
        false => format!(
            "`${{{name}}}` has no value, so Flux replaces it with nothing. Strict substitution, \
             the default from Flux 2.9, fails the build instead."
        ),
    };
    reached
        .draft(message)
        .error_if(is_strict)
        .at(variable.origin, "no value")
        .related(
            reached.unit.setting(Role::Variables).map(|setting| setting.origin),
            "its variables come from here",
        )
        .help(variable.help())
        .detail(variable.name)
}

/// The expression itself, within what may be a script of many lines.
fn expression(
    subject: &Subject,
    UndefinedVariable { name, origin, .. }: &UndefinedVariable,
) -> Option<Origin> {
    let (file, text) = (subject.lines.file(*origin)?, subject.lines.text(*origin)?);
    let opening = format!("${{{name}");
    let (at, _) = text.match_indices(&opening).find(|(at, _)| {
        let goes_on = text[at + opening.len()..]
            .starts_with(|next: char| next.is_alphanumeric() || next == '_');
        !goes_on && !text[..*at].ends_with('$')
    })?;
    let start = origin.range().start + at;
    Some(file.origin(start..start + text[at..].find('}')? + 1))
}

/// Without any variable Flux substitutes nothing, so an expression that had a value is applied as
/// it is written.
fn no_longer_substituted(reached: Reached) -> Option<Draft> {
    let has_variables = |unit: &Unit| unit.setting(Role::Variables).is_some();
    if !has_variables(reached.plan.base?) || has_variables(reached.plan.head?) {
        return None;
    }
    let (id, origin) = reached.plan.applies.iter().find_map(|apply| {
        let mut fields = differences(&apply.old?.node, &apply.object.node).into_iter();
        let origin = fields.find_map(|(_, before, after)| {
            let is_literal = after?.as_str()?.contains("${") && !before?.text()?.contains("${");
            is_literal.then_some(after?.origin)
        })?;
        Some((&apply.id, origin))
    })?;
    let message = format!(
        "The Kustomization loses its `postBuild`, so Flux will apply {} with a literal `${{...}}` \
         where it had a value.",
        id.in_words()
    );
    let draft = reached.draft(message).error_if(false).at(origin, "no longer substituted");
    Some(draft.help("Restore `postBuild`, or write the value here.").about(id.clone()))
}
