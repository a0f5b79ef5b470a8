//! The stages that one custom resource passes, and what each makes of the schema's objections.

use super::budget::Budget;
use super::decode::decode;
use super::flaws::Flaws;
use super::flux::is_retired_field;
use super::store::{Nulls, merged, stored};
use super::validate::validate;
use super::{Drift, Resource};
use crate::kube::checks::toolkit::{Fill, Review};
use crate::kube::{Client, Doubt, DropReason, Dropped, Fault, FaultKind, Verdict};
use crate::yaml::{FieldPath, Node, Scalar, Tag, Value};

/// Whether the cluster is known to accept this problem in this field.
pub type Excuse<'e> = &'e dyn Fn(&FieldPath, &str) -> bool;

/// The judging of one object, which all draws on one budget.
pub struct Judge<'j> {
    resource: &'j Resource<'j>,
    client: Client,
    is_excused: Excuse<'j>,
    budget: Budget,
    /// The first thing that could not be judged.
    pub unchecked: Option<String>,
    /// Fields that the cluster may have, though the schema lacks them.
    unfamiliar: Vec<FieldPath>,
}

impl<'j> Judge<'j> {
    pub fn new(resource: &'j Resource<'j>, client: Client, is_excused: Excuse<'j>) -> Self {
        let (budget, unfamiliar) = (Budget::default(), Vec::new());
        Self { resource, client, is_excused, budget, unchecked: None, unfamiliar }
    }

    pub fn run(&mut self, old: Option<&Node>, new: &Node) -> Verdict {
        let mut verdict = self.decode(new);
        if verdict.faults.is_empty() {
            let mut validated = match old {
                Some(old) => self.change(old, new),
                None => self.create(new),
            };
            verdict.faults = validated.faults;
            validated.doubts.retain(|(later, _)| {
                verdict.doubts.iter().all(|(told, _)| told.field != later.field)
            });
            verdict.doubts.append(&mut validated.doubts);
        }
        verdict
    }

    /// Tells an update that is invalid from one that only the live object stands in the way of.
    fn change(&mut self, old: &Node, new: &Node) -> Verdict {
        let mut verdict = self.update(old, new);
        let refused = &mut verdict.faults;
        if refused.is_empty() {
            return verdict;
        }
        let mut afresh = self.create(new).faults;
        if !afresh.is_empty() {
            afresh.retain(|fault| refused.iter().all(|earlier| earlier.field != fault.field));
            refused.append(&mut afresh);
        } else if self.decode(old).faults.is_empty() && self.create(old).faults.is_empty() {
            refused.iter_mut().for_each(|fault| fault.kind = FaultKind::Immutable);
        } else {
            // The change mends an object that may never have reached the cluster.
            refused.clear();
        }
        verdict
    }

    pub fn decode(&mut self, object: &Node) -> Verdict {
        let mut flaws = Flaws::new(&self.budget, self.resource.drift);
        let unknown = decode(object, self.resource.schema, self.client, &mut flaws);
        self.unchecked = self.unchecked.take().or(flaws.unchecked.take());
        let mut verdict = self.without_excused(flaws.verdict(object, object));
        for field in unknown {
            self.unknown_field(field, &mut verdict);
        }
        verdict
    }

    fn unknown_field(&mut self, field: Dropped, verdict: &mut Verdict) {
        let (drift, fault) = (self.resource.drift, field.as_fault());
        let is_mistake = match field.reason {
            DropReason::Misspelt(_) => true,
            DropReason::Misplaced(_) if matches!(drift, Drift::Published | Drift::Newer(_)) => true,
            _ => drift == Drift::None || drift != Drift::Published && is_retired_field(field.key()),
        };
        let is_excused = (self.is_excused)(&fault.field, &fault.problem);
        if is_excused || !is_mistake {
            self.unfamiliar.push(field.field.clone());
        }
        match drift.product() {
            _ if is_excused => {}
            Some(product) if !is_mistake => {
                let key = field.key();
                let why =
                    || format!("`{key}` is no field of the {product} releases that kcheck knows");
                self.unchecked.get_or_insert_with(why);
            }
            _ if !is_mistake => {
                let advice = "Remove it, unless the cluster's release of this kind has it.";
                verdict
                    .doubts
                    .push((Fault { advice: Some(advice.into()), ..fault }, Doubt::Schema));
            }
            _ if self.client.is_strict() => verdict.faults.push(fault),
            _ => verdict.dropped.push(field),
        }
    }

    pub fn create(&mut self, written: &Node) -> Verdict {
        self.validate(&self.stored(written), None, written)
    }

    fn update(&mut self, old: &Node, written: &Node) -> Verdict {
        let applied =
            self.client.is_server_side().then(|| merged(written, old, self.resource.schema));
        let applied = applied.flatten();
        let mut objects = [applied.as_ref().unwrap_or(written), old].map(|sent| self.stored(sent));
        // Only a rule on the whole object can see the status that controllers have written since.
        if !self.resource.schema.rules.is_empty() {
            let unknown = Scalar { unknown: true, ..Scalar::new("", Tag::Str) };
            let status = Node { value: Value::Scalar(unknown), origin: written.origin };
            objects.iter_mut().for_each(|object| _ = object.set("status", status.clone()));
        }
        self.validate(&objects[0], Some(&objects[1]), written)
    }

    /// Flux sends no status, and the server keeps a default one only if it is no subresource. A
    /// catalogue does not say, but it nearly always is one.
    fn stored(&self, sent: &Node) -> Node {
        let Resource { schema, subresources, drift, .. } = self.resource;
        let nulls = Nulls::of(self.client);
        let mut object = stored(sent.clone().unset("status"), schema, nulls, &self.budget);
        if *drift == Drift::Published || subresources.is_some_and(|all| all.get("status").is_some())
        {
            object.unset("status");
        }
        object
    }

    fn validate(&mut self, object: &Node, live: Option<&Node>, written: &Node) -> Verdict {
        let mut flaws = Flaws::new(&self.budget, self.resource.drift);
        validate(object, live, self.resource.schema, &mut flaws);
        self.unchecked = self.unchecked.take().or(flaws.unchecked.take());
        let mut verdict = self.without_excused(flaws.verdict(object, written));
        if let Some(scale) = self.resource.subresources.and_then(|all| all.get("scale"))
            && verdict.faults.is_empty()
        {
            verdict.faults = replicas(scale, object, written);
        }
        verdict
    }

    /// What holds an unfamiliar field was judged without it, and so not fairly.
    fn without_excused(&self, mut verdict: Verdict) -> Verdict {
        let stands = |fault: &Fault| {
            !self.unfamiliar.iter().any(|field| field.starts_with(&fault.field))
                && !(self.is_excused)(&fault.field, &fault.problem)
        };
        verdict.faults.retain(stands);
        verdict.doubts.retain(|(fault, _)| stands(fault));
        verdict
    }
}

/// The field that the `scale` subresource reads is a count, whatever the schema says.
fn replicas(scale: &Node, object: &Node, written: &Node) -> Vec<Fault> {
    let review = Review::new(object, written);
    let keys: Vec<_> = scale.text_at(&["specReplicasPath"]).split('.').skip(1).collect();
    review.root().at(&keys).range(0..=i32::MAX.into());
    review.finish()
}
