//! Connects an op's model to MLIR.

use super::traits::passes;
use super::{Folded, OpModel, OpParser, OpPrinter, ParsedOp, properties};
use crate::dialect::interfaces::{calls, inlining};
use crate::dialect::schema::{Named, Trait};
use crate::ffi::op_model::{OpDeclaration, OpHooks};
use crate::{Attribute, NamedAttribute, Op, OpName};
use std::sync::Arc;

/// Upstream verifies these once the ops inside have passed.
const NEED_REGIONS: [Trait; 2] = [Trait::IsolatedFromAbove, Trait::SymbolTable];

impl OpName {
    /// `None` unless the op was loaded from a schema.
    pub fn model(self) -> Option<&'static OpModel> {
        self.hooks()
    }
}

impl OpModel {
    pub(in crate::dialect) fn register(self: &Arc<Self>, dialect: &str) {
        let shape = self.shape();
        let declared = Trait::NAMES.iter().map(|it| it.0);
        // PDL creates an op without result types only if it has one of these.
        let implied = match shape.results.as_slice() {
            [] => Some(Trait::ZeroResults),
            all if all.iter().all(|it| it.count.allows(0)) => Some(Trait::VariadicResults),
            _ => None,
        };
        let declaration = OpDeclaration {
            dialect,
            name: &self.name,
            attributes: self.signature.inherent_names().collect(),
            traits: declared
                .filter(|&it| shape.has(it))
                .chain(implied)
                .collect(),
            reads_properties: shape.reads_properties,
        };
        declaration.register(self.context, self);
        let name = self
            .context
            .registered_op(&self.name)
            .expect("it was just registered");
        inlining::prepare(name).expect("a run-time dialect has no C++");
        if !shape.symbol_uses.is_empty() {
            calls::use_symbols(name);
        }
    }
}

impl OpHooks for OpModel {
    fn verify(&self, op: Op) -> bool {
        let mut traits = self
            .shape()
            .traits
            .iter()
            .filter(|it| !NEED_REGIONS.contains(it));
        passes(op, self.check(op)) && traits.all(|&it| op.verify_trait(it))
    }

    fn verify_regions(&self, op: Op) -> bool {
        let holds = |it: &Trait| !self.shape().has(*it) || op.verify_trait(*it);
        NEED_REGIONS.iter().all(holds)
            && self.methods.verify(op)
            && passes(op, self.verify_by_callback(op))
    }

    fn fold(&self, op: Op, constants: &[Option<Attribute>]) -> Vec<Folded> {
        self.fold(op, constants)
    }

    fn print(&self, op: Op, printer: OpPrinter, default_dialect: &[u8]) -> bool {
        self.syntax
            .get()
            .is_some_and(|it| it.print(self, op, printer, default_dialect))
    }

    fn add_defaults(&self, append: impl Fn(&[NamedAttribute])) {
        append(self.defaults());
        if self.shape().reads_properties {
            append(properties::marker(self.context).as_slice());
        }
    }

    fn no_properties_follow(&self) {
        properties::note_plain_op(self);
    }

    fn accept_properties(&self, value: Attribute) -> Result<(), String> {
        properties::accept(self, value)
    }

    fn parse(&self, parser: OpParser, op: ParsedOp) -> bool {
        let Some(syntax) = self.syntax.get() else {
            parser.refuse_op(&format!(
                "has no custom syntax, so write its generic form: \"{}\"(...) : (...) -> (...)",
                self.name
            ));
            return false;
        };
        let parsed = syntax.parse(self, parser, op);
        if parsed {
            properties::note_plain_op(self);
        }
        parsed
    }
}
