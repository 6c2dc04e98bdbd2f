//! The regions of an op that is being read, whose arguments its header may name.

use super::infer::{Group, covered};
use super::{OpModel, OpParser, ParsedOp};
use crate::dialect::schema::Trait;
use crate::ffi::assembly::{Argument, Operand};
use crate::ir::OpState;
use crate::{Block, Location, Node, Op, Region, Result, Type, ensure};
use smallvec::SmallVec;
use zirium_syntax::format::{Binding, Capture, Role, Slot};

pub struct Regions<'a> {
    model: &'a OpModel,
    op: ParsedOp,
    /// For each group, those that are still to be read, last first.
    unread: SmallVec<[SmallVec<[Region; 1]>; 2]>,
    names: Vec<Name>,
}

/// An argument that the header names.
pub struct Name {
    binding: Binding,
    name: Operand,
    pub ty: Option<Type>,
    pub location: Option<Location>,
}

impl<'a> Regions<'a> {
    pub fn new(model: &'a OpModel, op: ParsedOp, captures: &[Capture]) -> Self {
        let groups = model
            .shape()
            .regions
            .iter()
            .enumerate()
            .map(|(group, slot)| {
                let written = || {
                    captures
                        .iter()
                        .filter(|it| it.role == Role::Region(group))
                        .count()
                };
                let count = if slot.variadic { written() } else { 1 };
                let mut all: SmallVec<_> = (0..count).map(|_| op.add_region()).collect();
                all.reverse();
                all
            });
        Self {
            model,
            op,
            unread: groups.collect(),
            names: Vec::new(),
        }
    }

    pub fn bind(&mut self, binding: Binding, name: Operand) {
        self.names.push(Name {
            binding,
            name,
            ty: None,
            location: None,
        });
    }

    pub fn latest_name(&mut self) -> Option<&mut Name> {
        self.names.last_mut()
    }

    pub fn borrows_types(&self) -> bool {
        self.names.iter().any(|it| it.ty.is_none())
    }

    /// Gives the arguments that are written without types those of their operands.
    pub fn lend_types(&mut self, groups: &[Group]) {
        let mut sources: Vec<_> = self.names.iter().map(|it| it.binding.clone()).collect();
        sources.sort_by_key(|it| (it.regions[0], it.run));
        sources.dedup();
        for binding in sources {
            let types = binding
                .like
                .into_iter()
                .flat_map(|it| types_of(self.model, groups, it));
            let names = self.names.iter_mut().filter(|it| it.binding == binding);
            names.zip(types).for_each(|(name, ty)| name.ty = Some(ty));
        }
    }

    pub fn read(&mut self, parser: OpParser, group: usize) -> Option<()> {
        let region = self.unread[group].pop()?;
        let mut names: Vec<_> = self
            .names
            .iter()
            .filter(|it| it.binding.regions.contains(&group))
            .collect();
        names.sort_by_key(|it| it.binding.run);
        let argument = |it: &&Name| {
            Some(Argument {
                name: it.name,
                ty: it.ty?,
                location: it.location,
            })
        };
        let arguments: Option<Vec<_>> = names.iter().map(argument).collect();
        let is_isolated = self.model.shape().has(Trait::IsolatedFromAbove);
        parser
            .region(region, &arguments?, is_isolated)
            .then_some(())?;
        // An op with an implicit terminator has it even in `{}`.
        let name = self.op.name();
        if name.implicit_terminator().is_some() && region.first_block().is_none() {
            region.push(Block::create(&[]));
        }
        name.end_region(region, self.op.location());
        Some(())
    }

    /// Fills a region with the op `name`, applied to arguments of the types of `slots`.
    pub fn apply(
        &mut self,
        group: usize,
        name: &str,
        slots: &[Slot],
        groups: &[Group],
    ) -> Result<()> {
        let (context, at) = (self.model.context, self.op.location());
        let types = slots
            .iter()
            .flat_map(|&it| types_of(self.model, groups, it));
        let arguments: Vec<_> = types.map(|it| (it, at)).collect();
        let (name, end) = (context.op_name(name)?, self.op.name().implicit_terminator());
        ensure!(
            name.is_commutative(),
            "can only apply a commutative op, and '{name}' is none"
        );
        ensure!(
            !arguments.is_empty(),
            "has no operands to apply '{name}' to"
        );
        let block = Block::create(&arguments);
        self.unread[group][0].push(block);
        let operands: Vec<_> = block.arguments().collect();
        let results = Some(&[arguments[0].0][..]);
        let applied = OpState {
            operands: &operands,
            results,
            ..OpState::new(name, at)
        }
        .create()?;
        block.push(applied);
        let operands: Vec<_> = applied.results().collect();
        if let Some(end) = end {
            block.push(
                OpState {
                    operands: &operands,
                    ..OpState::new(end, at)
                }
                .create()?,
            );
        }
        Ok(())
    }
}

fn types_of(model: &OpModel, groups: &[Group], slot: Slot) -> impl Iterator<Item = Type> {
    groups[covered(model, slot)]
        .iter()
        .flat_map(|it| it.types.iter().flatten().copied())
}

/// The op in the region, if [`Regions::apply`] would make the region again from its name.
pub fn applied(region: Region) -> Option<Op> {
    let block = region.first_block().filter(|it| it.next().is_none())?;
    let (op, end) = (block.first_op()?, block.last_op()?);
    let is_bare = |it: Op| has_only_defaults(it) && it.region_count() + it.successor_count() == 0;
    let is_applied = op.next() == Some(end)
        && op.name().is_commutative()
        && op.operands().eq(block.arguments())
        && op.results().map(|it| it.ty()).eq([block.argument(0)?.ty()])
        && end.operands().eq(op.results())
        && end.result_count() == 0
        && Some(end.name()) == region.parent()?.name().implicit_terminator();
    (is_applied && is_bare(op) && is_bare(end)).then_some(op)
}

fn has_only_defaults(op: Op) -> bool {
    let attributes = op.attributes();
    attributes.is_empty() || {
        let blank = OpState::new(op.name(), op.location()).allocate(&[], 0);
        let defaults = blank.attributes();
        Node::free_all(&[blank.into()]);
        attributes == defaults
    }
}
