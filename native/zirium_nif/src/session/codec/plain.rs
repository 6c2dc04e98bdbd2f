//! Terms that are not handles.

use super::{FromTerm, IntoTerm};
use crate::session::Call;
use crate::terms::{Error, OwnedTerm, Result, Word, atoms};
use rustler::{Atom, Binary, Decoder, Encoder, LocalPid, NewBinary, Resource, ResourceArc, Term};
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// Past this length, reading the arguments is itself too long for a scheduler.
const QUICK_LIST_LENGTH: usize = 1024;
/// Copying or hashing so many takes as long as reading a handle.
const BYTES_PER_WORK: usize = 512;

/// Anything that Rustler can read or write, such as a `NifMap`.
pub struct Plain<T>(pub T);

/// Becomes a binary.
pub struct Bytes<T>(pub T);

impl<'a, T: Decoder<'a>> FromTerm<'a> for Plain<T> {
    #[inline(always)]
    fn from_term(_: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let expected = |_| Error::expected(std::any::type_name::<T>());
        term.decode().map(Plain).map_err(expected)
    }
}

impl<'a, T: Encoder> IntoTerm<'a> for Plain<T> {
    #[inline(always)]
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        self.0.encode(call.env)
    }
}

impl<'a, T: AsRef<[u8]>> IntoTerm<'a> for Bytes<T> {
    #[inline(always)]
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let bytes = self.0.as_ref();
        let mut binary = NewBinary::new(call.env, bytes.len());
        binary.copy_from_slice(bytes);
        call.work += bytes.len() / BYTES_PER_WORK;
        binary.into()
    }
}

macro_rules! scalars {
    ($($ty:ty => $expected:literal,)+) => {$(
        impl<'a> FromTerm<'a> for $ty {
            #[inline(always)]
            fn from_term(_: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
                term.decode().map_err(|_| Error::expected($expected))
            }
        }

        impl<'a> IntoTerm<'a> for $ty {
            #[inline(always)]
            fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
                self.encode(call.env)
            }
        }
    )+};
}

scalars! {
    bool => "a boolean",
    u32 => "an integer from 0 to 4294967295",
    u64 => "a non-negative 64-bit integer",
    usize => "a non-negative integer",
    i32 => "a 32-bit integer",
    i64 => "a 64-bit integer",
    i128 => "a 128-bit integer",
    u128 => "a non-negative 128-bit integer",
    f64 => "a number",
    Atom => "an atom",
    LocalPid => "the pid of a local process",
}

impl<'a> FromTerm<'a> for Term<'a> {
    #[inline(always)]
    fn from_term(_: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        Ok(term)
    }
}

impl<'a> IntoTerm<'a> for Term<'a> {
    #[inline(always)]
    fn into_term(self, _: &mut Call<'a>) -> Term<'a> {
        self
    }
}

impl<'a> FromTerm<'a> for &'a [u8] {
    #[inline(always)]
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let binary = Binary::from_term(term).map_err(|_| Error::expected("a binary"))?;
        call.needs_worker_for_bytes(binary.len())?;
        call.work += binary.len() / BYTES_PER_WORK;
        Ok(binary.as_slice())
    }
}

impl<'a> FromTerm<'a> for &'a str {
    #[inline(always)]
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        str::from_utf8(call.decode(term)?).map_err(|_| Error::expected("a UTF-8 string"))
    }
}

impl<'a> FromTerm<'a> for String {
    #[inline(always)]
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        call.decode::<&str>(term).map(str::to_owned)
    }
}

impl<'a> IntoTerm<'a> for &str {
    #[inline(always)]
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        Bytes(self).into_term(call)
    }
}

impl<'a> IntoTerm<'a> for String {
    #[inline(always)]
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        Bytes(self).into_term(call)
    }
}

impl<'a, T: Resource> FromTerm<'a> for ResourceArc<T> {
    #[inline(always)]
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        call.decode(term).map(|Plain(resource)| resource)
    }
}

impl<'a, T: Resource> IntoTerm<'a> for ResourceArc<T> {
    #[inline(always)]
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        self.encode(call.env)
    }
}

impl<'a> FromTerm<'a> for OwnedTerm {
    #[inline(always)]
    fn from_term(_: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        Ok(Self::new(term))
    }
}

/// Any term.
impl<'a> FromTerm<'a> for () {
    #[inline(always)]
    fn from_term(_: &mut Call<'a>, _: Term<'a>) -> Result<Self> {
        Ok(())
    }
}

/// `:ok`.
impl<'a> IntoTerm<'a> for () {
    #[inline(always)]
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        atoms::ok().encode(call.env)
    }
}

