//! Checked changes to IR.
//!
//! Every change goes through an [`Editor`], which refuses what MLIR would only assert, and tells
//! the driver that is at work on the IR, if there is one.

mod authors;
mod converting;
mod dominance;
mod modify;
mod place;
mod remove;
mod retired;
mod review;

pub use crate::ffi::Rewriter;
pub(crate) use authors::blame;
pub use converting::Probe;
pub(crate) use converting::{CAST, can_be_walked, is_cast};

use crate::{Block, Context, Identifier, Node, Op, Result, ensure};
use retired::Retired;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::cell::RefCell;
use std::sync::Arc;

/// Where an op can go.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Point {
    pub block: Block,
    /// `None` is the block's end.
    pub before: Option<Op>,
}

/// Who is watching the changes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Mode {
    /// No one.
    Direct,
    /// A driver that sees each change as it happens, such as the greedy one.
    Immediate,
    /// The conversion driver. With `rollback`, what is erased stays in place until the end.
    Conversion { rollback: bool },
    /// A driver that expects new ops and nothing else.
    InsertOnly,
}

pub struct Editor {
    rewriter: Rewriter,
    mode: Mode,
    matched: Option<Op>,
    /// With rollback, the block that the matched op was in. Nothing around it has been replaced.
    begun_in: Option<Block>,
    /// An op around the matched one. If a pattern erases it, the op around that takes its place.
    around: Option<Op>,
    changed: bool,
    matched_changed: bool,
    /// New and modified ops, kept for their verification. In a conversion, the branches among them.
    touched: FxHashSet<Op>,
    /// Those of `touched` in whose regions a block or a branch has changed.
    rewired: FxHashSet<Op>,
    /// The last few ops inserted, if nothing has been replaced since.
    fresh: SmallVec<[Op; 8]>,
    being_modified: Vec<Op>,
    retired: Retired,
    probe: Option<Arc<Probe>>,
    reshaped: bool,
    suspects: FxHashSet<Op>,
    /// Ops with regions that this pattern has found the conversion driver not to have replaced.
    vetted: RefCell<FxHashSet<Op>>,
    /// Whether a value was replaced with one that may have been there before it.
    has_forwarded: bool,
    /// How often the operands of each op that has very many were replaced.
    wide_users: FxHashMap<Op, usize>,
    author: Option<Identifier>,
    /// Each op that a pattern made or changed, with that pattern's name.
    authors: Vec<(Op, Identifier)>,
    /// Tells the ops of a running script, which may not change or go.
    is_script: Option<fn(Op) -> bool>,
}

impl Rewriter {
    /// Where the driver left the rewriter.
    pub fn point(self) -> Option<Point> {
        let (block, before) = self.position()?;
        Some(Point { block, before })
    }
}

impl Point {
    pub fn start(block: Block) -> Self {
        let before = block.first_op();
        Self { block, before }
    }

    pub fn end(block: Block) -> Self {
        let before = None;
        Self { block, before }
    }

    #[inline]
    pub fn before(op: Op) -> Result<Self> {
        let Some(block) = op.block() else {
            crate::refuse!(
                "'{}' is in no block, so nothing can go beside it",
                op.name()
            );
        };
        let before = Some(op);
        Ok(Self { block, before })
    }

    #[inline]
    pub fn after(op: Op) -> Result<Self> {
        let before = op.next();
        Self::before(op).map(|point| Self { before, ..point })
    }
}

impl Editor {
    /// For IR that no driver is at work on.
    pub fn direct(context: Context) -> Self {
        Self::watched(Rewriter::create(context), Mode::Direct)
    }

    /// For a driver's own rewriter, which must outlive every use of the editor.
    pub fn watched(rewriter: Rewriter, mode: Mode) -> Self {
        Self {
            rewriter,
            mode,
            matched: None,
            begun_in: None,
            around: None,
            changed: false,
            matched_changed: false,
            touched: FxHashSet::default(),
            rewired: FxHashSet::default(),
            fresh: SmallVec::new(),
            being_modified: Vec::new(),
            retired: Retired::default(),
            probe: None,
            reshaped: false,
            suspects: FxHashSet::default(),
            vetted: RefCell::default(),
            has_forwarded: false,
            wide_users: FxHashMap::default(),
            author: None,
            authors: Vec::new(),
            is_script: None,
        }
    }

