use crate::{Block, Context, Location, Op, OpOperand, Type, Value};
use std::iter::successors;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Definition {
    Result(Op, usize),
    Argument(Block, usize),
}

impl Value {
    c_api! {
        pub fn context(self) -> Context = mlirValueGetContext;
        pub fn ty(self) -> Type = mlirValueGetType;
        pub fn set_type(self, ty: Type) = mlirValueSetType;
        pub fn location(self) -> Location = mlirValueGetLocation;
        pub fn first_use(self) -> Option<OpOperand> = mlirValueGetFirstUse;
        pub fn is_result(self) -> bool = mlirValueIsAOpResult;
        fn result_owner(self) -> Op = mlirOpResultGetOwner;
        fn result_number(self) -> usize = mlirOpResultGetResultNumber;
        fn argument_owner(self) -> Block = mlirBlockArgumentGetOwner;
        fn argument_number(self) -> usize = mlirBlockArgumentGetArgNumber;
    }

    pub fn definition(self) -> Definition {
        if self.is_result() {
            Definition::Result(self.result_owner(), self.result_number())
        } else {
            Definition::Argument(self.argument_owner(), self.argument_number())
        }
    }

    pub fn defining_op(self) -> Option<Op> {
        self.is_result().then(|| self.result_owner())
    }

    pub fn uses(self) -> impl Iterator<Item = OpOperand> {
        successors(self.first_use(), |operand| operand.next_use())
    }

    /// An op appears once for each of its uses.
    pub fn users(self) -> impl Iterator<Item = Op> {
        self.uses().map(OpOperand::owner)
    }
}

impl OpOperand {
    c_api! {
        pub fn owner(self) -> Op = mlirOpOperandGetOwner;
        pub fn value(self) -> Option<Value> = mlirOpOperandGetValue;
        pub fn index(self) -> usize = mlirOpOperandGetOperandNumber;
        fn next_use(self) -> Option<OpOperand> = mlirOpOperandGetNextUse;
    }
}
