//! Values and their uses.

use super::*;
use melior::ir::ValueLike;
use std::iter::successors;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Definition {
    Result(Op, usize),
    Argument(Block, usize),
}

impl Value {
    pub fn context(self) -> Context {
        self.melior().context().ours()
    }

    #[inline]
    pub fn ty(self) -> Type {
        self.melior().r#type().ours()
    }

    pub fn set_type(self, ty: Type) {
        self.melior().set_type(ty.melior());
    }

    pub fn location(self) -> Location {
        self.melior().location().ours()
    }

    /// A result has the location of its op, so this changes only a block argument.
    pub fn set_location(self, location: Location) {
        if !self.is_result() {
            // SAFETY: the value is a live block argument.
            unsafe { mlirBlockArgumentSetLocation(self.c(), location.c()) }
        }
    }

    #[inline]
    pub fn is_result(self) -> bool {
        self.melior().is_operation_result()
    }

    #[inline]
    pub fn defining_op(self) -> Option<Op> {
        // SAFETY: the value is a result.
        self.is_result()
            .then(|| unsafe { mlirOpResultGetOwner(self.c()).rust() })
    }

    pub fn definition(self) -> Definition {
        let it = self.c();
        // SAFETY: a value that is no result is a block argument.
        unsafe {
            match self.defining_op() {
                Some(op) => Definition::Result(op, mlirOpResultGetResultNumber(it).rust()),
                None => Definition::Argument(
                    mlirBlockArgumentGetOwner(it).rust(),
                    mlirBlockArgumentGetArgNumber(it).rust(),
                ),
            }
        }
    }

    #[inline]
    pub fn first_use(self) -> Option<OpOperand> {
        // SAFETY: the value is live.
        unsafe { mlirValueGetFirstUse(self.c()).rust() }
    }

    #[inline]
    pub fn uses(self) -> impl Iterator<Item = OpOperand> {
        successors(self.first_use(), |operand| operand.next_use())
    }

    /// An op appears once for each of its uses.
    pub fn users(self) -> impl Iterator<Item = Op> {
        self.uses().map(OpOperand::owner)
    }
}

impl OpOperand {
    pub fn owner(self) -> Op {
        // SAFETY: the use is live.
        unsafe { mlirOpOperandGetOwner(self.c()).rust() }
    }

    pub fn value(self) -> Option<Value> {
        // SAFETY: the use is live.
        unsafe { mlirOpOperandGetValue(self.c()).rust() }
    }

    pub fn index(self) -> usize {
        // SAFETY: the use is live.
        unsafe { mlirOpOperandGetOperandNumber(self.c()) as usize }
    }

    #[inline]
    fn next_use(self) -> Option<OpOperand> {
        // SAFETY: the use is live.
        unsafe { mlirOpOperandGetNextUse(self.c()).rust() }
    }
}
