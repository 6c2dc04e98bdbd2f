//! A compiled format.

use super::directive::Directive;
use super::repetition::Repetition;
use super::slot::{Arity, Slot};
use super::spelling::Spelling;

/// How a captured attribute is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Literal,
    /// `@name`, stored as a symbol reference.
    Callee,
    /// `@name`, stored as a string.
    SymbolName,
    /// One of a few words, stored as a string or as its number.
    Keyword,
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
    /// Whether it is printed without what its constraint fixes.
    pub is_short: bool,
    /// Whether an enum is written as the `<...>` of its own format, in place of a keyword.
    pub is_stripped: bool,
    pub spelling: Spelling,
    /// One for each keyword, if it is stored as an integer.
    pub numbers: Vec<u64>,
    /// Set when a `:` after it may be the format's own. The bit says which way to try.
    pub(super) choice: Option<u8>,
}

impl Attribute {
    pub fn number_of(&self, keyword: &str) -> Option<u64> {
        let position = self.spelling.keywords.iter().position(|it| it == keyword);
        self.numbers.get(position?).copied()
    }

    pub fn keyword_of(&self, number: u64) -> Option<&str> {
        let position = self.numbers.iter().position(|&it| it == number);
        Some(&self.spelling.keywords[position?])
    }
}

/// `custom<Name>(...)` in a declared op's format. Its text is someone else's to read and write.
#[derive(Clone, Debug)]
pub struct Custom {
    pub name: String,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Copy, Debug)]
pub enum Argument {
    Operands(Slot, Arity),
    Types(Slot, Arity),
    Attribute(usize),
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
    /// `<{...}>`.
    Properties,
    Regions(usize, Arity),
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
    /// Each begins with a literal, and may come once, in any order.
    Clauses {
        clauses: Vec<Vec<Element>>,
        has_commas: bool,
    },
    Repetition(Repetition),
    /// The name of the one op that a region applies to arguments of these operands' types.
    Applied(usize, Vec<Slot>),
    Custom(usize),
    Directive(&'static Directive, Vec<String>),
}

#[derive(Clone, Debug)]
pub struct Format {
    pub(super) elements: Vec<Element>,
    pub(super) attributes: Vec<Attribute>,
    pub(super) customs: Vec<Custom>,
    pub(super) typed: Vec<Slot>,
    /// How many attributes have a `choice`.
    pub(super) choices: u8,
    /// Whether a `{` may open a region.
    pub(super) has_regions: bool,
    /// Whether `(a) -> b` can only be a `functional-type`, and so is left to another format.
    pub(super) lacks_functions: bool,
    /// Whether `<` and `>` are brackets, as opposed to operators.
    pub(super) has_angles: bool,
    /// Whether it must read back every op. One that uses only what the first release had may leave
    /// some to the generic form, as that release allowed.
    pub(super) is_strict: bool,
    /// Whether the op has constraints, which may fix the name of a type.
    pub(super) is_declared: bool,
}

impl Format {
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    pub fn customs(&self) -> &[Custom] {
        &self.customs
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
