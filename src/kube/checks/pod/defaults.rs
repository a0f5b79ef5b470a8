//! What the server fills into a pod spec. Only an update can tell.

use crate::kube::checks::core::claim;
use crate::kube::checks::toolkit::Fill;
use crate::repo::Origin;
use crate::yaml::Node;

pub fn spec(spec: &mut Node) {
    spec.default("dnsPolicy", "ClusterFirst")
        .default("restartPolicy", "Always")
        .default("schedulerName", "default-scheduler")
        .default("terminationGracePeriodSeconds", 30)
        .each("containers", container)
        .each("initContainers", container)
        .each("volumes", volume)
        .ensure("securityContext");
    // The older field mirrors the newer, and so brings it back if that is removed.
    if let Some(account) = spec.get("serviceAccountName").or(spec.get("serviceAccount")).cloned() {
        spec.default("serviceAccountName", account.clone()).set("serviceAccount", account);
    }
}

pub fn template(template: &mut Node) {
    template.with("spec", spec);
}

fn container(container: &mut Node) {
    // The server drops any other restart policy of a container.
    if container
        .get("restartPolicy")
        .is_some_and(|p| !p.is_unknown() && p.as_str() != Some("Always"))
    {
        container.unset("restartPolicy");
    }
    if let Some(policy) = container.get("image").map(pull_policy) {
        container.default("imagePullPolicy", policy);
    }
    container
        .default("terminationMessagePath", "/dev/termination-log")
        .default("terminationMessagePolicy", "File")
        .each("env", |variable| _ = variable.with("valueFrom", field_reference))
        .with("livenessProbe", probe)
        .with("readinessProbe", probe)
        .with("startupProbe", probe)
        .with("lifecycle", |hooks| _ = hooks.with("postStart", handler).with("preStop", handler));
}

/// Unknown if the image is.
fn pull_policy(image: &Node) -> Node {
    if image.is_unknown() {
        return image.clone();
    }
    let text = image.as_str().unwrap_or_default();
    let (name, digest) = text.split_once('@').unwrap_or((text, ""));
    let tag = name.rsplit_once(':').map(|(_, tag)| tag).filter(|tag| !tag.contains('/'));
    // A name that the server cannot parse has no tag at all.
    let repository = name.rsplit('/').next().and_then(|last| last.split(':').next());
    let parses = !repository.is_some_and(|last| last.contains(char::is_uppercase));
    let floats = parses && tag.map_or(digest.is_empty(), |tag| tag == "latest");
    Node::string(if floats { "Always" } else { "IfNotPresent" }, Origin::NONE)
}

fn probe(probe: &mut Node) {
    probe
        .default("timeoutSeconds", 1)
        .default("periodSeconds", 10)
        .default("successThreshold", 1)
        .default("failureThreshold", 3)
        .with("grpc", |grpc| _ = grpc.default("service", ""));
    handler(probe);
}

fn handler(handler: &mut Node) {
    handler.with("httpGet", |get| _ = get.default("path", "/").default("scheme", "HTTP"));
}

fn field_reference(holder: &mut Node) {
    holder.with("fieldRef", |reference| _ = reference.default("apiVersion", "v1"));
}

fn volume(volume: &mut Node) {
    if matches!(volume.entries(), [only] if only.key == "name") {
        volume.ensure("emptyDir");
    }
    for key in ["configMap", "secret", "downwardAPI", "projected"] {
        volume.with(key, |files| _ = files.default("defaultMode", 0o644));
    }
    volume
        .with("downwardAPI", downward_files)
        .with("hostPath", |host| _ = host.default("type", ""))
        .with("projected", |projected| _ = projected.each("sources", projection))
        .with("ephemeral", |ephemeral| {
            ephemeral
                .with("volumeClaimTemplate", |claim| claim::spec_defaults(claim.ensure("spec")));
        });
}

fn projection(source: &mut Node) {
    source
        .with("downwardAPI", downward_files)
        .with("serviceAccountToken", |token| _ = token.default("expirationSeconds", 3600));
}

fn downward_files(source: &mut Node) {
    source.each("items", field_reference);
}
