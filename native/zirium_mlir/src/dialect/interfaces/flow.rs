//! Branches between blocks, and the choice of a destination from constants.

use super::table::{ChooseSuccessor, SuccessorOperands};
use super::{Data, Method, Part};
use crate::ffi::questions::Span;
use crate::{Attribute, Op, Result, ensure, refuse};

/// Takes `then` if the operand is a constant other than zero, and `otherwise` if it is zero.
pub struct Condition {
    pub operand: Part,
    pub then: Part,
    pub otherwise: Part,
}

/// The operands that go to a successor, or to a variadic group of them.
pub struct Forwarding {
    pub successor: Part,
    pub operands: Part,
    /// An `array<i32>` that says how many go to each of the group.
    pub sizes: Option<Part>,
}

impl<M> Data<M> for Condition
where
    M: Method<Arguments = (Op, Vec<Option<Attribute>>), Answer = Option<Part>>,
{
    fn answer(&self, (op, constants): &M::Arguments) -> Result<Option<Part>> {
        let constant = constants.get(self.operand.one(*op)?).copied().flatten();
        let words = constant
            .filter(|it| it.is_integer())
            .and_then(Attribute::as_words);
        let holds = words.map(|it| it.iter().any(|&word| word != 0));
        Ok(holds.map(|it| if it { self.then } else { self.otherwise }))
    }
}

impl Forwarding {
    fn span(&self, op: Op, index: usize) -> Result<Option<Span>> {
        let successors = self.successor.range(op)?;
        if !successors.contains(&index) {
            return Ok(None);
        }
        let mut span = self.operands.span(op)?;
        let Some(attribute) = self.sizes else {
            return self.successor.one(op).map(|_| Some(span));
        };
        let sizes = attribute.attribute(op)?.as_sizes().unwrap_or_default();
        let sizes: Vec<_> = sizes
            .iter()
            .map_while(|&it| usize::try_from(it).ok())
            .collect();
        if sizes.len() != successors.len() || sizes.iter().sum::<usize>() != span.range.len() {
            refuse!(
                "{attribute} must be an array<i32> that divides {} operand(s) among {} successor(s)",
                span.range.len(),
                successors.len()
            );
        }
        let place = index - successors.start;
        let start = span.range.start + sizes[..place].iter().sum::<usize>();
        span.range = start..start + sizes[place];
        span.segments[1] = attribute.attribute_name().zip(Some(place));
        Ok(Some(span))
    }
}

/// What the interface declares, or else what the schema's successor does.
pub(super) fn successor_operands(op: Op, index: usize) -> Result<Option<Span>> {
    for forwarding in op
        .declared::<SuccessorOperands>()
        .iter()
        .flat_map(|it| it.iter())
    {
        if let Some(span) = forwarding.span(op, index)? {
            return Ok(Some(span));
        }
    }
    let Some(signature) = op.name().model().map(|it| &it.signature) else {
        return Ok(None);
    };
    let name = signature
        .successor_slot(op, index)
        .and_then(|it| it.arguments.as_ref());
    let mut slots = signature.shape.operands.iter();
    let Some(group) = name.and_then(|name| slots.position(|it| it.name == *name)) else {
        return Ok(None);
    };
    let sizes = signature.operand_sizes(op).map_err(crate::Error::invalid)?;
    let start = sizes[..group].iter().sum();
    Ok(Some(Span {
        range: start..start + sizes[group],
        segments: [signature.operands.attribute.zip(Some(group)), None],
    }))
}

/// An op with one successor takes it, unless it says how to choose.
pub(super) fn chosen_successor(op: Op, constants: &[Option<Attribute>]) -> Option<usize> {
    let find = |chosen: Option<Part>| chosen.map(|it| it.one(op)).transpose();
    let chosen = op.ask::<ChooseSuccessor, _>((op, constants.to_vec()), find);
    chosen.unwrap_or((op.successor_count() == 1).then_some(0))
}

pub(super) fn verify(op: Op) -> Result<()> {
    ensure!(
        op.name().is_terminator(),
        "is a branch, so it must be a terminator"
    );
    (0..op.successor_count()).try_for_each(|it| successor_operands(op, it).map(drop))
}
