//! A unit: something that is applied as a whole.

use std::sync::Arc;

use super::{Policy, Reference, Reinstall, Render, Words};
use crate::kube::ObjectId;
use crate::repo::Origin;
use crate::text::Text;
use crate::yaml::Node;

pub struct Unit {
    /// Unique in its cluster: `namespace/name` of a Flux Kustomization, the folder of a plain unit,
    /// and `Kind/namespace/name` of any other.
    pub name: Text,
    /// The index, in its cluster, of the unit that applies this one's definition.
    pub parent: Option<usize>,
    /// Where it is defined.
    pub origin: Origin,
    /// `None` for a plain unit.
    pub definition: Option<Definition>,
    /// Names the cluster that it applies to, if that is not the one where it is defined.
    pub target: Text,
    /// The folders that it builds, as its definition writes them.
    pub folders: Vec<Text>,
    pub policy: Policy,
    pub reinstall: Option<Reinstall>,
    pub waits: Vec<Wait>,
    pub denials: Vec<Denial>,
    /// Git does not prove that it exists.
    pub is_possible: bool,
    /// The likeliest to change what it builds come first.
    pub settings: Vec<Setting>,
    pub words: &'static Words,
    pub render: Arc<Render>,
    /// What it builds without the entries that fail, if it or a unit above it does not build in the
    /// base. Git does not prove that any of this was ever applied.
    pub presumed: Option<Arc<Render>>,
}

/// The object whose deletion removes a unit, as the unit's parent rendered it.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub id: ObjectId,
    pub node: Node,
}

/// Something in the cluster without which a unit does not run, or does not become ready.
#[derive(Clone, Debug)]
pub struct Wait {
    pub on: Reference,
    pub need: Need,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// Another unit, which must be ready first.
    Dependency,
    /// The object that supplies its files.
    Source,
    /// A ConfigMap or Secret that supplies its variables or values.
    Values,
    /// An object that must be healthy for the unit to be ready.
    Health,
    /// The project that says what it may do.
    Permission,
}

/// Something that a unit does, and that its project does not allow.
#[derive(Clone, Debug)]
pub struct Denial {
    /// Completes "does not allow".
    pub what: String,
    pub origin: Origin,
    pub object: Option<ObjectId>,
    /// The project, and its list that decides.
    pub by: ObjectId,
    pub list: &'static str,
    pub list_origin: Origin,
    pub is_certain: bool,
}

/// A field of a definition that decides what its unit builds.
#[derive(Clone, Debug)]
pub struct Setting {
    pub key: &'static str,
    pub value: Node,
    pub origin: Origin,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Folder,
    Namespace,
    Variables,
    /// A list of entries that are added to the kustomization's `patches`.
    Patches,
    /// The same for `images`, which alone never take an object out of a build.
    Images,
    Other,
}

impl Unit {
    /// One that has no definition, an unknown policy, and is yet to be rendered.
    pub fn new(name: Text, origin: Origin, words: &'static Words) -> Self {
        let (parent, definition, target, folders, policy, waits, settings) = Default::default();
        let render = Render::pending();
        Self {
            name,
            parent,
            origin,
            definition,
            target,
            folders,
            policy,
            reinstall: None,
            waits,
            denials: Vec::new(),
            is_possible: false,
            settings,
            words,
            render,
            presumed: None,
        }
    }

    /// Whether anything is known to apply it.
    pub fn is_deployed(&self) -> bool {
        self.definition.is_some()
    }

    /// The id of its definition.
    pub fn id(&self) -> Option<&ObjectId> {
        self.definition.as_ref().map(|definition| &definition.id)
    }

    /// Whether both are defined alike and render the very same objects.
    pub fn is_same(&self, other: &Unit) -> bool {
        Arc::ptr_eq(&self.render, &other.render)
            && std::ptr::eq(self.presumable(), other.presumable())
            && self.definition == other.definition
            && self.denials.iter().map(|at| &at.what).eq(other.denials.iter().map(|at| &at.what))
    }

    /// Its render or, if that fails, the best guess at it.
    pub fn presumable(&self) -> &Render {
        self.presumed.as_ref().unwrap_or(&self.render)
    }

    /// Units of one cluster with the same destination apply to the same API server. Plain units
    /// may each go to a different one.
    pub fn destination(&self) -> &Text {
        if self.is_deployed() { &self.target } else { &self.name }
    }

    pub fn awaited(&self, need: Need) -> impl Iterator<Item = &Reference> {
        self.waits.iter().filter(move |wait| wait.need == need).map(|wait| &wait.on)
    }

    pub fn setting(&self, role: Role) -> Option<&Setting> {
        self.settings.iter().find(|setting| setting.role == role)
    }

    /// Its settings that `other` lacks, or has with another value.
    pub fn settings_unlike(&self, other: &Unit) -> impl Iterator<Item = &Setting> {
        self.settings.iter().filter(|ours| {
            !other
                .settings
                .iter()
                .any(|theirs| theirs.key == ours.key && theirs.value == ours.value)
        })
    }

    /// What to call it in a sentence.
    pub fn title(&self) -> String {
        let noun = self.words.noun;
        let name = self.name.strip_prefix(noun).and_then(|rest| rest.strip_prefix('/'));
        format!("{noun} `{}`", name.unwrap_or(&self.name))
    }
}
