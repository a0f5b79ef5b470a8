//! SARIF 2.1.0, as GitHub's code scanning takes it.

use std::collections::BTreeMap;

use serde_sarif::sarif::{
    self, ArtifactLocation, Invocation, MultiformatMessageString, Notification, PhysicalLocation,
    PropertyBag, Region, ReportingConfiguration, ReportingDescriptor, ResultLevel, Run, Sarif,
    Suppression, Tool, ToolComponent,
};

use super::excerpt::Labelled;
use super::inert::inert_json;
use super::markdown::quote_live_words;
use super::{Options, closing, uri, wording};
use crate::outcome::{Finding, Location, Outcome, Severity, Waived, WaiverSource};
use crate::rules::{RULES, Rule};
use crate::waiver::OFFER;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// GitHub shows no more results than this, and refuses a file of over 10 MB once compressed.
const MOST_RESULTS: usize = 5000;
const MOST_RESULT_BYTES: usize = 8_000_000;
const MOST_NOT_CHECKED: usize = 100;

pub fn findings(outcome: &Outcome, options: &Options) -> String {
    let standing = outcome.findings.iter().map(|finding| (finding, None));
    let waived = outcome.waived.iter().map(|waived| (&waived.finding, Some(waived)));
    let all = standing.chain(waived);
    let mut bytes = 0;
    let results: Vec<_> = (all.clone().take(MOST_RESULTS))
        .map(|(finding, waived)| result(finding, waived, options))
        .take_while(|result| {
            bytes += serde_json::to_vec(result).map_or(0, |json| json.len());
            bytes <= MOST_RESULT_BYTES
        })
        .collect();
    let cut = wording::findings_cut(all.skip(results.len()).map(|(finding, _)| finding));

    let driver = ToolComponent::builder()
        .name("kcheck")
        .semantic_version(env!("CARGO_PKG_VERSION"))
        .rules(RULES.iter().map(descriptor).collect::<Vec<_>>())
        .build();
    let invocation = Invocation::builder()
        .execution_successful(true)
        .tool_execution_notifications(notifications(outcome, cut, options))
        .build();
    let run = Run::builder()
        .tool(Tool::builder().driver(driver).build())
        .column_kind("unicodeCodePoints")
        .invocations([invocation])
        .results(results)
        .build();
    inert_json(&Sarif::builder().schema(SCHEMA).version("2.1.0").runs([run]).build())
}

fn descriptor(rule: &Rule) -> ReportingDescriptor {
    let summary = MultiformatMessageString::builder().text(wording::clipped(&rule.summary(), 1000));
    let summary = summary.build();
    ReportingDescriptor::builder()
        .id(rule.id)
        .short_description(summary.clone())
        .full_description(summary)
        .help(MultiformatMessageString::builder().text(rule.page).markdown(rule.page).build())
        .default_configuration(
            ReportingConfiguration::builder().level(rule.severity.to_string()).build(),
        )
        .properties(PropertyBag::builder().tags(["correctness".to_owned()]).build())
        .build()
}

fn result(finding: &Finding, waived: Option<&Waived>, options: &Options) -> sarif::Result {
    let places = wording::places_touched_first(finding);
    let mut parts = vec![wording::sentences(&finding.message), wording::sentences(&finding.help)];
    parts.extend(wording::affected(finding).map(|units| format!("Affects {units}.")));
    if let Some(waiver) = wording::offered_waiver(finding).filter(|_| waived.is_none()) {
        parts.push(format!("{OFFER} `{waiver}`"));
    }
    parts.extend(wording::places_cut(finding, places.len()));
    let mut lines: Vec<String> = parts.iter().map(|part| escape(part)).collect();

    // GitHub shows a related location only as a link in the message.
    let mut related = Vec::new();
    for (id, &place) in (1..).zip(&places[1..]) {
        let (name, label) = (escape(&wording::place(place.0)), escape(&wording::name(place.1)));
        lines.push(format!("[{}]({id}) {label}", name.replace(['[', ']', '\\'], "_")));
        related.push(sarif::Location { id: Some(id), ..labelled(place, options) });
    }

    // `primaryLocationLineHash` is left to the uploader, which warns of any other value for it.
    let fingerprints = BTreeMap::from([("kcheck/v1".to_owned(), finding.fingerprint.clone())]);
    let result = sarif::Result::builder()
        .rule_id(finding.rule)
        .level(match finding.severity {
            Severity::Error => ResultLevel::Error,
            Severity::Warning => ResultLevel::Warning,
            Severity::Note => ResultLevel::Note,
        })
        .message(message(lines.join("\n")))
        .locations([labelled(places[0], options)])
        .related_locations(related)
        .partial_fingerprints(fingerprints)
        .build();
    sarif::Result { suppressions: waived.map(|waived| vec![suppression(waived)]), ..result }
}

fn suppression(waived: &Waived) -> Suppression {
    let kind = if waived.source == WaiverSource::Inline { "inSource" } else { "external" };
    let justification = waived.reason.as_deref().map(wording::sentences);
    Suppression { justification, ..Suppression::builder().kind(kind).status("accepted").build() }
}

/// What the results leave out: findings that were cut, what was not checked, and the verdict.
fn notifications(outcome: &Outcome, cut: Option<String>, options: &Options) -> Vec<Notification> {
    let notification = |level: &str, text: &str| {
        Notification::builder().level(level).message(message(escape(text))).build()
    };
    let (gaps, rest) = wording::not_checked(&outcome.not_checked, MOST_NOT_CHECKED);
    let gaps = gaps.into_iter().map(|(at, reason)| Notification {
        locations: Some(vec![location(at, options)]),
        ..notification("note", &format!("Not checked: {reason}"))
    });
    let cut = cut.map(|cut| notification("warning", &cut));
    let last = rest.into_iter().chain([closing::line(outcome)]);
    cut.into_iter().chain(gaps).chain(last.map(|text| notification("note", &text))).collect()
}

fn labelled((at, label): Labelled, options: &Options) -> sarif::Location {
    let message = (!label.is_empty()).then(|| message(escape(&wording::name(label))));
    sarif::Location { message, ..location(at, options) }
}

fn location(location: &Location, options: &Options) -> sarif::Location {
    let (start, end) = (location.start(), location.end());
    let region = Region::builder()
        .start_line(start.line as i64)
        .start_column(start.column as i64)
        .end_line(end.line as i64)
        .end_column(end.column as i64)
        .build();
    let file =
        ArtifactLocation::builder().uri(uri::encode(&options.path_for_host(location))).build();
    let physical = PhysicalLocation::builder().artifact_location(file).region(region).build();
    sarif::Location::builder().physical_location(physical).build()
}

fn message(text: String) -> sarif::Message {
    sarif::Message::builder().text(text).build()
}

/// In a message, `{0}` is a placeholder and `[text](target)` a link. A host may also show it as
/// Markdown in a review comment.
fn escape(text: &str) -> String {
    quote_live_words(text).replace('{', "{{").replace('}', "}}").replace("](", "] (")
}
