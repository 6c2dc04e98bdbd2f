//! Sends each of C++'s questions to the interface that it belongs to.

use super::table as m;
use super::{Interface, buffers, calls, flow, inlining, loops, ranges, regions, slots};
use crate::ffi::op_model::{Folded, SymbolTables};
use crate::ffi::questions::{Answers, Bits, Fact, Listing, Span, Test, Which};
use crate::{Attribute, Location, Op, Result, Type, Value};

pub struct Table;

/// Reports a failure at the op, and gives the answer that says nothing.
pub(super) fn settle<T: Default>(op: Op, answer: Result<T>) -> T {
    answer.unwrap_or_else(|cause| {
        super::methods::report(op.name(), op.location(), cause);
        T::default()
    })
}

impl Answers for Table {
    fn part(op: Op, which: Which, index: usize) -> Option<Span> {
        let answer = match which {
            Which::CalleeOperand => calls::callee_operand(op),
            Which::CallArguments => calls::arguments(op).map(Some),
            Which::CallableBody => calls::body(op).map(|it| it.map(|at| (at..at + 1).into())),
            Which::SuccessorOperands => flow::successor_operands(op, index),
            Which::EntryOperands => regions::entry_operands(op, index),
            Which::TargetInputs => regions::inputs(op, index).map(|it| Some(it.into())),
            Which::TerminatorOperands => regions::terminator_operands(op).map(Some),
            Which::LoopInduction => loops::induction(op).map(|it| it.map(Span::from)),
            Which::LoopInits => op.declared_span::<m::LoopInits>(),
            Which::LoopCarried => loops::carried(op).map(|it| it.map(Span::from)),
            Which::LoadedFrom => slots::loaded_from(op),
            Which::StoredTo => slots::stored_to(op),
            Which::StoredValue => slots::accessed::<m::StoredValue>(op),
            Which::Destinations => op.declared_span::<m::Destinations>(),
        };
        settle(op, answer)
    }

    fn fact(op: Op, which: Fact) -> Vec<Folded> {
        let one = |it: Option<Attribute>| it.into_iter().map(Folded::Attribute).collect();
        let text = |bytes: &[u8]| Attribute::string(op.context(), bytes);
        let answer = match which {
            Fact::CalleeName => calls::callee_name(op).map(|it| one(it.map(|it| text(it.bytes())))),
            Fact::CallableType => calls::signature(op).map(|it| one(Some(Attribute::of_type(it)))),
            Fact::FunctionTypeName => Ok(one(calls::type_name(op).map(|it| text(it.bytes())))),
            Fact::InlinedReturn => Ok(one(
                inlining::branch_for(op).map(|it| text(it.identifier().bytes()))
            )),
            Fact::LoopLower => loops::bound::<m::LoopLower>(op),
            Fact::LoopUpper => loops::bound::<m::LoopUpper>(op),
            Fact::LoopStep => loops::bound::<m::LoopStep>(op),
            Fact::Slot => slots::slot(op),
        };
        settle(op, answer)
    }

    fn listing(
        op: Op,
        which: Listing,
        index: usize,
        constants: &[Option<Attribute>],
    ) -> Vec<usize> {
        match which {
            Listing::Targets => match regions::targets(op, index) {
                Ok(targets) => targets,
                Err(cause) => {
                    settle::<()>(op, Err(cause));
                    regions::every_target(op)
                }
            },
            Listing::ChosenSuccessor => Vec::from_iter(flow::chosen_successor(op, constants)),
            Listing::ChosenEntry => Vec::from_iter(regions::chosen_entry(op, constants)),
            Listing::ChosenExit => Vec::from_iter(regions::chosen_exit(op, constants)),
            Listing::Runs => settle(op, regions::runs(op, constants)),
            Listing::LoopRegions => settle(op, loops::regions(op)),
            Listing::Aliases => buffers::aliases_of(op, index),
        }
    }

    fn test(op: Op, which: Test, index: usize, other: Option<Op>) -> bool {
        match which {
            Test::Inlinable => inlining::may_move(op),
            Test::InlinableCall => other.is_some_and(|it| inlining::may_replace(op, it)),
            Test::TakesBlock => inlining::takes(op, index, false),
            Test::TakesBlocks => inlining::takes(op, index, true),
            Test::Reads => buffers::reads(op, index),
            Test::Writes => buffers::writes(op, index),
            Test::Allocates => buffers::allocates(op, index),
        }
    }

    fn ranges(op: Op, operands: Vec<Option<Bits>>) -> Vec<Option<Bits>> {
        ranges::infer(op, &operands)
    }

    fn verify_symbol_uses(op: Op, tables: SymbolTables) -> bool {
        let is_call = op.name().has_ours(Interface::Call);
        let verdict = calls::check_references(op, tables).and_then(|()| {
            if is_call {
                calls::check_callee(op, tables)
            } else {
                Ok(())
            }
        });
        settle(op, verdict.map(|()| true))
    }

    fn make_initial(op: Op, ty: Type) -> Op {
        slots::make_initial(op, ty)
    }

    fn make_cast(dialect: &[u8], input: Value, ty: Type, at: Location) -> Option<Op> {
        super::casts::make(dialect, input, ty, at)
    }

    fn bufferize(op: Op, rewriter: crate::ffi::Rewriter, given: &[Value]) -> Option<Vec<Value>> {
        buffers::bufferize(op, rewriter, given)
    }
}
