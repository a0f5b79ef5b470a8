//! A new manifest, or a new folder of them, that the kustomization above it does not list.

use crate::fleet::{Cluster, Fleet, Unit};
use crate::kube::ObjectId;
use crate::kustomize::{is_kustomization, kustomization_in};
use crate::repo::{Comparison, File, Origin, Tree, path};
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
    let mut listings = HashMap::default();
    let mut drafts = copied_clusters(subject);
    for file in added {
        let mut own_readers = readers.get(file.as_str()).into_iter().flatten();
        if own_readers.all(|(_, unit)| is_root_of(unit, file))
            && let Some(candidate) = Candidate::of(subject, file)
            && let Some(folder) = folder_above(subject, &candidate.entry)
            && let Some(listing) = listings
                .entry(folder.clone())
                .or_insert_with(|| Listing::of(subject, &folder, &readers))
            && listing.lacks(&candidate)
        {
            drafts.extend(listing.users.iter().map(|user| draft(*user, &candidate, listing)));
        }
    }
    drafts
}

/// A new cluster's folder whose declaration still points at the one that it was copied from.
fn copied_clusters<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let Some(base) = subject.plan.base.and(subject.lines.comparison.base.as_ref()) else {
        return Vec::new();
    };
    let of_cluster = |cluster: &'a Cluster| {
        cluster.entry.iter().flat_map(|entry| &entry.copies).filter_map(move |copy| {
            let file = subject.lines.file(*copy).filter(|file| base.entry(&file.path).is_none())?;
            let message = format!(
                "This copy still syncs `{}`, so the files beside it will never be applied. A cluster \
                 that is set up from it becomes a twin of that one.",
                cluster.name()?
            );
            let draft = Draft::new(cluster, cluster.units.first()?, message).at(*copy, "the original's folder");
            Some(draft.help("Set the path to the new cluster's own folder.").detail(&file.path))
        })
    };
    subject.plan.head.clusters.iter().flat_map(of_cluster).collect()
}

/// Whether a unit exists only because nothing includes this kustomization file.
fn is_root_of(unit: &Unit, file: &str) -> bool {
    !unit.is_deployed() && is_kustomization(file) && unit.name == path::display(path::parent(file))
}

/// The added files that may be manifests. One that lay unread, and has only moved, is not new.
fn new_files<'a>(comparison: &'a Comparison, old: &Fleet) -> Vec<&'a Text> {
    let Comparison { base: Some(base), head, changed, .. } = comparison else { return Vec::new() };
    let files = || changed.iter().filter(|file| path::is_yaml_or_json(file));
    let mut moved: HashSet<&Text> = files().filter(|file| head.entry(file).is_none()).collect();
    for unit in old.units() {
        for read in unit.render.reads.iter().filter(|read| !is_root_of(unit, read)) {
            moved.remove(read);
        }
    }
    let moved: HashSet<&str> = moved.into_iter().map(|file| path::file_name(file)).collect();
    files()
        .filter(|file| base.entry(file).is_none() && !moved.contains(path::file_name(file)))
        .collect()
}

/// Something new that a kustomization could list.
struct Candidate {
    /// The file or, for a kustomization, its folder.
    entry: Text,
    origin: Origin,
    /// The first object of a file.
    object: Option<ObjectId>,
    /// What a kustomization lists itself.
    includes: Vec<Text>,
}

impl Candidate {
    fn of(subject: &Subject, unread: &Text) -> Option<Self> {
        let file = subject.lines.comparison.head.read(unread).ok()?;
        let objects = subject.documents.manifests(&file).unwrap_or_default();
        let object = objects.first().filter(|object| object.get("apiVersion").is_some());
        let object = object.map(|object| (ObjectId::of(object), object));
        match object.filter(|(id, _)| id.group != "kustomize.config.k8s.io") {
            Some((id, object)) => {
                let (entry, origin) = (unread.clone(), object.entry("kind")?.origin());
                Some(Self { entry, origin, object: Some(id), includes: Vec::new() })
            }
            None if is_kustomization(unread) => {
                let (outline, folder) = (subject.documents.outline(&file), path::parent(unread));
                let includes =
                    outline.paths.iter().map(|named| path::join(folder, named)).collect();
                // A Component is there to be chosen, and an empty folder holds nothing yet.
                let is_meant = !outline.is_component && !outline.paths.is_empty();
                is_meant.then(|| Self {
                    entry: folder.into(),
                    origin: list_in(&file),
                    object: None,
                    includes,
                })
            }
            None => None,
        }
    }
}

