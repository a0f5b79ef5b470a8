//! Paths with parts that are filled in later: variables, templates and wildcards.

use crate::repo::{EntryKind, Snapshot, Tree, path};
use crate::text::Text;

const OPENERS: [char; 4] = ['$', '<', '*', '{'];
const CLOSERS: [char; 3] = ['}', '>', '*'];

pub fn is_open(path: &str) -> bool {
    path.contains(OPENERS)
}

/// Whether not even the first folder is known.
pub fn starts_open(path: &str) -> bool {
    path.starts_with(OPENERS)
}

/// Whether `pattern` could name `folder`.
pub fn matches(pattern: &str, folder: &str) -> bool {
    pattern.split('/').count() == folder.split('/').count()
        && pattern.split('/').zip(folder.split('/')).all(|(part, name)| fits(part, name))
}

/// Whether the folder exists or, if a part is open, the one that holds that part.
pub fn exists(snapshot: &Snapshot, pattern: &str) -> bool {
    let fixed = pattern.find(OPENERS).map_or(pattern, |open| path::parent(&pattern[..=open]));
    snapshot.entry(fixed) == Some(EntryKind::Folder)
}

/// The folders that `pattern` could name.
pub fn folders(snapshot: &Snapshot, pattern: &str) -> Vec<Text> {
    pattern.split('/').fold(vec![Text::default()], |parents, part| {
        let names = |parent: &Text| match is_open(part) {
            true => snapshot.names(parent).into_iter().filter(|name| fits(part, name)).collect(),
            false => vec![Text::from(part)],
        };
        let children = parents.iter().flat_map(|parent| {
            names(parent).into_iter().map(move |name| path::join(parent, &name))
        });
        children.filter(|child| snapshot.entry(child) == Some(EntryKind::Folder)).collect()
    })
}

fn fits(part: &str, name: &str) -> bool {
    let (Some(start), Some(end)) = (part.find(OPENERS), part.rfind(CLOSERS)) else {
        return part == name;
    };
    name.strip_prefix(&part[..start]).is_some_and(|rest| rest.ends_with(&part[end + 1..]))
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn an_open_part_stands_for_some_of_one_name() {
        assert!(matches("clusters/${ENV}/eu-${N}", "clusters/prod/eu-1"));
        assert!(matches("teams/<< inputs.team >>", "teams/shop"));
        assert!(!matches("clusters/${ENV}/eu-${N}", "clusters/prod/us-1"));
        assert!(!matches("clusters/${ENV}", "clusters/prod/eu"));
    }
}
