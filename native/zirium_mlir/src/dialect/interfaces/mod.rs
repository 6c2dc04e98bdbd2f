//! Op interfaces whose methods are closures. Any registered op can have them, and a later
//! attachment replaces an earlier one. A closure lives as long as the op's context.

mod effects;
mod transform;

pub use crate::ffi::interfaces::{
    Application, EffectKind, Interface, Population, Resource, Speculatability, speculatability,
};
pub use effects::{Effect, Target, attach_memory_effects, attach_speculatability};
pub use transform::{Mapping, Outcome, Payload, attach_pattern_descriptor, attach_transform_op};

use super::schema::Named;
use crate::{Error, Op, Result, Severity};

impl Named for Interface {
    const NAMES: &'static [(Self, &'static str)] = &[
        (Self::MemoryEffects, "memory_effects"),
        (
            Self::ConditionallySpeculatable,
            "conditionally_speculatable",
        ),
        (Self::TransformOp, "transform_op"),
        (Self::PatternDescriptor, "pattern_descriptor"),
    ];
}

/// Turns a method's failure into diagnostics.
fn reported<T>(op: Op, result: Result<T>) -> Option<T> {
    let report = |error: Error| match error.into_parts() {
        (problem, none) if none.is_empty() => {
            op.location()
                .emit(Severity::Error, &format!("'{}' op {problem}", op.name()));
        }
        (_, diagnostics) => {
            for diagnostic in diagnostics {
                diagnostic
                    .location
                    .emit(diagnostic.severity, &diagnostic.message);
            }
        }
    };
    result.map_err(report).ok()
}