/// The nearest folder above a path that has a kustomization.
fn folder_above(subject: &Subject, entry: &str) -> Option<Text> {
    let mut folders = path::folders_above(entry).chain((!entry.is_empty()).then_some(""));
    folders
        .find(|it| kustomization_in(&subject.lines.comparison.head, it).is_some())
        .map(Text::from)
}

/// A kustomization that is in use.
struct Listing<'a> {
    folder: Text,
    list: Origin,
    users: Vec<(&'a Cluster, &'a Unit)>,
    listed: HashSet<Text>,
    /// How deep the entries lie, and whether each is a file.
    layouts: HashSet<(usize, bool)>,
    /// Every path in its text, also on a line that is commented out.
    mentioned: HashSet<Text>,
    /// It applies an ApplicationSet, which may find the folders beside it by a pattern.
    finds_folders: bool,
    /// The kind and the name of each object that its users apply.
    applied: HashSet<(&'a str, &'a str)>,
}

impl<'a> Listing<'a> {
    fn of(subject: &Subject, folder: &Text, readers: &Readers<'a>) -> Option<Self> {
        let head = &subject.lines.comparison.head;
        let file = head.read(&kustomization_in(head, folder)?).ok()?;
        let users = readers.get(file.path.as_str())?.clone();
        let resolve = |named: &str| path::join(folder, named);
        let listed: HashSet<Text> =
            subject.documents.outline(&file).paths.iter().map(|it| resolve(it)).collect();
        let below = listed.iter().filter(|entry| path::is_within(entry, folder));
        let objects = users.iter().flat_map(|(_, unit)| &unit.render.objects);
        let is_part_of_path = |char: char| char.is_alphanumeric() || "-_./".contains(char);
        users.iter().all(|(_, unit)| unit.render.is_built()).then_some(Self {
            folder: folder.clone(),
            list: list_in(&file),
            layouts: below.map(|entry| (depth(entry), head.entry(entry).is_some())).collect(),
            mentioned: file.text().split(|char| !is_part_of_path(char)).map(resolve).collect(),
            finds_folders: objects.clone().any(|object| object.id.kind == "ApplicationSet"),
            applied: objects.map(|object| (&*object.id.kind, &*object.id.name)).collect(),
            listed,
            users,
        })
    }

    /// What lies beside it belongs in it, and what lies deeper does if others like it are listed.
    /// An overlay of those does not.
    fn lacks(&self, candidate: &Candidate) -> bool {
        let Candidate { entry, object, includes, .. } = candidate;
        let is_deployed = self.users.iter().any(|(_, unit)| unit.is_deployed());
        let is_beside = match object {
            Some(id) if id.kind == "Kustomization" => {
                [entry, path::parent(entry)].map(path::parent).contains(&&*self.folder)
            }
            Some(_) => path::parent(entry) == self.folder,
            None => is_deployed && !self.finds_folders && path::parent(entry) == self.folder,
        };
        let mut holders = path::folders_above(entry).take_while(|above| *above != self.folder);
        let is_mentioned =
            self.mentioned.contains(entry) || holders.any(|it| self.mentioned.contains(it));
        let is_parked_copy = path::parent(entry) != self.folder
            && object.as_ref().is_some_and(|id| self.applied.contains(&(&*id.kind, &*id.name)));
        let is_overlay = includes.iter().any(|it| {
            *it == self.folder || (path::is_within(it, &self.folder) && self.listed.contains(it))
        });
        (is_beside || self.layouts.contains(&(depth(entry), object.is_some())))
            && !is_mentioned
            && !is_overlay
            && !is_parked_copy
    }
}

fn depth(path: &str) -> usize {
    path.matches('/').count()
}

fn list_in(kustomization: &File) -> Origin {
    let list = kustomization.text().find("resources:").unwrap_or_default();
    kustomization.origin(list..list)
}

fn draft<'a>(
    (cluster, unit): (&'a Cluster, &'a Unit),
    candidate: &Candidate,
    listing: &Listing,
) -> Draft<'a> {
    let name = candidate.entry[listing.folder.len()..].trim_start_matches('/');
    let (lost, alternative) = match &candidate.object {
        Some(id) => (id.in_words(), ", or under `patches` if it is a patch"),
        None => ("what it builds".into(), ""),
    };
    let message = format!("Nothing reads `{name}`, so {lost} will never be applied.");
    let draft = Draft::new(cluster, unit, message)
        .at(candidate.origin, "never applied")
        .related(listing.list, "not listed here")
        .help(format!("List `{name}` under `resources`{alternative}."));
    match &candidate.object {
        Some(id) => draft.about(id.clone()),
        None => draft.detail(name),
    }
}
