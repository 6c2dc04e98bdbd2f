//! Op interfaces whose methods are Rust functions. The op must be registered, and an interface must
//! be given the same functions each time.

use super::dialect::{keep, kept};
use super::*;
use std::any::Any;
use std::sync::Arc;

pub use crate::sys::{
    ZiriumEffectKind as EffectKind, ZiriumHandleKind as HandleKind, ZiriumInterface as Upstream,
    ZiriumOutcome as Ending, ZiriumResource as Resource, ZiriumSpeculatability as Speculatability,
};

entity!(Results = ZiriumTransformResults);
entity!(State = ZiriumTransformState);

own_twin!(ZiriumEffect);
list!(ZiriumEffect, ZiriumEffects, ZiriumEffectSink);

impl callback::Fallback for Speculatability {
    const ANSWER: Self = Self::Never;
}

impl callback::Fallback for Ending {
    const ANSWER: Self = Self::Definite;
}

/// An effect on at most one of an operand, a value and a symbol reference.
pub struct Instance {
    pub kind: EffectKind,
    pub resource: Resource,
    pub on_full_region: bool,
    pub stage: i32,
    pub operand: Option<OpOperand>,
    pub value: Option<Value>,
    pub symbol: Option<Attribute>,
    pub parameters: Option<Attribute>,
}

/// One call of a transform op's `apply`.
pub struct Application {
    pub op: Op,
    pub(crate) rewriter: Rewriter,
    pub(crate) results: Results,
    pub(crate) state: State,
}

/// One request for a pattern descriptor's patterns.
pub struct Population {
    pub op: Op,
    pub patterns: PatternSet,
    pub(crate) state: Option<State>,
}

impl ToC<ZiriumEffect> for &Instance {
    fn c(self) -> ZiriumEffect {
        ZiriumEffect {
            kind: self.kind,
            resource: self.resource,
            on_full_region: self.on_full_region,
            stage: self.stage,
            operand: self.operand.c(),
            value: self.value.c(),
            symbol: self.symbol.c(),
            parameters: self.parameters.c(),
        }
    }
}

impl OpName {
    pub(crate) fn has_interface(self, interface: Upstream) -> bool {
        let name = self.identifier();
        // SAFETY: the shim knows every variant, and the context is live.
        unsafe {
            let id = zirium_interface_id(interface);
            mlirOperationImplementsInterfaceStatic(name.bytes().c(), name.context().c(), id)
        }
    }

    pub(crate) fn kept<T: Any>(self) -> Option<&'static T> {
        // SAFETY: what an op keeps lives as long as the context.
        unsafe { kept(zirium_op_name_kept(self.c())) }
    }

    /// The op must keep nothing yet.
    pub(crate) fn keep<T: Any + Send + Sync>(self, value: T) -> &'static T {
        assert!(self.is_registered() && self.kept::<T>().is_none());
        // SAFETY: the op is registered, and nothing that it keeps is dropped.
        unsafe { zirium_op_name_keep(self.c(), keep(Arc::new(value))) };
        self.kept().expect("it was just kept")
    }
}

pub fn attach_effects(name: OpName, list: fn(Op) -> Vec<Instance>) {
    assert!(name.is_registered());
    // SAFETY: the op is registered, and the closure holds a plain function.
    unsafe {
        let list = callback!(ZiriumListEffects, move |op, effects| {
            list(op.rust())
                .iter()
                .for_each(|it| effects.append(&[it.c()]));
        });
        zirium_attach_memory_effects(name.c(), list);
    }
}

pub fn attach_speculation(name: OpName, answer: fn(Op) -> Speculatability) {
    assert!(name.is_registered());
    // SAFETY: the op is registered, and the closure holds a plain function.
    unsafe {
        let answer = callback!(ZiriumSpeculate, move |op| answer(op.rust()));
        zirium_attach_speculatability(name.c(), answer);
    }
}

pub fn speculatability(op: Op) -> Speculatability {
    // SAFETY: the op is live.
    unsafe { zirium_op_speculatability(op.c()) }
}

