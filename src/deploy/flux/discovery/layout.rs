//! What the name and the place of a folder say of whether a cluster syncs it.

use crate::repo::path;
use crate::text::{HashSet, Text};

/// What people call the folder that has one subfolder for each cluster.
const FLEETS: [&str; 8] =
    ["clusters", "environments", "envs", "fleet", "regions", "sites", "stages", "edges"];

/// What they call the subfolders there that are for all clusters.
const SHARED: [&str; 7] = ["base", "bases", "common", "shared", "components", "all", "global"];

/// Words in the names of folders that nothing is meant to deploy.
const SHELVED: [&str; 16] = [
    "archive",
    "archived",
    "attic",
    "bak",
    "deprecated",
    "disabled",
    "example",
    "examples",
    "fixtures",
    "old",
    "retired",
    "skeleton",
    "template",
    "templates",
    "testdata",
    "unused",
];

pub fn is_shelved(folder: &str) -> bool {
    let mut words = folder.split(|char: char| !char.is_alphanumeric());
    words.any(|word| SHELVED.iter().any(|shelved| word.eq_ignore_ascii_case(shelved)))
}

pub fn is_shared(folder: &str) -> bool {
    let name = path::file_name(folder);
    name.starts_with('_') || SHARED.contains(&name)
}

/// The folder such as `clusters/prod` that `folder` is or lies in.
pub fn cluster_folder(folder: &str) -> Option<&str> {
    let is_fleet = |name: &str| FLEETS.contains(&name) || name.ends_with("-clusters");
    let mut outermost_first = path::folders_above(folder).rev().chain([folder]);
    outermost_first
        .find(|at| is_fleet(path::file_name(path::parent(at))))
        .filter(|at| !is_shared(at))
}

/// Where the clusters that are known so far lie.
#[derive(Default)]
pub struct Layout {
    /// The folders that hold a cluster's folder, or are one.
    with_cluster: HashSet<Text>,
    /// The folders that hold something that a cluster applies, apart from those around the cluster.
    with_apps: HashSet<Text>,
    /// Each cluster's folder with one name left open, and a Kustomization that it applies.
    shapes: HashSet<(String, Text)>,
}

impl Layout {
    pub fn add(&mut self, cluster: &Text, names: &[Text], uses: &[Text]) {
        self.with_cluster.extend(path::folders_above(cluster).map(Text::from));
        self.with_cluster.insert(cluster.clone());
        for shape in shapes(cluster) {
            self.shapes.extend(names.iter().map(|name| (shape.clone(), name.clone())));
        }
        for used in uses {
            let is_around = |at: &str| at != cluster && path::is_within(cluster, at);
            for folder in path::folders_above(used).take_while(|at| !is_around(at)) {
                if !self.with_apps.insert(folder.into()) {
                    break;
                }
            }
        }
    }

    /// Whether it is in a folder such as `clusters/prod` that is otherwise unaccounted for.
    pub fn is_vacant_cluster_folder(&self, folder: &str) -> bool {
        cluster_folder(folder)
            .is_some_and(|at| !self.with_cluster.contains(at) && !self.with_apps.contains(at))
    }

    /// Whether it differs from a cluster's folder in one name, and shares a Kustomization with it.
    pub fn is_like_a_cluster(&self, folder: &str, names: &[Text]) -> bool {
        let shares = |shape: String| {
            names.iter().any(|name| self.shapes.contains(&(shape.clone(), name.clone())))
        };
        !is_shared(folder) && shapes(folder).any(shares)
    }

    /// Whether it lies among what clusters apply, as an app does that is turned off.
    pub fn is_among_apps(&self, folder: &str) -> bool {
        path::folders_above(folder).chain([folder]).any(|at| self.with_apps.contains(at))
    }
}

fn shapes(folder: &str) -> impl Iterator<Item = String> {
    let names: Vec<&str> = folder.split('/').collect();
    (0..names.len())
        .map(move |open| [&names[..open], &["*"], &names[open + 1..]].concat().join("/"))
}
