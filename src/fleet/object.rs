//! One object that a unit applies.

use crate::kube::{Client, ObjectId};
use crate::kustomize::{AppliedPatch, Built};
use crate::repo::Origin;
use crate::text::Text;
use crate::yaml::{FieldPath, Node};

pub struct Object {
    pub id: ObjectId,
    pub node: Node,
    pub marks: Marks,
    /// The fields, without list steps, whose live values are sent in the place of its own.
    pub ignored: Vec<FieldPath>,
    /// The fields that are set when it is created and never updated, each with where that is asked.
    pub set_once: Vec<(FieldPath, Origin)>,
    /// Its name without the content hash, if it has one.
    pub unhashed_name: Option<Text>,
    /// A generator made it from files.
    pub is_generated: bool,
    pub patches: Vec<AppliedPatch>,
    /// The file of a chart that it is rendered from.
    pub template: Option<Text>,
    /// Where it is marked as encrypted with SOPS, if it is meant to be decrypted on its way.
    pub encrypted: Option<Origin>,
}

/// How its deployer treats one object, by its kind, labels and annotations.
#[derive(Clone, Copy, Debug, Default)]
pub struct Marks {
    /// How it is applied, if not as the rest of its unit is.
    pub client: Option<Client>,
    /// It is never pruned, if the live object says so.
    pub keep: Option<Origin>,
    /// The same mark, where it stands beside one that may have kept it from the live object.
    pub keep_if_applied: Option<Origin>,
    /// The same, where that holds only when it leaves the build, or only when its unit is deleted.
    pub keep_from_pruning: Option<Origin>,
    pub keep_from_removal: Option<Origin>,
    /// It is pruned only once all else has been applied.
    pub is_pruned_last: bool,
    /// Git does not prove that it exists.
    pub is_possible: bool,
    /// It is never applied.
    pub skip: Option<Origin>,
    /// It is deleted and created again if the server refuses to update it.
    pub force: Option<Origin>,
    /// If force cannot create it again, the old version is put back.
    pub is_restored: bool,
    /// It is deleted and created again each time that its unit runs, changed or not.
    pub renewal: Option<Origin>,
    /// It is created, but never updated.
    pub is_created_once: bool,
    /// It is deleted and created again rather than updated, so nothing in it is immutable.
    pub is_replaced: bool,
    /// It is applied beside its unit's objects, as a hook is, and is never pruned.
    pub is_unlisted: bool,
    /// If it stays encrypted, it stops its unit rather than being applied as ciphertext.
    pub halts_if_encrypted: bool,
    /// Earlier stages are applied first.
    pub stage: i32,
}

impl Object {
    pub fn new(node: Node) -> Self {
        let (marks, unhashed_name, is_generated, patches, encrypted) = Default::default();
        Self {
            id: ObjectId::of(&node),
            node,
            marks,
            ignored: Vec::new(),
            set_once: Vec::new(),
            unhashed_name,
            is_generated,
            patches,
            template: None,
            encrypted,
        }
    }

    /// Whether the two differ in their metadata at most.
    pub fn has_body_of(&self, other: &Self) -> bool {
        let is_in = |ours: &Self, theirs: &Self| {
            let mut fields = ours.node.entries().iter().filter(|field| field.key != "metadata");
            fields.all(|field| theirs.node.get(&field.key) == Some(&field.value))
        };
        is_in(self, other) && is_in(other, self)
    }

    /// The line that names it.
    pub fn origin(&self) -> Origin {
        self.node.origin_at(&["metadata", "name"]).unwrap_or(self.node.origin)
    }

    pub fn halts_without_decryption(&self) -> bool {
        self.encrypted.is_some() && self.marks.halts_if_encrypted
    }

    /// Whether its name or namespace holds a value that only the cluster knows.
    pub fn has_unknown_id(&self) -> bool {
        let is_unknown = |key| self.node.at(&["metadata", key]).is_some_and(Node::is_unknown);
        is_unknown("name") || is_unknown("namespace")
    }
}

impl From<Built> for Object {
    fn from(Built { node, unhashed_name, patches, generator_inputs, .. }: Built) -> Self {
        let is_generated = !generator_inputs.is_empty();
        Self { unhashed_name, is_generated, patches, ..Self::new(node) }
    }
}
