//! Which `repoURL` is this repository, and which revisions of it follow a change.

use std::collections::BTreeMap;

use super::{glob, items_at};
use crate::deploy::Side;
use crate::repo::{EntryKind, path};
use crate::text::{HashMap, HashSet, Text};
use crate::yaml::Node;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Repository {
    /// The folder that is the root of each address that is this repository, by [`identity`].
    roots: BTreeMap<Text, Text>,
    /// The revisions that have a change once it is merged.
    revisions: Vec<Text>,
}

/// Where the files of a source are.
pub enum Place<'a> {
    /// Below this folder.
    Here(&'a Text),
    /// The same, but in a revision that does not follow the change.
    OtherRevision(&'a Text),
    Elsewhere,
}

/// A path that an Application or a generator reads from some address.
pub struct Mention {
    address: Text,
    /// As far as it is fixed.
    path: Text,
    is_whole: bool,
    /// The file that says so.
    file: Text,
}

impl Repository {
    /// `earlier` is what the base showed. That stays true, or deleting the only folder that an
    /// address is known by would make it foreign.
    pub fn identify(side: Side, mentions: &[Mention], earlier: Option<&Self>) -> Self {
        let upstream = side.options.upstream.get();
        let used: HashSet<&Text> = mentions.iter().map(|mention| &mention.address).collect();
        let stated: HashMap<Text, &Option<Text>> =
            side.options.sources.iter().map(|(name, root)| (identity(name), root)).collect();
        let is_stated = |address: &Text| stated.contains_key(address);
        let remotes = upstream.addresses.iter().map(|address| identity(address));
        let mut ours: Vec<Text> = remotes.filter(|address| used.contains(address)).collect();
        if ours.is_empty()
            && !used.iter().any(|at| stated.get(*at).is_some_and(|root| root.is_some()))
        {
            let open: Vec<_> = mentions.iter().filter(|at| !is_stated(&at.address)).collect();
            ours = by_paths(side, &open);
        }
        let mut roots = earlier.map(|earlier| earlier.roots.clone()).unwrap_or_default();
        roots.extend(ours.into_iter().filter(|at| !is_stated(at)).map(|at| (at, Text::default())));
        roots.extend(
            stated.into_iter().filter_map(|(address, root)| Some((address, root.clone()?))),
        );

        let mut revisions: Vec<Text> =
            upstream.target.iter().chain(&upstream.default).cloned().collect();
        if upstream.target.is_some()
            && upstream.default.is_some()
            && upstream.target != upstream.default
        {
            revisions.truncate(1);
        } else if revisions.is_empty() {
            revisions = ["HEAD", "main", "master"].map(Text::new_static).into();
        } else {
            revisions.push("HEAD".into());
        }
        Self { roots, revisions }
    }

    /// `reader` is a source or a git generator, which name their revision under different keys.
    pub fn place(&self, reader: &Node, revision_key: &str) -> Place<'_> {
        let is_chart = !reader.text_at(&["chart"]).is_empty();
        let root = self.roots.get(&identity(reader.text_at(&["repoURL"]))).filter(|_| !is_chart);
        let revision = match reader.text_at(&[revision_key]) {
            "" => "HEAD",
            named => named.trim_start_matches("refs/heads/"),
        };
        match root {
            Some(root) if self.revisions.iter().any(|known| known == revision) => Place::Here(root),
            Some(root) => Place::OtherRevision(root),
            None => Place::Elsewhere,
        }
    }
}

