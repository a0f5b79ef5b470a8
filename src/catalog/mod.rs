//! Finds the published JSON Schema of a custom resource: by the comment above it, or in a catalogue.
//! Only what is asked for is read, and once.

mod comment;
mod download;

use std::path::PathBuf;
use std::sync::Arc;

use self::comment::Comments;
use self::download::Downloads;
use crate::kube::{FindSchema, Published, Unavailable, split_api_version};
use crate::limits::SCHEMA_BYTES;
use crate::program::{Hosts, Once, without_credentials};
use crate::repo::{ReadError, Snapshot, Tree, path, read_regular};
use crate::text::Text;
use crate::yaml::Node;

/// A file, or a folder of `GROUP/KIND_VERSION.json`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Repository(Text),
    Disk(PathBuf),
    /// An address that the repository names.
    Web(Text),
    /// One that the user's command names.
    ChosenWeb(Text),
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// In the order in which they are looked in.
    pub catalogs: Vec<Place>,
    /// The last resort, with `fetch`.
    pub public: Option<Text>,
    pub fetch: bool,
    /// The hosts permitted for [`Place::Web`], and for [`Place::ChosenWeb`].
    pub hosts: Hosts,
    pub chosen_hosts: Hosts,
}

/// `None` where there is no such file.
type Found = Result<Option<Arc<Published>>, Unavailable>;

pub struct Finder<'a> {
    options: &'a Options,
    head: &'a Snapshot,
    comments: Comments,
    downloads: Downloads,
    read: Once<Place, Found>,
}

pub fn is_address(text: &str) -> bool {
    text.starts_with("https://") || text.starts_with("http://")
}

impl Place {
    fn join(&self, file: &str) -> Self {
        let below = |address: &Text| format!("{}/{file}", address.trim_end_matches('/')).into();
        match self {
            Self::Repository(folder) => Self::Repository(path::join(folder, file)),
            Self::Disk(folder) => Self::Disk(folder.join(file)),
            Self::Web(address) => Self::Web(below(address)),
            Self::ChosenWeb(address) => Self::ChosenWeb(below(address)),
        }
    }

    fn unavailable(&self, problem: impl ToString) -> Unavailable {
        let place = match self {
            Self::Repository(path) => path.clone(),
            Self::Disk(path) => path.to_string_lossy().into(),
            Self::Web(address) | Self::ChosenWeb(address) => without_credentials(address).into(),
        };
        Unavailable { place, problem: problem.to_string().into() }
    }
}

impl<'a> Finder<'a> {
    pub fn new(options: &'a Options, head: &'a Snapshot) -> Self {
        let (comments, downloads, read) = Default::default();
        Self { options, head, comments, downloads, read }
    }

    fn read(&self, place: &Place) -> Found {
        self.read.get_or(place.clone(), || {
            let Some(bytes) = self.bytes(place)? else { return Ok(None) };
            if bytes.len() as u64 > SCHEMA_BYTES {
                return Err(place.unavailable(format!(
                    "is larger than the limit of {} MiB",
                    SCHEMA_BYTES >> 20
                )));
            }
            let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
            Published::parse(json)
                .map(|schema| Some(schema.into()))
                .map_err(|why| place.unavailable(why))
        })
    }

    fn bytes(&self, place: &Place) -> Result<Option<Vec<u8>>, Unavailable> {
        let Options { fetch, hosts, chosen_hosts, .. } = self.options;
        let download = |address, hosts| {
            let bytes = self.downloads.get(address, hosts);
            bytes.map_err(|failure| place.unavailable(format!("could not be fetched: {failure}")))
        };
        let local = match place {
            Place::Repository(path) => self.head.read(path).map(|file| file.bytes().to_vec()),
            Place::Disk(path) if !path.exists() => Err(ReadError::NotFound),
            Place::Disk(path) => {
                read_regular(&path.canonicalize().unwrap_or_else(|_| path.clone()))
            }
            _ if !fetch => return Err(place.unavailable("is read only with `--fetch`")),
            Place::Web(address) => return download(address, hosts),
            Place::ChosenWeb(address) => return download(address, chosen_hosts),
        };
        match local {
            Err(ReadError::NotFound) => Ok(None),
            other => other.map(Some).map_err(|error| place.unavailable(error)),
        }
    }
}

impl FindSchema for Finder<'_> {
    /// A schema that cannot be had makes way for the next, and is an error only if none follows.
    fn schema(&self, object: &Node) -> Found {
        let Some((group, file)) = catalog_name(object) else { return Ok(None) };
        let named = self
            .comments
            .above(object, self.head.files())
            .filter(|named| comment::suits(named, &file));
        let (in_repository, on_web) = match named {
            Some(Place::Repository(_)) => (named, None),
            _ => (None, named),
        };
        let Options { catalogs, public, fetch, .. } = self.options;
        let public = public.clone().filter(|_| *fetch).map(Place::ChosenWeb);
        let listed = |catalog: &Place| self.read(&catalog.join(&format!("{group}/{file}")));
        let commented = |place: Place| {
            self.read(&place)?.map(Some).ok_or_else(|| place.unavailable(ReadError::NotFound))
        };
        let tries = (in_repository.into_iter().map(commented))
            .chain(catalogs.iter().map(listed))
            .chain(on_web.into_iter().map(commented))
            .chain(public.iter().map(listed));
        let mut failure = None;
        for found in tries {
            match found {
                Ok(Some(schema)) if schema.may_describe(object.text_at(&["kind"])) => {
                    return Ok(Some(schema));
                }
                Ok(_) => {}
                Err(why) => failure = failure.or(Some(why)),
            }
        }
        failure.map_or(Ok(None), Err)
    }
}

/// The folder and the file that a catalogue has for an object, if its type makes plain names.
fn catalog_name(object: &Node) -> Option<(&str, String)> {
    let public = |key| {
        object.get(key)?.as_scalar().filter(|text| !text.secret).map(|text| text.text.as_str())
    };
    let ((group, version), kind) = (split_api_version(public("apiVersion")?), public("kind")?);
    let is_plain = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphanumeric())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
    };
    [group, version, kind]
        .into_iter()
        .all(is_plain)
        .then(|| (group, format!("{}_{version}.json", kind.to_ascii_lowercase())))
}
