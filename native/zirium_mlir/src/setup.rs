use crate::ffi::{crash, passes};
use crate::{Error, OwnedContext, Result, ensure};

/// Prepares the process for MLIR, and checks that the shim agrees with it. Call it once, first.
///
/// Without `contain_crashes` no signal handler is installed, and a fault in MLIR ends the process.
pub fn initialize(contain_crashes: bool) -> Result<()> {
    passes::register_upstream();
    if contain_crashes {
        crash::install().map_err(Error::invalid)?;
    }

    let context = OwnedContext::new(false);
    let module = context.get().registered_op("builtin.module");
    ensure!(
        module.is_some_and(|module| module.is_isolated_from_above()),
        "Zirium's C++ shim was built with another compiler than MLIR was, so their op traits do \
         not match. Set ZIRIUM_CXX to the compiler that built MLIR, and compile again."
    );
    Ok(())
}

impl OwnedContext {
    /// Upstream dialects are registered, and load on first use. Threading starts off.
    pub fn new(upstream_dialects: bool) -> Self {
        let context = Self::bare(upstream_dialects);
        context.get().print_uncaptured();
        crate::threads::attach(context.get());
        crate::watch::oversee_drivers(context.get(), true);
        crate::dialect::irdl::replace_collect_matching(context.get());
        context
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_shim_sees_upstream_traits() {
        super::initialize(true).unwrap();
    }
}
