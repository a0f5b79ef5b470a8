//! Something needs a ConfigMap, Secret, key, claim or ServiceAccount that will not be there, or
//! checks the health of an object that will not.

mod deleted;
mod evidence;
mod unmade;

use super::neighbours::Neighbours;
use crate::rules::{Draft, Subject};
use crate::text::Text;
use crate::yaml::Node;

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    let others = Neighbours::new(subject.plan.head);
    let of_cluster =
        |at| deleted::check(subject, at).into_iter().chain(unmade::check(subject, at, &others));
    subject.plan.clusters.iter().flat_map(of_cluster).collect()
}

/// The keys of a ConfigMap or a Secret.
fn keys(object: &Node) -> impl Iterator<Item = &Text> {
    let maps = ["data", "stringData", "binaryData"].into_iter().filter_map(|key| object.get(key));
    maps.flat_map(Node::entries).map(|entry| &entry.key)
}
