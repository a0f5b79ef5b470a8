//! The shape of YAML text, read from indentation alone, so that broken files have one too.

use std::ops::Range;

/// A line that is not blank.
pub struct Line<'a> {
    /// The line without its indentation and list dashes.
    pub content: Range<usize>,
    pub key: Option<&'a str>,
    /// What follows the key, or all of `content` if there is none.
    pub value: Range<usize>,
    pub is_comment: bool,
    pub is_item: bool,
    /// The index of the line that this one is nested under.
    pub parent: Option<usize>,
}

/// The lines of each document.
pub fn documents(text: &str) -> Vec<Vec<Line<'_>>> {
    let mut documents = Vec::new();
    let mut lines: Vec<Line> = Vec::new();
    // The depth and the index of each line that a later one could be nested under.
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut next_start = 0;
    for raw in text.split_inclusive('\n') {
        let start = next_start;
        next_start += raw.len();
        let raw = raw.trim_end();
        if raw.strip_prefix("---").is_some_and(|rest| rest.is_empty() || rest.starts_with(" #")) {
            documents.push(std::mem::take(&mut lines));
            open.clear();
            continue;
        }
        let unindented = raw.trim_start();
        let content = without_dashes(unindented);
        if content.is_empty() {
            continue;
        }
        let (is_comment, is_item) = (content.starts_with('#'), content.len() < unindented.len());
        // Depths are in half columns: a list may stand at the indentation of its own key.
        let depth = 2 * (raw.len() - unindented.len()) + usize::from(is_item);
        if !is_comment {
            open.truncate(open.partition_point(|&(outer, _)| outer < depth));
        }
        let parent = open.last().map(|&(_, index)| index);
        let (key, value) = split_key(content).map_or((None, content), |(k, v)| (Some(k), v));
        if key.is_some() {
            open.push((2 * (raw.len() - content.len()), lines.len()));
        } else if is_item && !is_comment {
            open.push((depth, lines.len()));
        }
        let end = start + raw.len();
        let (content, value) = (end - content.len()..end, end - value.len()..end);
        lines.push(Line { content, key, value, is_comment, is_item, parent });
    }
    documents.push(lines);
    documents
}

fn without_dashes(mut text: &str) -> &str {
    while let Some(rest) = text.strip_prefix("- ") {
        text = rest.trim_start();
    }
    text
}

/// The first key of a line, in YAML or in JSON, and the rest.
fn split_key(content: &str) -> Option<(&str, &str)> {
    let (written, rest) = content.trim_start_matches(['{', '[', ' ']).split_once(':')?;
    let key = written.trim_end().trim_matches(['"', '\'']);
    let is_quoted = written.ends_with(['"', '\'']);
    let ends_here = is_quoted || rest.is_empty() || rest.starts_with([' ', '\t']);
    (ends_here && is_name(key)).then(|| (key, rest.trim_start()))
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_./$".contains(&b))
}
