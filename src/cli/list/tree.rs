//! A fleet as a tree of units.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::fleet::{Cluster, Failure, Fleet, Remark, State, Unit};
use crate::repo::{Files, path};
use crate::report;
use crate::secret::Secrets;
use crate::text::count;

pub fn draw(fleet: &Fleet, files: &Files, secrets: &Secrets) -> String {
    let mut page = Page { text: String::new(), files };
    for cluster in fleet.clusters.iter().filter(|cluster| !cluster.units.is_empty()) {
        page.cluster(cluster, fleet.has_clusters());
    }
    let unknowns = fleet.omissions.iter().map(|omission| omission.remark());
    unknowns.chain(fleet.remarks.iter().cloned()).for_each(|remark| page.remark("", &remark));
    page.line(format_args!("{}", totals(fleet)));
    secrets.hide_in_sentence(&mut page.text);
    report::inert(&page.text).to_string()
}

fn totals(fleet: &Fleet) -> String {
    let mut by_noun: BTreeMap<&str, usize> = BTreeMap::new();
    fleet.units().for_each(|unit| *by_noun.entry(unit.words.noun).or_default() += 1);
    let units = by_noun.into_iter().map(|(noun, units)| format!("{}, ", count(units, noun)));
    let clusters = count(fleet.clusters.iter().filter_map(Cluster::name).count(), "cluster");
    let whole = fleet.units().filter(|unit| unit.render.is_complete()).count();
    format!("{clusters}, {}{whole} of them rendered in full.", String::from_iter(units))
}

struct Page<'a> {
    text: String,
    files: &'a Files,
}

impl Page<'_> {
    fn line(&mut self, line: std::fmt::Arguments) {
        // Names come from the repository, and must not start lines of their own.
        let _ = writeln!(self.text, "{}", line.to_string().replace('\n', "\\n"));
    }

    fn cluster(&mut self, cluster: &Cluster, has_clusters: bool) {
        let versions = [
            ("Flux", cluster.versions.flux),
            ("Argo CD", cluster.versions.argo),
            ("Kubernetes", cluster.versions.kube),
        ];
        let versions = versions
            .into_iter()
            .filter_map(|(product, version)| Some(format!(", {product} {}", version?)));
        let versions: String = versions.collect();
        match (cluster.name(), &cluster.entry) {
            (Some(name), Some(entry)) if entry.is_inferred => {
                self.line(format_args!("Cluster {name}{versions} (inferred)"))
            }
            (Some(name), _) => self.line(format_args!("Cluster {name}{versions}")),
            _ if has_clusters => self.line(format_args!("Not applied by any cluster")),
            _ => self.line(format_args!("Kustomizations that no other includes")),
        }
        if let Some(revision) =
            cluster.entry.as_ref().and_then(|entry| entry.other_revision.as_ref())
        {
            self.remark("│ ", revision);
        }
        let mut children = vec![Vec::new(); cluster.units.len()];
        let mut roots = Vec::new();
        for (index, unit) in cluster.units.iter().enumerate() {
            unit.parent.map_or(&mut roots, |parent| &mut children[parent]).push(index);
        }
        self.branches(cluster, &children, &roots, "");
        self.line(format_args!(""));
    }

    fn branches(
        &mut self,
        cluster: &Cluster,
        children: &[Vec<usize>],
        level: &[usize],
        indent: &str,
    ) {
        for (position, &index) in level.iter().enumerate() {
            let (fork, stem) =
                if position + 1 == level.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
            let (unit, below) = (&cluster.units[index], format!("{indent}{stem}"));
            self.line(format_args!("{indent}{fork}{}  {}", unit.name, summary(unit)));
            let stem = if children[index].is_empty() { "  " } else { "│ " };
            if !unit.render.is_complete() {
                unit.render
                    .unknowns()
                    .for_each(|remark| self.remark(&format!("{below}{stem}"), &remark));
            }
            self.branches(cluster, children, &children[index], &below);
        }
    }

    fn remark(&mut self, indent: &str, Remark { origin, reason }: &Remark) {
        let place = self
            .files
            .get(origin.file)
            .map(|file| format!("{}:{}: ", file.path, file.position(origin.range().start).line));
        self.line(format_args!("{indent}{}{reason}", place.unwrap_or_default()));
    }
}

fn summary(unit: &Unit) -> String {
    let objects = count(unit.render.listed().count(), "object");
    let state = match &unit.render.state {
        State::Complete => objects,
        State::Partial => format!("{objects}, partly rendered"),
        State::Failed(Failure::PathNotFound { .. }) if unit.is_possible => {
            "no such folder".to_owned()
        }
        State::Failed(failure) => format!("fails: {failure}"),
        State::Unrendered | State::PastLimit => "not rendered".to_owned(),
    };
    let policy = unit.policy;
    let settings = [
        ("prune", policy.prune.origin().filter(|_| !policy.is_package)),
        ("force", policy.force.origin()),
        ("suspended", policy.suspend),
    ];
    let settings =
        settings.into_iter().filter_map(|(name, origin)| origin.map(|_| name.to_owned()));
    let target = (!unit.target.is_empty() && !policy.is_package)
        .then(|| format!("applied through {}", unit.target));
    let details: Vec<String> = settings
        .chain(unit.is_possible.then(|| "may exist".to_owned()))
        .chain(target)
        .chain([state])
        .collect();
    let folders = unit.folders.iter().filter(|_| unit.is_deployed());
    let folders: String = folders.map(|folder| format!("{}  ", path::display(folder))).collect();
    format!("{folders}({})", details.join(", "))
}
