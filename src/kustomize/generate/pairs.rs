//! The keys and values of a generator: from env files, literals and whole files, in that order.

use std::borrow::Cow;
use std::sync::Arc;

use crate::kustomize::config::{Generator, Setting};
use crate::kustomize::context::{Context, Missing};
use crate::kustomize::error::{BuildError, Result, fail};
use crate::kustomize::{IgnoredBecause, IgnoredKey};
use crate::repo::{File, Origin, path};
use crate::text::Text;

pub struct Pair<'a> {
    pub key: Text,
    pub value: Cow<'a, [u8]>,
    pub origin: Origin,
}

/// `None` if a file is in a gap. A secret's pairs point at their entry, never into a file.
pub fn load<'a>(
    entry: &'a Generator,
    is_secret: bool,
    inputs: &mut Vec<Arc<File>>,
    cx: &mut Context<'_>,
) -> Result<Option<Vec<Pair<'a>>>> {
    let mut pairs = Vec::new();
    for path in &entry.envs {
        let Some(file) = input(path, path, is_secret, cx)? else { return Ok(None) };
        cx.budget.spend(file.bytes().len() / 16, path.origin)?;
        read_env(&file, path, is_secret, &mut pairs, cx)?;
        inputs.push(file);
    }
    for literal in &entry.literals {
        let Some((key, value)) = literal.split_once('=').filter(|(key, _)| !key.is_empty()) else {
            return fail(
                literal.origin.or(entry.origin),
                "a literal must have the form `key=value`",
            );
        };
        let unquoted = ['"', '\'']
            .into_iter()
            .find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        pairs.push(Pair {
            key: key.into(),
            value: unquoted.unwrap_or(value).as_bytes().into(),
            origin: literal.origin,
        });
    }
    for source in &entry.files {
        let (key, path) = match source.split_once('=') {
            None => (path::file_name(source), &**source),
            Some((key, path)) if !key.is_empty() && !path.is_empty() && !path.contains('=') => {
                (key, path)
            }
            Some(_) => {
                return fail(source.origin, "an entry of `files` must be a path, or `key=path`");
            }
        };
        let Some(file) = input(source, &source.derive(path), is_secret, cx)? else {
            return Ok(None);
        };
        cx.budget.spend(file.bytes().len() / 64, source.origin)?;
        pairs.push(Pair {
            key: key.into(),
            value: file.bytes().to_vec().into(),
            origin: source.origin,
        });
        inputs.push(file);
    }
    Ok(Some(pairs))
}

/// The file at `path`, which is all or part of `entry`. For a Secret, what names no file may be a
/// literal in the wrong list, so no message repeats it.
fn input(
    entry: &Setting,
    path: &Setting,
    is_secret: bool,
    cx: &mut Context<'_>,
) -> Result<Option<Arc<File>>> {
    match cx.file_or(path, Missing::Objects) {
        Ok(Some(file)) if is_secret => {
            cx.trace.secret_inputs.push(file.origin(0..file.text().len()));
            Ok(Some(file))
        }
        Err(error) if is_secret && entry.contains(['=', ':']) => {
            let message = error.message.replace(&format!("`{path}`"), "what this entry names");
            let help = "Correct the path or, if this is a value, move it to `literals`.";
            Err(BuildError { message, ..error }.help(help))
        }
        found => found,
    }
}

fn read_env(
    file: &File,
    entry: &Setting,
    is_secret: bool,
    pairs: &mut Vec<Pair<'_>>,
    cx: &mut Context<'_>,
) -> Result<()> {
    /// Go's line scanner gives up on a line that fills its buffer, and kustomize does not notice.
    const BUFFER: usize = 64 << 10;
    for (index, line) in file.bytes().split(|byte| *byte == b'\n').enumerate() {
        let in_file = file.line_range(index + 1).filter(|_| !is_secret);
        let origin = in_file.map_or(entry.origin, |range| file.origin(range));
        if line.len() >= BUFFER {
            let reason = IgnoredBecause::Unread(
                "kustomize stops reading an env file at a line of 64 KiB or more.",
            );
            cx.trace.ignored_keys.push(IgnoredKey { key: entry.text.clone(), origin, reason });
            break;
        }
        let Ok(line) = str::from_utf8(line) else {
            return fail(origin, format!("line {} of `{entry}` is not valid UTF-8", index + 1));
        };
        let line = line.strip_prefix('\u{feff}').filter(|_| index == 0).unwrap_or(line);
        let line = line.strip_suffix('\r').unwrap_or(line).trim_start();
        let (key, value) = line.split_once('=').unwrap_or((line, ""));
        if !key.is_empty() && !key.starts_with('#') {
            pairs.push(Pair { key: key.into(), value: value.as_bytes().to_vec().into(), origin });
        }
    }
    Ok(())
}
