//! A fleet as JSON. `docs/cli.md` describes the keys.

use serde_json::json;

use crate::fleet::{Cluster, Fleet, State, Unit};
use crate::repo::path;
use crate::secret::Secrets;

pub fn write(fleet: &Fleet, secrets: &Secrets) -> String {
    let clusters = fleet.clusters.iter().filter_map(Cluster::name);
    let list = json!({
        "version": 1,
        "clusters": Vec::from_iter(clusters.map(|name| json!({"name": name}))),
        "units": Vec::from_iter(fleet.units_in_clusters().map(|(cluster, at)| unit(cluster, at, secrets))),
    });
    format!("{list:#}\n")
}

fn unit(cluster: &Cluster, unit: &Unit, secrets: &Secrets) -> serde_json::Value {
    let render = &unit.render;
    let shown = |name: &str| {
        let mut name = name.into();
        secrets.hide_in_name(&mut name);
        name
    };
    json!({
        "cluster": cluster.name(),
        "kind": unit.words.kind,
        "name": shown(&unit.name),
        "parent": cluster.parent(unit).map(|parent| shown(&parent.name)),
        "paths": Vec::from_iter(unit.folders.iter().map(|folder| shown(path::display(folder)))),
        "state": match render.state {
            State::Complete => "complete",
            State::Partial => "partial",
            State::Failed(_) => "failed",
            State::Unrendered | State::PastLimit => "unrendered",
        },
        "objects": Vec::from_iter(render.listed().map(|object| shown(&object.id.to_string()))),
    })
}
