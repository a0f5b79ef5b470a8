//! Schemas that someone has published for a kind. Unlike a CRD they prove nothing, since the cluster
//! may run another release or a fork. So what the cluster has accepted counts for more.

use std::cell::LazyCell;
use std::sync::{Arc, Mutex, PoisonError};

use super::json_schema::{NoSchema, structural};
use super::schema::Schema;
use super::{Drift, Resource};
use crate::kube::{Client, Scope, Verdict, split_api_version};
use crate::text::{HashMap, HashSet, Text};
use crate::yaml::{FieldPath, Node, Step};

/// Finds the published schema of an object.
pub trait FindSchema: Sync {
    fn schema(&self, object: &Node) -> Result<Option<Arc<Published>>, Unavailable>;
}

/// A schema that is named, but cannot be had.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the schema `{place}` {problem}")]
pub struct Unavailable {
    /// Its path or address.
    pub place: Text,
    /// Completes the sentence: "is not JSON".
    pub problem: Text,
}

pub struct Published {
    schema: Schema,
    /// What the schema objects to in the precedents, by `apiVersion` and kind.
    habits: Mutex<HashMap<[Text; 2], Arc<HashSet<Habit>>>>,
}

/// A field, in whichever item of its lists, and the problem with it.
type Habit = (Vec<Option<Text>>, String);

/// The custom resources that a cluster has accepted, by kind and then by group.
#[derive(Default)]
pub struct Precedents(HashMap<Text, HashMap<Text, Vec<Node>>>);

impl Published {
    pub fn parse(json: &[u8]) -> Result<Self, NoSchema> {
        Ok(Self { schema: Schema::read_root(&structural(json)?), habits: Mutex::default() })
    }

    /// False if it says that it is for other kinds.
    pub fn may_describe(&self, kind: &str) -> bool {
        let kinds = self.schema.property("kind").map_or(&[][..], |kind| &kind.choices);
        kinds.is_empty() || kinds.iter().any(|own| own.written() == kind)
    }

    pub(in crate::kube) fn verdict(
        &self,
        scope: Option<Scope>,
        precedents: Option<&Precedents>,
        client: Client,
        (old, new): (Option<&Node>, &Node),
    ) -> Verdict {
        let schema = &self.schema;
        let resource = Resource { schema, scope, subresources: None, drift: Drift::Published };
        let habits = LazyCell::new(|| Some(self.habits(&resource, precedents?, new)));
        resource.verdict_excusing(client, old, new, &|field, problem| {
            habits.as_ref().is_some_and(|habits| habits.contains(&habit(field, problem)))
        })
    }

    fn habits(&self, resource: &Resource, all: &Precedents, like: &Node) -> Arc<HashSet<Habit>> {
        let learn = || {
            let faults = all.like(like).flat_map(|object| resource.objections(object));
            Arc::new(faults.map(|fault| habit(&fault.field, &fault.problem)).collect())
        };
        let key = ["apiVersion", "kind"].map(|key| like.text_at(&[key]).into());
        let mut habits = self.habits.lock().unwrap_or_else(PoisonError::into_inner);
        habits.entry(key).or_insert_with(learn).clone()
    }
}

fn habit(field: &FieldPath, problem: &str) -> Habit {
    let key = |step: &Step| if let Step::Key(key) = step { Some(key.clone()) } else { None };
    (field.0.iter().map(key).collect(), problem.to_owned())
}

impl Precedents {
    pub fn new<'n>(objects: impl Iterator<Item = &'n Node>) -> Self {
        let mut all = Self::default();
        for object in objects {
            let (group, _) = split_api_version(object.text_at(&["apiVersion"]));
            // The group of a CRD has a dot.
            if group.contains('.') {
                let groups = all.0.entry(object.text_at(&["kind"]).into()).or_default();
                groups.entry(group.into()).or_default().push(object.clone());
            }
        }
        all
    }

    pub(in crate::kube) fn groups_of(&self, kind: &str) -> impl Iterator<Item = &str> + use<'_> {
        self.0.get(kind).into_iter().flat_map(HashMap::keys).map(Text::as_str)
    }

    /// Those of the same `apiVersion` and kind.
    fn like(&self, object: &Node) -> impl Iterator<Item = &Node> {
        let api_version = object.text_at(&["apiVersion"]);
        let groups = self.0.get(object.text_at(&["kind"]));
        let objects = groups.and_then(|groups| groups.get(split_api_version(api_version).0));
        objects.into_iter().flatten().filter(move |o| o.text_at(&["apiVersion"]) == api_version)
    }
}
