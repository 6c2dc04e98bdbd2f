use crate::{OwnedContext, Result, ensure};

/// Prepares the process for MLIR, and checks that the shim agrees with it. Call it once, first.
pub fn initialize() -> Result<()> {
    melior::utility::register_all_passes();
    crate::ffi::crash::install();

    let context = OwnedContext::new(false);
    let module = context.get().registered_op("builtin.module");
    ensure!(
        module.is_some_and(|module| module.is_isolated_from_above()),
        "Zirium's C++ shim was built with another compiler than MLIR was, so their op traits do \
         not match. Set ZIRIUM_CXX to the compiler that built MLIR, and compile again."
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_shim_sees_upstream_traits() {
        super::initialize().unwrap();
    }
}
