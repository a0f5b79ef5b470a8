//! How a build came about: what it read, matched, deleted, ignored and had to leave out.

use std::sync::{Arc, OnceLock};

use super::BuildError;
use super::review::{History, Overreach, Review};
use crate::repo::Origin;
use crate::text::Text;
use crate::yaml::Node;

#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Every path whose content, presence or absence the result depends on.
    pub reads: Vec<Read>,
    /// Each targeted patch and `images` entry, and whether it selected anything.
    pub selections: Vec<Selection>,
    /// Objects that a patch deleted, as they were then, and the `$patch: delete` that did it.
    pub deletions: Vec<(Node, Origin)>,
    /// Keys of kustomization files that had no effect.
    pub ignored_keys: Vec<IgnoredKey>,
    /// What was left out. With any gap, the result is only part of the real one.
    pub gaps: Vec<Gap>,
    /// The files that a `secretGenerator` read.
    pub secret_inputs: Vec<Origin>,
    /// The values that a replacement or a var copied out of a Secret.
    pub secret_copies: Vec<Text>,
    pub overreaches: Vec<Overreach>,
    pub lost_pins: Vec<LostPin>,
    /// A document of a `patches` entry that follows one that deletes its object.
    pub(super) after_delete: Option<Origin>,
    /// Those of the objects that were patched.
    pub(super) histories: Vec<History>,
    review: OnceLock<Arc<Review>>,
}

impl Trace {
    pub fn review(&self) -> &Review {
        self.review.get_or_init(|| Arc::new(Review::of(&self.histories)))
    }

    /// How this build fails in a kustomize older than 5.7, if it does.
    pub fn crash_before_5_7(&self) -> Option<BuildError> {
        let message = "before 5.7, kustomize crashes on a document that follows a `$patch: delete` \
                       in the same patch";
        let help = "Give each document an entry of its own under `patches`.";
        Some(BuildError::new(self.after_delete?, message).help(help))
    }

    pub(super) fn note_copy(&mut self, value: &Node) {
        let secrets = value.scalars().filter_map(Node::as_scalar).filter(|scalar| scalar.secret);
        self.secret_copies.extend(secrets.map(|scalar| scalar.text.clone()));
    }

    /// Joins the trace of another build of the same unit to this one.
    pub fn absorb(&mut self, other: Self) {
        self.append(&other);
        self.histories.extend(other.histories);
    }

    pub(super) fn append(&mut self, other: &Self) {
        self.reads.extend_from_slice(&other.reads);
        self.selections.extend_from_slice(&other.selections);
        self.deletions.extend_from_slice(&other.deletions);
        self.ignored_keys.extend_from_slice(&other.ignored_keys);
        self.gaps.extend_from_slice(&other.gaps);
        self.secret_inputs.extend_from_slice(&other.secret_inputs);
        self.secret_copies.extend_from_slice(&other.secret_copies);
        self.overreaches.extend_from_slice(&other.overreaches);
        self.after_delete = self.after_delete.or(other.after_delete);
    }
}

#[derive(Clone, Debug)]
pub struct Read {
    pub path: Text,
    /// The entry that named it or, for a kustomization file, its folder.
    /// [`Origin::NONE`] for the top kustomization.
    pub by: Origin,
}

#[derive(Clone, Debug)]
pub struct Selection {
    pub entry: Origin,
    pub is_image: bool,
    /// What it looks for, in words: "apps/v2 Deployment web", or an image name.
    pub wanted: Text,
    /// Also true where what a gap hides might have matched.
    pub matched: bool,
    /// For a miss, the closest thing that the build does have.
    pub near: Option<Text>,
}

#[derive(Clone, Debug)]
pub struct IgnoredKey {
    pub key: Text,
    pub origin: Origin,
    pub reason: IgnoredBecause,
}

#[derive(Clone, Debug)]
pub enum IgnoredBecause {
    Unknown {
        near: Option<Text>,
    },
    /// This later key of the same name wins.
    Repeated {
        winner: Origin,
    },
    /// Text that the parser never reaches, such as further documents. The sentence says why.
    Unread(&'static str),
}

#[derive(Clone, Debug)]
pub struct Gap {
    pub origin: Origin,
    /// A whole sentence, naming the flag that would close the gap if there is one.
    pub reason: String,
    /// Whether the missing part could have edited or deleted other objects, as a component or a
    /// transformer can, rather than only added its own.
    pub may_edit: bool,
    pub cause: GapCause,
}

#[derive(Clone, Debug)]
pub enum GapCause {
    /// What is at this address was not fetched.
    Remote(Text),
    /// It takes `helm`, or a plugin, to make.
    Program {
        /// All that the kustomization says of it.
        settings: Node,
        /// The files and folders that the program may read.
        paths: Vec<Text>,
    },
    /// This path is in a submodule, or comes from another source.
    Unavailable(Text),
    /// This entry fails.
    Fault(Text),
    Other,
}

/// A field of an `images` entry that is lost, since a controller's entry takes the place of it.
#[derive(Clone, Debug)]
pub struct LostPin {
    pub image: Text,
    pub key: &'static str,
    pub origin: Origin,
    /// The controller's entry.
    pub by: Origin,
}
