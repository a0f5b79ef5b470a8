//! Which releases of Kubernetes serve which API versions.

use super::schema::Resource;
use crate::kube::{FaultKind, NotServed, Scope, Version, split_api_version};
use crate::text::nearest;

/// The release that the schemas and checks follow.
pub const NEWEST: Version = Version(1, 34);
const OLDEST_SUPPORTED: Version = Version(1, 32);

/// Groups that gain no kinds, so that an unknown one there is a mistake and not a novelty.
const SETTLED_GROUPS: &[&str] =
    &["", "apps", "autoscaling", "batch", "extensions", "policy", "rbac.authorization.k8s.io"];

/// An API version, its kinds (none for all of the group's), and the minor release that removed it.
const REMOVED: &[(&str, &[&str], u32)] = &[
    ("admissionregistration.k8s.io/v1beta1", WEBHOOKS, 22),
    ("apiextensions.k8s.io/v1beta1", &[], 22),
    ("apiregistration.k8s.io/v1beta1", &[], 22),
    ("apps/v1beta1", &[], 16),
    ("apps/v1beta2", &[], 16),
    ("autoscaling/v2beta1", &[], 25),
    ("autoscaling/v2beta2", &[], 26),
    ("batch/v1beta1", &["CronJob"], 25),
    ("batch/v2alpha1", &["CronJob"], 21),
    ("certificates.k8s.io/v1beta1", &["CertificateSigningRequest"], 22),
    ("coordination.k8s.io/v1beta1", &["Lease"], 22),
    ("discovery.k8s.io/v1beta1", &[], 25),
    ("events.k8s.io/v1beta1", &[], 25),
    ("extensions/v1beta1", &["DaemonSet", "Deployment", "NetworkPolicy", "ReplicaSet"], 16),
    ("extensions/v1beta1", &["PodSecurityPolicy"], 16),
    ("extensions/v1beta1", &["Ingress"], 22),
    ("flowcontrol.apiserver.k8s.io/v1beta1", &[], 26),
    ("flowcontrol.apiserver.k8s.io/v1beta2", &[], 29),
    ("flowcontrol.apiserver.k8s.io/v1beta3", &[], 32),
    ("networking.k8s.io/v1beta1", &["Ingress", "IngressClass"], 22),
    ("node.k8s.io/v1beta1", &[], 25),
    ("policy/v1beta1", &["PodDisruptionBudget", "PodSecurityPolicy"], 25),
    ("rbac.authorization.k8s.io/v1beta1", &[], 22),
    ("scheduling.k8s.io/v1beta1", &["PriorityClass"], 22),
    ("storage.k8s.io/v1beta1", &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment"], 22),
    ("storage.k8s.io/v1beta1", &["CSIStorageCapacity"], 27),
];

/// Likewise, the release that first served a current version, where that is after 1.16.
const ADDED: &[(&str, &[&str], u32)] = &[
    ("admissionregistration.k8s.io/v1", POLICIES, 30),
    ("autoscaling/v2", &[], 23),
    ("batch/v1", &["CronJob"], 21),
    ("certificates.k8s.io/v1", &[], 19),
    ("discovery.k8s.io/v1", &[], 21),
    ("events.k8s.io/v1", &[], 19),
    ("flowcontrol.apiserver.k8s.io/v1", &[], 29),
    ("networking.k8s.io/v1", &["Ingress", "IngressClass"], 19),
    ("networking.k8s.io/v1", &["IPAddress", "ServiceCIDR"], 33),
    ("node.k8s.io/v1", &[], 20),
    ("policy/v1", &[], 21),
    ("resource.k8s.io/v1", &[], 34),
    ("storage.k8s.io/v1", &["CSINode"], 17),
    ("storage.k8s.io/v1", &["CSIDriver"], 18),
    ("storage.k8s.io/v1", &["CSIStorageCapacity"], 24),
    ("storage.k8s.io/v1", &["VolumeAttributesClass"], 34),
];

const WEBHOOKS: &[&str] = &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];
const POLICIES: &[&str] = &["ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"];

