//! `MemoryEffectOpInterface` and `ConditionallySpeculatable`.

use super::table::{ListEffects, Speculate};
use super::{Data, EffectKind, Resource, Speculatability};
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

/// The effects of every op of a kind.
pub struct FixedEffects(Vec<Effect>);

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

pub(super) fn install(name: OpName) -> Result<()> {
    attach_effects(name, |op| {
        let instantiate = |all: Vec<Effect>| all.iter().map(|it| it.on(op)).collect();
        let instances = op.ask::<ListEffects, _>((op,), instantiate);
        instances.expect("the method is required")
    });
    Ok(())
}

pub(super) fn install_speculation(name: OpName) -> Result<()> {
    attach_speculation(name, |op| {
        let answer = op.ask::<Speculate, _>((op,), Ok);
        answer.expect("the method is required")
    });
    Ok(())
}

impl FixedEffects {
    pub fn new(effects: Vec<Effect>) -> Result<Self> {
        let holds_ir = |it: &Effect| matches!(it.target, Target::Value(_));
        ensure!(
            !effects.iter().any(holds_ir),
            "a declared effect cannot be on a particular value"
        );
        Ok(Self(effects))
    }
}

impl Data<ListEffects> for FixedEffects {
    fn answer(&self, _: &(Op,)) -> Result<Vec<Effect>> {
        Ok(self.0.clone())
    }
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

    pub(super) fn unknown_write() -> Self {
        Self::new(EffectKind::Write, Target::Unknown, Resource::Default)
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
