//! `kcheck build DIR`: the output and exit status of `kustomize build DIR`.

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::ArgAction;

use super::options::BuilderOptions;
use super::{Error, Status, output};
use crate::chart::{self, Helm};
use crate::kustomize::{self, Builder, Built, Documents, HelmOptions};
use crate::repo::{Disk, Files};
use crate::text::HashSet;
use crate::yaml;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    /// The folder with the kustomization file [default: the current folder]
    #[arg(value_name = "DIR")]
    pub dir: Option<PathBuf>,
    /// Which files a kustomization may name
    #[arg(long, value_name = "RULE", value_enum, default_value_t, conflicts_with = "unit", help_heading = BUILDING)]
    load_restrictor: LoadRestrictor,
    /// Write to this file or, if it is a folder, to one file for each object
    #[arg(short, long, value_name = "PATH", conflicts_with = "unit")]
    output: Option<PathBuf>,
    #[command(flatten)]
    pub builder: BuilderOptions,
    /// The helm program [default: helm]
    #[arg(long, value_name = "PATH", conflicts_with = "unit", help_heading = BUILDING)]
    helm_command: Option<PathBuf>,
    /// The Kubernetes version that charts see
    #[arg(long, value_name = "VERSION", conflicts_with = "unit", help_heading = BUILDING)]
    helm_kube_version: Option<String>,
    /// An API version that charts see; repeatable
    #[arg(long, value_name = "VERSION", conflicts_with = "unit", help_heading = BUILDING)]
    helm_api_versions: Vec<String>,
    // kustomize has deprecated these two.
    #[arg(long, hide = true, value_parser = ["legacy", "none"])]
    reorder: Option<String>,
    #[arg(long, hide = true)]
    enable_managedby_label: bool,
    // These permit what a build here never does, so scripts that pass them work until it matters.
    #[arg(long, hide = true, action = ArgAction::Count)]
    #[arg(aliases = ["enable-alpha-plugins", "network", "as-current-user", "helm-debug", "stack-trace"])]
    enable_exec: u8,
}

const BUILDING: &str = "Building";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
enum LoadRestrictor {
    /// Only those in or below its folder
    #[default]
    #[value(name = "LoadRestrictionsRootOnly")]
    RootOnly,
    /// Any
    #[value(name = "LoadRestrictionsNone")]
    None,
}

pub fn run(args: &Args) -> Result<Status, Error> {
    let dir = args.dir.as_deref().unwrap_or(Path::new("."));
    let folder = Disk::path_of(fs::canonicalize(dir).as_deref().unwrap_or(dir));
    // The process is about to end, and freeing large documents would only delay that.
    let (files, documents) = (Files::default(), ManuallyDrop::new(Documents::default()));
    let disk = Disk::new(&files, Some(Disk::path_of(&env::current_dir()?)));
    let options = args.options();
    let helm = options.helm.program.clone();
    let builder = Builder::new(&disk, &documents, options);
    let may_wait = args.builder.fetch || args.builder.enable_helm;
    let build = if may_wait {
        output::with_progress(&helm, || builder.build(&folder))
    } else {
        builder.build(&folder)
    };
    match (&build.result, &args.output) {
        (Ok(objects), None) => output::print(render(objects))?,
        (Ok(objects), Some(folder)) if folder.is_dir() => write_each(objects, folder)?,
        (Ok(objects), Some(file)) => write(file, objects)?,
        (Err(error), _) => {
            output::diagnose(error, &files);
            return Ok(Status::Failed);
        }
    }
    Ok(Status::Passed)
}

impl Args {
    fn options(&self) -> kustomize::Options {
        let charts = self.builder.chart_options(None);
        kustomize::Options {
            chart_refusal: None,
            restrict_loads: self.load_restrictor == LoadRestrictor::RootOnly,
            tolerate_gaps: false,
            tolerate_faults: false,
            fetch: self.builder.fetch,
            hosts: charts.hosts.clone(),
            enable_helm: self.builder.enable_helm,
            helm: HelmOptions {
                program: Helm::new(chart::Options { command: self.helm_command.clone(), ..charts }),
                kube_version: self.helm_kube_version.clone(),
                api_versions: self.helm_api_versions.clone(),
            },
            keep_order: self.reorder.as_deref() == Some("none"),
            label_as_managed: self.enable_managedby_label,
        }
    }
}

fn render(objects: &[Built]) -> String {
    let mut text = String::new();
    for object in objects {
        if !text.is_empty() {
            text.push_str("---\n");
        }
        yaml::emit(&object.node, &mut text);
    }
    text
}

fn write(file: &Path, objects: &[Built]) -> Result<(), Error> {
    fs::write(file, render(objects))
        .map_err(|error| Error(format!("cannot write {}: {error}", file.display())))
}

/// Files are named `group_version_kind_name.yaml`, after the namespace if there are several.
fn write_each(objects: &[Built], folder: &Path) -> Result<(), Error> {
    let namespaces: HashSet<_> = objects.iter().filter_map(Built::effective_namespace).collect();
    objects.iter().try_for_each(|object| {
        let namespace =
            object.effective_namespace().filter(|_| namespaces.len() > 1).unwrap_or_default();
        let text = |keys| object.node.text_at(keys);
        let parts =
            [&namespace, text(&["apiVersion"]), text(&["kind"]), text(&["metadata", "name"])];
        let name = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("_");
        write(
            &folder.join(name.to_lowercase().replace(['/', '\\', '\0'], "_") + ".yaml"),
            std::slice::from_ref(object),
        )
    })
}
