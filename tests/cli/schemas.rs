//! Custom resources against published schemas: from folders, comments and a server on loopback.

use std::fs;
use std::net::TcpListener;

use serde_json::json;

use crate::repo::{Repo, items};
use crate::server::serve;

const PATH: &str = "apps/db/cache.yaml";
const SCHEMA_PATH: &str = "example.com/cache_v1.json";

fn schema() -> String {
    let closed = |properties| json!({"type": "object", "properties": properties, "additionalProperties": false});
    let mut spec = closed(json!({
        "engine": {"type": "string", "enum": ["redis", "valkey"]},
        "shards": {"type": "integer", "minimum": 1, "x-kubernetes-validations": [{"rule": "self >= oldSelf"}]},
        "port": {"oneOf": [{"type": "string"}, {"type": "integer"}]},
        "eviction": {"$ref": "#/$defs/eviction"},
    }));
    spec["required"] = json!(["engine"]);
    let eviction = closed(json!({"policy": {"type": ["string", "null"]}}));
    json!({"type": "object", "properties": {"spec": spec}, "$defs": {"eviction": eviction}})
        .to_string()
}

fn cache(name: &str, spec: &str) -> String {
    format!(
        "apiVersion: example.com/v1\nkind: Cache\nmetadata: {{name: {name}, namespace: shop}}\nspec: {{{spec}}}\n"
    )
}

/// A fleet whose base has a Cache, with a catalogue beside it.
fn fleet(spec: &str) -> Repo {
    let repo = Repo::fleet();
    repo.at("../catalog").write(SCHEMA_PATH, schema());
    repo.write(PATH, cache("pages", spec)).commit("Add a cache");
    repo
}

/// The rule and severity of each error and warning.
fn findings(repo: &Repo, options: &str) -> String {
    let report = repo.json(&format!("--base HEAD {options}"));
    let grave = items(&report["findings"]).iter().filter(|found| found["severity"] != "note");
    let words =
        grave.flat_map(|found| ["rule", "severity"].map(|key| found[key].as_str().unwrap()));
    words.collect::<Vec<_>>().join(" ")
}

fn break_cache(repo: &Repo, comment: &str) {
    let comment = if comment.is_empty() {
        ""
    } else {
        &format!("# yaml-language-server: $schema={comment}\n")
    };
    repo.write(PATH, format!("{comment}{}", cache("pages", "engine: redis, shards: 0")));
}

const BROKEN: &str = "invalid-spec error";

#[test]
fn a_catalogue_is_believed_only_where_releases_do_not_differ() {
    let repo = fleet("engine: redis, shards: 2");
    for (spec, expected) in [
        ("engine: redis, shards: 3, port: http, eviction: {policy: null}", ""),
        ("engine: redis, shards: two", "malformed-spec error"),
        ("engine: redis, shards: 0", BROKEN),
        ("engine: redis, shards: 1", "immutable-change error"),
        ("engine: reddis, shards: 2", BROKEN),
        ("engine: redis, shard: 2", "malformed-spec error"),
        ("engine: redis, policy: lru", "malformed-spec error"),
        ("engine: redis, policy: {rules: []}", "malformed-spec warning"),
        ("engine: redis, ports: [80]", "malformed-spec warning"),
        ("engine: redis, tiering: true", "malformed-spec warning"),
        ("engine: memcached", "invalid-spec warning"),
        ("engine: redis, shards: '${SHARDS}'", "malformed-spec warning"),
        ("shards: 2", "invalid-spec warning"),
    ] {
        repo.write(PATH, cache("pages", spec));
        assert_eq!(findings(&repo, "--schemas ../catalog"), expected, "{spec}");
    }
}

#[test]
fn what_the_base_does_is_no_fault_and_hides_nothing() {
    let habits = "engine: memcached, tiering: true, shard: 1";
    let repo = fleet(habits);
    repo.write("apps/db/other.yaml", cache("other", habits));
    assert_eq!(findings(&repo, "--schemas ../catalog"), "");
    repo.write("apps/db/other.yaml", cache("other", &format!("{habits}, shards: 0")));
    assert_eq!(findings(&repo, "--schemas ../catalog"), BROKEN);
    repo.finds("--all --schemas ../catalog", &["invalid-spec", "malformed-spec"]);
}

