//! What a change adds to a cluster, and which of that installs the CRD for a kind.

use super::Prerequisite;
use crate::fleet::{Cluster, Object, Unit};
use crate::kube::ObjectId;
use crate::plan::{Apply, ClusterPlan};
use crate::text::{HashMap, HashSet};

/// The charts that install an API group and are not named after it.
const CHARTS: [(&str, &str); 12] = [
    ("acid.zalan.do", "postgres-operator"),
    ("bitnami.com", "sealed-secrets"),
    ("ceph.rook.io", "rook-ceph"),
    ("dragonflydb.io", "dragonfly-operator"),
    ("elasticsearch.k8s.elastic.co", "eck-operator"),
    ("gateway.envoyproxy.io", "gateway-helm"),
    ("kafka.strimzi.io", "strimzi-kafka-operator"),
    ("monitoring.coreos.com", "kube-prometheus-stack"),
    ("monitoring.coreos.com", "prometheus-operator-crds"),
    ("postgresql.cnpg.io", "cloudnative-pg"),
    ("secrets.hashicorp.com", "vault-secrets-operator"),
    ("snapshot.storage.k8s.io", "snapshot-controller"),
];

/// What the change adds to a cluster.
pub struct Newcomers<'a> {
    pub ids: HashSet<&'a ObjectId>,
    /// By group and kind: each new CRD, or the release that renders it, with the unit that applies that.
    crds: HashMap<(&'a str, &'a str), (&'a Unit, &'a Object)>,
    /// By the name of their chart: the releases that are not rendered.
    charts: HashMap<&'a str, (&'a Unit, &'a Object)>,
}

impl<'a> Newcomers<'a> {
    pub fn new(cluster: &'a ClusterPlan<'a>) -> Self {
        let (ids, crds, charts) = Default::default();
        let mut all = Self { ids, crds, charts };
        for plan in &cluster.units {
            for object in plan.applies.iter().filter(|at| at.old.is_none()).map(|at| at.object) {
                all.ids.insert(&object.id);
                if object.id.is_helm_release() {
                    all.add_release(cluster.head, plan.unit, object);
                } else if let Some(kind) = defined_kind(object) {
                    all.crds.entry(kind).or_insert((plan.unit, object));
                }
            }
        }
        all
    }

    fn add_release(&mut self, cluster: &'a Cluster, unit: &'a Unit, release: &'a Object) {
        match cluster.unit_defined_by(&release.id).filter(|own| own.render.is_complete()) {
            Some(own) => {
                let kinds = own.render.objects.iter().filter_map(defined_kind);
                self.crds.extend(kinds.map(|kind| (kind, (unit, release))));
            }
            None => {
                let names =
                    [&["spec", "chart", "spec", "chart"][..], &["spec", "chartRef", "name"]];
                let names = names.map(|keys| release.node.text_at(keys));
                self.charts.extend(names.map(|name| (name, (unit, release))));
            }
        }
    }

    pub fn installer(&self, apply: &Apply<'a>) -> Option<Prerequisite<'a>> {
        let Object { id, node, .. } = Some(apply.object).filter(|at| at.id.group.contains('.'))?;
        let by_name = || charts_of(&id.group).find_map(|name| self.charts.get(name.as_str()));
        let &(unit, supplier) = self.crds.get(&(&id.group, &id.kind)).or_else(by_name)?;
        Some(Prerequisite {
            user: id,
            object: Some(apply.object),
            origin: node.origin_at(&["kind"]).unwrap_or(node.origin),
            what: format!("the CRD for {}", id.kind),
            is_hard: true,
            unit,
            supplier,
        })
    }
}

fn defined_kind(Object { id, node, .. }: &Object) -> Option<(&str, &str)> {
    id.is("apiextensions.k8s.io", "CustomResourceDefinition")
        .then(|| (node.text_at(&["spec", "group"]), node.text_at(&["spec", "names", "kind"])))
}

/// What the chart that installs an API group is likely to be called.
fn charts_of(group: &str) -> impl Iterator<Item = String> {
    let listed =
        CHARTS.iter().filter(move |(own, _)| *own == group).map(|(_, chart)| (*chart).to_owned());
    let words = group.rsplit('.').skip(1).filter(|_| !group.ends_with("k8s.io"));
    let suffixes = ["", "-operator", "-controller", "-crds"];
    listed.chain(words.flat_map(move |word| suffixes.map(|suffix| format!("{word}{suffix}"))))
}
