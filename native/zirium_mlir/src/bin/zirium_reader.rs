//! Does what may crash in a process of its own: turns bytecode from another tool into text, tries
//! plugins out, or runs an isolated engine.

use std::io::{Write, stdout};
use zirium_mlir::execution::isolated;
use zirium_mlir::ir::foreign;
use zirium_mlir::plugins::trial;

fn main() -> std::io::Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    match &arguments[..] {
        [flag, plugins @ ..] if flag == trial::FLAG => trial::serve(plugins),
        [flag] if flag == isolated::FLAG => isolated::serve(),
        [flag] if flag == "--version" => writeln!(stdout(), env!("CARGO_PKG_VERSION")),
        _ => foreign::serve(&arguments),
    }
}
