//! The one place where IR is verified.

use crate::{Block, Diagnostic, Error, Op, Region, Result};

impl Op {
    /// Verifies the op and all beneath it, and gives the warnings and remarks.
    ///
    /// Every value and block that it uses must be in the same tree.
    pub fn verify(self) -> Result<Vec<Diagnostic>> {
        self.check_has_parent()?;
        let (valid, diagnostics) = self.context().capture(|| self.run_verifier());
        if !valid {
            return Err(Error::refused("the IR does not verify", diagnostics));
        }
        super::reach::check_unreachable_blocks(self)?;
        crate::dialect::irdl::guard::check_scripts(self)?;
        crate::dialect::interfaces::verify_attached(self)?;
        Ok(diagnostics)
    }

    /// Checks what the op's folder and patterns take for granted, and nothing beneath it.
    pub fn verify_shallow(self) -> Result<()> {
        let name = self.name();
        crate::ensure!(self.is_whole(), "'{name}' uses something that was erased");
        self.check_has_parent()?;
        self.verify_with(Self::run_own_verifier)
    }

    /// The verifiers of these ops look at the op around them, without asking if there is one.
    fn check_has_parent(self) -> Result<()> {
        let needs_one = || matches!(&*self.name().text(), "affine.yield" | "linalg.yield");
        if self.parent().is_none() && needs_one() {
            return Err(self.invalid("expects a parent op"));
        }
        let is_untyped_function =
            |it: Op| it.name().text() == "func.func" && it.attribute("function_type").is_none();
        if self.name().is_terminator() && self.parent().is_some_and(is_untyped_function) {
            return Err(self.invalid("is in a function that has no 'function_type'"));
        }
        Ok(())
    }

    /// The error for a fault that MLIR's verifier would not report, worded as if it had.
    pub fn invalid(self, problem: &str) -> Error {
        let message = format!("'{}' op {problem}", self.name());
        let diagnostics = vec![Diagnostic::error(self.location(), message)];
        Error::refused("the IR does not verify", diagnostics)
    }

    /// Checks how the op agrees with its regions. It and all that is in them must be valid.
    pub fn verify_against_regions(self) -> Result<()> {
        self.verify_with(Self::run_region_verifier)
    }

    fn verify_with(self, verifier: fn(Op) -> bool) -> Result<()> {
        let (valid, diagnostics) = self.context().capture(|| verifier(self));
        if !valid {
            let summary = format!("'{}' does not verify", self.name());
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
        let is_sound = |region: Region| {
            let needs_terminators = name.needs_terminators() || region.blocks().nth(1).is_some();
            !needs_terminators || region.blocks().all(ends_properly)
        };
        crate::ensure!(
            self.regions().all(is_sound),
            "'{name}' has a block with no terminator"
        );
        Ok(())
    }
}
