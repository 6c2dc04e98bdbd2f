use super::{FromTerm, IntoTerm};
use crate::call::Call;
use crate::error::Result;
use rustler::env::SavedTerm;
use rustler::{OwnedEnv, Term};

/// A copy of a term that outlives the call it came in.
pub struct OwnedTerm {
    pub env: OwnedEnv,
    pub saved: SavedTerm,
}

impl OwnedTerm {
    pub fn new(term: Term) -> Self {
        let env = OwnedEnv::new();
        let saved = env.save(term);
        Self { env, saved }
    }
}

impl<'a> FromTerm<'a> for OwnedTerm {
    fn from_term(_: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        Ok(Self::new(term))
    }
}

impl<'a> IntoTerm<'a> for &OwnedTerm {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        self.env.run(|own| self.saved.load(own).in_env(call.env))
    }
}
