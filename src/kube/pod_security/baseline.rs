//! The baseline level: nothing that reaches into the node.

use super::{Pod, is_given};
use crate::kube::checks::toolkit::Field;

const CAPABILITIES: [&str; 13] = [
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "NET_BIND_SERVICE",
    "SETFCAP",
    "SETGID",
    "SETPCAP",
    "SETUID",
    "SYS_CHROOT",
];

/// Each with the minor release that first allowed it.
const SYSCTLS: [(&str, u32); 12] = [
    ("kernel.shm_rmid_forced", 0),
    ("net.ipv4.ip_local_port_range", 0),
    ("net.ipv4.ip_unprivileged_port_start", 0),
    ("net.ipv4.ping_group_range", 0),
    ("net.ipv4.tcp_syncookies", 0),
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
];

const SELINUX_TYPES: [(&str, u32); 5] = [
    ("", 0),
    ("container_t", 0),
    ("container_init_t", 0),
    ("container_kvm_t", 0),
    ("container_engine_t", 31),
];

const HANDLERS: [&[&str]; 5] = [
    &["livenessProbe"],
    &["readinessProbe"],
    &["startupProbe"],
    &["lifecycle", "postStart"],
    &["lifecycle", "preStop"],
];

pub fn check(pod: Pod) {
    for key in ["hostNetwork", "hostPID", "hostIPC"] {
        not_true(pod.spec.get(key));
    }
    for path in pod.spec.get("volumes").items().map(|volume| volume.get("hostPath")) {
        if is_given(path) {
            path.fail("must not be set");
        }
    }
    for sysctl in pod.context().get("sysctls").items() {
        among(sysctl.get("name"), &SYSCTLS, pod, "a safe sysctl");
    }
    for (key, profile) in pod.metadata.get("annotations").entries() {
        let is_confined =
            |text: &str| matches!(text, "" | "runtime/default") || text.starts_with("localhost/");
        if key.starts_with("container.apparmor.security.beta.kubernetes.io/")
            && profile.str().is_some_and(|text| !is_confined(text))
        {
            profile.must_be("`runtime/default` or a `localhost/` profile");
        }
    }
    pod.contexts().for_each(|own| context(own, pod));
    pod.containers().for_each(|own| container(own, pod));
}

fn context(context: Field, pod: Pod) {
    not_true(context.at(&["windowsOptions", "hostProcess"]));
    let profiles = ["appArmorProfile"].into_iter().chain(pod.since(19).then_some("seccompProfile"));
    for kind in profiles.map(|key| context.at(&[key, "type"])).filter(|kind| kind.is("Unconfined"))
    {
        kind.must_be("`RuntimeDefault` or `Localhost`");
    }
    let selinux = context.get("seLinuxOptions");
    among(selinux.get("type"), &SELINUX_TYPES, pod, "a container type such as `container_t`");
    ["user", "role"].into_iter().for_each(|key| blank(selinux.get(key)));
}

fn container(container: Field, pod: Pod) {
    let context = container.get("securityContext");
    not_true(context.get("privileged"));
    for added in context.at(&["capabilities", "add"]).items() {
        if added.str().is_some_and(|name| !CAPABILITIES.contains(&name)) {
            added.must_be("one of the capabilities that a container has by default");
        }
    }
    if context.get("procMount").is("Unmasked") && !pod.may_have_own_users() {
        context.get("procMount").must_be("`Default`");
    }
    for port in container.get("ports").items().map(|port| port.get("hostPort")) {
        if port.int().is_some_and(|number| number != 0) {
            port.fail("must not be set");
        }
    }
    for handler in HANDLERS.iter().filter(|_| pod.since(34)).map(|keys| container.at(keys)) {
        ["httpGet", "tcpSocket"].into_iter().for_each(|key| blank(handler.at(&[key, "host"])));
    }
}

fn not_true(flag: Field) {
    if flag.is_true() {
        flag.fail("must not be true");
    }
}

fn blank(field: Field) {
    if field.str().is_some_and(|text| !text.is_empty()) {
        field.fail("must not be set");
    }
}

fn among(field: Field, allowed: &[(&str, u32)], pod: Pod, wanted: &str) {
    if field
        .str()
        .is_some_and(|text| !allowed.iter().any(|&(name, since)| name == text && pod.since(since)))
    {
        field.must_be(wanted);
    }
}
