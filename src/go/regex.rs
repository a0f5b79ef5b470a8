//! Go's regular expressions in the syntax of Rust's. Both engines run in linear time, but each
//! accepts patterns that the other refuses, or reads them differently.

use std::fmt::Write;

use regex_syntax::ast::ErrorKind;
use regex_syntax::ast::parse::Parser;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Untranslatable {
    /// Go refuses it.
    Invalid,
    /// Go may accept it, but Rust's syntax cannot say the same.
    OnlyInGo,
}

use Untranslatable::{Invalid, OnlyInGo};

type Result<T> = std::result::Result<T, Untranslatable>;

/// The largest count in `{n,m}` that Go accepts.
const MOST_REPEATS: usize = 1000;

pub fn translate(pattern: &str) -> Result<String> {
    use ErrorKind::*;
    let mut translator = Translator { rest: pattern, out: String::with_capacity(pattern.len()) };
    translator.pattern()?;
    match Parser::new().parse(&translator.out).as_ref().map_err(|error| error.kind()) {
        Ok(_) => Ok(translator.out),
        Err(
            ClassRangeInvalid
            | ClassRangeLiteral
            | GroupUnclosed
            | GroupUnopened
            | RepetitionCountInvalid
            | RepetitionMissing,
        ) => Err(Invalid),
        Err(_) => Err(OnlyInGo),
    }
}

struct Translator<'a> {
    rest: &'a str,
    out: String,
}

impl<'a> Translator<'a> {
    fn pattern(&mut self) -> Result<()> {
        let mut follows_repetition = false;
        while !self.rest.is_empty() {
            let repetition = self.repetition()?;
            match repetition {
                // Rust would repeat the repetition in `a*+`.
                Some(_) if follows_repetition => return Err(Invalid),
                Some(operator) => self.out.push_str(operator),
                None => self.atom()?,
            }
            follows_repetition = repetition.is_some();
        }
        Ok(())
    }

    fn atom(&mut self) -> Result<()> {
        match self.next()? {
            '\\' => self.escape()?,
            '[' => self.class()?,
            '(' if self.eat("?") => self.group_options()?,
            brace @ ('{' | '}') => self.literal(brace),
            other => self.out.push(other),
        }
        Ok(())
    }

