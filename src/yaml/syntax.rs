//! Whether text that some other program will read is YAML or JSON at all.

use serde::de::IgnoredAny;

use super::events::{EventKind, Parser};
use super::{load, mend};

#[derive(Clone, Copy)]
pub enum Syntax {
    Yaml,
    Json,
}

impl Syntax {
    /// The offset of the first fault, and what it is. Tags, keys and aliases are that program's
    /// business.
    pub fn fault_in(self, text: &str) -> Option<(usize, String)> {
        let content = text.trim_start_matches('\u{feff}');
        let fault = match self {
            _ if content.trim().is_empty() => None,
            Self::Yaml => yaml_fault(content),
            Self::Json => json_fault(content),
        };
        fault.map(|(offset, problem)| (text.len() - content.len() + offset, problem))
    }
}

fn yaml_fault(text: &str) -> Option<(usize, String)> {
    let (mut parser, mut depth) = (Parser::new(text), 0);
    // libyaml slows down with depth, so what is past the limit passes unread.
    while depth <= crate::limits::NESTING {
        match parser.next_event().map(|event| event.kind) {
            Ok(EventKind::StreamEnd) => break,
            Ok(EventKind::Open { .. }) => depth += 1,
            Ok(EventKind::Close) => depth -= 1,
            Ok(_) => {}
            // Other parsers accept what can be mended.
            Err(problem) if mend::mend(&mut text.into(), &problem) => break,
            Err(problem) => return Some(load::explain(&problem, text)),
        }
    }
    None
}

fn json_fault(text: &str) -> Option<(usize, String)> {
    let error = serde_json::from_str::<IgnoredAny>(text).err()?;
    let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let message = error.to_string();
    let problem = message.rsplit_once(" at line ").map_or(&*message, |(problem, _)| problem);
    Some((offset.min(text.trim_end().len()), problem.into()))
}
