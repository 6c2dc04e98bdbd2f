//! The result types that ops have been given, for ops whose types follow from their inputs alone.
//!
//! Inferring builds and verifies a probe on a worker. Remembering the answer takes a pattern with
//! `:infer` from several times the cost of one with explicit types to the same.

use super::OpState;
use crate::{Attribute, Identifier, Op, OpName, Type, TypeId};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const MOST_KEPT: usize = 4096;

pub type Types = SmallVec<[Type; 4]>;

#[derive(Default)]
pub struct Inferred(FxHashMap<Inputs, Types>);

#[derive(PartialEq, Eq, Hash)]
struct Inputs(OpName, Types, SmallVec<[(Identifier, Given); 2]>);

#[derive(PartialEq, Eq, Hash)]
enum Given {
    Exactly(Attribute),
    /// A constant's value, of which only the kind and the type matter.
    Like(TypeId, Type),
}

impl Inputs {
    fn of(state: &OpState) -> Option<Self> {
        let is_constant = state.operands.is_empty()
            && state.attributes.len() == 1
            && state.name.is_constant_like();
        let given = |value: Attribute| match is_constant.then(|| value.ty()).flatten() {
            Some(ty) => Given::Like(value.type_id(), ty),
            None => Given::Exactly(value),
        };
        let is_computed = state.name.methods().is_some_and(|it| it.computes_results());
        (state.regions.is_empty() && state.successors.is_empty() && !is_computed).then(|| {
            let attributes = state.attributes.iter().map(|it| (it.name, given(it.value)));
            Self(
                state.name,
                state.operands.iter().map(|it| it.ty()).collect(),
                attributes.collect(),
            )
        })
    }
}

impl Inferred {
    pub fn recall(&self, state: &OpState) -> Option<Types> {
        self.0.get(&Inputs::of(state)?).cloned()
    }

    /// `op` was just made of `state`.
    pub fn remember(&mut self, state: &OpState, op: Op) {
        let Some(inputs) = Inputs::of(state) else {
            return;
        };
        let types: Types = op.results().map(|it| it.ty()).collect();
        // Other upstream ops may look at more, such as the constants that define their operands.
        let follows = match inputs.2[..] {
            [(_, Given::Like(_, ty))] => types[..] == [ty],
            _ => state.name.model().is_some() || state.name.is_uniform(),
        };
        if self.0.len() == MOST_KEPT {
            self.0.clear();
        }
        if follows {
            self.0.insert(inputs, types);
        }
    }
}
