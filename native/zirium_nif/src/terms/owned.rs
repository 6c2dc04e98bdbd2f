use rustler::env::SavedTerm;
use rustler::{Encoder, Env, OwnedEnv, Term};

/// A copy of a term that outlives the call it came in.
pub struct OwnedTerm {
    pub env: OwnedEnv,
    pub saved: SavedTerm,
}

impl OwnedTerm {
    pub fn new(term: impl Encoder) -> Self {
        let env = OwnedEnv::new();
        let saved = env.save(term);
        Self { env, saved }
    }
}

impl Encoder for OwnedTerm {
    fn encode<'a>(&self, env: Env<'a>) -> Term<'a> {
        self.env.run(|own| self.saved.load(own).in_env(env))
    }
}
