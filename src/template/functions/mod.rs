//! The functions that real sets use: Go's own, and part of sprig. Any other gives an unknown value.

mod collections;
mod encoding;
mod logic;
mod strings;

use sha2::{Digest, Sha256};
pub use strings::normalize;

use super::value::{printed, unknown};
use super::{Budget, Fault, Language};
use crate::yaml::{Node, Tag};

/// A function's result. `None` where kcheck cannot tell it.
type Answer = Result<Option<Node>, Fault>;

struct Call<'a> {
    name: &'a str,
    arguments: &'a [Node],
    language: Language,
    budget: &'a mut Budget,
}

pub(super) fn call(
    name: &str,
    arguments: &[Node],
    language: Language,
    budget: &mut Budget,
) -> Result<Node, Fault> {
    let mut call = Call { name, arguments, language, budget };
    if let Some(chosen) = logic::choose(&mut call)? {
        return Ok(chosen);
    }
    arguments.iter().try_for_each(|argument| call.budget.spend_on(argument))?;
    let is_unknown = arguments.iter().any(|value| value.any_scalar(&|scalar| scalar.unknown));
    let is_secret = arguments.iter().any(|value| value.any_scalar(&|scalar| scalar.secret));
    // These only put text around a value, so that what is known of it stays known.
    let wraps = matches!(name, "quote" | "squote" | "toString" | "indent" | "nindent")
        && arguments.iter().all(|value| value.as_scalar().is_some());
    let answer = match is_unknown {
        true if wraps => call.compute().unwrap_or(None),
        true => None,
        false => call.compute()?,
    };
    let mut result = answer.unwrap_or_else(|| call.opaque());
    call.budget.spend_on(&result)?;
    if is_unknown || is_secret {
        result.edit_scalars(&|_| true, &|scalar| {
            scalar.unknown |= is_unknown;
            scalar.secret |= is_secret;
        });
    }
    // What is made of one given value still points at it.
    let mut given = arguments.iter().map(|value| value.origin).filter(|origin| !origin.is_none());
    if let (Some(origin), None) = (given.next(), given.next()) {
        result.origin = result.origin.or(origin);
    }
    Ok(result)
}

/// Whether a call without arguments is one that Go may accept.
pub(super) fn may_stand_alone(name: &str) -> bool {
    const NAMES: &str = "add addf all any cat coalesce concat dict hello keys list now print \
        println quote squote tuple uuidv4";
    NAMES.split(' ').any(|known| known == name)
}

/// Whether it writes its result into its first argument.
pub(super) fn mutates(name: &str) -> bool {
    matches!(
        name,
        "set" | "unset" | "merge" | "mustMerge" | "mergeOverwrite" | "mustMergeOverwrite"
    )
}

impl<'a> Call<'a> {
    fn compute(&mut self) -> Answer {
        for family in [logic::compare, strings::call, collections::call, encoding::call] {
            if let Some(result) = family(self)? {
                return Ok(Some(result));
            }
        }
        Ok(None)
    }

    /// An unknown that is the same for the same call, so that names made of it can be told apart.
    fn opaque(&self) -> Node {
        let mut digest = Sha256::new();
        self.arguments.iter().for_each(|value| digest.update(format!("{}\0", printed(value))));
        let hex: String = digest.finalize()[..4].iter().map(|byte| format!("{byte:02x}")).collect();
        unknown(&format!("{}-{hex}", self.name))
    }

    fn exactly<const N: usize>(&self) -> Result<&'a [Node; N], Fault> {
        self.arguments.try_into().map_err(|_| self.miscounted())
    }

    fn miscounted(&self) -> Fault {
        Fault::ArgumentCount(self.name.into())
    }

    fn wrong(&self, wanted: &'static str, given: &Node) -> Fault {
        let given = if given.is_null() { "no value" } else { given.described() };
        Fault::WrongArgument { function: self.name.into(), wanted, given }
    }

    fn string(&self, value: &'a Node) -> Result<&'a str, Fault> {
        let scalar = value.as_scalar().filter(|scalar| matches!(scalar.tag, Tag::Str | Tag::Time));
        scalar.map(|scalar| scalar.text.as_str()).ok_or_else(|| self.wrong("a string", value))
    }

    fn strings<const N: usize>(&self) -> Result<[&'a str; N], Fault> {
        let mut texts = [""; N];
        for (text, value) in texts.iter_mut().zip(self.exactly::<N>()?) {
            *text = self.string(value)?;
        }
        Ok(texts)
    }

    fn integer(&self, value: &Node) -> Result<i64, Fault> {
        value.as_i64().ok_or_else(|| self.wrong("a whole number", value))
    }

    fn count(&self, value: &Node) -> Result<usize, Fault> {
        Ok(usize::try_from(self.integer(value)?).unwrap_or(0))
    }

    fn list(&self, value: &'a Node) -> Result<&'a [Node], Fault> {
        value.as_list().ok_or_else(|| self.wrong("a list", value))
    }
}
