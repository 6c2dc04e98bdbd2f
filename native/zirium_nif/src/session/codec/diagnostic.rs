//! Diagnostics and errors.

use super::{FromTerm, IntoTerm, Plain};
use crate::session::Call;
use crate::terms::{Error, Fault, Result, atoms, unsettled};
use rustler::{Encoder, NifUnitEnum, Term};
use zirium_mlir::{Diagnostic, Severity};

#[derive(NifUnitEnum)]
enum Level {
    Error,
    Warning,
    Note,
    Remark,
}

impl<'a> FromTerm<'a> for Severity {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        Ok(match call.decode::<Plain<Level>>(term)?.0 {
            Level::Error => Severity::Error,
            Level::Warning => Severity::Warning,
            Level::Note => Severity::Note,
            Level::Remark => Severity::Remark,
        })
    }
}

impl<'a> FromTerm<'a> for Diagnostic {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (severity, location, message, notes) = call.decode(term)?;
        let notes: Vec<(Severity, _, String, ())> = notes;
        let note = |(severity, location, message, ())| Self::new(severity, location, message);
        let notes = notes.into_iter().map(note).collect();
        Ok(Self {
            severity,
            location,
            message,
            notes,
        })
    }
}

/// `{severity, location, message, notes}`.
impl<'a> IntoTerm<'a> for Diagnostic {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let level = match self.severity {
            Severity::Error => Level::Error,
            Severity::Warning => Level::Warning,
            Severity::Note => Level::Note,
            Severity::Remark => Level::Remark,
        };
        (Plain(level), self.location, self.message, self.notes).into_term(call)
    }
}

impl<'a> IntoTerm<'a> for Error {
    #[cold]
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let (env, culprit) = (call.env, call.last_decoded.term(call.env));
        let detail = match self.into_fault() {
            Fault::Handle(fault, kind) => (atoms::handle(), fault, kind, culprit).encode(env),
            Fault::Expected(what) => (atoms::argument(), what, culprit).encode(env),
            Fault::Mlir(refusal) => {
                let (summary, diagnostics) = refusal.into_parts();
                (atoms::refused(), summary, diagnostics).into_term(call)
            }
            ours => (atoms::internal(), ours.to_string()).encode(env),
        };
        unsettled(env, atoms::error(), detail)
    }
}
