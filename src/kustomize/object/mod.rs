//! The objects of a build under way, and what is remembered about each.

mod id;
pub mod json;
mod resource;
pub mod scalar;
mod set;
pub mod settle;
mod twins;

pub use id::{Gvk, Id, IdRef, NO_NAMESPACE, effective};
pub use resource::{IncludeScope, Resource};
pub use set::{Deleted, Name, Resources};