#[test]
fn the_config_and_a_comment_name_schemas_in_the_repository() {
    let repo = fleet("engine: redis");
    repo.write(&format!("schemas/{SCHEMA_PATH}"), format!("\u{feff}{}", schema()));
    break_cache(&repo, "");
    assert_eq!(findings(&repo, ""), "");
    break_cache(&repo, &format!("../../schemas/{SCHEMA_PATH}"));
    assert_eq!(findings(&repo, ""), BROKEN);
    break_cache(&repo, "");
    repo.write(".kcheck.yaml", "schemas: [schemas]");
    assert_eq!(findings(&repo, ""), BROKEN);
    repo.write(".kcheck.yaml", "schemas: [../catalog]")
        .refuses("--all", "lies outside the repository");
    repo.remove(".kcheck.yaml").refuses("--all --schemas ../absent", "--schemas");
}

#[test]
fn a_comment_cannot_reach_outside_the_repository() {
    let repo = fleet("engine: redis");
    break_cache(&repo, &format!("../../../catalog/{SCHEMA_PATH}"));
    repo.kcheck("--base HEAD").exits(0).says("lies outside the repository");
}

#[test]
fn nothing_is_downloaded_without_leave() {
    let repo = fleet("engine: redis");
    let address = serve(&repo.root.join("../catalog"));
    break_cache(&repo, &format!("{address}/{SCHEMA_PATH}"));
    let named = format!("--schemas {address} --catalog {address}");
    repo.kcheck(&format!("--base HEAD {named}")).exits(0).says("only with `--fetch`");
    repo.kcheck(&format!("--base HEAD {named} --fetch --fetch-from 127.0.0.1:1"))
        .exits(0)
        .says("not permitted");
    repo.kcheck("--base HEAD --fetch --fetch-from base").exits(0).says("not permitted");
    assert_eq!(findings(&repo, "--fetch"), BROKEN);
}

#[test]
fn a_download_is_kept() {
    let repo = fleet("engine: redis");
    let catalog = repo.at("../catalog");
    let address = serve(&catalog.root);
    break_cache(&repo, "");
    assert_eq!(findings(&repo, &format!("--catalog {address}")), "");
    assert_eq!(findings(&repo, &format!("--fetch --fetch-from base --catalog {address}")), BROKEN);
    catalog.remove(SCHEMA_PATH);
    assert_eq!(findings(&repo, &format!("--fetch --schemas {address}/")), BROKEN);
}

#[test]
fn only_the_kinds_that_change_are_fetched() {
    let repo = fleet("engine: redis");
    let address = serve(&repo.root.join("../catalog"));
    repo.break_service();
    let cache_folder = repo.spare_path("cache");
    let repo = repo.with("XDG_CACHE_HOME", &cache_folder);
    assert_eq!(findings(&repo, &format!("--fetch --catalog {address}")), "empty-ports error");
    assert!(fs::read_dir(cache_folder).is_err());
}

#[test]
fn a_bad_schema_fails_nothing_and_is_told() {
    let doubling = |level| {
        (
            format!("d{level}"),
            json!({"allOf": vec![json!({"$ref": format!("#/$defs/d{}", level + 1)}); 2]}),
        )
    };
    let bomb = json!({"properties": {"spec": {"$ref": "#/$defs/d0"}}, "$defs": (0..40).map(doubling).collect::<serde_json::Value>()});
    for (text, problem) in [
        ("<html>".to_owned(), "is not JSON"),
        ("[".repeat(100_000), "is not JSON"),
        ("{}".to_owned(), "does not describe a Kubernetes object"),
        (bomb.to_string(), "has too many values"),
        (" ".repeat(9 << 20), "larger than the limit of 8 MiB"),
    ] {
        let repo = fleet("engine: redis");
        repo.at("../catalog").write(SCHEMA_PATH, text);
        break_cache(&repo, "");
        repo.kcheck("--base HEAD --schemas ../catalog").exits(0).says(problem);
        repo.kcheck("--all --schemas ../catalog").exits(0).says(problem);
    }
}

#[test]
fn a_server_that_fails_fails_nothing() {
    let repo = fleet("engine: redis");
    let catalog = repo.at("../catalog");
    let address = serve(&catalog.root);
    break_cache(&repo, &format!("{address}/absent.json"));
    repo.kcheck("--base HEAD --fetch").exits(0).says("absent.json` does not exist");
    assert_eq!(findings(&repo, &format!("--fetch --catalog {address}")), BROKEN);

    catalog.write("large.json", " ".repeat(9 << 20));
    break_cache(&repo, &format!("{address}/large.json"));
    repo.kcheck("--base HEAD --fetch").exits(0).says("could not be fetched");

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    break_cache(&repo, &format!("http://{}/a.json", listener.local_addr().unwrap()));
    std::thread::spawn(move || listener.incoming().for_each(drop));
    repo.kcheck("--base HEAD --fetch").exits(0).says("could not be fetched");
}
