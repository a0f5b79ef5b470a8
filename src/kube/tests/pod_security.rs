//! Pod Security admission, against what a real kube-apiserver answered.

use serde_json::json;

use super::replay::{self, built};
use crate::kube::pod_security::Enforcement;
use crate::kube::{ObjectId, Version};

const RECORDED_KUBE: Version = Version(1, 34);

#[test]
fn exactly_the_pods_that_the_server_forbids_have_a_violation() {
    let cases = replay::recorded("pod-security/pods");
    let mut wrong = Vec::new();
    for case in &cases {
        let namespace = built(&json!({"metadata": {"labels": case["namespace_labels"]}}));
        let (enforced, pod) =
            (Enforcement::of(&namespace, Some(RECORDED_KUBE)), built(&case["after"]));
        let found =
            enforced.map(|level| level.violations(&ObjectId::of(&pod), &pod)).unwrap_or_default();
        assert!(case["status"] == 201 || case["status"] == 403, "{}", case["message"]);
        if found.is_empty() != (case["status"] == 201) {
            wrong.push(format!("{}: {found:?} {}", replay::name(case), case["message"]));
        }
    }
    assert!(!cases.is_empty() && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn an_unknown_value_breaks_no_level() {
    let labels = json!({"pod-security.kubernetes.io/enforce": "restricted"});
    let enforced = Enforcement::of(&built(&json!({"metadata": {"labels": labels}})), None).unwrap();
    let context = json!({"allowPrivilegeEscalation": "?", "runAsNonRoot": "?", "seccompProfile": "?", "capabilities": {"drop": ["?"], "add": ["?"]}});
    let spec = json!({"hostNetwork": "?", "containers": [{"securityContext": context}, {"securityContext": "?"}]});
    let mut pod = built(&json!({"apiVersion": "v1", "kind": "Pod", "spec": spec}));
    pod.edit_scalars(&|scalar| scalar.text == "?", &|scalar| scalar.unknown = true);
    assert!(enforced.violations(&ObjectId::of(&pod), &pod).is_empty());
}
