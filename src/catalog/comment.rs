//! The `# yaml-language-server: $schema=` lines that editors read.

use std::ops::Range;
use std::sync::Arc;

use super::{Place, is_address};
use crate::program::Once;
use crate::repo::{File, FileId, Files, path};
use crate::yaml::Node;

/// By file: the text of each document that has such a line, and what the line names.
#[derive(Default)]
pub struct Comments(Once<FileId, Arc<[Named]>>);

type Named = (Range<usize>, Place);

impl Comments {
    /// What is named in the document that the object comes from.
    pub fn above(&self, object: &Node, files: &Files) -> Option<Place> {
        let origin = object.origin_at(&["kind"])?;
        let file = files.get(origin.file)?;
        let all = self.0.get_or(file.id, || scan(file).into());
        let at = origin.range().start;
        let (document, place) = all.get(all.partition_point(|(document, _)| document.end <= at))?;
        document.contains(&at).then(|| place.clone())
    }
}

/// False for a line that was copied from another kind or version, as the name of its file shows.
pub fn suits(place: &Place, own_file: &str) -> bool {
    let (Place::Repository(text) | Place::Web(text)) = place else { return true };
    let file = path::file_name(text);
    let version = file.strip_suffix(".json").and_then(|stem| stem.rsplit_once("_v"));
    let is_of_a_kind =
        version.is_some_and(|(_, rest)| rest.starts_with(|c: char| c.is_ascii_digit()));
    !is_of_a_kind || file.to_ascii_lowercase().ends_with(own_file)
}

/// A line belongs to the content that follows it, even across a `---`.
fn scan(file: &File) -> Vec<Named> {
    let (mut found, mut waiting, mut open) = (Vec::new(), None, None);
    if !file.text().contains("yaml-language-server") {
        return found;
    }
    let mut end = 0;
    for line in file.text().split_inclusive('\n') {
        let start = end;
        end += line.len();
        if let Some(comment) = line.strip_prefix('#') {
            waiting = named(comment, file).or(waiting);
        } else if line.starts_with("---") {
            found.extend(open.take().map(|(first, place)| (first..start, place)));
        } else if !line.trim().is_empty()
            && let Some(place) = waiting.take()
        {
            open.get_or_insert((start, place));
        }
    }
    found.extend(open.map(|(first, place)| (first..end, place)));
    found
}

fn named(comment: &str, file: &File) -> Option<Place> {
    let settings = comment.trim_start().strip_prefix("yaml-language-server")?.trim_start();
    let target = settings
        .strip_prefix(':')?
        .split_whitespace()
        .find_map(|word| word.strip_prefix("$schema="))?;
    match target {
        _ if is_address(target) => Some(Place::Web(target.into())),
        _ if target.is_empty() || target.contains("://") => None,
        _ => Some(Place::Repository(path::join(path::parent(&file.path), target))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::yaml::{Dialect, load};

    #[test]
    fn a_line_covers_its_own_document_alone() {
        let line = |target| format!("# yaml-language-server: $schema={target}\r\n");
        let text = format!(
            "{}---\nkind: A\n---\nkind: B\n---\n{}kind: C\n",
            line("../a.json"),
            line("https://example.com/c")
        );
        let (files, comments) = (Files::default(), Comments::default());
        let objects = load(&files.add("apps/all.yaml", text.into()), Dialect::Manifest).unwrap();
        let named: Vec<_> = objects.iter().map(|object| comments.above(object, &files)).collect();
        assert_eq!(
            named,
            [
                Some(Place::Repository("a.json".into())),
                None,
                Some(Place::Web("https://example.com/c".into()))
            ]
        );
    }

    #[test]
    fn a_line_for_another_kind_or_version_is_passed_over() {
        let suits = |file: &str| {
            suits(&Place::Web(format!("https://example.com/{file}").into()), "broker_v1.json")
        };
        assert!(suits("broker_v1.json") && suits("broker.json") && suits("my_values.json"));
        assert!(!suits("broker_v1beta1.json") && !suits("topic_v1.json"));
    }
}
