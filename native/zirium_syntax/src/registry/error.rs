//! What can be wrong with a registry.

use crate::format::FormatError;

/// What kind of mistake a registry has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// A file or resource could not be read.
    Io,
    Invalid,
    Format {
        operation: String,
        error: FormatError,
    },
    Conflict,
    Import,
    Limit,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}{}", describe_chain(.chain))]
pub struct Error {
    pub reason: Reason,
    pub message: String,
    /// The files from the root down to the one at fault.
    pub chain: Vec<String>,
}

fn describe_chain(chain: &[String]) -> String {
    match chain {
        [] => String::new(),
        [file] => format!(" (in {file})"),
        _ => format!(" (import chain: {})", chain.join(" -> ")),
    }
}

pub type Result<T> = std::result::Result<T, Error>;

impl Reason {
    pub(super) fn refuse<T>(self, message: impl Into<String>) -> Result<T> {
        Err(Error {
            reason: self,
            message: message.into(),
            chain: Vec::new(),
        })
    }
}
