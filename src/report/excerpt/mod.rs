//! Source lines as they may be shown: Secrets hidden, controls spelt out, long lines cut.

use std::ops::Range;

use super::inert::inert_line;
use crate::outcome::Location;
use crate::repo::{File, FileId};
use crate::secret::Secrets;
use crate::text::HashMap;

const HIDDEN: &str = "<hidden>";

/// Lines shown above a place: enough for the key that it is nested under, more often than not.
const LINES_ABOVE: usize = 2;
const LINES_BELOW: usize = 1;

/// A place to point at, and the words to stand under it.
pub type Labelled<'a> = (&'a Location, &'a str);

/// Neighbouring lines of one file.
pub struct Excerpt<'a> {
    /// The first place asked for among those in these lines.
    pub location: &'a Location,
    pub first_line: usize,
    /// Each line ends in a line feed.
    pub text: String,
    /// In the order of `text`.
    pub marks: Vec<Mark<'a>>,
}

pub struct Mark<'a> {
    /// A range of [`Excerpt::text`], within one line.
    pub range: Range<usize>,
    pub label: &'a str,
    /// Whether this is the very first place asked for.
    pub is_primary: bool,
}

/// Cuts excerpts, working out once for each file what to hide.
pub struct Excerpts<'a> {
    secrets: &'a Secrets,
    hidden: HashMap<FileId, Vec<Range<usize>>>,
    /// How many characters of a line are shown.
    width: usize,
}

impl<'a> Excerpts<'a> {
    pub fn new(secrets: &'a Secrets, width: usize) -> Self {
        Self { secrets, hidden: HashMap::default(), width }
    }

    /// Excerpts that cover `places`, in their order. Places that are close together share one.
    pub fn of<'p>(&mut self, places: &[Labelled<'p>]) -> Vec<Excerpt<'p>> {
        let is_near = |a: &Location, b: &Location| {
            a.file.id == b.file.id
                && a.start().line.abs_diff(b.start().line) <= LINES_ABOVE + LINES_BELOW + 1
        };
        let mut groups: Vec<Vec<Labelled>> = Vec::new();
        for &place in places {
            match groups.iter_mut().find(|g| g.iter().any(|other| is_near(other.0, place.0))) {
                Some(group) => group.push(place),
                None => groups.push(vec![place]),
            }
        }
        groups.iter().enumerate().map(|(at, group)| self.cut(group, at == 0)).collect()
    }

    fn cut<'p>(&mut self, places: &[Labelled<'p>], has_primary: bool) -> Excerpt<'p> {
        let location = places[0].0;
        let file = &location.file;
        let hidden =
            self.hidden.entry(file.id).or_insert_with(|| merged(self.secrets.ranges_in(file)));
        let lines: Vec<usize> = places.iter().map(|(place, _)| place.start().line).collect();
        let (top, bottom) = lines.iter().fold((usize::MAX, 0), |(a, b), &n| (a.min(n), b.max(n)));
        let first_line = top.saturating_sub(LINES_ABOVE).max(1);
        let mut excerpt = Excerpt { location, first_line, text: String::new(), marks: Vec::new() };
        for number in first_line..=bottom + LINES_BELOW {
            let Some(line) = file.line_range(number) else { break };
            let here: Vec<usize> = (0..places.len()).filter(|&at| lines[at] == number).collect();
            let focus = here.first().map_or(line.start, |&at| places[at].0.range.start);
            let shown = ShownLine::new(file, line, focus, self.width, hidden);
            let offset = excerpt.text.len();
            excerpt.marks.extend(here.into_iter().map(|at| {
                let (place, label) = places[at];
                let range = shown.range_of(&place.range);
                let range = offset + range.start..offset + range.end;
                Mark { range, label, is_primary: has_primary && at == 0 }
            }));
            excerpt.text.extend([&shown.text, "\n"]);
        }
        excerpt.marks.sort_by_key(|mark| mark.range.start);
        excerpt
    }
}

/// Sorted, and without empty or overlapping ranges.
fn merged(ranges: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut ranges: Vec<_> = ranges.filter(|range| !range.is_empty()).collect();
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
        overlaps
    });
    ranges
}

struct ShownLine {
    text: String,
    /// For each character or hidden stretch, its offsets in the file and in `text`; then the end.
    offsets: Vec<(usize, usize)>,
}

impl ShownLine {
    /// At most `width` characters of `line`, around the offset `focus`.
    fn new(
        file: &File,
        line: Range<usize>,
        focus: usize,
        width: usize,
        hidden: &[Range<usize>],
    ) -> Self {
        let source = file.text();
        let focus = source.floor_char_boundary(focus).clamp(line.start, line.end);
        let back = |n| source[line.start..focus].char_indices().nth_back(n).map(|(at, _)| at);
        let is_long = source[line.clone()].chars().nth(width).is_some();
        let skipped = if is_long && back(width / 2).is_some() { back(width / 4) } else { None };
        let mut at = line.start + skipped.unwrap_or(0);
        let mut text = String::from(if at > line.start { "…" } else { "" });
        let mut offsets = Vec::new();
        let indented = line.end - source[line.clone()].trim_start_matches(' ').len();
        while at < line.end && offsets.len() < width {
            offsets.push((at, text.len()));
            let next = hidden.get(hidden.partition_point(|range| range.end <= at));
            if let Some(range) = next.filter(|range| range.start <= at && at >= indented) {
                text.push_str(HIDDEN);
                at = source.ceil_char_boundary(range.end).min(line.end);
                continue;
            }
            let end = source.ceil_char_boundary(at + 1);
            match &source[at..end] {
                // A tab is often the very fault, so it must not look like spaces.
                "\t" => text.push('→'),
                "[" if text.ends_with("##") => text.push_str("\\["),
                character => text.push_str(&inert_line(character)),
            }
            at = end;
        }
        offsets.push((at, text.len()));
        text.push_str(if at < line.end { "…" } else { "" });
        Self { text, offsets }
    }

    /// Where a range of the file is shown, or the nearest edge of what is.
    fn range_of(&self, range: &Range<usize>) -> Range<usize> {
        let start = self.offsets.partition_point(|&(at, _)| at <= range.start).saturating_sub(1);
        let end = self.offsets.partition_point(|&(at, _)| at < range.end);
        self.offsets[start].1..self.offsets[end.clamp(start, self.offsets.len() - 1)].1
    }
}
