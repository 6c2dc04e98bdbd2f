//! What the conversion driver takes on trust from a pattern.
//!
//! It keeps pointers to what was replaced, to its own casts and to each step that it may undo. It
//! follows branches when it erases an op, and replacements until they end.

use super::{Editor, Mode, Point, Rewriter};
use crate::{Block, Node, Op, Result, Value, ensure, refuse};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Finds out whether the driver has replaced an op, which it does not tell.
///
/// Asked to legalize an op, the driver asks about it once to list it, and again unless it has gone.
#[derive(Default)]
pub struct Probe {
    /// The op's address, while a probe lasts.
    subject: AtomicUsize,
    questions: AtomicUsize,
    /// The ops with regions that the driver has set to work on. Only they can have gone unseen.
    candidates: Mutex<FxHashSet<Op>>,
}

impl Probe {
    /// True if the driver's question is part of a probe. The answer must then be "legal".
    #[inline]
    pub fn intercepts(&self, op: Op) -> bool {
        let subject = self.subject.load(Relaxed);
        if subject == op.address() {
            self.questions.fetch_add(1, Relaxed);
        }
        subject != 0
    }

    pub fn is_active(&self) -> bool {
        self.subject.load(Relaxed) != 0
    }

    /// Notes an op that a fold or a native pattern may replace.
    pub fn note_candidate(&self, op: Op) {
        if op.region_count() > 0 {
            self.candidates.lock().insert(op);
        }
    }

    pub fn forget_candidates(&self) {
        self.candidates.lock().clear();
    }

    /// Also true if the driver cannot be asked.
    fn has_gone(&self, rewriter: Rewriter, op: Op) -> bool {
        if !can_be_walked(op) {
            return true;
        }
        self.subject.store(op.address(), Relaxed);
        rewriter.legalize(op);
        self.subject.store(0, Relaxed);
        self.questions.swap(0, Relaxed) < 2
    }
}

impl Editor {
    /// For a conversion driver's rewriter, whose questions about legality go to `probe` first.
    pub fn converting(rewriter: Rewriter, rollback: bool, probe: Arc<Probe>) -> Self {
        let mut editor = Self::watched(rewriter, Mode::Conversion { rollback });
        editor.probe = Some(probe);
        editor
    }

    /// Keeps only what outlasts one call of the driver. New ops may get the addresses of the old.
    pub fn forget_round(&mut self) {
        let mut past = std::mem::replace(self, Self::watched(self.rewriter, self.mode));
        self.probe = past.probe.take();
        self.authors = std::mem::take(&mut past.authors);
    }

    /// Whether a pattern has done more than insert ops and replace those without blocks.
    pub fn has_reshaped(&self) -> bool {
        self.reshaped
    }

    /// Whether a change to something else may have left `op` invalid.
    pub fn suspects(&self, op: Op) -> bool {
        !self.suspects.is_empty() && self.suspects.contains(&op)
    }

    /// Ends a pattern's work. On an error the driver must not go on converting.
    pub fn finish_pattern(&mut self) -> Result<()> {
        self.finalize_modifications();
        if self.touched.is_empty() {
            return Ok(());
        }
        let branches = std::mem::take(&mut self.touched).into_iter();
        let mut live = branches.filter(|&op| self.check_not_retired(op.into()).is_ok());
        live.try_for_each(check_successors)
    }

    /// Notes the branches that may lead out of their region once `node` has moved.
    pub(super) fn note_branches(&mut self, node: Node) {
        self.reshaped = true;
        let is_branch = |op: &Op| op.successor_count() > 0;
        if let Node::Block(block) = node {
            self.touched.extend(block.ops().filter(is_branch));
            self.touch_users(node);
        }
    }

    /// Upstream's pattern for a branch may convert one successor and then fail on the next, and
    /// without rollback the driver then frees casts that are in use.
    pub(super) fn suspect_branches_to(&mut self, block: Block) {
        if self.mode == (Mode::Conversion { rollback: false }) {
            self.suspects.extend(block.users());
        }
    }

    /// True of a cast that this pattern has neither matched nor made.
    pub(super) fn is_drivers_cast(&self, op: Op) -> bool {
        self.is_converting() && !self.is_known_live(op) && is_cast(op)
    }

    pub(super) fn check_not_drivers_cast(&self, op: Option<Op>) -> Result<()> {
        ensure!(
            !op.is_some_and(|op| self.is_drivers_cast(op)),
            "a pattern cannot change or remove a cast that the conversion driver may own"
        );
        Ok(())
    }

