//! Terms in and out. Unlike Rustler's traits these see the [`Call`], so they can check handles.

mod diagnostic;
mod entities;
mod forms;
mod owned;
mod plain;
mod raw;
mod schema;

pub use entities::{Module, Parts, handle};
pub use forms::{Float, Integer, sizes};
pub use owned::OwnedTerm;
pub use plain::{Bytes, Plain};
pub(crate) use raw::binary_nif;
pub use raw::{Word, field, list_cell, process_id, tuple_items};
pub use schema::{Choice, Tag};

use crate::call::Call;
use crate::error::Result;
use rustler::Term;

/// Use it through [`Call::decode`], which remembers the term for the error message.
pub trait FromTerm<'a>: Sized {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self>;
}

pub trait IntoTerm<'a> {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a>;
}
