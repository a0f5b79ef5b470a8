//! Running a program within limits of time, memory and output.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Seek};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use super::{Complaint, RunError};
use crate::limits;

/// How often a running program is measured.
const WATCH: Duration = Duration::from_millis(if cfg!(target_os = "linux") { 50 } else { 250 });

/// What the program prints on stdout.
pub fn run(command: &mut Command) -> Result<Vec<u8>, RunError> {
    run_for(command, Duration::from_secs(limits::PROGRAM_SECONDS))
}

/// The same, with a time limit of its own.
pub fn run_for(command: &mut Command, time: Duration) -> Result<Vec<u8>, RunError> {
    Bounds { time, memory: limits::PROGRAM_MEMORY_BYTES, output: limits::FILE_BYTES }.run(command)
}

struct Bounds {
    time: Duration,
    memory: u64,
    output: u64,
}

impl Bounds {
    fn run(&self, command: &mut Command) -> Result<Vec<u8>, RunError> {
        let program = command.get_program().to_string_lossy().into_owned();
        let not_run = |why: &str| RunError::NotRun(format!("`{program}` {why}"));
        // Files, unlike pipes, never fill up and are not held open by a child's children.
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let mut child = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => not_run("is not installed"),
            _ => not_run(&format!("cannot be run: {error}")),
        })?;
        let status = self.watch(&mut child, [&stdout, &stderr]).map_err(|failure| {
            // It may have ended by itself since it was measured.
            let _ = child.kill().and_then(|()| child.wait());
            not_run(&failure.to_string())
        })?;
        match status.code() {
            Some(0) => read_back(stdout),
            Some(_) => {
                let text = String::from_utf8_lossy(&read_back(stderr)?).into_owned();
                Err(RunError::Refused(Complaint { program, text }))
            }
            None => Err(not_run(&format!("was stopped by {status}"))),
        }
    }

    /// Waits until the program ends, or passes a limit.
    fn watch(&self, child: &mut Child, outputs: [&File; 2]) -> Result<ExitStatus, RunError> {
        let started = Instant::now();
        loop {
            let status = child.wait_timeout(WATCH)?;
            let excess =
                if outputs[0].metadata()?.len().max(outputs[1].metadata()?.len()) > self.output {
                    format!("printed more than the limit of {} MiB", self.output >> 20)
                } else if let Some(status) = status {
                    return Ok(status);
                } else if started.elapsed() > self.time {
                    format!("took longer than the limit of {} s", self.time.as_secs_f32())
                } else if resident_bytes(child.id()) > Some(self.memory) {
                    format!("used more than the limit of {} MiB of memory", self.memory >> 20)
                } else {
                    continue;
                };
            return Err(RunError::NotRun(excess));
        }
    }
}

/// Measured, not capped: macOS enforces no `setrlimit` on memory.
fn resident_bytes(process: u32) -> Option<u64> {
    let kibibytes = if cfg!(target_os = "linux") {
        let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        status.split_once("VmRSS:")?.1.to_owned()
    } else {
        let ps = Command::new("ps").args(["-o", "rss=", "-p", &process.to_string()]).output();
        String::from_utf8(ps.ok()?.stdout).ok()?
    };
    Some(kibibytes.split_whitespace().next()?.parse::<u64>().ok()? << 10)
}

fn read_back(mut file: File) -> Result<Vec<u8>, RunError> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDE: Bounds = Bounds { time: Duration::from_secs(60), memory: 1 << 30, output: 1 << 20 };

    fn failure(bounds: Bounds, script: &str) -> String {
        bounds.run(Command::new("sh").args(["-c", script])).unwrap_err().to_string()
    }

    #[test]
    fn each_limit_stops_a_program() {
        let endless = "while :; do echo 0123456789012345678901234567890123456789; done";
        assert_eq!(failure(WIDE, endless), "`sh` printed more than the limit of 1 MiB");
        let brief = Bounds { time: Duration::from_millis(10), ..WIDE };
        assert!(failure(brief, "exec sleep 50").contains("took longer than the limit"));
        assert!(failure(Bounds { memory: 1, ..WIDE }, "exec sleep 50").contains("MiB of memory"));
    }

    #[test]
    fn only_an_exit_is_a_refusal() {
        assert_eq!(failure(WIDE, "echo 'error: no' >&2; exit 1"), "`sh` says \"error: no\"");
        assert!(failure(WIDE, "kill -9 $$").contains("was stopped by"));
    }
}
