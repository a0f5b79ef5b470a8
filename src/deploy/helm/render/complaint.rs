//! A refusal from `helm`: whether it would be the cluster's too, and what of it may be shown.

use std::sync::LazyLock;

use regex::Regex;

use super::install::Installer;
use super::manifest::Manifest;
use crate::deploy::charts::{Take, edits, without_unknowns};
use crate::deploy::helm::recipe::Stop;
use crate::kustomize::BuildError;
use crate::program::{Complaint, RunError};
use crate::repo::Origin;
use crate::text::Text;
use crate::yaml::{Node, Scalar, Tag};

const MOST_CHARACTERS: usize = 600;

impl Installer<'_> {
    /// Renders the release. Where a failure may be for want of a cluster, it makes up for that and
    /// keeps the setting that helped.
    pub fn settle(&mut self) -> Result<Manifest, Stop> {
        let complaint = match self.print(self.values(), Take::First) {
            Ok(printed) => return self.read(&printed, self.values(), Take::First),
            Err(RunError::NotRun(why)) => return Err(Stop::Unknown(why)),
            Err(RunError::Refused(complaint)) => complaint,
        };
        let is_of_schema = complaint.text.contains("specifications of the schema");
        let is_in_doubt = self.has_unknown_values()
            && (self.tests_unknown(&complaint)
                || !self.fails_alike(&without_unknowns(self.values()), &complaint));
        if is_in_doubt && is_of_schema && self.checks_schemas {
            self.checks_schemas = false;
            return self.settle();
        }
        for mut other in self.alternatives().into_iter().filter(|_| !is_of_schema) {
            if other.print(self.values(), Take::First).is_ok() {
                std::mem::swap(self, &mut other);
                return self.settle();
            }
        }
        let words = self.shown(&complaint);
        let doubt = if is_in_doubt || self.recipe.values.hidden.is_some() {
            "a value that is not known"
        } else if self.may_need_lookup(&complaint) {
            "`lookup`, which only the cluster can answer"
        } else if self.server.kube.is_none() && self.is_named_in(&complaint, "KubeVersion") {
            "the version of Kubernetes (give it with --kube-version)"
        } else {
            let mut error = BuildError::new(Origin::NONE, words);
            error.related.extend(self.refused_value(&complaint));
            return Err(Stop::Fails(error));
        };
        Err(Stop::Unknown(format!("it fails here, perhaps for want of {doubt}: {words}")))
    }

    /// The same release on clusters that have more than is known.
    fn alternatives(&self) -> Vec<Self> {
        let texts = || self.chart.files().map(|(_, text)| text);
        let asked = texts().flat_map(|text| self.server.in_doubt(text));
        // A chart that finds OpenShift renders for it, which a cluster that lacks a CRD would not.
        let asked: Vec<Text> = asked.filter(|version| !version.contains("openshift")).collect();
        let mut richer = self.clone();
        richer.server.api_versions.extend(asked);
        let mut all = Vec::from_iter((richer.server != self.server).then(|| richer.clone()));
        if self.tells_of_upgrade && texts().any(|text| calls(text, "lookup")) {
            all.push(Self { tells_of_upgrade: false, ..self.clone() });
            all.push(Self { tells_of_upgrade: false, ..richer });
        }
        all
    }

    fn fails_alike(&self, values: &Node, complaint: &Complaint) -> bool {
        // The faults against a schema come in no fixed order.
        let lines = |complaint: &Complaint| {
            let mut lines: Vec<_> = complaint.verdict().unwrap_or_default().lines().collect();
            lines.sort_unstable();
            lines.join("\n")
        };
        let other = self.print(values, Take::First);
        matches!(other, Err(RunError::Refused(other)) if lines(&other) == lines(complaint))
    }

    /// Whether the lines that lead up to the failure name a value that is not known.
    fn tests_unknown(&self, complaint: &Complaint) -> bool {
        let leaves = edits(None, self.values()).into_iter().filter_map(|leaf| leaf.new);
        let unknown = leaves.filter(|leaf| leaf.value.any_scalar(&|scalar| scalar.unknown));
        let keys: Vec<String> = unknown.map(|leaf| format!(".{}", leaf.key)).collect();
        places(&complaint.text).any(|(name, line)| {
            let lines = self.template(name).into_iter();
            let mut lines = lines.flat_map(|text| {
                text.split(|byte| *byte == b'\n').take(line).skip(line.saturating_sub(3))
            });
            lines.any(|text| keys.iter().any(|key| calls(text, key)))
        })
    }

    /// `fail` and `required` name only the outermost template, whatever it includes.
    fn may_need_lookup(&self, complaint: &Complaint) -> bool {
        let includes = |(name, line): (&str, usize)| {
            let lines = self.template(name).into_iter();
            let mut lines =
                lines.filter_map(|text| text.split(|byte| *byte == b'\n').nth(line - 1));
            lines.any(|line| calls(line, "include") || calls(line, "template"))
        };
        self.is_named_in(complaint, "lookup")
            || complaint.text.contains("execution error at")
                && places(&complaint.text).any(includes)
                && self.chart.files().any(|(_, text)| calls(text, "lookup"))
    }

    fn is_named_in(&self, complaint: &Complaint, word: &str) -> bool {
        let mut templates = places(&complaint.text).flat_map(|(name, _)| self.template(name));
        templates.any(|text| calls(text, word))
    }

    /// A template may quote a Secret's value in any form. Words that stay the same with other
    /// values in its place do not.
    fn shown(&self, complaint: &Complaint) -> String {
        let is_secret = |scalar: &Scalar| scalar.secret && scalar.tag == Tag::Str;
        let mut masked = self.values().clone();
        masked.edit_scalars(&is_secret, &|scalar| scalar.unknown = true);
        masked.edit_scalars(&|scalar| scalar.secret && scalar.tag == Tag::Int, &|scalar| {
            scalar.text = if scalar.text == "1" { "2" } else { "1" }.into()
        });
        if self.values().any_scalar(&|at| at.secret) && !self.fails_alike(&masked, complaint) {
            let place =
                places(&complaint.text).next().map(|(name, line)| format!(" at {name}:{line}"));
            let place = place.unwrap_or_default();
            return format!("`helm` fails{place}, in words that may quote a Secret");
        }
        let verdict = complaint.verdict().unwrap_or_default().trim_start_matches("Error:");
        let mut lines: Vec<&str> = verdict.lines().map(str::trim).collect();
        lines.retain(|line| !line.is_empty() && !line.starts_with("Use --debug"));
        for faults in lines.chunk_by_mut(|a, b| a.starts_with("- ") && b.starts_with("- ")) {
            faults.sort_unstable();
        }
        let text = self.stand_ins(self.values(), Take::First).restored(&lines.join(" "));
        let cut = text.floor_char_boundary(MOST_CHARACTERS);
        format!("`helm` says \"{}{}\"", &text[..cut], if cut < text.len() { "..." } else { "" })
    }

    /// The first value that a schema refuses, as Helm 4 names it.
    fn refused_value(&self, complaint: &Complaint) -> Option<(Origin, String)> {
        static FAULT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new("- at '([^']*)': (?:additional properties '([^']*)')?")
                .expect("the pattern is valid")
        });
        let origins = FAULT.captures_iter(&complaint.text).filter_map(|fault| {
            let keys = fault[1].split('/').skip(1).chain(fault.get(2).map(|key| key.as_str()));
            self.values().origin_at(&keys.collect::<Vec<_>>())
        });
        Some((origins.min()?, "the chart's schema refuses this".into()))
    }
}

/// The templates that a complaint names, each with a line from 1.
pub fn places(text: &str) -> impl Iterator<Item = (&str, usize)> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"([\w./-]+/templates/[\w./-]*\w)(?::([1-9]\d{0,6}))?")
            .expect("the pattern is valid")
    });
    PLACE.captures_iter(text).filter_map(|found| {
        let line = found.get(2).and_then(|line| line.as_str().parse().ok());
        Some((found.get(1)?.as_str(), line.unwrap_or(1)))
    })
}

/// Whether `word` stands inside one of a template's actions.
pub fn calls(template: &[u8], word: &str) -> bool {
    memchr::memmem::find_iter(template, word).any(|at| {
        let before = &template[at.saturating_sub(2000)..at];
        let [open, close] = ["{{", "}}"].map(|mark| memchr::memmem::rfind(before, mark.as_bytes()));
        open > close && !template.get(at + word.len()).is_some_and(u8::is_ascii_alphanumeric)
    })
}
