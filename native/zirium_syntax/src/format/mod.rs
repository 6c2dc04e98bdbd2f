//! The grammar engine. A format is compiled once, and then serves to recognise an operation, to
//! lower it and to print it.

mod assemble;
mod attempt;
mod check;
mod compile;
mod directive;
mod element;
mod embedded;
mod fields;
mod grammar;
mod header;
mod layout;
mod matcher;
mod parts;
mod portable;
mod read_back;
mod slot;
mod writer;

pub use compile::{FormatError, Vocabulary};
pub use directive::Directive;
pub use element::{Attribute, Format, Style};
pub use embedded::Lookahead;
pub use fields::{AttributeField, Constraint, Field, Fields};
pub use grammar::Grammar;
pub(crate) use layout::Spacing;
pub use layout::{Piece, View};
pub use matcher::{Capture, Mismatch, Role};
pub(crate) use matcher::{Matcher, Site};
pub(crate) use parts::{Argument, Body, Named, Parts, Problem, Text, entries};
pub use slot::{Arity, Slot};
pub(crate) use writer::{Statement, Writer};
