//! Go's `filepath.Match` on one name: `*`, `?`, `[a-z]`, `[^a]` and `\`. Braces and `!` are letters.

#[derive(Clone, Debug)]
pub struct NamePattern(Vec<Token>);

#[derive(Clone, Debug, PartialEq)]
enum Token {
    Star,
    /// One character that is, or is not, in one of these ranges.
    One {
        ranges: Vec<(char, char)>,
        is_negated: bool,
    },
    Exactly(char),
}

impl NamePattern {
    /// `None` if it is malformed.
    pub fn parse(pattern: &str) -> Option<Self> {
        let mut chars = pattern.chars().peekable();
        let mut tokens = Vec::new();
        while let Some(char) = chars.next() {
            tokens.push(match char {
                '*' => Token::Star,
                '?' => Token::One { ranges: Vec::new(), is_negated: true },
                '\\' => Token::Exactly(chars.next()?),
                '[' => {
                    let (is_negated, mut ranges) = (chars.next_if_eq(&'^').is_some(), Vec::new());
                    while ranges.is_empty() || chars.next_if_eq(&']').is_none() {
                        let low = member(&mut chars)?;
                        let high = if chars.next_if_eq(&'-').is_some() {
                            member(&mut chars)?
                        } else {
                            low
                        };
                        ranges.push((low, high));
                    }
                    Token::One { ranges, is_negated }
                }
                char => Token::Exactly(char),
            });
        }
        Some(Self(tokens))
    }

    pub fn matches(&self, name: &str) -> bool {
        let (mut tokens, mut rest) = (self.0.as_slice(), name.chars());
        // Only the last star need ever take more.
        let mut after_star = None;
        loop {
            match (tokens.split_first(), rest.clone().next()) {
                (None, None) => return true,
                (Some((Token::Star, later)), _) => {
                    (tokens, after_star) = (later, Some((later, rest.clone())));
                }
                (Some((token, later)), Some(char)) if token.admits(char) => {
                    tokens = later;
                    rest.next();
                }
                _ => {
                    let Some((later, from)) = &mut after_star else { return false };
                    if from.next().is_none() {
                        return false;
                    }
                    (tokens, rest) = (later, from.clone());
                }
            }
        }
    }
}

impl Token {
    fn admits(&self, char: char) -> bool {
        match self {
            Self::Star => true,
            Self::Exactly(wanted) => *wanted == char,
            Self::One { ranges, is_negated } => {
                ranges.iter().any(|(low, high)| (*low..=*high).contains(&char)) != *is_negated
            }
        }
    }
}

fn member(chars: &mut impl Iterator<Item = char>) -> Option<char> {
    match chars.next()? {
        '-' | ']' => None,
        '\\' => chars.next(),
        char => Some(char),
    }
}

#[cfg(test)]
mod tests {
    use super::NamePattern;

    #[test]
    fn matches_as_go_does() {
        for (pattern, taken, refused) in [
            ("*.y*ml", "a.yaml .yml a.y.yml", "a.yaml.bak"),
            ("a?[0-9x]", "ab1 aéx", "a1 abc"),
            ("[^a]", "b !", "a"),
            ("[!a]", "a !", "b"),
            ("v.{a,b}", "v.{a,b}", "v.a"),
            (r"\*", "*", "a"),
        ] {
            let parsed = NamePattern::parse(pattern).unwrap();
            assert!(taken.split(' ').all(|name| parsed.matches(name)), "{pattern}");
            assert!(!refused.split(' ').any(|name| parsed.matches(name)), "{pattern}");
        }
        for malformed in ["[", "[]", "[a-]", "a\\"] {
            assert!(NamePattern::parse(malformed).is_none(), "{malformed}");
        }
    }
}
