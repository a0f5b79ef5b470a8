//! The real executable, run on scratch repositories.
#![cfg(unix)]

mod bases;
mod ci;
mod clones;
mod commands;
mod confinement;
mod fleet;
mod formats;
mod leaks;
mod pre_commit;
mod repo;
mod review;
mod schemas;
mod secrets;
#[path = "../build/server.rs"]
mod server;
mod waivers;
