//! A chart in memory.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use sha2::{Digest, Sha256};

use super::{archive, schema};
use crate::limits;
use crate::repo::{Origin, path};
use crate::text::Text;
use crate::yaml::{Dialect, Node, Source, emit};

/// Its files by their paths from its root. Packed subcharts are unpacked, so that nothing in it
/// is out of sight.
#[derive(Clone, Debug, Default)]
pub struct Chart {
    files: BTreeMap<Text, Arc<[u8]>>,
    bytes: usize,
    digest: OnceLock<[u8; 32]>,
    /// The files and folders of the tree that it was read from. None for an archive.
    pub sources: Vec<Text>,
}

/// Completes a sentence that starts with the chart.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("passes the limit of {} MiB or {} files", limits::CHART_BYTES >> 20, limits::CHART_FILES)]
    TooLarge,
    #[error("has subcharts more than {} deep", limits::CHART_DEPTH)]
    TooDeep,
    #[error("has an archive that cannot be read: {0}")]
    Archive(String),
}

impl Chart {
    pub fn name(&self) -> Text {
        self.metadata().text_at(&["name"]).into()
    }

    pub fn version(&self) -> Text {
        self.metadata().text_at(&["version"]).into()
    }

    /// `Chart.yaml`; null if it cannot be read, which `helm` will say.
    pub fn metadata(&self) -> Node {
        self.document("Chart.yaml", Dialect::Manifest).unwrap_or(Node::null(Origin::NONE))
    }

    /// The first document of one of its files, without origins.
    pub fn document(&self, path: &str, dialect: Dialect) -> Option<Node> {
        let text = String::from_utf8_lossy(self.file(path)?);
        Source::text(&text, Origin::NONE).first(dialect).ok()?.documents.pop()
    }

    pub fn file(&self, path: &str) -> Option<&[u8]> {
        self.files.get(path).map(|bytes| &**bytes)
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.files.iter().map(|(path, bytes)| (path.as_str(), &**bytes))
    }

    /// A path from the root of the chart or subchart that holds the file.
    pub fn own_path(mut path: &str) -> &str {
        while let Some((_, rest)) = path.strip_prefix("charts/").and_then(|at| at.split_once('/')) {
            path = rest;
        }
        path
    }

    pub fn set_file(&mut self, path: &str, bytes: Vec<u8>) {
        self.files.insert(path.into(), bytes.into());
        self.digest.take();
    }

    pub fn set_metadata(&mut self, key: &str, value: &str) {
        let mut metadata = self.metadata();
        if let Some(fields) = metadata.as_map_mut() {
            fields.set(key, Node::string(value, Origin::NONE));
            let mut text = String::new();
            emit(&metadata, &mut text);
            self.set_file("Chart.yaml", text.into());
        }
    }

    /// Equal for charts of equal files.
    pub fn digest(&self) -> &[u8; 32] {
        self.digest.get_or_init(|| {
            let mut hasher = Sha256::new();
            for part in self.files().flat_map(|(path, bytes)| [path.as_bytes(), bytes]) {
                hasher.update(part.len().to_le_bytes());
                hasher.update(part);
            }
            hasher.finalize().into()
        })
    }

    /// The values schemas that are never enforced, since they would have `helm` read a file or
    /// call a host.
    pub fn skipped_schemas(&self) -> impl Iterator<Item = &str> {
        let schemas = self.files().filter(|(path, _)| schema::is_schema(path));
        schemas.filter(|(_, bytes)| !schema::is_self_contained(bytes)).map(|(path, _)| path)
    }

    pub(super) fn add(&mut self, path: &str, bytes: &[u8]) -> Result<(), Unreadable> {
        self.bytes += bytes.len();
        if self.bytes > limits::CHART_BYTES || self.files.len() >= limits::CHART_FILES {
            return Err(Unreadable::TooLarge);
        }
        if path.matches("charts/").count() > limits::CHART_DEPTH {
            return Err(Unreadable::TooDeep);
        }
        self.digest.take();
        if path.ends_with(".tgz") && Self::own_path(path::parent(path)) == "charts" {
            return archive::unpack(bytes, path.trim_end_matches(".tgz"), self);
        }
        self.files.insert(path.into(), bytes.into());
        Ok(())
    }

    /// Writes the private copy, with only the schemas that may be enforced.
    pub(super) fn write(&self, folder: &Path, with_schemas: bool) -> io::Result<()> {
        let is_kept = |(path, bytes): &(&str, &[u8])| {
            !schema::is_schema(path) || with_schemas && schema::is_self_contained(bytes)
        };
        fs::create_dir_all(folder)?;
        let mut made = "";
        for (path, bytes) in self.files().filter(is_kept) {
            if path::parent(path) != made {
                made = path::parent(path);
                fs::create_dir_all(folder.join(made))?;
            }
            // Where case is ignored, one file must not stand in for another.
            io::Write::write_all(&mut fs::File::create_new(folder.join(path))?, bytes)?;
        }
        Ok(())
    }
}
