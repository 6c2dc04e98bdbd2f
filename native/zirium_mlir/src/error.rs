use crate::Diagnostic;

pub type Result<T> = std::result::Result<T, Error>;

/// It is one word, so that a result that holds none stays in registers.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{}", .0.summary)]
pub struct Error(Box<Refusal>);

#[derive(Debug, Clone)]
struct Refusal {
    summary: String,
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// The caller asked for something that MLIR's preconditions forbid.
    #[cold]
    pub fn invalid(problem: impl ToString) -> Self {
        Self::refused(problem.to_string(), Vec::new())
    }

    /// MLIR refused, and said why.
    #[cold]
    pub fn refused(summary: impl Into<String>, diagnostics: Vec<Diagnostic>) -> Self {
        Self(Box::new(Refusal {
            summary: summary.into(),
            diagnostics,
        }))
    }

    pub fn diagnostics_mut(&mut self) -> &mut Vec<Diagnostic> {
        &mut self.0.diagnostics
    }

    /// The summary and the diagnostics.
    pub fn into_parts(self) -> (String, Vec<Diagnostic>) {
        (self.0.summary, self.0.diagnostics)
    }
}

/// Returns an [`Error::invalid`] with a formatted message.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::Error::invalid(format_args!($($message)+)).into())
    };
}

/// Returns an [`Error::invalid`] unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            $crate::refuse!($($message)+);
        }
    };
}
