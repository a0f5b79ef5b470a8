//! Origins to locations.

use std::sync::Arc;

use crate::outcome::Location;
use crate::repo::{LineChanges, Origin, Tree};

pub struct Locator<'a> {
    pub lines: &'a LineChanges<'a>,
}

impl<'a> Locator<'a> {
    pub fn new(lines: &'a LineChanges<'a>) -> Self {
        Self { lines }
    }

    /// `None` if the head has no such file.
    pub fn in_head(&self, origin: Origin) -> Option<Location> {
        self.as_written(self.lines.in_head(origin)?)
    }

    /// The first line of `origin`, in whichever snapshot has it. An empty one runs to the end.
    pub fn as_written(&self, origin: Origin) -> Option<Location> {
        let file = Arc::clone(self.lines.file(origin)?);
        let line = file.line_range(file.position(origin.range().start).line)?;
        let start = file.text().floor_char_boundary(origin.range().start.min(line.end));
        let end = file.text().ceil_char_boundary(origin.range().end.min(line.end));
        let range = if start < end { start..end } else { start..line.end };
        Some(Location { file, range, touched: self.lines.touches(origin) })
    }

    /// Stands for the repository, where nothing in it can be pointed at.
    pub fn root(&self) -> Location {
        Location::root(self.lines.comparison.head.files())
    }
}
