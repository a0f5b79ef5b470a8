//! The `${...}` grammar of Flux's envsubst, evaluated as it is read.

use super::operators::{self, End};
use crate::fleet::SecretText;
use crate::limits;
use crate::text::Text;

#[derive(Clone, Debug, PartialEq)]
pub enum Lookup {
    Known {
        text: Text,
        is_secret: bool,
    },
    /// It has a value, or may have one, that only the cluster knows.
    Unknown,
    Undefined,
}

#[derive(Debug, Default)]
pub struct Expansion {
    /// An expression with an unknown value stays as written.
    pub text: String,
    pub unknown: Vec<Text>,
    /// The variables that had neither a value nor a default.
    pub undefined: Vec<Text>,
    /// What each expression gave that uses a Secret's variable.
    pub secrets: Vec<SecretText>,
}

#[derive(Debug)]
pub struct BadExpression {
    /// The text from its `${` on, cut short.
    pub start: String,
    /// Completes a sentence that starts with the expression.
    pub problem: String,
}

pub fn expand(text: &str, lookup: &dyn Fn(&str) -> Lookup) -> Result<Expansion, BadExpression> {
    let mut parser = Parser { rest: text, lookup, found: Expansion::default(), met_secret: false };
    let mut out = String::with_capacity(text.len());
    while let Some(dollar) = parser.rest.find('$') {
        out.push_str(&parser.rest[..dollar]);
        parser.rest = &parser.rest[dollar..];
        let start = parser.rest;
        if parser.rest.starts_with("${") {
            let value =
                parser.expression(0).and_then(|value| within_limit(out.len() + value.len(), value));
            let value =
                value.map_err(|problem| BadExpression { start: excerpt(start), problem })?;
            out.push_str(&value);
            if std::mem::take(&mut parser.met_secret) {
                let written = &start[..start.len() - parser.rest.len()];
                parser
                    .found
                    .secrets
                    .push(SecretText { text: value.into(), stand_in: Some(written.into()) });
            }
        } else {
            let _ = parser.eat("$$") || parser.eat("$");
            out.push('$');
        }
    }
    out.push_str(parser.rest);
    Ok(Expansion { text: out, ..parser.found })
}

fn excerpt(from: &str) -> String {
    let first = from.split_inclusive(['}', '\n']).next().unwrap_or(from);
    first.trim_end().chars().take(60).collect()
}

fn within_limit(size: usize, value: String) -> Result<String, String> {
    if size > limits::SUBSTITUTED_BYTES {
        return Err(format!("grows past the limit of {} MiB", limits::SUBSTITUTED_BYTES >> 20));
    }
    Ok(value)
}

struct Parser<'a> {
    rest: &'a str,
    lookup: &'a dyn Fn(&str) -> Lookup,
    found: Expansion,
    /// In the outermost expression that is being read.
    met_secret: bool,
}

