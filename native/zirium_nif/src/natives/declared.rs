//! The patterns of `defpat`, and the Elixir functions in their expressions.

use crate::bridge::Callback;
use crate::session::{Call, Failure, FromTerm, IntoTerm, Module};
use crate::terms::Result;
use rustler::Term;
use std::rc::Rc;
use zirium_mlir::rewrite::declared::{Bound, Datum, Declared, Functions, Miss};
use zirium_mlir::{Context, Node, Op};

/// `{module, functions}`. The module is bytecode if a callback built it, and so it has gone.
pub struct Source {
    patterns: Patterns,
    functions: Option<Callback>,
}

enum Patterns {
    Module(Op),
    Bytecode(Vec<u8>),
}

/// The host serves one pattern alone, and ends with it.
struct OwnHost(Callback);

impl Drop for OwnHost {
    fn drop(&mut self) {
        // A scheduler cannot send this message, and leaves the host to the garbage collector.
        if !rustler::thread::is_scheduler_thread() {
            self.0.host.release();
        }
    }
}

impl Source {
    pub fn has_functions(&self) -> bool {
        self.functions.is_some()
    }

    /// `explain` is given each failure of a function.
    pub fn read(
        self,
        context: Context,
        explain: impl Fn(Failure) -> Miss + 'static,
    ) -> zirium_mlir::Result<Vec<Declared>> {
        let functions = self.functions.map(OwnHost).map(|host| {
            Rc::new(move |function, arguments: Vec<Bound>| {
                let host = &host;
                host.0.call((function, arguments)).map_err(&explain)
            }) as Functions
        });
        match self.patterns {
            Patterns::Module(module) => Declared::read_all(module, functions),
            Patterns::Bytecode(bytecode) => {
                let module = context.parse_module(&bytecode, b"-")?;
                let patterns = module
                    .verify()
                    .and_then(|_| Declared::read_all(module, functions));
                Node::free_all(&[module.into()]);
                patterns
            }
        }
    }
}

impl<'a> FromTerm<'a> for Source {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (module, functions): (Term, _) = call.decode(term)?;
        let patterns = if module.is_binary() {
            Patterns::Bytecode(call.decode::<&[u8]>(module)?.to_vec())
        } else {
            let Module(module) = call.decode(module)?;
            call.ensure_verified(module)?;
            Patterns::Module(module)
        };
        Ok(Self {
            patterns,
            functions,
        })
    }
}

impl<'a> IntoTerm<'a> for Bound {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            Bound::Op(op) => op.into_term(call),
            Bound::Value(value) => value.into_term(call),
            Bound::Values(values) => values.into_term(call),
            Bound::Type(ty) => ty.into_term(call),
            Bound::Types(types) => types.into_term(call),
            Bound::Attribute(attribute) => attribute.into_term(call),
        }
    }
}

/// A boolean or an attribute.
impl<'a> FromTerm<'a> for Datum {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        match term.decode() {
            Ok(truth) => Ok(Datum::Bool(truth)),
            Err(_) => call.decode(term).map(Datum::Attribute),
        }
    }
}
