//! The regular expressions of a schema, each compiled once and paid for from a budget.

use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use regex::{Regex, RegexBuilder};

use super::budget::{Budget, Exhausted};
use crate::go::{self, regex::Untranslatable};
use crate::limits::{PATTERN_PROGRAM_BYTES, PATTERN_SOURCE_BYTES};
use crate::text::{HashMap, Text};

/// Compiled when it is first used, and once however many schemas repeat it.
#[derive(Debug)]
pub struct Pattern {
    pub source: Text,
    compiled: OnceLock<Result<Compiled, Unusable>>,
}

#[derive(Debug)]
struct Compiled {
    regex: Regex,
    /// Steps for each byte of text: matching takes time in proportion to the program's size.
    weight: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unusable {
    /// Go refuses it too.
    Invalid,
    /// It is too large or too costly, or uses something that only Go knows.
    Beyond,
}

impl From<Exhausted> for Unusable {
    fn from(_: Exhausted) -> Self {
        Self::Beyond
    }
}

/// Room for any pattern of ordinary size.
const SMALL_PROGRAM_BYTES: usize = 64 << 10;

impl Pattern {
    pub fn shared(source: &str) -> Arc<Self> {
        static KNOWN: LazyLock<Mutex<HashMap<Text, Arc<Pattern>>>> = LazyLock::new(Mutex::default);
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(source.into()).or_insert_with(|| Arc::new(Self::new(source))).clone()
    }

    pub fn new(source: &str) -> Self {
        Self { source: source.into(), compiled: OnceLock::new() }
    }

    pub fn is_match(&self, text: &str, budget: &Budget) -> Result<bool, Unusable> {
        Ok(self.ready_for(text, budget)?.is_match(text))
    }

    /// The expression, once the cost of running it over `text` is paid.
    pub fn ready_for(&self, text: &str, budget: &Budget) -> Result<&Regex, Unusable> {
        budget.spend(1)?;
        let compiled = self.compiled();
        let heaviest = PATTERN_PROGRAM_BYTES / SMALL_PROGRAM_BYTES;
        budget.meet_pattern(&self.source, compiled.map_or(heaviest, |compiled| compiled.weight))?;
        let compiled = compiled?;
        budget.spend(text.len() * compiled.weight)?;
        Ok(&compiled.regex)
    }

    fn compiled(&self) -> Result<&Compiled, Unusable> {
        self.compiled.get_or_init(|| compile(&self.source)).as_ref().map_err(|why| *why)
    }
}

fn compile(source: &str) -> Result<Compiled, Unusable> {
    let translated = parse(source)?;
    let build = |size| {
        let regex = RegexBuilder::new(&translated).size_limit(size).build().ok()?;
        Some(Compiled { regex, weight: size / SMALL_PROGRAM_BYTES })
    };
    build(SMALL_PROGRAM_BYTES).or_else(|| build(PATTERN_PROGRAM_BYTES)).ok_or(Unusable::Beyond)
}

/// Whether Go certainly refuses the pattern. This compiles nothing.
pub fn is_invalid_pattern(source: &str) -> bool {
    parse(source) == Err(Unusable::Invalid)
}

/// The pattern in Rust's syntax.
fn parse(source: &str) -> Result<String, Unusable> {
    if source.len() > PATTERN_SOURCE_BYTES {
        return Err(Unusable::Beyond);
    }
    go::regex::translate(source).map_err(|why| match why {
        Untranslatable::Invalid => Unusable::Invalid,
        Untranslatable::OnlyInGo => Unusable::Beyond,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, text: &str) -> Result<bool, Unusable> {
        Pattern::new(pattern).is_match(text, &Budget::default())
    }

    #[test]
    fn reads_patterns_as_go_does() {
        for (pattern, good, bad) in [
            (r"^\d+$", "42", "٤٢"),
            (r"^[\w-.]+$", "a-b.c", "é"),
            (r"^[a&&b[]+$", "a&[", "c"),
            (r"^[]a-c-e]+$", "]b-e", "d"),
            (r"^[+--]$", ",", "."),
            (r"^[[:alpha:]_]+$", "a_", "1"),
            (r"^a{,2}$", "a{,2}", "aa"),
            (r"^\$\{.*}$", "${a}", "$a"),
            (r"^\<\Qa.b\E\>$", "<a.b>", "<axb>"),
            (r"^[\x60\p{Greek}]{2}$", "`α", "ab"),
        ] {
            assert_eq!(
                (matches(pattern, good), matches(pattern, bad)),
                (Ok(true), Ok(false)),
                "{pattern}"
            );
        }
    }

    #[test]
    fn refuses_what_go_refuses() {
        for pattern in ["^(?!a)", r"(a)\1", "[a", "(a", "*a", "a{1001}", r"a\Z", "[z-a]"] {
            assert_eq!(matches(pattern, ""), Err(Unusable::Invalid), "{pattern}");
        }
    }

    #[test]
    fn gives_up_on_what_is_too_large() {
        assert_eq!(matches("((a{1000}){1000}){1000}", "a"), Err(Unusable::Beyond));
        assert_eq!(matches(&"a".repeat(PATTERN_SOURCE_BYTES + 1), "a"), Err(Unusable::Beyond));
        assert_eq!(
            matches("a", &"b".repeat(crate::limits::SCHEMA_STEPS + 1)),
            Err(Unusable::Beyond)
        );
    }
}
