use crate::{Context, Diagnostic, Error, Location, Severity};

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

    /// Reports it again, to whoever listens now.
    pub fn emit(&self) {
        self.location.emit(self.severity, &self.message);
        self.notes.iter().for_each(Self::emit);
    }
}

impl Context {
    /// Gives the diagnostics of work that fails. Those of work that succeeds are passed on.
    pub fn capture_failure<T>(
        self,
        work: impl FnOnce() -> Option<T>,
    ) -> Result<T, Vec<Diagnostic>> {
        match self.capture(work) {
            (None, diagnostics) => Err(diagnostics),
            (Some(result), warnings) => {
                warnings.iter().for_each(Diagnostic::emit);
                Ok(result)
            }
        }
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
