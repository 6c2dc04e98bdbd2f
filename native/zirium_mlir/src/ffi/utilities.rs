//! Upstream's structural analyses, loop unrolling and inlining. The IR that they see must verify,
//! unless one says otherwise.

use super::*;

pub use crate::sys::ZiriumSliceOptions as SliceOptions;

/// Gives each block beneath `root` with the values that are live into it, and out of it.
pub fn live_values(root: Op, visit: impl Fn(Block, &[Value], &[Value])) {
    // SAFETY: the shim drops the closure before it returns, and its arguments last for the call.
    unsafe {
        let visit = callback!(ZiriumOnLiveValues, move |block, entering, leaving| {
            visit(block.rust(), entering.rust(), leaving.rust())
        });
        zirium_live_values(root.c(), visit);
    }
}

/// Gives each call with its caller and callee, then each component, callees first.
pub fn call_graph(
    root: Op,
    on_call: impl Fn(Op, Option<Op>, Option<Op>),
    on_component: impl Fn(&[Op], bool),
) {
    // SAFETY: the shim drops the closures before it returns, and their arguments last for the call.
    unsafe {
        let on_call = callback!(ZiriumOnCall, move |call, caller, callee| {
            on_call(call.rust(), caller.rust(), callee.rust())
        });
        let on_component = callback!(ZiriumOnComponent, move |callables, has_cycle| {
            on_component(callables.rust(), has_cycle)
        });
        zirium_call_graph(root.c(), on_call, on_component);
    }
}

/// Starts from one of `op` and `value`. The ops that `admits` lets in need only be whole.
pub fn slice(
    (op, value): (Option<Op>, Option<Value>),
    options: SliceOptions,
    admits: impl Fn(Op) -> bool,
) -> Option<Vec<Op>> {
    assert!(op.is_some() != value.is_some());
    let mut found = Vec::new();
    // SAFETY: the start is live, and the shim drops the closure before it returns.
    let is_complete = unsafe {
        let filter = callback!(ZiriumOpTest, move |op| admits(op.rust()));
        zirium_slice(op.c(), value.c(), options, filter, (&mut found).c())
    };
    is_complete.then_some(found)
}

/// The ops must be distinct, and need only be whole. False if they have a cycle.
pub fn sort_topologically(ops: &[Op], sorted: &mut Vec<Op>) -> bool {
    // SAFETY: the ops are live.
    unsafe { zirium_sort_topologically(ops.c(), sorted.c()) }
}

/// An `scf.for` or an `affine.for`, in a block.
#[derive(Clone, Copy)]
pub struct Loop(Op);

impl Loop {
    pub fn of(op: Op) -> Option<Self> {
        let is_loop = matches!(&*op.name().text(), "scf.for" | "affine.for");
        (is_loop && op.name().is_registered() && op.block().is_some()).then_some(Self(op))
    }

    pub fn trip_count(self) -> Option<u64> {
        let mut count = 0;
        // SAFETY: the op is a live loop.
        unsafe { zirium_loop_trip_count(self.0.c(), &mut count) }.then_some(count)
    }

    /// In full for a factor of 0. The loop, and anything in it, may be freed.
    pub fn unroll(self, factor: u64) -> bool {
        // SAFETY: the op is a live loop.
        unsafe { zirium_loop_unroll(self.0.c(), factor) }
    }
}

#[derive(Clone, Copy)]
pub struct CallSite(Op);

impl CallSite {
    pub fn of(op: Op) -> Option<Self> {
        // SAFETY: the op is live.
        unsafe { zirium_op_is_call(op.c()) }.then_some(Self(op))
    }

    pub fn body(self) -> Option<Region> {
        // SAFETY: the op is a live call.
        unsafe { zirium_call_body(self.0.c()).rust() }
    }

    /// `body` must be the callee's, and must not hold the call.
    pub fn inline(self, body: Region) -> bool {
        // SAFETY: the op is a live call, and the region is that of a callable.
        unsafe { zirium_call_inline(self.0.c(), body.c()) }
    }
}

impl Op {
    pub(crate) fn may_have_many_blocks(self) -> bool {
        // SAFETY: the op is live.
        unsafe { zirium_op_may_have_many_blocks(self.c()) }
    }
}
