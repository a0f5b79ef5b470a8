//! How strictly an object is decoded, which depends on its client.

use super::schema::{Shape, StructId};
use crate::kube::Client;

/// What becomes of a field that the type does not have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UnknownFields {
    Dropped,
    Refused,
}

impl UnknownFields {
    /// For a field that reaches the server.
    pub fn of(client: Client) -> Self {
        if client.is_strict() { Self::Refused } else { Self::Dropped }
    }
}

/// The items of keyed lists that the server's own checks want distinct, whatever the client.
const DISTINCT: [&str; 12] = [
    "admissionregistration.v1.MatchCondition",
    "admissionregistration.v1.MutatingWebhook",
    "admissionregistration.v1.ValidatingWebhook",
    "core.v1.Container",
    "core.v1.PodResourceClaim",
    "core.v1.PodSchedulingGate",
    "core.v1.ResourceClaim",
    "core.v1.ServicePort",
    "core.v1.TopologySpreadConstraint",
    "core.v1.Volume",
    "core.v1.VolumeDevice",
    "core.v1.VolumeMount",
];

#[derive(Clone, Copy)]
pub struct Decoding {
    pub root: StructId,
    pub client: Client,
    pub unknown_fields: UnknownFields,
    /// It is sent as a patch, which makes one item of two with the same key.
    pub merges_repeats: bool,
}

impl Decoding {
    pub fn refuses_repeats(self, item: &Shape) -> bool {
        let is_distinct = || item.inner_struct().is_some_and(|id| DISTINCT.contains(&id.name()));
        self.client.is_server_side() || !self.merges_repeats && is_distinct()
    }
}
