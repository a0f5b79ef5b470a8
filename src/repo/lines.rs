//! Which lines a change edits, and where the base's lines are in the head.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

use super::{Comparison, File, Origin, Tree};
use crate::text::HashMap;

/// After this long on one file, the rest of it counts as edited.
const PATIENCE: Duration = Duration::from_secs(1);

/// How far to look for the line that replaces another.
const NEARBY: usize = 20;

/// Each file is compared when it is first asked about.
pub struct LineChanges<'a> {
    pub comparison: &'a Comparison,
    edits: HashMap<&'a str, OnceLock<Vec<Hunk>>>,
}

/// Lines, from 1, that were replaced by others. Either side may be empty.
struct Hunk {
    old: Range<usize>,
    new: Range<usize>,
}

impl<'a> LineChanges<'a> {
    pub fn new(comparison: &'a Comparison) -> Self {
        let edits = comparison.changed.iter().map(|path| (path.as_str(), OnceLock::new()));
        Self { comparison, edits: edits.collect() }
    }

    pub fn file(&self, origin: Origin) -> Option<&'a Arc<File>> {
        self.comparison.head.files().get(origin.file)
    }

    pub fn text(&self, origin: Origin) -> Option<&'a str> {
        self.file(origin)?.text().get(origin.range())
    }

    pub fn is_in_changed_file(&self, origin: Origin) -> bool {
        self.file(origin).is_some_and(|file| self.edits.contains_key(file.path.as_str()))
    }

    /// Whether the change adds, edits or removes the line that `origin` starts on.
    pub fn touches(&self, origin: Origin) -> bool {
        let Some(file) = self.file(origin) else { return false };
        let line = file.position(origin.range().start).line;
        let is_new = self.head_version(file).is_some_and(|head| head.id == file.id);
        let side = |hunk: &'_ Hunk| if is_new { hunk.new.clone() } else { hunk.old.clone() };
        let hunks = self.hunks(&file.path);
        let next = hunks.get(hunks.partition_point(|hunk| side(hunk).end <= line));
        next.is_some_and(|hunk| side(hunk).contains(&line))
    }

    /// The same, for any of its lines.
    pub fn touches_within(&self, origin: Origin) -> bool {
        let text =
            self.text(origin).filter(|_| self.is_in_changed_file(origin)).unwrap_or_default();
        let later = text.trim_end().match_indices('\n').map(|(at, _)| origin.start + at as u32 + 1);
        [origin.start]
            .into_iter()
            .chain(later)
            .any(|start| self.touches(Origin { start, ..origin }))
    }

    /// The same place in the head. For a line that is gone, that is the one that took its place,
    /// or else the one before it. `None` if the head has no such file.
    pub fn in_head(&self, origin: Origin) -> Option<Origin> {
        let file = self.file(origin)?;
        let head = self.head_version(file)?;
        if head.id == file.id {
            return Some(origin);
        }
        let line = file.position(origin.range().start).line;
        let hunks = self.hunks(&file.path);
        let line = match hunks[..hunks.partition_point(|hunk| hunk.old.start <= line)].last() {
            None => line,
            Some(Hunk { old, new }) if line >= old.end => new.end + (line - old.end),
            Some(Hunk { old, new }) => {
                let level = (new.start + (line - old.start)).min(new.end - 1);
                let nearby =
                    new.start.max(level.saturating_sub(NEARBY))..new.end.min(level + NEARBY);
                let alike = nearby.filter(|&at| key(&head, at) == key(file, line));
                alike.min_by_key(|at| at.abs_diff(level)).unwrap_or(level)
            }
        };
        Some(whole_line(&head, line))
    }

    /// The first place at which the change edits a file of the head.
    pub fn first_edit(&self, path: &str) -> Option<Origin> {
        let Hunk { new, .. } = self.hunks(path).first()?;
        let head = self.comparison.head.read(path).ok()?;
        Some(whole_line(&head, new.start.min(new.end - 1)))
    }

    fn head_version(&self, file: &File) -> Option<Arc<File>> {
        self.comparison.head.read(&file.path).ok()
    }

    fn hunks(&self, path: &str) -> &[Hunk] {
        let Comparison { base, head, .. } = self.comparison;
        let compare = || {
            let (old, new) = (base.as_ref().and_then(|base| base.read(path).ok()), head.read(path));
            hunks(old.as_deref().map_or("", File::text), new.as_deref().map_or("", File::text))
        };
        self.edits.get(path).map_or(&[], |known| known.get_or_init(compare))
    }
}

fn hunks(old: &str, new: &str) -> Vec<Hunk> {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines()));
    let deadline = Some(Instant::now() + PATIENCE);
    let steps = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);
    let from_one = |lines: Range<usize>| lines.start + 1..lines.end + 1;
    let edits = steps.iter().filter(|step| !matches!(step, DiffOp::Equal { .. }));
    edits
        .map(|step| Hunk { old: from_one(step.old_range()), new: from_one(step.new_range()) })
        .collect()
}

/// A line up to its first colon.
fn key(file: &File, line: usize) -> Option<&str> {
    file.text()[file.line_range(line)?].split(':').next()
}

/// A line without its indentation; the nearest one if the file has no such line.
fn whole_line(file: &File, line: usize) -> Origin {
    let range = file.line_range(line.clamp(1, file.line_count())).unwrap_or_default();
    let content = file.text()[range.clone()].trim_start();
    file.origin(range.end - content.len()..range.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the base's line with `word` is touched, and the head's line that stands for it.
    fn follow(base: &str, head: &str, word: &str) -> (bool, String) {
        let comparison = Comparison::in_memory(Some(&[("f", base)]), &[("f", head)]);
        let old = comparison.base.as_ref().unwrap().read("f").unwrap();
        let at = base.find(word).unwrap();
        let (lines, origin) = (LineChanges::new(&comparison), old.origin(at..at + word.len()));
        (lines.touches(origin), head[lines.in_head(origin).unwrap().range()].to_owned())
    }

    #[test]
    fn a_kept_line_is_found_where_it_moved_to() {
        assert_eq!(follow("a\n  b\n", "new\nnew\na\r\n  b", "b"), (false, "b".into()));
    }

    #[test]
    fn a_removed_line_points_at_its_replacement_or_the_line_before() {
        assert_eq!(
            follow("x\nlist:\n- a\n- b\n", "x\nlist: []\n", "- b"),
            (true, "list: []".into())
        );
        assert_eq!(follow("- a\n- b\n- c\n", "- a\n- c\n", "- b"), (true, "- a".into()));
        assert_eq!(follow("- a\n", "", "- a"), (true, String::new()));
    }
}
