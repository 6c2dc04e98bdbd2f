//! The format that a schema itself gives an op. Slang attaches its own, once it has loaded.

use super::{Formats, OpModel};
use crate::dialect::Item;
use crate::dialect::interfaces::table::{ImplicitTerminator, InnerDialect};
use crate::dialect::interfaces::{Implemented, Interface, Owner};
use crate::dialect::schema::{Count, Slot, Trait};
use zirium_syntax::format::{Arity, AttributeField, Field, Fields, Format, Grammar, Vocabulary};

impl OpModel {
    pub(in crate::dialect) fn adopt_format(&self) -> Result<(), String> {
        let Some(text) = &self.shape().format else {
            return Ok(());
        };
        if self.name.contains('-') {
            return Err("has a format, but MLIR reads a name with a dash only in quotes".into());
        }
        let fields = self.fields();
        let format = Format::compile(text, Vocabulary::Declared(&fields), "callee")
            .map_err(|error| format!("has an invalid format, {error}"))?;
        if let Some(custom) = format.customs().first() {
            let name = &custom.name;
            return Err(format!("has custom<{name}>, whose code no schema holds"));
        }
        let grammar = Grammar::new(vec![format]);
        if let Some(it) = grammar.ambiguity(&fields).filter(|it| it.is_error) {
            return Err(format!("has an ambiguous format: {}", it.explanation));
        }
        self.set_syntax(Formats(grammar));
        Ok(())
    }

    /// Gives a registered op the interfaces that its format relies on.
    pub(in crate::dialect) fn state_interfaces(&self) -> crate::Result<()> {
        let (context, shape) = (self.context, self.shape());
        let give = |it: Implemented| it.give_to(Owner::Op(context.op_name(&self.name)?));
        if let Some(name) = &shape.implicit_terminator {
            let terminator = context.op_name(name)?;
            give(Implemented::stating::<ImplicitTerminator>(
                Interface::Terminated,
                terminator,
            ))?;
        }
        if let Some(dialect) = shape.default_dialect.clone() {
            give(Implemented::stating::<InnerDialect>(
                Interface::DefaultDialect,
                dialect,
            ))?;
        }
        Ok(())
    }

    fn fields(&self) -> Fields {
        let (shape, program) = (self.shape(), &self.signature.program);
        let field = |slot: &Slot| Field {
            name: slot.name.clone(),
            arity: arity(slot.count),
            is_mixed: slot.count == Count::Mixed,
            constraint: slot.constraint,
        };
        let group = |name: &String, is_variadic| match is_variadic {
            true => (name.clone(), Arity::Variadic),
            false => (name.clone(), Arity::Single),
        };
        let spellings = program.spellings();
        let attributes = self.attributes().map(|(slot, notation)| AttributeField {
            name: slot.name.clone(),
            is_optional: slot.optional,
            is_unit: notation.lists == 0 && matches!(notation.item, Item::Unit),
            is_short: true,
            spelling: spellings[slot.constraint].clone(),
            constraint: slot.constraint,
        });
        let (regions, successors) = (shape.regions.iter(), shape.successors.iter());
        Fields {
            constraints: program.inferences(),
            operands: shape.operands.iter().map(field).collect(),
            results: shape.results.iter().map(field).collect(),
            attributes: attributes.collect(),
            regions: regions.map(|it| group(&it.name, it.variadic)).collect(),
            successors: successors.map(|it| group(&it.name, it.variadic)).collect(),
            has_one_type: shape.has(Trait::SameOperandsAndResultType),
            is_constant: shape.has(Trait::ConstantLike),
            computes_results: false,
            // A schema has one format, so there is no other to leave a function type to.
            lacks_functions: false,
            has_implicit_terminator: shape.implicit_terminator.is_some(),
        }
    }
}

pub(super) fn arity(count: Count) -> Arity {
    match count {
        Count::Single => Arity::Single,
        Count::Optional => Arity::Optional,
        Count::Variadic | Count::Mixed => Arity::Variadic,
    }
}