    /// Checks an op or a block that is about to come into the IR.
    #[inline]
    pub(super) fn check_newcomer(&self, node: Node, destination: Block) -> Result<()> {
        match node {
            Node::Op(op) if op.region_count() == 0 => self.check_uses(op),
            _ => self.check_new_tree(node, destination.into()),
        }
    }

    pub(super) fn check_new_tree(&self, tree: Node, destination: Node) -> Result<()> {
        let mut checked = Ok(());
        tree.walk_ops(&mut |op| checked = checked.clone().and_then(|()| self.check_uses(op)));
        checked?;
        // A rollback frees a new block's arguments, and only then the ops that came before it.
        let top = destination.top();
        for crossing in tree.uses_from_outside() {
            let is_argument = matches!(crossing.used, Node::Value(it) if !it.is_result());
            ensure!(
                !(is_argument && self.defers_erasure() && Node::Op(crossing.user).top() == top),
                "'{}' was given a block's argument too early: insert the block first",
                crossing.user.name()
            );
        }
        Ok(())
    }

    #[inline]
    fn check_uses(&self, op: Op) -> Result<()> {
        ensure!(
            op.is_whole(),
            "'{}' uses something that was erased",
            op.name()
        );
        if self.retired.has_containers() {
            op.operands()
                .try_for_each(|value| self.check_usable(value))?;
        }
        Ok(())
    }

    /// A replaced op's own results may be used, since they stand for their replacements.
    pub(super) fn check_usable(&self, value: Value) -> Result<()> {
        let around = value.defining_op().map_or(value.into(), Node::Op).parent();
        let retired = around.and_then(|it| self.retired.container_around(it));
        match retired.or_else(|| self.replaced_natively_around(around?)) {
            Some(gone) => refuse!("{} is inside {gone}, which has gone", Node::Value(value)),
            None => Ok(()),
        }
    }

    /// Checks a value that is to replace another, or a result of `place`.
    pub(super) fn check_stand_in(&self, value: Value, place: Option<Op>) -> Result<()> {
        self.check_usable(value)?;
        // Replacements that all lead to earlier values cannot form a loop.
        let is_earlier = |op: Op| {
            place.is_some_and(|place| {
                place.operands().any(|it| it == value) || comes_before(op, place)
            })
        };
        let has_gone = |op: Op| match op.region_count() {
            0 => self.has_gone(op),
            _ => self.is_replaced_container(op),
        };
        ensure!(
            !(value.defining_op()).is_some_and(|op| has_gone(op) && !is_earlier(op)),
            "the replacement, {}, was itself replaced: use what replaced it",
            Node::Value(value)
        );
        Ok(())
    }

    /// Checks an op or a block that is about to go.
    pub(super) fn check_departure(&self, node: Node) -> Result<()> {
        if !node.is_leaf() {
            self.check_contents(node)?;
        }
        match node {
            Node::Op(op) if self.has_gone(op) => refuse!(
                "{node} was already replaced in this conversion, or is in a recursively legal op"
            ),
            Node::Op(op) => self.check_not_drivers_cast(Some(op)),
            _ => self.check_replaces_nothing(node),
        }
    }

    fn check_contents(&self, node: Node) -> Result<()> {
        let mut inside = Vec::new();
        node.walk_ops(&mut |op| inside.push(op));
        // MLIR does not follow the branches of the op or block itself.
        inside.retain(|&op| node != op.into() && op.block().map(Node::Block) != Some(node));
        inside.retain(|&op| op.successor_count() > 0 && !self.retired.contains(op.into()));
        inside.into_iter().try_for_each(check_successors)?;
        self.check_replaces_nothing(node)
    }

    fn check_replaces_nothing(&self, node: Node) -> Result<()> {
        let mut values = Vec::new();
        node.walk(&mut |it| match it {
            Node::Value(value) if value.defining_op().map(Node::Op) != Some(node) => {
                values.push(value)
            }
            _ => {}
        });
        let is_outside = |other: Node| !node.contains(other);
        let is_needed = |&source: &Value| {
            let is_live = |user: Op| self.check_not_retired(user.into()).is_ok();
            is_outside(source.into())
                && (source
                    .users()
                    .any(|it| is_outside(it.into()) && is_live(it))
                    || !self.retired.replaced_by(source).is_empty())
        };
        let mut values = values.into_iter();
        match values.find(|&value| self.retired.replaced_by(value).iter().any(is_needed)) {
            Some(value) => refuse!(
                "cannot erase {node}: {} in it replaces a value outside it",
                Node::Value(value)
            ),
            None => Ok(()),
        }
    }