    /// Takes `*`, `+`, `?` or a count, with the `?` that makes it lazy. Any other brace is text.
    fn repetition(&mut self) -> Result<Option<&'a str>> {
        let is_number = |text: &str| {
            text.bytes().all(|byte| byte.is_ascii_digit())
                && (text == "0" || text.starts_with(|first| first != '0'))
        };
        let length = if self.rest.starts_with(['*', '+', '?']) {
            1
        } else if let Some(counts) = self.rest.strip_prefix('{')
            && let Some(end) = counts.find(|c: char| !c.is_ascii_digit() && c != ',')
            && let (least, most) = counts[..end].split_once(',').unwrap_or((&counts[..end], ""))
            && counts[end..].starts_with('}')
            && is_number(least)
            && (most.is_empty() || is_number(most))
        {
            let fits = |count: &str| count.parse().is_ok_and(|count: usize| count <= MOST_REPEATS);
            if !fits(least) || !(most.is_empty() || fits(most)) {
                return Err(Invalid);
            }
            end + "{}".len()
        } else {
            return Ok(None);
        };
        Ok(Some(self.take(length + usize::from(self.rest[length..].starts_with('?')))))
    }

    /// What follows `(?`. Go has fewer flags, and other rules for a group's name.
    fn group_options(&mut self) -> Result<()> {
        if self.eat("P<") || self.eat("<") {
            let name = self.take_while(|c| c.is_ascii_alphanumeric() || c == '_');
            if name.is_empty() || !self.eat(">") {
                return Err(Invalid);
            }
            self.out.push('(');
            return Ok(());
        }
        let flags = self.take_while(|c| "imsU-".contains(c));
        let end = self.next()?;
        if !matches!(end, ':' | ')') || flags.ends_with('-') || flags.matches('-').count() > 1 {
            return Err(Invalid);
        }
        if !flags.is_empty() || end == ':' {
            let _ = write!(self.out, "(?{flags}{end}");
        }
        Ok(())
    }

    /// Go's classes do not nest, and have no operators such as `--` and `&&`.
    fn class(&mut self) -> Result<()> {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out.push_str(opening);
        loop {
            if self.rest.starts_with("[:")
                && let Some(end) = self.rest.find(":]")
            {
                let named = self.take(end + ":]".len());
                let name = named.trim_matches(['[', ':', '^', ']']);
                regex_syntax::ast::ClassAsciiKind::from_name(name).ok_or(Invalid)?;
                self.out.push_str(named);
            } else {
                let is_set = self.rest.strip_prefix('\\').is_some_and(|letter| {
                    letter.starts_with(['d', 'D', 'w', 'W', 's', 'S', 'p', 'P'])
                });
                self.class_member()?;
                if !is_set && !self.rest.starts_with("-]") && self.eat("-") {
                    self.out.push('-');
                    self.range_end()?;
                }
            }
            if self.eat("]") {
                self.out.push(']');
                return Ok(());
            }
        }
    }

    fn range_end(&mut self) -> Result<()> {
        let start = self.out.len();
        self.class_member()?;
        if self.out[start..].starts_with('[') { Err(Invalid) } else { Ok(()) }
    }

    fn class_member(&mut self) -> Result<()> {
        match self.next()? {
            '\\' if self.rest.starts_with(['A', 'b', 'B', 'C', 'Q', 'z']) => return Err(Invalid),
            '\\' => self.escape()?,
            other => self.literal(other),
        }
        Ok(())
    }

    /// Go's `\d`, `\w`, `\s` and `\b` are ASCII, which also makes them far cheaper.
    fn escape(&mut self) -> Result<()> {
        let is_octal = |c: char| c.is_digit(8);
        match self.next()? {
            'd' => self.out.push_str("[0-9]"),
            'D' => self.out.push_str("[^0-9]"),
            'w' => self.out.push_str("[0-9A-Za-z_]"),
            'W' => self.out.push_str("[^0-9A-Za-z_]"),
            's' => self.out.push_str(r"[\t\n\f\r ]"),
            'S' => self.out.push_str(r"[^\t\n\f\r ]"),
            'b' => self.out.push_str(r"(?-u:\b)"),
            'B' => self.out.push_str(r"(?-u:\B)"),
            same @ ('a' | 'f' | 't' | 'n' | 'r' | 'v' | 'A' | 'z') => self.out.extend(['\\', same]),
            letter @ ('p' | 'P') => {
                let name = self.argument(1)?;
                let is_negated = (letter == 'P') != name.starts_with('^');
                let letter = if is_negated { 'P' } else { 'p' };
                let _ = write!(self.out, "\\{letter}{{{}}}", name.trim_start_matches('^'));
            }
            'x' => {
                let digits = self.argument(2)?;
                self.code_point(digits, 16)?;
            }
            // A single digit other than 0 would be a back reference.
            first @ '0'..='7' if first == '0' || self.rest.starts_with(is_octal) => {
                let more =
                    self.take(self.rest.chars().take(2).take_while(|c| is_octal(*c)).count());
                self.code_point(&format!("{first}{more}"), 8)?;
            }
            'Q' => {
                let (quoted, rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
                quoted.chars().for_each(|c| self.literal(c));
                self.rest = rest;
            }
            other if other.is_ascii_alphanumeric() || !other.is_ascii() => return Err(Invalid),
            other => self.literal(other),
        }
        Ok(())
    }

    /// What stands in braces, or else the next `length` bytes.
    fn argument(&mut self, length: usize) -> Result<&'a str> {
        let split = match self.eat("{") {
            true => self.rest.split_once('}'),
            false => self.rest.split_at_checked(length),
        };
        let (argument, rest) = split.ok_or(Invalid)?;
        self.rest = rest;
        Ok(argument)
    }

    fn code_point(&mut self, digits: &str, radix: u32) -> Result<()> {
        let code = u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'));
        let code = code.filter(|code| *code <= char::MAX.into()).ok_or(Invalid)?;
        self.literal(char::from_u32(code).ok_or(OnlyInGo)?);
        Ok(())
    }

    fn literal(&mut self, c: char) {
        if regex_syntax::is_meta_character(c) {
            self.out.push('\\');
        }
        self.out.push(c);
    }

    fn next(&mut self) -> Result<char> {
        let next = self.rest.chars().next().ok_or(Invalid)?;
        self.take(next.len_utf8());
        Ok(next)
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).inspect(|rest| self.rest = rest).is_some()
    }

    fn take_while(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest.find(|c| !test(c)).unwrap_or(self.rest.len()))
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_patterns_as_go_does() {
        for (pattern, good, bad) in [
            (r"[a-z--]+", "a-b", "A"),
            (r"[a~~b]", "~", "c"),
            (r"[\d-x]+", "1-x", "a"),
            (r"a{01}{1,2,3}", "a{01}{1,2,3}", "a"),
            (r"a+?b{2}?", "abb", "ab"),
            (r"\141\x62\x{63}\_", "abc_", "141"),
            (r"(?P<1>a)(?P<1>b)(?i:c)", "abC", "Abc"),
            (r"\p{^Greek}\PL", "a1", "α1"),
            (r"a\Bb\s", "ab ", "ab\u{a0}"),
        ] {
            let regex = regex::Regex::new(&format!("^{}$", translate(pattern).unwrap())).unwrap();
            assert!(regex.is_match(good) && !regex.is_match(bad), "{pattern}");
        }
    }

    #[test]
    fn refuses_what_go_refuses() {
        let patterns = r"a*+ a** a+* a??? a{2}{3} a*{2} a{1001} (?x)a (?u)a (?-)a (?=a) (?P<a.b>c)
                         \u0061 \e \8 \1 \x6 [a-\d] [\b] [[:nope:]] [z-a] [a a) *";
        for pattern in patterns.split_whitespace() {
            assert_eq!(translate(pattern), Err(Invalid), "{pattern}");
        }
    }
}
