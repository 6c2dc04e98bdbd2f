use crate::atoms;
use crate::call::Call;
use crate::terms::IntoTerm;
use rustler::{Atom, Encoder, NifUnitEnum, Term};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, NifUnitEnum)]
pub enum HandleFault {
    Stale,
    /// From a context that was destroyed.
    Destroyed,
    /// From another context.
    Foreign,
    /// Lent to a callback, and used by another process or after it returned.
    Revoked,
    WrongKind,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Raises `Beaver.MLIR.HandleError`. The atom is the struct that was expected.
    #[error("bad handle: {0:?}")]
    Handle(HandleFault, Atom),
    /// Raises `ArgumentError`, with MLIR's diagnostics if it gave any.
    #[error(transparent)]
    Mlir(#[from] zirium_mlir::Error),
    /// Raises `ArgumentError`, showing the term that is not the thing named here.
    #[error("expected {0}")]
    Expected(&'static str),
    /// Raises `RuntimeError`: a fault of ours.
    #[error("{0}")]
    Internal(String),
    /// The call starts again on a worker, so it must have changed nothing.
    #[error("the call needs a worker")]
    NeedsWorker,
}

impl<'a> IntoTerm<'a> for Error {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        use zirium_mlir::Error::{Invalid, Refused};
        let (env, culprit) = (call.env, call.last_decoded.term(call.env));
        let detail = match self {
            Error::NeedsWorker => return atoms::zirium_defer().encode(env),
            Error::Handle(fault, kind) => (atoms::handle(), fault, kind, culprit).encode(env),
            Error::Expected(what) => (atoms::argument(), what, culprit).encode(env),
            Error::Internal(text) => (atoms::internal(), text).encode(env),
            Error::Mlir(Invalid(text)) => (atoms::refused(), text, Vec::<Term>::new()).encode(env),
            Error::Mlir(Refused {
                summary,
                diagnostics,
            }) => (atoms::refused(), summary, diagnostics).into_term(call),
        };
        (atoms::zirium_error(), detail).encode(env)
    }
}
