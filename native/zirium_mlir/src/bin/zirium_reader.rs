//! Turns bytecode from another tool into text, in a process that may crash.

fn main() -> std::io::Result<()> {
    zirium_mlir::ir::foreign::serve()
}
