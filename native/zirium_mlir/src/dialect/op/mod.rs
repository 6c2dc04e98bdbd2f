//! The ops of a run-time dialect.

mod build;
mod hooks;
mod plain;
pub mod properties;
mod segments;
mod signature;
mod syntax;
mod traits;

pub use hooks::{OpParser, OpPrinter, ParsedOp};
pub(super) use signature::Signature;

use super::builtin;
use super::constraint::Program;
use super::schema::{OpShape, Trait};
use crate::rewrite::PatternSet;
use crate::{Attribute, Context, NamedAttribute, Node, Op, Value};
use plain::Plain;
use std::sync::OnceLock;

/// What one result of an op folds to.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Folded {
    Attribute(Attribute),
    Value(Value),
}

/// An op's own syntax, in place of the generic form.
pub trait OpSyntax: Send + Sync {
    /// Reads what follows the op's name into `op`, or reports an error to the parser.
    fn parse(&self, model: &OpModel, parser: OpParser, op: ParsedOp) -> bool;

    /// Prints the op from its name on. False, with nothing printed, asks for the generic form.
    fn print(&self, model: &OpModel, op: Op, printer: OpPrinter) -> bool;
}

type Verdict = Result<(), String>;
type Folder = dyn Fn(Op, &[Option<Attribute>]) -> Result<Vec<Folded>, String> + Send + Sync;

/// Of each kind of callback, only the first that is set counts.
pub struct OpModel {
    pub(super) name: String,
    pub(super) signature: Signature,
    plain: Option<Plain>,
    context: Context,
    /// A default with nested attributes of the dialect can be judged only after the load.
    defaults: OnceLock<Result<Vec<NamedAttribute>, String>>,
    verifier: OnceLock<Box<dyn Fn(Op) -> Verdict + Send + Sync>>,
    folder: OnceLock<Box<Folder>>,
    canonicalizer: OnceLock<Box<dyn Fn(PatternSet) + Send + Sync>>,
    syntax: OnceLock<Box<dyn OpSyntax>>,
}

impl OpModel {
    pub(super) fn new(context: Context, name: String, shape: &OpShape, program: Program) -> Self {
        Self {
            name,
            signature: Signature::new(context, shape, program),
            plain: Plain::of(shape),
            context,
            defaults: OnceLock::new(),
            verifier: OnceLock::new(),
            folder: OnceLock::new(),
            canonicalizer: OnceLock::new(),
            syntax: OnceLock::new(),
        }
    }

    pub fn shape(&self) -> &OpShape {
        &self.signature.shape
    }

    /// The verifier sees only ops whose constraints, traits and regions have passed.
    pub fn set_verifier(&self, verifier: impl Fn(Op) -> Verdict + Send + Sync + 'static) {
        self.verifier.get_or_init(|| Box::new(verifier));
    }

    /// The folder gets each operand's constant value, and declines with an empty list.
    pub fn set_folder(
        &self,
        folder: impl Fn(Op, &[Option<Attribute>]) -> Result<Vec<Folded>, String> + Send + Sync + 'static,
    ) {
        self.folder.get_or_init(|| Box::new(folder));
    }

    pub fn set_canonicalizer(&self, add_patterns: impl Fn(PatternSet) + Send + Sync + 'static) {
        self.canonicalizer.get_or_init(|| Box::new(add_patterns));
    }

    pub fn set_syntax(&self, syntax: impl OpSyntax + 'static) {
        self.syntax.get_or_init(|| Box::new(syntax));
    }

    fn fold(&self, op: Op, constants: &[Option<Attribute>]) -> Result<Vec<Folded>, String> {
        // MLIR takes for granted that a constant-like op folds.
        if self.shape().has(Trait::ConstantLike) {
            let value = self
                .constant_attribute()
                .and_then(|name| op.attribute_named(name));
            let value = value.unwrap_or_else(|| builtin::unit(self.context));
            return Ok(vec![Folded::Attribute(value)]);
        }
        let Some(folder) = self.folder.get() else {
            return Ok(Vec::new());
        };
        let folded = folder(op, constants)?;
        if !folded.is_empty() {
            check_folded(op, &folded)?;
        }
        Ok(folded)
    }

    /// The attribute that holds a constant-like op's value.
    fn constant_attribute(&self) -> Option<crate::Identifier> {
        match self.signature.attribute_names[..] {
            [only] => Some(only),
            ref names => names.iter().copied().find(|name| name.bytes() == b"value"),
        }
    }
}

fn check_folded(op: Op, folded: &[Folded]) -> Verdict {
    if folded.len() != op.result_count() {
        let (expected, found) = (op.result_count(), folded.len());
        return Err(format!("has {expected} result(s), but folded to {found}"));
    }
    for (index, (result, &folded)) in op.results().zip(folded).enumerate() {
        let Folded::Value(value) = folded else {
            continue;
        };
        if value.ty() != result.ty() {
            let (expected, found) = (result.ty(), value.ty());
            return Err(format!(
                "result #{index} has type '{expected}', but folded to a '{found}'"
            ));
        }
        if !is_visible(value, op) {
            return Err(format!(
                "result #{index} folded to a value that is not in scope at the op"
            ));
        }
    }
    Ok(())
}

fn is_visible(value: Value, op: Op) -> bool {
    let (value, user) = (Node::Value(value), Node::Op(op));
    let region = value
        .ancestry()
        .find(|node| matches!(node, Node::Region(_)));
    op.operands().any(|operand| Node::Value(operand) == value)
        || !user.contains(value) && region.is_some_and(|region| region.contains(user))
}
