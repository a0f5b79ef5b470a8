//! The builder, through `kcheck build`.

#![allow(clippy::disallowed_methods, clippy::print_stdout, reason = "tests have no `cli`")]

mod cases;
mod command;
mod differential;
mod errors;
mod fetch;
mod folder;
mod helm;
mod large;
mod saved;
mod server;
mod support;
