//! Clusters of units as plain data: what each unit applies, under which policy, and in whose words.
//! Deployers fill it in, and nothing that reads it asks which one did.

mod catalog;
mod cluster;
mod cycles;
mod guard;
mod needs;
mod object;
mod package;
mod policy;
mod reference;
mod render;
mod unit;
mod words;

pub use catalog::Catalog;
pub use cluster::{Cluster, EntryPoint, Fleet, Remark, Versions};
pub use cycles::{Bond, Link, cycles, release_cycles};
pub use guard::{Guard, Place};
pub use needs::{Use, chart_source, needs, release_dependencies};
pub use object::{Marks, Object};
pub use package::{Attribution, Reinstall, UnusedValue};
pub use policy::{OnRefusal, Policy, Switch};
pub use reference::Reference;
pub use render::{Failure, Omission, Render, SecretText, State, UndefinedVariable};
pub use unit::{Definition, Denial, Need, Role, Setting, Unit, Wait};
pub use words::Words;
