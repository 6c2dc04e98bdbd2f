//! The dialect conversion driver. It calls back on the thread that runs it.

use super::patterns::FrozenPatterns;
use super::*;

pub use crate::sys::{ZiriumFolding as Folding, ZiriumLegality as Legality};

entity!(
    /// `TypeConverter` in C++.
    Converter = ZiriumConverter
);

own_twin!(ZiriumValues);
list!(ZiriumValues, ZiriumValueLists);

impl callback::Fallback for Legality {
    const ANSWER: Self = Self::NoOpinion;
}

/// Must outlive the patterns that were given its converter.
pub struct OwnedConverter(Converter);

/// A request for values of `types`, made of `inputs`.
pub struct Materialization<'a> {
    pub rewriter: Rewriter,
    pub types: &'a [Type],
    pub inputs: &'a [Value],
    pub location: Location,
    pub original: Option<Type>,
}

/// An op's operands after conversion.
#[derive(Clone, Copy, Default)]
pub struct Operands<'a> {
    pub values: &'a [Value],
    /// How many of `values` stand for each original operand.
    pub counts: &'a [usize],
}

/// The driver's notice that a pattern begins on `op`, or has ended.
pub struct Event<'a> {
    pub pattern: usize,
    pub name: &'a [u8],
    pub op: Option<Op>,
    pub succeeded: bool,
}

/// The settings of one run, and what the driver asks during it.
pub trait Driver {
    fn legality(&self, op: Op) -> Legality;
    fn is_recursively_legal(&self, op: Op) -> bool;
    fn observe(&self, event: &Event<'_>);
    fn erased(&self, op: Option<Op>, block: Option<Block>);
}

pub struct Mode<'a> {
    pub full: bool,
    pub rollback: bool,
    pub build_materializations: bool,
    pub folding: Folding,
    pub recursive_ops: &'a [OpName],
}

impl OwnedConverter {
    /// `source` and `target` decline with an empty list. Given a context with the `llvm` dialect
    /// loaded, it is LLVM's converter, which takes what they all decline.
    pub fn create<M: Fn(&Materialization<'_>) -> Vec<Value> + 'static>(
        llvm: Option<Context>,
        convert: impl Fn(Type) -> Option<Vec<Type>> + 'static,
        source: M,
        target: M,
    ) -> Self {
        // SAFETY: the closures borrow nothing, and their arguments last for the call.
        unsafe {
            let convert = callback!(ZiriumConvertType, move |ty, converted| convert(ty.rust())
                .inspect(|it| converted.append(it))
                .is_some());
            let [source, target] = [source, target].map(|materialize| {
                callback!(
                    ZiriumMaterialize,
                    move |rewriter, types, inputs, location, original, outputs| {
                        outputs.append(&materialize(&Materialization {
                            rewriter: rewriter.rust(),
                            types: types.rust(),
                            inputs: inputs.rust(),
                            location: location.rust(),
                            original: original.rust(),
                        }))
                    }
                )
            });
            Self(zirium_converter_create(llvm.c(), convert, source, target).rust())
        }
    }

    /// `convert` is asked first, wherever MLIR has a value at hand.
    pub fn see_values(&self, convert: impl Fn(Value) -> Option<Vec<Type>> + 'static) {
        // SAFETY: the closure borrows nothing, and its arguments last for the call.
        unsafe {
            let convert = callback!(ZiriumConvertValue, move |value, converted| convert(
                value.rust()
            )
            .inspect(|it| converted.append(it))
            .is_some());
            zirium_converter_see_values(self.0.c(), convert);
        }
    }

    pub fn get(&self) -> Converter {
        self.0
    }
}

impl Drop for OwnedConverter {
    fn drop(&mut self) {
        // SAFETY: this is the converter's one owner.
        unsafe { zirium_converter_destroy(self.0.c()) }
    }
}

impl Converter {
    /// `None` if every conversion declines. Only the first use of a type asks the conversions.
    pub fn convert(self, ty: Type) -> Option<Vec<Type>> {
        let mut converted = Vec::new();
        // SAFETY: the converter and the type are live.
        let found = unsafe { zirium_converter_convert(self.c(), ty.c(), (&mut converted).c()) };
        found.then_some(converted)
    }

    pub fn convert_value(self, value: Value) -> Option<Vec<Type>> {
        let mut converted = Vec::new();
        // SAFETY: the converter and the value are live.
        let found =
            unsafe { zirium_converter_convert_value(self.c(), value.c(), (&mut converted).c()) };
        found.then_some(converted)
    }

