//! Globs for files, and an index that tries on a path only those that may match it.

use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet};

use crate::repo::path;
use crate::text::HashMap;

/// Matches a glob, and everything below a folder that it matches.
#[derive(Clone, Debug)]
pub struct PathPattern {
    pub globs: [Glob; 2],
    /// Compiling costs far more than parsing, and most patterns never meet a likely path.
    compiled: OnceLock<GlobSet>,
}

impl PathPattern {
    pub fn new(pattern: &str) -> Result<Self, globset::Error> {
        let glob = |pattern: &str| GlobBuilder::new(pattern).literal_separator(true).build();
        let globs = [glob(pattern)?, glob(&path::join(pattern, "**"))?];
        Ok(Self { globs, compiled: OnceLock::new() })
    }

    /// One that is too large to compile matches nothing, and so waives nothing.
    fn is_match(&self, path: &str) -> bool {
        self.compiled.get_or_init(|| GlobSet::new(&self.globs).unwrap_or_default()).is_match(path)
    }

    /// Names of which every matching path has each as one of its segments.
    fn segments(&self) -> impl Iterator<Item = &str> {
        let segments = self.globs[0].glob().split('/');
        let certain = segments.take_while(|segment| !segment.contains(['{', '[', '\\']));
        certain.filter(|segment| !segment.is_empty() && !segment.contains(['*', '?']))
    }
}

/// Numbered patterns, each under the rarest of its segments, or under the empty one.
pub(super) struct PatternIndex<'a>(HashMap<&'a str, Vec<(usize, &'a PathPattern)>>);

impl<'a> PatternIndex<'a> {
    pub fn new(patterns: Vec<(usize, &'a PathPattern)>) -> Self {
        let mut uses: HashMap<&str, usize> = HashMap::default();
        for segment in patterns.iter().flat_map(|(_, pattern)| pattern.segments()) {
            *uses.entry(segment).or_default() += 1;
        }
        let mut index: HashMap<_, Vec<_>> = HashMap::default();
        for (number, pattern) in patterns {
            let rarest = pattern.segments().min_by_key(|segment| uses[segment]);
            index.entry(rarest.unwrap_or_default()).or_default().push((number, pattern));
        }
        Self(index)
    }

    /// In the order of their numbers.
    pub fn matching(&self, path: &str) -> Vec<usize> {
        let likely = path.split('/').chain([""]).filter_map(|segment| self.0.get(segment));
        let matching = likely.flatten().filter(|(_, pattern)| pattern.is_match(path));
        let mut numbers: Vec<_> = matching.map(|(number, _)| *number).collect();
        numbers.sort_unstable();
        numbers
    }
}
