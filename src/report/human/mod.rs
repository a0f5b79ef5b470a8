//! The format for people at a terminal.

mod page;
mod plan;
mod snippet;

use std::collections::BTreeSet;
use std::sync::Arc;

use page::{BOLD, CYAN, DIM, GREEN, Page, YELLOW, colour_of};
pub use plan::plan;

use super::excerpt::{Excerpts, Labelled};
use super::{Diagnostic, Options, changes, closing, wording};
use crate::outcome::{Finding, Location, Outcome, Severity};
use crate::repo::{Files, Origin};
use crate::secret::Secrets;
use crate::waiver::OFFER;

/// Findings drawn with their source lines. Later ones are as short as notes.
const MOST_DRAWN: usize = 25;
const MOST_LISTED: usize = 200;

/// Columns that line numbers and the frame take from a source line.
const GUTTER: usize = 10;

pub fn findings(outcome: &Outcome, options: &Options) -> String {
    let mut page = Page::new(options);
    let mut excerpts = Excerpts::new(&outcome.secrets, page.width - GUTTER);
    for (at, finding) in outcome.findings.iter().take(MOST_LISTED).enumerate() {
        if at < MOST_DRAWN && finding.severity > Severity::Note {
            in_full(&mut page, &mut excerpts, finding);
            if !options.is_before_commit {
                offer_waiver(&mut page, finding);
            }
            page.gap();
        } else {
            in_brief(&mut page, finding);
        }
    }
    if let Some(cut) = wording::findings_cut(outcome.findings.iter().skip(MOST_LISTED)) {
        page.gap();
        page.paragraph("", 0, &cut);
    }
    if options.is_before_commit {
        offer_commit(&mut page, &outcome.findings);
    }
    if options.diff {
        plan::write_changes(&mut page, &outcome.changes, options);
    }
    page.not_checked(&outcome.otherwise_not_checked());
    page.gap();
    closing::asides(outcome).for_each(|aside| page.paragraph("", 0, &aside));
    let total = changes::total(&outcome.changes);
    if !total.is_empty() {
        let hint = page.paint(DIM, if options.diff { "" } else { "`kcheck plan` lists them." });
        page.paragraph("", 0, &format!("Plan: {total}. {hint}"));
    }
    let worst = outcome.findings.iter().map(|finding| finding.severity).max();
    let unremarkable = if closing::is_clean(outcome) { GREEN } else { YELLOW };
    let verdict = closing::verdict(outcome) + ".";
    let verdict = page.paint(worst.map_or(unremarkable.bold(), colour_of), &verdict);
    page.line(&format!("{verdict} {}", closing::coverage(outcome)));
    page.finish()
}

fn title(page: &Page, finding: &Finding) -> String {
    page.paint(colour_of(finding.severity), &format!("{}[{}]", finding.severity, finding.rule))
}

fn in_full(page: &mut Page, excerpts: &mut Excerpts, finding: &Finding) {
    let object = finding.object.as_ref().map(|object| page.paint(BOLD, &wording::name(object)));
    page.line(&format!("{} {}", title(page, finding), object.unwrap_or_default()));
    page.paragraph("  ", 2, &wording::sentences(&finding.message));
    let places = wording::places(finding);
    if finding.stand_in.is_some() {
        let file = page.paint(CYAN, &wording::name(finding.location.path()));
        page.line(&format!("  {file}: {}", wording::name(&finding.label)));
    }
    draw(page, excerpts, &places[usize::from(finding.stand_in.is_some())..], finding.severity);
    if let Some(cut) = wording::places_cut(finding, places.len()) {
        field(page, "also", &cut);
    }
    if let Some(affected) = wording::affected(finding) {
        field(page, "affects", &affected.replace('`', ""));
    }
    field(page, "help", &wording::sentences(&finding.help));
}

fn offer_waiver(page: &mut Page, finding: &Finding) {
    if let Some(waiver) = wording::offered_waiver(finding) {
        field(page, "waive", OFFER);
        page.line(&format!("{:FIELD_INDENT$}{}", "", page.paint(BOLD, &waiver)));
    }
}

/// One command that gets every deletion past the hook, and records its waiver for later checks.
fn offer_commit(page: &mut Page, findings: &[Finding]) {
    let serious = findings.iter().take(MOST_LISTED).filter(|f| f.severity > Severity::Note);
    let targets = serious.filter_map(wording::waiver_target).map(|text| wording::pasteable(&text));
    let targets = Vec::from_iter(targets.collect::<BTreeSet<_>>());
    if targets.is_empty() {
        return;
    }
    let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
    let mut command = format!("KCHECK_ALLOW={} git commit", quoted(&targets.join(",")));
    for target in &targets {
        command += &format!(" --trailer {}", quoted(&wording::trailer(target)));
    }
    page.gap();
    page.paragraph("", 0, "If you mean to delete this, commit with the waiver:");
    page.line(&format!("  {}", page.paint(BOLD, &command)));
}

fn in_brief(page: &mut Page, finding: &Finding) {
    let place = page.paint(CYAN, &wording::place(&finding.location));
    page.line(&format!("{} {place}", title(page, finding)));
    page.paragraph("  ", 2, &wording::in_brief(finding));
    if let Some(waiver) = wording::offered_waiver(finding) {
        page.line(&page.paint(DIM, &format!("  To approve: {waiver}")));
    }
}

fn draw(page: &mut Page, excerpts: &mut Excerpts, places: &[Labelled], severity: Severity) {
    for excerpt in excerpts.of(places) {
        snippet::draw(page, &excerpt, severity);
    }
}

const FIELD_INDENT: usize = "  affects: ".len();

fn field(page: &mut Page, name: &str, text: &str) {
    if !text.is_empty() {
        let lead = page.paint(CYAN, &format!("{:>FIELD_INDENT$}", format!("{name}: ")));
        page.paragraph(&lead, FIELD_INDENT, text);
    }
}

/// Draws one error as a finding is drawn.
pub fn diagnostic(diagnostic: &Diagnostic, files: &Files, options: &Options) -> String {
    let locate = |origin: Origin| {
        let file = Arc::clone(files.get(origin.file)?);
        Some(Location { file, range: origin.range(), touched: false })
    };
    let related = diagnostic.related.iter().map(|(origin, label)| (*origin, label.as_str()));
    let located: Vec<_> = (std::iter::once((diagnostic.origin, "")).chain(related))
        .filter_map(|(origin, label)| Some((locate(origin)?, label)))
        .collect();
    let places: Vec<_> = located.iter().map(|(location, label)| (location, *label)).collect();

    let mut page = Page::new(options);
    let secrets = Secrets::default();
    let mut excerpts = Excerpts::new(&secrets, page.width - GUTTER);
    let lead = page.paint(colour_of(Severity::Error), "error: ");
    page.paragraph(&lead, 2, &wording::sentences(diagnostic.message));
    draw(&mut page, &mut excerpts, &places, Severity::Error);
    if let Some(help) = diagnostic.help {
        page.paragraph(&page.paint(CYAN, "  help: "), 8, &wording::sentences(help));
    }
    page.finish()
}
