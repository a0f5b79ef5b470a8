//! Which files source-controller leaves out of an artifact.

use std::sync::Arc;

use ::ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::repo::{Snapshot, Tree, path};
use crate::text::Text;

const ALWAYS: [&str; 4] = [".git", ".gitignore", ".gitmodules", ".gitattributes"];
const DEFAULT_NAMES: [&str; 12] = [
    ".github",
    ".circleci",
    ".travis.yml",
    ".gitlab-ci.yml",
    "appveyor.yml",
    ".drone.yml",
    "cloudbuild.yaml",
    "codeship-services.yml",
    "codeship-steps.yml",
    ".goreleaser.yml",
    ".sops.yaml",
    ".flux.yaml",
];
const DEFAULT_ENDINGS: [&str; 8] =
    [".jpg", ".jpeg", ".gif", ".png", ".wmv", ".flv", ".tar.gz", ".zip"];

/// Texts in gitignore syntax, each with the folder that it applies to, the strongest last.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct IgnoreFiles(Arc<[(Text, Text)]>);

impl IgnoreFiles {
    /// Every `.sourceignore`, parents first.
    pub fn read(snapshot: &Snapshot) -> Self {
        let paths = snapshot.paths_under("").iter();
        let paths = paths.filter(|file| path::file_name(file) == ".sourceignore");
        let files = paths.filter_map(|file| Some((path::parent(file), snapshot.read(file).ok()?)));
        let mut files: Vec<(Text, Text)> =
            files.map(|(folder, file)| (folder.into(), file.text().into())).collect();
        files.sort();
        Self(files.into())
    }

    /// With a source's `spec.ignore`, which applies from `root` down.
    pub fn and(&self, root: &str, patterns: &str) -> Self {
        Self(self.0.iter().cloned().chain([(root.into(), patterns.into())]).collect())
    }
}

pub struct Ignore {
    scopes: Vec<Scope>,
}

struct Scope {
    folder: Text,
    patterns: Vec<String>,
    matcher: Gitignore,
}

impl Ignore {
    pub fn new(files: &IgnoreFiles) -> Self {
        let scopes = files.0.iter().filter_map(|(folder, text)| Scope::new(folder, text));
        Self { scopes: scopes.collect() }
    }

    pub fn excludes(&self, file: &str) -> bool {
        let decided = self.scopes.iter().rev().find_map(|scope| scope.excludes(file));
        decided.unwrap_or_else(|| {
            // Quirk of `SourceIgnoreFilter`: the first pattern anywhere turns the defaults off.
            let has_defaults = self.scopes.is_empty();
            file.split('/').any(|name| {
                ALWAYS.contains(&name)
                    || has_defaults
                        && (DEFAULT_NAMES.contains(&name)
                            || DEFAULT_ENDINGS.iter().any(|ending| name.ends_with(ending)))
            })
        })
    }
}

impl Scope {
    fn new(folder: &Text, text: &str) -> Option<Self> {
        let lines = text.lines().map(str::trim_end);
        let mut builder = GitignoreBuilder::new(".");
        let patterns: Vec<String> = lines
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            // A malformed pattern matches nothing, in Flux too.
            .inspect(|line| drop(builder.add_line(None, line)))
            .map(str::to_owned)
            .collect();
        let matcher = builder.build().unwrap_or_else(|_| Gitignore::empty());
        (!patterns.is_empty()).then(|| Self { folder: folder.clone(), patterns, matcher })
    }

    /// The last pattern that matches the file or any folder above it decides. So, unlike in git, a
    /// file can be taken back out of an ignored folder.
    fn excludes(&self, file: &str) -> Option<bool> {
        let file = path::below(file, &self.folder)?;
        let folders = path::folders_above(file).map(|folder| (folder, true));
        let matches = folders.chain([(file, false)]).filter_map(|(path, is_folder)| {
            let glob = *self.matcher.matched(path, is_folder).inner()?;
            let rank = self.patterns.iter().rposition(|pattern| pattern == glob.original());
            Some((rank, !glob.is_whitelist()))
        });
        matches.max().map(|(_, excludes)| excludes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ignore(patterns: &str) -> Ignore {
        Ignore::new(&IgnoreFiles::default().and("", patterns))
    }

    #[test]
    fn any_pattern_turns_the_defaults_off() {
        assert!(ignore("# none").excludes("apps/.sops.yaml"));
        assert!(!ignore("*.md").excludes("apps/.sops.yaml"));
        assert!(ignore("*.md").excludes(".gitignore"));
    }

    #[test]
    fn the_last_pattern_wins_at_any_level() {
        let ignore = ignore("/*\n!/apps\n/apps/**/keys/\n!/apps/web/keys/public.yaml\n");
        assert!(ignore.excludes("docs/a.yaml"));
        assert!(!ignore.excludes("apps/web/a.yaml"));
        assert!(ignore.excludes("apps/web/keys/private.yaml"));
        assert!(!ignore.excludes("apps/web/keys/public.yaml"));
    }
}
