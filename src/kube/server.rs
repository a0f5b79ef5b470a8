//! One cluster's API server, as far as it can be known offline.

use std::sync::Arc;

use super::builtin::{self, Unserved};
use super::checks::toolkit::{Kind, Review};
use super::custom::{Crds, FindSchema, Lookup, Precedents, flux};
use super::{
    Answer, Client, FaultKind, Unchecked, Verdict, Version, kinds, last_applied, split_api_version,
};
use crate::text::Text;
use crate::yaml::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Namespaced,
    Cluster,
}

/// Where the schemas of custom resources come from.
#[derive(Clone)]
pub enum SchemaSource<'a> {
    Crds(Arc<Crds>),
    /// Flux's own CRDs, of this release or else the newest.
    Bundled(Option<Version>),
    Catalog(&'a dyn FindSchema),
}

pub struct Server<'a> {
    kube: Option<Version>,
    sources: Vec<SchemaSource<'a>>,
    precedents: Option<&'a Precedents>,
}

impl<'a> Server<'a> {
    /// The first source that has a kind decides. An undeclared version means the newest. This is
    /// cheap: a schema is compiled when an object first needs it.
    pub fn new(kube: Option<Version>, sources: Vec<SchemaSource<'a>>) -> Self {
        Self { kube, sources, precedents: None }
    }

    /// A server with Flux's CRDs and `crds`, which win over them.
    #[cfg(any(test, fuzzing))]
    pub fn with_crds(kube: Option<Version>, flux: Option<Version>, crds: Vec<Node>) -> Self {
        let crds = SchemaSource::Crds(Crds::installed(&crds).into());
        Self::new(kube, vec![crds, SchemaSource::Bundled(flux)])
    }

    /// The same server, known to have accepted these objects.
    pub fn having_accepted(self, precedents: Option<&'a Precedents>) -> Self {
        Self { precedents, ..self }
    }

    /// `None` for a kind that is not known.
    pub fn scope(&self, group: &str, kind: &str) -> Option<Scope> {
        let in_source = |source: &SchemaSource| match source {
            SchemaSource::Crds(crds) => crds.scope(group, kind),
            SchemaSource::Bundled(_) => flux::scope(group, kind),
            SchemaSource::Catalog(_) => None,
        };
        builtin::scope(group, kind)
            .or_else(|| self.sources.iter().find_map(in_source))
            .or_else(|| kinds::scope(group, kind))
    }

    /// The answer to applying `new` where `old` was applied before. Both are as they were built,
    /// before any client has touched them. A missing namespace is the caller's concern.
    pub fn verdict(&self, client: Client, old: Option<&Node>, new: &Node) -> Verdict {
        let [first, others @ ..] = client.candidates() else { return Verdict::default() };
        let verdict = self.verdict_of(*first, old, new);
        // What suits server-side apply as it is written can only be too large for the others.
        let is_tidy = verdict.answer() == Answer::Accepted && verdict.dropped.is_empty();
        let may_overflow = others.iter().any(|other| other.annotates());
        if others.is_empty() || is_tidy && !(may_overflow && last_applied::overflow(new).is_some())
        {
            return verdict;
        }
        let others = others.iter().map(|&other| (other, self.verdict_of(other, old, new)));
        Verdict::of_any([(*first, verdict)].into_iter().chain(others).collect())
    }

    fn verdict_of(&self, client: Client, old: Option<&Node>, new: &Node) -> Verdict {
        let (api_version, kind) = (new.text_at(&["apiVersion"]), new.text_at(&["kind"]));
        let is_unknown = |key| new.get(key).is_some_and(Node::is_unknown);
        if is_unknown("apiVersion") || is_unknown("kind") {
            return Verdict { not_checked: Some(Unchecked::NoCrd), ..Verdict::default() };
        }
        let mut verdict = match builtin::look_up(self.kube, api_version, kind) {
            builtin::Lookup::Served(resource) => builtin::verdict(resource, client, old, new),
            builtin::Lookup::Refused(unserved) => refuse(new, unserved),
            builtin::Lookup::NoSchema => self.metadata_only(Unchecked::NoSchema, client, old, new),
            builtin::Lookup::Foreign => self.custom_verdict(client, old, new),
        };
        if client.annotates() && matches!(verdict.answer(), Answer::Accepted | Answer::Immutable) {
            verdict.faults =
                last_applied::overflow(new).map_or(verdict.faults, |fault| vec![fault]);
        }
        verdict
    }

