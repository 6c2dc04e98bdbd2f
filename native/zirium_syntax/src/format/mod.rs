//! The grammar engine. A format is compiled once, and then serves to recognise an operation, to
//! lower it and to print it.

mod check;
mod compile;
mod embedded;
mod fields;
mod layout;
mod matcher;
mod portable;
mod read_back;

pub use embedded::Lookahead;
pub use fields::{AttributeField, Constraint, Field, Fields};
pub(crate) use layout::Spacing;
pub use layout::{Piece, View};
pub use matcher::{Capture, Mismatch, Role};
pub(crate) use matcher::{Matcher, Site};

use crate::directives::Directive;
use crate::text::Cursor;

/// What a format may use.
#[derive(Clone, Copy)]
pub enum Vocabulary<'a> {
    /// The elements of a registry file.
    Registry,
    /// Those, optional groups and `custom<...>`: for shapes and bundled presets.
    Bundled,
    /// The names of an operation whose fields are declared.
    Declared(&'a Fields),
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("column {column}: {rule}")]
pub struct FormatError {
    /// From one, in characters.
    pub column: usize,
    pub rule: String,
}

/// A part of an operation that has types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Operands,
    /// One operand, or one declared group of them.
    Operand(usize),
    Results,
    Result(usize),
    /// The attribute with this index in the format.
    Attribute(usize),
}

impl Slot {
    pub fn is_operand(self) -> bool {
        matches!(self, Self::Operands | Self::Operand(_))
    }

    pub fn is_result(self) -> bool {
        matches!(self, Self::Results | Self::Result(_))
    }

    fn is_aggregate(self) -> bool {
        matches!(self, Self::Operands | Self::Results)
    }

    /// Whether the two have a value in common.
    pub fn overlaps(self, other: Self) -> bool {
        let same_side =
            (self.is_operand() && other.is_operand()) || (self.is_result() && other.is_result());
        self == other || (same_side && (self.is_aggregate() || other.is_aggregate()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    Single,
    Optional,
    Variadic,
}

/// How a captured attribute is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Literal,
    /// `@name`, stored as a symbol reference.
    Callee,
    /// `@name`, stored as a string.
    SymbolName,
    /// A unit attribute that anchors a group and has no text of its own.
    Flag,
    /// A function type, written as `function-signature`.
    Signature,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: String,
    pub style: Style,
    /// Whether a `type(...)` gives it its type.
    pub is_bound: bool,
    /// Set when a `:` after it may be the format's own. The bit says which way to try.
    choice: Option<u8>,
}

#[derive(Clone, Debug)]
pub(crate) enum Element {
    Literal(String),
    /// Asks the printer for a space here, or for none.
    Space(bool),
    Operands(Slot, Arity),
    Attribute(usize),
    Dictionary {
        keyword: bool,
    },
    /// One type for all these. Aggregates also take a list in parentheses.
    Type(Vec<Slot>),
    /// A bare list, with a type for each value.
    Types(Slot, Arity),
    FunctionType(Slot, Slot),
    Region(usize),
    Successors(usize, Arity),
    /// The arguments of a region's first block, in parentheses.
    Arguments(usize),
    /// The same followed by result types, which together make a function type attribute.
    Signature {
        attribute: usize,
        region: usize,
    },
    Optional {
        /// The element of `present` that decides whether it is printed.
        anchor: usize,
        present: Vec<Element>,
        absent: Vec<Element>,
    },
    Directive(&'static Directive, Vec<String>),
}

#[derive(Clone, Debug)]
pub struct Format {
    elements: Vec<Element>,
    attributes: Vec<Attribute>,
    typed: Vec<Slot>,
    /// How many attributes have a `choice`.
    choices: u8,
    /// Whether a `{` may open a region.
    has_regions: bool,
    /// Whether `<` and `>` are brackets, as opposed to operators.
    has_angles: bool,
}

impl Format {
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// Whether the text gives a type to any value of a slot.
    pub fn writes_type_of(&self, slot: Slot) -> bool {
        self.typed.iter().any(|typed| typed.overlaps(slot))
    }

    pub(crate) fn has_callee(&self) -> bool {
        let mut all = self.attributes.iter();
        all.any(|attribute| attribute.style == Style::Callee)
    }
}

/// An operation's formats, in the order in which they are tried.
#[derive(Clone, Debug)]
pub struct Grammar {
    pub formats: Vec<Format>,
    /// If set, captures are stored as properties, and so are dictionary entries of these names.
    pub(crate) properties: Option<Vec<String>>,
}

impl Grammar {
    pub fn new(formats: Vec<Format>) -> Self {
        Self {
            formats,
            properties: None,
        }
    }

    /// Reads what follows an operation's name, up to its location, with the first format that
    /// takes all of it. A mismatch is that of the format that came furthest.
    pub(crate) fn read<'a>(
        &'a self,
        cursor: &mut Cursor<'a>,
        site: &Site,
        captures: &mut Vec<Capture<'a>>,
    ) -> Result<&'a Format, Mismatch<'a>> {
        let mut furthest = Mismatch::default();
        for format in &self.formats {
            for choices in 0..1 << format.choices {
                captures.clear();
                let mut matcher = Matcher::new(format, *cursor, site, captures, choices, furthest);
                if matcher.operation().is_some() {
                    *cursor = matcher.cursor;
                    return Ok(format);
                }
                furthest = matcher.furthest;
            }
        }
        Err(furthest)
    }
}
