//! A manifest, or the reason why there is none, as the plain data of a render.

use super::complaint;
use super::install::Installer;
use super::manifest::Manifest;
use super::origins::Causes;
use crate::deploy::flux;
use crate::deploy::helm::recipe::{Recipe, Stop};
use crate::deploy::helm::source::Location;
use crate::fleet::{Failure, Object, Omission, Remark, Render, State};
use crate::kube::ObjectId;
use crate::kustomize::{BuildError, ErrorKind};
use crate::repo::Origin;
use crate::secret::follow_through_chart;
use crate::text::{HashSet, series};

/// `causes` are for the head, whose fields get their origins.
pub fn finish(
    installer: &Installer,
    mut manifest: Manifest,
    before: Option<&Manifest>,
    causes: Option<&Causes>,
) -> Render {
    let recipe = installer.recipe;
    let mut render = Render { scans: recipe.paths(), ..Render::without_objects(State::Complete) };
    if let Some(causes) = causes {
        causes.stamp(before, &mut manifest);
        let listed = manifest.objects.iter().filter(|object| !object.marks.is_unlisted);
        let kept: HashSet<_> = listed.map(|object| &object.id).collect();
        let gone = before.iter().flat_map(|at| &at.objects).filter(|at| !kept.contains(&at.id));
        let blamed =
            gone.map(|at| (at.id.clone(), causes.of_removal(&at.id, at.template.as_deref())));
        render.attribution.dropped_by = blamed.collect();
    }
    render.secrets = follow_through_chart(&mut manifest.objects, installer.values());
    if let Some(why) = &recipe.values.hidden {
        render.state = State::Partial;
        let reason =
            format!("{} was rendered without some values: {why}.", recipe.chart_in_words());
        render.omissions.push(omission(recipe, recipe.source.origin, reason));
    }
    let remarks = remarks(installer, &manifest.objects);
    let remarks = remarks.map(|reason| Remark { origin: recipe.source.origin, reason });
    Render {
        objects: manifest.objects,
        trace: manifest.trace,
        remarks: remarks.collect(),
        ..render
    }
}

fn remarks(installer: &Installer, objects: &[Object]) -> impl Iterator<Item = String> + use<> {
    let Installer { recipe, chart, .. } = installer;
    let range = match &recipe.source.location {
        Location::Published(address) if !address.is_exact() => Some(format!(
            "{} was taken at {}, the highest match at hand. The cluster may run another version.",
            recipe.chart_in_words(),
            chart.version().split('+').next().unwrap_or_default()
        )),
        _ => None,
    };
    let skipped = series(chart.skipped_schemas().map(|file| format!("`{file}`")), 3);
    let schemas = (!skipped.is_empty()).then(|| {
        format!("The values were not checked against the chart's {skipped}, which refers to another file or a host.")
    });
    let is_definition =
        |id: &&ObjectId| id.is_helm_release() || id.is(flux::GROUP, "Kustomization");
    let nested =
        series(objects.iter().map(|at| &at.id).filter(is_definition).map(ObjectId::in_words), 3);
    let nested = (!nested.is_empty())
        .then(|| format!("The chart defines {nested}. What that applies was not checked."));
    range.into_iter().chain(schemas).chain(nested)
}

pub fn stopped(recipe: &Recipe, stop: Stop, causes: &Causes) -> Render {
    let render = match stop {
        Stop::Unknown(why) => {
            let (chart, release) = (recipe.chart_in_words(), recipe.release.object.id.in_words());
            let reason = format!("{chart} of {release} was not rendered: {why}.");
            Render::unrendered(omission(recipe, causes.main(), reason))
        }
        Stop::Fails(error) => {
            let line = complaint::places(&error.message)
                .find_map(|(name, line)| causes.in_template(name, line));
            let origin = error.origin.or(line.unwrap_or(causes.main()));
            Render::failed(Failure::Build(BuildError { origin, kind: ErrorKind::Chart, ..error }))
        }
    };
    let secrets = follow_through_chart(&mut [], &recipe.values.merged);
    Render { scans: recipe.paths(), secrets, ..render }
}

fn omission(recipe: &Recipe, origin: Origin, reason: String) -> Omission {
    Omission { origin, reason, may_edit: true, recipe: recipe.summary(), paths: recipe.paths() }
}
