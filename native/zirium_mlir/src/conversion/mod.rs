//! Dialect conversion on MLIR's driver.
//!
//! The driver asks Rust about every op's legality, so a run can be wound down at any point: once
//! it has been stopped, every op is legal. A snapshot then puts the IR back.

mod converter;
mod declared;
mod editing;
mod explain;
mod fitness;
mod llvm;
mod patterns;
mod progress;
mod props;
mod rename;
mod rounds;
mod run;
mod structural;
mod target;

pub use crate::ffi::conversion::{Converter, Folding, Materialization, Operands};
pub use converter::{Convert, ConverterRules, Materialize};
pub use editing::Retyping;
pub use patterns::{Body, Hook, Pattern, Step};
pub use progress::{Attempt, Fate, PatternStats, Refusal, Verdict};
pub use rename::Rename;
pub use run::{Announce, Conversion, Options, Outcome};
pub use structural::Family;
pub use target::{Action, Judge, Rule, Subject};

/// A hook's answer when it has none. It has recorded why, and the run fails.
#[derive(Clone, Copy, Debug)]
pub struct Stop;

pub type Answer<T> = std::result::Result<T, Stop>;
