//! `# kcheck: ignore[RULE] reason`, on a finding's line or in the comments right above it.

use std::ops::Range;

use crate::outcome::Location;
use crate::repo::{File, FileId};
use crate::text::{HashMap, HashSet};

const MARK: &str = "kcheck:";

/// One rule that a comment names.
pub(super) struct Comment {
    /// Where the rule's id stands.
    pub rule: Range<usize>,
    /// The line that it is for.
    line: usize,
    pub reason: Option<String>,
}

/// The comments of the files that have findings, and which of them have waived one.
#[derive(Default)]
pub(super) struct Comments {
    by_file: HashMap<FileId, Vec<Comment>>,
    used: HashSet<(FileId, usize)>,
}

impl Comments {
    /// The first comment that waives a rule at this place.
    pub fn waive(&mut self, rule: &str, place: &Location) -> Option<&Comment> {
        let (file, line) = (&place.file, place.start().line);
        let comments = self.by_file.entry(file.id).or_insert_with(|| in_file(file));
        let from_line = &comments[comments.partition_point(|comment| comment.line < line)..];
        let on_line = from_line.iter().take_while(|comment| comment.line == line);
        let mut fitting = on_line.filter(|comment| file.text()[comment.rule.clone()] == *rule);
        self.used.extend(fitting.clone().map(|comment| (file.id, comment.rule.start)));
        fitting.next()
    }

    pub fn is_used(&self, file: &File, comment: &Comment) -> bool {
        self.used.contains(&(file.id, comment.rule.start))
    }
}

/// In the order of the lines that they are for.
pub(super) fn in_file(file: &File) -> Vec<Comment> {
    let mut comments: Vec<Comment> = Vec::new();
    if memchr::memmem::find(file.text().as_bytes(), MARK.as_bytes()).is_none() {
        return comments;
    }
    let mut placed = 0;
    for (line, range) in (1..).map_while(|line| Some((line, file.line_range(line)?))) {
        let text = &file.text()[range.clone()];
        if let Some((rules, after)) = directive(text) {
            let reason = Some(after.trim()).filter(|reason| !reason.is_empty()).map(String::from);
            let mut start = range.end - after.len() - "]".len() - rules.len();
            for rule in rules.split(',') {
                let at = start + rule.len() - rule.trim_start().len();
                let reason = reason.clone();
                comments.push(Comment {
                    rule: at..at + rule.trim().len(),
                    line: usize::MAX,
                    reason,
                });
                start += rule.len() + ",".len();
            }
        }
        if !text.trim_start().starts_with('#') {
            comments[placed..].iter_mut().for_each(|comment| comment.line = line);
            placed = comments.len();
        }
    }
    comments
}

/// What stands between the brackets, and after them.
fn directive(line: &str) -> Option<(&str, &str)> {
    let rest = line.match_indices('#').find_map(|(at, _)| {
        let starts_comment = line[..at].chars().next_back().is_none_or(char::is_whitespace);
        let rest = line[at + 1..].trim_start().strip_prefix(MARK)?;
        rest.trim_start().strip_prefix("ignore[").filter(|_| starts_comment)
    })?;
    rest.split_once(']')
}
