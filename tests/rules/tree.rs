//! The files of a repository, and edits to them in the notation of the rules' pages.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

use crate::report::Report;

#[derive(Clone, Debug, Default)]
pub struct Tree(pub BTreeMap<String, String>);

/// The repository in `examples/before`.
pub fn shop() -> Tree {
    Tree::read("examples/before")
}

impl Tree {
    /// A folder of this project.
    pub fn read(folder: &str) -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        let entries =
            ignore::WalkBuilder::new(&root).standard_filters(false).build().map(Result::unwrap);
        let files = entries.map(ignore::DirEntry::into_path).filter(|path| path.is_file());
        let name = |path: &Path| path.strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
        Self(files.map(|path| (name(&path), fs::read_to_string(path).unwrap())).collect())
    }

    pub fn with(mut self, path: &str, text: impl Into<String>) -> Self {
        self.0.insert(path.to_owned(), text.into());
        self
    }

    /// Without a file, or without a folder.
    #[track_caller]
    pub fn without(mut self, path: &str) -> Self {
        let before = self.0.len();
        self.0.retain(|file, _| !Path::new(file).starts_with(path));
        assert!(self.0.len() < before, "there is no {path}");
        self
    }

    pub fn moving(self, from: &str, to: &str) -> Self {
        let moved = |file: String| {
            file.strip_prefix(from).map(|rest| format!("{to}{rest}")).unwrap_or(file)
        };
        Self(self.0.into_iter().map(|(file, text)| (moved(file), text)).collect())
    }

    #[track_caller]
    pub fn replacing(mut self, path: &str, old: &str, new: &str) -> Self {
        let text = self.0.entry(path.to_owned()).or_default();
        assert!(text.contains(old), "{path} lacks {old:?}");
        *text = text.replacen(old, new, 1);
        self
    }

    /// With a line added at the end of a file, which need not exist.
    pub fn appending(mut self, path: &str, line: &str) -> Self {
        *self.0.entry(path.to_owned()).or_default() += &format!("{line}\n");
        self
    }

    /// With a field added to the spec of one of the shop's Flux Kustomizations.
    #[track_caller]
    pub fn setting(self, name: &str, field: &str) -> Self {
        self.replacing(
            &format!("clusters/prod/{name}.yaml"),
            "spec:\n",
            &format!("spec:\n  {field}\n"),
        )
    }

    /// With a manifest added to a folder, and to its `resources`.
    #[track_caller]
    pub fn listing(self, folder: &str, file: &str, text: &str) -> Self {
        let kustomization = format!("{folder}/kustomization.yaml");
        self.replacing(&kustomization, "resources:\n", &format!("resources:\n  - {file}\n"))
            .with(&format!("{folder}/{file}"), text)
    }

    /// Applies hunks that each start with `@@ PATH`, and go on as those of a diff do.
    #[track_caller]
    pub fn patched(self, diff: &str) -> Self {
        diff.split("@@ ").skip(1).fold(self, |tree, hunk| {
            let (path, body) = hunk.split_once('\n').unwrap();
            let side = |other: char| -> String {
                body.lines()
                    .filter(|line| !line.starts_with(other))
                    .map(|line| format!("{}\n", &line[1..]))
                    .collect()
            };
            tree.replacing(path, &side('+'), &side('-'))
        })
    }

    /// The report on everything that is wrong.
    pub fn check_all(&self) -> Report {
        Report::of(self.run(None, "--all --format json"))
    }

    /// The report on the change from this tree to another.
    pub fn to(&self, head: &Self) -> Report {
        Report::of(head.run(Some(self), "--format json"))
    }

    /// The report on a change that `edit` makes.
    pub fn change(&self, edit: impl FnOnce(Self) -> Self) -> Report {
        self.to(&edit(self.clone()))
    }

    /// What a command prints, which must succeed.
    #[track_caller]
    pub fn print(&self, base: Option<&Self>, words: &str) -> String {
        let output = self.run(base, words);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn run(&self, base: Option<&Self>, words: &str) -> Output {
        self.run_as(Command::new(env!("CARGO_BIN_EXE_kcheck")), base, words)
    }

    /// `command` is kcheck, perhaps with a setting or inside a wrapper.
    pub fn run_as(&self, mut command: Command, base: Option<&Self>, words: &str) -> Output {
        let (head, base) = (self.write(), base.map(Self::write));
        command
            .args(words.split_whitespace())
            .arg("--root")
            .arg(head.path())
            .current_dir(head.path());
        if let Some(base) = &base {
            command.arg("--base-dir").arg(base.path());
        }
        for variable in ["GITHUB_ACTIONS", "GITLAB_CI", "PRE_COMMIT", "KCHECK_ALLOW"] {
            command.env_remove(variable);
        }
        command.env("KCHECK_CATALOG", "none").output().unwrap()
    }

    fn write(&self) -> TempDir {
        let folder = TempDir::new().unwrap();
        for (file, text) in &self.0 {
            let path = folder.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        folder
    }
}

/// A Flux Kustomization in `flux-system` that prunes and reads from the root's source.
pub fn flux_kustomization(name: &str, path: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
         metadata:\n  name: {name}\n  namespace: flux-system\n\
         spec:\n  interval: 10m\n  path: {path}\n  prune: true\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n"
    )
}

/// A manifest of the core group in the namespace `shop`.
pub fn manifest(kind: &str, name: &str, rest: &str) -> String {
    format!("apiVersion: v1\nkind: {kind}\nmetadata:\n  name: {name}\n  namespace: shop\n{rest}\n")
}
