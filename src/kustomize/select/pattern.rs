//! Go's regular expressions. The few forms that people write are matched without compiling one.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use regex::{Regex, RegexBuilder};

use crate::kustomize::config::{Decode, Reader, Setting};
use crate::kustomize::error::{BuildError, Result, fail};
use crate::kustomize::object::Name;
use crate::yaml::Node;
use crate::{go, limits};

/// A pattern that must match the whole of a text.
#[derive(Clone, Debug, Default)]
pub struct Pattern {
    written: Setting,
    form: Form,
}

#[derive(Clone, Debug, Default)]
enum Form {
    #[default]
    Literal,
    /// Alternatives, in which only `.` and one `.*` are special.
    Simple,
    /// An expression in Go's syntax, compiled when it is first needed.
    Full(Arc<(String, OnceLock<Result<Regex, Unusable>>)>),
}

#[derive(Clone, Copy, Debug)]
enum Unusable {
    Invalid,
    TooBig,
}

impl Pattern {
    pub fn new(written: Setting) -> Self {
        let is_plain = |byte: u8| byte.is_ascii() && !br"\+*?()|[]{}^$".contains(&byte);
        let is_simple = |text: &str| {
            let (head, tail) = text.split_once(".*").unwrap_or((text, ""));
            head.bytes().chain(tail.bytes()).all(is_plain)
        };
        let form = if written.bytes().all(|byte| is_plain(byte) && byte != b'.') {
            Form::Literal
        } else if alternatives(&written).all(is_simple) {
            Form::Simple
        } else {
            return Self::unanchored(&written, &format!("^(?:{written})$"));
        };
        Self { written, form }
    }

    /// The only text that matches, if there is just one and the pattern is not empty.
    pub fn literal(&self) -> Option<&str> {
        (matches!(self.form, Form::Literal) && !self.is_empty()).then_some(&*self.written)
    }

    /// What is certain of any name that it selects.
    pub fn names(&self) -> Name<'_> {
        match (self.literal(), &self.form) {
            (Some(name), _) => Name::Is(name),
            (None, Form::Simple) if !self.contains(['|', '(']) => {
                Name::StartsWith(self.split('.').next().unwrap_or_default())
            }
            _ => Name::ANY,
        }
    }

    /// Whether it reads as a name. A dot in it is taken to mean itself.
    pub fn is_name(&self) -> bool {
        !self.is_empty() && !matches!(self.form, Form::Full(_)) && !self.contains(['|', '*'])
    }

    /// For a pattern that [`Pattern::is_name`]: a quick way to rule out most texts.
    pub fn could_start(&self, text: &str) -> bool {
        !text.is_ascii()
            || self.starts_with('(')
            || self
                .bytes()
                .rev()
                .zip(text.bytes().take(self.len()).rev())
                .all(|(a, b)| a == b || a == b'.')
    }

    pub fn check(&self) -> Result<()> {
        let problem = match self.compiled() {
            None | Some(Ok(_)) => return Ok(()),
            Some(Err(Unusable::TooBig)) => {
                format!("compiles to more than the limit of {} KiB", limits::PATTERN_BYTES >> 10)
            }
            Some(Err(Unusable::Invalid)) => "is not a valid regular expression".into(),
        };
        let error =
            BuildError::new(self.origin, format!("the pattern `{}` {problem}", self.written));
        Err(if self.starts_with('*') { error.help("For any text, write `.*`.") } else { error })
    }

    /// Like [`Pattern::matches`], but an empty pattern selects everything.
    pub fn selects(&self, text: &str) -> bool {
        self.is_empty() || self.matches(text)
    }

    /// An invalid pattern matches nothing.
    pub fn matches(&self, text: &str) -> bool {
        match self.form {
            Form::Literal => self.written.text == text,
            Form::Simple => {
                alternatives(&self.written).any(|pattern| matches_simply(pattern, text))
            }
            Form::Full(_) => matches!(self.compiled(), Some(Ok(regex)) if regex.is_match(text)),
        }
    }

    fn compiled(&self) -> Option<&Result<Regex, Unusable>> {
        let Form::Full(full) = &self.form else { return None };
        let (expression, compiled) = &**full;
        Some(compiled.get_or_init(|| {
            let translated = go::regex::translate(expression).map_err(|_| Unusable::Invalid)?;
            let regex = RegexBuilder::new(&translated).size_limit(limits::PATTERN_BYTES).build();
            regex.map_err(|error| match error {
                regex::Error::CompiledTooBig(_) => Unusable::TooBig,
                _ => Unusable::Invalid,
            })
        }))
    }

    /// A pattern that matches wherever `expression` is found in a text. Errors show `written`.
    pub fn unanchored(written: &Setting, expression: &str) -> Self {
        Self {
            written: written.clone(),
            form: Form::Full(Arc::new((expression.into(), OnceLock::new()))),
        }
    }
}

fn alternatives(pattern: &str) -> impl Iterator<Item = &str> {
    let grouped = pattern.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    grouped.unwrap_or(pattern).split('|')
}

fn matches_simply(pattern: &str, text: &str) -> bool {
    let fits = |wanted: char, found: Option<char>| {
        found.is_some_and(|c| c == wanted || (wanted == '.' && c != '\n'))
    };
    let (head, tail) =
        pattern.split_once(".*").map_or((pattern, None), |(head, tail)| (head, Some(tail)));
    let mut rest = text.chars();
    head.chars().all(|wanted| fits(wanted, rest.next()))
        && match tail {
            None => rest.next().is_none(),
            Some(tail) => {
                tail.chars().rev().all(|wanted| fits(wanted, rest.next_back()))
                    && !rest.as_str().contains('\n')
            }
        }
}

impl Deref for Pattern {
    type Target = Setting;

    fn deref(&self) -> &Setting {
        &self.written
    }
}

impl Decode for Pattern {
    fn decode(node: &Node, reader: &mut Reader) -> Result<Self> {
        let pattern = Self::new(reader.read(node)?);
        reader.patterns += usize::from(matches!(pattern.form, Form::Full(_)));
        if reader.patterns > limits::PATTERNS {
            return fail(
                node.origin,
                format!(
                    "this file has more regular expressions than the limit of {}",
                    limits::PATTERNS
                ),
            );
        }
        Ok(pattern)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::repo::Origin;

    fn pattern(text: &str) -> Pattern {
        Pattern::new(Setting::new(text, Origin::NONE))
    }

    #[test]
    fn braces_that_repeat_nothing_are_text() {
        assert!(pattern("a{b}").matches("a{b}") && pattern("a{2}").matches("aa"));
        assert!(pattern(r"[\w-]{1,253}\d").matches("a-1") && !pattern(r"\w").matches("é"));
        assert!(pattern("${APP}").check().is_ok() && !pattern("${APP}").matches("${APP}"));
        assert!(pattern(r"\Qa.b\E[[]").matches("a.b[") && pattern("*").check().is_err());
    }

    proptest::proptest! {
        #[test]
        fn the_short_cuts_agree_with_the_engine(written in r"\(?(a|b|\.|\.\*|\|){0,6}\)?", text in "[ab.é\n]{0,4}") {
            let engine = Pattern::unanchored(&Setting::default(), &format!("^(?:{written})$")).matches(&text);
            assert_eq!(pattern(&written).matches(&text), engine);
        }
    }
}
