//! Control flow into, between and out of an op's regions.
//!
//! A *target* is a region's index, or the number of regions for the op itself.

use super::table::{ChooseEntry, ChooseExit, Entry, ExitOperands, Exits, Inputs};
use super::{Interface, Part, PartKind};
use crate::ffi::interfaces::Upstream;
use crate::ffi::questions::Span;
use crate::{Attribute, Block, Op, Region, Result, ensure};
use std::ops::Range;

const ANY_NUMBER: usize = 2;

fn entry_block(op: Op, target: usize) -> Option<Block> {
    op.region(target).and_then(Region::first_block)
}

/// Control passes straight through a region without blocks.
fn landing(op: Op, target: usize) -> usize {
    entry_block(op, target).map_or(op.region_count(), |_| target)
}

/// The place of the first entry whose key includes `target`.
fn look_up<T>(op: Op, entries: &[(Part, T)], target: usize) -> Result<Option<usize>> {
    for (index, (key, _)) in entries.iter().enumerate() {
        if key.range(op)?.contains(&target) {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

pub(super) fn every_target(op: Op) -> Vec<usize> {
    (0..=op.region_count())
        .filter(|&it| landing(op, it) == it)
        .collect()
}

/// Where control may go from a target. A region leads to the op's results by default.
pub(super) fn targets(op: Op, from: usize) -> Result<Vec<usize>> {
    let mut found = Vec::new();
    let mut add = |part: Part| {
        for target in part.range(op)?.map(|it| landing(op, it)) {
            if !found.contains(&target) {
                found.push(target);
            }
        }
        Result::Ok(())
    };
    if from == op.region_count() {
        let entry = op.declared::<Entry>().expect("the method is required");
        entry.iter().try_for_each(|it| add(it.0))?;
    } else if let Some(exits) = op.declared::<Exits>()
        && let Some(index) = look_up(op, &exits, from)?
    {
        exits[index].1.iter().try_for_each(|&it| add(it))?;
    } else {
        add(Part::PARENT)?;
    }
    Ok(found)
}

pub(super) fn entry_operands(op: Op, target: usize) -> Result<Option<Span>> {
    let entry = op.declared::<Entry>().expect("the method is required");
    let operands = look_up(op, &entry, target)?.and_then(|it| entry[it].1);
    operands.map(|it| it.range(op).map(Span::from)).transpose()
}

/// The entry arguments, or the results, that receive what is passed. By default all do.
pub(super) fn inputs(op: Op, target: usize) -> Result<Range<usize>> {
    let total = entry_block(op, target).map_or(op.result_count(), Block::argument_count);
    let Some(declared) = op.declared::<Inputs>() else {
        return Ok(0..total);
    };
    look_up(op, &declared, target)?.map_or(Ok(0..total), |it| declared[it].1.among(op, total))
}

pub(super) fn terminator_operands(op: Op) -> Result<Span> {
    let declared = op.declared::<ExitOperands>();
    declared
        .map_or(Part::all(PartKind::Operand), |it| *it)
        .span(op)
}

/// A choice must be one of the places that control may go.
fn check_choice(op: Op, from: usize, chosen: Option<Part>) -> Result<Option<usize>> {
    let Some(part) = chosen else { return Ok(None) };
    let target = landing(op, part.one(op)?);
    ensure!(
        !op.name().has_ours(Interface::RegionBranch) || targets(op, from)?.contains(&target),
        "chose {part}, where '{}' does not let control go from there",
        op.name()
    );
    Ok(Some(target))
}

pub(super) fn chosen_entry(op: Op, constants: &[Option<Attribute>]) -> Option<usize> {
    let check = |chosen| check_choice(op, op.region_count(), chosen);
    op.ask::<ChooseEntry, _>((op, constants.to_vec()), check)?
}

pub(super) fn chosen_exit(op: Op, constants: &[Option<Attribute>]) -> Option<usize> {
    let (parent, region) = (op.parent()?, op.block()?.region()?);
    let from = parent.regions().position(|it| it == region)?;
    let check = |chosen| check_choice(parent, from, chosen);
    op.ask::<ChooseExit, _>((op, constants.to_vec()), check)?
}

/// The most times that each region runs: never if control cannot reach it, and once if it cannot
/// come back to it.
pub(super) fn runs(op: Op, constants: &[Option<Attribute>]) -> Result<Vec<usize>> {
    let regions = op.region_count();
    let reach = |mut found: Vec<usize>| {
        let mut next = 0;
        while let Some(&from) = found.get(next) {
            next += 1;
            if from < regions {
                let mut further = targets(op, from)?;
                further.retain(|it| !found.contains(it));
                found.extend(further);
            }
        }
        Result::Ok(found)
    };
    let first = chosen_entry(op, constants).map_or_else(|| targets(op, regions), |it| Ok(vec![it]));
    let reached = reach(first?)?;
    let most = |region| match reached.contains(&region) {
        false => Ok(0),
        true if reach(targets(op, region)?)?.contains(&region) => Ok(ANY_NUMBER),
        true => Ok(1),
    };
    (0..regions).map(most).collect()
}

/// Upstream's verifier then compares what is passed with what is taken.
pub(super) fn verify(op: Op) -> Result<()> {
    for target in every_target(op) {
        targets(op, target)?;
        entry_operands(op, target)?;
        inputs(op, target)?;
    }
    // An analysis takes any other end of a region for one that is never left.
    for (index, region) in op.regions().enumerate() {
        for end in region.blocks().map(Block::last_op) {
            let leads_on = |it: Op| {
                it.successor_count() > 0 || it.name().has_interface(Upstream::RegionTerminator)
            };
            ensure!(
                end.is_some_and(leads_on),
                "is a region branch, so region #{index} must end in a branch, a return-like op or \
                 a region branch terminator{}",
                end.map_or(String::new(), |it| format!(", but ends in '{}'", it.name()))
            );
        }
    }
    Ok(())
}

pub(super) fn verify_terminator(op: Op) -> Result<()> {
    ensure!(
        op.name().is_terminator() && op.result_count() + op.successor_count() == 0,
        "leaves a region, so it must be a terminator with no results and no successors"
    );
    terminator_operands(op).map(drop)
}
