//! A term without its environment.
//!
//! Rustler's `Term` has a byte and its padding, and copying that stalls the CPU. Keeping words on
//! the path of every call saves an Elixir pattern a tenth of its time.
#![allow(unsafe_code)]

use rustler::sys::ErlNifTerm;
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
}
