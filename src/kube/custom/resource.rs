//! The verdict on one custom resource.

use std::ptr;

use super::budget::Budget;
use super::flaws::{Flaw, Flaws};
use super::judge::{Excuse, Judge};
use super::schema::Schema;
use super::store::first_pruned;
use super::validate::validate;
use crate::kube::builtin::metadata_verdict;
use crate::kube::checks::toolkit::Kind;
use crate::kube::{Answer, Client, Fault, Scope, Unchecked, Verdict};
use crate::yaml::Node;

/// One served version of a CRD.
pub struct Resource<'c> {
    pub schema: &'c Schema,
    pub scope: Option<Scope>,
    pub subresources: Option<&'c Node>,
    pub drift: Drift,
}

/// How the cluster's CRD stands to the schema at hand. Within one API version, a later release adds
/// fields and choices and may require less, and any release may have other rules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Drift {
    None,
    /// The cluster has an older release of this product.
    Older(&'static str),
    /// It has a newer one, or may have.
    Newer(&'static str),
    /// The schema is from a catalogue, which follows no release in particular.
    Published,
}

impl Drift {
    /// The product, if the schema is known to be of another release. What may differ between
    /// releases is then not checked.
    pub(super) fn product(self) -> Option<&'static str> {
        match self {
            Self::Older(product) | Self::Newer(product) => Some(product),
            Self::None | Self::Published => None,
        }
    }
}

impl Resource<'_> {
    pub fn verdict(&self, client: Client, old: Option<&Node>, new: &Node) -> Verdict {
        self.verdict_excusing(client, old, new, &|_, _| false)
    }

    pub(super) fn verdict_excusing(
        &self,
        client: Client,
        old: Option<&Node>,
        new: &Node,
        is_excused: Excuse,
    ) -> Verdict {
        // What a conversion webhook makes of another version cannot be known.
        let old = old.filter(|old| old.get("apiVersion") == new.get("apiVersion"));
        let mut judge = Judge::new(self, client, is_excused);
        let body = judge.run(old, new);
        let head = metadata_verdict(&Kind::CUSTOM, self.scope, client, old, new);
        Verdict { not_checked: judge.unchecked.map(Unchecked::Rule), ..graver(head, body) }
    }

    /// All that the schema has against an object, of whichever stage.
    pub(super) fn objections(&self, object: &Node) -> impl Iterator<Item = Fault> + use<> {
        let mut judge = Judge::new(self, Client::ServerSide, &|_, _| false);
        [judge.decode(object), judge.create(object)].into_iter().flat_map(|verdict| {
            verdict.faults.into_iter().chain(verdict.doubts.into_iter().map(|(fault, _)| fault))
        })
    }
}

/// Joins the verdicts on an object's metadata and on the rest of it.
fn graver(mut head: Verdict, mut body: Verdict) -> Verdict {
    let gravity = |verdict: &Verdict| match verdict.answer() {
        Answer::Accepted => 0,
        Answer::Immutable => 1,
        Answer::Invalid => 2,
        Answer::Malformed => 3,
    };
    if gravity(&body) > gravity(&head) {
        head.faults = body.faults;
    } else if gravity(&body) == gravity(&head) {
        body.faults.retain(|fault| head.faults.iter().all(|earlier| earlier.field != fault.field));
        head.faults.append(&mut body.faults);
    }
    head.dropped.append(&mut body.dropped);
    head.doubts.append(&mut body.doubts);
    head
}

/// Why the server refuses a schema's `default`, as words that follow the keyword.
pub fn default_problem(schema: &Schema, budget: &Budget) -> Option<String> {
    let default = schema.default.as_ref()?;
    let mut flaws = Flaws::new(budget, Drift::None);
    validate(default, None, schema, &mut flaws);
    if let Some(entry) = first_pruned(default, schema) {
        flaws.add(Flaw::invalid(&entry.value, "is not in the schema"));
    }
    let first = flaws.found.first()?;
    if ptr::eq(first.node, default) && first.below.is_empty() {
        return Some(first.problem.clone());
    }
    let fault = flaws.verdict(default, default).faults.into_iter().next()?;
    Some(format!("holds a value whose `{}` {}", fault.field, fault.problem))
}
