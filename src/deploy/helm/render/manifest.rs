//! What `helm` printed to objects: post-rendered, sorted into hooks, CRDs and the rest, and marked.

use super::install::Installer;
use crate::chart::{Chart, Printed};
use crate::deploy::charts::StandIns;
use crate::deploy::flux::set_metadata;
use crate::deploy::helm::recipe::Stop;
use crate::deploy::helm::release::{Action, Release};
use crate::deploy::helm::unit::client;
use crate::deploy::unknown;
use crate::fleet::{Marks, Object};
use crate::kube::{self, Client, Scope, Version};
use crate::kustomize::{self, BuildError, Trace};
use crate::repo::Origin;
use crate::text::{HashMap, HashSet, Text};
use crate::yaml::{Node, Source};

pub struct Manifest {
    pub objects: Vec<Object>,
    /// What the post-renderers matched.
    pub trace: Trace,
}

/// An object, with the chart's file that it is from.
type Sourced = (Node, Text);

/// Whatever the chart wrote has the origin of the line that chooses the chart.
pub fn read(
    installer: &Installer,
    printed: &Printed,
    stand_ins: &StandIns,
) -> Result<Manifest, Stop> {
    let (release, home) = (&installer.recipe.release, installer.recipe.source.origin);
    let (mut main, mut hooks, mut crds) = (Vec::new(), Vec::new(), Vec::new());
    for document in printed.documents() {
        let inside = document.source.split_once('/').map_or("", |(_, inside)| inside);
        let is_crd = Chart::own_path(inside).starts_with("crds/");
        let objects = match kustomize::objects_in(&Source::text(document.text, home)) {
            Ok(objects) => objects,
            // A hook may leave its name to the server.
            Err(_) if is_crd || document.text.contains(HOOK) => continue,
            Err(error) => return Err(failure(installer, error, Some(document.source))),
        };
        for node in objects.iter() {
            let list = if is_crd {
                &mut crds
            } else if is_hook(node) {
                &mut hooks
            } else {
                &mut main
            };
            list.push((node.clone(), Text::new(document.source)));
        }
    }
    let flux = release.place.cluster.versions.flux;
    let edits_hooks = flux.is_none_or(|flux| flux >= Version(2, 9))
        && release.text(&["postRenderStrategy"]) != "nohooks";
    let together = (edits_hooks && !hooks.is_empty())
        .then(|| post_render(installer, [&main[..], &hooks].concat()).ok());
    let (edited, trace) = match together.flatten() {
        Some(edited) => edited,
        None => {
            post_render(installer, main).map(|(main, trace)| ([main, hooks].concat(), trace))?
        }
    };

    let has_variables = release.object.node.any_scalar(&|scalar| scalar.unknown);
    let mut objects = Vec::new();
    let marked = edited.into_iter().map(|sourced| (marks(installer, &sourced.0), sourced));
    for (marks, (mut node, template)) in
        marked.chain(crds.into_iter().map(|at| (Some(crd_marks(installer)), at)))
    {
        let Some(marks) = marks else { continue };
        stand_ins.restore(&mut node);
        // These come through keys and patches, which have no stand-ins.
        unknown::mark(&mut node, &|scalar| has_variables && unknown::is_placeholder(scalar));
        objects.push(Object { marks, template: Some(template), ..placed(node, release, home) });
    }
    objects.sort_by_key(|object| object.marks.is_unlisted);
    let mut seen = HashSet::default();
    objects.retain(|object| seen.insert(object.id.clone()));
    Ok(Manifest { objects, trace })
}

const HOOK: &str = "helm.sh/hook";

fn annotation<'n>(node: &'n Node, key: &str) -> &'n str {
    node.text_at(&["metadata", "annotations", key])
}

fn is_hook(node: &Node) -> bool {
    !annotation(node, HOOK).is_empty()
}