    /// The driver leaves the uses that come before their replacement, and erases the argument.
    pub(super) fn check_inlined(
        &self,
        from: Value,
        to: Value,
        source: Block,
        point: Point,
    ) -> Result<()> {
        let Some(maker) = to.defining_op() else {
            return Ok(());
        };
        let is_too_early = |user: Op| match user.block() {
            Some(block) if block == source && maker.block() == Some(point.block) => {
                point.before.is_some_and(|next| !maker.is_before(next))
            }
            block => block.is_some() && block == maker.block() && !maker.is_before(user),
        };
        ensure!(
            !Node::Block(source).contains(maker.into()) && !from.users().any(is_too_early),
            "{} cannot replace a block argument that is used before it",
            Node::Value(to)
        );
        Ok(())
    }

    /// The op at or around `node` that a fold or a native pattern has replaced. The driver frees
    /// it at the end, with all that a later pattern has put into it.
    #[inline]
    pub(super) fn replaced_natively_around(&self, node: Node) -> Option<Node> {
        let beside_match = self.begun_in.map(Node::Block);
        let around = node.ancestry().take_while(|&it| Some(it) != beside_match);
        let mut ops = around.filter_map(Node::as_op);
        ops.find(|&op| self.is_replaced_container(op)).map(Node::Op)
    }

    fn is_replaced_container(&self, op: Op) -> bool {
        let Some(probe) = self.probe.as_ref().filter(|_| self.defers_erasure()) else {
            return false;
        };
        let is_in_doubt = op.region_count() > 0
            && probe.candidates.lock().contains(&op)
            && !self.vetted.borrow().contains(&op)
            && !self
                .begun_in
                .is_some_and(|it| Node::Op(op).contains(it.into()));
        let has_gone = is_in_doubt && can_be_walked(op) && self.has_gone(op);
        if is_in_doubt && !has_gone {
            self.vetted.borrow_mut().insert(op);
        }
        has_gone
    }

    /// Whether folding `op` to a value that it was made from would send replacements round in a
    /// circle, which the driver follows for ever.
    pub fn could_fold_into_itself(&self, op: Op) -> bool {
        if !self.has_forwarded {
            return false;
        }
        let mut inputs: Vec<_> = op.operands().collect();
        let mut seen = 0;
        // A folder also looks at what made its operands, and at what made theirs.
        for _ in 0..2 {
            let makers = inputs[seen..].iter().filter_map(|it| it.defining_op());
            let deeper: Vec<_> = makers.flat_map(Op::operands).take(64).collect();
            seen = inputs.len();
            inputs.extend(deeper);
        }
        self.leads_to(&inputs, |value| value.defining_op() == Some(op))
    }

    fn has_gone(&self, op: Op) -> bool {
        let probe = self.probe.as_ref().filter(|_| self.defers_erasure());
        !self.is_known_live(op) && probe.is_some_and(|it| it.has_gone(self.rewriter, op))
    }
}

pub(crate) const CAST: &str = "builtin.unrealized_conversion_cast";

pub(crate) fn is_cast(op: Op) -> bool {
    op.name().identifier().bytes() == CAST.as_bytes()
}

/// The driver lists what it is to legalize by following branches, and the replaced ones too.
pub(crate) fn can_be_walked(op: Op) -> bool {
    let mut is_closed = true;
    for region in op.regions().map(Node::Region) {
        region.walk_ops(&mut |it| is_closed &= branches_locally(it));
    }
    is_closed
}

fn branches_locally(op: Op) -> bool {
    let region = || op.block().and_then(Block::region);
    op.successors().all(|it| it.region() == region())
}

fn check_successors(op: Op) -> Result<()> {
    ensure!(
        op.is_whole() && branches_locally(op),
        "'{}' branches to a block outside its region",
        op.name()
    );
    Ok(())
}

/// Whether `op` is earlier than `other`, or than an op around it, in the same block.
fn comes_before(op: Op, other: Op) -> bool {
    let mut around = std::iter::successors(Some(other), |it| it.parent());
    let beside = around.find(|it| it.block().is_some() && it.block() == op.block());
    beside.is_some_and(|it| op.is_before(it))
}
