//! Which files source-controller leaves out of an artifact. The syntax is gitignore's, as an old
//! version of go-git reads it, and the differences decide what is pruned.

use std::sync::{Arc, LazyLock};

use crate::go::NamePattern;
use crate::repo::{EntryKind, Snapshot, Tree, path};
use crate::text::{HashMap, Text};

static ALWAYS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    patterns([".git/", ".gitignore", ".gitmodules", ".gitattributes"].into_iter())
});

static DEFAULTS: LazyLock<Vec<Pattern>> = LazyLock::new(|| {
    let names = "*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ \
                 .travis.yml .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml \
                 codeship-services.yml codeship-steps.yml .goreleaser.yml .sops.yaml .flux.yaml";
    patterns(names.split(' '))
});

/// Texts of patterns, each with the folder that it applies to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct IgnoreFiles {
    files: Arc<[(Text, Text)]>,
    /// A source's `spec.ignore`, which beats them all.
    spec: Option<(Text, Text)>,
}

impl IgnoreFiles {
    pub fn read(snapshot: &Snapshot) -> Self {
        let paths = snapshot.paths_under("").iter();
        let paths = paths.filter(|file| path::file_name(file) == ".sourceignore");
        let files = paths.filter_map(|file| Some((path::parent(file), snapshot.read(file).ok()?)));
        // Flux does not decode the file, so a byte order mark is a part of its first pattern.
        let files = files
            .map(|(folder, file)| (folder.into(), String::from_utf8_lossy(file.bytes()).into()));
        Self { files: files.collect(), spec: None }
    }

    /// With a source's `spec.ignore`, which applies from `root` down.
    pub fn and(&self, root: &str, patterns: &str) -> Self {
        Self { files: Arc::clone(&self.files), spec: Some((root.into(), patterns.into())) }
    }
}

#[derive(Default)]
pub struct Ignore {
    by_folder: HashMap<Text, Vec<Pattern>>,
    spec: Option<(Text, Vec<Pattern>)>,
}

impl Ignore {
    pub fn new(IgnoreFiles { files, spec }: &IgnoreFiles) -> Self {
        let parse = |(folder, text): &(Text, Text)| {
            let patterns = patterns(text.lines());
            (!patterns.is_empty()).then(|| (folder.clone(), patterns))
        };
        Self {
            by_folder: files.iter().filter_map(parse).collect(),
            spec: spec.as_ref().and_then(parse),
        }
    }

    /// The last pattern that matches decides. So, unlike in git, a file can be taken back out of an
    /// ignored folder.
    pub fn excludes(&self, path: &str, kind: EntryKind) -> bool {
        let decide = |folder: &str, patterns: &[Pattern]| {
            let below = path::below(path, folder).filter(|below| !below.is_empty())?;
            let last = patterns.iter().rev().find(|pattern| pattern.matches(below, kind))?;
            Some(!last.takes_back)
        };
        // Quirk of `SourceIgnoreFilter`: the first pattern anywhere turns the defaults off.
        if self.by_folder.is_empty() && self.spec.is_none() {
            return may_be_ignored_by_default(path)
                && decide("", &DEFAULTS).or_else(|| decide("", &ALWAYS)).is_some();
        }
        let mut nearest_first = path::folders_above(path).chain([""]);
        (self.spec.as_ref().and_then(|(root, patterns)| decide(root, patterns)))
            .or_else(|| nearest_first.find_map(|at| decide(at, self.by_folder.get(at)?)))
            .or_else(|| decide("", &ALWAYS))
            .unwrap_or(false)
    }
}

/// Spares nearly every manifest the comparison with two dozen patterns.
fn may_be_ignored_by_default(path: &str) -> bool {
    path.strip_suffix(".yaml").unwrap_or(path).contains('.') || path.ends_with("cloudbuild.yaml")
}

struct Pattern {
    takes_back: bool,
    is_for_folders: bool,
    shape: Shape,
}

