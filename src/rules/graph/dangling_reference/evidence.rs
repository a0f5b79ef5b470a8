//! Whether an object that git lacks is a mistake, or is made by other means. What the base already
//! uses exists.

use crate::fleet::{Cluster, Need, Object};
use crate::kube::ObjectId;
use crate::plan::{ClusterPlan, Supply};
use crate::rules::graph::neighbours::Neighbours;
use crate::rules::graph::uses::{self, Mention};
use crate::text::{HashMap, HashSet, Text};
use crate::yaml::Node;

/// Kubernetes makes these in every namespace.
pub const EVERYWHERE: [(&str, &str); 2] =
    [("ServiceAccount", "default"), ("ConfigMap", "kube-root-ca.crt")];

/// Words in the annotations by which a controller copies an object to other namespaces, or fills it.
const COPYING: [&str; 4] = ["reflect", "replicat", "kubed.", "inject"];

/// A habit needs this many cases.
const FEWEST_PRECEDENTS: usize = 3;

/// Among more releases and custom resources than this, one is taken to make whatever is missing.
const MOST_MAKERS: usize = 500;

pub enum Evidence<'a> {
    Hashed(&'a Object),
    Resembles(ObjectId),
    OtherCluster(&'a str),
    /// The change creates its namespace, so nothing that was made by hand is there.
    NewNamespace,
    /// Git has every other object of the kind that the cluster refers to.
    Habit,
}

/// What is looked up to judge the references of one cluster.
pub struct Inquiry<'a> {
    cluster: &'a ClusterPlan<'a>,
    pub supply: Supply<'a>,
    /// With no base, nothing tells what is new, and only a hash is evidence.
    past: Option<Past<'a>>,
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
    pub fn new(cluster: &'a ClusterPlan<'a>) -> Self {
        Self { cluster, supply: Supply::new(cluster.head), past: cluster.base.map(Past::new) }
    }

    pub fn evidence(&self, mention: &Mention<'a>, others: &Neighbours<'a>) -> Option<Evidence<'a>> {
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
        let mut makers = supply.customs(&id.namespace).enumerate();
        let may_be_made = makers.any(|(seen, maker)| seen == MOST_MAKERS || is_its_namesake(maker));
        if !is_definition && may_be_made || self.cluster.head.entry.is_none() {
            return None;
        }
        if let Some(other) = supply.in_other_namespace(destination, id) {
            let is_spread =
                supply.of(destination, &other).iter().any(|at| is_copied(&at.object.node));
            return (!is_spread).then_some(Evidence::Resembles(other));
        }
        if let Some(other) = others.having(destination, id) {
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

/// Whether a controller is asked to copy it or to fill it.
pub fn is_copied(node: &Node) -> bool {
    node.entries().iter().any(|entry| {
        COPYING.iter().any(|word| entry.key.contains('/') && entry.key.contains(word))
            || is_copied(&entry.value)
    })
}
