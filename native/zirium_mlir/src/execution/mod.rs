//! Compiles modules of the LLVM dialect: to run them here, or to export them.

mod bfloat;
mod compiled;
mod engine;
mod imports;
mod invoke;
pub mod isolated;
mod memref;
mod repair;
mod signature;
mod wire;

use crate::ffi::jit::translate;
use engine::{Answer, Signatures};
pub use engine::{CallOut, Caller, Engine, EngineOptions, Impatience};
pub use invoke::{Buffer, Datum, Outcome};
pub use signature::{MemRef, Parameter, Scalar, Signature};

use crate::{Context, Error, Node, Op, Result, ensure};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Format {
    LlvmIr,
    Object,
}

/// The module must verify.
pub fn export(module: Op, format: Format, opt_level: u32) -> Result<Vec<u8>> {
    check_request(module, opt_level)?;
    repair::for_translation(module)?;
    let mut output = Vec::new();
    with_llvm(module, |error| {
        translate(
            module,
            opt_level,
            format == Format::Object,
            &mut output,
            error,
        )
        .then_some(())
    })?;
    Ok(output)
}

/// Compiles an empty function, so that LLVM makes the globals that it makes on first use.
pub fn warm_up(context: Context) {
    if let Ok(module) = context.parse_module(b"llvm.func @f() { llvm.return }", b"-") {
        _ = export(module, Format::Object, 2);
        Node::free_all(&[module.into()]);
    }
}

fn check_request(module: Op, opt_level: u32) -> Result<()> {
    ensure!(opt_level <= 3, ":opt_level must be 0, 1, 2 or 3");
    ensure!(
        module.is_module(),
        "only a builtin.module can be compiled, got '{}'",
        module.name()
    );
    Ok(())
}

/// Runs a step that reports through diagnostics, or through the text that it is given.
fn with_llvm<T>(module: Op, step: impl FnOnce(&mut Vec<u8>) -> Option<T>) -> Result<T> {
    let mut error = Vec::new();
    let result = module.context().capture_failure(|| step(&mut error));
    result.map_err(|diagnostics| {
        let summary = match diagnostics.is_empty() {
            true => format!(
                "cannot compile the module: {}",
                String::from_utf8_lossy(&error)
            ),
            false => "cannot compile the module; is all of it lowered to the llvm dialect?".into(),
        };
        Error::refused(summary, diagnostics)
    })
}
