//! Invariants of the analysis, held against generated fleets and random edits to them.

mod accounting;
mod generated;
mod shortcut;
