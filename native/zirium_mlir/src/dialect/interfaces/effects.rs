//! `MemoryEffectOpInterface` and `ConditionallySpeculatable`.

use super::reported;
use crate::dialect::builtin;
use crate::dialect::schema::Named;
use crate::ffi::{Closure, Sink};
use crate::{Attribute, Node, Op, OpName, OpOperand, Result, Value, ensure};

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum EffectKind {
    Allocate,
    Free,
    Read,
    Write,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum Resource {
    Default,
    AutomaticAllocationScope,
    TransformMapping,
    PayloadIr,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Target {
    /// No value in particular.
    Unknown,
    Operand(usize),
    Result(usize),
    /// An argument of a block inside the op.
    Value(Value),
    Symbol(Attribute),
}

#[derive(Clone, Copy, Debug)]
pub struct Effect {
    pub kind: EffectKind,
    pub target: Target,
    pub resource: Resource,
    pub stage: i32,
    pub on_full_region: bool,
    pub parameters: Option<Attribute>,
}

/// In the order of `mlir::Speculation::Speculatability`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Speculatability {
    Never,
    Always,
    Recursively,
}

impl Named for EffectKind {
    const NAMES: &'static [(Self, &'static str)] = &[
        (Self::Allocate, "allocate"),
        (Self::Free, "free"),
        (Self::Read, "read"),
        (Self::Write, "write"),
    ];
}

impl Named for Resource {
    const NAMES: &'static [(Self, &'static str)] = &[
        (Self::Default, "default"),
        (Self::AutomaticAllocationScope, "automatic_allocation_scope"),
        (Self::TransformMapping, "transform_mapping"),
        (Self::PayloadIr, "payload_ir"),
    ];
}

impl Named for Speculatability {
    const NAMES: &'static [(Self, &'static str)] = &[
        (Self::Never, "not_speculatable"),
        (Self::Always, "speculatable"),
        (Self::Recursively, "recursively_speculatable"),
    ];
}

#[repr(C)]
struct Instance {
    kind: EffectKind,
    resource: Resource,
    on_full_region: bool,
    stage: i32,
    operand: Option<OpOperand>,
    value: Option<Value>,
    symbol: Option<Attribute>,
    parameters: Option<Attribute>,
}

#[repr(C)]
struct Query<'a> {
    op: Op,
    effects: Sink<'a, Instance>,
}

shim! {
    fn attach_effects(name: OpName, query: Closure<'static, Query<'_>, bool>)
        = zirium_attach_memory_effects;
    fn attach_speculation(name: OpName, query: Closure<'static, Op, u8>)
        = zirium_attach_speculatability;
    pub(super) fn has_effects(name: OpName) -> bool = zirium_op_name_has_memory_effects;
    fn ask_speculatability(op: Op) -> u8 = zirium_op_speculatability;
}

/// The op must be registered. A failure counts as a write to unknown memory.
pub fn attach_memory_effects(
    name: OpName,
    effects: impl Fn(Op) -> Result<Vec<Effect>> + Send + Sync + 'static,
) {
    assert!(name.is_registered());
    let query = Closure::shared(move |query: &Query<'_>| {
        let instantiate = |all: Vec<Effect>| all.iter().map(|it| it.on(query.op)).collect();
        let instances: Result<Vec<_>> = effects(query.op).and_then(instantiate);
        reported(query.op, instances)
            .inspect(|all| query.effects.append(all))
            .is_some()
    });
    attach_effects(name, query);
}

/// The op must be registered. A failure counts as not speculatable.
pub fn attach_speculatability(
    name: OpName,
    answer: impl Fn(Op) -> Result<Speculatability> + Send + Sync + 'static,
) {
    assert!(name.is_registered());
    let query = move |&op: &Op| reported(op, answer(op)).unwrap_or(Speculatability::Never) as u8;
    attach_speculation(name, Closure::shared(query));
}

pub fn speculatability(op: Op) -> Speculatability {
    Speculatability::NAMES[usize::from(ask_speculatability(op))].0
}

impl Effect {
    pub fn new(kind: EffectKind, target: Target, resource: Resource) -> Self {
        Self {
            kind,
            target,
            resource,
            stage: 0,
            on_full_region: false,
            parameters: None,
        }
    }

    fn on(&self, op: Op) -> Result<Instance> {
        let mut instance = Instance {
            kind: self.kind,
            resource: self.resource,
            on_full_region: self.on_full_region,
            stage: self.stage,
            operand: None,
            value: None,
            symbol: None,
            parameters: self.parameters,
        };
        match self.target {
            Target::Unknown => return Ok(instance),
            Target::Operand(index) => instance.operand = op.op_operand(index),
            Target::Result(index) => instance.value = op.result(index),
            Target::Symbol(symbol) => {
                instance.symbol = builtin::is_symbol(symbol).then_some(symbol)
            }
            Target::Value(value) => {
                instance.value = Node::Op(op).contains(value.into()).then_some(value)
            }
        }
        ensure!(
            instance.operand.is_some() || instance.value.is_some() || instance.symbol.is_some(),
            "has a memory effect on {}",
            match self.target {
                Target::Operand(index) => format!("operand #{index}, which it does not have"),
                Target::Result(index) => format!("result #{index}, which it does not have"),
                Target::Symbol(symbol) => format!("'{symbol}', which is not a symbol reference"),
                _ => "a value that is not one of its own".into(),
            }
        );
        Ok(instance)
    }
}
