//! Renders a release on one side of a change, or on both.

use rayon::prelude::*;

use super::finish::{finish, stopped};
use super::install::Installer;
use super::manifest::Manifest;
use super::noise;
use super::origins::Causes;
use crate::chart::Chart;
use crate::deploy::charts::{self, Server, Take};
use crate::deploy::helm::recipe::{Recipe, Stop};
use crate::deploy::helm::release::Action;
use crate::fleet::{Object, Remark, Render, UnusedValue};
use crate::kube::{self, Client};
use crate::repo::{Origin, Tree};
use crate::text::Text;

/// Beyond this many edits, the line at fault is found by its text alone.
const MOST_PROBES: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Only what is proved is of use.
    Check,
    /// A guess is better than nothing.
    Show,
}

type Rendered<'a> = Result<(Installer<'a>, Manifest), Stop>;

/// A release that only one side has, or that both have alike.
pub fn install(recipe: &Recipe, server: &Server, purpose: Purpose) -> Render {
    let causes = Causes::new(None, recipe, &[]);
    let installer =
        prepare(recipe, purpose).map(|at| Installer::new(recipe, at, server, Action::Install));
    let (installer, mut manifest) = match installer.and_then(settle) {
        Ok(rendered) => rendered,
        Err(stop) => return stopped(recipe, stop, &causes),
    };
    if purpose == Purpose::Check && installer.has_unknown_values() {
        noise::mark(&installer, &mut manifest);
    }
    let unused =
        if purpose == Purpose::Check { unused(None, &installer, &manifest) } else { Vec::new() };
    let mut render = finish(&installer, manifest, None, Some(&causes));
    render.attribution.unused = unused;
    render
}

/// `edited` are the changed files that either side's chart is made from.
pub fn upgrade<'a>(
    [old, new]: [&'a Recipe<'a>; 2],
    edited: &[Text],
    server: &Server,
) -> [Render; 2] {
    // source-controller packs a folder again only for a new version, or for a new spec.
    let is_stale = !edited.is_empty()
        && !new.source.is_stamped
        && old.source.spec == new.source.spec
        && old.stated_version().is_some_and(|version| Some(version) == new.stated_version());
    let mut causes = Causes::new(Some(old), new, if is_stale { &[] } else { edited });
    let unseen =
        |stop: Stop, causes: &Causes| [old, new].map(|at| stopped(at, stop.clone(), causes));
    if is_stale && old.summary() == new.summary() {
        return unseen(Stop::Unknown(STALE.into()), &Causes::new(Some(old), new, edited));
    }
    let charts = rayon::join(|| prepare(old, Purpose::Check), || prepare(new, Purpose::Check));
    let (old_chart, new_chart) = match charts {
        (_, Err(stop @ Stop::Unknown(_))) => return unseen(stop, &causes),
        (Err(Stop::Unknown(why)), Ok(_)) => {
            let why = format!("the base's cannot be rendered to compare with, since {why}");
            return unseen(Stop::Unknown(why), &causes);
        }
        (Ok(chart), Ok(_)) if is_stale => (Ok(chart.clone()), Ok(chart)),
        charts => charts,
    };
    let is_reinstall = new.release.reinstalls(&old.release).is_some();
    let action = if is_reinstall { Action::Install } else { Action::Upgrade };
    let first = old_chart.map(|chart| Installer::new(old, chart, server, action));
    let second = new_chart.map(|chart| Installer {
        is_second_revision: !is_reinstall,
        ..Installer::new(new, chart, server, action)
    });
    let (before, after) = settle_both(first, second.clone());

    let (new_side, mut after) = match (after, &before) {
        (Err(stop @ Stop::Unknown(_)), _) => return unseen(stop, &causes),
        (Ok(_), Err(stop @ Stop::Unknown(_))) => return unseen(stop.clone(), &causes),
        (Ok(rendered), _) => rendered,
        (Err(Stop::Fails(mut error)), _) => {
            if let Some(installer) = second.ok().filter(|_| error.origin.is_none()) {
                let probes = probe(&installer, &causes);
                let mended = probes.iter().position(Option::is_some);
                error.origin = mended.map_or(Origin::NONE, |at| causes.edits[at].origin());
            }
            return [as_base(old, before), stopped(new, Stop::Fails(error), &causes)];
        }
    };
    let (old_side, mut before) = match before {
        Ok(rendered) => rendered,
        failed => return [as_base(old, failed), finish(&new_side, after, None, Some(&causes))],
    };
    let unused = unused(Some(&old_side), &new_side, &after);
    noise::mark_both([&old_side, &new_side], [&mut before, &mut after]);
    let doubt = noise::doubt_lookups(&new_side, &before, &mut after);
    leave_old_crds(&before, &mut after);
    if may_draw_finding(&before, &after, server) {
        causes.probes = probe(&new_side, &causes);
    }
    let mut head = finish(&new_side, after, Some(&before), Some(&causes));
    head.attribution.unused = unused;
    let stale = is_stale.then(|| format!("The edits to the chart were not checked: {STALE}."));
    head.remarks.extend(stale.map(|reason| Remark { origin: new.source.origin, reason }));
    head.remarks.extend(doubt);
    [finish(&old_side, before, None, None), head]
}

