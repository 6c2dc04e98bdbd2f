//! Terms in and out. Unlike Rustler's traits these see the [`Call`], so they can check handles.

mod diagnostic;
mod entities;
mod fields;
mod forms;
mod handle;
mod owned;
mod plain;
mod raw;
mod schema;

pub use entities::Module;
pub use fields::learn_handle_layout;
pub use forms::{Float, Integer, sizes};
pub use handle::{Parts, Seen, handle};
pub use owned::OwnedTerm;
pub use plain::{Bytes, Plain};
pub(crate) use raw::plain_nif;
pub use raw::{
    Word, field, id_of_process, list_cell, process_id, tuple_items, tuple_words, unsigned,
};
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
