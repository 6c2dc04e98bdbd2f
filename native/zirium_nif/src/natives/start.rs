//! Starts the library with the application's settings.
//!
//! That waits for the first use. A release loads every module before it reads `runtime.exs`, and
//! so may Mix while it compiles.

use crate::{bridge, session};
use rustler::NifMap;
use std::sync::OnceLock;
use zirium_mlir::limits::{self, Limits};

#[derive(NifMap)]
struct Settings {
    reader: String,
    relay: bool,
    contain_crashes: bool,
    workers: usize,
    stack_bytes: usize,
    max_lost_contexts: usize,
    max_input_bytes: usize,
    max_nesting: usize,
    max_constraint_depth: usize,
}

static STARTED: OnceLock<Result<(), String>> = OnceLock::new();

pub fn has_started() -> bool {
    matches!(STARTED.get(), Some(Ok(())))
}

/// Gives why the library cannot run, if it cannot. Only the first call's settings count.
#[rustler::nif(schedule = "DirtyCpu")]
fn start(settings: Settings) -> Option<String> {
    STARTED.get_or_init(|| apply(settings)).clone().err()
}

fn apply(settings: Settings) -> Result<(), String> {
    bridge::relay::enable(settings.relay);
    session::crash::allow(settings.max_lost_contexts);
    zirium_mlir::ir::foreign::set_reader(settings.reader.into());
    limits::configure(Limits {
        stack_bytes: settings.stack_bytes,
        input_bytes: settings.max_input_bytes,
        nesting: settings.max_nesting,
        constraint_depth: settings.max_constraint_depth,
    });
    let started = zirium_mlir::initialize(settings.contain_crashes)
        .map_err(|error| error.to_string())
        .and_then(|()| session::pool::start(settings.workers));
    session::exit::protect_globals();
    started
}
