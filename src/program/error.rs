//! Why a program gave no result.

use std::{fmt, io};

/// Each reads as a clause in lower case.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RunError {
    /// The program ran, and said no.
    #[error("{0}")]
    Refused(Complaint),
    /// It could not be started, was not permitted, or passed a limit.
    #[error("{0}")]
    NotRun(String),
}

impl From<io::Error> for RunError {
    fn from(error: io::Error) -> Self {
        Self::NotRun(error.to_string())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Complaint {
    pub program: String,
    /// All that it wrote on stderr.
    pub text: String,
}

impl Complaint {
    /// The text from the line that states the error, without the warnings before it.
    pub fn verdict(&self) -> Option<&str> {
        let mut rest = self.text.as_str();
        while !["fatal:", "error:", "Error:", "curl:"].iter().any(|start| rest.starts_with(start)) {
            rest = rest.split_once('\n')?.1;
        }
        Some(rest.trim_end())
    }
}

/// The first paragraph of the verdict, on one line.
impl fmt::Display for Complaint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MOST_LINES: usize = 6;
        let lines = self.verdict().unwrap_or(self.text.trim()).lines().map(str::trim);
        let lines: Vec<_> = lines.take_while(|line| !line.is_empty()).take(MOST_LINES).collect();
        match lines.is_empty() {
            true => write!(f, "`{}` fails and does not say why", self.program),
            false => write!(f, "`{}` says \"{}\"", self.program, lines.join(" ")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_complaint_is_its_whole_verdict_without_warnings_or_hints() {
        let text = "WARNING: old\nError: values are wrong:\n- at '/a'\n\nUse --debug\n".into();
        let complaint = Complaint { program: "helm".into(), text };
        assert_eq!(complaint.to_string(), "`helm` says \"Error: values are wrong: - at '/a'\"");
    }
}
