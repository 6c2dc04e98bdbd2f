//! The table of native functions, which `Zirium.Native.call/2` calls by name.

use crate::call::Call;
use crate::error::{Error, Result};
use crate::terms::{FromTerm, IntoTerm, tuple_items};
use once_cell::sync::OnceCell;
use rustc_hash::FxHashMap;
use rustler::sys::ErlNifTerm;
use rustler::{Atom, Env, Term};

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

pub struct Native {
    pub name: &'static str,
    pub quick: bool,
    pub run: for<'a> fn(&mut Call<'a>, Term<'a>) -> Result<Term<'a>>,
}

inventory::collect!(Native);

#[inline]
pub fn lookup(name: Term) -> Option<&'static Native> {
    static BY_ATOM: OnceCell<FxHashMap<ErlNifTerm, &'static Native>> = OnceCell::new();
    let natives = BY_ATOM.get_or_init(|| index(name.get_env()));
    natives.get(&name.as_c_arg()).copied()
}

pub fn find(name: Term) -> Result<&'static Native> {
    lookup(name).ok_or_else(|| Error::Internal(format!("no native function {name:?}")))
}

fn index(env: Env) -> FxHashMap<ErlNifTerm, &'static Native> {
    let mut natives = FxHashMap::default();
    for native in inventory::iter::<Native> {
        let atom = Atom::from_str(env, native.name).expect("a function's name fits in an atom");
        let previous = natives.insert(atom.as_c_arg(), native);
        assert!(previous.is_none(), "{} is defined twice", native.name);
    }
    natives
}

pub trait Handler<'a, Args> {
    fn run(&self, call: &mut Call<'a>, args: Term<'a>) -> Result<Term<'a>>;
}

macro_rules! handlers {
    ($(($($arg:ident $Arg:ident),*))+) => {$(
        impl<'a, Function, Output, $($Arg),*> Handler<'a, ($($Arg,)*)> for Function
        where
            Function: Fn(&mut Call<'a> $(, $Arg)*) -> Result<Output>,
            Output: IntoTerm<'a>,
            $($Arg: FromTerm<'a>,)*
        {
            fn run(&self, call: &mut Call<'a>, args: Term<'a>) -> Result<Term<'a>> {
                let mut items = tuple_items(args);
                let arity = <[&str]>::len(&[$(stringify!($arg)),*]);
                if items.len() != arity {
                    return Err(Error::Internal(format!("the native takes {arity} arguments")));
                }
                let mut _next = || items.next().expect("counted above");
                $(let $arg = call.decode(_next())?;)*
                Ok(self(call $(, $arg)*)?.into_term(call))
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
