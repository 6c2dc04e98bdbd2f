//! Term access without the vectors that Rustler allocates, since every call pays for it.
#![allow(unsafe_code)]

use rustler::sys::{
    ErlNifTerm, enif_get_tuple, enif_make_list_from_array, enif_make_map_from_arrays,
    enif_make_tuple_from_array,
};
use rustler::{Atom, Encoder, Env, Term};
use smallvec::SmallVec;

/// The items of a tuple, and none for any other term.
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

/// Identifies the calling process: a local pid is an immediate term, so its bits will do.
pub fn process_id(env: Env) -> usize {
    // SAFETY: a term is a transparent wrapper of one machine word.
    unsafe { std::mem::transmute(env.pid().encode(env).as_c_arg()) }
}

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