/// Everything passes through kustomize, even where there is nothing to edit.
fn post_render(
    installer: &Installer,
    sourced: Vec<Sourced>,
) -> Result<(Vec<Sourced>, Trace), Stop> {
    let release = &installer.recipe.release;
    let tree = release.place.side.snapshot;
    let stages: Vec<&Node> = release
        .items(&["postRenderers"])
        .iter()
        .filter_map(|stage| stage.get("kustomize"))
        .collect();
    let nodes = sourced.iter().map(|(node, _)| node.clone()).collect();
    let build = kustomize::edit_objects(tree, nodes, &stages);
    let built = build.result.map_err(|error| {
        let fails_alone = |(node, _): &&Sourced| {
            kustomize::edit_objects(tree, vec![node.clone()], &[]).result.is_err()
        };
        failure(installer, error, sourced.iter().find(fails_alone).map(|(_, file)| file.as_str()))
    })?;
    let key = |node: &Node| kube::ObjectId::of(node);
    let templates: HashMap<_, _> = sourced.iter().map(|(node, file)| (key(node), file)).collect();
    let finish = |built: kustomize::Built| {
        let mut node = built.node;
        let template = templates.get(&key(&node)).map_or(Text::default(), |file| (*file).clone());
        for map in ["labels", "annotations"] {
            let common = release.field(&["commonMetadata", map]);
            set_metadata(&mut node, map, common.map_or(&[], Node::entries));
        }
        (node, template)
    };
    Ok((built.into_iter().map(finish).collect(), build.trace))
}

fn failure(installer: &Installer, error: BuildError, template: Option<&str>) -> Stop {
    let Installer { recipe, .. } = installer;
    let from = template.map(|template| format!(" of {template}")).unwrap_or_default();
    let message = format!("the output{from} passes through kustomize, where {}", error.message);
    let is_unknown = |node: &Node| node.any_scalar(&|scalar| scalar.unknown);
    if recipe.values.hidden.is_some()
        || recipe.release.items(&["postRenderers"]).iter().any(is_unknown)
    {
        return Stop::Unknown(format!("{message}, perhaps for want of a value that is not known"));
    }
    let origin = if error.origin == recipe.source.origin { Origin::NONE } else { error.origin };
    Stop::Fails(BuildError { message, origin, related: Vec::new(), ..error })
}

/// `None` for a hook that does not run.
fn marks(installer: &Installer, node: &Node) -> Option<Marks> {
    let (release, action) = (&installer.recipe.release, installer.action.key());
    if !is_hook(node) {
        let is_kept =
            annotation(node, "helm.sh/resource-policy").trim().eq_ignore_ascii_case("keep");
        let keep = node.origin_at(&["metadata", "annotations", "helm.sh/resource-policy"]);
        return Some(Marks { keep: keep.filter(|_| is_kept), ..Marks::default() });
    }
    let runs = |event: &str| match event.trim() {
        "test" | "test-success" => release.flag(&["test", "enable"]).is_some(),
        event => event.ends_with(action) && release.flag(&[action, "disableHooks"]).is_none(),
    };
    let marks = Marks { is_unlisted: true, is_replaced: true, ..Marks::default() };
    annotation(node, HOOK).split(',').any(runs).then_some(marks)
}

fn crd_marks(installer: &Installer) -> Marks {
    let (release, action) = (&installer.recipe.release, installer.action);
    let policy = release.entry(&[action.key(), "crds"]);
    let is_skipped = action == Action::Install && release.flag(&["install", "skipCRDs"]).is_some();
    let marks = Marks { is_unlisted: true, ..Marks::default() };
    let is_server_side = client(release, Some(action)) == Client::ServerSide;
    match release.text(&[action.key(), "crds"]) {
        "CreateReplace" => marks,
        "Skip" => Marks { skip: policy.map(|entry| entry.origin()), ..marks },
        _ if is_skipped => Marks { skip: Some(release.object.origin()), ..marks },
        _ => Marks { is_created_once: !is_server_side, ..marks },
    }
}

/// An object that names no namespace gets the release's, if its kind has namespaces.
fn placed(mut node: Node, release: &Release, home: Origin) -> Object {
    let id = kube::ObjectId::of(&node);
    let namespace = release.namespace().value;
    let scope = kube::built_in_scope(&id.group, &id.kind);
    if id.namespace.is_empty()
        && !namespace.is_empty()
        && scope == Some(Scope::Namespaced)
        && let Some(metadata) = node.get_mut("metadata").and_then(Node::as_map_mut)
    {
        metadata.set("namespace", Node::string(namespace.clone(), home));
    }
    let mut object = Object::new(node);
    match scope {
        Some(Scope::Cluster) => object.id.namespace = Text::default(),
        // Where its CRD is known, the plan has the last word.
        None if id.namespace.is_empty() && !id.kind.starts_with("Cluster") => {
            object.id.namespace = namespace
        }
        _ => {}
    }
    object
}
