//! A fleet as JSON. `docs/cli.md` describes the keys.

use serde_json::json;

use crate::fleet::{Cluster, Fleet, State, Unit};
use crate::repo::path;

pub fn write(fleet: &Fleet) -> String {
    let clusters = fleet.clusters.iter().filter_map(Cluster::name);
    let list = json!({
        "version": 1,
        "clusters": Vec::from_iter(clusters.map(|name| json!({"name": name}))),
        "units": Vec::from_iter(fleet.units_in_clusters().map(|(cluster, at)| unit(cluster, at))),
    });
    format!("{list:#}\n")
}

fn unit(cluster: &Cluster, unit: &Unit) -> serde_json::Value {
    let render = &unit.render;
    json!({
        "cluster": cluster.name(),
        "kind": unit.words.kind,
        "name": unit.name,
        "parent": cluster.parent(unit).map(|parent| &parent.name),
        "paths": Vec::from_iter(unit.folders.iter().map(|folder| path::display(folder))),
        "state": match render.state {
            State::Complete => "complete",
            State::Partial => "partial",
            State::Failed(_) => "failed",
            State::Unrendered | State::PastLimit => "unrendered",
        },
        "objects": Vec::from_iter(render.objects.iter().map(|object| object.id.to_string())),
    })
}
