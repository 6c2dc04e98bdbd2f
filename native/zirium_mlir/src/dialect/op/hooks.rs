//! Connects an op's model to MLIR.

use super::traits::{SymbolTables, passes};
use super::{Folded, OpModel, properties};
use crate::dialect::schema::{Named, Trait};
use crate::ffi::{Closure, Kept, Sink, Slice};
use crate::{Attribute, Context, NamedAttribute, Op, OpName, Value};
use std::sync::Arc;

entity!(
    /// `OpAsmParser`, just after an op's name.
    pub OpParser
);
entity!(
    /// `OperationState`: the op that a parser is filling in.
    pub ParsedOp
);
entity!(
    /// `OpAsmPrinter`.
    pub OpPrinter
);

#[repr(C)]
struct FoldResult(Option<Attribute>, Option<Value>);

#[repr(C)]
struct Fold<'a> {
    op: Op,
    constants: Slice<'a, Option<Attribute>>,
    results: Sink<'a, FoldResult>,
}

#[repr(C)]
struct SymbolUses(Op, SymbolTables);

#[repr(C)]
struct Parse(OpParser, ParsedOp);

#[repr(C)]
struct Print(Op, OpPrinter);

#[repr(C)]
struct Properties<'a> {
    value: Attribute,
    message: Sink<'a, u8>,
}

#[repr(C)]
struct Hooks<'a> {
    verify: Closure<'static, Op, bool>,
    verify_regions: Closure<'static, Op, bool>,
    verify_symbol_uses: Closure<'static, SymbolUses, bool>,
    fold: Closure<'static, Fold<'a>>,
    parse: Closure<'static, Parse, bool>,
    print: Closure<'static, Print, bool>,
    add_defaults: Closure<'static, Sink<'a, NamedAttribute>>,
    no_properties_follow: Closure<'static, bool>,
    accept_properties: Closure<'static, Properties<'a>, bool>,
}

by_value!(Hooks<'_>);

shim! {
    fn register(
        context: Context,
        dialect: &str,
        name: &str,
        model: Kept<OpModel>,
        attributes: &[Slice<'_, u8>],
        traits: &[Trait],
        uses_symbols: bool,
        reads_properties: bool,
        hooks: Hooks<'_>,
    ) = zirium_op_model_register;
}

impl OpName {
    shim! {
        fn kept_model(self) -> Option<Kept<OpModel>> = zirium_op_model;
    }

    /// `None` unless the op was loaded from a schema.
    pub fn model(self) -> Option<&'static OpModel> {
        self.kept_model().map(Kept::get)
    }
}

impl OpParser {
    shim! {
        /// Reports an error at the op's name.
        pub fn refuse_op(self, message: &str) = zirium_parser_emit_error;
    }
}

impl OpModel {
    pub(in crate::dialect) fn register(self: &Arc<Self>, dialect: &str) {
        let shape = self.shape();
        let names = self.signature.inherent_names();
        let attributes: Vec<Slice<'_, u8>> = names.map(|name| name.bytes().into()).collect();
        let traits = Trait::NAMES
            .iter()
            .map(|it| it.0)
            .filter(|&it| shape.has(it));
        register(
            self.context,
            dialect,
            &self.name,
            Kept::new(self),
            &attributes,
            &traits.collect::<Vec<_>>(),
            !shape.symbol_uses.is_empty(),
            shape.reads_properties,
            self.hooks(),
        );
    }

    fn hook<A, R: Default>(
        self: &Arc<Self>,
        method: impl Fn(&Self, &A) -> R + Send + Sync + 'static,
    ) -> Closure<'static, A, R> {
        let model = self.clone();
        Closure::shared(move |args| method(&model, args))
    }

    fn hooks<'a>(self: &Arc<Self>) -> Hooks<'a> {
        Hooks {
            verify: self.hook(|model, &op| model.verify(op)),
            verify_regions: self.hook(|model, &op| model.verify_regions(op)),
            verify_symbol_uses: self.hook(|model, &SymbolUses(op, tables)| {
                passes(op, model.check_symbol_uses(op, tables))
            }),
            fold: self.hook(|model, fold| model.on_fold(fold)),
            parse: self.hook(|model, &Parse(parser, op)| model.parse(parser, op)),
            print: self.hook(|model, &Print(op, printer)| {
                model
                    .syntax
                    .get()
                    .is_some_and(|syntax| syntax.print(model, op, printer))
            }),
            add_defaults: self.hook(|model, attributes: &Sink<'_, NamedAttribute>| {
                attributes.append(model.defaults());
                if model.shape().reads_properties {
                    attributes.append(properties::marker(model.context).as_slice());
                }
            }),
            no_properties_follow: self.hook(|model, _| properties::note_plain_op(model)),
            accept_properties: self.hook(|model, given: &Properties<'_>| {
                let accepted = properties::accept(model, given.value);
                accepted
                    .inspect_err(|problem| given.message.append(problem.as_bytes()))
                    .is_ok()
            }),
        }
    }

    fn on_fold(&self, fold: &Fold<'_>) {
        let verdict = self.fold(fold.op, &fold.constants).map(|folded| {
            for result in folded {
                fold.results.append(&[match result {
                    Folded::Attribute(attribute) => FoldResult(Some(attribute), None),
                    Folded::Value(value) => FoldResult(None, Some(value)),
                }]);
            }
        });
        passes(fold.op, verdict);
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
