//! A term without its environment.
//!
//! Rustler's `Term` has a byte and its padding, and copying that stalls the CPU. Keeping words on
//! the path of every call saves an Elixir pattern a tenth of its time. That includes a handle's
//! fields, so they are read here, with `erl_nif.h`'s own functions.
#![allow(unsafe_code)]

use rustler::sys::{ErlNifTerm, enif_get_map_value, enif_get_uint64, enif_make_map_update};
use rustler::{Atom, Env, Term};
use std::marker::PhantomData;

/// Equal words are the same term. Equal terms need not be equal words.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Word<'a>(ErlNifTerm, PhantomData<*mut &'a ()>);

impl<'a> Word<'a> {
    #[inline(always)]
    pub fn of(term: Term<'a>) -> Self {
        Self(term.as_c_arg(), PhantomData)
    }

    #[inline(always)]
    pub fn term(self, env: Env<'a>) -> Term<'a> {
        // SAFETY: the lifetime is invariant, and Rustler gives each environment its own.
        unsafe { Term::new(env, self.0) }
    }

    #[inline(always)]
    pub fn is(self, atom: Atom) -> bool {
        self.0 == atom.as_c_arg()
    }

    /// `None` unless this is a map with that key.
    #[inline(always)]
    pub fn field(self, env: Env<'a>, key: Atom) -> Option<Self> {
        let mut value = self.0;
        // SAFETY: this term belongs to `env`, as above, and an atom to every environment.
        let found =
            unsafe { enif_get_map_value(env.as_c_arg(), self.0, key.as_c_arg(), &mut value) };
        (found != 0).then_some(Self(value, PhantomData))
    }

    /// `None` unless this is a map with that key.
    #[inline(always)]
    pub fn with_field(self, env: Env<'a>, key: Atom, value: Self) -> Option<Self> {
        let (key, mut made) = (key.as_c_arg(), self.0);
        // SAFETY: as for `field`.
        let found =
            unsafe { enif_make_map_update(env.as_c_arg(), self.0, key, value.0, &mut made) };
        (found != 0).then_some(Self(made, PhantomData))
    }

    #[inline(always)]
    pub fn unsigned(self, env: Env<'a>) -> Option<u64> {
        let mut number = 0;
        // SAFETY: as for `field`.
        (unsafe { enif_get_uint64(env.as_c_arg(), self.0, &mut number) } != 0).then_some(number)
    }
}