    /// Only for LLVM's converter.
    pub(crate) fn llvm_legality(self, op: Op) -> Legality {
        // SAFETY: the converter is LLVM's, and the op is live.
        unsafe { zirium_llvm_legality(self.c(), op.c()) }
    }
}

impl PatternSet {
    pub(crate) fn push_conversion(
        self,
        converter: Option<Converter>,
        (name, root, benefit): (Identifier, OpName, u32),
        rewrite: impl Fn(Op, Rewriter, Operands<'_>) -> bool + 'static,
    ) {
        let (converter, root) = (converter.c(), root.identifier().bytes().c());
        // SAFETY: the closure borrows nothing, and its arguments last for the call.
        unsafe {
            let rewrite = callback!(ZiriumConvertOp, move |op, rewriter, values, counts| {
                let (values, counts) = (values.rust(), counts.rust());
                rewrite(op.rust(), rewriter.rust(), Operands { values, counts })
            });
            zirium_patterns_add_conversion(self.c(), converter, root, benefit, name.c(), rewrite);
        }
    }

    /// Needs LLVM's converter, and the dialect loaded. False if that has no such patterns.
    pub(crate) fn push_llvm(self, converter: Converter, dialect: &str) -> bool {
        // SAFETY: the set is live, the converter is LLVM's, and the dialect is loaded.
        unsafe { zirium_patterns_add_llvm(self.c(), converter.c(), dialect.c()) }
    }

    /// This and the next need the dialects that they make loaded.
    pub(crate) fn push_scf_to_cf(self) {
        // SAFETY: the set is live.
        unsafe { zirium_patterns_add_scf_to_cf(self.c()) }
    }

    pub(crate) fn push_affine_to_scf(self) {
        // SAFETY: the set is live.
        unsafe { zirium_patterns_add_affine_to_scf(self.c()) }
    }

    /// This and the next two need their dialect loaded.
    pub(crate) fn push_func(self, converter: Converter) {
        // SAFETY: the set and the converter are live.
        unsafe { zirium_patterns_add_func(self.c(), converter.c()) }
    }

    pub(crate) fn push_cf(self, converter: Converter) {
        // SAFETY: the set and the converter are live.
        unsafe { zirium_patterns_add_cf(self.c(), converter.c()) }
    }

    pub(crate) fn push_scf(self, converter: Converter) {
        // SAFETY: the set and the converter are live.
        unsafe { zirium_patterns_add_scf(self.c(), converter.c()) }
    }
}

impl FrozenPatterns {
    /// The ops must verify, and there must be one.
    pub(crate) fn convert(&self, ops: &[Op], mode: &Mode<'_>, driver: &impl Driver) -> bool {
        assert!(!ops.is_empty());
        // SAFETY: the shim drops the closures before it returns, and their arguments last for the call.
        unsafe {
            let driver = ZiriumDriver {
                full: mode.full,
                rollback: mode.rollback,
                build_materializations: mode.build_materializations,
                folding: mode.folding,
                recursive_ops: mode.recursive_ops.c(),
                legality: callback!(ZiriumJudge, move |op| driver.legality(op.rust())),
                is_recursively_legal: callback!(ZiriumOpTest, move |op| driver
                    .is_recursively_legal(op.rust())),
                observe: callback!(ZiriumObserve, move |pattern, name, op, succeeded| {
                    driver.observe(&Event {
                        pattern: pattern.addr(),
                        name: name.rust(),
                        op: op.rust(),
                        succeeded,
                    })
                }),
                erased: callback!(ZiriumErased, move |op, block| driver
                    .erased(op.rust(), block.rust())),
            };
            zirium_conversion_apply(self.0, ops.c(), driver)
        }
    }
}

/// Only for the rewriter that the conversion driver gave to a pattern.
impl Rewriter {
    pub(crate) fn legalize(self, op: Op) -> bool {
        // SAFETY: the rewriter is the driver's.
        unsafe { zirium_conversion_legalize(self.c(), op.c()) }
    }

    /// Appends what stands for the value now.
    pub(crate) fn remap(self, value: Value, current: &mut Vec<Value>) {
        // SAFETY: the rewriter is the driver's.
        unsafe { zirium_conversion_remap(self.c(), value.c(), current.c()) }
    }

    /// Replaces the block. There must be a list of types for each of its arguments.
    pub(crate) fn retype_block(self, converter: Converter, block: Block, lists: &[Vec<Type>]) {
        let (types, counts): (_, Vec<_>) = (lists.concat(), lists.iter().map(Vec::len).collect());
        // SAFETY: the rewriter is the driver's, and the editor has checked the change.
        unsafe {
            zirium_conversion_retype_block(
                self.c(),
                converter.c(),
                block.c(),
                types[..].c(),
                counts[..].c(),
            )
        };
    }

    pub(crate) fn replace_op_with_lists(self, op: Op, lists: &[Vec<Value>]) {
        let lists: Vec<ZiriumValues> = lists.iter().map(|list| list[..].c()).collect();
        // SAFETY: the rewriter is the driver's, and the editor has checked the lists against the results.
        unsafe { zirium_conversion_replace(self.c(), op.c(), lists[..].c()) }
    }
}
