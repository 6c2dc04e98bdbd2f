//! Does what may crash in a process of its own: turns bytecode from another tool into text, or
//! tries plugins out.

use zirium_mlir::ir::foreign;
use zirium_mlir::plugins::trial;

fn main() -> std::io::Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    match &arguments[..] {
        [flag, plugins @ ..] if flag == trial::FLAG => trial::serve(plugins),
        _ => foreign::serve(&arguments),
    }
}
