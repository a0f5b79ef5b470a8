//! How Argo CD treats one object, by its kind, its annotations and its Application's options.

use super::application::Application;
use super::glob::{Glob, Syntax};
use super::items_at;
use super::settings::Settings;
use super::sync::{Options, lists};
use crate::fleet::{Marks, Object};
use crate::kube::{Client, Version};
use crate::repo::Origin;
use crate::yaml::{Entry, FieldPath, Node};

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
