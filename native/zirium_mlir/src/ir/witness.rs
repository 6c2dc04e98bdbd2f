//! Which of some nodes a driver erases, so that the handles of the others can outlast it.
//!
//! An address tells nothing afterwards, since a new node may have it. So the drivers report here.

use super::Definition;
use crate::{Block, Node, Op, Region, Value};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::sync::Arc;

thread_local! {
    static CURRENT: RefCell<Option<Arc<Witness>>> = const { RefCell::new(None) };
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Fate {
    Untouched,
    Erased,
    /// It may have been erased, and its address given to another.
    Unknown,
    /// The run failed, and this stands for it in the IR that was restored.
    Restored(Node),
}

pub struct Witness(Mutex<Record>);

#[derive(Default)]
struct Record {
    fates: FxHashMap<Node, Fate>,
    /// The nodes that have gone since the last `take_news`.
    news: Vec<(Node, Fate)>,
    /// The watched arguments of each block that is still there.
    arguments: FxHashMap<Block, Vec<Value>>,
    /// The regions that have lost a block in this sweep.
    thinned: FxHashSet<Region>,
    /// The watched regions of each op, with their positions.
    regions: FxHashMap<Op, Vec<(usize, Region)>>,
}

/// The witness of the driver that is starting on this thread. A driver that may change threads
/// keeps it.
pub(crate) fn current() -> Option<Arc<Witness>> {
    CURRENT.with_borrow(Clone::clone)
}

/// Has the driver that `work` runs report to `witness`.
pub fn attend<R>(witness: Option<Arc<Witness>>, work: impl FnOnce() -> R) -> R {
    struct Outer(Option<Arc<Witness>>);
    impl Drop for Outer {
        fn drop(&mut self) {
            CURRENT.set(self.0.take());
        }
    }
    let _outer = Outer(CURRENT.replace(witness));
    work()
}

impl Witness {
    pub fn of(nodes: impl Iterator<Item = Node>) -> Arc<Self> {
        let mut record = Record::default();
        for node in nodes {
            record.fates.insert(node, Fate::Untouched);
            match (node, node.parent()) {
                (Node::Value(value), _) => {
                    if let Definition::Argument(block, _) = value.definition() {
                        record.arguments.entry(block).or_default().push(value);
                    }
                }
                (Node::Region(region), Some(Node::Op(op))) => {
                    let place = op.regions().enumerate().find(|it| it.1 == region);
                    record.regions.entry(op).or_default().extend(place);
                }
                _ => {}
            }
        }
        Arc::new(Self(Mutex::new(record)))
    }

    pub fn take_news(&self) -> Vec<(Node, Fate)> {
        std::mem::take(&mut self.0.lock().news)
    }

    pub fn fate(&self, node: Node) -> Fate {
        self.0
            .lock()
            .fates
            .get(&node)
            .copied()
            .unwrap_or(Fate::Unknown)
    }

    /// A driver tells of each op and each block by itself, just before it goes.
    pub(crate) fn erased(&self, op: Option<Op>, block: Option<Block>) {
        let record = &mut *self.0.lock();
        if let Some(op) = op {
            let parts = op
                .results()
                .map(Node::Value)
                .chain(op.regions().map(Node::Region));
            parts
                .chain([op.into()])
                .for_each(|it| record.lose(it, Fate::Erased));
        }
        if let Some(block) = block {
            for argument in record.arguments.remove(&block).unwrap_or_default() {
                record.lose(argument.into(), Fate::Erased);
            }
            record.lose(block.into(), Fate::Erased);
            record.thinned.extend(block.region());
        }
    }

    /// After each sweep the greedy driver simplifies the later blocks of each region without a
    /// word about their arguments: it erases dead ones, and adds some where it merges two blocks.
    pub(crate) fn after_sweep(&self) {
        let record = &mut *self.0.lock();
        let (thinned, mut lost) = (std::mem::take(&mut record.thinned), Vec::new());
        for (&block, watched) in &record.arguments {
            let later = block.region().filter(|it| it.first_block() != Some(block));
            let may_have_merged = later.is_some_and(|it| thinned.contains(&it));
            let left: FxHashSet<_> = block.arguments().collect();
            lost.extend(watched.iter().filter_map(|&it| match left.contains(&it) {
                true => may_have_merged.then_some((it, Fate::Unknown)),
                false => Some((it, Fate::Erased)),
            }));
        }
        lost.into_iter()
            .for_each(|(value, fate)| record.lose(value.into(), fate));
    }

    /// Everything beneath the root was made anew. Each pair is an original, and its copy.
    pub(crate) fn restored(&self, pairs: impl Iterator<Item = (Node, Node)>) {
        let record = &mut *self.0.lock();
        record.arguments.clear();
        for (original, copy) in pairs {
            let regions = original.as_op().and_then(|op| record.regions.remove(&op));
            let copied = |(index, region): (usize, Region)| {
                Some((region.into(), copy.as_op()?.region(index)?.into()))
            };
            let regions = regions.into_iter().flatten().filter_map(copied);
            for (original, copy) in regions.chain([(original, copy)]) {
                record.lose(original, Fate::Erased);
                record
                    .fates
                    .entry(original)
                    .and_modify(|it| *it = Fate::Restored(copy));
            }
        }
    }
}

impl Record {
    fn lose(&mut self, node: Node, fate: Fate) {
        if let Some(known @ Fate::Untouched) = self.fates.get_mut(&node) {
            *known = fate;
            self.news.push((node, fate));
        }
    }
}
