//! Where one cluster starts.

use serde_json::json;

use crate::deploy::Side;
use crate::deploy::clusters::Start;
use crate::deploy::flux::{GROUP, Kustomization, SOURCE_GROUP};
use crate::deploy::options::Stated;
use crate::fleet::{Definition, EntryPoint};
use crate::kube::{ObjectId, Version};
use crate::repo::{EntryKind, Origin, path};
use crate::text::Text;
use crate::yaml::Node;

#[derive(Clone, Debug)]
pub struct Root {
    /// The repository's folder that the root Kustomization applies.
    pub folder: Text,
    pub kustomization: Kustomization,
    pub source_id: ObjectId,
    /// The root's source, where the declaration gives it.
    pub(in crate::deploy::flux) source: Option<Node>,
    /// The repository's folder that is the root of that source.
    pub(in crate::deploy::flux) source_root: Text,
    pub(in crate::deploy::flux) flux: Option<Version>,
    pub(in crate::deploy::flux) strict_gate: Option<bool>,
    /// The file that defines the root Kustomization. With none, that is only a guess.
    pub(super) declaration: Option<Text>,
    /// It was worked out from the layout, not set up by `flux bootstrap` or the operator.
    pub is_inferred: bool,
}

impl Root {
    /// The entry point of a root Kustomization that is written in, or made from, `file`.
    pub(super) fn declared(side: Side, root: Kustomization, file: &Text) -> Option<Self> {
        let source_id = root.source()?.id;
        let source_root = source_root(side, &source_id, &root.path(), file);
        Some(Self {
            folder: path::join(&source_root, &root.path()),
            kustomization: root,
            source_id,
            source: None,
            source_root,
            flux: None,
            strict_gate: None,
            declaration: Some(file.clone()),
            is_inferred: false,
        })
    }

    /// A cluster that syncs `folder` as `flux bootstrap` would have set it up.
    pub(super) fn guessed(
        folder: &str,
        source_id: ObjectId,
        source_root: Text,
        origin: Origin,
    ) -> Self {
        let path = path::below(folder, &source_root).unwrap_or(folder);
        let root = root_kustomization("flux-system", &source_id, path, origin);
        Self {
            folder: folder.into(),
            kustomization: Kustomization::guess(root),
            source_id,
            source: None,
            source_root,
            flux: None,
            strict_gate: None,
            declaration: None,
            is_inferred: true,
        }
    }

    pub fn is_guess(&self) -> bool {
        self.declaration.is_none()
    }

    /// Whether one file declares both, even if it has since been pointed at another folder.
    pub fn has_declaration_of(&self, other: &Self) -> bool {
        self.declaration.is_some()
            && (&self.declaration, &self.kustomization.id)
                == (&other.declaration, &other.kustomization.id)
    }
}

impl From<Root> for Start {
    fn from(root: Root) -> Self {
        let (id, node) = (root.kustomization.id.clone(), root.kustomization.node().clone());
        let entry = EntryPoint {
            declaration: root.declaration.clone().map(|file| (file, id.clone())),
            is_inferred: root.is_inferred,
            source: Some(root.source_id.clone()),
            ..EntryPoint::new(root.folder.clone())
        };
        Self {
            entry,
            roots: vec![Definition { id, node }],
            survivors: Vec::new(),
            holdovers: Vec::new(),
            flux: Some(root),
        }
    }
}

pub(super) fn default_source() -> ObjectId {
    ObjectId::new(SOURCE_GROUP, "GitRepository", "flux-system", "flux-system")
}

/// The Kustomization that `flux bootstrap` and the operator make, in its source's namespace.
pub(super) fn root_kustomization(
    name: &str,
    source: &ObjectId,
    path: &str,
    origin: Origin,
) -> Node {
    let object = json!({
        "apiVersion": format!("{GROUP}/v1"),
        "kind": "Kustomization",
        "metadata": {"name": name, "namespace": source.namespace},
        "spec": {
            "interval": "10m",
            "path": path,
            "prune": true,
            "sourceRef": {"kind": source.kind, "name": source.name},
        },
    });
    Node::from_json(&object, origin)
}

/// An artifact may be made from a subfolder, and nothing in git says so. Unless the user does, it
/// is the outermost folder around `file` in which `synced` exists.
pub(super) fn source_root(side: Side, source: &ObjectId, synced: &str, file: &str) -> Text {
    if let Stated::Folder(root) = side.options.source(source) {
        return root.clone();
    }
    let mut roots = std::iter::once("").chain(path::folders_above(file).rev());
    let has_synced =
        |root: &&str| side.snapshot.entry(&path::join(root, synced)) == Some(EntryKind::Folder);
    roots.find(has_synced).unwrap_or_default().into()
}
