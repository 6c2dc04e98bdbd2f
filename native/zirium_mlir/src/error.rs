use crate::Diagnostic;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The caller asked for something that MLIR's preconditions forbid.
    #[error("{0}")]
    Invalid(String),
    /// MLIR refused, and said why.
    #[error("{summary}")]
    Refused {
        summary: String,
        diagnostics: Vec<Diagnostic>,
    },
}

impl Error {
    pub fn refused(summary: impl Into<String>, diagnostics: Vec<Diagnostic>) -> Self {
        Self::Refused {
            summary: summary.into(),
            diagnostics,
        }
    }
}

/// Returns an [`Error::Invalid`] with a formatted message.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::Error::Invalid(format!($($message)+)).into())
    };
}

/// Returns an [`Error::Invalid`] unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            $crate::refuse!($($message)+);
        }
    };
}
