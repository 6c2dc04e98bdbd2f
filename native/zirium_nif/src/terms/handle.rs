//! Handle structs, read and made.

use super::fields::handle_fields;
use super::raw::{Word, field, make_map, unsigned, with_field};
use crate::atoms;
use crate::call::Call;
use crate::error::{Error, HandleFault, Result};
use rustler::{Atom, Encoder, Term};

/// The fields of a handle struct, not yet checked.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub kind: Atom,
    pub anchor: Word<'a>,
    pub id: u64,
}

/// The struct with a handle's three fields that a call has read or made last.
#[derive(Clone, Copy)]
pub struct Seen<'a> {
    handle: Word<'a>,
    kind: Word<'a>,
    id: Word<'a>,
    pub anchor: Word<'a>,
}

impl<'a> Seen<'a> {
    /// Its fields are no kind, id or anchor, so it is never taken for a handle.
    #[inline(always)]
    pub fn nothing() -> Self {
        let [handle, kind, id, anchor] = [atoms::struct_key().into(); 4];
        Self {
            handle,
            kind,
            id,
            anchor,
        }
    }
}

impl<'a> Parts<'a> {
    /// Reads a handle of one of `kinds`, with any other fields. An error names the first.
    #[cold]
    pub fn read(term: Term<'a>, kinds: &[Atom]) -> Result<Self> {
        let found = field(term, atoms::struct_key()).map(|it| it.as_c_arg());
        if let Some(&kind) = kinds.iter().find(|kind| Some(kind.as_c_arg()) == found)
            && let Some(anchor) = field(term, atoms::ref_key())
            && let Some(id) = field(term, atoms::id()).and_then(unsigned)
        {
            let anchor = anchor.into();
            return Ok(Self { kind, anchor, id });
        }
        Err(Error::handle(HandleFault::WrongKind, kinds[0]))
    }
}

/// Makes the struct `kind`, whose fields are `id` and `ref`.
pub fn handle<'a>(kind: Atom, anchor: Term<'a>, id: u64) -> Term<'a> {
    let env = anchor.get_env();
    let keys = [atoms::struct_key(), atoms::id(), atoms::ref_key()];
    make_map(env, keys, [kind.to_term(env), id.encode(env), anchor])
}

impl<'a> Call<'a> {
    /// True if the term has a handle's fields, which are then in `seen`.
    #[inline(always)]
    pub fn look_at(&mut self, handle: Word<'a>) -> bool {
        let Some([kind, id, anchor]) = handle_fields(self.env, handle) else {
            return false;
        };
        self.seen = Seen {
            handle,
            kind,
            id,
            anchor,
        };
        true
    }

    /// Like [`Parts::read`], and faster.
    #[inline(always)]
    pub fn parts(&mut self, handle: Word<'a>, kinds: &[Atom]) -> Result<Parts<'a>> {
        if (self.seen.handle == handle || self.look_at(handle))
            && let Some(&kind) = kinds.iter().find(|&&kind| self.seen.kind == kind.into())
            && let Some(id) = unsigned(self.seen.id.term(self.env))
        {
            let anchor = self.seen.anchor;
            return Ok(Parts { kind, anchor, id });
        }
        Parts::read(handle.term(self.env), kinds)
    }

    /// Like [`handle`]. Changing a struct is faster than making one, whose keys must be sorted.
    pub fn make_handle(&mut self, kind: Atom, anchor: Word<'a>, id: u64) -> Word<'a> {
        let (env, seen) = (self.env, &mut self.seen);
        let number = id.encode(env).into();
        if seen.anchor != anchor {
            seen.handle = handle(kind, anchor.term(env), id).into();
        } else {
            if seen.kind != kind.into() {
                seen.handle = with_field(env, seen.handle, atoms::struct_key(), kind.into());
            }
            seen.handle = with_field(env, seen.handle, atoms::id(), number);
        }
        (seen.kind, seen.id, seen.anchor) = (kind.into(), number, anchor);
        seen.handle
    }
}
