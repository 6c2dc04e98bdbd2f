use super::{Call, IntoTerm};
use crate::terms::{OwnedTerm, atoms};
use rustler::{Encoder, Term};
use std::time::Duration;

rustler::atoms! { timeout, noproc, cancelled, reentered, invalid_ir, unreachable }

/// Why a callback gave no answer. Its `Display` suits a diagnostic.
#[derive(thiserror::Error)]
pub enum Failure {
    /// It raised, threw, exited or returned an error. The term is kept intact.
    #[error("{text}")]
    Raised { term: OwnedTerm, text: String },
    #[error("the callback did not return within {} ms", .0.as_millis())]
    Timeout(Duration),
    #[error("the callback's process is not alive")]
    HostDown,
    #[error("the caller died")]
    Cancelled,
    #[error("the run passed its time limit of {} ms", .0.as_millis())]
    TimeLimit(Duration),
    #[error("the callback cannot be re-entered while it runs")]
    Reentered,
    /// It returned, and left the IR in a state that MLIR cannot go on from.
    #[error("{0}")]
    Unsound(String),
    #[error("callbacks cannot run on this thread")]
    Unreachable,
}

impl std::fmt::Debug for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, formatter)
    }
}

/// The term that the host gave, or `{:error, reason}`.
impl<'a> IntoTerm<'a> for Failure {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let reason = match self {
            Failure::Raised { term, .. } => return term.encode(call.env),
            Failure::Timeout(_) | Failure::TimeLimit(_) => timeout().into_term(call),
            Failure::HostDown => noproc().into_term(call),
            Failure::Cancelled => cancelled().into_term(call),
            Failure::Reentered => reentered().into_term(call),
            Failure::Unsound(text) => (invalid_ir(), text).into_term(call),
            Failure::Unreachable => unreachable().into_term(call),
        };
        (atoms::error(), reason).into_term(call)
    }
}