impl<'a, T: FromTerm<'a>> FromTerm<'a> for Option<T> {
    #[inline(always)]
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        if Word::of(term).is(atoms::nil()) {
            return Ok(None);
        }
        T::from_term(call, term).map(Some)
    }
}

impl<'a, T: IntoTerm<'a>> IntoTerm<'a> for Option<T> {
    #[inline(always)]
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            Some(value) => value.into_term(call),
            None => atoms::nil().encode(call.env),
        }
    }
}

/// `{:ok, value}` or `{:error, reason}`.
impl<'a, T: IntoTerm<'a>, E: IntoTerm<'a>> IntoTerm<'a> for std::result::Result<T, E> {
    #[inline(always)]
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            Ok(value) => (atoms::ok(), value).into_term(call),
            Err(reason) => (atoms::error(), reason).into_term(call),
        }
    }
}

impl<'a> Call<'a> {
    /// Adds the items of a list to `items`.
    #[inline(always)]
    pub fn decode_into<A: smallvec::Array<Item: FromTerm<'a>>>(
        &mut self,
        list: Term<'a>,
        items: &mut SmallVec<A>,
    ) -> Result<()> {
        self.decode_each(list, |item| items.push(item))
    }

    #[inline(always)]
    fn decode_each<T: FromTerm<'a>>(
        &mut self,
        list: Term<'a>,
        mut take: impl FnMut(T),
    ) -> Result<()> {
        let (env, mut rest, mut length) = (self.env, Word::of(list), 0);
        while let Some((head, tail)) = rest.cell(env) {
            length += 1;
            self.needs_worker_if(length > QUICK_LIST_LENGTH)?;
            take(self.decode(head.term(env))?);
            rest = tail;
        }
        (self.last_decoded, self.work) = (Word::of(list), self.work + length);
        match rest.is_empty_list(env) {
            true => Ok(()),
            false => Err(Error::expected("a list")),
        }
    }
}

fn encode_list<'a>(call: &mut Call<'a>, items: impl IntoIterator<Item: IntoTerm<'a>>) -> Term<'a> {
    let mut words = SmallVec::<[_; 8]>::new();
    for item in items {
        words.push(Word::of(item.into_term(call)));
    }
    call.work += words.len();
    Word::list(call.env, &words).term(call.env)
}

/// One key at a time. To make a map of over 128 keys in one step, the VM before OTP 27.3 reads the
/// state of the current scheduler, and a worker has none. `clippy.toml` bars the ways to do that.
impl<'a, K: IntoTerm<'a>, V: IntoTerm<'a>> IntoTerm<'a> for BTreeMap<K, V> {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let empty = Term::map_new(call.env);
        self.into_iter().fold(empty, |map, (key, value)| {
            let entered = map.map_put(key.into_term(call), value.into_term(call));
            entered.expect("it is a map")
        })
    }
}

impl<'a, T: FromTerm<'a>> FromTerm<'a> for Vec<T> {
    #[inline(always)]
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let mut items = Self::new();
        call.decode_each(term, |item| items.push(item))?;
        Ok(items)
    }
}

impl<'a, T: IntoTerm<'a>> IntoTerm<'a> for Vec<T> {
    #[inline(always)]
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        encode_list(call, self)
    }
}

impl<'a, A: smallvec::Array<Item: FromTerm<'a>>> FromTerm<'a> for SmallVec<A> {
    #[inline(always)]
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let mut items = Self::new();
        call.decode_into(term, &mut items)?;
        Ok(items)
    }
}

impl<'a, A: smallvec::Array<Item: IntoTerm<'a>>> IntoTerm<'a> for SmallVec<A> {
    #[inline(always)]
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        encode_list(call, self)
    }
}

macro_rules! tuples {
    ($(($length:literal $($item:ident $Item:ident),+))+) => {$(
        impl<'a, $($Item: FromTerm<'a>),+> FromTerm<'a> for ($($Item,)+) {
            #[inline(always)]
            fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
                let Some(&[$($item),+]) = Word::of(term).items(call.env) else {
                    return Err(Error::expected(concat!("a tuple of ", $length)));
                };
                Ok(($(call.decode($item.term(call.env))?,)+))
            }
        }

        impl<'a, $($Item: IntoTerm<'a>),+> IntoTerm<'a> for ($($Item,)+) {
            #[inline(always)]
            fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
                let ($($item,)+) = self;
                let items = [$(Word::of($item.into_term(call))),+];
                Word::tuple(call.env, &items).term(call.env)
            }
        }
    )+};
}

tuples! {
    (1 a A)
    (2 a A, b B)
    (3 a A, b B, c C)
    (4 a A, b B, c C, d D)
    (5 a A, b B, c C, d D, e E)
    (6 a A, b B, c C, d D, e E, f F)
}
