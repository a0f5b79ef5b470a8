//! Sync policies, options and annotations, as a unit's policy and an object's marks.

use super::application::Application;
use super::glob::{Glob, Syntax};
use super::guards::GUARDS;
use super::settings::Settings;
use super::{FINALIZER, is_set, is_true, items_at};
use crate::fleet::{Marks, Object, OnRefusal, Policy, Switch, Unit};
use crate::kube::{Client, Version};
use crate::repo::Origin;
use crate::yaml::{Entry, FieldPath, Node};

/// Options are exact strings, and any other does nothing.
#[derive(Clone, Copy)]
pub enum Options<'a> {
    /// An Application's `syncOptions`.
    Listed(&'a [Node]),
    /// An object's annotation, with commas between them.
    Annotated(Option<&'a Entry>),
}

impl Options<'_> {
    fn find(self, option: &str) -> Option<Origin> {
        match self {
            Self::Listed(items) => {
                items.iter().find(|at| at.written() == option).map(|at| at.origin)
            }
            Self::Annotated(entry) => entry.filter(|entry| lists(entry, option)).map(Entry::origin),
        }
    }

    /// Where it says that objects are not to be pruned, or deleted, without someone's word.
    fn withholds(self, verb: &str) -> Option<Origin> {
        ["false", "confirm"].into_iter().find_map(|word| self.find(&format!("{verb}={word}")))
    }

    fn client(self) -> Option<Client> {
        let replaces = self.find("Replace=true").map(|_| Client::Replace);
        replaces.or(self.find("ServerSideApply=true").map(|_| Client::ServerSide))
    }
}

fn lists(annotation: &Entry, word: &str) -> bool {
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

/// Reads the marks of one Application's objects.
pub struct Marker<'a> {
    application: Application<'a>,
    settings: &'a Settings,
}

impl<'a> Marker<'a> {
    pub fn new(application: Application<'a>, settings: &'a Settings) -> Self {
        Self { application, settings }
    }

    pub fn marks(&self, object: &Object) -> Marks {
        let annotation = |key| object.node.at(&["metadata", "annotations"])?.entry(key);
        let (own, shared) = (
            Options::Annotated(annotation("argocd.argoproj.io/sync-options")),
            self.application.options(),
        );
        let wave = annotation("argocd.argoproj.io/sync-wave").or(annotation("helm.sh/hook-weight"));
        let replaces = own.find("Replace=true").or(shared.find("Replace=true"));
        let opts_out = own.find("ServerSideApply=false").map(|_| Client::ClientSide);
        let client = replaces.map(|_| Client::Replace).or(own.client()).or(opts_out);
        let is_client_side =
            client.or(shared.client()).is_none_or(|client| client == Client::ClientSide);
        let is_crd = object.id.is("apiextensions.k8s.io", "CustomResourceDefinition");
        // These two are updated under `Replace`, and never deleted.
        let force = own.find("Force=true").filter(|_| {
            is_client_side || replaces.is_some() && !is_crd && !object.id.is("", "Namespace")
        });
        let is_binding =
            object.id.group == "rbac.authorization.k8s.io" && object.id.kind.ends_with("Binding");
        let mut marks = Marks {
            client,
            force,
            is_restored: replaces.is_none(),
            renewal: force.filter(|_| replaces.is_some()),
            // `kubectl auth reconcile` runs first, and makes a binding anew for another role.
            is_replaced: is_binding
                && replaces.is_none()
                && (is_client_side || self.settings.version < Some(Version(3, 5))),
            is_pruned_last: own.find("PruneLast=true").or(shared.find("PruneLast=true")).is_some(),
            stage: wave.and_then(|wave| wave.value.written().parse().ok()).unwrap_or(0),
            ..Marks::default()
        };
        let kept = annotation("helm.sh/resource-policy")
            .filter(|policy| lists(policy, "keep"))
            .map(Entry::origin);
        let is_stamped = annotation("argocd.argoproj.io/tracking-id").is_some()
            || !object.id.namespace.is_empty();
        marks.keep = (is_crd && !is_stamped).then_some(Origin::NONE);
        marks.keep_from_pruning = own.withholds("Prune");
        marks.keep_from_removal =
            own.withholds("Delete").or(kept).or(is_crd.then_some(Origin::NONE));
        let helm_hook =
            annotation("helm.sh/hook").filter(|hook| hook.value.written() != "crd-install");
        if let Some(hook) = annotation("argocd.argoproj.io/hook").or(helm_hook) {
            let policy = annotation("argocd.argoproj.io/hook-delete-policy")
                .or(annotation("helm.sh/hook-delete-policy"));
            mark_hook(&mut marks, hook, policy);
        }
        if self.is_excluded(object) {
            (marks.skip, marks.keep) = (Some(object.origin()), Some(Origin::NONE));
        }
        marks
    }

