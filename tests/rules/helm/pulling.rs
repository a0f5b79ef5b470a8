//! `--fetch`, against a chart repository and a real registry on loopback.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tempfile::TempDir;

use super::{RELEASE, package, succeeds, wiki};
use crate::report::Report;
use crate::tree::Tree;

const LOGIN: [&str; 2] = ["--username=reader", "--password=open-sesame"];
const LOGIN_AS_HEADER: &str = "Basic cmVhZGVyOm9wZW4tc2VzYW1l";
const LOGIN_AS_BCRYPT: &str = "reader:$2a$10$wbBYKykdNRfJDPWdGxWP3.FpsZISbY6NG32OIPnZTVerG9PSMoM.W";
const LOSS: &str = "prune-stateful error clusters/prod/wiki.yaml:11";

/// A home folder, with the packed charts in it.
struct User(TempDir);

impl User {
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        package(home.path());
        Self(home)
    }

    #[expect(clippy::disallowed_methods, reason = "the programs under test are on PATH")]
    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
        command.env("HOME", self.0.path()).env("KCHECK_CATALOG", "none").current_dir(self.0.path());
        command
    }

    fn check(&self, base: &Tree, head: &Tree, words: &str) -> Report {
        let kcheck = self.command(env!("CARGO_BIN_EXE_kcheck"));
        Report::of(head.run_as(kcheck, Some(base), &format!("--format json --enable-helm {words}")))
    }

    fn bump(&self, repository: &str, version: &str, words: &str) -> Report {
        let base = wiki().published(repository);
        self.check(&base, &base.clone().replacing(RELEASE, "1.4.0", version), words)
    }

    /// Serves the charts until the tests end. Gives the address, and the count of requests.
    fn serve(&self, needs_login: bool) -> (String, Arc<AtomicUsize>) {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        succeeds(self.command("helm").args(["repo", "index", ".", "--url", &address]));
        let (folder, requests) = (self.0.path().to_owned(), Arc::<AtomicUsize>::default());
        let counted = Arc::clone(&requests);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                counted.fetch_add(1, Ordering::Relaxed);
                answer(stream, &folder, needs_login);
            }
        });
        (address, requests)
    }
}

fn answer(mut stream: TcpStream, folder: &Path, needs_login: bool) {
    let lines = BufReader::new(&stream).lines().map_while(Result::ok);
    let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let file = request.first().and_then(|line| line.split(' ').nth(1)).unwrap_or("/");
    let (status, body) = match fs::read(folder.join(&file[1..])) {
        _ if needs_login && !request.iter().any(|line| line.ends_with(LOGIN_AS_HEADER)) => {
            ("401 Unauthorized", Vec::new())
        }
        Ok(body) => ("200 OK", body),
        Err(_) => ("404 Not Found", Vec::new()),
    };
    let head =
        format!("HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n", body.len());
    stream.write_all(&[head.as_bytes(), &body].concat()).unwrap();
}

struct Registry {
    process: Child,
    host: String,
}

