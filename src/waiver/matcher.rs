//! Finds the waivers for each finding, without trying each on each, and notes which were used.

use super::inline::Comments;
use super::pattern::PatternIndex;
use super::{Target, Waiver};
use crate::outcome::{Finding, WaiverSource};
use crate::secret::Secrets;
use crate::text::{HashMap, HashSet, Text};

/// Waivers are known by their positions.
pub(super) struct Matcher<'a> {
    waivers: &'a [Waiver],
    patterns: PatternIndex<'a>,
    anywhere: ByTarget<'a>,
    /// Filled in for each file as it draws a finding.
    in_file: HashMap<Text, ByTarget<'a>>,
    used: HashSet<usize>,
    pub comments: Comments,
}

type ByTarget<'a> = HashMap<&'a Target, Vec<usize>>;

impl<'a> Matcher<'a> {
    pub fn new(waivers: &'a [Waiver]) -> Self {
        let all = || waivers.iter().enumerate();
        let patterns = all().filter_map(|(at, waiver)| Some((at, waiver.paths.as_ref()?)));
        let pathless = all().filter(|(_, waiver)| waiver.paths.is_none()).map(|(at, _)| at);
        Self {
            waivers,
            patterns: PatternIndex::new(patterns.collect()),
            anywhere: by_target(waivers, pathless),
            in_file: HashMap::default(),
            used: HashSet::default(),
            comments: Comments::default(),
        }
    }

    /// The source and reason of the narrowest waiver that fits. Every one that fits counts as used.
    pub fn excuse(
        &mut self,
        finding: &Finding,
        secrets: &Secrets,
    ) -> Option<(WaiverSource, Option<String>)> {
        let mut narrowest = None;
        let places =
            || [&finding.location].into_iter().chain(&finding.stand_in).chain(&finding.usage);
        for place in places() {
            if let Some(comment) = self.comments.waive(finding.rule, place) {
                narrowest.get_or_insert((WaiverSource::Inline, comment.reason.clone()));
            }
            let fitting = || by_target(self.waivers, self.patterns.matching(place.path()));
            self.in_file.entry(place.file.path.clone()).or_insert_with(fitting);
        }
        for target in Target::all_for(finding).flat_map(|target| target.and_as_shown(secrets)) {
            let mut take = |waivers: &mut ByTarget| {
                let Some(fitting) = waivers.get_mut(&target) else { return };
                let Waiver { source, reason, .. } = &self.waivers[fitting[0]];
                narrowest.get_or_insert_with(|| (*source, reason.clone()));
                self.used.extend(&*fitting);
                fitting.truncate(1);
            };
            for place in places() {
                self.in_file.get_mut(place.path()).map(&mut take);
            }
            take(&mut self.anywhere);
        }
        narrowest
    }

    pub fn unused(&self) -> impl Iterator<Item = &'a Waiver> {
        let unused = self.waivers.iter().enumerate().filter(|(at, _)| !self.used.contains(at));
        unused.map(|(_, waiver)| waiver)
    }
}

fn by_target(waivers: &[Waiver], chosen: impl IntoIterator<Item = usize>) -> ByTarget<'_> {
    let mut by_target = ByTarget::default();
    for at in chosen {
        by_target.entry(&waivers[at].target).or_default().push(at);
    }
    by_target
}
