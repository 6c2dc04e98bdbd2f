//! What can be said of terms without a context: atoms, errors, and the shape of a handle.

pub mod atoms;
mod error;
mod handle;
mod owned;
mod raw_nif;
mod word;

pub use atoms::kinds;
pub use error::{Error, Fault, HandleFault, Result, unsettled};
pub use handle::{Parts, anchor_of, has_kind, kind_of};
pub use owned::OwnedTerm;
pub use raw_nif::{RawNif, raw_nif};
pub use word::Word;

use rustler::Term;

/// The first item of a tuple, which says what the others are.
pub fn tag_of(tuple: Term<'_>) -> Option<Term<'_>> {
    let env = tuple.get_env();
    Some(Word::of(tuple).items(env)?.first()?.term(env))
}