const STALE: &str = "Flux deploys no edit to it until the `version` in its Chart.yaml changes, \
                     or the release has `reconcileStrategy: Revision`";

fn prepare(recipe: &Recipe, purpose: Purpose) -> Result<Chart, Stop> {
    let release = &recipe.release;
    let is_named = release.name().is_plain() && release.namespace().is_plain();
    match &recipe.values.hidden {
        _ if recipe.values.fault.is_some() => recipe.chart(),
        Some(why) if purpose == Purpose::Check => Err(Stop::Unknown(why.clone())),
        _ if !is_named || release.object.has_unknown_id() => {
            Err(Stop::Unknown("the release's name or namespace holds a variable".into()))
        }
        _ => recipe.chart(),
    }
}

fn settle(mut installer: Installer) -> Rendered {
    installer.settle().map(|manifest| (installer, manifest))
}

/// Both sides end with the same idea of the cluster, or what is only an idea would look changed.
fn settle_both<'a>(
    old: Result<Installer<'a>, Stop>,
    new: Result<Installer<'a>, Stop>,
) -> (Rendered<'a>, Rendered<'a>) {
    let both = rayon::join(|| old.and_then(settle), || new.and_then(settle));
    let (Ok((old, before)), Ok((new, after))) = &both else { return both };
    let mut server = old.server.clone();
    server.api_versions.extend(new.server.api_versions.iter().cloned());
    // The cluster serves whatever the base has put into it.
    let kept = noise::by_id(&after.objects);
    let lost =
        before.objects.iter().filter(|at| !kept.contains_key(&at.id) && !at.marks.is_unlisted);
    server.learn(lost);
    let tells_of_upgrade = old.tells_of_upgrade && new.tells_of_upgrade;
    if [old, new].iter().all(|at| at.server == server && at.tells_of_upgrade == tells_of_upgrade) {
        return both;
    }
    let again = |side: &Installer<'a>| {
        settle(Installer { server: server.clone(), tells_of_upgrade, ..side.clone() })
    };
    rayon::join(|| again(old), || again(new))
}

/// A changed CRD that the release may only create is not known to be what the cluster then has.
fn leave_old_crds(before: &Manifest, after: &mut Manifest) {
    let before = noise::by_id(&before.objects);
    for crd in after.objects.iter_mut().filter(|object| object.marks.is_created_once) {
        if before.get(&crd.id).is_some_and(|old| !old.has_body_of(crd)) {
            crd.marks.skip = Some(Origin::NONE);
        }
    }
}

/// The head without each edit in turn, if there is a choice of what to blame.
fn probe(installer: &Installer, causes: &Causes) -> Vec<Option<Manifest>> {
    let count = causes.edits.len();
    if count + usize::from(causes.other.is_some()) < 2 || count > MOST_PROBES {
        return Vec::new();
    }
    let undone = causes.edits.par_iter().map(|edit| edit.undone(installer.values()));
    undone.map(|values| installer.attempt(&values, Take::First)).collect()
}

/// Whether the line at fault is worth further renders.
fn may_draw_finding(before: &Manifest, after: &Manifest, server: &Server) -> bool {
    let (old, new) = (noise::by_id(&before.objects), noise::by_id(&after.objects));
    let server = kube::Server::new(server.kube, Vec::new());
    let is_faulty = |object: &Object| {
        let old = old.get(&object.id).map(|old| &old.node);
        old != Some(&object.node) && {
            let verdict = server.verdict(Client::ServerSide, old, &object.node);
            !verdict.faults.is_empty() || !verdict.dropped.is_empty()
        }
    };
    old.keys().any(|id| !new.contains_key(id))
        || after.objects.iter().filter(|object| !object.marks.is_unlisted).any(is_faulty)
}

/// The keys that the chart seems not to use, if leaving them out bears that out.
fn unused(old: Option<&Installer>, new: &Installer, manifest: &Manifest) -> Vec<UnusedValue> {
    let files = new.recipe.release.place.side.snapshot.files();
    let base = old.map(|old| (&old.chart, old.values()));
    let unused = charts::unused(&new.chart, new.values(), base, files);
    let without = |values, unused: &UnusedValue| charts::with(&values, &unused.path, None);
    let fewer = unused.iter().fold(new.values().clone(), without);
    let is_same = |other: Manifest| {
        let ours = noise::by_id(&manifest.objects);
        other.objects.len() == ours.len()
            && other
                .objects
                .iter()
                .all(|at| ours.get(&at.id).is_some_and(|our| our.node == at.node))
    };
    let is_random = || new.chart.may_be_random(&[]);
    let is_borne_out =
        || new.attempt(&fewer, Take::First).is_some_and(|at| is_same(at) || is_random());
    if unused.is_empty() || is_borne_out() { unused } else { Vec::new() }
}

fn as_base(recipe: &Recipe, rendered: Rendered) -> Render {
    match rendered {
        Ok((installer, manifest)) => finish(&installer, manifest, None, None),
        Err(stop) => stopped(recipe, stop, &Causes::new(None, recipe, &[])),
    }
}
