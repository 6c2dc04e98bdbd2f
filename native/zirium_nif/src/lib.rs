//! The BEAM's edge: `terms`, then `session`, `bridge` and `natives`, each using those before it.

mod bridge;
mod natives;
mod session;
mod terms;

use rustler::{Env, NifMap, Term};
use zirium_mlir::limits::{self, Limits};

#[derive(NifMap)]
struct Settings {
    reader: String,
    relay: bool,
    contain_crashes: bool,
    workers: usize,
    stack_bytes: usize,
    max_input_bytes: usize,
    max_nesting: usize,
    max_constraint_depth: usize,
}

fn load(_: Env, settings: Term) -> bool {
    let Ok(settings) = settings.decode::<Settings>() else {
        return false;
    };
    bridge::relay::enable(settings.relay);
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
    // A NIF that fails to load can give the VM no reason.
    started.inspect_err(|reason| eprintln!("{reason}")).is_ok()
}

rustler::init!("Elixir.Zirium.Runtime.Nif", load = load);
