//! Term access without the vectors that Rustler allocates, since every call pays for it.
//!
//! What the VM is to write starts out uninitialised. Otherwise some processors guess that the first
//! value is the one that will be read, and a wrong guess takes longer than the call.
#![allow(unsafe_code)]

use rustler::sys::{
    ErlNifTerm, enif_get_list_cell, enif_get_map_value, enif_get_tuple, enif_get_uint64,
    enif_make_list_from_array, enif_make_map_from_arrays, enif_make_map_update,
    enif_make_tuple_from_array, enif_self,
};
use rustler::{Atom, Env, LocalPid, OwnedEnv, Term};
use smallvec::SmallVec;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::OnceLock;

/// A term without its environment: one word where a `Term` has three, and so cheaper to keep.
/// Rustler's lifetimes are invariant, and tie it to that environment all the same.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Word<'a>(ErlNifTerm, PhantomData<Env<'a>>);

impl<'a> From<Term<'a>> for Word<'a> {
    #[inline(always)]
    fn from(term: Term<'a>) -> Self {
        Self(term.as_c_arg(), PhantomData)
    }
}

impl From<Atom> for Word<'_> {
    #[inline(always)]
    fn from(atom: Atom) -> Self {
        Self(atom.as_c_arg(), PhantomData)
    }
}

impl<'a> Word<'a> {
    #[inline(always)]
    pub fn raw(self) -> ErlNifTerm {
        self.0
    }

    #[inline(always)]
    pub fn term(self, env: Env<'a>) -> Term<'a> {
        // SAFETY: the word came from a term of the environment with this lifetime.
        unsafe { Term::new(env, self.0) }
    }
}

/// The items of a tuple, and none for any other term.
#[inline(always)]
pub fn tuple_words(tuple: Term<'_>) -> &[Word<'_>] {
    let env = tuple.get_env().as_c_arg();
    let (mut arity, mut start) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: on success the VM gives an array of `arity` terms that lives as long as `env`.
    unsafe {
        let found = enif_get_tuple(
            env,
            tuple.as_c_arg(),
            arity.as_mut_ptr(),
            start.as_mut_ptr(),
        );
        match (found != 0).then(|| arity.assume_init() as usize) {
            Some(length @ 1..) => std::slice::from_raw_parts(start.assume_init().cast(), length),
            _ => &[],
        }
    }
}

#[inline(always)]
pub fn tuple_items(tuple: Term<'_>) -> impl ExactSizeIterator<Item = Term<'_>> {
    let env = tuple.get_env();
    tuple_words(tuple).iter().map(move |it| it.term(env))
}

#[inline(always)]
pub fn field(map: Term<'_>, key: Atom) -> Option<Term<'_>> {
    let (env, mut value) = (map.get_env(), MaybeUninit::uninit());
    // SAFETY: on success the VM has written a term of `env` to `value`.
    unsafe {
        let (map, key) = (map.as_c_arg(), key.as_c_arg());
        let found = enif_get_map_value(env.as_c_arg(), map, key, value.as_mut_ptr());
        (found != 0).then(|| Term::new(env, value.assume_init()))
    }
}

#[inline(always)]
pub fn unsigned(term: Term<'_>) -> Option<u64> {
    let (env, mut value) = (term.get_env(), MaybeUninit::uninit());
    // SAFETY: the term belongs to `env`, and on success the VM has written `value`.
    unsafe {
        let found = enif_get_uint64(env.as_c_arg(), term.as_c_arg(), value.as_mut_ptr());
        (found != 0).then(|| value.assume_init())
    }
}

/// `[]` is an immediate term, and so the same in every environment.
#[inline(always)]
pub fn empty_list() -> ErlNifTerm {
    static EMPTY: OnceLock<ErlNifTerm> = OnceLock::new();
    *EMPTY.get_or_init(|| OwnedEnv::new().run(|env| Term::list_new_empty(env).as_c_arg()))
}

/// The head and tail of a list that is not empty.
#[inline(always)]
pub fn list_cell(list: Term<'_>) -> Option<(Term<'_>, Term<'_>)> {
    let (env, mut head, mut tail) = (list.get_env(), MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: on success the VM has written terms of `env` to `head` and `tail`.
    unsafe {
        let list = list.as_c_arg();
        let found = enif_get_list_cell(env.as_c_arg(), list, head.as_mut_ptr(), tail.as_mut_ptr());
        let term = |written: MaybeUninit<_>| Term::new(env, written.assume_init());
        (found != 0).then(|| (term(head), term(tail)))
    }
}

/// Defines a NIF that takes its terms in an array. `#[rustler::nif]` would allocate a vector.
macro_rules! plain_nif {
    ($name:literal, $arity:literal, $function:path) => {
        #[allow(unsafe_code)]
        const _: () = {
            use rustler::sys::{ErlNifEnv, ErlNifTerm};

            unsafe extern "C" fn entry(
                env: *mut ErlNifEnv,
                _: i32,
                terms: *const ErlNifTerm,
            ) -> ErlNifTerm {
                // SAFETY: the VM passes the caller's environment, and as many terms as the arity.
                let (env, terms) = unsafe {
                    let (env, terms) = (Env::new(&(), env), *terms.cast::<[_; $arity]>());
                    (env, terms.map(|term| Term::new(env, term)))
                };
                let run = std::panic::AssertUnwindSafe(|| $function(env, terms).as_c_arg());
                // SAFETY: the environment is the caller's.
                let fail = |_| unsafe { rustler::sys::enif_make_badarg(env.as_c_arg()) };
                std::panic::catch_unwind(run).unwrap_or_else(fail)
            }

            inventory::submit!(rustler::Nif {
                name: $name.as_ptr(),
                arity: $arity,
                flags: 0,
                raw_func: entry
            });
        };
    };
}

pub(crate) use plain_nif;

/// A local pid is an immediate term, so its bits identify its process.
pub fn id_of_process(pid: LocalPid) -> usize {
    // SAFETY: a pid is a wrapper of one machine word.
    unsafe { std::mem::transmute(*pid.as_c_arg()) }
}

/// [`id_of_process`] of the caller.
#[inline(always)]
pub fn process_id(env: Env) -> usize {
    let mut pid = MaybeUninit::uninit();
    // SAFETY: a pid is one machine word. The VM gives null, or the place that it wrote one to.
    let written = unsafe {
        enif_self(env.as_c_arg(), pid.as_mut_ptr())
            .cast::<usize>()
            .as_ref()
    };
    *written.expect("the call comes from a process")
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
    let mut words = SmallVec::<[_; 8]>::new();
    items.for_each(|item| words.push(item.as_c_arg()));
    let items = &words;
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

/// A copy of `map`, which must have the key.
#[inline(always)]
pub fn with_field<'a>(env: Env<'a>, map: Word<'a>, key: Atom, value: Word<'a>) -> Word<'a> {
    let mut copy = MaybeUninit::uninit();
    // SAFETY: the terms belong to `env`, and on success the VM has written another to `copy`.
    unsafe {
        let key = key.as_c_arg();
        let made = enif_make_map_update(env.as_c_arg(), map.0, key, value.0, copy.as_mut_ptr());
        assert!(made != 0, "the map lacks the key");
        Word(copy.assume_init(), PhantomData)
    }
}
