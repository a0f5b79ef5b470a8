//! One file, link or submodule of a snapshot, and where its content comes from.

use std::fmt::Write;
use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::objects::Objects;
use super::{EntryKind, File, Files, ReadError};
use crate::limits;
use crate::text::Text;

const NOT_IN_CLONE: ReadError = ReadError::Unavailable("is not in this partial clone");
const FILTERED: ReadError =
    ReadError::Unavailable("is stored through a content filter, which kcheck does not run");

pub(super) struct Item {
    pub path: Text,
    pub kind: EntryKind,
    pub source: Source,
    /// The outermost submodule that it is in.
    pub submodule: Option<Text>,
    file: OnceLock<Result<Arc<File>, ReadError>>,
}

pub(super) enum Source {
    #[cfg(any(test, fuzzing))]
    Memory(Vec<u8>),
    Disk {
        path: PathBuf,
        /// The repository that it will be added to, which may change its line endings.
        objects: Option<Arc<Objects>>,
    },
    Git {
        /// A blob or, for a submodule, a commit.
        id: Text,
        objects: Arc<Objects>,
        /// Where git vouches that the blob is checked out. Reading that is several times cheaper.
        checkout: Option<PathBuf>,
    },
    /// A blob that a partial clone has not fetched.
    Absent { id: Text },
    /// A blob that only its content filter can read.
    Filtered { id: Text },
}

impl Item {
    pub fn new(path: Text, kind: EntryKind, source: Source) -> Self {
        Self { path, kind, source, submodule: None, file: OnceLock::new() }
    }

    /// What stands at `disk`. Anything but a link counts as a file: reading tells if it is not.
    pub fn on_disk(
        path: Text,
        disk: PathBuf,
        kind: fs::FileType,
        objects: Option<Arc<Objects>>,
    ) -> Self {
        let kind = if kind.is_symlink() { EntryKind::Link } else { EntryKind::File };
        Self::new(path, kind, Source::Disk { path: disk, objects })
    }

    /// The id of the content, where git knows it.
    pub fn id(&self) -> Option<&Text> {
        match &self.source {
            Source::Git { id, .. } | Source::Absent { id } | Source::Filtered { id } => Some(id),
            Source::Disk { .. } => None,
            #[cfg(any(test, fuzzing))]
            Source::Memory(_) => None,
        }
    }

    /// The content or, for a link, its target. It is read once, whichever threads ask.
    pub fn file(&self, files: &Files) -> Result<&Arc<File>, ReadError> {
        let file = self.file.get_or_init(|| Ok(files.add(self.path.clone(), self.bytes()?)));
        file.as_ref().map_err(ReadError::clone)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.kind == other.kind
            && match (self.id(), other.id()) {
                (Some(ours), Some(theirs)) => ours == theirs,
                _ => self.bytes() == other.bytes(),
            }
    }

    fn bytes(&self) -> Result<Vec<u8>, ReadError> {
        match &self.source {
            #[cfg(any(test, fuzzing))]
            Source::Memory(bytes) => Ok(bytes.clone()),
            Source::Absent { .. } => Err(NOT_IN_CLONE),
            Source::Filtered { .. } => Err(FILTERED),
            Source::Disk { path, .. } if self.kind == EntryKind::Link => {
                Ok(fs::read_link(path).map_err(read_error)?.into_os_string().into_encoded_bytes())
            }
            Source::Disk { path, objects } => {
                let bytes = read_regular(path)?;
                let converts = memchr::memmem::find(&bytes, b"\r\n").is_some()
                    && objects.as_ref().is_some_and(|objects| objects.git.stores_lf(path));
                Ok(if converts { with_lf(bytes) } else { bytes })
            }
            Source::Git { id, objects, checkout } => {
                // Flux sees the blob, so a file that a checkout may have given CRLF will not do.
                let copy = checkout.as_deref().and_then(|path| read_regular(path).ok());
                if let Some(copy) = copy.filter(|copy| memchr::memchr(b'\r', copy).is_none()) {
                    return Ok(copy);
                }
                objects.read(id).map(|blob| blob.content).map_err(|error| match error {
                    ReadError::NotFound => ReadError::Io(format!("git has lost its blob {id}")),
                    error => error,
                })
            }
        }
    }
}

/// Reads a file within the size limit. Follows no link in its place, and waits for no FIFO.
pub fn read_regular(path: &Path) -> Result<Vec<u8>, ReadError> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(
        &mut options,
        libc::O_NOFOLLOW | libc::O_NONBLOCK,
    );
    let mut file = options.read(true).open(path).map_err(read_error)?;
    let metadata = file.metadata().map_err(read_error)?;
    if !metadata.is_file() {
        return Err(ReadError::NotRegular);
    }
    if metadata.len() > limits::FILE_BYTES {
        return Err(ReadError::TooLarge);
    }
    let mut bytes = vec![0; metadata.len() as usize];
    file.read_exact(&mut bytes).map_err(read_error)?;
    Ok(bytes)
}

fn read_error(error: io::Error) -> ReadError {
    match error.kind() {
        ErrorKind::NotFound => ReadError::NotFound,
        _ => ReadError::Io(error.to_string()),
    }
}

fn with_lf(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.dedup_by(|next, last| {
        let is_crlf = (*last, *next) == (b'\r', b'\n');
        if is_crlf {
            *last = b'\n';
        }
        is_crlf
    });
    bytes
}

/// A path's name in a snapshot. Bytes that are not UTF-8 are spelt out, which keeps names apart.
pub(super) fn path_text(bytes: &[u8]) -> Text {
    if let Ok(text) = str::from_utf8(bytes) {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        let _ = write!(text, "{}", chunk.invalid().escape_ascii());
    }
    text.into()
}

/// The name in a snapshot of a path relative to its root.
pub fn relative_text(relative: &Path) -> Text {
    let segments: Vec<_> = relative.iter().map(|segment| segment.as_encoded_bytes()).collect();
    path_text(&segments.join(&b'/'))
}