    fn custom_verdict(&self, client: Client, old: Option<&Node>, new: &Node) -> Verdict {
        let (api_version, kind) = (new.text_at(&["apiVersion"]), new.text_at(&["kind"]));
        let (group, _) = split_api_version(api_version);
        let mut unchecked = Unchecked::NoCrd;
        for source in &self.sources {
            let lookup = match source {
                SchemaSource::Crds(crds) => crds.look_up(api_version, kind),
                SchemaSource::Bundled(release) => flux::look_up(*release, api_version, kind),
                // A catalogue cannot fault what the cluster has taken, so it is not even opened.
                SchemaSource::Catalog(_) if old == Some(new) => Lookup::Foreign,
                SchemaSource::Catalog(catalog) => match catalog.schema(new) {
                    Ok(Some(published)) => {
                        let scope = self.scope(group, kind);
                        return published.verdict(scope, self.precedents, client, (old, new));
                    }
                    Ok(None) => Lookup::Foreign,
                    Err(why) => {
                        unchecked = Unchecked::Unavailable(why);
                        Lookup::Foreign
                    }
                },
            };
            match lookup {
                Lookup::Served(resource) => return resource.verdict(client, old, new),
                Lookup::Refused(unserved) => return refuse(new, unserved),
                Lookup::NoSchema => return self.metadata_only(Unchecked::NoCrd, client, old, new),
                Lookup::Foreign => {}
            }
        }
        match old.is_none().then(|| self.meant_group(group, kind)).flatten() {
            Some(meant) => refuse(new, misspelt_group(api_version, kind, meant)),
            None => self.metadata_only(unchecked, client, old, new),
        }
    }

    fn metadata_only(
        &self,
        reason: Unchecked,
        client: Client,
        old: Option<&Node>,
        new: &Node,
    ) -> Verdict {
        let (group, _) = split_api_version(new.text_at(&["apiVersion"]));
        let scope = self.scope(group, new.text_at(&["kind"]));
        let verdict = builtin::metadata_verdict(&Kind::SCHEMALESS, scope, client, old, new);
        Verdict { not_checked: Some(reason), ..verdict }
    }

    /// The group of this kind that `group`, of which nothing is known, is a slip of the hand from.
    fn meant_group(&self, group: &str, kind: &str) -> Option<Text> {
        const MOST_SLIPS: usize = 2;
        let mut groups: Vec<&str> =
            builtin::groups_of(kind).chain(kinds::groups_of(kind)).collect();
        for source in &self.sources {
            match source {
                SchemaSource::Crds(crds) => groups.extend(crds.groups_of(kind)),
                SchemaSource::Bundled(_) => groups.extend(flux::groups_of(kind)),
                SchemaSource::Catalog(_) => {}
            }
        }
        groups
            .extend(self.precedents.into_iter().flat_map(|precedents| precedents.groups_of(kind)));
        if groups.contains(&group) || kinds::has_group(group) {
            return None;
        }
        let is_close = |known: &&str| known.len().abs_diff(group.len()) <= MOST_SLIPS;
        let slips = groups
            .into_iter()
            .filter(is_close)
            .map(|known| (strsim::osa_distance(group, known), known));
        slips.min().filter(|(slips, _)| *slips <= MOST_SLIPS).map(|(_, known)| known.into())
    }
}

fn misspelt_group(api_version: &str, kind: &str, meant: Text) -> Unserved {
    let (group, version) = split_api_version(api_version);
    Unserved {
        kind: FaultKind::MisspeltGroup,
        key: "apiVersion",
        problem: format!("names the group `{group}`, but {kind} is known only in `{meant}`"),
        advice: Some(format!("Write `{meant}/{version}`.")),
    }
}

fn refuse(object: &Node, Unserved { kind, key, problem, advice }: Unserved) -> Verdict {
    let review = Review::new(object, object);
    review.root().get(key).report(kind, problem, advice);
    Verdict { faults: review.finish(), ..Verdict::default() }
}