pub enum Lookup {
    Served(&'static Resource),
    Refused(Unserved),
    /// Kubernetes' own, but of another release or switched off by default.
    NoSchema,
    /// Not built in.
    Foreign,
}

pub struct Unserved {
    pub kind: FaultKind,
    /// The field to edit.
    pub key: &'static str,
    pub problem: String,
    pub advice: Option<String>,
}

/// Whether Kubernetes itself has the group. That of a CRD has a dot.
pub fn is_built_in(group: &str) -> bool {
    !group.contains('.') || Resource::all().iter().any(|resource| resource.group == group)
}

/// Each `apiVersion` and `kind` that a cluster of release `kube` serves.
pub fn served_kinds(kube: Option<Version>) -> impl Iterator<Item = (&'static str, &'static str)> {
    let kube = kube.unwrap_or(NEWEST);
    let current = Resource::all().iter().map(|resource| (resource.api_version, resource.kind));
    let current =
        current.filter(move |(version, kind)| release(ADDED, version, kind) <= Some(kube));
    let old = REMOVED.iter().filter(move |(.., minor)| kube < Version(1, *minor));
    current.chain(old.flat_map(|(version, kinds, _)| {
        let of_group = Resource::all().iter().filter(|at| at.group == split_api_version(version).0);
        let all = of_group.map(|resource| resource.kind).filter(|_| kinds.is_empty());
        kinds.iter().copied().chain(all).map(|kind| (*version, kind))
    }))
}

pub fn scope(group: &str, kind: &str) -> Option<Scope> {
    let found = Resource::of_kind(kind).iter().find(|r| r.group == group || group == "extensions");
    found.map(|resource| resource.scope)
}

pub fn groups_of(kind: &str) -> impl Iterator<Item = &str> {
    Resource::of_kind(kind).iter().map(|resource| resource.group)
}

/// How a cluster of release `kube` answers to this `apiVersion` and `kind`.
pub fn look_up(kube: Option<Version>, api_version: &str, kind: &str) -> Lookup {
    let (group, version) = split_api_version(api_version);
    let namesakes = Resource::of_kind(kind);
    let not_served = |removed_in: Option<Version>, certain, problem| {
        let current = namesakes.iter().rfind(|r| r.group == group).or(namesakes.last());
        let replacement = current.map(|r| r.api_version).filter(|&current| current != api_version);
        let not_served = NotServed {
            replacement: replacement.map(Into::into),
            removed_in: removed_in.map(|release| ("Kubernetes", release)),
            certain,
        };
        let advice = replacement.map(|current| format!("Use `apiVersion: {current}`."));
        let kind = FaultKind::NotServed(not_served);
        Lookup::Refused(Unserved { kind, key: "apiVersion", problem, advice })
    };

    if let Some(resource) = namesakes.iter().find(|r| r.api_version == api_version) {
        return match kube.and_then(|kube| release(ADDED, api_version, kind).filter(|&v| kube < v)) {
            Some(added) => not_served(None, true, format!("needs Kubernetes {added} for {kind}")),
            None => Lookup::Served(resource),
        };
    }
    if let Some(removed) = release(REMOVED, api_version, kind) {
        let problem = format!("is `{api_version}`, from which Kubernetes {removed} removed {kind}");
        return match kube {
            Some(kube) if kube < removed => Lookup::NoSchema,
            _ => not_served(Some(removed), kube.is_some() || removed <= OLDEST_SUPPORTED, problem),
        };
    }
    if group == "kustomize.config.k8s.io" {
        let problem = "is that of a file for kustomize, which no server serves".into();
        let advice = Some("Build the folder with kustomize, or leave this file out.".into());
        return Lookup::Refused(Unserved {
            kind: FaultKind::Malformed,
            key: "apiVersion",
            problem,
            advice,
        });
    }
    // The group of a CRD has a dot.
    let is_built_in = !group.contains('.') || Resource::all().iter().any(|r| r.group == group);
    if !is_built_in {
        return Lookup::Foreign;
    }
    let is_newer = kube.is_some_and(|kube| kube > NEWEST);
    let is_preview = version.contains("alpha") || version.contains("beta");
    if let Some(current) = namesakes.iter().find(|r| r.group == group) {
        // A recent kind may still have its previews, and any kind may gain one of a later version.
        let is_recent = release(ADDED, current.api_version, kind) >= Some(Version(1, 30));
        if is_newer || is_preview && (is_recent || !version.starts_with("v1")) {
            return Lookup::NoSchema;
        }
    }
    if !namesakes.is_empty() {
        return not_served(None, true, format!("is not one that Kubernetes serves {kind} at"));
    }
    let siblings = Resource::all().iter().filter(|r| r.group == group).map(|r| r.kind);
    let advice = nearest(kind, siblings).map(|meant| format!("Write `{meant}`."));
    let is_served = Resource::all().iter().any(|r| r.api_version == api_version);
    if is_served && (advice.is_some() || SETTLED_GROUPS.contains(&group) && !is_newer) {
        let problem = format!("is not one of the kinds of `{api_version}`");
        let kind = FaultKind::Malformed;
        return Lookup::Refused(Unserved { kind, key: "kind", problem, advice });
    }
    Lookup::Foreign
}

fn release(table: &[(&str, &[&str], u32)], api_version: &str, kind: &str) -> Option<Version> {
    let covers = |kinds: &[&str]| kinds.is_empty() || kinds.contains(&kind);
    let row = table.iter().find(|(version, kinds, _)| *version == api_version && covers(kinds));
    row.map(|(_, _, minor)| Version(1, *minor))
}
