//! CustomResourceDefinition.

mod lists;
mod rules;
mod schema;

use super::admission::{client_config, review_versions};
use super::toolkit::formats::{DNS_1035_LABEL, DNS_SUBDOMAIN};
use super::toolkit::{Field, Fill, Format, Kind, choice};
use crate::kube::custom::{KIND_NAME, Schema, Type, cel};
use crate::kube::url::Url;
use crate::yaml::Node;

pub const KINDS: &[Kind] =
    &[Kind::new("CustomResourceDefinition").lax().defaults(defaults).check(check).update(update)];

const GROUP: Format =
    Format::new("a lower-case domain with a dot, such as `example.com`", |text| {
        DNS_SUBDOMAIN.accepts(text) && text.contains('.')
    });

const APPROVAL: Format = Format::new("a URL, or text that starts with `unapproved`", |text| {
    text.starts_with("unapproved") || Url::parse(text).is_some_and(|url| !url.host.is_empty())
});

const WARNING: Format =
    Format::new("one line of text", |text| !text.is_empty() && !text.contains(char::is_control))
        .up_to(256);

fn defaults(crd: &mut Node) {
    let spec = crd.ensure("spec");
    if spec.get("conversion").is_none() {
        spec.ensure("conversion").set("strategy", "None");
    }
}

fn check(crd: Field) {
    let spec = crd.get("spec");
    identity(crd.get("metadata"), spec);
    spec.get("scope").required().one_of(&["Namespaced", "Cluster"]);
    let preserves = spec.get("preserveUnknownFields");
    if preserves.is_true() {
        let advice = "Set `x-kubernetes-preserve-unknown-fields: true` in the schema instead.";
        preserves.fail_with("must not be true", advice);
    }
    let versions = spec.get("versions").required().distinct_by("name");
    versions.items().for_each(version);
    let storage_flags = || versions.items().map(|version| version.get("storage"));
    if let Some(second) = storage_flags().filter(|flag| flag.is_true()).nth(1) {
        second.fail("can be true for only one version");
    } else if storage_flags().all(Field::is_off) {
        versions.fail("must have one version with `storage: true`");
    }
    spec.get("conversion").given().map(conversion);
}

fn identity(metadata: Field, spec: Field) {
    let (names, name) = (spec.get("names"), metadata.get("name"));
    let group = spec.get("group").required().format(GROUP);
    let plural = names.get("plural").required().format(DNS_1035_LABEL);
    if let (Some(plural), Some(group)) = (plural.str(), group.str())
        && name.is_not(&format!("{plural}.{group}"))
    {
        name.must_be("`spec.names.plural` and `spec.group` with a dot between them");
    }
    let (kind, list_kind) = (names.get("kind").required(), names.get("listKind"));
    if kind.format(KIND_NAME).is_set() && list_kind.format(KIND_NAME).str() == kind.str() {
        list_kind.fail("must differ from `kind`");
    }
    names.get("singular").format(DNS_1035_LABEL);
    names.get("shortNames").each_format(DNS_1035_LABEL);
    names.get("categories").each_format(DNS_1035_LABEL);

    let is_reserved = |group: &str| {
        matches!(
            group.strip_suffix(".io").and_then(|rest| rest.rsplit('.').next()),
            Some("k8s" | "kubernetes")
        )
    };
    if group.str().is_some_and(is_reserved) {
        let approval = metadata.at(&["annotations", "api-approved.kubernetes.io"]);
        approval.required_when("in a group that belongs to Kubernetes").format(APPROVAL);
    }
}

fn version(version: Field) {
    version.get("name").required().format(DNS_1035_LABEL);
    let warning = version.get("deprecationWarning").format(WARNING);
    if version.get("deprecated").is_off() {
        warning.forbidden("unless `deprecated` is true");
    }
    for column in version.get("additionalPrinterColumns").items() {
        column.get("name").required();
        column.get("type").required().one_of(&["string", "integer", "number", "boolean", "date"]);
        let formats =
            ["int32", "int64", "float", "double", "byte", "date", "date-time", "password"];
        column.get("format").one_of(&formats);
        path_under(column.get("jsonPath").required(), &["."]);
    }
    let subresources = version.get("subresources");
    if let Some(scale) = subresources.get("scale").given() {
        path_under(scale.get("specReplicasPath").required(), &[".spec."]);
        path_under(scale.get("statusReplicasPath").required(), &[".status."]);
        path_under(scale.get("labelSelectorPath"), &[".spec.", ".status."]);
    }
    let root = version.at(&["schema", "openAPIV3Schema"]).required();
    // Keywords depend on one another in too many ways to say what holds whatever one of them is.
    let known = root.node().filter(|node| !node.any_scalar(&|scalar| scalar.unknown));
    let Some(schema) = known.map(Schema::read_root) else { return };
    schema::check(root, &schema, subresources.get("status").is_set());
    for field in version.get("selectableFields").max_items(8).distinct_by("jsonPath").items() {
        selectable(field.get("jsonPath").required(), &schema);
    }
}

fn path_under(path: Field, starts: &[&str]) {
    if path
        .str()
        .is_some_and(|text| !text.is_empty() && !starts.iter().any(|s| text.starts_with(s)))
    {
        path.must_be(format_args!("a path that starts with {}", choice(starts)));
    }
}

fn selectable(path: Field, schema: &Schema) {
    let Some(text) = path.str() else { return };
    let keys =
        cel::field_path(text).filter(|keys| keys.first().is_some_and(|key| key != "metadata"));
    let kind = keys.and_then(|keys| schema.at(&keys)).map(|field| field.kind);
    if !matches!(kind, Some(None | Some(Type::String | Type::Integer | Type::Boolean))) {
        path.must_be("the path of a string, integer or boolean in the schema, outside `metadata`");
    }
}

fn conversion(conversion: Field) {
    let strategy = conversion.get("strategy").one_of(&["None", "Webhook"]);
    // An update removes a `conversion` that it has emptied.
    if !(conversion.is_update() && conversion.is_blank()) {
        strategy.required();
    }
    let webhook = conversion.get("webhook");
    if strategy.is("Webhook") {
        webhook.get("clientConfig").required().given().map(client_config);
        review_versions(webhook.get("conversionReviewVersions"));
    } else if strategy.is("None") && !webhook.is_blank() {
        webhook.forbidden("unless `strategy` is Webhook");
    }
}

fn update(new: Field, old: Field) {
    let (new, old) = (new.get("spec"), old.get("spec"));
    new.keeps(old, &["scope"]).get("names").keeps(old.get("names"), &["kind"]);
    let stored = old.get("versions").items().find(|version| version.get("storage").is_true());
    let versions = new.get("versions");
    if let Some(name) = stored.map(|version| version.get("name"))
        && versions.items().all(|version| version.get("name").differs(name))
    {
        versions.fail_with(
            format_args!("must keep {}, in which objects are stored", name.shown()),
            "Keep it with `storage: false` until its objects are migrated and it has left \
             `status.storedVersions`.",
        );
    }
}
