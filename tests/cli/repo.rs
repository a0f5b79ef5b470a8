//! A scratch repository that sees nothing of the machine's git settings or CI variables.
#![expect(clippy::disallowed_methods, reason = "the programs under test are on PATH")]

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::SystemTime;
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub const KCHECK: &str = env!("CARGO_BIN_EXE_kcheck");

const GIT_CONFIG: &str = "\
[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[protocol \"file\"]
allow = always
[uploadpack]
allowFilter = true
allowAnySHA1InWant = true
[maintenance]
auto = false
";

#[derive(Clone)]
pub struct Repo {
    /// Holds this folder and its siblings, under `work`.
    home: Rc<TempDir>,
    pub root: PathBuf,
    variables: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Repo {
    /// An empty folder, without git.
    pub fn empty() -> Self {
        let home = Rc::new(TempDir::new().unwrap());
        fs::write(home.path().join(".gitconfig"), GIT_CONFIG).unwrap();
        let root = home.path().join("work/repo");
        fs::create_dir_all(&root).unwrap();
        Self { home, root, variables: Vec::new() }
    }

    /// Another folder, such as `apps` or `../clone`.
    pub fn at(&self, path: &str) -> Self {
        let root = self.root.join(path);
        fs::create_dir_all(&root).unwrap();
        Self { root, ..self.clone() }
    }

    pub fn with(&self, name: &str, value: &str) -> Self {
        let mut repo = self.clone();
        repo.variables.push((name.into(), value.into()));
        repo
    }

    pub fn with_kcheck_on_path(&self) -> Self {
        let folder = Path::new(KCHECK).parent().unwrap().display();
        self.with("PATH", &format!("{folder}:{}", env::var("PATH").unwrap()))
    }

    /// A place for a file that kcheck may write.
    pub fn spare_path(&self, name: &str) -> String {
        self.home.path().join(name).to_str().unwrap().into()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn replace(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(old), "{path} lacks {old:?}");
        self.write(path, text.replace(old, new))
    }

    pub fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.root.join(path)).unwrap();
        self
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) -> &Self {
        std::os::unix::fs::symlink(target, self.root.join(path)).unwrap();
        self
    }

    pub fn command(&self, program: &str, words: &str) -> Command {
        let mut command = Command::new(program);
        command.args(words.split_whitespace()).current_dir(&self.root).stdin(Stdio::null());
        command.env_clear().env("PATH", env::var_os("PATH").unwrap());
        command.env("HOME", self.home.path()).env("GIT_CEILING_DIRECTORIES", self.home.path());
        command.env("KCHECK_CATALOG", "none");
        command.env("GIT_CONFIG_NOSYSTEM", "1").envs(self.variables.clone());
        command
    }

    pub fn run(&self, program: &str, words: &str) -> Run {
        Run::of(&mut self.command(program, words))
    }

    #[track_caller]
    pub fn git(&self, words: &str) -> String {
        self.run("git", words).exits(0).stdout.trim().into()
    }

    /// Commits everything, and gives the commit's id.
    pub fn commit(&self, message: &str) -> String {
        self.git("add --all");
        Run::of(self.command("git", "commit --allow-empty -m").arg(message)).exits(0);
        self.git("rev-parse HEAD")
    }

    /// A clone in a sibling folder, made as over a network.
    pub fn git_clone(&self, name: &str, options: &str) -> Self {
        let (mut command, clone) = (self.command("git", "clone"), self.at(&format!("../{name}")));
        command.args(options.split_whitespace()).arg(format!("file://{}", self.root.display()));
        Run::of(command.arg(&clone.root)).exits(0);
        clone
    }

    /// Every run also proves that kcheck writes to no repository.
    #[track_caller]
    pub fn kcheck(&self, words: &str) -> Run {
        let before = self.modification_times();
        let run = self.run(KCHECK, words);
        assert!(before == self.modification_times(), "`kcheck {words}` wrote to a repository");
        run
    }

    #[track_caller]
    pub fn json(&self, words: &str) -> Value {
        self.kcheck(&format!("{words} --format json")).json()
    }

    /// Checks that these rules, and no others, report errors, and that the exit code says so.
    #[track_caller]
    pub fn finds(&self, words: &str, expected: &[&str]) -> Run {
        let run = self.kcheck(&format!("{words} --format json"));
        let report = run.json();
        let errors = items(&report["findings"]).iter().filter(|found| found["severity"] == "error");
        let mut rules: Vec<_> = errors.map(|found| found["rule"].as_str().unwrap()).collect();
        rules.sort_unstable();
        assert_eq!(rules, expected, "{}{}", run.stdout, run.stderr);
        run.exits(i32::from(!expected.is_empty()))
    }

    /// Checks that kcheck gives up, with a message that holds `reason`.
    #[track_caller]
    pub fn refuses(&self, words: &str, reason: &str) -> Run {
        let run = self.kcheck(words).exits(2).says(reason);
        assert_eq!(run.stdout, "");
        run
    }

    fn modification_times(&self) -> BTreeMap<PathBuf, SystemTime> {
        let mut walk = ignore::WalkBuilder::new(self.home.path().join("work"));
        let entries = walk.standard_filters(false).build().map(Result::unwrap);
        let time = |entry: &ignore::DirEntry| entry.metadata().unwrap().modified().unwrap();
        entries.map(|entry| (entry.path().to_owned(), time(&entry))).collect()
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
        Self { status: output.status.code().expect("no signal ends it"), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    /// On either stream, wherever the lines break.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.words().contains(text), "no {text:?} in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.words().contains(text), "{text:?} in:\n{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect(&self.stderr)
    }

    /// The line of either stream that starts so, without its indentation.
    #[track_caller]
    pub fn line(&self, start: &str) -> &str {
        let mut lines = self.stdout.lines().chain(self.stderr.lines()).map(str::trim);
        lines.find(|line| line.starts_with(start)).unwrap_or_else(|| panic!("{self:?}"))
    }

    fn words(&self) -> String {
        let words = self.stdout.split_whitespace().chain(self.stderr.split_whitespace());
        words.collect::<Vec<_>>().join(" ")
    }
}

#[track_caller]
pub fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

/// One key of every item of a list.
#[track_caller]
pub fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    items(list).iter().map(|item| item[key].as_str().unwrap()).collect()
}
