use crate::ffi::{Closure, Slice};
use crate::{Context, Error, Location};
use parking_lot::Mutex;

/// In the order of `mlir::DiagnosticSeverity`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(C)]
pub enum Severity {
    Note,
    Warning,
    Error,
    Remark,
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub location: Location,
    pub message: String,
    pub notes: Vec<Diagnostic>,
}

#[repr(C)]
struct Report<'a> {
    location: Location,
    message: Slice<'a, u8>,
    severity: Severity,
    is_note: bool,
}

by_value!(Severity);

impl Diagnostic {
    pub fn new(severity: Severity, location: Location, message: impl Into<String>) -> Self {
        Self {
            severity,
            location,
            message: message.into(),
            notes: Vec::new(),
        }
    }

    pub fn error(location: Location, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, location, message)
    }

    pub fn with_note(mut self, location: Location, message: impl Into<String>) -> Self {
        self.notes
            .push(Self::new(Severity::Note, location, message));
        self
    }
}

impl Error {
    /// The error as diagnostics. One that has no place of its own is put at `location`.
    pub fn into_diagnostics(self, location: Location) -> Vec<Diagnostic> {
        match self.into_parts() {
            (summary, none) if none.is_empty() => vec![Diagnostic::error(location, summary)],
            (_, diagnostics) => diagnostics,
        }
    }
}

impl Location {
    shim! {
        /// Reports to the innermost `capture`, or to standard error outside any.
        pub fn emit(self, severity: Severity, message: &str) = zirium_emit;
    }
}

struct Attached(Context, u64);

impl Drop for Attached {
    fn drop(&mut self) {
        self.0.detach_handler(self.1);
    }
}

impl Context {
    shim! {
        fn attach_handler(self, report: &Closure<'_, Report<'_>>) -> u64
            = zirium_diagnostics_attach;
    }

    c_api! {
        fn detach_handler(self, id: u64) = mlirContextDetachDiagnosticHandler;
    }

    /// Runs `work` and keeps the diagnostics it causes from any outer capture.
    pub fn capture<R>(self, work: impl FnOnce() -> R) -> (R, Vec<Diagnostic>) {
        let found = Mutex::new(Vec::<Diagnostic>::new());
        let result = {
            let collect = Closure::shared(|report: &Report<'_>| {
                let message = report.message.to_text();
                let diagnostic = Diagnostic::new(report.severity, report.location, message);
                let mut found = found.lock();
                match found.last_mut() {
                    Some(last) if report.is_note => last.notes.push(diagnostic),
                    _ => found.push(diagnostic),
                }
            });
            let _attached = Attached(self, self.attach_handler(&collect));
            work()
        };
        (result, found.into_inner())
    }
}