impl Registry {
    fn start(folder: &Path) -> Self {
        let host = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let [config, users, storage]: [PathBuf; 3] =
            ["registry.yaml", "users", "storage"].map(|at| folder.join(at));
        fs::write(&users, LOGIN_AS_BCRYPT).unwrap();
        let settings = format!(
            "version: 0.1\nhttp: {{addr: '{host}'}}\nstorage: {{filesystem: {{rootdirectory: {storage:?}}}}}\n\
             auth: {{htpasswd: {{realm: test, path: {users:?}}}}}\n"
        );
        fs::write(&config, settings).unwrap();
        let mut command = Command::new("docker-registry");
        command.arg("serve").arg(config).stdout(Stdio::null()).stderr(Stdio::null());
        let registry = Self { process: command.spawn().unwrap(), host };
        let is_up = |_| {
            std::thread::sleep(Duration::from_millis(100));
            TcpStream::connect(&registry.host).is_ok()
        };
        assert!((0..300).any(is_up));
        registry
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

#[test]
#[ignore = "needs helm"]
fn a_chart_is_pulled_once_and_only_with_leave() {
    let user = User::new();
    let (address, requests) = user.serve(false);
    let (source, count) = (format!("url: '{address}'"), || requests.load(Ordering::Relaxed));
    user.bump(&source, "2.0.0", "").finds(&["unseen-change note"]).says("--fetch");
    assert_eq!(count(), 0);
    user.bump(&source, "2.0.0", "--fetch").finds(&[LOSS]);
    let first = count();
    user.bump(&source, "2.0.0", "--fetch").finds(&[LOSS]);
    user.bump(&source, "2.x", "").finds(&[LOSS]);
    assert_eq!(count(), first);
    user.bump(&source, "3.0.0", "--fetch").finds(&["unseen-change note"]).says("not found");
}

#[test]
#[ignore = "needs helm"]
fn a_repository_takes_the_users_login() {
    let user = User::new();
    let (address, _) = user.serve(true);
    let source = format!("url: '{address}'");
    user.bump(&source, "2.0.0", "--fetch").finds(&["unseen-change note"]).says("401");
    succeeds(user.command("helm").args(["repo", "add", "own", &address]).args(LOGIN));
    user.bump(&source, "'>1.4'", "--fetch").finds(&[LOSS]);
}

#[test]
#[ignore = "needs helm"]
fn a_change_cannot_choose_a_new_host() {
    let user = User::new();
    let [(known, _), (new, requests)] = [user.serve(false), user.serve(false)];
    succeeds(user.command("helm").args(["repo", "index", "."]));
    let [base, head] = [&known, &new].map(|address| wiki().published(&format!("url: '{address}'")));
    let head = head.replacing(RELEASE, "1.4.0", "2.0.0");
    user.check(&base, &head, "--fetch --fetch-from base")
        .finds(&["unseen-change note"])
        .says("not permitted");
    assert_eq!(requests.load(Ordering::Relaxed), 0);
    user.check(&base, &head, &format!("--fetch --fetch-from base,{new}")).finds(&[LOSS]);
}

#[test]
#[ignore = "needs helm and docker-registry"]
fn a_registry_takes_the_users_login_and_is_not_asked_twice() {
    let (owner, user) = (User::new(), User::new());
    let registry = Registry::start(owner.0.path());
    let address = format!("oci://{}/charts", registry.host);
    let log_in = |user: &User| {
        succeeds(
            user.command("helm")
                .args(["registry", "login", "--plain-http", &registry.host])
                .args(LOGIN),
        );
    };
    log_in(&owner);
    for archive in ["wiki-1.4.0.tgz", "wiki-2.0.0.tgz"] {
        succeeds(owner.command("helm").args(["push", "--plain-http", archive, &address]));
    }
    let source = format!("type: oci, insecure: true, url: '{address}'");
    user.bump(&source, "2.0.0", "--fetch").finds(&["unseen-change note"]);
    log_in(&user);
    user.bump(&source, "3.0.0", "--fetch").finds(&["unseen-change note"]).says("not found");
    user.bump(&source, "2.x", "--fetch").finds(&[LOSS]);

    drop(registry);
    let at = |tag: &str| {
        let release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: wiki, namespace: shop}\n\
                       spec: {interval: 1h, chartRef: {kind: OCIRepository, name: wiki}}";
        let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {name: wiki, namespace: shop}";
        let spec = format!(
            "spec: {{interval: 1h, insecure: true, url: '{address}/wiki', ref: {{tag: {tag}}}}}"
        );
        wiki().with(RELEASE, format!("{release}\n---\n{source}\n{spec}\n"))
    };
    user.check(&at("1.4.0"), &at("2.0.0"), "--fetch")
        .finds(&["prune-stateful error clusters/prod/wiki.yaml:9"]);
}

#[test]
#[ignore = "needs helm, and waits for the time limit"]
fn a_server_that_hangs_is_given_up() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let source = format!("url: 'http://{}'", silent.local_addr().unwrap());
    User::new()
        .bump(&source, "2.0.0", "--fetch")
        .finds(&["unseen-change note"])
        .says("took longer");
}