    /// Refuses to change the ops that `is_script` picks, and all inside them.
    pub fn sparing(mut self, is_script: fn(Op) -> bool) -> Self {
        self.is_script = Some(is_script);
        self
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn rewriter(&self) -> Rewriter {
        self.rewriter
    }

    /// Starts the work of the pattern `name` on `op`.
    pub fn begin(&mut self, rewriter: Rewriter, name: Identifier, op: Op) {
        (self.rewriter, self.author, self.matched) = (rewriter, Some(name), Some(op));
        self.begun_in = op.block().filter(|_| self.defers_erasure());
        self.vetted.get_mut().clear();
        self.fresh.clear();
        self.changed = false;
        self.matched_changed = false;
    }

    pub fn matched(&self) -> Option<Op> {
        self.matched
    }

    /// Whether anything changed since `begin`.
    pub fn changed(&self) -> bool {
        self.changed
    }

    /// Whether the op given to `begin` was replaced, erased or modified.
    pub fn matched_changed(&self) -> bool {
        self.matched_changed
    }

    fn note_touched(&mut self, op: Op) {
        self.changed = true;
        self.authors.extend(self.author.map(|author| (op, author)));
        if self.mode == Mode::Immediate || (self.is_converting() && op.successor_count() > 0) {
            self.touched.insert(op);
        }
    }

    /// Users in other trees may be freed without the editor's knowing.
    fn touch_users(&mut self, used: Node) {
        let users = match used {
            Node::Value(value) => value.users().collect(),
            Node::Block(block) => block.users(),
            Node::Op(_) | Node::Region(_) => return,
        };
        let top = used.top();
        let is_inside = |&user: &Op| Node::Op(user).top() == top;
        self.touched.extend(users.into_iter().filter(is_inside));
    }

    fn is_converting(&self) -> bool {
        matches!(self.mode, Mode::Conversion { .. })
    }

    pub fn defers_erasure(&self) -> bool {
        self.mode == Mode::Conversion { rollback: true }
    }

    fn is_known_live(&self, op: Op) -> bool {
        self.matched == Some(op) || self.fresh.contains(&op)
    }

    /// Whether `node` is the block that the pattern began in, or its op there, and is known to be
    /// where it was. Nearly all changes are to those two, and sparing them the walks to the top of
    /// the IR saves a pattern 2% of its instructions.
    #[inline(always)]
    pub fn is_at_match(&self, node: Node) -> bool {
        let block = match node {
            Node::Block(block) => Some(block),
            Node::Op(op) if self.matched == Some(op) && op.region_count() == 0 => op.block(),
            _ => None,
        };
        block.is_some() && block == self.begun_in && !self.retired.has_containers()
    }

    #[inline(always)]
    fn check_not_retired(&self, node: Node) -> Result<()> {
        match !self.defers_erasure() || self.is_at_match(node) {
            true => Ok(()),
            false => self.search_for_retired(node),
        }
    }

    fn search_for_retired(&self, node: Node) -> Result<()> {
        let own_op = match node {
            Node::Op(op) => Some(op),
            Node::Value(value) => value.defining_op(),
            Node::Block(_) | Node::Region(_) => None,
        };
        let is_gone = |&op: &Op| !self.is_known_live(op) && self.retired.contains(op.into());
        let retired = own_op.filter(is_gone).map(Node::Op);
        let retired = retired.or_else(|| self.retired.container_around(node));
        if let Some(retired) = retired.or_else(|| self.replaced_natively_around(node)) {
            crate::refuse!("{retired} was already replaced or erased in this conversion");
        }
        Ok(())
    }

    /// Checks that `node`, which is already in the IR, may change.
    #[inline(always)]
    pub(crate) fn check_may_alter(&self, node: Node) -> Result<()> {
        ensure!(
            self.mode != Mode::InsertOnly,
            "a materialization may add ops, but not change {node}"
        );
        self.check_not_script(node.ancestry())?;
        self.check_not_retired(node)
    }

    fn check_not_script(&self, mut nodes: impl Iterator<Item = Node>) -> Result<()> {
        let Some(is_script) = self.is_script else {
            return Ok(());
        };
        match nodes.find(|&node| matches!(node, Node::Op(op) if is_script(op))) {
            Some(script) => {
                crate::refuse!("{script} is part of the transform script, which cannot be changed")
            }
            None => Ok(()),
        }
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        if self.mode == Mode::Direct {
            self.rewriter.destroy();
        }
    }
}
