//! A record of an op, kept so that a run which fails halfway loses nothing.
//!
//! MLIR's rollback does not cover materializations, the greedy driver, or its faster mode. Few runs
//! fail, so the record is a set of flat lists, and becomes IR only when it is needed.

use crate::ffi::op::Husk;
use crate::ir::OpState;
use crate::ir::witness::{self, Witness};
use crate::{Block, Location, Node, Op, OpName, Region, Type, Value};
use rustc_hash::FxHashMap;
use std::slice::Iter;
use std::sync::Arc;

struct SavedOp {
    address: Op,
    husk: Husk,
    operands: u32,
    results: u32,
    successors: u32,
    regions: u32,
}

struct SavedBlock {
    address: Block,
    arguments: u32,
    ops: u32,
}

/// Each list is in the order of a walk. What the addresses name may have been erased since.
#[derive(Default)]
struct Tape {
    ops: Vec<SavedOp>,
    /// How many blocks each has.
    regions: Vec<u32>,
    blocks: Vec<SavedBlock>,
    /// Results and block arguments.
    values: Vec<(Value, Type)>,
    argument_locations: Vec<Location>,
    operands: Vec<Value>,
    successors: Vec<Block>,
}

pub struct Snapshot {
    root: Op,
    husk: Husk,
    tape: Tape,
    witness: Option<Arc<Witness>>,
}

impl Snapshot {
    /// `root` must verify.
    pub fn take(root: Op) -> Self {
        let mut tape = Tape::default();
        root.regions().for_each(|region| tape.save_region(region));
        let husk = Husk::of(root);
        Self {
            root,
            husk,
            tape,
            witness: witness::current(),
        }
    }

    /// The root and the ops that were in it, parents first, each with its name and location.
    pub fn ops(&self) -> impl Iterator<Item = (Op, OpName, Location)> {
        let inside = self.tape.ops.iter().map(|it| (it.address, &it.husk));
        let all = std::iter::once((self.root, &self.husk)).chain(inside);
        all.map(|(op, husk)| (op, husk.name(), husk.location()))
    }

    /// Gives the root its old regions and attributes back.
    pub fn restore(&self) {
        let mut playback = Playback::new(&self.tape);
        for region in self.root.regions() {
            let crossings = Node::Region(region).uses_from_outside();
            crossings.into_iter().for_each(|crossing| crossing.sever());
            let empty = Region::create();
            region.take_body(empty);
            empty.free();
        }
        self.root.regions().for_each(|it| playback.fill(it));
        playback.connect(&self.tape);
        self.husk.apply(self.root);
        self.witness
            .as_ref()
            .inspect(|it| it.restored(playback.pairs(&self.tape)));
    }
}

impl Tape {
    fn save_region(&mut self, region: Region) {
        self.regions.push(region.blocks().count() as u32);
        for block in region.blocks() {
            let index = self.blocks.len();
            self.blocks.push(SavedBlock {
                address: block,
                arguments: block.argument_count() as u32,
                ops: 0,
            });
            for argument in block.arguments() {
                self.values.push((argument, argument.ty()));
                self.argument_locations.push(argument.location());
            }
            for op in block.ops() {
                self.blocks[index].ops += 1;
                self.save_op(op);
            }
        }
    }

    fn save_op(&mut self, op: Op) {
        fn append<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) -> u32 {
            let before = list.len();
            list.extend(items);
            (list.len() - before) as u32
        }
        self.ops.push(SavedOp {
            address: op,
            husk: Husk::of(op),
            operands: append(&mut self.operands, op.operands()),
            results: append(&mut self.values, op.results().map(|it| (it, it.ty()))),
            successors: append(&mut self.successors, op.successors()),
            regions: op.region_count() as u32,
        });
        op.regions().for_each(|region| self.save_region(region));
    }
}

struct Playback<'a> {
    ops: Iter<'a, SavedOp>,
    regions: Iter<'a, u32>,
    blocks: Iter<'a, SavedBlock>,
    values: Iter<'a, (Value, Type)>,
    argument_locations: Iter<'a, Location>,
    new_ops: Vec<Op>,
    new_values: FxHashMap<Value, Value>,
    new_blocks: FxHashMap<Block, Block>,
}

impl<'a> Playback<'a> {
    fn new(tape: &'a Tape) -> Self {
        Self {
            ops: tape.ops.iter(),
            regions: tape.regions.iter(),
            blocks: tape.blocks.iter(),
            values: tape.values.iter(),
            argument_locations: tape.argument_locations.iter(),
            new_ops: Vec::new(),
            new_values: FxHashMap::default(),
            new_blocks: FxHashMap::default(),
        }
    }

    fn fill(&mut self, region: Region) {
        for _ in 0..*next(&mut self.regions) {
            let (saved, block) = (next(&mut self.blocks), Block::create(&[]));
            region.push(block);
            self.new_blocks.insert(saved.address, block);
            for &(old, ty) in self.values.by_ref().take(saved.arguments as usize) {
                let new = block.add_argument(ty, *next(&mut self.argument_locations));
                self.new_values.insert(old, new);
            }
            (0..saved.ops).for_each(|_| self.add_op(block));
        }
    }

    /// Its operands and successors may come later in the walk, so it starts without the right ones.
    fn add_op(&mut self, block: Block) {
        let saved = next(&mut self.ops);
        let results = self.values.by_ref().take(saved.results as usize);
        let (old_results, types): (Vec<_>, Vec<_>) = results.copied().unzip();
        let state = OpState {
            successors: &vec![block; saved.successors as usize],
            ..OpState::new(saved.husk.name(), saved.husk.location())
        };
        let op = state.allocate(&types, saved.regions as usize);
        saved.husk.apply(op);
        block.push(op);
        self.new_ops.push(op);
        self.new_values
            .extend(old_results.into_iter().zip(op.results()));
        op.regions().for_each(|region| self.fill(region));
    }

    /// Each op, value and block that was saved, and what was made of it.
    fn pairs(&self, tape: &Tape) -> impl Iterator<Item = (Node, Node)> {
        fn nodes<T: Into<Node> + Copy>((old, new): (&T, &T)) -> (Node, Node) {
            ((*old).into(), (*new).into())
        }
        let ops = tape.ops.iter().map(|it| &it.address).zip(&self.new_ops);
        let values = self.new_values.iter().map(nodes);
        ops.map(nodes)
            .chain(values)
            .chain(self.new_blocks.iter().map(nodes))
    }

    /// A value that is not on the tape is from above the root, and is still there.
    fn connect(&self, tape: &Tape) {
        let (mut operands, mut successors) = (tape.operands.iter(), tape.successors.iter());
        for (saved, &op) in tape.ops.iter().zip(&self.new_ops) {
            let old = operands.by_ref().take(saved.operands as usize);
            let new = old.map(|value| *self.new_values.get(value).unwrap_or(value));
            op.store_operands(&new.collect::<Vec<_>>());
            for index in 0..saved.successors as usize {
                op.set_successor_at(index, self.new_blocks[next(&mut successors)]);
            }
        }
    }
}

fn next<'a, T>(list: &mut Iter<'a, T>) -> &'a T {
    list.next().expect("the tape counts what is on it")
}
