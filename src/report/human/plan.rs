//! The plan for a terminal.

use anstyle::Style;
use similar::ChangeTag;

use super::page::{BOLD, DIM, GREEN, PLAIN, Page, RED, YELLOW};
use crate::outcome::{Action, Change, FieldChange, Outcome};
use crate::report::changes::{self, Edits, Step};
use crate::report::{Options, wording};
use crate::text::series;

/// The objects that are named under an edit that they share.
const MOST_NAMED: usize = 3;

pub fn plan(outcome: &Outcome, options: &Options) -> String {
    let mut page = Page::new(options);
    write_changes(&mut page, &outcome.changes, options);
    page.not_checked(&outcome.not_checked);
    page.gap();
    if let Some(errors) = changes::errors(outcome) {
        page.paragraph("", 0, &page.paint(RED, &errors));
    }
    match changes::total(&outcome.changes).as_str() {
        "" => page.line(changes::why_none(outcome)),
        total => page.line(&format!("{} {total}.", page.paint(BOLD, "Plan:"))),
    }
    page.finish()
}

pub fn write_changes(page: &mut Page, all: &[Change], options: &Options) {
    let edits = Edits::of(all);
    if options.diff {
        write_list(page, "Clusters", changes::by_cluster(all));
        write_list(page, "Versions", changes::versions(all));
    }
    let mut shared = edits.iter().filter(|edit| edit.is_shared).peekable();
    if shared.peek().is_some() {
        page.gap();
        page.line(&page.paint(BOLD, "Equal changes"));
    }
    for edit in shared {
        page.paragraph("  ", 4, &edit.sentence());
        if edit.needs_diff() {
            write_field(page, edit.sample);
        }
        if edit.objects().len() > 1 {
            page.paragraph("      ", 6, &page.paint(DIM, &series(edit.objects(), MOST_NAMED)));
        }
    }
    for section in changes::sections(all, &edits) {
        page.gap();
        page.paragraph("", 2, &page.paint(BOLD, &section.title(str::to_owned)));
        for unit in &section.units {
            page.line(&format!("  {}", wording::name(unit.name)));
            unit.steps.iter().for_each(|step| write_step(page, step));
        }
    }
}

fn write_list(page: &mut Page, title: &str, lines: Vec<String>) {
    if !lines.is_empty() {
        page.gap();
        page.line(&page.paint(BOLD, title));
        lines.iter().for_each(|line| page.paragraph("  ", 4, &line.replace('`', "")));
    }
}

fn write_step(page: &mut Page, step: &Step) {
    let (sign, style) = look(step.action);
    let action = page.paint(style, &format!("{sign} {:8}", changes::verb(step.action)));
    let cause = step.cause.map(|cause| page.paint(DIM, &format!("({})", wording::name(cause))));
    page.line(&format!(
        "    {action} {} {}",
        wording::name(step.object),
        cause.unwrap_or_default()
    ));
    step.fields.iter().for_each(|field| write_field(page, field));
}

fn write_field(page: &mut Page, field: &FieldChange) {
    for (tag, line) in changes::field_lines(field) {
        let style = match tag {
            ChangeTag::Delete => RED,
            ChangeTag::Insert => GREEN,
            ChangeTag::Equal => PLAIN,
        };
        page.line(&format!("        {}", page.paint(style, &format!("{tag} {line}"))));
    }
}

fn look(action: Action) -> (char, Style) {
    match action {
        Action::Delete => ('-', RED.bold()),
        Action::Recreate => ('±', RED),
        Action::Orphan => ('?', YELLOW),
        Action::Blocked => ('!', RED),
        Action::Create => ('+', GREEN),
        Action::Update => ('~', YELLOW),
    }
}
