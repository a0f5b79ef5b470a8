//! A HelmRelease as the plain data of a unit.

use std::sync::Arc;

use super::GROUP;
use super::release::{Action, Release};
use super::words::WORDS;
use crate::deploy::flux::set_metadata;
use crate::fleet::{Definition, Need, OnRefusal, Policy, Render, Switch, Unit, Wait};
use crate::kube::{Client, Version};
use crate::repo::Origin;
use crate::text::Text;
use crate::yaml::{Entry, Node};

/// `action` is `None` where git does not tell whether the release exists.
pub fn unit(release: &Release, action: Option<Action>, render: Arc<Render>) -> Unit {
    let (object, origin) = (release.object, release.object.origin());
    let suspend = release.flag(&["suspend"]);
    let policy = Policy {
        client: client(release, action),
        prune: Switch::On(Origin::NONE),
        prune_on_removal: if suspend.is_some() { Switch::Off } else { Switch::On(Origin::NONE) },
        force: Switch::Off,
        suspend,
        on_refusal: on_refusal(release, action),
        is_package: true,
        ..Policy::default()
    };
    Unit {
        parent: Some(release.holder),
        definition: Some(Definition { id: object.id.clone(), node: object.node.clone() }),
        target: target(release),
        folders: render.scans.iter().take(1).cloned().collect(),
        policy,
        waits: release.values_sources().map(|(_, on)| Wait { on, need: Need::Values }).collect(),
        render,
        ..Unit::new(release.unit_name(), origin, &WORDS)
    }
}

/// From Flux 2.8 a new release is applied server-side, and an old one as it was before.
pub fn client(release: &Release, action: Option<Action>) -> Client {
    let flux = release.place.cluster.versions.flux;
    let at_install = release.field(&["install", "serverSideApply"]).and_then(Node::as_bool);
    let is_server_side = match (release.text(&["upgrade", "serverSideApply"]), action) {
        _ if flux.is_some_and(|flux| flux < Version(2, 8)) => Some(false),
        (_, Some(Action::Install)) => at_install.or(flux.map(|_| true)),
        ("enabled", _) => Some(true),
        ("disabled", _) => Some(false),
        _ => at_install.filter(|is_on| !is_on),
    };
    let is_forced =
        action != Some(Action::Install) && release.flag(&["upgrade", "force"]).is_some();
    match is_server_side {
        Some(true) => Client::ServerSide,
        Some(false) if is_forced => Client::Replace,
        Some(false) => Client::Patch,
        None => Client::ServerSideOrPatch,
    }
}

fn on_refusal(release: &Release, action: Option<Action>) -> OnRefusal {
    let setting = |key| release.entry(&["upgrade", "remediation", key]);
    let retries = setting("retries").and_then(|entry| entry.value.as_i64()).unwrap_or(0);
    let remediates = action == Some(Action::Upgrade)
        && (retries != 0
            || release.flag(&["upgrade", "remediation", "remediateLastFailure"]).is_some())
        && release.text(&["upgrade", "strategy", "name"]) != "RetryOnFailure";
    match setting("strategy")
        .filter(|entry| remediates && entry.value.as_str() == Some("uninstall"))
    {
        Some(strategy) => OnRefusal::Uninstalls(strategy.origin()),
        None => OnRefusal::Stops,
    }
}

/// The Secret or ConfigMap that `spec.kubeConfig` names, or else where its holder applies it.
fn target(release: &Release) -> Text {
    let name = |key| release.field(&["kubeConfig", key, "name"]).and_then(Node::text);
    match name("secretRef").or(name("configMapRef")) {
        Some(name) => format!("{}/{name}", release.object.id.namespace).into(),
        None => release.holder().destination().clone(),
    }
}

/// `None` unless `unit` is a release.
pub fn with_owner_labels(unit: &Unit, object: &Node) -> Option<Node> {
    let id = unit.id().filter(|id| id.group == GROUP)?;
    let label =
        |key, value: &str| Entry::new(format!("{GROUP}/{key}"), Node::string(value, Origin::NONE));
    let mut object = object.clone();
    set_metadata(
        &mut object,
        "labels",
        &[label("name", &id.name), label("namespace", &id.namespace)],
    );
    Some(object)
}
