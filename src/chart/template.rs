//! `helm template`, with no environment, plugins, network or files but the chart's.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, thread};

use super::{Chart, Helm};
use crate::program::{RunError, digest, run};
use crate::text::Text;

/// Everything but the chart that decides what is rendered.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// Left to `flags` if empty.
    pub release: Text,
    /// These two are helm's own if empty.
    pub namespace: Text,
    pub kube_version: Text,
    pub api_versions: Vec<Text>,
    /// The contents of values files, the weakest first.
    pub values: Vec<Vec<u8>>,
    /// Each is `--name` or `--name=value`, and no name comes from the repository.
    pub flags: Vec<String>,
    pub skips_schemas: bool,
    /// `.Release.Revision` is 2, and not 1.
    pub is_second_revision: bool,
    /// Run it a second time, in another time zone. What differs from the first is random.
    pub is_repeat: bool,
}

/// What `helm template` printed.
#[derive(Debug)]
pub struct Printed {
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Document<'a> {
    /// Such as `app/templates/claim.yaml` or `app/charts/db/crds/all.yaml`.
    pub source: &'a str,
    pub text: &'a str,
}

/// helm runs the deepest templates first, and all of a chart's share one `.Release`.
const SECOND_REVISION: &str = r#"{{- $_ := set .Release "Revision" 2 -}}"#;

impl Helm {
    /// Equal jobs share one process. A refusal is helm's verdict on the chart and its values, and
    /// its text may quote a value.
    pub fn template(&self, chart: &Chart, job: &Job) -> Result<Arc<Printed>, RunError> {
        let key = digest(format!("{:?} {job:?}", chart.digest()));
        self.shared.renders.get_or(key, || {
            let activity = format!("Rendering {} {}", chart.name(), chart.version());
            let render = || self.during(activity.clone(), || self.render(chart, job));
            let is_foreign = |failure: &RunError| {
                matches!(failure, RunError::Refused(at) if !at.verdict().is_some_and(is_about_chart))
            };
            let printed = render().or_else(|failure| match is_foreign(&failure) && self.finds_real_program() {
                true => render(),
                false => Err(failure),
            });
            printed.map_err(|failure| match is_foreign(&failure) {
                true => RunError::NotRun(failure.to_string()),
                false => failure,
            })
        })
    }

    fn render(&self, chart: &Chart, job: &Job) -> Result<Arc<Printed>, RunError> {
        if job.is_repeat && chart.reads_universal_time() {
            thread::sleep(Duration::from_secs(1));
        }
        let scratch = tempfile::tempdir()?;
        let (scratch, copy) = (scratch.path(), Path::new("chart"));
        chart.write(&scratch.join(copy), !job.skips_schemas)?;
        if job.is_second_revision {
            let depth = chart.files().map(|(path, _)| path.matches('/').count()).max();
            let folder = copy.join("templates").join("z/".repeat(depth.unwrap_or(0)));
            fs::create_dir_all(scratch.join(&folder))?;
            fs::write(scratch.join(folder).join("revision.yaml"), SECOND_REVISION)?;
        }
        let mut helm = self.command(scratch);
        helm.env_clear().env("HOME", scratch.join("home")).arg("template");
        helm.envs(self.options.search_path.iter().map(|path| ("PATH", path)));
        helm.env("TZ", if job.is_repeat { "Pacific/Chatham" } else { "UTC" });
        for (index, content) in job.values.iter().enumerate() {
            fs::write(scratch.join(format!("values-{index}.yaml")), content)?;
            helm.arg(format!("--values=values-{index}.yaml"));
        }
        let settings = [("namespace", &job.namespace), ("kube-version", &job.kube_version)];
        let versions = job.api_versions.iter().map(|version| ("api-versions", version));
        for (name, value) in settings.into_iter().chain(versions) {
            helm.args((!value.is_empty()).then(|| format!("--{name}={value}")));
        }
        let release = Some(job.release.as_str()).filter(|name| !name.is_empty());
        let printed = run(helm.args(&job.flags).arg("--").args(release).arg("./chart"))?;
        Ok(Arc::new(Printed { text: String::from_utf8_lossy(&printed).into_owned() }))
    }
}

/// As opposed to the words of a wrapper script, of a `helm` that is too old, or on how it is called.
fn is_about_chart(verdict: &str) -> bool {
    let others = ["Error: unknown ", "Error: failed to parse values-"];
    verdict.starts_with("Error:") && !others.iter().any(|start| verdict.starts_with(start))
}

impl Printed {
    /// A file under `crds/` is named only above its first document.
    pub fn documents(&self) -> Vec<Document<'_>> {
        let mut source = "";
        let pieces = self.text.strip_prefix("---").unwrap_or(&self.text).split("\n---");
        let mut start = if self.text.starts_with("---") { "---".len() } else { 0 };
        let mut documents = Vec::new();
        for piece in pieces {
            // With the line break that ends it, which a block scalar keeps.
            let text = &self.text[start..self.text.len().min(start + piece.len() + 1)];
            start += piece.len() + "\n---".len();
            if let Some(named) = piece.strip_prefix("\n# Source: ") {
                source = named.lines().next().unwrap_or_default();
            }
            documents.push(Document { source, text });
        }
        documents
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_document_knows_its_file() {
        let text =
            "---\n# Source: a/crds/x.yaml\na: 1\n---\nb: |\n  ---\n---\n# Source: a/t.yaml\nc: 3\n";
        let printed = Printed { text: text.into() };
        let documents = printed.documents();
        let sources: Vec<_> = documents.iter().map(|document| document.source).collect();
        assert_eq!(sources, ["a/crds/x.yaml", "a/crds/x.yaml", "a/t.yaml"]);
        assert_eq!(documents[1].text, "\nb: |\n  ---\n");
    }
}
