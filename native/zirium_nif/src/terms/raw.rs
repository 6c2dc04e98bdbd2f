//! Term access without the vectors that Rustler allocates, since every call pays for it.
#![allow(unsafe_code)]

use rustler::sys::{
    ErlNifTerm, enif_get_list_cell, enif_get_map_value, enif_get_tuple, enif_get_uint64,
    enif_make_list_from_array, enif_make_map_from_arrays, enif_make_tuple_from_array,
};
use rustler::{Atom, Encoder, Env, Term};
use smallvec::SmallVec;
use std::marker::PhantomData;

/// A term without its environment: one word where a `Term` has three, and so cheaper to keep.
/// Rustler's lifetimes are invariant, and tie it to that environment all the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Word<'a>(ErlNifTerm, PhantomData<Env<'a>>);

impl<'a> From<Term<'a>> for Word<'a> {
    #[inline(always)]
    fn from(term: Term<'a>) -> Self {
        Self(term.as_c_arg(), PhantomData)
    }
}

impl<'a> Word<'a> {
    #[inline(always)]
    pub fn term(self, env: Env<'a>) -> Term<'a> {
        // SAFETY: the word came from a term of the environment with this lifetime.
        unsafe { Term::new(env, self.0) }
    }
}

/// The items of a tuple, and none for any other term.
#[inline(always)]
pub fn tuple_items(tuple: Term<'_>) -> impl ExactSizeIterator<Item = Term<'_>> {
    let env = tuple.get_env();
    let (mut arity, mut start) = (0, std::ptr::null());
    // SAFETY: on success the VM gives an array of `arity` terms that lives as long as `env`.
    let items = unsafe {
        let is_tuple = enif_get_tuple(env.as_c_arg(), tuple.as_c_arg(), &mut arity, &mut start);
        match usize::try_from(arity) {
            Ok(length @ 1..) if is_tuple != 0 => std::slice::from_raw_parts(start, length),
            _ => &[],
        }
    };
    // SAFETY: the items belong to the tuple's environment.
    items.iter().map(move |&it| unsafe { Term::new(env, it) })
}

#[inline(always)]
pub fn field(map: Term<'_>, key: Atom) -> Option<Term<'_>> {
    let (env, mut value) = (map.get_env(), ErlNifTerm::default());
    // SAFETY: on success the VM has written a term of `env` to `value`.
    unsafe {
        let found = enif_get_map_value(env.as_c_arg(), map.as_c_arg(), key.as_c_arg(), &mut value);
        (found != 0).then(|| Term::new(env, value))
    }
}

#[inline(always)]
pub fn unsigned(term: Term<'_>) -> Option<u64> {
    let mut value = 0;
    // SAFETY: the term belongs to its environment, and `value` is a place to write to.
    let found = unsafe { enif_get_uint64(term.get_env().as_c_arg(), term.as_c_arg(), &mut value) };
    (found != 0).then_some(value)
}

/// The head and tail of a list that is not empty.
#[inline(always)]
pub fn list_cell(list: Term<'_>) -> Option<(Term<'_>, Term<'_>)> {
    let (env, mut head, mut tail) = (list.get_env(), ErlNifTerm::default(), ErlNifTerm::default());
    // SAFETY: on success the VM has written terms of `env` to `head` and `tail`.
    unsafe {
        let found = enif_get_list_cell(env.as_c_arg(), list.as_c_arg(), &mut head, &mut tail);
        (found != 0).then(|| (Term::new(env, head), Term::new(env, tail)))
    }
}

/// Defines a NIF of two terms. `#[rustler::nif]` would allocate a vector of them for each call.
macro_rules! binary_nif {
    ($name:literal, $function:path) => {
        #[allow(unsafe_code)]
        const _: () = {
            use rustler::sys::{ErlNifEnv, ErlNifTerm};

            unsafe extern "C" fn entry(
                env: *mut ErlNifEnv,
                _: i32,
                terms: *const ErlNifTerm,
            ) -> ErlNifTerm {
                // SAFETY: the VM passes the caller's environment, and the two terms of this arity.
                let (env, first, second) = unsafe {
                    let env = Env::new(&(), env);
                    (env, Term::new(env, *terms), Term::new(env, *terms.add(1)))
                };
                let run = std::panic::AssertUnwindSafe(|| $function(env, first, second).as_c_arg());
                // SAFETY: the environment is the caller's.
                let fail = |_| unsafe { rustler::sys::enif_make_badarg(env.as_c_arg()) };
                std::panic::catch_unwind(run).unwrap_or_else(fail)
            }

            inventory::submit!(rustler::Nif {
                name: $name.as_ptr(),
                arity: 2,
                flags: 0,
                raw_func: entry
            });
        };
    };
}

pub(crate) use binary_nif;

/// Identifies the calling process: a local pid is an immediate term, so its bits will do.
pub fn process_id(env: Env) -> usize {
    // SAFETY: a term is a transparent wrapper of one machine word.
    unsafe { std::mem::transmute(env.pid().encode(env).as_c_arg()) }
}

#[inline(always)]
pub fn make_tuple<'a, const N: usize>(env: Env<'a>, items: [Term<'a>; N]) -> Term<'a> {
    let items = items.map(|item| item.as_c_arg());
    // SAFETY: the items are terms of `env`, and there are `N` of them.
    unsafe {
        let tuple = enif_make_tuple_from_array(env.as_c_arg(), items.as_ptr(), N as u32);
        Term::new(env, tuple)
    }
}

pub fn make_list<'a>(env: Env<'a>, items: impl Iterator<Item = Term<'a>>) -> Term<'a> {
    let items: SmallVec<[_; 8]> = items.map(|item| item.as_c_arg()).collect();
    let length = u32::try_from(items.len()).expect("a list too long for the VM");
    // SAFETY: the items are terms of `env`, and there are `length` of them.
    unsafe {
        let list = enif_make_list_from_array(env.as_c_arg(), items.as_ptr(), length);
        Term::new(env, list)
    }
}

#[inline(always)]
pub fn make_map<'a, const N: usize>(
    env: Env<'a>,
    keys: [Atom; N],
    values: [Term<'a>; N],
) -> Term<'a> {
    let keys = keys.map(|key| key.as_c_arg());
    let values = values.map(|value| value.as_c_arg());
    let mut map = ErlNifTerm::default();
    // SAFETY: both arrays hold `N` terms of `env`, and `map` is read only if it was written.
    unsafe {
        let made =
            enif_make_map_from_arrays(env.as_c_arg(), keys.as_ptr(), values.as_ptr(), N, &mut map);
        assert!(made != 0, "a key is repeated");
        Term::new(env, map)
    }
}
