//! A new reference names something that nothing in the cluster makes.
//!
//! Much is made outside git, so this speaks only on evidence. What the base already uses exists.

use std::cell::{LazyCell, OnceCell};

use super::keys;
use crate::fleet::{Cluster, Need, Object};
use crate::kube::ObjectId;
use crate::plan::{ClusterPlan, Supply};
use crate::rules::graph::uses::{self, Mention};
use crate::rules::subject::Reached;
use crate::rules::{Draft, Subject};
use crate::text::{HashMap, HashSet, Text, nearest};
use crate::yaml::Node;

/// Kubernetes makes these in every namespace.
const EVERYWHERE: [(&str, &str); 2] =
    [("ServiceAccount", "default"), ("ConfigMap", "kube-root-ca.crt")];

/// Words in the annotations by which a controller copies an object to other namespaces, or fills it.
const COPYING: [&str; 4] = ["reflect", "replicat", "kubed.", "inject"];

/// A habit needs this many cases.
const FEWEST_PRECEDENTS: usize = 3;

enum Evidence<'a> {
    Hashed(&'a Object),
    Resembles(ObjectId),
    OtherCluster(&'a str),
    /// The change creates its namespace, so nothing that was made by hand is there.
    NewNamespace,
    /// Git has every other object of the kind that the cluster refers to.
    Habit,
}

pub fn check<'a>(subject: &Subject<'a>, cluster: &'a ClusterPlan<'a>) -> Vec<Draft<'a>> {
    let inquiry = LazyCell::new(|| Inquiry::new(subject, cluster));
    let mut drafts = Vec::new();
    for plan in cluster.units.iter().filter(|plan| plan.unit.render.is_exact()) {
        let reached = Reached { cluster, plan };
        let has_hashes =
            LazyCell::new(|| plan.unit.render.objects.iter().any(|at| at.unhashed_name.is_some()));
        for mention in uses::new_in(plan) {
            let id = mention.id();
            let written = cluster.head.catalog.get(id).filter(|_| mention.destination.is_empty());
            if written.is_some_and(|object| missing_key(&mention, object).is_none())
                || written.is_none() && subject.plan.base.is_none() && !*has_hashes
                || EVERYWHERE.contains(&(&id.kind, &id.name))
            {
                continue;
            }
            let draft = match inquiry.supply.of(mention.destination, id) {
                [] => {
                    inquiry.evidence(&mention).map(|evidence| unmade(reached, &mention, evidence))
                }
                [only] if only.made.is_none() && is_only_gits(only.object) => {
                    keyless(reached, &mention, only.object)
                }
                _ => None,
            };
            drafts.extend(draft.map(|draft| draft.about(mention.user.clone())));
        }
    }
    drafts
}

fn missing_key<'m>(mention: &'m Mention, object: &Node) -> Option<&'m Node> {
    let may_be = |key: &Text, wanted: &Node| Some(key) == wanted.text() || key.contains("${");
    let mut wanted = mention.used.keys.iter().filter(|key| !key.is_unknown());
    wanted.find(|wanted| !keys(object).any(|key| may_be(key, wanted)))
}

/// Whether it has just the keys that git gives it.
fn is_only_gits(object: &Object) -> bool {
    keys(&object.node).next().is_some()
        && !object.marks.is_created_once
        && object.marks.skip.is_none()
        && !is_copied(&object.node)
}

fn is_copied(node: &Node) -> bool {
    node.entries().iter().any(|entry| {
        COPYING.iter().any(|word| entry.key.contains('/') && entry.key.contains(word))
            || is_copied(&entry.value)
    })
}

fn keyless<'a>(reached: Reached<'a>, mention: &Mention, object: &Object) -> Option<Draft<'a>> {
    let wanted = missing_key(mention, &object.node)?;
    let (key, holder) = (wanted.as_scalar()?.shown(), object.id.in_words());
    let help = match nearest(key, keys(&object.node).map(Text::as_str)) {
        Some(near) => format!("Did you mean `{near}`?"),
        None => "Correct the key, or add it to the object.".to_owned(),
    };
    let (user, effect) = (mention.user.in_words(), mention.effect());
    let draft =
        reached.draft(format!("{user} needs the key `{key}`, which {holder} lacks. {effect}"));
    let draft = draft.at(wanted.origin, "no such key").related(object.origin(), "defined here");
    Some(draft.help(help).detail(format_args!("{} {key}", mention.id())))
}

fn unmade<'a>(reached: Reached<'a>, mention: &Mention, evidence: Evidence) -> Draft<'a> {
    let (id, user) = (mention.id(), mention.user.in_words());
    let verb = if mention.need == Need::Health { "checks the health of" } else { "needs" };
    let message = format!(
        "{user} {verb} {}, which nothing in git makes. {}",
        id.in_words(),
        mention.effect()
    );
    let draft = reached.draft(message).at(mention.used.on.origin, "not in this cluster").detail(id);
    let hint = match evidence {
        Evidence::Hashed(object) => {
            return draft.related(object.origin(), "gets a hash after its name").help(
                "kustomize does not rewrite this reference. Give the generator the namespace of \
                 what uses it, and name this field under `nameReference` in `configurations`. Or \
                 set `disableNameSuffixHash: true`.",
            );
        }
        Evidence::Resembles(other) if other.name == id.name => {
            format!("The one of that name is in the namespace `{}`.", other.namespace)
        }
        Evidence::Resembles(other) => format!("Did you mean `{}`?", other.name),
        Evidence::OtherCluster(name) => format!("`{name}` has it, so add it to this cluster too."),
        Evidence::NewNamespace => "Its namespace is new, so add it to this change.".to_owned(),
        Evidence::Habit => format!("Git has every other {} that is used here, so add it.", id.kind),
    };
    draft.help(hint + " If it is made outside this repository, all is well.")
}

