//! One fault, with the line to edit.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::kube::ObjectId;
use crate::repo::{File, Files, Position};
use crate::text::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    /// What is wrong and what will happen, in whole sentences.
    pub message: String,
    /// What to do, in whole sentences.
    pub help: String,
    /// The line to edit.
    pub location: Location,
    /// A few words to stand under `location`.
    pub label: String,
    /// If the change deletes the file of `location`: the line of the head that applied it.
    pub stand_in: Option<Location>,
    /// Where the value is used, if `location` is the variable that gives it.
    pub usage: Option<Location>,
    pub related: Vec<Related>,
    pub object: Option<ObjectId>,
    /// The objects of the findings that were merged into this one.
    pub other_objects: Vec<ObjectId>,
    pub units: Vec<UnitName>,
    /// What its object, or else its unit, is called where its folder is a plain unit. Waivers may
    /// use these names too, and no report shows them.
    pub plain_names: Vec<Text>,
    /// Findings of one rule with the same number are one fault, in several objects or units.
    pub fault: Option<usize>,
    /// Whether its units stand beside known clusters, and none of those applies them.
    pub is_unapplied: bool,
    /// The edit that takes its object out of the build.
    pub removal: Option<Removal>,
    /// Whether this reports a deletion that its author may well mean, and so offers a waiver.
    pub is_deletion: bool,
    /// For a deletion that waits behind a fault, until the waivers have spoken.
    pub held_up: Option<HeldUp>,
    /// Unique in a run, and stable when lines move or wording changes.
    pub fingerprint: String,
}

impl Finding {
    /// One that has yet to say anything.
    pub fn new(rule: &'static str, severity: Severity, location: Location) -> Self {
        Self {
            rule,
            severity,
            message: String::new(),
            help: String::new(),
            location,
            label: String::new(),
            stand_in: None,
            usage: None,
            related: Vec::new(),
            object: None,
            other_objects: Vec::new(),
            plain_names: Vec::new(),
            units: Vec::new(),
            fault: None,
            is_unapplied: false,
            removal: None,
            is_deletion: false,
            held_up: None,
            fingerprint: String::new(),
        }
    }
}

/// One decision of a change's author, which may delete many objects.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Removal {
    /// The file or folder that is deleted or no longer listed, or else the file that is edited.
    pub path: Text,
    /// The line of that edit.
    pub line: Option<usize>,
    /// Whether it deletes more than one object.
    pub is_shared: bool,
    /// The paths of further removals that delete the same, on other clusters.
    pub equals: Vec<Text>,
}

impl Removal {
    /// Stands in a rule's place, in a waiver for all that a removal deletes.
    pub const WAIVER: &str = "removal";
}

#[derive(Clone, Debug)]
pub struct HeldUp {
    /// The units that fail.
    pub by: Vec<UnitName>,
    /// Its severity if they did not.
    pub severity: Severity,
}

#[derive(Clone, Debug)]
pub struct Related {
    pub location: Location,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct UnitName {
    /// The cluster's entry point; `None` for a plain unit.
    pub cluster: Option<Text>,
    /// Unique in its cluster.
    pub name: Text,
}

/// A stretch of one line of a file. The file is the head's, unless the change leaves none to
/// point at.
#[derive(Clone, Debug)]
pub struct Location {
    pub file: Arc<File>,
    pub range: Range<usize>,
    /// Whether the change added or edited this line.
    pub touched: bool,
}

impl Location {
    /// Stands for the repository, where nothing in it can be pointed at.
    pub fn root(files: &Files) -> Self {
        Self { file: files.add(".", Vec::new()), range: 0..0, touched: false }
    }

    pub fn is_root(&self) -> bool {
        self.path() == "."
    }

    pub fn path(&self) -> &str {
        &self.file.path
    }

    pub fn start(&self) -> Position {
        self.file.position(self.range.start)
    }

    /// The position just past the last character.
    pub fn end(&self) -> Position {
        self.file.position(self.range.end)
    }
}

#[derive(Clone, Debug)]
pub struct Waived {
    pub finding: Finding,
    pub source: WaiverSource,
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum WaiverSource {
    Config,
    Inline,
    CommandLine,
    CommitMessage,
    PullRequest,
}
