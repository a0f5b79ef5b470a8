//! An [`Outcome`] as text: one file for each format. Knows no single rule.
//!
//! Every function here returns text that is ready to print: it ends in a line feed, stays inside
//! its host's limits, shows no Secret's values, and leaves repository text [`inert`].

mod changes;
mod closing;
mod excerpt;
mod github;
mod gitlab;
mod human;
mod inert;
mod json;
mod markdown;
mod sarif;
#[cfg(test)]
mod tests;
mod uri;
mod wording;

pub use human::diagnostic;
pub use inert::inert;

use crate::kube::ObjectId;
use crate::outcome::{Location, Outcome};
use crate::repo::{Origin, path};
use crate::text::Text;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For a terminal, with source lines
    #[default]
    Human,
    /// Everything, for scripts
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations in GitHub Actions
    Github,
    /// Findings and the plan, for a job summary or a comment
    Markdown,
    /// A GitLab Code Quality report
    Gitlab,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum PlanFormat {
    /// For a terminal
    #[default]
    Human,
    /// For a job summary or a comment
    Markdown,
    /// For scripts
    Json,
}

#[derive(Clone, Debug)]
pub struct Options {
    /// Whether the human format uses ANSI colours.
    pub colour: bool,
    /// The columns that the human format wraps at.
    pub width: usize,
    /// Where the head's files are on the web, such as `https://github.com/o/r/blob/COMMIT`.
    /// Markdown links a place as `LINK_BASE/PATH#L1`.
    pub link_base: Option<String>,
    /// The path of the root inside its git repository. Hosts count their paths from git's top.
    pub root_prefix: Text,
    /// Whether a commit is about to be made, so that there is no message yet to hold a waiver.
    pub is_before_commit: bool,
    /// Whether the changed fields were asked for.
    pub diff: bool,
}

impl Options {
    fn path_for_host(&self, location: &Location) -> Text {
        path::join(&self.root_prefix, location.path())
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            colour: false,
            width: 100,
            link_base: None,
            root_prefix: Text::default(),
            is_before_commit: false,
            diff: false,
        }
    }
}

/// One error that is no finding, such as a failed `kcheck build`.
#[derive(Clone, Copy, Debug)]
pub struct Diagnostic<'a> {
    pub message: &'a str,
    /// [`Origin::NONE`] draws no source line.
    pub origin: Origin,
    pub help: Option<&'a str>,
    /// Other places involved, each with a label.
    pub related: &'a [(Origin, String)],
}

pub fn findings(outcome: &Outcome, format: Format, options: &Options) -> String {
    let named = if format == Format::Json { None } else { with_groups(outcome) };
    let outcome = named.as_ref().unwrap_or(outcome);
    match format {
        Format::Human => human::findings(outcome, options),
        Format::Json => json::findings(outcome),
        Format::Sarif => sarif::findings(outcome, options),
        Format::Github => github::findings(outcome, options),
        Format::Markdown => markdown::findings(outcome, options),
        Format::Gitlab => gitlab::findings(outcome, options),
    }
}

pub fn plan(outcome: &Outcome, format: PlanFormat, options: &Options) -> String {
    let named = if format == PlanFormat::Json { None } else { with_groups(outcome) };
    let outcome = named.as_ref().unwrap_or(outcome);
    match format {
        PlanFormat::Human => human::plan(outcome, options),
        PlanFormat::Markdown => markdown::plan(outcome, options),
        PlanFormat::Json => json::plan(outcome),
    }
}

/// If two kinds have one name: the outcome with their groups in the names of their objects.
fn with_groups(outcome: &Outcome) -> Option<Outcome> {
    let found = outcome.findings.iter().flat_map(|finding| &finding.object);
    let ambiguous =
        ObjectId::ambiguous_kinds(outcome.changes.iter().map(|c| &c.object).chain(found));
    let mut named = (!ambiguous.is_empty()).then(|| outcome.clone())?;
    let found = named.findings.iter_mut().flat_map(|finding| &mut finding.object);
    for id in named.changes.iter_mut().map(|change| &mut change.object).chain(found) {
        if ambiguous.contains(&id.kind) {
            *id = id.with_group();
        }
    }
    Some(named)
}
