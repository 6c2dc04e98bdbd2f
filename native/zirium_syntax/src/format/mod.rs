//! The grammar engine. A format is compiled once, and then serves to recognise an operation, to
//! lower it and to print it.

mod ambiguity;
mod assemble;
mod attempt;
mod check;
mod compile;
mod declared;
mod directive;
mod element;
mod embedded;
mod fields;
mod grammar;
mod header;
mod layout;
mod matcher;
mod parameter_layout;
mod parameters;
mod parts;
mod portable;
mod read_back;
mod repetition;
mod scanner;
mod slot;
mod spelling;
mod writer;

pub use ambiguity::Ambiguity;
pub use compile::Vocabulary;
pub use directive::Directive;
pub use element::{Argument as CustomArgument, Attribute, Custom, Format, Style};
pub use embedded::Lookahead;
pub use fields::{AttributeField, Constraint, Field, Fields};
pub use grammar::Grammar;
pub(crate) use layout::Spacing;
pub use layout::{Piece, View};
pub use matcher::{Capture, Mismatch, ReadCustom, Role};
pub(crate) use matcher::{Matcher, Site};
pub use parameter_layout::Chunk;
pub use parameters::{Manner, Parameter, ParameterFormat, Step, Verbatim};
pub(crate) use parts::{Argument, Body, Named, Parts, Problem, Text, entries};
pub use read_back::Sketch;
pub use repetition::Binding;
pub use scanner::FormatError;
pub use slot::{Arity, Slot};
pub use spelling::{Outline, Spelling};
pub(crate) use writer::{Statement, Writer};
