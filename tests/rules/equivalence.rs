//! Findings depend neither on what a run skips nor on its threads.

use std::collections::BTreeSet;
use std::process::Command;

use proptest::prelude::*;
use proptest::sample::subsequence;
use proptest::test_runner::RngSeed;

use crate::report::Report;
use crate::tree::{Tree, shop};

/// Edits that can be made in any combination. None fails a build or deletes an object, since the
/// difference of two full runs cannot show what those hide or cause.
const EDITS: [fn(Tree) -> Tree; 16] = [
    |tree| tree.replacing("apps/web/service.yaml", "port: 80", "port: 80800"),
    |tree| tree.replacing("apps/web/deployment.yaml", "1.0.0", "1.1.0"),
    |tree| tree.appending("apps/web/deployment.yaml", "          imagePulPolicy: Always"),
    |tree| tree.replacing("apps/worker/replicas.yaml", "3", "-3"),
    |tree| tree.appending("apps/worker/settings.yaml", "  ZONE: z-${ZONE}"),
    |tree| {
        tree.replacing("clusters/prod/worker.yaml", "      REGION:", "      ZONE: a\n      REGION:")
    },
    |tree| tree.appending("apps/worker/deployment.yaml", "      volumes:"),
    |tree| tree.replacing("components/short-history/kustomization.yaml", "value: 2", "value: two"),
    |tree| {
        tree.appending(
            "apps/web/kustomization.yaml",
            "components: [../../components/short-history]",
        )
    },
    |tree| {
        tree.appending(
            "apps/monitoring/prod/kustomization.yaml",
            "images: [{name: nothing, newTag: a}]",
        )
    },
    |tree| tree.setting("web", "dependsOn: [{name: worker}]"),
    |tree| tree.setting("worker", "dependsOn: [{name: web}]"),
    |tree| tree.setting("monitoring", "dependsOn: [{name: nothing}]"),
    |tree| tree.setting("catalog", "force: true"),
    |tree| tree.replacing("apps/catalog/release.yaml", "/v2", "/v2beta2"),
    |tree| tree.replacing("clusters/prod/flux-system/gotk-components.yaml", "v2.8.8", "v2.6.0"),
];

fn edited() -> impl Strategy<Value = Tree> {
    subsequence(&EDITS, 0..8).prop_map(|edits| edits.iter().fold(shop(), |tree, edit| edit(tree)))
}

/// Each finding once for each of its units. Two rules need both sides, so no full run has them.
fn faults(report: &Report) -> BTreeSet<(&str, &str, &str)> {
    let findings = report
        .findings
        .iter()
        .filter(|finding| !["force-delete", "unseen-change"].contains(&&*finding.rule));
    findings
        .flat_map(|finding| {
            finding.units.iter().map(|unit| (&*finding.rule, &*finding.message, &*unit.name))
        })
        .map(|(rule, message, unit)| (rule, subject_of(message), unit))
        .collect()
}

/// The first name that a message quotes, which tells apart the faults that these edits make.
fn subject_of(message: &str) -> &str {
    message.split('`').nth(1).filter(|name| !name.starts_with("flux-system/")).unwrap_or_default()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_change_reports_the_difference_of_two_full_runs(base in edited(), head in edited()) {
        let (before, after, change) = (base.check_all(), head.check_all(), base.to(&head));
        prop_assert_eq!(faults(&change), &faults(&after) - &faults(&before));
    }

    #[test]
    fn the_number_of_threads_changes_nothing(base in edited(), head in edited()) {
        let [one, many] = ["1", "7"].map(|threads| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_kcheck"));
            command.env("RAYON_NUM_THREADS", threads);
            Report::of(head.run_as(command, Some(&base), "--format json"))
        });
        prop_assert_eq!(one, many);
    }
}