const NOT_UNDERSTOOD: &str = "is not an expression that Flux understands";

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|c| !test(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Reads from `${` through the matching `}`.
    fn expression(&mut self, depth: usize) -> Result<String, String> {
        if depth > limits::VARIABLE_NESTING {
            return Err(format!("is nested deeper than the limit of {}", limits::VARIABLE_NESTING));
        }
        let (start, unknown_before) = (self.rest, self.found.unknown.len());
        self.eat("${");
        let wants_length = self.eat("#");
        let name = self.take_while(|char| char.is_alphanumeric() || char == '_');
        if name.is_empty() {
            return Err(NOT_UNDERSTOOD.into());
        }
        let lookup = (self.lookup)(name);
        let value = match &lookup {
            Lookup::Known { text, is_secret } => {
                self.met_secret |= *is_secret && !text.is_empty();
                text.as_str()
            }
            Lookup::Unknown => {
                self.found.unknown.push(name.into());
                ""
            }
            Lookup::Undefined => "",
        };
        let has_default =
            !wants_length && [":=", ":-", ":?", ":+", "="].iter().any(|op| self.eat(op));
        let result = match () {
            () if wants_length => value.len().to_string(),
            () if has_default => self.default(value, depth)?,
            () => self.operation(value, depth)?,
        };
        if !self.eat("}") {
            return Err(if self.rest.is_empty() { "is not closed" } else { NOT_UNDERSTOOD }.into());
        }
        if lookup == Lookup::Undefined && !has_default {
            self.found.undefined.push(name.into());
        }
        let is_unknown = self.found.unknown.len() > unknown_before;
        Ok(if is_unknown { start[..start.len() - self.rest.len()].into() } else { result })
    }

    fn default(&mut self, value: &str, depth: usize) -> Result<String, String> {
        let unknown_before = self.found.unknown.len();
        let mut default = String::new();
        while !self.rest.is_empty() && !self.rest.starts_with('}') {
            default.push_str(&self.argument(&['}'], false, depth)?);
            default = within_limit(default.len(), default)?;
        }
        if value.is_empty() {
            return Ok(default);
        }
        self.found.unknown.truncate(unknown_before);
        Ok(value.into())
    }

    fn operation(&mut self, value: &str, depth: usize) -> Result<String, String> {
        const TRIMS: [(&str, End, bool); 4] = [
            ("##", End::Start, true),
            ("#", End::Start, false),
            ("%%", End::Finish, true),
            ("%", End::Finish, false),
        ];
        if self.eat(":") {
            let offset = self.argument(&[':', '}'], false, depth)?;
            let length = self.eat(":").then(|| self.argument(&['}'], false, depth)).transpose()?;
            operators::substring(value, &offset, length.as_deref())
        } else if let Some((_, end, longest)) =
            TRIMS.into_iter().find(|(token, ..)| self.eat(token))
        {
            Ok(operators::trim(value, &self.argument(&['}'], false, depth)?, end, longest))
        } else if let Some(operator) =
            ["//", "/#", "/%", "/"].into_iter().find(|token| self.eat(token))
        {
            let old = self.argument(&['/'], true, depth)?;
            if self.take_while(|char| char == '/').is_empty() {
                return Err(NOT_UNDERSTOOD.into());
            }
            let has_new = !self.rest.starts_with('}');
            let new = has_new.then(|| self.argument(&['}'], true, depth)).transpose()?;
            let growth =
                new.as_ref().map_or(0, String::len).saturating_mul(value.matches(&old).count());
            within_limit(growth, String::new())?;
            Ok(operators::replace(value, operator, &old, new.as_deref()))
        } else {
            let casing = self.take_while(|char| matches!(char, ',' | '^'));
            operators::recase(value, casing).ok_or_else(|| NOT_UNDERSTOOD.into())
        }
    }

    /// One nested expression, or literal text up to one of `stops`. It may not be empty.
    fn argument(
        &mut self,
        stops: &[char],
        has_escapes: bool,
        depth: usize,
    ) -> Result<String, String> {
        if self.rest.starts_with("${") {
            return self.expression(depth + 1);
        }
        let mut text = String::new();
        while let Some(char) = self.rest.chars().next() {
            if stops.contains(&char) || self.rest.starts_with("${") {
                break;
            }
            let is_escape =
                has_escapes && ["$$", r"\/", r"\\"].iter().any(|e| self.rest.starts_with(e));
            let mut chars = self.rest[usize::from(is_escape)..].chars();
            text.extend(chars.next());
            self.rest = chars.as_str();
        }
        if text.is_empty() { Err(NOT_UNDERSTOOD.into()) } else { Ok(text) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(text: &str) -> Result<Expansion, BadExpression> {
        expand(text, &|name| match name {
            "v" => Lookup::Known { text: "abcabc".into(), is_secret: false },
            "empty" => Lookup::Known { text: "".into(), is_secret: false },
            "far" => Lookup::Unknown,
            _ => Lookup::Undefined,
        })
    }

    /// Recorded from `flux envsubst` 2.8.8.
    #[test]
    fn agrees_with_flux() {
        for (text, expected) in [
            ("$v $(v) $$${v} $$$${v} \\${v}", "$v $(v) $abcabc $${v} \\abcabc"),
            ("${u}${1}${é}", ""),
            ("${u:=a$$b} ${empty:-d} ${v=d} ${u:+d}${u:=}", "a$$b d abcabc d"),
            ("${u:=${v}x${v}}", "abcabcxabcabc"),
            ("${#v} ${v^} ${v^^} ${v,^}", "6 Abcabc ABCABC abcabc"),
            ("${v:1:2} ${v: -2} ${v:x} ${v:9}${v:1:99}", "bc abcabc abcabc bcabc"),
            ("${v#*b} ${v##*b} ${v%b*} ${v%%b*} ${v#[a-c]}", "cabc c abca a bcabc"),
            (r"${v#*} ${v%*} ${v#**} ${v##*}${empty#*}", "bcabc abcab bcabc "),
            (r"${v#\a} ${v%[bc]} ${v#[!b]} ${v#[^b]} ${v#[}", "bcabc abcabc abcabc bcabc abcabc"),
            ("${v/b/} ${v/b/x/y} ${v/*b/x} ${v/${v}/z}", "acabc ax/ycabc abcabc z"),
            (r"${v//b/\/} ${v//b/$$} ${v/#a/} ${v/%c/Z}", "a/ca/c a$ca$c abcabc abcabZ"),
        ] {
            assert_eq!(run(text).unwrap().text, expected, "{text}");
        }
    }

    #[test]
    fn refuses_what_flux_refuses() {
        let texts = "${v-d} ${a.b} ${a[0]} ${@} ${!v} ${} ${{x}} ${v/a} ${v ${v#} ${v^^x} ${#} \
                     ${v:} ${v:1:} ${v///x} ${v#a${v}} ${v:1:-1}";
        for text in texts.split(' ') {
            assert!(run(text).is_err(), "{text}");
        }
    }

    #[test]
    fn an_unknown_expression_stays_as_written() {
        let expansion = run("${v}.${far/./-} ${v:=${far}}").unwrap();
        assert_eq!(expansion.text, "abcabc.${far/./-} abcabc");
        assert_eq!(expansion.unknown, ["far"]);
    }

    #[test]
    fn only_a_variable_without_a_default_is_undefined() {
        assert_eq!(run("${a:=x} ${b^^} ${v:=${c}} ${empty}").unwrap().undefined, ["b", "c"]);
    }

    #[test]
    fn stops_at_the_limits() {
        assert!(run(&"${a:=".repeat(10_000)).unwrap_err().problem.contains("nested deeper"));
        let doubling = "${v//a/".repeat(30) + "${v}" + &"}".repeat(30);
        assert!(run(&doubling).unwrap_err().problem.contains("grows past"));
    }
}
