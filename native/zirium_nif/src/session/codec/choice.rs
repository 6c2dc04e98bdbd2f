//! Atoms that name a variant.

use super::{FromTerm, IntoTerm};
use crate::session::Call;
use crate::terms::{Error, Result};
use rustler::{Atom, Term};
use zirium_mlir::dialect::schema::Named;
use zirium_mlir::refuse;

/// The variant that an atom names.
pub struct Choice<T>(pub T);

/// An atom's text.
pub struct Tag(pub String);

impl<'a> FromTerm<'a> for Tag {
    fn from_term(_: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        term.atom_to_string()
            .map(Self)
            .map_err(|_| Error::expected("an atom"))
    }
}

impl<T: Named> Choice<T> {
    pub fn named(name: &str) -> Result<T> {
        let Some(variant) = T::named(name) else {
            let names: Vec<_> = T::NAMES.iter().map(|it| format!(":{}", it.1)).collect();
            refuse!("expected one of {}, got: :{name}", names.join(", "));
        };
        Ok(variant)
    }
}

impl<'a, T: Named> FromTerm<'a> for Choice<T> {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        Self::named(&call.decode::<Tag>(term)?.0).map(Self)
    }
}

impl<'a, T: Named> IntoTerm<'a> for Choice<T> {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let atom = Atom::from_str(call.env, self.0.name());
        atom.expect("a variant's name fits in an atom")
            .into_term(call)
    }
}
