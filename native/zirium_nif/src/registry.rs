//! The table of native functions, which `Zirium.Native.call/2` calls by name.

use crate::call::Call;
use crate::error::{Error, Result};
use crate::terms::{FromTerm, IntoTerm, Word};
use once_cell::sync::OnceCell;
use rustc_hash::{FxBuildHasher, FxHashMap};
use rustler::sys::ErlNifTerm;
use rustler::{Atom, Env, Term};
use std::hash::BuildHasher;

/// Registers functions of the form `fn(&mut Call, A, B, ..) -> Result<R>`, under their own names.
///
/// A `quick` one runs on the caller's scheduler when its context is free, so its work must be
/// small and shallow; it can ask for a worker with [`Call::needs_worker_if`]. A `job` always runs
/// on a worker, and only there can callbacks run.
macro_rules! natives {
    ($($speed:ident: [$($function:ident),* $(,)?]),+ $(,)?) => {$($(
        inventory::submit!($crate::registry::Native {
            name: stringify!($function),
            quick: natives!(@is_quick $speed),
            run: |call, args| $crate::registry::Handler::run(&$function, call, args),
        });
    )*)+};
    (@is_quick quick) => { true };
    (@is_quick job) => { false };
}

pub type Run = for<'a> fn(&mut Call<'a>, &[Word<'a>]) -> Result<Word<'a>>;

#[derive(Clone, Copy)]
pub struct Native {
    pub name: &'static str,
    pub quick: bool,
    pub run: Run,
}

inventory::collect!(Native);

/// The quick natives, each at or just after the place that its atom picks. Finding one touches one
/// cache line where a hash map touches two, and a callback has pushed both out by the next call.
struct QuickTable([Option<(ErlNifTerm, Run)>; QuickTable::PLACES]);

impl QuickTable {
    const PLACES: usize = 1024;

    #[cold]
    fn new(env: Env) -> Self {
        let mut table = Self([None; _]);
        for (&atom, native) in index(env).iter().filter(|it| it.1.quick) {
            table.0[table.place_of(atom)] = Some((atom, native.run));
        }
        table
    }

    #[inline(always)]
    fn place_of(&self, atom: ErlNifTerm) -> usize {
        let mut place = FxBuildHasher.hash_one(atom) as usize % Self::PLACES;
        while self.0[place].is_some_and(|(found, _)| found != atom) {
            place = (place + 1) % Self::PLACES;
        }
        place
    }
}

#[inline(always)]
pub fn find_quick(name: Term) -> Option<Run> {
    static QUICK: OnceCell<QuickTable> = OnceCell::new();
    let table = QUICK.get_or_init(|| QuickTable::new(name.get_env()));
    table.0[table.place_of(name.as_c_arg())].map(|(_, run)| run)
}

pub fn find(name: Term) -> Result<Run> {
    let found = index(name.get_env()).get(&name.as_c_arg());
    let missing = || Error::internal(format!("no native function {name:?}"));
    found.map(|native| native.run).ok_or_else(missing)
}

fn index(env: Env) -> &'static FxHashMap<ErlNifTerm, Native> {
    static ALL: OnceCell<FxHashMap<ErlNifTerm, Native>> = OnceCell::new();
    ALL.get_or_init(|| {
        let mut natives = FxHashMap::default();
        for &native in inventory::iter::<Native> {
            let atom = Atom::from_str(env, native.name).expect("a function's name fits in an atom");
            let previous = natives.insert(atom.as_c_arg(), native);
            assert!(previous.is_none(), "{} is defined twice", native.name);
        }
        natives
    })
}

pub trait Handler<'a, Args> {
    fn run(&self, call: &mut Call<'a>, args: &[Word<'a>]) -> Result<Word<'a>>;
}

#[cold]
fn wrong_arity(parameters: &[&str]) -> Error {
    Error::internal(format!("the native takes {} arguments", parameters.len()))
}

macro_rules! handlers {
    ($(($($arg:ident $Arg:ident),*))+) => {$(
        impl<'a, Function, Output, $($Arg),*> Handler<'a, ($($Arg,)*)> for Function
        where
            Function: Fn(&mut Call<'a> $(, $Arg)*) -> Result<Output>,
            Output: IntoTerm<'a>,
            $($Arg: FromTerm<'a>,)*
        {
            #[inline(always)]
            fn run(&self, call: &mut Call<'a>, args: &[Word<'a>]) -> Result<Word<'a>> {
                let &[$($arg),*] = args else {
                    return Err(wrong_arity(&[$(stringify!($arg)),*]));
                };
                $(let $arg = call.decode($arg.term(call.env))?;)*
                Ok(self(call $(, $arg)*)?.into_term(call).into())
            }
        }
    )+};
}

handlers! {
    ()
    (a A)
    (a A, b B)
    (a A, b B, c C)
    (a A, b B, c C, d D)
    (a A, b B, c C, d D, e E)
    (a A, b B, c C, d D, e E, f F)
    (a A, b B, c C, d D, e E, f F, g G)
    (a A, b B, c C, d D, e E, f F, g G, h H)
}
