//! The ops of a run-time dialect.

mod build;
mod fold;
mod hooks;
mod plain;
pub mod properties;
mod segments;
mod signature;
mod syntax;
mod traits;

pub use crate::ffi::assembly::{OpParser, OpPrinter, ParsedOp};
pub use crate::ffi::op_model::Folded;
pub(super) use signature::Signature;

use super::constraint::Program;
use super::schema::OpShape;
use crate::ffi::PatternSet;
use crate::{Attribute, Context, NamedAttribute, Op};
use std::sync::OnceLock;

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
    is_plain: bool,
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
            is_plain: plain::suits(shape),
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

    pub(super) fn add_patterns(&self, set: PatternSet) {
        if let Some(add_patterns) = self.canonicalizer.get() {
            add_patterns(set);
        }
    }
}
