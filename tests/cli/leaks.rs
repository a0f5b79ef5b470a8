//! A marker in each place where a secret can stand, in a file that is then broken at random. No
//! command shows it in any format.

use base64::prelude::{BASE64_STANDARD, Engine};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::fleet::*;
use crate::repo::Repo;

/// The base has the first, and the head the second. `VALUE` stands for them, and `BASE64` for
/// what they are in a Secret's `data`.
const MARKERS: [&str; 2] = ["qx7old4marker", "zk9new2marker"];

const LIST: &str = "apps/web/kustomization.yaml";
const LOGIN: &str = "apps/web/login.yaml";
const UNIT: &str = "clusters/prod/web.yaml";
const VARIABLES: &str = "clusters/prod/variables.yaml";

/// The files of one position. The first holds the marker.
type Position = Vec<(&'static str, String)>;

fn object(kind: &str, namespace: &str, rest: &str) -> String {
    format!(
        "apiVersion: v1\nkind: {kind}\nmetadata:\n  name: login\n  namespace: {namespace}\n{rest}\n"
    )
}

fn login(rest: &str) -> (&'static str, String) {
    (LOGIN, object("Secret", "shop", rest))
}

fn list(rest: &str) -> (&'static str, String) {
    (LIST, format!("resources:\n  - service.yaml\n{rest}\n"))
}

fn unit(rest: &str) -> (&'static str, String) {
    (UNIT, format!("{}  {rest}\n", flux_kustomization("web", "./apps/web")))
}

fn in_manifests() -> Vec<Position> {
    let substitutes = || unit("postBuild: {substitute: {REGION: eu}}");
    let contents = [
        "stringData:\n  password: VALUE\n  user: shop",
        "data:\n  password: BASE64",
        "stringData:\n  config.yaml: |\n    password: VALUE\n    again: VALUE",
        "stringData: {password: VALUE, user: shop}",
        "stringData: {password:VALUE}",
        "stringData:\n  password: a${VALUE}b",
        "stringData:\n  password: a${VALUE!b",
    ];
    let secrets =
        contents.map(|content| vec![login(content), list("  - login.yaml"), substitutes()]);
    let held = "spec:\n  objects:\n    - kind: Secret\n      data:\n        password: BASE64";
    let holder = object("Bundle", "shop", held).replace("v1", "example.com/v1");
    secrets.into_iter().chain([vec![(LOGIN, holder), list("  - login.yaml")]]).collect()
}

fn in_generators() -> Vec<Position> {
    let generator = |fields| {
        list(&format!("secretGenerator:\n  - name: login\n    namespace: shop\n    {fields}"))
    };
    let fields = [
        "literals:\n      - password=VALUE\n      - user=shop",
        "literals:\n      - 'url: db://shop:VALUE@db/shop?ssl=on'",
        "files:\n      - password=VALUE",
        "envs:\n      - PASSWORD=VALUE",
        "envs: [PASSWORD=VALUE]",
        "files:\n      - url=https://shop:VALUE@db.example.com/shop",
        "files:\n      - password: VALUE",
    ];
    let lines =
        ["PASSWORD=VALUE\nUSER=shop\n", "URL: db://shop:VALUE@db/shop?ssl=on\n", "KEY=\nVALUE\n"];
    let both = "envs: [login.env]\nconfigMapGenerator:\n  - {name: login, namespace: shop, envs: [login.env]}";
    let in_file =
        |lines: &str, fields| vec![("apps/web/login.env", lines.into()), generator(fields)];
    let inline = fields.map(|fields| vec![generator(fields)]).into_iter();
    let files = lines.map(|lines| in_file(lines, "envs: [login.env]"));
    inline.chain(files).chain([in_file(lines[0], both)]).collect()
}

/// The marker is written outside any Secret, and flows into one.
fn on_the_way_in() -> Vec<Position> {
    let patch =
        |text| format!("patches:\n    - target: {{name: login}}\n      patch: |\n        {text}");
    let plain = || [login("data:\n  user: c2hvcA=="), list("  - login.yaml")];
    let fed = || [login("stringData:\n  url: db://shop:${PASSWORD}@db"), list("  - login.yaml")];
    let add = patch("- op: add\n          path: /data/password\n          value: BASE64");
    let merge = patch(
        "kind: Any\n        metadata: {name: any}\n        data:\n          password: BASE64",
    );
    let from_map = unit("postBuild: {substituteFrom: [{kind: ConfigMap, name: login}]}");
    let map = (VARIABLES, object("ConfigMap", "flux-system", "data:\n  PASSWORD: VALUE"));
    let spliced = "  - login.yaml\n  - map.yaml\nreplacements:\n  - source: {kind: ConfigMap, fieldPath: data.PASSWORD}\n    \
                   targets: [{select: {kind: Secret}, fieldPaths: [stringData.url], options: {delimiter: ':', index: 1}}]";
    vec![
        vec![
            ("apps/web/map.yaml", map.1.clone()),
            login("stringData:\n  url: shop:none:db"),
            list(spliced),
        ],
        [unit(&add)].into_iter().chain(plain()).collect(),
        [unit(&merge)].into_iter().chain(plain()).collect(),
        [unit("postBuild:\n    substitute:\n      PASSWORD: VALUE")]
            .into_iter()
            .chain(fed())
            .collect(),
        [map, from_map].into_iter().chain(fed()).collect(),
    ]
}

/// The marker is written in a Secret, and flows out of it.
fn on_the_way_out() -> Vec<Position> {
    let source = || (VARIABLES, object("Secret", "flux-system", "stringData:\n  WORD: VALUE"));
    let from = "postBuild: {substituteFrom: [{kind: Secret, name: login}]}";
    let services = [
        ("web,", "'web-${WORD}',"),
        ("shop}", "shop, labels: {'${WORD}': '${WORD^^}!'}}"),
        ("spec:", "spec:\n  type: ${WORD:1}"),
        ("spec:", "spec:\n  ${WORD}: 1"),
    ];
    let in_service =
        |(old, new)| vec![source(), unit(from), (SERVICE_PATH, SERVICE.replace(old, new))];
    let children = [
        "targetNamespace: ${WORD}",
        "namePrefix: ${WORD}-",
        "components: ['../${WORD}']",
        "dependsOn: [{name: '${WORD}'}]",
        "images: [{name: '${WORD}', newTag: v1}]",
        "patches:\n    - target: {kind: Service}\n      patch: |\n        - {op: add, path: /spec/type, value: ${WORD}}",
        "patches:\n    - target: {kind: Service}\n      patch: |\n        - {op: remove, path: /spec/${WORD}}",
    ];
    let parent = || (UNIT, format!("{}  {from}\n", flux_kustomization("web", "./units")));
    let child = |name, path, field| {
        ("units/child.yaml", format!("{}  {field}\n", flux_kustomization(name, path)))
    };
    let in_child = |field| vec![source(), parent(), child("child", "./apps/web", field)];
    let replacement = |to| {
        let source = "source: {kind: Secret, fieldPath: stringData.word}";
        let target =
            format!("{{select: {{kind: Service}}, fieldPaths: [{to}], options: {{create: true}}}}");
        let entry = format!("  - login.yaml\nreplacements:\n  - {source}\n    targets: [{target}]");
        vec![login("stringData:\n  word: VALUE"), list(&entry)]
    };
    (services.map(in_service).into_iter().chain(children.map(in_child)))
        .chain([vec![source(), parent(), child("'child-${WORD}'", "./apps/${WORD}", "")]])
        .chain(["metadata.name", "spec.type"].map(replacement))
        .chain([from_local_secret()])
        .collect()
}

/// A Secret that is in no output gives a child its namespace.
fn from_local_secret() -> Position {
    let local =
        "  annotations: {config.kubernetes.io/local-config: 'true'}\nstringData:\n  word: VALUE";
    let kustomization = "resources: [flux-system/gotk-sync.yaml, web.yaml, variables.yaml]
replacements:
  - source: {kind: Secret, fieldPath: stringData.word}
    targets: [{select: {name: web}, fieldPaths: [spec.targetNamespace], options: {create: true}}]
";
    vec![
        (VARIABLES, object("Secret", "shop", local)),
        ("clusters/prod/kustomization.yaml", kustomization.into()),
    ]
}

/// One slip of the hand, on one line.
fn damaged(text: &str, line: Index, slip: usize) -> String {
    let mut lines: Vec<String> = text.lines().map(String::from).collect();
    let at = line.index(lines.len());
    let old = &lines[at];
    lines[at] = match slip {
        0 => format!(" {old}"),
        1 => format!("\t{old}"),
        2 => old.replacen(": ", ": \"", 1),
        3 => old.replacen(": ", ": [", 1),
        4 => old.replacen(": ", ":", 1),
        5 => old.replacen('=', " ", 1),
        6 => format!("{old}\n{old}"),
        _ => format!("<<<<<<< HEAD\n{old}"),
    };
    lines.join("\n") + "\n"
}

fn plant(repo: &Repo, (path, text): &(&str, String), marker: &str) {
    repo.write(
        path,
        text.replace("VALUE", marker).replace("BASE64", &BASE64_STANDARD.encode(marker)),
    );
}

/// All that the commands print, without regard to case.
fn printed(repo: &Repo, commands: &[&str]) -> String {
    let files = FORMATS.map(|format| (format, repo.spare_path(format)));
    let reports: String =
        files.iter().map(|(format, file)| format!(" --report {format}={file}")).collect();
    let check = format!("--base HEAD --diff{reports}");
    let runs = Vec::from_iter([&*check].iter().chain(commands).map(|words| repo.kcheck(words)));
    let written = files.iter().map(|(_, file)| std::fs::read_to_string(file).unwrap());
    written
        .chain(runs.into_iter().map(|run| run.stdout + &run.stderr))
        .collect::<String>()
        .to_lowercase()
}

fn shows_nothing(positions: Vec<Position>) {
    let config = ProptestConfig {
        cases: 3,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Default::default()
    };
    let mut runner = TestRunner::new(config.clone());
    let encoded = MARKERS.map(|marker| BASE64_STANDARD.encode(marker).to_lowercase());
    let spellings =
        MARKERS.iter().map(|marker| &marker[2..]).chain(encoded.iter().map(|text| &text[..12]));
    for position in positions {
        let repo = Repo::fleet();
        position.iter().for_each(|file| plant(&repo, file, MARKERS[0]));
        repo.commit("Plant");
        let (path, text) = &position[0];
        let slips = (0..config.cases)
            .map(|_| (any::<Index>(), 0..8_usize).new_tree(&mut runner).unwrap().current());
        let broken = slips.map(|(line, slip)| (damaged(text, line, slip), &["list"][..]));
        for (text, commands) in
            broken.chain([(text.clone(), &["--all", "list", "list --format json"][..])])
        {
            plant(&repo, &(path, text.clone()), MARKERS[1]);
            let printed = printed(&repo, commands);
            assert!(printed.contains("\"findings\""), "{printed}");
            let leaks =
                printed.lines().filter(|line| spellings.clone().any(|it| line.contains(it)));
            assert_eq!(
                leaks.take(3).collect::<Vec<_>>(),
                [""; 0],
                "with {path}:\n{text}\nin {position:#?}"
            );
        }
    }
}

#[test]
fn in_a_manifest() {
    shows_nothing(in_manifests());
}

#[test]
fn in_a_generator() {
    shows_nothing(in_generators());
}

#[test]
fn on_its_way_into_a_secret() {
    shows_nothing(on_the_way_in());
}

#[test]
fn on_its_way_out_of_a_secret() {
    shows_nothing(on_the_way_out());
}
