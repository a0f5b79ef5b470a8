//! The kinds of pattern that Argo CD matches with. They differ in what crosses a slash.

use regex::{Regex, RegexBuilder};

use crate::limits;
use crate::text::Text;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// `*` crosses slashes, and `{a,b}` is a choice: `include`, `exclude` and most of a project.
    Loose,
    /// Only `**` crosses slashes: `sourceRepos`.
    Segments,
    /// Like `Segments`, but `**/` also stands for no folder: value files, and the newer way of the
    /// files generator.
    DoubleStar,
    /// Go's `path.Match`, where nothing crosses a slash: the directories generator.
    Path,
    /// A pathspec of git, where `*` crosses slashes and a folder stands for all below it.
    Git,
}

pub enum Glob {
    Any,
    Exact(Text),
    Regex(Regex),
    /// Argo CD takes a pattern that does not compile to match nothing.
    Invalid,
}

const SPECIAL: [char; 5] = ['*', '?', '[', '{', '\\'];

impl Glob {
    pub fn new(pattern: &str, syntax: Syntax) -> Self {
        match pattern {
            "*" if syntax == Syntax::Loose => Self::Any,
            _ if !is_pattern(pattern) && syntax != Syntax::Git => Self::Exact(pattern.into()),
            _ => (RegexBuilder::new(&translate(pattern, syntax)).dot_matches_new_line(true))
                .size_limit(limits::PATTERN_BYTES)
                .build()
                .map_or(Self::Invalid, Self::Regex),
        }
    }

    pub fn matches(&self, text: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Exact(exact) => exact == text,
            Self::Regex(regex) => regex.is_match(text),
            Self::Invalid => false,
        }
    }
}

pub fn is_pattern(text: &str) -> bool {
    text.contains(SPECIAL)
}

/// The folder that holds whatever `pattern` matches.
pub fn fixed_folder(pattern: &str) -> &str {
    let fixed = &pattern[..pattern.find(SPECIAL).unwrap_or(pattern.len())];
    fixed.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn translate(pattern: &str, syntax: Syntax) -> String {
    let crosses = matches!(syntax, Syntax::Loose | Syntax::Git);
    let has_choices = !matches!(syntax, Syntax::Path | Syntax::Git);
    let one = if crosses { "." } else { "[^/]" };
    let literal = |c: char| regex::escape(c.encode_utf8(&mut [0; 4]));
    let (mut regex, mut choices) = (String::from("^(?:"), 0);
    let mut chars = pattern.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '*' if syntax != Syntax::Path && chars.next_if_eq(&'*').is_some() => {
                let is_optional = syntax == Syntax::DoubleStar && chars.next_if_eq(&'/').is_some();
                regex += if is_optional { "(?:.*/)?" } else { ".*" };
            }
            '*' => regex.extend([one, "*"]),
            '?' => regex += one,
            '[' => {
                let negates = |c: &char| *c == '^' || (*c == '!' && syntax != Syntax::Path);
                regex += if chars.next_if(negates).is_some() { "[^" } else { "[" };
                while let Some(c) = chars.next_if(|c| *c != ']') {
                    regex += &if c == '-' { c.into() } else { literal(c) };
                }
                regex.extend(chars.next());
            }
            '{' if has_choices => {
                regex += "(?:";
                choices += 1;
            }
            ',' if choices > 0 => regex += "|",
            '}' if choices > 0 => {
                regex += ")";
                choices -= 1;
            }
            '\\' => regex.extend(chars.next().map(literal)),
            _ => regex += &literal(c),
        }
    }
    regex + if syntax == Syntax::Git && !is_pattern(pattern) { ")(?:/.*)?$" } else { ")$" }
}

#[cfg(test)]
mod tests {
    use super::{Syntax::*, *};

    #[test]
    fn each_syntax_has_its_own_idea_of_a_slash() {
        for (syntax, pattern, text, expected) in [
            (Loose, "*.yaml", "a/b.yaml", true),
            (Loose, "**/x.yaml", "x.yaml", false),
            (Loose, "{a,b}.yaml", "b.yaml", true),
            (Loose, "{a, b}.yaml", "b.yaml", false),
            (Loose, "./a.yaml", "a.yaml", false),
            (Loose, "[!a]", "b", true),
            (Segments, "https://host/*", "https://host/a/b", false),
            (Segments, "https://host/**", "https://host/a/b", true),
            (DoubleStar, "apps/**/c.yaml", "apps/c.yaml", true),
            (DoubleStar, "apps/*/c.yaml", "apps/a/b/c.yaml", false),
            (Path, "apps/**", "apps/a/b", false),
            (Path, "apps/{a,b}", "apps/a", false),
            (Path, "apps/[a-c]?", "apps/b1", true),
            (Path, "apps/[a", "apps/a", false),
            (Git, "apps/*/c.yaml", "apps/a/b/c.yaml", true),
            (Git, "apps", "apps/c.yaml", true),
            (Git, "apps", "apps-old/c.yaml", false),
        ] {
            assert_eq!(Glob::new(pattern, syntax).matches(text), expected, "{pattern} on {text}");
        }
    }
}
