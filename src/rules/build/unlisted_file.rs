//! A new manifest beside a kustomization, which nothing reads.

use crate::fleet::{Cluster, Fleet, Unit};
use crate::kube::ObjectId;
use crate::kustomize::kustomization_in;
use crate::repo::{Comparison, File, Tree, path};
use crate::rules::{Draft, Subject};
use crate::text::{HashMap, HashSet, Text};

/// The units that read each path.
type Readers<'a> = HashMap<&'a str, Vec<(&'a Cluster, &'a Unit)>>;

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let added =
        subject.plan.base.map_or(Vec::new(), |base| new_files(subject.lines.comparison, base));
    let mut readers = Readers::default();
    for (cluster, unit) in subject.plan.head.units_in_clusters().filter(|_| !added.is_empty()) {
        for read in &unit.render.reads {
            readers.entry(read).or_default().push((cluster, unit));
        }
    }
    let unread = added.into_iter().filter(|file| !readers.contains_key(file.as_str()));
    unread.filter_map(|file| drafts(subject, file, &readers)).flatten().collect()
}

/// The added files that may be manifests. One that lay unread, and has only moved, is not new.
fn new_files<'a>(comparison: &'a Comparison, old: &Fleet) -> Vec<&'a Text> {
    let Comparison { base: Some(base), head, changed } = comparison else { return Vec::new() };
    let files = || {
        changed
            .iter()
            .filter(|file| [".yaml", ".yml", ".json"].iter().any(|end| file.ends_with(end)))
    };
    let mut moved: HashSet<&Text> = files().filter(|file| head.entry(file).is_none()).collect();
    for read in old.units().flat_map(|unit| &unit.render.reads) {
        moved.remove(read);
    }
    let moved: HashSet<&str> = moved.into_iter().map(|file| path::file_name(file)).collect();
    files()
        .filter(|file| base.entry(file).is_none() && !moved.contains(path::file_name(file)))
        .collect()
}

/// One draft for each unit that reads the kustomization beside the file.
fn drafts<'a>(subject: &Subject, unread: &str, readers: &Readers<'a>) -> Option<Vec<Draft<'a>>> {
    let (head, name) = (&subject.lines.comparison.head, path::file_name(unread));
    let kustomization = head.read(&kustomization_in(head, path::parent(unread))?).ok()?;
    let users = readers.get(kustomization.path.as_str())?;
    if mentions(&kustomization, name) || users.iter().any(|(_, unit)| !unit.render.is_built()) {
        return None;
    }
    let objects = subject.documents.manifests(&*head.read(unread).ok()?).ok()?;
    let object = objects.first().filter(|object| object.get("apiVersion").is_some())?;
    let (id, origin) = (ObjectId::of(object), object.entry("kind")?.origin());
    let list = kustomization.text().find("resources:").unwrap_or_default();
    let message = format!("Nothing reads `{name}`, so {} will never be applied.", id.in_words());
    let help = format!("List `{name}` under `resources`, or under `patches` if it is a patch.");
    let draft = |&(cluster, unit): &(&'a Cluster, &'a Unit)| {
        Draft::new(cluster, unit, message.clone())
            .at(origin, "never applied")
            .related(kustomization.origin(list..list), "not listed here")
            .help(&help)
            .about(id.clone())
    };
    Some(users.iter().map(draft).collect())
}

/// Whether the kustomization names the file all the same, as a line that is commented out does.
fn mentions(kustomization: &File, name: &str) -> bool {
    let is_part_of_name = |char: char| char.is_alphanumeric() || "-_.".contains(char);
    kustomization.text().split(|char| !is_part_of_name(char)).any(|word| word == name)
}
