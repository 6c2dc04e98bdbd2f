//! `MemoryEffectOpInterface` and `ConditionallySpeculatable`.

use super::{EffectKind, Resource, Speculatability, reported};
use crate::ffi::interfaces::{Instance, attach_effects, attach_speculation};

use crate::dialect::schema::Named;
use crate::{Attribute, Node, Op, OpName, Result, Value, ensure};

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

/// The op must be registered. A failure counts as a write to unknown memory.
pub fn attach_memory_effects(
    name: OpName,
    effects: impl Fn(Op) -> Result<Vec<Effect>> + Send + Sync + 'static,
) {
    attach_effects(name, move |op| {
        let instantiate = |all: Vec<Effect>| all.iter().map(|it| it.on(op)).collect();
        reported(op, effects(op).and_then(instantiate))
    });
}

/// The op must be registered. A failure counts as not speculatable.
pub fn attach_speculatability(
    name: OpName,
    answer: impl Fn(Op) -> Result<Speculatability> + Send + Sync + 'static,
) {
    attach_speculation(name, move |op| {
        reported(op, answer(op)).unwrap_or(Speculatability::Never)
    });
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
            Target::Symbol(symbol) => instance.symbol = symbol.is_symbol().then_some(symbol),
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
