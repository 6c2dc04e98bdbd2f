//! The result types that ops have been given, for ops whose types follow from their inputs alone.
//!
//! Inferring builds and verifies a probe on a worker. Remembering the answer takes a pattern with
//! `:infer` from several times the cost of one with explicit types to the same.

use super::OpState;
use crate::{Identifier, Op, OpName, Type, TypeId};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

const MOST_KEPT: usize = 4096;

pub type Types = SmallVec<[Type; 4]>;

/// The addresses of an op's name, its operands' types, and its attributes' names and values.
type Inputs = SmallVec<[usize; 8]>;

#[derive(Default)]
pub struct Inferred {
    by_inputs: FxHashMap<Box<[usize]>, Types>,
    /// The constants whose result has their value's type, by the kind and the type of that value.
    constants: FxHashSet<Constant>,
}

type Constant = (OpName, Identifier, TypeId, Type);

fn as_constant(state: &OpState) -> Option<Constant> {
    let ([], [attribute]) = (state.operands, state.attributes) else {
        return None;
    };
    let value = attribute.value;
    Some((state.name, attribute.name, value.type_id(), value.ty()?))
}

#[inline(always)]
fn list_inputs(state: &OpState, inputs: &mut Inputs) {
    inputs.push(state.name.address());
    for operand in state.operands {
        inputs.push(operand.ty().address());
    }
    for attribute in state.attributes {
        inputs.push(attribute.name.address());
        inputs.push(attribute.value.address());
    }
}

fn follows_from_inputs(state: &OpState) -> bool {
    let is_computed = state.name.methods().is_some_and(|it| it.computes_results());
    state.regions.is_empty() && state.successors.is_empty() && !is_computed
}

impl Inferred {
    pub fn recall(&self, state: &OpState) -> Option<Types> {
        if !(state.regions.is_empty() && state.successors.is_empty()) {
            return None;
        }
        if let Some(constant @ (.., ty)) = as_constant(state)
            && self.constants.contains(&constant)
        {
            return Some(Types::from_slice(&[ty]));
        }
        let mut inputs = Inputs::new();
        list_inputs(state, &mut inputs);
        self.by_inputs
            .get(&inputs[..])
            .map(|it| Types::from_slice(it))
    }

    /// `op` was just made of `state`.
    pub fn remember(&mut self, state: &OpState, op: Op) {
        if self.by_inputs.len() + self.constants.len() == MOST_KEPT {
            *self = Self::default();
        }
        if !follows_from_inputs(state) {
            return;
        }
        let types: Types = op.results().map(|it| it.ty()).collect();
        match as_constant(state).filter(|_| state.name.is_constant_like()) {
            Some(constant @ (.., ty)) => self
                .constants
                .extend((types[..] == [ty]).then_some(constant)),
            // Other upstream ops may look at more, such as the constants that define their operands.
            None if state.name.model().is_some() || state.name.is_uniform() => {
                let mut inputs = Inputs::new();
                list_inputs(state, &mut inputs);
                self.by_inputs.insert(inputs[..].into(), types);
            }
            None => {}
        }
    }
}
