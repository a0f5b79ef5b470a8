//! Versions and ranges of them, as Helm reads them. Cargo's ranges differ: they have no `||` and
//! no `a - b`, and a bare version is not exact.

use semver::{BuildMetadata, Prerelease, Version};

/// A version with or without `v`. Missing numbers are 0.
pub fn parse_version(text: &str) -> Option<Version> {
    Some(Partial::parse(text).filter(|partial| !partial.has_wildcard)?.lowest)
}

/// Whether `text` names one version, and no range.
pub fn is_exact(text: &str) -> bool {
    Partial::parse(text).is_some_and(|partial| partial.numbers == 3)
}

/// Whether `version` is in `range`. The empty range is `*`, and a faulty one holds nothing.
pub fn holds(range: &str, version: &Version) -> bool {
    let version = Version { build: BuildMetadata::EMPTY, ..version.clone() };
    range.split("||").filter_map(comparisons).any(|all| {
        (version.pre.is_empty() || all.iter().any(|(_, bound)| !bound.lowest.pre.is_empty()))
            && all.iter().all(|(operator, bound)| bound.admits(operator, &version))
    })
}

fn comparisons(text: &str) -> Option<Vec<(&str, Partial)>> {
    let mut words = text.split([' ', ',']).filter(|word| !word.is_empty());
    let mut all: Vec<(&str, Partial)> = Vec::new();
    while let Some(word) = words.next() {
        let bound = word.trim_start_matches(['<', '>', '=', '!', '~', '^']);
        let comparison = match (&word[..word.len() - bound.len()], bound) {
            ("", "-") => {
                all.last_mut()?.0 = ">=";
                ("<=", Partial::parse(words.next()?)?)
            }
            (operator, "") => (operator, Partial::parse(words.next()?)?),
            (operator, bound) => (operator, Partial::parse(bound)?),
        };
        all.push(comparison);
    }
    Some(all)
}

/// A version that may end early, as `1.2` and `1.x` do.
struct Partial {
    lowest: Version,
    numbers: usize,
    has_wildcard: bool,
}

impl Partial {
    fn parse(text: &str) -> Option<Self> {
        let text = text.strip_prefix('v').unwrap_or(text);
        let (text, build) = text.split_once('+').unwrap_or((text, ""));
        let (text, pre) = text.split_once('-').unwrap_or((text, ""));
        let written = text.split('.').take_while(|part| !matches!(*part, "x" | "X" | "*"));
        let numbers: Vec<u64> = written.map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let [major, minor, patch] = [0, 1, 2].map(|at| numbers.get(at).copied().unwrap_or(0));
        let (pre, build) = (Prerelease::new(pre).ok()?, BuildMetadata::new(build).ok()?);
        (numbers.len() <= 3).then(|| Self {
            lowest: Version { major, minor, patch, pre, build },
            numbers: numbers.len(),
            has_wildcard: text.contains(['x', 'X', '*']),
        })
    }

    fn admits(&self, operator: &str, version: &Version) -> bool {
        let numbers = |version: &Version| [version.major, version.minor, version.patch];
        let (ours, theirs) = (numbers(&self.lowest), numbers(version));
        let agrees = |count: usize| ours.iter().zip(theirs).take(count).all(|(a, b)| *a == b);
        let exact = version.cmp_precedence(&self.lowest);
        let order = match self.numbers {
            3 => exact,
            count => theirs[..count].cmp(&ours[..count]),
        };
        match operator {
            "" | "=" => order.is_eq() && exact.is_ge(),
            "!=" => order.is_ne(),
            ">" => order.is_gt(),
            "<" => exact.is_lt(),
            ">=" | "=>" => exact.is_ge(),
            "<=" | "=<" => order.is_le(),
            "~" | "~>" => exact.is_ge() && agrees(self.numbers.min(2)),
            "^" => {
                let zeros = ours.iter().take_while(|number| **number == 0).count();
                exact.is_ge() && agrees(self.numbers.min(zeros + 1))
            }
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_hold_what_they_do_in_helm() {
        for (range, inside, outside) in [
            ("", "0.0.1 9.0.0", "1.0.0-rc.1"),
            ("*", "3.1.4", "1.0.0-rc.1"),
            ("1.2.3", "1.2.3 v1.2.3 1.2.3+a", "1.2.4"),
            ("1.2", "1.2.0 1.2.9", "1.3.0"),
            ("v1.x", "1.0.0 1.9.9", "2.0.0 0.9.0"),
            (">= 1.2, <2", "1.2.0 1.9.0", "1.1.9 2.0.0"),
            (">1.2 <=2", "1.3.0 2.9.0", "1.2.9 3.0.0"),
            ("~1.2.3", "1.2.3 1.2.9", "1.2.2 1.3.0"),
            ("^1.2.3", "1.9.0", "2.0.0 1.2.2"),
            ("^0.2.3", "0.2.9", "0.3.0"),
            ("^0.0.3", "0.0.3", "0.0.4"),
            ("1.2 - 1.4.5 || 3.x", "1.2.0 1.4.5 3.1.0", "1.4.6 2.0.0"),
            (">=1.0.0-0", "1.0.0-rc.1 2.0.0-a 2.0.0", "0.9.0"),
            ("latest", "", "1.0.0"),
        ] {
            for (versions, expected) in [(inside, true), (outside, false)] {
                for version in versions.split_whitespace() {
                    let is_held = holds(range, &parse_version(version).unwrap());
                    assert_eq!(is_held, expected, "{version} in {range}");
                }
            }
        }
    }
}
