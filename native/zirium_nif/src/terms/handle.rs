//! Handle structs, read and made.

use super::error::{Error, HandleFault, Result};
use super::{Word, atoms};
use rustler::{Atom, Encoder, Term};

/// The fields of a struct that may be a handle.
#[derive(Clone, Copy)]
pub struct Fields<'a> {
    pub kind: Word<'a>,
    pub anchor: Word<'a>,
    pub id: u64,
}

/// The fields of a handle of a known kind, not yet checked.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub kind: Atom,
    pub anchor: Word<'a>,
    pub id: u64,
}

impl<'a> Fields<'a> {
    #[inline(always)]
    pub fn of(handle: Term<'a>) -> Option<Self> {
        Some(Self {
            kind: Word::of(handle.map_get(atoms::struct_key()).ok()?),
            anchor: Word::of(anchor_of(handle)?),
            id: handle.map_get(atoms::id()).ok()?.decode().ok()?,
        })
    }
}

impl<'a> Parts<'a> {
    /// Reads a handle of one of `kinds`. An error names the first.
    pub fn read(handle: Term<'a>, kinds: &[Atom]) -> Result<Self> {
        Self::among(Fields::of(handle), kinds)
    }

    #[inline(always)]
    pub fn among(found: Option<Fields<'a>>, kinds: &[Atom]) -> Result<Self> {
        if let Some(Fields { kind, anchor, id }) = found
            && let Some(&kind) = kinds.iter().find(|&&it| kind.is(it))
        {
            return Ok(Self { kind, anchor, id });
        }
        Err(Error::handle(HandleFault::WrongKind, kinds[0]))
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