    /// The fields for which the live value is sent, each as the keys that lead to it.
    pub fn ignored_fields(&self, Object { id, .. }: &Object) -> Vec<FieldPath> {
        let covers = |entry: &&Node| {
            let is_unset_or =
                |key, text: &str| entry.text_at(&[key]).is_empty() || entry.text_at(&[key]) == text;
            matches(entry.text_at(&["group"]), &id.group)
                && matches(entry.text_at(&["kind"]), &id.kind)
                && is_unset_or("name", &id.name)
                && is_unset_or("namespace", &id.namespace)
        };
        let is_respected =
            self.application.options().find("RespectIgnoreDifferences=true").is_some();
        let entries = items_at(self.application.0, &["spec", "ignoreDifferences"]).iter();
        let fields = entries.filter(|_| is_respected).filter(covers).flat_map(|entry| {
            let pointers =
                items_at(entry, &["jsonPointers"]).iter().map(|at| keys(at.written(), &['/']));
            let queries = items_at(entry, &["jqPathExpressions"]).iter().map(Node::written);
            pointers.chain(queries.map(|query| {
                keys(query.split('|').next().unwrap_or_default(), &['.', '[', ']', '?', ' ', '"'])
            }))
        });
        fields.collect()
    }

    fn is_excluded(&self, Object { id, .. }: &Object) -> bool {
        self.settings.exclusions.iter().any(|entry| {
            let has = |key, text| {
                let patterns = items_at(entry, &[key]);
                patterns.is_empty()
                    || patterns.iter().any(|pattern| matches(pattern.written(), text))
            };
            has("kinds", &id.kind) && has("apiGroups", &id.group)
        })
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    Glob::new(pattern, Syntax::Loose).matches(text)
}

/// A hook is never pruned, and is deleted before or after each run.
fn mark_hook(marks: &mut Marks, hook: &Entry, deletion: Option<&Entry>) {
    const PHASE: i32 = 1 << 24;
    let runs_in = |phases: &[&str]| phases.iter().any(|phase| lists(hook, phase));
    let phase = match () {
        () if runs_in(&["PreSync", "pre-install", "pre-upgrade"]) => Some(-PHASE),
        () if runs_in(&["Sync"]) => Some(0),
        () if runs_in(&["PostSync", "post-install", "post-upgrade"]) => Some(PHASE),
        () => None,
    };
    (marks.keep_from_pruning, marks.is_replaced, marks.force) = (Some(hook.origin()), true, None);
    marks.stage = marks.stage.saturating_add(phase.unwrap_or(2 * PHASE));
    marks.skip = (phase.is_none()
        && !runs_in(&["SyncFail", "PreDelete", "PostDelete", "pre-delete", "post-delete"]))
    .then(|| hook.origin());
    let is_deleted = deletion
        .is_none_or(|policy| !["HookFailed", "hook-failed"].contains(&policy.value.written()));
    marks.renewal = phase.filter(|_| is_deleted).map(|_| hook.origin());
}

/// The keys of a path, without the indices between them.
fn keys(path: &str, separators: &[char]) -> FieldPath {
    let keys = path.split(separators).filter(|key| !key.bytes().all(|byte| byte.is_ascii_digit()));
    FieldPath::of_keys(&keys.collect::<Vec<_>>())
}
