//! Custom resources, judged by their CRDs.
//!
//! An object takes the way that it takes in the server: [`decode`] fits it to its type, [`store`]
//! merges and defaults it, and [`validate`] runs the schema's checks and the [`cel`] rules.

mod budget;
pub mod cel;
mod crds;
mod decode;
mod embedded;
mod flaws;
pub mod flux;
mod formats;
mod json_schema;
mod judge;
mod pattern;
mod published;
mod resource;
mod schema;
mod store;
mod suggest;
#[cfg(test)]
mod tests;
mod validate;
mod wrong_type;

pub use budget::Budget;
pub use crds::Crds;
pub use embedded::KIND_NAME;
pub use pattern::is_invalid_pattern;
pub use published::{FindSchema, Precedents, Published, Unavailable};
pub use resource::{Drift, Resource, default_problem};
pub use schema::{Schema, Type};

use super::builtin::Unserved;

pub enum Lookup<'c> {
    Served(Resource<'c>),
    Refused(Unserved),
    /// The kind is known, but not what this version of it takes.
    NoSchema,
    /// This source does not have the kind.
    Foreign,
}
