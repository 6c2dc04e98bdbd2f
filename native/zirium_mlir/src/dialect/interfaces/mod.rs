//! The one protocol by which callbacks and data give ops, types and dialects their behaviour.
//!
//! [`table`] lists the interfaces. Each of MLIR's has a module here that connects it to MLIR and
//! checks its answers. A later implementation of an interface replaces an earlier one.

mod answers;
mod buffers;
pub(super) mod calls;
mod casts;
mod effects;
mod flow;
mod fold_condition;
pub(super) mod inlining;
mod install;
mod loops;
mod methods;
mod names;
mod part;
mod ranges;
mod regions;
mod result_types;
mod slots;
pub mod table;
mod terminator;
mod transform;

pub use crate::ffi::interfaces::{EffectKind, Resource, Speculatability, speculatability};
pub use buffers::Alias;
pub use casts::Likeness;
pub use effects::{Effect, FixedEffects, Target};
pub use flow::{Condition, Forwarding};
pub use fold_condition::ConstantsNeeded;
pub use inlining::Permission;
pub use install::Owner;
pub(crate) use install::verify_attached;
pub use methods::{
    Data, Declaration, Fixed, Implementation, Implemented, Lending, LentRewriter, Method, Methods,
    NoData,
};
pub use part::{Part, PartKind, Pick};
pub use ranges::IntRange;
pub use result_types::{TypeRule, TypeRules};
pub use slots::Content;
pub use table::{Declarer, Interface, Supplier};
pub use transform::{LentResults, LentState, Mapping, Outcome, Patterns, Payload};
