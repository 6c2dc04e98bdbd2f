//! The interpreter of transform sequences.

use super::*;

pub use crate::sys::ZiriumOutcome as Outcome;

pub fn is_handle_to_ops(ty: Type) -> bool {
    // SAFETY: the type is live.
    unsafe { zirium_transform_handle_kind(ty.c()) == ZiriumHandleKind::Ops }
}

/// All must verify. Both sequences are `transform.named_sequence`s that take a handle to ops.
pub fn apply(payload: Op, sequence: Op, idle: Op, expensive_checks: bool, single: bool) -> Outcome {
    // SAFETY: the ops are live, and of those kinds.
    unsafe {
        zirium_sequence_apply(
            payload.c(),
            sequence.c(),
            idle.c(),
            expensive_checks,
            single,
        )
    }
}
