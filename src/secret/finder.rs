//! Finds secret texts in other text, also where a message has cut one short.

use std::cmp::Reverse;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};

use super::Haystack;
use crate::fleet::SecretText;
use crate::text::Text;
use crate::yaml::Scalar;

/// A text this long does not turn up inside another word by chance.
pub const DISTINCTIVE: usize = 6;

/// So much of a longer text is enough to know it by.
const START: usize = 24;

#[derive(Clone, Debug)]
pub struct Needle {
    pub text: Text,
    pub reach: Reach,
    stand_in: Option<Text>,
}

/// Where a text may have got to. The widest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It was put into other objects, so it may be in anything, names too.
    Names,
    /// A name that has it does so by chance.
    Values,
}

impl Needle {
    /// None for what gives nothing away, and is everywhere: `true`, `80`.
    pub fn new(text: &str, reach: Reach) -> Option<Self> {
        let text = text.trim();
        let shortest = match reach {
            Reach::Names if text.bytes().all(|byte| byte.is_ascii_digit()) => 4,
            Reach::Names => 2,
            Reach::Values => DISTINCTIVE,
        };
        let is_telling = text.len() >= shortest && !matches!(text, "true" | "false" | "null");
        is_telling.then(|| Self { text: text.into(), reach, stand_in: None })
    }

    /// The text, and what it is in a Secret's `data`.
    pub fn of(secret: &SecretText, reach: Reach) -> impl Iterator<Item = Self> + use<> {
        let stand_in = secret.stand_in.clone();
        let plain = Self::new(&secret.text, reach).map(|needle| Self { stand_in, ..needle });
        let encoded = Self::new(&BASE64_STANDARD_NO_PAD.encode(&*secret.text), Reach::Values);
        plain.into_iter().chain(encoded)
    }

    /// Whether it reads like a word of a sentence.
    pub fn is_word(&self) -> bool {
        self.text.len() < 14 && self.text.bytes().skip(1).all(|byte| byte.is_ascii_lowercase())
    }

    fn start(&self) -> &[u8] {
        &self.text.as_bytes()[..self.text.len().min(START)]
    }

    /// Whether it is meant, where it stands at `range`.
    fn is_meant(&self, text: &str, range: &Range<usize>, haystack: Haystack) -> bool {
        let (before, after) = (&text[..range.start], &text[range.end..]);
        let stands_alone =
            !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric);
        match (self.reach, haystack) {
            (Reach::Values, Haystack::Name) => false,
            (Reach::Values, Haystack::Sentence) if self.is_word() => {
                let line = before.rsplit('\n').next().unwrap_or_default();
                line.ends_with(['"', '\'']) || line.matches('`').count() % 2 == 1
            }
            _ => stands_alone || self.text.len() >= DISTINCTIVE,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Finder {
    /// In the order of their texts.
    needles: Vec<Needle>,
    /// Finds their starts.
    starts: Option<AhoCorasick>,
}

impl Finder {
    pub fn new(mut needles: Vec<Needle>) -> Self {
        fn rank(needle: &Needle) -> impl Ord {
            (&needle.text, needle.reach, needle.stand_in.is_none(), &needle.stand_in)
        }
        needles.sort_unstable_by(|a, b| rank(a).cmp(&rank(b)));
        needles.dedup_by(|next, kept| next.text == kept.text);
        let mut starts: Vec<&[u8]> = needles.iter().map(Needle::start).collect();
        starts.dedup();
        let starts = (!starts.is_empty())
            .then(|| AhoCorasick::new(starts).expect("the texts come from files of bounded size"));
        Self { needles, starts }
    }

    /// In order, and without overlaps.
    pub fn find(&self, text: &str, haystack: Haystack) -> Vec<(Range<usize>, &Needle)> {
        let mut found: Vec<(Range<usize>, &Needle)> = Vec::new();
        let mut covered = 0..0;
        for hit in self.starts.iter().flat_map(|starts| starts.find_overlapping_iter(text)) {
            if covered.start <= hit.start() && hit.end() <= covered.end {
                continue;
            }
            let sought = if hit.len() < START { &text[hit.range()] } else { &text[hit.start()..] };
            let Some((length, needle)) = self.longest_match(sought) else { continue };
            let range = hit.start()..text.floor_char_boundary(hit.start() + length);
            if needle.is_meant(text, &range, haystack) {
                covered = range.clone();
                found.push((range, needle));
            }
        }
        found.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
        found.dedup_by(|(next, _), (kept, _)| {
            let overlaps = next.start < kept.end;
            kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
            overlaps
        });
        found
    }

    /// The needle that agrees with the most of the start of `text`, and in how many bytes.
    fn longest_match(&self, text: &str) -> Option<(usize, &Needle)> {
        let after = self.needles.partition_point(|needle| needle.text.as_str() <= text);
        let neighbours = &self.needles[after.saturating_sub(1)..self.needles.len().min(after + 1)];
        let shared = |needle: &Needle| {
            needle
                .text
                .bytes()
                .zip(text.bytes())
                .take_while(|(ours, theirs)| ours == theirs)
                .count()
        };
        neighbours
            .iter()
            .rev()
            .map(|needle| (shared(needle), needle))
            .max_by_key(|(length, _)| *length)
    }

    /// `None` if there is nothing to hide.
    pub fn replace(&self, text: &str, haystack: Haystack) -> Option<String> {
        let (mut hidden, mut end) = (String::new(), 0);
        for (range, needle) in self.find(text, haystack) {
            hidden += &text[end..range.start];
            hidden += needle.stand_in.as_deref().unwrap_or(Scalar::HIDDEN);
            end = range.end;
        }
        (end > 0).then(|| hidden + &text[end..])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hidden(secrets: &[(&str, Reach)], text: &str, haystack: Haystack) -> String {
        let needles = secrets.iter().filter_map(|(text, reach)| Needle::new(text, *reach));
        Finder::new(needles.collect()).replace(text, haystack).unwrap_or_else(|| text.into())
    }

    #[test]
    fn a_text_is_known_by_its_start() {
        let [a, b] = ["A", "B"].map(|end| format!("{}{end}-and-so-on", "x9".repeat(14)));
        let secrets = [(&*a, Reach::Values), (&*b, Reach::Values)];
        let text = format!("{}…, {a}", &b[..32]);
        assert_eq!(hidden(&secrets, &text, Haystack::Sentence), "(hidden)…, (hidden)");
    }

    #[test]
    fn chance_matches_stay() {
        let secrets = [("eu", Reach::Names), ("80", Reach::Names), ("cluster", Reach::Values)];
        let text = "queue-eu:80 of the cluster is `cluster`";
        let expected = "queue-(hidden):80 of the cluster is `(hidden)`";
        assert_eq!(hidden(&secrets, text, Haystack::Sentence), expected);
        assert_eq!(hidden(&secrets, "cluster-eu", Haystack::Name), "cluster-(hidden)");
    }

    #[test]
    fn texts_that_overlap_are_hidden_whole() {
        let secrets =
            [("abc123", Reach::Values), ("abc1234", Reach::Values), ("234xyz", Reach::Values)];
        assert_eq!(hidden(&secrets, "<abc1234xyz>", Haystack::Data), "<(hidden)>");
    }
}
