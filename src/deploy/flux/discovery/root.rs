//! Where one cluster starts.

use super::{layout, pattern};
use crate::deploy::Side;
use crate::deploy::clusters::Start;
use crate::deploy::flux::{Kustomization, Release, SOURCE_GROUP};
use crate::deploy::operator::Instance;
use crate::deploy::options::Stated;
use crate::fleet::{Definition, EntryPoint, Remark};
use crate::kube::ObjectId;
use crate::repo::{EntryKind, Origin, path};
use crate::text::Text;
use crate::yaml::Node;

/// What installers call the root, its source and their namespace.
pub const BOOTSTRAP_NAME: &str = "flux-system";

#[derive(Clone, Debug)]
pub struct Root {
    /// The repository's folder that the root Kustomization applies.
    pub folder: Text,
    pub kustomization: Kustomization,
    /// The FluxInstance that makes the Kustomization and its source.
    pub instance: Option<Instance>,
    pub(in crate::deploy::flux) source_id: ObjectId,
    /// The root's source, where the declaration gives it.
    pub(in crate::deploy::flux) source: Option<Node>,
    /// The repository's folder that is the root of that source.
    pub(in crate::deploy::flux) source_root: Text,
    pub(in crate::deploy::flux) flux: Option<Release>,
    pub(in crate::deploy::flux) strict_gate: Option<bool>,
    /// Where the change has moved its folder, unknown to the cluster.
    pub(in crate::deploy::flux) moved_to: Option<Text>,
    pub(super) former_folder: Option<Text>,
    /// The file that defines the root Kustomization. With none, that is only a guess.
    pub(super) declaration: Option<Text>,
    /// The same file in the folders of other clusters, which still points at this one.
    pub(super) copies: Vec<(Text, Origin)>,
    /// It was worked out from the layout, not set up by `flux bootstrap` or the operator.
    pub(super) is_inferred: bool,
    pub(super) other_revision: Option<Remark>,
}

impl Root {
    /// A root Kustomization that is written in, or made from, `file`.
    pub(super) fn declared(side: Side, kustomization: Kustomization, file: &Text) -> Option<Self> {
        let source_root =
            source_root(side, &kustomization.source()?.id, &kustomization.path(), file);
        Self::within(kustomization, file, source_root)
    }

    /// The same, where the root of its source is known.
    pub(super) fn within(
        kustomization: Kustomization,
        file: &Text,
        source_root: Text,
    ) -> Option<Self> {
        let source_id = kustomization.source()?.id;
        Some(Self {
            declaration: Some(file.clone()),
            ..Self::new(kustomization, source_id, source_root)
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
        let guess =
            Kustomization::guess(Kustomization::root(BOOTSTRAP_NAME, &source_id, path, origin));
        Self {
            folder: folder.into(),
            is_inferred: true,
            ..Self::new(guess, source_id, source_root)
        }
    }

    fn new(kustomization: Kustomization, source_id: ObjectId, source_root: Text) -> Self {
        Self {
            folder: path::join(&source_root, &kustomization.path()),
            kustomization,
            instance: None,
            source_id,
            source: None,
            source_root,
            flux: None,
            strict_gate: None,
            moved_to: None,
            former_folder: None,
            declaration: None,
            copies: Vec::new(),
            is_inferred: false,
            other_revision: None,
        }
    }

    pub(super) fn is_guess(&self) -> bool {
        self.declaration.is_none()
    }

    pub(super) fn exists(&self, side: Side) -> bool {
        side.snapshot.entry(&self.folder) == Some(EntryKind::Folder)
    }

    pub(super) fn is_declared_inside(&self) -> bool {
        self.declaration.as_ref().is_some_and(|file| path::is_within(file, &self.folder))
    }

    /// Whether one of `others` is this very root, after an overlay has given it a path.
    pub(super) fn is_template_of(&self, others: &[Self]) -> bool {
        let written = |root: &Self| {
            root.instance.as_ref().map_or(root.kustomization.origin(), Instance::origin)
        };
        others.iter().any(|other| other.folder != self.folder && written(other) == written(self))
    }

    /// Takes note of a further declaration for the same folder.
    pub(super) fn absorb(&mut self, other: &Self) {
        if other.former_folder.as_ref().is_some_and(|former| *former != self.folder) {
            self.former_folder.clone_from(&other.former_folder);
        }
        let (Some(own), Some(theirs)) = (&self.declaration, &other.declaration) else { return };
        let Some(inside) = path::below(own, &self.folder) else { return };
        let is_copy = theirs.strip_suffix(inside).is_some_and(|folder| {
            path::parent(folder.trim_end_matches('/')) == path::parent(&self.folder)
        });
        if is_copy && own != theirs && !layout::is_shelved(theirs) {
            self.copies.push((theirs.clone(), other.kustomization.origin_of("path")));
        }
    }
}

impl From<Root> for Start {
    fn from(root: Root) -> Self {
        let id = &root.kustomization.id;
        let first = match &root.instance {
            Some(Instance { id, node }) => Definition { id: id.clone(), node: node.clone() },
            None => Definition { id: id.clone(), node: root.kustomization.node().clone() },
        };
        let entry = EntryPoint {
            former_folder: root.former_folder.clone(),
            declaration: root.declaration.clone().map(|file| (file, id.clone())),
            is_inferred: root.is_inferred,
            source: Some(root.source_id.clone()),
            confines_sources: root.instance.as_ref().and_then(Instance::multitenant),
            copies: root.copies.iter().map(|(_, origin)| *origin).collect(),
            other_revision: root.other_revision.clone(),
            ..EntryPoint::new(root.folder.clone())
        };
        Self { roots: vec![first], flux: Some(root), ..Self::new(entry) }
    }
}

pub(super) fn default_source() -> ObjectId {
    ObjectId::new(SOURCE_GROUP, "GitRepository", BOOTSTRAP_NAME, BOOTSTRAP_NAME)
}

/// An artifact may be made from a subfolder, and nothing in git says so. Unless the user does, it
/// is the outermost folder around `file` in which `synced` exists.
fn source_root(side: Side, source: &ObjectId, synced: &str, file: &str) -> Text {
    if let Stated::Folder(root) = side.options.source(source) {
        return root.clone();
    }
    let mut roots = std::iter::once("").chain(path::folders_above(file).rev());
    roots
        .find(|root| pattern::exists(side.snapshot, &path::join(root, synced)))
        .unwrap_or_default()
        .into()
}
