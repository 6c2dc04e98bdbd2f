//! The function that the VM calls for a native.
//!
//! `#[rustler::nif]` collects the arguments of each call in a `Vec`, which costs a pattern over 5%.

#![allow(unsafe_code)]

use super::Word;
use rustler::codegen_runtime::NifReturnable;
use rustler::sys::{ErlNifEnv, ErlNifTerm, c_int};
use rustler::{Env, Error, Nif};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub trait RawNif {
    fn call<'a>(env: Env<'a>, terms: &[Word<'a>]) -> Word<'a>;
}

/// `name` ends in a NUL.
pub const fn raw_nif<F: RawNif, const ARITY: usize>(name: &'static str) -> Nif {
    assert!(name.as_bytes()[name.len() - 1] == 0);
    Nif {
        name: name.as_ptr().cast(),
        arity: ARITY as u32,
        flags: 0,
        raw_func: enter::<F, ARITY>,
    }
}

unsafe extern "C" fn enter<F: RawNif, const ARITY: usize>(
    env: *mut ErlNifEnv,
    _: c_int,
    arguments: *const ErlNifTerm,
) -> ErlNifTerm {
    let lifetime = ();
    // SAFETY: the VM gives the calling process's environment, and `ARITY` terms of it, which it
    // leaves alone until the call returns. A word is laid out as its term.
    unsafe {
        let env = Env::new(&lifetime, env);
        let terms = match ARITY {
            0 => &[],
            _ => std::slice::from_raw_parts(arguments.cast::<Word>(), ARITY),
        };
        match catch_unwind(AssertUnwindSafe(|| F::call(env, terms).bits())) {
            Ok(answer) => answer,
            Err(_) => Error::RaiseAtom("nif_panicked")
                .into_returned(env)
                .apply(env),
        }
    }
}