/// What is looked up to judge the references of one cluster.
struct Inquiry<'a> {
    cluster: &'a ClusterPlan<'a>,
    supply: Supply<'a>,
    /// With no base, nothing tells what is new, and only a hash is evidence.
    past: Option<Past<'a>>,
    others: Vec<(&'a Cluster, OnceCell<HashSet<&'a ObjectId>>)>,
}

#[derive(Default)]
struct Past<'a> {
    /// By destination: what the base has, and what it refers to.
    known: HashSet<(&'a Text, ObjectId)>,
    namespaces: HashSet<&'a Text>,
    /// The kinds that are often referred to, and always in git.
    habits: HashSet<Text>,
}

impl<'a> Inquiry<'a> {
    fn new(subject: &Subject<'a>, cluster: &'a ClusterPlan<'a>) -> Self {
        let others = subject.plan.head.clusters.iter();
        let others =
            others.filter(|other| other.entry.is_some() && other.name() != cluster.head.name());
        Self {
            cluster,
            supply: Supply::new(cluster.head),
            past: cluster.base.map(Past::new),
            others: others.map(|other| (other, OnceCell::new())).collect(),
        }
    }

    fn evidence(&self, mention: &Mention<'a>) -> Option<Evidence<'a>> {
        let (Self { supply, .. }, id, destination) = (self, mention.id(), mention.destination);
        let is_known = |past: &Past| past.known.contains(&(destination, id.clone()));
        if self.past.as_ref().is_some_and(is_known) || supply.may_have(destination, id) {
            return None;
        }
        if let Some(object) = supply.hashed(destination, id) {
            return Some(Evidence::Hashed(object));
        }
        let past = self.past.as_ref()?;
        // Charts and operators make much that is checked for health, but seldom what defines a unit.
        let is_definition = id.is_helm_release() || id.kind == mention.user.kind;
        let has_makers = || supply.customs(&id.namespace).next().is_some();
        if !is_definition
            && (mention.need == Need::Health
                && (!id.group.is_empty() && id.group != "apps" || has_makers())
                || supply.is_mentioned(id, mention.user))
        {
            return None;
        }
        if let Some(near) = supply.under_near_name(destination, id) {
            return Some(Evidence::Resembles(near));
        }
        let is_its_namesake =
            |maker: &Object| maker.id != *mention.user && id.name.contains(maker.id.name.as_str());
        if !is_definition && supply.customs(&id.namespace).any(is_its_namesake)
            || self.cluster.head.entry.is_none()
        {
            return None;
        }
        if let Some(other) = supply.in_other_namespace(destination, id) {
            let is_spread =
                supply.of(destination, &other).iter().any(|at| is_copied(&at.object.node));
            return (!is_spread).then_some(Evidence::Resembles(other));
        }
        if let Some(other) = self.other_cluster_with(id) {
            return Some(Evidence::OtherCluster(other));
        }
        // People make Secrets by hand, once their namespace is there.
        if supply.may_hide(id) || id.kind == "Secret" && !past.habits.contains("Secret") {
            return None;
        }
        let is_chartless = || {
            !supply
                .customs(&id.namespace)
                .any(|at| at.id.is_helm_release() && at.id != *mention.user)
        };
        if is_definition || past.habits.contains(&id.kind) && is_chartless() {
            return Some(Evidence::Habit);
        }
        let is_new = !id.namespace.is_empty() && !past.namespaces.contains(&id.namespace);
        (is_new && is_chartless()).then_some(Evidence::NewNamespace)
    }

    fn other_cluster_with(&self, id: &ObjectId) -> Option<&'a str> {
        let mut having = self.others.iter().filter(|(cluster, ids)| {
            ids.get_or_init(|| cluster.objects().map(|(_, object)| &object.id).collect())
                .contains(id)
        });
        having.find_map(|(cluster, _)| cluster.name())
    }
}

impl<'a> Past<'a> {
    fn new(base: &'a Cluster) -> Self {
        let mut past = Self::default();
        for (unit, Object { id, .. }) in base.objects() {
            past.known.insert((unit.destination(), id.clone()));
            past.namespaces.insert(if id.is("", "Namespace") { &id.name } else { &id.namespace });
        }
        let supply = Supply::new(base);
        let (mut met, mut unmet) =
            (HashMap::<Text, HashSet<ObjectId>>::default(), HashSet::default());
        for mention in base.units.iter().flat_map(uses::all_of) {
            let id = mention.id();
            if !supply.of(mention.destination, id).is_empty() {
                met.entry(id.kind.clone()).or_default().insert(id.clone());
            } else if !EVERYWHERE.contains(&(&id.kind, &id.name)) {
                unmet.insert(id.kind.clone());
            }
            past.known.insert((mention.destination, id.clone()));
        }
        met.retain(|kind, ids| ids.len() >= FEWEST_PRECEDENTS && !unmet.contains(kind));
        Self { habits: met.into_keys().collect(), ..past }
    }
}
