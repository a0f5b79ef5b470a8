//! Packed charts.

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

use super::content::{Chart, Unreadable};
use crate::limits;
use crate::repo::path;

/// Adds the archive's regular files to `chart`, below `folder`.
pub fn unpack(packed: &[u8], folder: &str, chart: &mut Chart) -> Result<(), Unreadable> {
    let unreadable = |error: io::Error| Unreadable::Archive(error.to_string());
    // Entries that are skipped must not go on for ever either.
    let mut archive =
        tar::Archive::new(MultiGzDecoder::new(packed).take(2 * limits::CHART_BYTES as u64));
    let mut bytes = Vec::new();
    for entry in archive.entries().map_err(unreadable)? {
        let mut entry = entry.map_err(unreadable)?;
        if entry.size() > limits::CHART_BYTES as u64 {
            return Err(Unreadable::TooLarge);
        }
        let name = String::from_utf8_lossy(&entry.path_bytes()).replace('\\', "/");
        let inside = path::join("", name.split_once('/').map_or("", |(_, rest)| rest));
        if path::escapes(&inside) {
            return Err(Unreadable::Archive(format!("`{name}` lies outside it")));
        }
        // helm heeds `.helmignore` in a folder, and not in an archive.
        if entry.header().entry_type().is_file() && !matches!(&*inside, "" | ".helmignore") {
            bytes.clear();
            entry.read_to_end(&mut bytes).map_err(unreadable)?;
            chart.add(&path::join(folder, &inside), &bytes)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use flate2::{Compression, write::GzEncoder};

    use super::*;

    fn pack(files: &[(&str, &[u8])]) -> Vec<u8> {
        let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
        for (path, bytes) in files {
            let mut header = tar::Header::new_old();
            header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
            header.set_size(bytes.len() as u64);
            header.set_cksum();
            archive.append(&header, *bytes).unwrap();
        }
        archive.into_inner().unwrap().finish().unwrap()
    }

    #[test]
    fn a_packed_subchart_hides_no_schema() {
        let inner = pack(&[("db/values.schema.json", br#"{"$ref": "other.json"}"#)]);
        let mut chart = Chart::default();
        unpack(&pack(&[("app/charts/db-1.0.0.tgz", &inner)]), "", &mut chart).unwrap();
        let skipped: Vec<_> = chart.skipped_schemas().collect();
        assert_eq!(skipped, ["charts/db-1.0.0/values.schema.json"]);
    }

    #[test]
    fn no_file_lies_outside_the_chart() {
        for path in ["app/../x", "app//x", "app\\..\\x"] {
            let error = unpack(&pack(&[(path, b"")]), "", &mut Chart::default()).unwrap_err();
            assert!(error.to_string().contains("lies outside"), "{path}");
        }
    }

    #[test]
    fn archives_inside_archives_come_to_an_end() {
        let nest = |inner: Vec<u8>, _| pack(&[("a/charts/a.tgz", &inner)]);
        let packed = (0..=limits::CHART_DEPTH).fold(pack(&[]), nest);
        assert!(matches!(unpack(&packed, "", &mut Chart::default()), Err(Unreadable::TooDeep)));
    }
}
