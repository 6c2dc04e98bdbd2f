//! Dialects that are defined at run time.
//!
//! IRDL is read into a [`schema`], which [`load`] checks and compiles before it registers
//! anything. Constraints are then verified here, never by upstream's IRDL verifier.

mod builtin;
mod cases;
mod check;
mod composite;
mod constraint;
mod directive;
mod element;
mod fields;
pub mod interfaces;
pub mod irdl;
mod model;
mod op;
mod registration;
pub mod schema;
mod values;

pub use constraint::{Item, Notation, Subject};
pub use directive::Directive;
pub use element::ElementModel;
pub(crate) use element::parameters_of;
pub use fields::{Field, Fields, Part};
pub use model::{ConstantOp, DialectModel};
pub use op::{Folded, OpModel, OpParser, OpPrinter, OpSyntax, ParsedOp, properties};
pub use registration::{load, problems};

use crate::{Diagnostic, Error, Location};

/// A mistake in a schema.
fn fault(location: Location, message: impl Into<String>) -> Error {
    let diagnostic = Diagnostic::error(location, message);
    Error::refused("invalid dialect schema", vec![diagnostic])
}

/// `'a', 'b'`, or `none`.
fn listing<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let quoted = names.into_iter().map(|name| format!("'{}'", name.as_ref()));
    let text = quoted.collect::<Vec<_>>().join(", ");
    if text.is_empty() { "none".into() } else { text }
}
