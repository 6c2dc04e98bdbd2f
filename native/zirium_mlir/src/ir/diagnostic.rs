use crate::{Diagnostic, Error, Location, Severity};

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
