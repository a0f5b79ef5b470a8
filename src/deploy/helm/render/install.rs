//! One side's chart, and the runs of `helm` on it.

use std::sync::Arc;

use super::manifest::{self, Manifest};
use crate::chart::{Chart, Job, Printed};
use crate::deploy::charts::Server;
use crate::deploy::charts::{StandIns, Take};
use crate::deploy::helm::recipe::{Recipe, Stop};
use crate::deploy::helm::release::Action;
use crate::program::RunError;
use crate::yaml::{Dialect, Node};

#[derive(Clone)]
pub struct Installer<'a> {
    pub recipe: &'a Recipe<'a>,
    pub chart: Chart,
    pub server: Server,
    /// Decides which settings and hooks count.
    pub action: Action,
    /// `.Release.IsUpgrade`. It is off for an upgrade that fails without `lookup`.
    pub tells_of_upgrade: bool,
    pub is_second_revision: bool,
    pub checks_schemas: bool,
}

impl<'a> Installer<'a> {
    pub fn new(recipe: &'a Recipe<'a>, mut chart: Chart, server: &Server, action: Action) -> Self {
        server.adapt(&mut chart);
        Self {
            recipe,
            chart,
            server: server.clone(),
            action,
            tells_of_upgrade: action == Action::Upgrade,
            is_second_revision: false,
            checks_schemas: recipe
                .release
                .flag(&[action.key(), "disableSchemaValidation"])
                .is_none(),
        }
    }

    pub fn values(&self) -> &'a Node {
        &self.recipe.values.merged
    }

    pub fn has_unknown_values(&self) -> bool {
        self.values().any_scalar(&|scalar| scalar.unknown)
    }

    /// Whether a second take may differ from the first.
    pub fn may_vary(&self) -> bool {
        self.has_unknown_values()
            || self.chart.may_be_random(self.values().to_json().to_string().as_bytes())
    }

    /// A template by the name that `helm` gives it, in which a subchart goes by its alias.
    pub fn template(&self, name: &str) -> Vec<&[u8]> {
        let inside = name.split_once('/').map_or(name, |(_, inside)| inside);
        let is_meant = |file: &str| {
            Chart::own_path(file) == Chart::own_path(inside)
                && file.starts_with("charts/") == inside.starts_with("charts/")
        };
        self.chart.files().filter(|(file, _)| is_meant(file)).map(|(_, text)| text).collect()
    }

    pub fn stand_ins(&self, values: &Node, take: Take) -> StandIns {
        StandIns::new(values, || self.chart.document("values.yaml", Dialect::Config), take)
    }

    pub fn print(&self, values: &Node, take: Take) -> Result<Arc<Printed>, RunError> {
        let release = &self.recipe.release;
        let values = self.stand_ins(values, take).values.to_json().to_string().into_bytes();
        let namespace = release.namespace().value;
        let flags =
            ["--include-crds"].into_iter().chain(self.tells_of_upgrade.then_some("--is-upgrade"));
        let job = Job {
            release: release.short_name(),
            namespace: if namespace.is_empty() { "default".into() } else { namespace },
            kube_version: self.server.kube_version(),
            api_versions: self.server.shown_to(&self.chart, &values),
            values: vec![values],
            flags: flags.map(String::from).collect(),
            skips_schemas: !self.checks_schemas || take == Take::Second,
            is_second_revision: self.is_second_revision,
            is_repeat: take == Take::Second,
        };
        release.place.side.options.helm.template(&self.chart, &job)
    }

    /// With other values, or a second time. A failure is of no interest.
    pub fn attempt(&self, values: &Node, take: Take) -> Option<Manifest> {
        self.read(&*self.print(values, take).ok()?, values, take).ok()
    }

    pub fn read(&self, printed: &Printed, values: &Node, take: Take) -> Result<Manifest, Stop> {
        manifest::read(self, printed, &self.stand_ins(values, take))
    }
}
