//! Terms in and out. Unlike Rustler's traits these see the [`Call`], so they can check handles.

mod choice;
mod diagnostic;
mod entities;
mod plain;

pub use choice::{Choice, Tag};
pub use entities::Module;
pub use plain::{Bytes, Plain};

use super::Call;
use crate::terms::Result;
use rustler::Term;

/// Use it through [`Call::decode`], which remembers the term for the error message.
pub trait FromTerm<'a>: Sized {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self>;
}

pub trait IntoTerm<'a> {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a>;
}
