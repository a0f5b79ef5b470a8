//! `spec.postBuild`: variables, and their substitution into built objects.

mod grammar;
mod operators;
mod substitute;
mod table;
mod variables;

pub(super) use substitute::{Notes, substitute};
pub(super) use table::Tables;
pub(super) use variables::Variables;

/// Expands `text` as Flux does, with the variables that `lookup` knows.
#[cfg(any(test, fuzzing))]
pub fn expand_variables(
    text: &str,
    lookup: impl Fn(&str) -> Option<String>,
) -> Result<String, String> {
    let lookup = |name: &str| match lookup(name) {
        Some(text) => grammar::Lookup::Known { text: text.into(), is_secret: false },
        None => grammar::Lookup::Undefined,
    };
    grammar::expand(text, &lookup).map(|expansion| expansion.text).map_err(|error| error.problem)
}
