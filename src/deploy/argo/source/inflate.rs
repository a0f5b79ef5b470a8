//! Runs `helm template` for a Helm source. There is no release: what it prints is applied as any
//! other manifest is.

use std::sync::Arc;

use super::helm::Layer;
use super::{Source, failed, nothing, origins};
use crate::chart::{Address, Chart, FolderError, Job, mark_random};
use crate::deploy::argo::{is_true, items_at};
use crate::deploy::charts::{self, Server, StandIns, Take};
use crate::fleet::{Object, Render};
use crate::kube::{self, ObjectId};
use crate::kustomize::{BuildError, ErrorKind};
use crate::program::{Complaint, RunError};
use crate::repo::{Origin, path};
use crate::secret::follow_through_chart;
use crate::text::{HashMap, Text};
use crate::yaml::{self, Dialect, Node, Scalar, Tag};

/// Why a chart was not rendered, as the end of a sentence that says so.
pub(super) struct NotRendered(pub String);

fn because(why: impl std::fmt::Display) -> NotRendered {
    NotRendered(format!(": {why}."))
}

/// One chart with its values, ready for `helm`.
struct Inflation<'a> {
    source: &'a Source<'a>,
    folder: Option<&'a Text>,
    chart: Chart,
    server: Server,
    values: Node,
    flags: Vec<String>,
    /// The line that chooses the chart.
    home: Origin,
}

impl Source<'_> {
    pub(super) fn inflate(
        &self,
        folder: Option<&Text>,
        layers: &[Layer],
    ) -> Result<Render, NotRendered> {
        let (helm, home) =
            (&self.renderer.side.options.helm, self.origin_of(folder.map_or("chart", |_| "path")));
        let mut chart = match folder.map(|folder| helm.assemble(self.tree(), folder)) {
            Some(Ok(chart)) => chart,
            Some(Err(FolderError::Broken(why))) => return Ok(failed(BuildError::new(home, why))),
            Some(Err(FolderError::Unavailable(why))) => return Err(because(why)),
            None => Arc::unwrap_or_clone(helm.obtain(&self.address()?).map_err(because)?),
        };
        let mut values = Node::map(Vec::new(), home);
        for layer in layers {
            let layer = match layer {
                Layer::Known(layer) => Some(layer.clone()),
                Layer::InChart(file) => chart.document(file, Dialect::Config),
                Layer::Unknown => {
                    return Err(because("some of its values are not in this repository"));
                }
            };
            values = layer
                .filter(|layer| layer.as_map().is_some())
                .map_or(values.clone(), |layer| charts::merged(&values, &layer));
        }
        let flags = self.set_parameters(&mut values)?;
        let mut server = Server {
            kube: self.renderer.side.options.kube_version,
            api_versions: Default::default(),
        };
        for (version, kind) in kube::served_kinds(server.kube) {
            server.api_versions.extend([version.into(), format!("{version}/{kind}").into()]);
        }
        server.api_versions.extend(
            items_at(&self.node, &["helm", "apiVersions"]).iter().map(|at| at.written().into()),
        );
        server.adapt(&mut chart);
        Inflation { source: self, folder, chart, server, values, flags, home }.render()
    }

    fn address(&self) -> Result<Address, NotRendered> {
        let keys = ["repoURL", "chart", "targetRevision"];
        if keys.iter().filter_map(|key| self.node.get(key)).any(Node::is_unknown) {
            return Err(because(
                "its address is made from parameters that are not in the repository",
            ));
        }
        let [repository, name, version] = keys.map(|key| self.node.text_at(&[key]));
        // A registry is written without its scheme.
        let scheme = if repository.contains("://") { "" } else { "oci://" };
        let repository = format!("{scheme}{repository}").into();
        Ok(Address { repository, name: name.into(), version: version.into(), is_plain_http: false })
    }

    /// Puts `parameters` into the values, and gives the flags for those that only `helm` can read.
    fn set_parameters(&self, values: &mut Node) -> Result<Vec<String>, NotRendered> {
        if !items_at(&self.node, &["helm", "fileParameters"]).is_empty() {
            return Err(because("kcheck does not read `fileParameters`"));
        }
        let mut flags = Vec::new();
        for parameter in items_at(&self.node, &["helm", "parameters"]) {
            let (name, is_string) =
                (parameter.text_at(&["name"]), is_true(parameter, &["forceString"]));
            let mut value = parameter
                .get("value")
                .map_or(Node::string("", parameter.origin), |at| self.expanded(at));
            let is_list = value.written().starts_with('{');
            if !is_list && !name.contains(['[', '\\', ',', '=']) {
                if !is_string {
                    value.edit_scalars(&|scalar| !scalar.unknown, &retype);
                }
                let keys: Vec<Text> =
                    name.split('.').take(crate::limits::NESTING).map(Text::from).collect();
                *values = charts::with(values, &keys, Some(&value));
            } else if value.is_unknown() {
                return Err(because(format_args!(
                    "the value of `{name}` is not in this repository"
                )));
            } else {
                let text = if is_list {
                    value.written().into()
                } else {
                    value.written().replace(',', "\\,")
                };
                flags
                    .push(format!("--set{}={name}={text}", if is_string { "-string" } else { "" }));
            }
        }
        Ok(flags)
    }
}

/// As `--set` types a word.
fn retype(scalar: &mut Scalar) {
    let is_whole = scalar.text.parse::<i64>().is_ok_and(|number| number.to_string() == scalar.text);
    scalar.tag = match scalar.text.as_str() {
        "true" | "false" => Tag::Bool,
        "null" => Tag::Null,
        _ if is_whole => Tag::Int,
        _ => Tag::Str,
    };
}

