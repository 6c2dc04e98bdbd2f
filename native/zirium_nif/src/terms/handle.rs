//! Handle structs, read and made.

use super::error::{Error, HandleFault, Result};
use super::{Word, atoms};
use rustler::{Atom, Encoder, Term};

/// The fields of a handle struct, not yet checked.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub kind: Atom,
    pub anchor: Word<'a>,
    pub id: u64,
}

impl<'a> Parts<'a> {
    #[inline(always)]
    pub fn of(handle: Term<'a>) -> Option<Self> {
        Some(Self {
            kind: kind_of(handle)?,
            anchor: Word::of(anchor_of(handle)?),
            id: handle.map_get(atoms::id()).ok()?.decode().ok()?,
        })
    }

    /// Reads a handle of one of `kinds`. An error names the first.
    pub fn read(handle: Term<'a>, kinds: &[Atom]) -> Result<Self> {
        Self::among(Self::of(handle), kinds)
    }

    #[inline(always)]
    pub fn among(found: Option<Self>, kinds: &[Atom]) -> Result<Self> {
        let found = found.filter(|it| kinds.contains(&it.kind));
        found.ok_or_else(|| Error::handle(HandleFault::WrongKind, kinds[0]))
    }
}

#[inline(always)]
pub fn kind_of(handle: Term<'_>) -> Option<Atom> {
    handle.map_get(atoms::struct_key()).ok()?.decode().ok()
}

#[inline(always)]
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
