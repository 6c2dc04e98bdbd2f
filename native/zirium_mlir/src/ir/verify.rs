//! The one place where IR is verified.

use crate::{Block, Diagnostic, Error, Op, Region, Result};

impl Op {
    c_api! {
        fn run_verifier(self) -> bool = mlirOperationVerify;
    }

    shim! {
        fn run_own_verifier(self) -> bool = zirium_op_verify_own_invariants;
    }

    /// Verifies the op and all beneath it, and gives the warnings and remarks.
    ///
    /// Every value and block that it uses must be in the same tree.
    pub fn verify(self) -> Result<Vec<Diagnostic>> {
        let (valid, diagnostics) = self.context().capture(|| self.run_verifier());
        if !valid {
            return Err(Error::refused("the IR does not verify", diagnostics));
        }
        crate::dialect::irdl::guard::check_scripts(self)?;
        Ok(diagnostics)
    }

    /// Checks what the op's folder and patterns take for granted, and nothing beneath it.
    pub fn verify_shallow(self) -> Result<()> {
        let name = self.name();
        crate::ensure!(self.is_whole(), "'{name}' uses something that was erased");
        let (valid, diagnostics) = self.context().capture(|| self.run_own_verifier());
        if !valid {
            let summary = format!("'{name}' does not verify");
            return Err(Error::refused(summary, diagnostics));
        }
        Ok(())
    }

    /// Checks that each block directly inside ends as it must, and nothing deeper.
    pub fn verify_regions_shallow(self) -> Result<()> {
        let name = self.name();
        let ends_properly = |block: Block| {
            let last = block.last_op().map(Op::name);
            last.is_some_and(|last| last.is_terminator() || !last.is_registered())
        };
        crate::ensure!(
            !name.needs_terminators() || self.regions().flat_map(Region::blocks).all(ends_properly),
            "'{name}' has a block with no terminator"
        );
        Ok(())
    }
}
