//! The syntax of one operation.

use super::error::{Reason, Result};
use super::shape::Shape;
use crate::format::{Format, Grammar, Vocabulary};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// One way of writing an operation, as it was configured.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Spelling {
    Shape(Shape),
    Format(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub enum Definition {
    /// MLIR parses and prints it.
    Native,
    /// It comes with this bundled preset.
    Preset(String),
    /// One spelling, or alternatives.
    Configured(Vec<Spelling>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub name: String,
    pub definition: Definition,
    /// The attribute that names the callee, if it is a direct call.
    pub call_target: Option<String>,
    pub(crate) grammar: Option<Arc<Grammar>>,
}

pub(super) fn compile(
    name: &str,
    text: &str,
    vocabulary: Vocabulary,
    callee: &str,
) -> Result<Format> {
    Format::compile(text, vocabulary, callee).or_else(|error| {
        let message = format!("invalid format for `{name}`, {error}");
        let operation = name.to_owned();
        Reason::Format { operation, error }.refuse(message)
    })
}
