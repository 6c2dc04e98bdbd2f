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
pub(super) use fold::is_visible;
pub(super) use segments::Sizes;
pub(super) use signature::{Signature, tuple};

use super::constraint::{Notation, Program};
use super::interfaces::table::{Canonicalize, VerifyOp};
use super::interfaces::{Lending, Methods, Patterns};
use super::schema::{AttributeSlot, OpShape};
use crate::ffi::PatternSet;
use crate::{Context, Location, NamedAttribute, Op, Severity};
use std::sync::OnceLock;

/// An op's own syntax, in place of the generic form.
pub trait OpSyntax: Send + Sync {
    /// Reads what follows the op's name into `op`, or reports an error to the parser.
    fn parse(&self, model: &OpModel, parser: OpParser, op: ParsedOp) -> bool;

    /// Prints the op from its name on. False, with nothing printed, asks for the generic form.
    fn print(&self, model: &OpModel, op: Op, printer: OpPrinter, default_dialect: &[u8]) -> bool;
}

type Verdict = Result<(), String>;

pub struct OpModel {
    pub(super) name: String,
    pub(super) signature: Signature,
    /// One for each attribute.
    notations: Vec<Notation>,
    is_plain: bool,
    context: Context,
    /// A default with nested attributes of the dialect can be judged only after the load.
    defaults: OnceLock<Result<Vec<NamedAttribute>, String>>,
    pub(super) methods: Methods,
    syntax: OnceLock<Box<dyn OpSyntax>>,
}

impl OpModel {
    pub(super) fn new(context: Context, name: String, shape: &OpShape, program: Program) -> Self {
        let notations = program.notations();
        Self {
            name,
            notations: shape
                .attributes
                .iter()
                .map(|it| notations[it.constraint].clone())
                .collect(),
            signature: Signature::new(context, shape, program),
            is_plain: plain::suits(shape),
            context,
            defaults: OnceLock::new(),
            methods: Methods::default(),
            syntax: OnceLock::new(),
        }
    }

    pub fn shape(&self) -> &OpShape {
        &self.signature.shape
    }

    pub fn attributes(&self) -> impl Iterator<Item = (&AttributeSlot, &Notation)> {
        self.shape().attributes.iter().zip(&self.notations)
    }

    fn notation(&self, attribute: &str) -> Option<&Notation> {
        self.attributes()
            .find(|it| it.0.name == attribute)
            .map(|it| it.1)
    }

    /// Only the first counts.
    pub fn set_syntax(&self, syntax: impl OpSyntax + 'static) {
        self.syntax.get_or_init(|| Box::new(syntax));
    }

    fn verify_by_callback(&self, op: Op) -> Verdict {
        let problem = self
            .methods
            .ask::<VerifyOp, _>((op,), Lending::default(), Ok, drop);
        problem.flatten().map_or(Ok(()), Err)
    }

    pub(super) fn add_patterns(&self, set: PatternSet) {
        let (context, name) = (self.context, &self.name);
        let report = |cause| {
            let message = format!("'{name}' has no canonicalization patterns: {cause}");
            Location::unknown(context).emit(Severity::Error, &message);
        };
        let arguments = (context, context.identifier(name.as_bytes()));
        let add = |Patterns(add)| add(set, context);
        self.methods
            .ask::<Canonicalize, _>(arguments, Lending::default(), add, report);
    }
}
