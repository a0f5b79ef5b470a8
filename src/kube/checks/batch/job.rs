//! Job: its defaults, the selector that the server makes for it, and what it keeps for good.

use super::job_spec;
use crate::kube::checks::pod;
use crate::kube::checks::toolkit::formats::{DNS_LABEL, LABEL_VALUE};
use crate::kube::checks::toolkit::{Field, Fill, Kind};
use crate::yaml::Node;

pub const KIND: Kind = Kind::new("Job").defaults(defaults).check(check).update(update);

/// The labels that the server gives a Job's pods, unless the selector is manual.
const NAME_LABELS: [&str; 2] = ["job-name", "batch.kubernetes.io/job-name"];
const UID_LABELS: [&str; 2] = ["controller-uid", "batch.kubernetes.io/controller-uid"];

/// What may change in the pod spec of a Job that has been suspended from the start.
const SCHEDULING: &[&str] = &["affinity", "nodeSelector", "schedulingGates", "tolerations"];

fn defaults(job: &mut Node) {
    let spec = job.ensure("spec");
    if spec.get("parallelism").is_none() {
        spec.default("completions", 1).set("parallelism", 1);
    }
    let replacement = spec.get("podFailurePolicy").map_or("TerminatingOrFailed", |_| "Failed");
    if !spec.get("podFailurePolicy").is_some_and(Node::is_unknown) {
        spec.default("podReplacementPolicy", replacement);
    }
    spec.default("completionMode", "NonIndexed").with("podFailurePolicy", |policy| {
        policy.each("rules", |rule| {
            rule.each("onPodConditions", |pattern| _ = pattern.default("status", "True"));
        });
    });
    pod::defaults::spec(spec.ensure("template").ensure("spec"));
}

fn check(job: Field) {
    let (name, spec) = (job.at(&["metadata", "name"]), job.get("spec"));
    job_spec::check(spec);
    let manual = spec.get("manualSelector");
    if manual.is_true() {
        pod::check_selector(spec.get("selector"), spec.get("template"));
    } else if manual.is_off() {
        generated_selector(name, spec);
    }
    if spec.get("completionMode").is("Indexed")
        && let (Some(text), Some(count @ 1..)) = (name.str(), spec.get("completions").int())
        && !DNS_LABEL.accepts(&format!("{text}-{}", count - 1))
    {
        name.fail(
            "must make a host name, of up to 63 characters and no dot, with each pod's index",
        );
    }
}

fn generated_selector(name: Field, spec: Field) {
    let labels = spec.at(&["template", "metadata", "labels"]);
    if name.str().is_some_and(|text| !LABEL_VALUE.accepts(text)) {
        name.max_bytes(63);
    }
    let selected = spec.at(&["selector", "matchLabels"]);
    for label in NAME_LABELS.into_iter().flat_map(|key| [labels.get(key), selected.get(key)]) {
        if label.is_set() && label.differs(name) {
            label.must_be("the name of the Job");
        }
    }
    for label in UID_LABELS.map(|key| labels.get(key)) {
        label.forbidden("unless `manualSelector` is true");
    }
    let selector = spec.get("selector").label_selector();
    let needs_label =
        |test: &Field| test.get("operator").is("In") || test.get("operator").is("Exists");
    let tests = selector.get("matchExpressions").items().filter(needs_label);
    let keys = selector.get("matchLabels").entries().map(|(key, _)| key);
    let mut keys = keys.chain(tests.filter_map(|test| test.get("key").str()));
    if keys.any(|key| !NAME_LABELS.contains(&key) && !UID_LABELS.contains(&key)) {
        selector.fail_with("is made by the server, unless `manualSelector` is true", "Remove it.");
    }
}

fn update(new: Field, old: Field) {
    let (new, old) = (new.get("spec"), old.get("spec"));
    let fixed = [
        "completionMode",
        "podFailurePolicy",
        "backoffLimitPerIndex",
        "managedBy",
        "successPolicy",
    ];
    new.keeps(old, &fixed).keeps(old, &["selector"]);
    if new.is_replacement() && new.get("manualSelector").is_off() {
        new.get("selector").fail_with(
            "was made by the server, and a replace would drop it",
            "Apply the Job, and do not replace it, or give it a new name.",
        );
    }
    let completions = new.get("completions");
    if new.get("completionMode").is_not("Indexed") {
        completions.immutable(old.get("completions"));
    } else if completions.differs(new.get("parallelism")) {
        completions.immutable_when(old.get("completions"), "unless it equals `parallelism`");
    }

    let (template, earlier) = (new.get("template"), old.get("template"));
    let (metadata, old_metadata) = (template.get("metadata"), earlier.get("metadata"));
    let (spec, old_spec) = (template.get("spec"), earlier.get("spec"));
    metadata.keeps_all_but(old_metadata, &["labels", "annotations"]);
    if old.get("suspend").is_off() {
        metadata.get("labels").keeps_all_but(old_metadata.get("labels"), &NAME_LABELS);
        metadata.keeps(old_metadata, &["annotations"]);
        spec.keeps_all_but(old_spec, &["serviceAccount"]);
    } else {
        spec.keeps_all_but(old_spec, &[SCHEDULING, &["serviceAccount"]].concat());
        spec.get("affinity").keeps_all_but(old_spec.get("affinity"), &["nodeAffinity"]);
    }
}
