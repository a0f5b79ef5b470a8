//! Rules on how a cluster's Kustomizations fit together. They read every unit of a cluster that
//! the change reaches, since removing one unit can break another that is untouched.

pub mod apply_order;
pub mod dangling_reference;
pub mod dependency_cycle;
pub mod dependency_missing;
pub mod duplicate_owner;
mod neighbours;
pub mod project_denied;
pub mod source_missing;
pub mod undeclared_namespace;
mod uses;
mod want;

use self::want::Want;
