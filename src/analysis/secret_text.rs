//! Hides secret text that has lost its mark by the time that it reaches a message or a diff.
//!
//! A Secret's variable may be substituted into a child's patch or path, which is then parsed again.
//! And kustomize takes each line of an env file for a key, also one that goes on with a value, as
//! in a pasted certificate.

use aho_corasick::{AhoCorasick, MatchKind};

use crate::fleet::{Cluster, Fleet};
use crate::outcome::Outcome;
use crate::text::HashSet;
use crate::yaml::{Entry, Scalar, Step};

/// Anything shorter gives little away, and may well be part of an ordinary word.
const SHORTEST: usize = 6;

pub fn hide<'a>(outcome: &mut Outcome, fleets: impl Iterator<Item = &'a Fleet>) {
    let clusters = fleets.flat_map(|fleet| &fleet.clusters);
    let texts = clusters.flat_map(|cluster| stray_keys(cluster).chain(secret_variables(cluster)));
    let secrets: HashSet<&str> = texts.filter(|text| text.len() >= SHORTEST).collect();
    if secrets.is_empty() {
        return;
    }
    let finder = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&secrets);
    let finder = finder.expect("the secrets come from files of bounded size");
    let marks = vec![Scalar::HIDDEN; secrets.len()];
    let hidden = |text: &str| finder.replace_all(text, &marks);
    let hide_in = |text: &mut String| *text = hidden(text);

    for finding in &mut outcome.findings {
        let related = finding.related.iter_mut().map(|related| &mut related.message);
        related
            .chain([&mut finding.message, &mut finding.help, &mut finding.label])
            .for_each(hide_in);
    }
    outcome.not_checked.iter_mut().for_each(|gap| hide_in(&mut gap.reason));
    for change in &mut outcome.changes {
        change.cause.iter_mut().for_each(hide_in);
        for field in &mut change.fields {
            field.before.iter_mut().chain(&mut field.after).for_each(hide_in);
            if let Some(Step::Key(key)) = field.field.0.last_mut() {
                *key = hidden(key).into();
            }
        }
    }
}

fn secret_variables(cluster: &Cluster) -> impl Iterator<Item = &str> {
    cluster.units.iter().flat_map(|unit| &unit.render.secrets).map(|text| text.as_str())
}

fn stray_keys(cluster: &Cluster) -> impl Iterator<Item = &str> {
    let objects = cluster.objects().map(|(_, object)| object);
    let secrets = objects.filter(|object| object.is_generated && object.id.is("", "Secret"));
    let entries = secrets.filter_map(|secret| secret.node.get("data")).flat_map(|d| d.entries());
    entries.filter(|entry| is_stray(entry)).map(|entry| &*entry.key)
}

/// A line with no `=`, or with only the padding of base64, unless it reads like `SOME_NAME=`.
fn is_stray(entry: &Entry) -> bool {
    const ENCODED_PADDING: &str = "PQ==";
    entry.value.text().is_some_and(|value| value.is_empty() || value == ENCODED_PADDING)
        && !entry.key.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_')
}
