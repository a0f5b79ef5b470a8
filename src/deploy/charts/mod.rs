//! What every deployer of charts does around `helm template`: tells the chart of its cluster, stands
//! in for unknown values, and traces what is rendered back to the values.

mod edits;
mod server;
mod stand_ins;
mod unused;

pub use edits::{Edit, edits, merged, with};
pub use server::Server;
pub use stand_ins::{StandIns, Take, without_unknowns};
pub use unused::unused;
