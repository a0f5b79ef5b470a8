//! Leaving out the clusters that a change cannot reach changes no result.

use std::cell::Cell;

use proptest::test_runner::TestRunner;

use super::generated::change;
use crate::analysis::{Options, analyse};
use crate::outcome::Outcome;
use crate::property::seeded;

fn results(outcome: &Outcome) -> impl PartialEq + std::fmt::Debug {
    let findings = outcome.findings.iter().map(|finding| {
        let place = (finding.location.path(), finding.location.start().line);
        (finding.rule, finding.severity, place, &finding.message, &finding.help, &finding.units)
    });
    let gaps = outcome.not_checked.iter().map(|gap| (gap.location.path(), &gap.reason));
    let plan = format!("{:?}", outcome.changes);
    (Vec::from_iter(findings), Vec::from_iter(gaps), plan, outcome.coverage.units_found)
}

#[test]
fn a_run_that_skips_clusters_agrees_with_a_full_render() {
    let (quick, full) = (Options::default(), Options { renders_all: true, ..Options::default() });
    let shortcuts = Cell::new(0);
    let agrees = TestRunner::new(seeded(300)).run(&change(), |(base, head)| {
        let (ours, scaffolding) = analyse(&head.against(Some(&base)), &quick).unwrap();
        let (theirs, _) = analyse(&head.against(Some(&base)), &full).unwrap();
        shortcuts.update(|count| count + usize::from(scaffolding.fleets.head.skipped_units > 0));
        proptest::prop_assert_eq!(
            format!("{:#?}", results(&ours)),
            format!("{:#?}", results(&theirs))
        );
        Ok(())
    });
    agrees.unwrap();
    assert!(shortcuts.get() > 30, "only {} runs took the shortcut", shortcuts.get());
}
