//! Handle structs, read and made.

use super::atoms;
use super::error::{Error, HandleFault, Result};
use rustler::{Atom, Encoder, Term};

/// The fields of a handle struct, not yet checked.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub kind: Atom,
    pub anchor: Term<'a>,
    pub id: u64,
}

impl<'a> Parts<'a> {
    /// Reads a handle of one of `kinds`. An error names the first.
    #[inline]
    pub fn read(term: Term<'a>, kinds: &[Atom]) -> Result<Self> {
        if let Ok(found) = term.map_get(atoms::struct_key())
            && let Some(&kind) = kinds.iter().find(|&&kind| kind == found)
            && let Some(anchor) = anchor_of(term)
            && let Ok(id) = term.map_get(atoms::id()).and_then(Term::decode)
        {
            return Ok(Self { kind, anchor, id });
        }
        Err(Error::handle(HandleFault::WrongKind, kinds[0]))
    }
}

pub fn kind_of(handle: Term<'_>) -> Option<Atom> {
    handle.map_get(atoms::struct_key()).ok()?.decode().ok()
}

#[inline]
pub fn anchor_of(handle: Term<'_>) -> Option<Term<'_>> {
    handle.map_get(atoms::ref_key()).ok()
}

/// Makes the struct `kind`, whose fields are `id` and `ref`.
pub fn handle<'a>(kind: Atom, anchor: Term<'a>, id: u64) -> Term<'a> {
    let env = anchor.get_env();
    let keys = [atoms::struct_key(), atoms::id(), atoms::ref_key()].map(|it| it.to_term(env));
    let values = [kind.to_term(env), id.encode(env), anchor];
    Term::map_from_term_arrays(env, &keys, &values).expect("the keys differ")
}
