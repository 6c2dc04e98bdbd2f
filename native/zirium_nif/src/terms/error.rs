use super::atoms;
use rustler::{Atom, Encoder, Env, NifUnitEnum, Term};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Copy, Debug, NifUnitEnum)]
pub enum HandleFault {
    Stale,
    /// Stale, because MLIR has run over it and does not say what it erased.
    Untracked,
    /// From a context that was destroyed.
    Destroyed,
    /// From another context.
    Foreign,
    /// Lent to a callback, and used by another process or after it returned.
    Revoked,
    WrongKind,
}

/// It is one word, so that a result that holds none stays in registers.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct Error(Box<Fault>);

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("bad handle: {0:?}")]
    Handle(HandleFault, Atom),
    #[error(transparent)]
    Mlir(zirium_mlir::Error),
    #[error("expected {0}")]
    Expected(&'static str),
    #[error("{0}")]
    Internal(String),
    #[error("the call needs a worker")]
    NeedsWorker,
}

impl Error {
    /// Raises `Beaver.MLIR.HandleError`. The atom is the struct that was expected.
    #[cold]
    pub fn handle(fault: HandleFault, kind: Atom) -> Self {
        Self(Box::new(Fault::Handle(fault, kind)))
    }

    /// Raises `ArgumentError`, showing the term that is not the thing named here.
    #[cold]
    pub fn expected(what: &'static str) -> Self {
        Self(Box::new(Fault::Expected(what)))
    }

    /// Raises `RuntimeError`: a fault of ours.
    #[cold]
    pub fn internal(text: String) -> Self {
        Self(Box::new(Fault::Internal(text)))
    }

    /// The call starts again on a worker, so it must have changed nothing.
    #[cold]
    pub fn needs_worker() -> Self {
        Self(Box::new(Fault::NeedsWorker))
    }

    pub fn is_call_for_worker(&self) -> bool {
        matches!(*self.0, Fault::NeedsWorker)
    }

    pub fn into_fault(self) -> Fault {
        *self.0
    }

    /// MLIR's refusal, for the caller to make a result of. Any other error is passed on.
    pub fn into_refusal(self) -> Result<zirium_mlir::Error> {
        match *self.0 {
            Fault::Mlir(refusal) => Ok(refusal),
            _ => Err(self),
        }
    }
}

/// Raises `ArgumentError`, with MLIR's diagnostics if it gave any.
impl From<zirium_mlir::Error> for Error {
    #[cold]
    fn from(refusal: zirium_mlir::Error) -> Self {
        Self(Box::new(Fault::Mlir(refusal)))
    }
}

/// What a NIF gives in place of its result: `Zirium.Runtime.Bridge.settle/1` takes it from there.
pub fn unsettled<'a>(env: Env<'a>, tag: Atom, detail: impl Encoder) -> Term<'a> {
    (atoms::zirium_unsettled(), (tag, detail)).encode(env)
}
