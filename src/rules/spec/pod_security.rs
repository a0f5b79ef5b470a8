//! A pod template does not meet the level that its Namespace enforces.

use crate::fleet::{Cluster, Object, Unit};
use crate::kube::pod_security::{Enforcement, pod_template};
use crate::plan::ClusterPlan;
use crate::rules::{Draft, Subject};
use crate::text::{HashMap, HashSet, Text, series};
use crate::yaml::FieldPath;

/// By destination and name.
type Namespace<'a> = (&'a Text, &'a Text);

pub fn check<'a>(subject: &Subject<'a>) -> Vec<Draft<'a>> {
    subject.plan.clusters.iter().flat_map(drafts).collect()
}

fn drafts<'a>(plan: &'a ClusterPlan<'a>) -> Vec<Draft<'a>> {
    let changed = || {
        let applies =
            plan.units.iter().flat_map(|plan| plan.applies.iter().map(|apply| (plan.unit, apply)));
        applies
            .filter(|(_, apply)| apply.differs() && !apply.fails())
            .map(|(unit, apply)| (unit, apply.object))
    };
    let relabelled: HashSet<Namespace> = changed()
        .filter(|(_, object)| enforcement(plan.head, object).is_some())
        .map(|(unit, object)| (unit.destination(), &object.id.name))
        .collect();
    let home = |(unit, object): &(&'a Unit, &'a Object)| (unit.destination(), &object.id.namespace);
    let has_pods = |(_, object): &(&Unit, &Object)| pod_template(&object.id).is_some();
    let mut workloads: Vec<_> =
        changed().filter(has_pods).filter(|it| !relabelled.contains(&home(it))).collect();
    if !relabelled.is_empty() {
        workloads.extend(
            plan.head.objects().filter(has_pods).filter(|it| relabelled.contains(&home(it))),
        );
    }
    if workloads.is_empty() {
        return Vec::new();
    }
    let enforced: HashMap<Namespace, Enforcement> = (plan.head.objects())
        .filter_map(|(unit, object)| Some((enforcement(plan.head, object)?, unit, object)))
        .map(|(level, unit, object)| ((unit.destination(), &object.id.name), level))
        .collect();
    workloads.iter().filter_map(|it| draft(plan.head, *it, enforced.get(&home(it))?)).collect()
}

fn enforcement(cluster: &Cluster, object: &Object) -> Option<Enforcement> {
    let is_applied = object.id.is("", "Namespace") && object.marks.skip.is_none();
    is_applied.then(|| Enforcement::of(&object.node, cluster.versions.kube))?
}

fn draft<'a>(
    cluster: &'a Cluster,
    (unit, object): (&'a Unit, &Object),
    enforced: &Enforcement,
) -> Option<Draft<'a>> {
    const MOST_NAMED: usize = 4;
    let violations = enforced.violations(&object.id, &object.node);
    let (first, others) = violations
        .split_first()
        .filter(|_| unit.render.is_exact() && object.marks.skip.is_none())?;
    let depth = pod_template(&object.id)?.len() + 1;
    let causes = violations.iter().map(|fault| {
        let within_pod = FieldPath(fault.field.0.iter().skip(depth).cloned().collect());
        format!("`{within_pod}` {}", fault.problem)
    });
    let effect = match object.id.is("", "Pod") {
        true => "The API server refuses to create it.",
        false => "It is applied with no error, but none of its new pods can be created.",
    };
    let (level, namespace) = (enforced.level(), &object.id.namespace);
    let message = format!(
        "{} does not meet the {level} level that its Namespace enforces: {}. {effect}",
        object.id.in_words(),
        series(causes, MOST_NAMED)
    );
    let elsewhere = others.iter().filter(|fault| fault.origin != first.origin);
    let draft = Draft::new(cluster, unit, message)
        .at(first.origin.or(object.origin()), "not allowed")
        .related(enforced.origin, format!("enforces {level}"))
        .all_related(elsewhere.take(MOST_NAMED - 1).map(|fault| (fault.origin, "not allowed".into())))
        .help(format!(
            "Mend the pod's spec. If it needs these rights, move it out of `{namespace}`, to a Namespace with a laxer level."
        ));
    Some(draft.about(object.id.clone()))
}
