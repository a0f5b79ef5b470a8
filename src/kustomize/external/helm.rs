//! `helmCharts`, rendered by the real `helm` from a copy in a temporary folder.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::program::{Failure, cached, run};
use crate::kustomize::GapCause;
use crate::kustomize::config::{HelmChart, HelmGlobals, Setting};
use crate::kustomize::context::{Context, Missing};
use crate::kustomize::error::{BuildError, Result, fail};
use crate::kustomize::manifest::Manifests;
use crate::kustomize::object::Resource;
use crate::kustomize::patch::merge_values;
use crate::limits;
use crate::repo::{Located, ReadError, path, read_regular};
use crate::yaml::{Dialect, Node, Source, emit};

/// What the command line says about helm.
#[derive(Clone, Debug, Default)]
pub struct HelmOptions {
    /// The program, if it is not `helm`.
    pub command: Option<PathBuf>,
    /// These two replace each chart's own.
    pub kube_version: Option<String>,
    pub api_versions: Vec<String>,
}

/// Why a chart gives no objects.
enum Stop {
    /// Its inputs are wrong.
    Error(BuildError),
    /// Nothing in the repository is at fault.
    Unavailable(Failure),
    /// One of its files is in a gap.
    Gap,
}

impl From<BuildError> for Stop {
    fn from(error: BuildError) -> Self {
        Self::Error(error)
    }
}

impl From<std::io::Error> for Stop {
    fn from(error: std::io::Error) -> Self {
        Self::Unavailable(error.into())
    }
}

pub fn inflate(
    chart: &HelmChart,
    globals: &HelmGlobals,
    cx: &mut Context<'_>,
) -> Result<Vec<Resource>> {
    let not_rendered = |why: String| {
        BuildError::new(chart.origin, format!("the chart `{}` was not rendered{why}", chart.name))
    };
    let gap = if cx.shared.options.enable_helm {
        match tempfile::tempdir()
            .map_err(Stop::from)
            .and_then(|scratch| Job { chart, scratch: scratch.path(), cx }.render(globals))
        {
            Ok(resources) => return Ok(resources),
            Err(Stop::Gap) => return Ok(Vec::new()),
            Err(Stop::Error(error)) => return Err(error),
            Err(Stop::Unavailable(failure)) => not_rendered(format!(": {failure}")),
        }
    } else {
        not_rendered(String::new()).help("Pass --enable-helm to run `helm` for it.")
    };
    cx.gap(gap, Missing::Objects, GapCause::Program).map(|()| Vec::new())
}

struct Job<'j, 'a> {
    chart: &'j HelmChart,
    scratch: &'j Path,
    cx: &'j mut Context<'a>,
}

impl Job<'_, '_> {
    fn render(&mut self, globals: &HelmGlobals) -> Result<Vec<Resource>, Stop> {
        let chart = self.chart;
        if chart.name.is_empty() {
            return Err(BuildError::new(chart.origin, "a chart needs a `name`").into());
        }
        let (folder, own_values) = self.obtain(globals)?;
        let mut values = vec![self.values(&folder, own_values.as_ref())?];
        for path in &chart.additional_values_files {
            values.push(self.read(path)?);
        }
        let mut helm = self.helm("template");
        for (index, content) in values.iter().enumerate() {
            let name = format!("values-{index}.yaml");
            fs::write(self.scratch.join(&name), content)?;
            helm.args(["--values", &name]);
        }
        helm.args(self.flags())
            .arg("--")
            .args(Some(&*chart.release_name).filter(|name| !name.is_empty()))
            .arg(folder);
        let printed = run(&mut helm, TIME_LIMIT).map_err(|failure| match failure {
            Failure::Refused(_) => BuildError::new(
                chart.origin,
                format!("the chart `{}` does not render: {failure}", chart.name),
            )
            .into(),
            Failure::NotRun(_) => Stop::Unavailable(failure),
        })?;
        let manifests =
            Manifests::parse(&Source::text(&String::from_utf8_lossy(&printed), chart.origin))?;
        let mut resources: Vec<Resource> =
            manifests.objects.iter().cloned().map(Resource::new).collect();
        resources.iter_mut().for_each(|resource| resource.bookkeeping.is_from_chart = true);
        Ok(resources)
    }

    /// `configHome` is not used: it lies in the repository, and helm runs the plugins it finds there.
    fn helm(&self, verb: &str) -> Command {
        let program = self.cx.shared.options.helm.command.as_deref().unwrap_or(Path::new("helm"));
        let is_path = program.components().count() > 1;
        let mut helm = Command::new(
            std::path::absolute(program).ok().filter(|_| is_path).unwrap_or_else(|| program.into()),
        );
        for name in ["HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME"] {
            helm.env(name, self.scratch.join(name));
        }
        helm.current_dir(self.scratch).arg(verb);
        helm
    }