enum Shape {
    /// It has no slash, and matches a name at any depth.
    Name(NamePattern),
    /// It matches the start of a path.
    Path(Vec<Step>),
    Malformed,
}

struct Step {
    /// It follows `**`.
    may_skip: bool,
    name: NamePattern,
}

fn patterns<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<Pattern> {
    lines
        .filter(|line| !line.starts_with('#') && !line.trim().is_empty())
        .map(Pattern::parse)
        .collect()
}

impl Pattern {
    fn parse(line: &str) -> Self {
        let text = line.strip_prefix('!').unwrap_or(line);
        let text = if text.ends_with("\\ ") { text } else { text.trim_end_matches(' ') };
        let body = text.strip_suffix('/').unwrap_or(text);
        let shape = match body.contains('/') {
            true => steps(body).map(Shape::Path),
            false => NamePattern::parse(body).map(Shape::Name),
        };
        Self {
            takes_back: line.starts_with('!'),
            is_for_folders: text.ends_with('/'),
            shape: shape.unwrap_or(Shape::Malformed),
        }
    }

    fn matches(&self, path: &str, kind: EntryKind) -> bool {
        let mut names = path.split('/');
        let is_found = match &self.shape {
            Shape::Name(name) => names.any(|at| name.matches(at)),
            // Quirk of `globMatch`: `**` stops at the first name that fits, and never tries a later.
            Shape::Path(steps) => steps.iter().all(|Step { may_skip, name }| match may_skip {
                true => names.any(|at| name.matches(at)),
                false => names.next().is_some_and(|at| name.matches(at)),
            }),
            Shape::Malformed => false,
        };
        is_found && (!self.is_for_folders || kind == EntryKind::Folder || names.next().is_some())
    }
}

/// Quirk of `globMatch`: a final `**` is dropped, so `dir/**/` matches the files in `dir` too.
fn steps(pattern: &str) -> Option<Vec<Step>> {
    let (mut steps, mut may_skip) = (Vec::new(), false);
    for part in pattern.split('/') {
        if !matches!(part, "" | "**") {
            let name = NamePattern::parse(part).filter(|_| !part.contains("**"))?;
            steps.push(Step { may_skip, name });
        }
        may_skip = part == "**";
    }
    (!steps.is_empty()).then_some(steps)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn excludes(patterns: &str, file: &str) -> bool {
        Ignore::new(&IgnoreFiles::default().and("", patterns)).excludes(file, EntryKind::File)
    }

    #[test]
    fn any_pattern_turns_the_defaults_off() {
        for file in ["apps/.sops.yaml", "ci/cloudbuild.yaml", "a.zip/b.yaml", ".github/a.yaml"] {
            assert!(excludes("# none", file) && !excludes("*.md", file), "{file}");
        }
        assert!(excludes("*.md", ".gitignore"));
    }

    #[test]
    fn the_last_pattern_wins_at_any_level() {
        let patterns = "/*\n!/apps\n/apps/**/keys/\n!/apps/web/keys/public.yaml\n";
        assert!(excludes(patterns, "docs/a.yaml"));
        assert!(!excludes(patterns, "apps/web/a.yaml"));
        assert!(excludes(patterns, "apps/web/keys/private.yaml"));
        assert!(!excludes(patterns, "apps/web/keys/public.yaml"));
    }

    #[test]
    fn differs_from_git_where_flux_does() {
        assert!(!excludes("values.{yaml,yml}", "values.yaml"));
        assert!(!excludes("[!a].yaml", "b.yaml") && excludes("[^a].yaml", "b.yaml"));
        assert!(excludes("apps/**/", "apps/a.yaml"));
        assert!(!excludes("apps/**.yaml", "apps/a.yaml"));
        assert!(!excludes("**/a/b.yaml", "a/a/b.yaml"));
        assert!(!excludes("\u{feff}a.yaml", "a.yaml") && excludes("x\r\na.yaml\r\n", "a.yaml"));
    }
}