pub fn attach_apply(
    name: OpName,
    apply: fn(&Application) -> Ending,
    allows_repeated: fn(Op) -> bool,
) {
    assert!(name.is_registered());
    // SAFETY: the op is registered, and the closures hold plain functions.
    unsafe {
        let apply = callback!(ZiriumApplyTransform, move |op, rewriter, results, state| {
            apply(&Application {
                op: op.rust(),
                rewriter: rewriter.rust(),
                results: results.rust(),
                state: state.rust(),
            })
        });
        let allows_repeated = callback!(ZiriumOpTest, move |op| allows_repeated(op.rust()));
        zirium_attach_transform_op(name.c(), apply, allows_repeated);
    }
}

pub fn attach_populate(name: OpName, populate: fn(&Population)) {
    assert!(name.is_registered());
    // SAFETY: the op is registered, and the closure holds a plain function.
    unsafe {
        let populate = callback!(ZiriumPopulate, move |op, patterns, state| {
            populate(&Population {
                op: op.rust(),
                patterns: patterns.rust(),
                state: state.rust(),
            })
        });
        zirium_attach_pattern_descriptor(name.c(), populate);
    }
}

/// Calls `run` when the context loads the transform dialect.
pub fn on_transform_dialect(context: Context, run: fn(Context)) {
    // SAFETY: the context is live, and the closure is a plain function.
    unsafe {
        let run = callback!(ZiriumOnContext, move |context| run(context.rust()));
        zirium_on_transform_dialect(context.c(), run);
    }
}

pub fn handle_kind(ty: Type) -> HandleKind {
    // SAFETY: the type is live.
    unsafe { zirium_transform_handle_kind(ty.c()) }
}

/// A handle must be of the kind that is asked for, and an operand of an op that is running.
impl State {
    pub fn root(self) -> Op {
        // SAFETY: the interpreter is running.
        unsafe { zirium_transform_payload_root(self.c()).rust() }
    }

    pub fn ops(self, handle: Value) -> Vec<Op> {
        // SAFETY: the interpreter has a mapping for the handle.
        gather(|found| unsafe { zirium_transform_ops(self.c(), handle.c(), found.c()) })
    }

    pub fn values(self, handle: Value) -> Vec<Value> {
        // SAFETY: the interpreter has a mapping for the handle.
        gather(|found| unsafe { zirium_transform_values(self.c(), handle.c(), found.c()) })
    }

    pub fn params(self, handle: Value) -> Vec<Attribute> {
        // SAFETY: the interpreter has a mapping for the handle.
        gather(|found| unsafe { zirium_transform_params(self.c(), handle.c(), found.c()) })
    }
}

/// Each result of the running op may be set once, with what its type holds.
impl Results {
    pub fn set_ops(self, result: Value, ops: &[Op]) {
        // SAFETY: the result is the running op's, of that kind, and not yet set.
        unsafe { zirium_transform_set_ops(self.c(), result.c(), ops.c()) }
    }

    pub fn set_values(self, result: Value, values: &[Value]) {
        // SAFETY: the result is the running op's, of that kind, and not yet set.
        unsafe { zirium_transform_set_values(self.c(), result.c(), values.c()) }
    }

    pub fn set_params(self, result: Value, params: &[Attribute]) {
        // SAFETY: the result is the running op's, of that kind, and not yet set.
        unsafe { zirium_transform_set_params(self.c(), result.c(), params.c()) }
    }
}

/// `query` serves all ops. It names the results, or else a region's entry arguments, in order.
pub fn attach_names(name: OpName, query: fn(Op, Option<Region>) -> Vec<String>) {
    assert!(name.is_registered());
    // SAFETY: the op is registered, and each name is a string.
    unsafe {
        let query = callback!(ZiriumNameValues, move |op, region, names| {
            let op: Op = op.rust();
            for text in query(op, region.rust()) {
                names.append(&[Attribute::string(op.context(), text.as_bytes())]);
            }
        });
        zirium_attach_names(name.c(), query);
    }
}

/// False if too many dialects are defaults already.
pub fn attach_default_dialect(name: OpName, dialect: &str) -> bool {
    assert!(name.is_registered() && !dialect.is_empty());
    // SAFETY: the op is registered.
    unsafe { zirium_attach_default_dialect(name.c(), dialect.c()) }
}
