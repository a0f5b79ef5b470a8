//! `kcheck build --flux NAMESPACE/NAME`: what Flux would apply for one Kustomization, or install for
//! one `HelmRelease/NAMESPACE/NAME`.

use super::{Error, Status, output};
use crate::analysis::{self, Options, Wanted};
use crate::fleet::{Failure, Fleet, Render, State, Unit};
use crate::kustomize::{BuildError, Documents};
use crate::repo::{Comparison, Origin, Tree};
use crate::text::{nearest, series};
use crate::yaml;

pub fn run(name: &str, comparison: &Comparison, options: &Options) -> Result<Status, Error> {
    let documents = Documents::default();
    let fleet = output::with_progress(&options.fleet.helm, || {
        analysis::head_fleet(&comparison.head, &documents, &options.fleet, Wanted::ToBuild(name))
    })?;
    let unit = choose(&fleet, name)?;
    let render = &*unit.render;
    let error = match (&render.state, render.omissions.first()) {
        (State::Failed(Failure::Build(error)), _) => error.clone(),
        (State::Failed(failure), _) => {
            BuildError::new(place_of(failure, render).or(unit.origin), failure.to_string())
        }
        (State::Partial, Some(gap)) => BuildError::new(gap.origin, &gap.reason),
        (State::Unrendered, Some(remark)) => {
            return Err(Error(format!("`{name}` cannot be built here. {}", remark.reason)));
        }
        _ => {
            render.remarks.iter().for_each(|remark| output::notice(&remark.reason));
            return output::print(manifests(unit)).map(|()| Status::Passed);
        }
    };
    output::diagnose(&error, comparison.head.files());
    Ok(Status::Failed)
}

fn choose<'a>(fleet: &'a Fleet, name: &str) -> Result<&'a Unit, Error> {
    let clusters = || fleet.clusters.iter().filter_map(|cluster| Some((cluster.name()?, cluster)));
    let found: Vec<_> =
        clusters().filter_map(|(folder, cluster)| Some((folder, cluster.unit(name)?))).collect();
    match found.as_slice() {
        [(_, unit)] => Ok(unit),
        [] => {
            let names = || {
                clusters().flat_map(|(_, cluster)| &cluster.units).map(|unit| unit.name.as_str())
            };
            let near = names()
                .find(|known| known.rsplit('/').next() == Some(name))
                .or_else(|| nearest(name, names()));
            let hint = near.map_or("`kcheck list` shows them.".to_owned(), |near| {
                format!("Did you mean `{near}`?")
            });
            Err(Error(format!("no cluster has a Kustomization `{name}`. {hint}")))
        }
        several => {
            let folders = series(several.iter().map(|(folder, _)| format!("`{folder}`")), 10);
            Err(Error(format!("`{name}` is in {folders}. Choose one with `--cluster`.")))
        }
    }
}

fn place_of(failure: &Failure, render: &Render) -> Origin {
    match failure {
        Failure::PathNotFound { origin, .. } => *origin,
        _ => render.undefined.first().map_or(Origin::NONE, |variable| variable.origin),
    }
}

fn manifests(unit: &Unit) -> String {
    let mut text = String::new();
    for object in &unit.render.objects {
        yaml::emit(&analysis::as_applied(unit, &object.node), &mut text);
        text.push_str("---\n");
    }
    text
}