    fn flags(&self) -> Vec<String> {
        let (chart, options) = (self.chart, &self.cx.shared.options.helm);
        let own_versions = chart
            .api_versions
            .iter()
            .map(|version| &**version)
            .filter(|_| options.api_versions.is_empty());
        let versions = options.api_versions.iter().map(String::as_str).chain(own_versions);
        let valued = [
            ("namespace", &*chart.namespace),
            ("name-template", &chart.name_template),
            ("kube-version", options.kube_version.as_deref().unwrap_or(&chart.kube_version)),
        ];
        let switches = [
            ("--generate-name", chart.release_name.is_empty()),
            ("--include-crds", chart.include_crds),
            ("--skip-tests", chart.skip_tests),
            ("--no-hooks", chart.skip_hooks),
            ("--devel", chart.devel),
        ];
        (valued.into_iter().chain(versions.map(|version| ("api-versions", version))))
            .filter(|(_, value)| !value.is_empty())
            .map(|(flag, value)| format!("--{flag}={value}"))
            .chain(switches.into_iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| flag.into()))
            .collect()
    }

    /// The chart on disk and, if it comes from the repository, the path of its values there.
    fn obtain(&mut self, globals: &HelmGlobals) -> Result<(PathBuf, Option<Setting>), Stop> {
        let HelmChart { name, version, repo, .. } = self.chart;
        let versioned = if version.is_empty() || repo.is_empty() {
            String::new()
        } else {
            format!("{name}-{version}/")
        };
        let written = format!("{}/{versioned}{name}", globals.chart_home());
        let local = path::join(&self.cx.running.folder.path, &written);
        self.cx.note_read(local.clone(), name.origin)?;
        match self.cx.locate(&local) {
            Ok(Located::Folder(local)) => {
                // Without a release name, helm takes one from the name of the folder.
                let copy = self.scratch.join("chart").join(path::file_name(&local));
                self.copy(&local, &copy, 0)?;
                Ok((copy, Some(name.derive(written + "/values.yaml"))))
            }
            _ if !repo.is_empty() => {
                Ok((self.pull().map_err(Stop::Unavailable)?.join(path::file_name(name)), None))
            }
            Err(cause @ ReadError::Unavailable(_)) => {
                Err(Stop::Unavailable(Failure::NotRun(format!("`{written}` {cause}"))))
            }
            _ => Err(BuildError::new(
                name.origin,
                format!("there is no chart at `{written}`, and no `repo` to pull it from"),
            )
            .into()),
        }
    }

    fn copy(&mut self, from: &str, to: &Path, depth: usize) -> Result<(), Stop> {
        let origin = self.chart.name.origin;
        crate::kustomize::budget::check_depth(depth, origin)?;
        fs::create_dir_all(to)?;
        for name in self.cx.tree().names(from) {
            let (source, target) = (path::join(from, &name), to.join(&*name));
            self.cx.note_read(source.clone(), origin)?;
            match self.cx.locate(&source).and_then(|_| self.cx.tree().read(&source)) {
                Ok(file) => {
                    self.cx.budget.spend(file.bytes().len() / 64, origin)?;
                    fs::write(target, file.bytes())?;
                }
                Err(ReadError::IsFolder) => self.copy(&source, &target, depth + 1)?,
                Err(cause) => {
                    return Err(
                        BuildError::new(origin, format!("the chart's `{name}` {cause}")).into()
                    );
                }
            }
        }
        Ok(())
    }

    /// The folder that holds the pulled chart. Only an exact version is kept for later runs.
    fn pull(&self) -> Result<PathBuf, Failure> {
        let HelmChart { name, version, repo, devel, .. } = self.chart;
        let pull = |into: &Path| {
            let mut helm = self.helm("pull");
            helm.args(["--untar", "--untardir"])
                .arg(into)
                .args([format!("--version={version}"), format!("--devel={devel}")]);
            match repo.starts_with("oci://") {
                true => helm.arg("--").arg(format!("{}/{name}", repo.trim_end_matches('/'))),
                false => helm.arg(format!("--repo={repo}")).args(["--", name]),
            };
            run(&mut helm, TIME_LIMIT).map(drop)
        };
        let numbers = version.trim_start_matches('v').split(['-', '+']).next().unwrap_or_default();
        if numbers.split('.').map(|number| number.parse::<u64>().is_ok()).eq([true; 3])
            && !version.contains(' ')
        {
            return cached(&[repo, name, version], pull);
        }
        let folder = self.scratch.join("pulled");
        pull(&folder).map(|()| folder)
    }

    fn read(&mut self, path: &Setting) -> Result<Vec<u8>, Stop> {
        Ok(self.cx.file_or(path, Missing::Objects)?.ok_or(Stop::Gap)?.bytes().to_vec())
    }

    /// `valuesFile`, or else the chart's own values, combined with `valuesInline`.
    fn values(&mut self, folder: &Path, own: Option<&Setting>) -> Result<Vec<u8>, Stop> {
        let chart = self.chart;
        let inline = Node::map(chart.values_inline.entries.clone(), chart.origin);
        let way = match &*chart.values_merge {
            "" => "override",
            way @ ("override" | "merge" | "replace") => way,
            _ => {
                return Err(BuildError::new(
                    chart.values_merge.origin,
                    "this must be merge, override or replace",
                )
                .into());
            }
        };
        let mut merged = inline.clone();
        if inline.is_vacant() || way != "replace" {
            let content = match Some(&chart.values_file).filter(|path| !path.is_empty()).or(own) {
                Some(path) => self.read(path)?,
                None => read_regular(&folder.join("values.yaml")).or_else(|cause| {
                    fail(chart.origin, format!("the chart's values.yaml {cause}"))
                })?,
            };
            if inline.is_vacant() {
                return Ok(content);
            }
            let text = String::from_utf8_lossy(&content);
            let loaded = Source::text(&text, chart.values_file.origin.or(chart.origin))
                .first(Dialect::Manifest);
            let Some(file) = loaded.map_err(BuildError::from)?.documents.pop() else {
                let error = BuildError::new(
                    chart.origin,
                    "kustomize cannot merge `valuesInline` into an empty values file",
                );
                return Err(error.help("Set `valuesMerge: replace`.").into());
            };
            let (base, top) = if way == "merge" { (&inline, &file) } else { (&file, &inline) };
            merged = merge_values(base, top, self.cx)?;
        }
        let mut text = String::new();
        emit(&merged, &mut text);
        Ok(text.into())
    }
}

const TIME_LIMIT: Duration = Duration::from_secs(limits::PROGRAM_SECONDS);
