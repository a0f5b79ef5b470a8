//! Files that git stores through a content filter, such as git-crypt or LFS.
//!
//! kcheck runs no filter, so it cannot read such a blob, and git cannot tell it whether the file in
//! the working tree is edited or only touched. The index's version is read from that file, and any
//! other version is unknown.

use super::git::records;
use super::item::{Item, Source, path_text, read_regular};
use super::objects::Objects;
use super::{EntryKind, Error};
use crate::text::{HashMap, HashSet, Text};

/// Few enough for any command line.
const PATHS_PER_CALL: usize = 200;

pub(super) fn stand_in(objects: &Objects, old: &mut [Item], new: &mut [Item]) -> Result<(), Error> {
    // The base shares what it has in common with the head.
    let kept: HashMap<_, _> = new.iter().map(|item| (item.path.clone(), item.id())).collect();
    let is_own = |item: &&mut Item| kept.get(&item.path) != Some(&item.id());
    let mut blobs: Vec<_> = old.iter_mut().filter(is_own).map(|item| (Side::Base, item)).collect();
    blobs.extend(new.iter_mut().map(|item| (Side::Head, item)));
    blobs.retain(|(_, item)| {
        item.kind == EntryKind::File && matches!(item.source, Source::Git { checkout: None, .. })
    });

    let paths: Vec<_> = blobs.iter().map(|(_, item)| item.path.as_str()).collect();
    let filtered = with_filter(objects, &paths)?;
    for (side, item) in blobs.into_iter().filter(|(_, item)| filtered.contains(&item.path)) {
        let Source::Git { id, checkout, .. } = &mut item.source else { continue };
        let file = objects.git.folder.join(&*item.path);
        let (Ok(blob), Ok(copy)) = (objects.read(id), read_regular(&file)) else { continue };
        if have_a_line_in_common(&blob.content, &copy) {
            continue;
        }
        let staged = objects.read(&format!(":./{}", item.path));
        if side == Side::Head && staged.is_ok_and(|staged| staged.id == *id) {
            *checkout = Some(file);
        } else {
            item.source = Source::Filtered { id: id.clone() };
        }
    }
    Ok(())
}

#[derive(PartialEq)]
enum Side {
    Base,
    Head,
}

fn with_filter(objects: &Objects, paths: &[&str]) -> Result<HashSet<Text>, Error> {
    let mut filtered = HashSet::default();
    for paths in paths.chunks(PATHS_PER_CALL) {
        let answer = objects.git.run(&[&["check-attr", "-z", "filter", "--"], paths].concat())?;
        for [path, _, value] in records(&answer).collect::<Vec<_>>().as_chunks().0 {
            if !matches!(*value, b"unspecified" | b"unset") {
                filtered.insert(path_text(path));
            }
        }
    }
    Ok(filtered)
}

/// A filter that only tidies, or encrypts only values, leaves a blob that can be read as it is.
fn have_a_line_in_common(blob: &[u8], copy: &[u8]) -> bool {
    let lines = |text| {
        let all = <[u8]>::split(text, |&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        all.filter(|line| line.iter().any(u8::is_ascii_alphabetic))
    };
    let stored: HashSet<_> = lines(blob).collect();
    stored.is_empty() || lines(copy).any(|line| stored.contains(line))
}
