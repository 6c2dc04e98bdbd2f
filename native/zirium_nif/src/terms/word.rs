//! A term without its environment, and the few things that every call does with one.
//!
//! Rustler's `Term` has a byte and its padding, and copying that stalls the CPU. Keeping words on
//! the path of every call saves an Elixir pattern a tenth of its time, and not turning them back into
//! terms for tuples, lists and integers saves the one with changesets 5% more.
#![allow(unsafe_code)]

use rustler::sys::{self, ErlNifTerm};
use rustler::{Atom, Env, Term};
use std::marker::PhantomData;
use std::mem::MaybeUninit;

/// Equal words are the same term. Equal terms need not be equal words.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Word<'a>(ErlNifTerm, PhantomData<*mut &'a ()>);

// In all of these the word and `env` belong together: the lifetime is invariant, and Rustler gives
// each environment its own.
impl<'a> Word<'a> {
    #[inline(always)]
    pub fn of(term: Term<'a>) -> Self {
        Self(term.as_c_arg(), PhantomData)
    }

    #[inline(always)]
    pub fn term(self, env: Env<'a>) -> Term<'a> {
        // SAFETY: the word is of `env`.
        unsafe { Term::new(env, self.0) }
    }

    #[inline(always)]
    pub fn atom(atom: Atom) -> Self {
        Self(atom.as_c_arg(), PhantomData)
    }

    #[inline(always)]
    pub fn is(self, atom: Atom) -> bool {
        self.0 == atom.as_c_arg()
    }

    /// Those of an atom tell it from all other terms, for as long as the VM runs.
    #[inline(always)]
    pub fn bits(self) -> ErlNifTerm {
        self.0
    }

    #[inline(always)]
    pub fn integer(env: Env<'a>, number: u64) -> Self {
        // SAFETY: `env` is live.
        let made = unsafe { sys::enif_make_uint64(env.as_c_arg(), number) };
        Self(made, PhantomData)
    }

    /// The number, if it is an integer from 0 to 2^63 - 1.
    #[inline(always)]
    pub fn natural(self, env: Env<'a>) -> Option<u64> {
        let mut number = 0;
        // SAFETY: the word is of `env`.
        let is_read = unsafe { sys::enif_get_int64(env.as_c_arg(), self.0, &mut number) } != 0;
        u64::try_from(number).ok().filter(|_| is_read)
    }

    #[inline(always)]
    pub fn tuple(env: Env<'a>, items: &[Self]) -> Self {
        let (first, count) = (items.as_ptr().cast(), items.len() as u32);
        // SAFETY: the items are of `env`, and a word is laid out as its term.
        let made = unsafe { sys::enif_make_tuple_from_array(env.as_c_arg(), first, count) };
        Self(made, PhantomData)
    }

    /// The items, if it is a tuple.
    #[inline(always)]
    pub fn items(self, env: Env<'a>) -> Option<&'a [Self]> {
        let (mut count, mut first) = (MaybeUninit::uninit(), MaybeUninit::uninit());
        // SAFETY: the word is of `env`. For a tuple the VM points at its items, which stay in place
        // for as long as `env` lasts.
        unsafe {
            let read = sys::enif_get_tuple(
                env.as_c_arg(),
                self.0,
                count.as_mut_ptr(),
                first.as_mut_ptr(),
            );
            (read != 0).then(|| {
                std::slice::from_raw_parts(first.assume_init().cast(), count.assume_init() as usize)
            })
        }
    }

    #[inline(always)]
    pub fn list(env: Env<'a>, items: &[Self]) -> Self {
        let (first, count) = (items.as_ptr().cast(), items.len() as u32);
        // SAFETY: as for a tuple.
        let made = unsafe { sys::enif_make_list_from_array(env.as_c_arg(), first, count) };
        Self(made, PhantomData)
    }

    /// The head and the tail, if it is a list that has them.
    #[inline(always)]
    pub fn cell(self, env: Env<'a>) -> Option<(Self, Self)> {
        let (mut head, mut tail) = (self, self);
        // SAFETY: the word is of `env`, and so are its parts.
        let read =
            unsafe { sys::enif_get_list_cell(env.as_c_arg(), self.0, &mut head.0, &mut tail.0) };
        (read != 0).then_some((head, tail))
    }

    #[inline(always)]
    pub fn is_empty_list(self, env: Env<'a>) -> bool {
        // SAFETY: the word is of `env`.
        unsafe { sys::enif_is_empty_list(env.as_c_arg(), self.0) != 0 }
    }
}
