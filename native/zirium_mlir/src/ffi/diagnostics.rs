//! Emitting diagnostics, and listening to them.

use super::*;
use std::ffi::c_void;
use std::io::Write;
use std::ptr::null_mut;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Severity {
    Note,
    Warning,
    Error,
    Remark,
}

const SEVERITIES: [(Severity, MlirDiagnosticSeverity); 4] = [
    (Severity::Note, MlirDiagnosticSeverity_MlirDiagnosticNote),
    (
        Severity::Warning,
        MlirDiagnosticSeverity_MlirDiagnosticWarning,
    ),
    (Severity::Error, MlirDiagnosticSeverity_MlirDiagnosticError),
    (
        Severity::Remark,
        MlirDiagnosticSeverity_MlirDiagnosticRemark,
    ),
];

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub location: Location,
    pub message: String,
    pub notes: Vec<Diagnostic>,
}

impl Diagnostic {
    fn print(&self) {
        let severity = format!("{:?}", self.severity).to_lowercase();
        let line = format!("{}: {severity}: {}\n", self.location, self.message);
        // There is nowhere else to say that this failed.
        _ = std::io::stderr().write_all(line.as_bytes());
        self.notes.iter().for_each(Self::print);
    }
}

impl IntoRust<Diagnostic> for MlirDiagnostic {
    unsafe fn rust(self) -> Diagnostic {
        // SAFETY: the caller vouches for the diagnostic, and each note's index is in range.
        unsafe {
            let severity = mlirDiagnosticGetSeverity(self);
            let known = SEVERITIES.iter().find(|it| it.1 == severity);
            Diagnostic {
                severity: known.map_or(Severity::Error, |it| it.0),
                location: mlirDiagnosticGetLocation(self).rust(),
                message: text::printed(self, mlirDiagnosticPrint),
                notes: (0..mlirDiagnosticGetNumNotes(self))
                    .map(|index| mlirDiagnosticGetNote(self, index).rust())
                    .collect(),
            }
        }
    }
}

impl Location {
    /// Reports to the innermost `capture`, or to standard error outside any.
    pub fn emit(self, severity: Severity, message: &str) {
        let known = SEVERITIES.iter().find(|it| it.0 == severity);
        let severity = known.expect("every severity is listed").1;
        // SAFETY: the location is live, and MLIR copies the message.
        unsafe { zirium_emit(self.c(), severity, message.c()) }
    }
}

type Found = parking_lot::Mutex<Vec<Diagnostic>>;

struct Attached(Context, MlirDiagnosticHandlerID);

impl Drop for Attached {
    fn drop(&mut self) {
        // SAFETY: the context is live.
        unsafe { mlirContextDetachDiagnosticHandler(self.0.c(), self.1) }
    }
}

impl Context {
    /// Has what no `capture` takes go to standard error. MLIR itself does that for errors alone.
    pub(crate) fn print_uncaptured(self) {
        unsafe extern "C" fn print(it: MlirDiagnostic, _: *mut c_void) -> MlirLogicalResult {
            // SAFETY: the diagnostic lasts for this call.
            callback::contain(|| unsafe { it.rust() }.print());
            MlirLogicalResult { value: 1 }
        }
        // SAFETY: the context is live, and the handler has no data.
        unsafe { mlirContextAttachDiagnosticHandler(self.c(), Some(print), null_mut(), None) };
    }

    /// Runs `work` and keeps the diagnostics it causes from any outer capture.
    pub fn capture<R>(self, work: impl FnOnce() -> R) -> (R, Vec<Diagnostic>) {
        unsafe extern "C" fn keep(it: MlirDiagnostic, found: *mut c_void) -> MlirLogicalResult {
            // SAFETY: `found` is the list below, and the diagnostic lasts for this call.
            callback::contain(|| unsafe { (*found.cast::<Found>()).lock().push(it.rust()) });
            MlirLogicalResult { value: 1 }
        }
        let found = Found::default();
        let list = std::ptr::from_ref(&found).cast_mut().cast();
        // SAFETY: the handler is detached before the list goes, also on a panic.
        let id = unsafe { mlirContextAttachDiagnosticHandler(self.c(), Some(keep), list, None) };
        let attached = Attached(self, id);
        let result = work();
        drop(attached);
        (result, found.into_inner())
    }
}
