//! Why a build fails, and where.

use crate::repo::Origin;
use crate::yaml::SyntaxError;

pub(super) type Result<T, E = BuildError> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct BuildError {
    pub kind: ErrorKind,
    /// Lower case, with no final stop, no location and no value of a Secret.
    pub message: String,
    pub origin: Origin,
    /// A whole sentence: a near match, or what to do.
    pub help: Option<String>,
    /// Other places involved, each with a label.
    pub related: Vec<(Origin, String)>,
    /// The entries that led to the failing kustomization, innermost first.
    pub included_from: Box<[Origin]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    /// A file does not parse, or a manifest repeats a key.
    Syntax,
    /// The patch would have worked but for this earlier sibling patch or component.
    Conflict {
        earlier: Origin,
    },
    /// A chart that a deployer renders, or its values, are at fault.
    Chart,
    Other,
}

impl BuildError {
    pub fn new(origin: Origin, message: impl Into<String>) -> Self {
        let (message, related, included_from) = (message.into(), Vec::new(), Box::default());
        Self { kind: ErrorKind::Other, message, origin, help: None, related, included_from }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(super) fn suggest(self, near: Option<impl std::fmt::Display>) -> Self {
        match near {
            Some(near) => self.help(format!("Did you mean `{near}`?")),
            None => self,
        }
    }

    /// Adds another place involved, which becomes the main one if nobody wrote that.
    pub(super) fn relate(mut self, origin: Origin, label: impl Into<String>) -> Self {
        if self.origin.is_none() {
            self.origin = origin;
        } else if !origin.is_none() && origin != self.origin {
            self.related.push((origin, label.into()));
        }
        self
    }
}

impl From<SyntaxError> for BuildError {
    fn from(SyntaxError { message, origin }: SyntaxError) -> Self {
        Self { kind: ErrorKind::Syntax, ..Self::new(origin, message) }
    }
}

pub(super) fn fail<T>(origin: Origin, message: impl Into<String>) -> Result<T> {
    Err(BuildError::new(origin, message))
}
