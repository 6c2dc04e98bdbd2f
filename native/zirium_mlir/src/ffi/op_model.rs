//! Registering a run-time op.

use super::assembly::{OpParser, OpPrinter, ParsedOp};
use super::dialect::{keep, kept};
use super::*;
use std::any::Any;
use std::sync::Arc;

pub use crate::sys::ZiriumTrait as Trait;

entity!(
    /// MLIR's cache of symbols during one verification.
    SymbolTables = ZiriumSymbolTables
);

own_twin!(Trait, ZiriumFolded);
list!(Trait, ZiriumTraits);
list!(ZiriumFolded, ZiriumFoldeds, ZiriumFoldedSink);

/// What one result of an op folds to.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Folded {
    Attribute(Attribute),
    Value(Value),
}

/// What MLIR asks of a run-time op, from any of its threads. A method that fails has reported why.
pub trait OpHooks: Any + Send + Sync {
    fn verify(&self, op: Op) -> bool;
    /// Runs once the ops inside have been verified.
    fn verify_regions(&self, op: Op) -> bool;
    /// Declines with an empty list.
    fn fold(&self, op: Op, constants: &[Option<Attribute>]) -> Vec<Folded>;
    fn parse(&self, parser: OpParser, op: ParsedOp) -> bool;
    /// False, with nothing printed, asks for the generic form.
    fn print(&self, op: Op, printer: OpPrinter, default_dialect: &[u8]) -> bool;
    fn add_defaults(&self, append: impl Fn(&[NamedAttribute]));
    fn no_properties_follow(&self);
    fn accept_properties(&self, value: Attribute) -> Result<(), String>;
}

pub struct OpDeclaration<'a> {
    /// It must be loaded, and have no op of this name.
    pub dialect: &'a str,
    pub name: &'a str,
    pub attributes: Vec<Identifier>,
    pub traits: Vec<Trait>,
    pub reads_properties: bool,
}

impl ToC<ZiriumFolded> for Folded {
    fn c(self) -> ZiriumFolded {
        let (attribute, value) = match self {
            Folded::Attribute(attribute) => (Some(attribute), None),
            Folded::Value(value) => (None, Some(value)),
        };
        ZiriumFolded {
            attribute: attribute.c(),
            value: value.c(),
        }
    }
}

impl OpDeclaration<'_> {
    pub fn register(&self, context: Context, model: &Arc<impl OpHooks>) {
        let attributes: Vec<MlirStringRef> =
            self.attributes.iter().map(|it| it.bytes().c()).collect();
        // SAFETY: the dialect is loaded, and the context owns the attributes' names.
        unsafe {
            zirium_op_model_register(
                context.c(),
                self.dialect.c(),
                self.name.c(),
                attributes[..].c(),
                self.traits.c(),
                self.reads_properties,
                hooks(model),
            );
        }
    }
}

fn hooks<T: OpHooks>(shared: &Arc<T>) -> ZiriumOpHooks {
    let model = keep(shared.clone());
    // SAFETY: the shim drops the closures together with `model`, and calls none afterwards.
    let it: &T = unsafe { &*Arc::as_ptr(shared) };
    // SAFETY: the arguments last for the call, and threads may share the model.
    unsafe {
        ZiriumOpHooks {
            model,
            verify: callback!(ZiriumOpTest, move |op| it.verify(op.rust())),
            verify_regions: callback!(ZiriumOpTest, move |op| it.verify_regions(op.rust())),
            fold: callback!(ZiriumFold, move |op, constants, results| {
                for folded in it.fold(op.rust(), constants.rust()) {
                    results.append(&[folded.c()]);
                }
            }),
            parse: callback!(ZiriumParseOp, move |parser, op| it
                .parse(OpParser(parser.rust()), op.rust())),
            print: callback!(ZiriumPrintOp, move |op, printer, dialect| it.print(
                op.rust(),
                OpPrinter(printer.rust()),
                dialect.rust()
            )),
            add_defaults: callback!(ZiriumAddDefaults, move |attributes| it
                .add_defaults(|more| attributes.append(more))),
            no_properties_follow: callback!(ZiriumNotice, move || it.no_properties_follow()),
            accept_properties: callback!(ZiriumAcceptProperties, move |value, message| {
                let report = |problem: &String| message.append(problem.as_bytes());
                it.accept_properties(value.rust())
                    .inspect_err(report)
                    .is_ok()
            }),
        }
    }
}

impl OpName {
    /// What the op was registered with.
    pub(crate) fn hooks<T: OpHooks>(self) -> Option<&'static T> {
        // SAFETY: the model lives as long as the context.
        unsafe { kept(zirium_op_model(self.c())) }
    }
}

impl SymbolTables {
    pub fn find(self, from: Op, symbol: Attribute) -> Option<Op> {
        assert!(symbol.is_symbol());
        // SAFETY: the attribute is a symbol reference.
        unsafe { zirium_symbol_tables_find(self.c(), from.c(), symbol.c()).rust() }
    }
}

impl Op {
    /// Asks about the types of the operands and of the results, read in one call. False also if
    /// they are many, or the op has regions or successors.
    #[inline(always)]
    pub(crate) fn has_plain_types(
        self,
        accept: impl FnOnce(&[Option<Type>], &[Option<Type>]) -> bool,
    ) -> bool {
        let mut types = ZiriumPlainTypes {
            operands: 0,
            results: 0,
            all: [None::<Type>.c(); _],
        };
        // SAFETY: the op is live.
        if !unsafe { zirium_op_plain_types(self.c(), &mut types) } {
            return false;
        }
        // SAFETY: each type is null, or was just read.
        let all: [Option<Type>; _] = types.all.map(|it| unsafe { it.rust() });
        let (operands, results) = all[..types.operands + types.results].split_at(types.operands);
        accept(operands, results)
    }
}
