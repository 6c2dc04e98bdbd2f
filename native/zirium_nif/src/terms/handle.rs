//! Handles as terms.
//!
//! A handle is a struct, and the VM is slow to read or make a map for a NIF. So natives give
//! handles *packed*, as `{:zirium_handle, struct, ref, id}`, and take them either way.
//! `Zirium.Runtime.Packing` is the other side.

use super::error::{Error, HandleFault, Result};
use super::{Word, atoms};
use rustler::{Atom, Env, Term};

/// The fields of a handle of a known kind, not yet checked.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub kind: Atom,
    pub anchor: Word<'a>,
    pub id: u64,
}

/// The struct, the anchor and the id of what may be a handle.
#[inline(always)]
fn fields(handle: Term<'_>) -> Option<[Word<'_>; 3]> {
    let tag = Word::atom(atoms::zirium_handle());
    match Word::of(handle).items(handle.get_env()) {
        Some(&[first, kind, anchor, id]) if first == tag => Some([kind, anchor, id]),
        _ => struct_fields(handle.get_env(), Word::of(handle)),
    }
}

#[cold]
#[inline(never)]
fn struct_fields<'a>(env: Env<'a>, handle: Word<'a>) -> Option<[Word<'a>; 3]> {
    let field = |key| handle.term(env).map_get(key).ok().map(Word::of);
    // An engine has a `ref` alone.
    let id = field(atoms::id()).unwrap_or(Word::atom(atoms::nil()));
    Some([field(atoms::struct_key())?, field(atoms::ref_key())?, id])
}

impl<'a> Parts<'a> {
    /// Reads a handle of one of `kinds`. An error names the first.
    #[inline(always)]
    pub fn read(handle: Term<'a>, kinds: &[Atom]) -> Result<Self> {
        if let Some([kind, anchor, id]) = fields(handle)
            && let Some(&kind) = kinds.iter().find(|&&it| kind.is(it))
            && let Some(id) = id.natural(handle.get_env())
        {
            return Ok(Self { kind, anchor, id });
        }
        Err(Error::handle(HandleFault::WrongKind, kinds[0]))
    }

    #[inline(always)]
    pub fn pack(self, env: Env<'a>) -> Word<'a> {
        let (tag, kind) = (Word::atom(atoms::zirium_handle()), Word::atom(self.kind));
        Word::tuple(env, &[tag, kind, self.anchor, Word::integer(env, self.id)])
    }
}

#[inline(always)]
pub fn has_kind(handle: Term<'_>, wanted: Atom) -> bool {
    fields(handle).is_some_and(|[kind, ..]| kind.is(wanted))
}

pub fn kind_of(handle: Term<'_>) -> Option<Atom> {
    let [kind, ..] = fields(handle)?;
    kind.term(handle.get_env()).decode().ok()
}

#[inline(always)]
pub fn anchor_of(handle: Term<'_>) -> Option<Term<'_>> {
    fields(handle).map(|[_, anchor, _]| anchor.term(handle.get_env()))
}
