//! Sync policies and options, as a unit's policy.

use super::application::Application;
use super::guards::GUARDS;
use super::settings::Settings;
use super::{FINALIZER, is_set, is_true, items_at};
use crate::fleet::{OnRefusal, Policy, Switch, Unit};
use crate::kube::{Client, Version};
use crate::repo::Origin;
use crate::yaml::{Entry, Node};

/// Options are exact strings, and any other does nothing.
#[derive(Clone, Copy)]
pub enum Options<'a> {
    /// An Application's `syncOptions`.
    Listed(&'a [Node]),
    /// An object's annotation, with commas between them.
    Annotated(Option<&'a Entry>),
}

impl Options<'_> {
    pub fn find(self, option: &str) -> Option<Origin> {
        match self {
            Self::Listed(items) => {
                items.iter().find(|at| at.written() == option).map(|at| at.origin)
            }
            Self::Annotated(entry) => entry.filter(|entry| lists(entry, option)).map(Entry::origin),
        }
    }

    /// Where it says that objects are not to be pruned, or deleted, without someone's word.
    pub fn withholds(self, verb: &str) -> Option<Origin> {
        ["false", "confirm"].into_iter().find_map(|word| self.find(&format!("{verb}={word}")))
    }

    pub fn client(self) -> Option<Client> {
        let replaces = self.find("Replace=true").map(|_| Client::Replace);
        replaces.or(self.find("ServerSideApply=true").map(|_| Client::ServerSide))
    }
}

pub fn lists(annotation: &Entry, word: &str) -> bool {
    annotation.value.written().split(',').any(|listed| listed.trim() == word)
}

pub fn policy(application: Application, settings: &Settings) -> Policy {
    let options = application.options();
    let is_unknown = application.field(&["syncPolicy"]).is_some_and(Node::is_unknown);
    let automated = application.field(&["syncPolicy", "automated"]).filter(|automated| {
        automated.as_map().is_some()
            && automated.get("enabled").and_then(Node::as_bool) != Some(false)
    });
    let flag = |key| {
        automated?.origin_at(&[key]).filter(|_| automated.is_some_and(|at| is_true(at, &[key])))
    };
    // From 3.4, an Application's own options are the default for its objects.
    let unless_withheld = |switch: Switch, verb| match (options.withholds(verb), settings.version) {
        (Some(_), None) if switch.is_on() => Switch::Unknown,
        (Some(_), Some(version)) if version >= Version(3, 4) => Switch::Off,
        _ => switch,
    };
    let finalizer = items_at(application.0, &["metadata", "finalizers"]).iter().find(|finalizer| {
        matches!(
            finalizer.written().strip_prefix(FINALIZER),
            Some("" | "/foreground" | "/background")
        )
    });
    Policy {
        client: if is_unknown {
            Client::Unknown
        } else {
            options.client().unwrap_or(Client::ClientSide)
        },
        prune: unless_withheld(
            automated.map_or(Switch::Unknown, |_| flag("prune").into()),
            "Prune",
        ),
        prune_on_removal: unless_withheld(
            finalizer.map(|at| at.origin.or(application.origin_of(&[]))).into(),
            "Delete",
        ),
        never_empties: automated.is_some() && flag("allowEmpty").is_none(),
        force: Switch::Off,
        decrypts: Switch::Off,
        needs_namespace: !application.field(&["destination"]).is_some_and(Node::is_unknown),
        on_refusal: OnRefusal::FinishesStage,
        follows_commits: automated.is_some(),
        polls_alone: true,
        remembers_stale: true,
        creates_namespace: options.find("CreateNamespace=true").is_some(),
        guards: &GUARDS,
        ..Policy::default()
    }
}

pub fn set_policy(set: &Node, origin: Origin) -> Policy {
    let deletes = !matches!(applications_sync(set), "create-only" | "create-update");
    Policy {
        client: Client::Patch,
        prune: deletes.then_some(origin).into(),
        prune_on_removal: Switch::On(origin),
        only_defines_units: true,
        force: Switch::Off,
        decrypts: Switch::Off,
        on_refusal: OnRefusal::Stops,
        ..Policy::default()
    }
}

pub fn never_updates(set: &Node) -> bool {
    matches!(applications_sync(set), "create-only" | "create-delete")
}

fn applications_sync(set: &Node) -> &str {
    set.text_at(&["spec", "syncPolicy", "applicationsSync"])
}

/// Whether `parent` prunes a set in such a way that the Applications it generated stay.
pub fn spares_generated(parent: &Unit, unit: &Unit) -> bool {
    let (Some(parent), Some(set)) =
        (&parent.definition, unit.definition.as_ref().filter(|own| is_set(&own.id)))
    else {
        return false;
    };
    let says = |option| Application(&parent.node).options().find(option).is_some();
    let has_finalizer =
        items_at(&set.node, &["metadata", "finalizers"]).iter().any(|at| at.written() == FINALIZER);
    says("PrunePropagationPolicy=orphan")
        || says("PrunePropagationPolicy=background")
            && has_finalizer
            && unit.policy.prune == Switch::Off
}