impl Inflation<'_> {
    fn render(mut self) -> Result<Render, NotRendered> {
        let mut objects = match self.take(Take::First) {
            Ok(objects) => objects,
            Err(Stop::NotRun(why)) => return Err(because(why)),
            Err(Stop::NotYaml(error)) => return Ok(failed(error)),
            Err(Stop::Refused(complaint)) => {
                // The cluster may well have the APIs that the chart asks for.
                let asked: Vec<Text> =
                    self.chart.files().flat_map(|(_, text)| self.server.in_doubt(text)).collect();
                self.server
                    .api_versions
                    .extend(asked.into_iter().filter(|at| !at.contains("openshift")));
                match self.take(Take::First) {
                    Ok(objects) => objects,
                    Err(_) => return self.refusal(&complaint),
                }
            }
        };
        if self.has_unknowns()
            || self.chart.may_be_random(self.values.to_json().to_string().as_bytes())
        {
            let again = self.take(Take::Second).unwrap_or_default();
            let again: HashMap<&ObjectId, &Node> =
                again.iter().map(|at| (&at.id, &at.node)).collect();
            // What one take has and the other lacks may not exist, or has a name made of chance.
            objects.retain(|object| again.is_empty() || again.contains_key(&object.id));
            for object in &mut objects {
                again.get(&object.id).inspect(|again| mark_random(&mut object.node, again));
            }
        }
        origins::trace_to_values(&mut objects, self.source.tree(), self.folder, &self.values);
        let secrets = follow_through_chart(&mut objects, &self.values);
        Ok(Render { objects, secrets, ..nothing() })
    }

    fn has_unknowns(&self) -> bool {
        self.values.any_scalar(&|scalar| scalar.unknown)
    }

    fn take(&self, take: Take) -> Result<Vec<Object>, Stop> {
        let Source { node, application, renderer, .. } = self.source;
        let stand_ins = StandIns::new(
            &self.values,
            || self.chart.document("values.yaml", Dialect::Config),
            take,
        );
        let values = stand_ins.values.to_json().to_string().into_bytes();
        let or = |key, fallback: &str| {
            let text = Some(node.text_at(&["helm", key]))
                .filter(|text| !text.is_empty())
                .unwrap_or(fallback);
            // An unknown part of a name becomes a word that `helm` accepts.
            Text::from(if text.contains("${") {
                crate::template::normalize(text)
            } else {
                text.into()
            })
        };
        let switches = [("skipCrds", false, "--include-crds"), ("skipTests", true, "--skip-tests")]
            .into_iter();
        let switches = switches
            .filter(|(key, on, _)| is_true(node, &["helm", key]) == *on)
            .map(|(.., flag)| flag.into());
        let job = Job {
            release: or("releaseName", application.name()),
            namespace: or("namespace", application.namespace().map_or("default", Node::written)),
            kube_version: or("kubeVersion", &self.server.kube_version()),
            api_versions: self.server.shown_to(&self.chart, &values),
            values: vec![values],
            flags: self.flags.iter().cloned().chain(switches).collect(),
            skips_schemas: is_true(node, &["helm", "skipSchemaValidation"]) || self.has_unknowns(),
            is_second_revision: false,
            is_repeat: take == Take::Second,
        };
        let printed = renderer.side.options.helm.template(&self.chart, &job).map_err(
            |failure| match failure {
                RunError::NotRun(why) => Stop::NotRun(why),
                RunError::Refused(complaint) => Stop::Refused(complaint),
            },
        )?;
        let mut objects = Vec::new();
        for document in printed.documents() {
            let origin = self.template_start(document.source).unwrap_or(self.home);
            let nodes = yaml::load_text(document.text, origin, Dialect::Config)
                .map_err(|error| Stop::NotYaml(error.into()))?;
            for mut node in nodes
                .into_iter()
                .filter(|node| node.as_map().is_some())
                .flat_map(super::directory::unwrapped)
            {
                stand_ins.restore(&mut node);
                objects
                    .push(Object { template: Some(document.source.into()), ..Object::new(node) });
            }
        }
        Ok(objects)
    }

    /// The first line of a template, by the name that `helm` gives it, if it is in the repository.
    fn template_start(&self, name: &str) -> Option<Origin> {
        let file =
            self.source.tree().read(&path::join(self.folder?, name.split_once('/')?.1)).ok()?;
        Some(file.origin(file.line_range(1)?))
    }

    fn refusal(&self, complaint: &Complaint) -> Result<Render, NotRendered> {
        const MOST_CHARACTERS: usize = 600;
        let verdict = complaint.verdict().unwrap_or_default().trim_start_matches("Error:");
        let mut lines: Vec<&str> = verdict
            .lines()
            .map(str::trim)
            .filter(|line| !line.starts_with("Use --debug"))
            .collect();
        lines.retain(|line| !line.is_empty());
        let words = lines.join(" ");
        let words =
            format!("`helm` says \"{}\"", &words[..words.floor_char_boundary(MOST_CHARACTERS)]);
        let needs_version = self.server.kube.is_none() && words.to_lowercase().contains("kube");
        if self.has_unknowns() || needs_version {
            return Err(because(format_args!(
                "it fails here, perhaps for want of what only the cluster knows: {words}"
            )));
        }
        Ok(failed(BuildError { kind: ErrorKind::Chart, ..BuildError::new(self.home, words) }))
    }
}

enum Stop {
    NotRun(String),
    Refused(Complaint),
    NotYaml(BuildError),
}
