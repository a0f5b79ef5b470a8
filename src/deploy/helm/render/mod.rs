//! A release's recipes to what it installs before and after a change.

mod complaint;
mod finish;
mod install;
mod manifest;
mod noise;
mod origins;
mod upgrade;

pub use upgrade::{Purpose, install, upgrade};
