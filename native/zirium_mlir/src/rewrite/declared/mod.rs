//! Declarative patterns, written as ops of the `pdl` dialect.
//!
//! They are interpreted here and not by MLIR, whose matcher runs guards before the structure has
//! matched, does not say why a pattern failed, and changes the IR without a check.

mod expression;
mod matching;
mod read;
mod regions;
mod rewriting;

pub use expression::Datum;
pub(crate) use rewriting::{Setting, Unconverted};

use super::{Match, Oversight, PatternSet, Reply};
use crate::{Attribute, Identifier, Op, OpName, Result, Type, Value};
use expression::Expression;
use std::fmt;

/// An index into a pattern's variables.
type Slot = usize;

/// What a variable stands for in one match.
#[derive(Clone, PartialEq, Debug)]
pub enum Bound {
    Op(Op),
    Value(Value),
    Values(Vec<Value>),
    Type(Type),
    Types(Vec<Type>),
    Attribute(Attribute),
}

/// Calls the function of this number. `None` is no answer, which is no match.
pub type Functions =
    std::rc::Rc<dyn Fn(usize, Vec<Bound>) -> std::result::Result<Option<Datum>, Miss>>;

/// An op to match, or to create.
struct Shape {
    name: Option<OpName>,
    operands: Vec<Slot>,
    attributes: Vec<(Identifier, Slot)>,
    types: Vec<Slot>,
    /// The matched op whose regions a new one takes.
    regions_of: Option<Slot>,
}

enum Variable {
    /// A value or a range of them, perhaps of this type or these types.
    Operand {
        ty: Option<Slot>,
        is_range: bool,
    },
    Type {
        is_range: bool,
    },
    Attribute {
        ty: Option<Slot>,
    },
    Constant(Bound),
    Op(Shape),
    Result {
        op: Slot,
        index: usize,
    },
    /// All of an op's results, or one group of them.
    Results {
        op: Slot,
        group: Option<usize>,
        is_range: bool,
    },
    Range {
        parts: Vec<Slot>,
        of_types: bool,
    },
    Computed,
}

/// What is worked out once the structure has matched, and before anything changes.
struct Calculation {
    /// As the pattern's author wrote it.
    text: String,
    expression: Expression,
    purpose: Purpose,
}

enum Purpose {
    Guard,
    Type(Slot),
    Attribute { into: Slot, ty: Option<Slot> },
}

enum Removal {
    Erase(Slot),
    Replace(Slot, Vec<Slot>),
}

impl Removal {
    fn op(&self) -> Slot {
        let (Self::Erase(op) | Self::Replace(op, _)) = *self;
        op
    }

    fn replacements(&self) -> &[Slot] {
        match self {
            Self::Erase(_) => &[],
            Self::Replace(_, replacements) => replacements,
        }
    }
}

pub struct Declared {
    pub name: Identifier,
    pub benefit: u32,
    variables: Vec<Variable>,
    root: Slot,
    /// The variables from here on are those of the rewrite.
    rewrite: Slot,
    matched_ops: Vec<Slot>,
    /// The matched variables that the rewrite uses.
    inputs: Vec<Slot>,
    calculations: Vec<Calculation>,
    removals: Vec<Removal>,
    functions: Option<Functions>,
}

/// Why a pattern did not rewrite. Most cost nothing to make, since most are never shown.
#[derive(Clone, Debug)]
pub enum Miss {
    /// What is wrong with this op's operands or results.
    Part(OpName, &'static str),
    Operand(OpName, usize, Option<OpName>),
    Attribute(OpName, Identifier, &'static str),
    Said(String),
    /// A function raised.
    Raised(String),
    /// The run cannot go on.
    Broke(String),
}

impl From<crate::Error> for Miss {
    fn from(error: crate::Error) -> Self {
        let (summary, diagnostics) = error.into_parts();
        let details = diagnostics
            .into_iter()
            .map(|it| format!(": {}", it.message));
        Self::Broke(summary + &details.collect::<String>())
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Part(op, problem) => write!(out, "'{op}' {problem}"),
            Self::Operand(op, index, Some(maker)) => {
                write!(
                    out,
                    "operand {index} of '{op}' is not the result of '{maker}'"
                )
            }
            Self::Operand(op, index, None) => write!(out, "operand {index} of '{op}' differs"),
            Self::Attribute(op, name, problem) => {
                write!(out, "attribute \"{}\" of '{op}' {problem}", name.text())
            }
            Self::Said(text) | Self::Raised(text) | Self::Broke(text) => out.write_str(text),
        }
    }
}

impl Declared {
    /// `None` if the pattern is for any op.
    pub fn root_name(&self) -> Option<OpName> {
        self.shape(self.root).name
    }

    pub(crate) fn matches_root_alone(&self) -> bool {
        self.matched_ops.len() == 1
    }

    fn shape(&self, slot: Slot) -> &Shape {
        match &self.variables[slot] {
            Variable::Op(shape) => shape,
            _ => unreachable!("only `pdl.operation` gives an op"),
        }
    }

    fn is_range(&self, slot: Slot) -> bool {
        match self.variables[slot] {
            Variable::Operand { is_range, .. }
            | Variable::Type { is_range }
            | Variable::Results { is_range, .. } => is_range,
            Variable::Range { .. } | Variable::Constant(Bound::Types(_)) => true,
            _ => false,
        }
    }
}

impl PatternSet {
    /// Adds a pattern for the greedy driver.
    pub fn add_declared(self, pattern: Declared, oversight: &Oversight) -> Result<()> {
        let (name, oversight) = (pattern.name, oversight.clone());
        let (root, benefit) = (pattern.root_name(), pattern.benefit);
        self.add(root, benefit, name, move |found: &Match| {
            oversight.attempt(name, found, |mut editor| {
                let reply = match pattern.apply(found.op, &mut editor, &Unconverted(None)) {
                    Ok(()) => Reply::Rewrote,
                    Err(miss) => Reply::Missed(miss),
                };
                (editor, reply)
            })
        })
    }
}
