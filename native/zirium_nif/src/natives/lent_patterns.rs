//! Elixir patterns in the sets that MLIR's own passes build: canonicalization patterns, and those
//! of pattern descriptors.

use super::rewrite::RewritePattern;
use crate::session::{Call, FromTerm};
use crate::terms::Result;
use rustler::Term;
use std::cell::RefCell;
use zirium_mlir::Context;
use zirium_mlir::dialect::interfaces::Patterns;
use zirium_mlir::rewrite::{Oversight, PatternSet};

thread_local! {
    /// Shared by the patterns of the pipeline that is running.
    static OVERSIGHT: RefCell<Oversight> = RefCell::default();
}

impl<'a> FromTerm<'a> for Patterns {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let patterns = call.decode(term)?;
        Ok(Self(Box::new(|set, context| {
            add_all(patterns, set, context)
        })))
    }
}

fn add_all(
    patterns: Vec<RewritePattern>,
    set: PatternSet,
    context: Context,
) -> zirium_mlir::Result<()> {
    let oversight = OVERSIGHT.with_borrow(Oversight::clone);
    let mut patterns = patterns.into_iter();
    patterns.try_for_each(|pattern| pattern.add_to(set, context, &oversight))
}

/// Runs a pipeline whose patterns answer to `oversight`.
pub fn under<R>(oversight: &Oversight, pipeline: impl FnOnce() -> R) -> R {
    let outer = OVERSIGHT.replace(oversight.clone());
    let result = pipeline();
    OVERSIGHT.set(outer);
    result
}