/// The addresses that lead to their own Applications here, and the one with most paths here.
fn by_paths(side: Side, mentions: &[&Mention]) -> Vec<Text> {
    let mut held: HashMap<(&Text, &str), usize> = HashMap::default();
    for at in mentions {
        path::folders_above(&at.file)
            .for_each(|folder| *held.entry((&at.address, folder)).or_default() += 1);
    }
    // One that leads only to itself may read another repository with the same layout.
    let leads_home = |at: &&&Mention| {
        let own = usize::from(path::is_within(&at.file, &at.path));
        at.is_whole && held.get(&(&at.address, at.path.as_str())).is_some_and(|count| *count > own)
    };
    let mut found: Vec<Text> =
        mentions.iter().filter(leads_home).map(|at| at.address.clone()).collect();
    let paths: HashSet<_> = mentions.iter().map(|at| (&at.address, &at.path)).collect();
    let mut tallies: HashMap<&Text, (usize, usize)> = HashMap::default();
    for (address, path) in paths.into_iter().filter(|(_, path)| !path.is_empty()) {
        let (here, missing) = tallies.entry(address).or_default();
        let exists = matches!(side.snapshot.entry(path), Some(EntryKind::Folder | EntryKind::File));
        *if exists { here } else { missing } += 1;
    }
    tallies.retain(|_, (here, missing)| here > missing);
    let most = tallies.values().map(|(here, _)| *here).max();
    tallies.retain(|_, (here, _)| Some(*here) == most);
    if tallies.len() == 1 {
        found.extend(tallies.into_keys().cloned());
    }
    found
}

/// Adds all that an Application or a set reads from git, at any depth of `node`.
pub fn collect_mentions(node: &Node, file: &Text, out: &mut Vec<Mention>) {
    let mut add = |reader: &Node, written: &str| {
        let address = reader.text_at(&["repoURL"]);
        let fixed = written.split('$').next().unwrap_or_default();
        let is_whole = fixed == written && !glob::is_pattern(written);
        let path = path::join("", if is_whole { written } else { glob::fixed_folder(fixed) });
        if !address.is_empty() && !address.starts_with("oci://") {
            out.push(Mention { address: identity(address), path, is_whole, file: file.clone() });
        }
    };
    if node.get("repoURL").is_some() && node.text_at(&["chart"]).is_empty() {
        let patterns = items_at(node, &["directories"]).iter().chain(items_at(node, &["files"]));
        patterns.chain([node]).for_each(|holder| add(node, holder.text_at(&["path"])));
        return;
    }
    let sources = items_at(node, &["sources"]);
    let by_ref: HashMap<_, _> =
        sources.iter().map(|source| (source.text_at(&["ref"]), source)).collect();
    for file in sources.iter().flat_map(|source| items_at(source, &["helm", "valueFiles"])) {
        if let Some((name, path)) =
            file.written().strip_prefix('$').and_then(|rest| rest.split_once('/'))
            && let Some(source) = by_ref.get(name)
        {
            add(source, path);
        }
    }
    let children = node.items().iter().chain(node.entries().iter().map(|entry| &entry.value));
    children.for_each(|child| collect_mentions(child, file, out));
}

/// An address as Argo CD compares it with those that a project allows.
pub fn normalized(address: &str) -> String {
    let address = address.trim().to_lowercase();
    let address = address.strip_suffix(".git").unwrap_or(&address);
    match address.strip_prefix("ssh://") {
        Some(rest) => rest.into(),
        None if address.contains('@') && !address.contains("://") => address.replacen(':', "/", 1),
        None => address.into(),
    }
}

/// What all the addresses of one repository have in common: its host and its path.
fn identity(address: &str) -> Text {
    let address = normalized(address.trim().trim_end_matches('/'));
    let rest = address.split_once("://").map_or(address.as_str(), |(_, rest)| rest);
    let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
    let host = authority.rsplit('@').next().and_then(|host| host.split(':').next());
    smol_str::format_smolstr!("{}/{path}", host.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_address_has_one_identity() {
        for address in [
            "https://Example.com/acme/fleet.git",
            "https://user:token@example.com/acme/fleet/",
            "git@example.com:acme/fleet.git",
            "ssh://git@example.com:2222/acme/fleet",
            "example.com/acme/fleet",
        ] {
            assert_eq!(identity(address), "example.com/acme/fleet", "{address}");
        }
        assert_ne!(normalized("git@example.com:a/b"), normalized("https://example.com/a/b"));
    }
}
