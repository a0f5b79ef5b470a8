//! The `Kcheck-Allow:` lines of a commit message or a pull request's description.

use super::Waiver;
use super::target::BadTarget;
use crate::outcome::WaiverSource;

pub const TRAILER: &str = "Kcheck-Allow:";

/// What a report says right before such a line.
pub const OFFER: &str =
    "If you mean it, put this line in a commit message or the pull request's description:";

/// Each stands on a line of its own, with an optional reason after it.
pub fn in_message(message: &str, source: WaiverSource) -> Vec<Result<Waiver, BadTarget>> {
    let visible = match source {
        WaiverSource::PullRequest => without_comments(message),
        _ => message.into(),
    };
    let mut waivers = Vec::new();
    let mut words_before: Vec<&str> = Vec::new();
    let mut lines = visible.lines();
    while let Some(line) = lines.next() {
        let Some(rest) = after_trailer(line) else {
            if !line.trim_start().starts_with("```") {
                words_before.extend(line.split_whitespace());
            }
            continue;
        };
        // A squash wraps long lines, and this one can break only after the colon.
        let rest = if rest.trim().is_empty() { lines.next().unwrap_or_default() } else { rest };
        let (targets, reason) = targets_and_reason(rest.trim());
        let is_pasted = OFFER.rsplit(' ').all(|word| words_before.pop() == Some(word));
        words_before.clear();
        waivers.extend(targets.into_iter().map(|target| match is_pasted {
            true => Err(BadTarget::Pasted(target.into())),
            false => Ok(Waiver::once(target.parse()?, source, reason.map(String::from))),
        }));
    }
    waivers
}

/// What a pull request's template hides in a comment, nobody has approved.
fn without_comments(description: &str) -> String {
    let mut parts = description.split("<!--");
    let start = parts.next();
    start.into_iter().chain(parts.filter_map(|part| Some(part.split_once("-->")?.1))).collect()
}

fn after_trailer(line: &str) -> Option<&str> {
    // A squash puts a bullet before each subject, and people put code in backticks.
    let line = line.trim_start().trim_start_matches(['*', '-', '`', ' ', '\u{feff}']);
    let (start, rest) = line.split_at_checked(TRAILER.len())?;
    start.eq_ignore_ascii_case(TRAILER).then_some(rest)
}

fn targets_and_reason(mut rest: &str) -> (Vec<String>, Option<&str>) {
    let mut targets: Vec<String> = Vec::new();
    loop {
        let (word, after) = first_word(rest);
        let named = word.split(',').map(|target| target.trim_matches('`'));
        targets.extend(named.filter(|target| !target.is_empty()).map(String::from));
        rest = after;
        if !word.ends_with(',') {
            break;
        }
    }
    // With a space for the colon, the object would be a reason for waiving the whole rule.
    if let Some(rule) = targets.last_mut().filter(|target| !target.contains(':'))
        && let Some((object, after)) = object_at_start(rest)
    {
        *rule += &format!(":{object}");
        rest = after;
    }
    (targets, Some(rest).filter(|reason| !reason.is_empty()))
}

/// `Kind/namespace/name`, `namespace/name`, or `Kind namespace/name` as a message has it.
fn object_at_start(text: &str) -> Option<(String, &str)> {
    let bare = |word: &str| word.trim_matches(['`', ':', ',', '.']).to_owned();
    let is_name = |word: &str| word.contains('/') && !word.contains("://") && !word.contains('#');
    let (first, after_first) = first_word(text.trim_start_matches([':', ' ']));
    let (second, after_second) = first_word(after_first);
    // Unlike the first word of a sentence, most kinds have several capitals.
    let is_kind = first.chars().filter(char::is_ascii_uppercase).count() > 1;
    if is_name(first) {
        Some((bare(first), after_first))
    } else {
        (is_kind && is_name(second)).then(|| (format!("{first}/{}", bare(second)), after_second))
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let (word, after) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, after.trim_start())
}
