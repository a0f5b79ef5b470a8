//! A Kustomization as the plain data of a unit.

use super::guards::GUARDS;
use super::words::WORDS;
use super::{GROUP, Kustomization};
use crate::fleet::{Need, OnRefusal, Policy, Reference, Role, Setting, Switch, Unit, Wait};
use crate::kube::{Client, split_api_version};
use crate::text::Text;
use crate::yaml::Node;

const SETTINGS: [(&str, Role); 9] = [
    ("path", Role::Folder),
    ("sourceRef", Role::Other),
    ("components", Role::Other),
    ("targetNamespace", Role::Namespace),
    ("namePrefix", Role::Other),
    ("nameSuffix", Role::Other),
    ("patches", Role::Patches),
    ("postBuild", Role::Variables),
    ("images", Role::Images),
];

impl Kustomization {
    pub(super) fn unit(&self) -> Unit {
        let name = smol_str::format_smolstr!("{}/{}", self.id.namespace, self.id.name);
        let setting = |(key, role)| {
            let value = self.field(key)?.clone();
            Some(Setting { key, value, origin: self.origin_of(key), role })
        };
        Unit {
            target: self.target(),
            policy: self.policy(),
            waits: self.waits(),
            settings: SETTINGS.into_iter().filter_map(setting).collect(),
            ..Unit::new(name, self.origin(), &WORDS)
        }
    }

    fn switch(&self, key: &str) -> Switch {
        if self.is_unknown(key) { Switch::Unknown } else { self.flag(key).into() }
    }

    fn policy(&self) -> Policy {
        let prune = self.switch("prune");
        let suspend = self.flag("suspend");
        let prune_on_removal = match self.node().text_at(&["spec", "deletionPolicy"]) {
            _ if suspend.is_some() => Switch::Off,
            _ if self.is_unknown("deletionPolicy") => Switch::Unknown,
            "Delete" | "WaitForTermination" => Switch::On(self.origin_of("deletionPolicy")),
            "" | "MirrorPrune" => prune,
            _ => Switch::Off,
        };
        let decrypts = match self.field("decryption") {
            _ if self.is_guess => Switch::Unknown,
            set => set.map(|_| self.origin_of("decryption")).into(),
        };
        Policy {
            client: Client::Flux,
            prune,
            prune_on_removal,
            force: self.switch("force"),
            decrypts,
            suspend,
            follows_commits: true,
            awaits_health: self.flag("wait"),
            needs_namespace: true,
            guards: &GUARDS,
            on_refusal: OnRefusal::Stops,
            ignore_file: Some(".sourceignore"),
            ..Policy::default()
        }
    }

    /// The Secret or ConfigMap that `spec.kubeConfig` names; empty for the local cluster.
    fn target(&self) -> Text {
        let Some(config) = self.field("kubeConfig") else { return Text::default() };
        let name =
            config.at(&["secretRef", "name"]).or_else(|| config.at(&["configMapRef", "name"]));
        let name = name.and_then(Node::text).map_or("", Text::as_str);
        smol_str::format_smolstr!("{}/{name}", self.id.namespace)
    }

    fn waits(&self) -> Vec<Wait> {
        let wait = |need| move |on| Wait { on, need };
        let dependency = |item| self.reference(item, GROUP, "Kustomization");
        let check = |item: &Node| -> Reference {
            let kind = item.text_at(&["kind"]);
            let (group, _) = split_api_version(item.text_at(&["apiVersion"]));
            self.reference(item, if kind == "Kustomization" { GROUP } else { group }, kind)
        };
        (self.source().into_iter().map(wait(Need::Source)))
            .chain(self.items("dependsOn").iter().map(dependency).map(wait(Need::Dependency)))
            .chain(self.variable_sources().map(wait(Need::Values)))
            .chain(self.items("healthChecks").iter().map(check).map(wait(Need::Health)))
            .collect()
    }
}
