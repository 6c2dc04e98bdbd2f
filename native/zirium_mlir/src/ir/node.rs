//! Ops, blocks, regions and values, seen as one tree.

use super::Definition;
use crate::{Block, Op, Region, Value};
use rustc_hash::FxHashSet;
use std::fmt;
use std::iter::successors;

/// Anything that dies when it, or something around it, is erased.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Node {
    Op(Op),
    Block(Block),
    Region(Region),
    Value(Value),
}

/// A use whose two ends lie on different sides of a subtree's boundary.
#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    pub user: Op,
    /// A value, or a successor block.
    pub used: Node,
}

impl Node {
    #[inline]
    pub fn address(self) -> usize {
        match self {
            Node::Op(op) => op.address(),
            Node::Block(block) => block.address(),
            Node::Region(region) => region.address(),
            Node::Value(value) => value.address(),
        }
    }

    pub fn as_op(self) -> Option<Op> {
        match self {
            Node::Op(op) => Some(op),
            _ => None,
        }
    }

    pub fn as_block(self) -> Option<Block> {
        match self {
            Node::Block(block) => Some(block),
            _ => None,
        }
    }

    #[inline]
    pub fn parent(self) -> Option<Node> {
        match self {
            Node::Op(op) => op.block().map(Node::Block),
            Node::Block(block) => block.region().map(Node::Region),
            Node::Region(region) => region.parent().map(Node::Op),
            Node::Value(value) => Some(match value.definition() {
                Definition::Result(op, _) => Node::Op(op),
                Definition::Argument(block, _) => Node::Block(block),
            }),
        }
    }

    /// This node, then each that contains it.
    pub fn ancestry(self) -> impl Iterator<Item = Node> + Clone {
        successors(Some(self), |node| node.parent())
    }

    pub fn top(self) -> Node {
        let nearest_op = match self {
            Node::Op(op) => Some(op),
            Node::Block(block) => block.parent(),
            Node::Region(region) => region.parent(),
            Node::Value(value) => value.defining_op(),
        };
        match nearest_op.map(Op::outermost) {
            Some(op) if op.block().is_none() => Node::Op(op),
            outermost => {
                let start = outermost.map_or(self, Node::Op);
                start.ancestry().last().unwrap_or(start)
            }
        }
    }

    /// True of a node and itself.
    #[inline]
    pub fn contains(self, other: Node) -> bool {
        other.ancestry().any(|ancestor| ancestor == self)
    }

    /// True when work on the whole subtree is as small as work on one op.
    #[inline(always)]
    pub fn is_leaf(self) -> bool {
        matches!(self, Node::Op(op) if op.region_count() == 0) || self.is_hollow()
    }

    fn is_hollow(self) -> bool {
        match self {
            Node::Op(op) => op.regions().all(|region| region.first_block().is_none()),
            Node::Block(block) => block.first_op().is_none(),
            Node::Region(region) => region.first_block().is_none(),
            Node::Value(_) => true,
        }
    }

    /// True when the subtree has few enough ops and blocks to be walked on any thread.
    #[inline]
    pub fn is_small(self) -> bool {
        self.is_leaf() || self.fits(&mut 64)
    }

    fn fits(self, budget: &mut usize) -> bool {
        *budget = budget.saturating_sub(1);
        *budget > 0
            && match self {
                Node::Op(op) => op.regions().all(|it| Node::Region(it).fits(budget)),
                Node::Block(block) => block.ops().all(|it| Node::Op(it).fits(budget)),
                Node::Region(region) => region.blocks().all(|it| Node::Block(it).fits(budget)),
                Node::Value(_) => true,
            }
    }

    /// Visits this node and all beneath it, parents first. `visit` must not unlink them.
    #[inline(always)]
    pub fn walk(self, visit: &mut impl FnMut(Node)) {
        match self {
            Node::Op(op) if op.region_count() == 0 => {
                visit(self);
                op.results().for_each(|value| visit(Node::Value(value)));
            }
            _ => self.descend(visit),
        }
    }

    fn descend(self, visit: &mut impl FnMut(Node)) {
        visit(self);
        match self {
            Node::Op(op) => {
                op.results().for_each(|value| visit(Node::Value(value)));
                op.regions().for_each(|it| Node::Region(it).walk(visit));
            }
            Node::Block(block) => {
                block.arguments().for_each(|it| visit(Node::Value(it)));
                block.ops().for_each(|op| Node::Op(op).walk(visit));
            }
            Node::Region(region) => region.blocks().for_each(|it| Node::Block(it).walk(visit)),
            Node::Value(_) => {}
        }
    }

    pub fn walk_ops(self, visit: &mut impl FnMut(Op)) {
        match self {
            Node::Op(op) => {
                visit(op);
                op.children().for_each(|it| Node::Op(it).walk_ops(visit));
            }
            Node::Block(block) => block.ops().for_each(|op| Node::Op(op).walk_ops(visit)),
            Node::Region(region) => {
                for block in region.blocks() {
                    Node::Block(block).walk_ops(visit);
                }
            }
            Node::Value(_) => {}
        }
    }

    /// The uses, from outside this subtree, of the values and blocks in it.
    pub fn uses_from_outside(self) -> Vec<Crossing> {
        let inside = self.membership();
        let mut crossings = Vec::new();
        self.walk(&mut |used| {
            let mut note = |user| {
                if !inside(Node::Op(user)) {
                    crossings.push(Crossing { user, used });
                }
            };
            match used {
                Node::Value(value) => value.users().for_each(&mut note),
                Node::Block(block) => block.users().into_iter().for_each(&mut note),
                Node::Op(_) | Node::Region(_) => {}
            }
        });
        crossings
    }

    /// The uses, by ops in this subtree, of values and blocks outside it.
    pub fn uses_of_outside(self) -> Vec<Crossing> {
        let inside = self.membership();
        let mut crossings = Vec::new();
        self.walk_ops(&mut |user| {
            let values = user.operands().map(Node::Value);
            let used = values.chain(user.successors().map(Node::Block));
            let outside = used.filter(|&used| !inside(used));
            crossings.extend(outside.map(|used| Crossing { user, used }));
        });
        crossings
    }

    /// Like `contains`, at a cost that does not grow with the depth.
    fn membership(self) -> impl Fn(Node) -> bool {
        let mut blocks = FxHashSet::default();
        self.walk(&mut |node| {
            if let Node::Block(block) = node {
                blocks.insert(block);
            }
        });
        move |node| {
            let found = node.ancestry().find_map(|node| match node {
                _ if node == self => Some(true),
                Node::Block(block) => Some(blocks.contains(&block)),
                _ => None,
            });
            found.unwrap_or(false)
        }
    }

    /// MLIR can neither copy nor verify an op whose operand or successor was destroyed.
    pub fn check_whole(self) -> crate::Result<()> {
        let mut broken = None;
        self.walk_ops(&mut |op| broken = broken.or((!op.is_whole()).then_some(op)));
        match broken {
            Some(op) => crate::refuse!("'{}' uses something that was erased", op.name()),
            None => Ok(()),
        }
    }

    /// Frees detached trees, which may use each other but which nothing else may use.
    pub fn free_all(roots: &[Node]) {
        // A region drops the references inside it as it goes, so a lone module needs no second walk.
        if !matches!(roots, [Node::Op(op)] if op.is_module() && op.region_count() == 1 && op.operand_count() == 0)
        {
            roots.iter().for_each(|root| root.drop_references());
        }
        for &root in roots {
            match root {
                Node::Op(op) => op.free(),
                Node::Block(block) => block.free(),
                Node::Region(region) => region.free(),
                Node::Value(_) => {}
            }
        }
    }

    /// Empties every operand and successor in the subtree.
    pub fn drop_references(self) {
        match self {
            Node::Op(op) => op.drop_references(),
            Node::Block(block) => block.drop_references(),
            Node::Region(region) => region.drop_references(),
            Node::Value(_) => {}
        }
    }
}

impl Crossing {
    /// Empties the use, which leaves the user unable to verify.
    pub fn sever(self) {
        let Crossing { user, used } = self;
        for index in 0..user.operand_count() {
            if user.operand(index).map(Node::Value) == Some(used) {
                user.drop_operand(index);
            }
        }
        for index in 0..user.successor_count() {
            if user.successor(index).map(Node::Block) == Some(used) {
                user.drop_successor(index);
            }
        }
    }
}

/// Names the node in an error message.
impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Node::Op(op) => write!(formatter, "'{}'", op.name()),
            Node::Block(_) => formatter.write_str("a block"),
            Node::Region(_) => formatter.write_str("a region"),
            Node::Value(value) => match value.defining_op() {
                Some(op) => write!(formatter, "a result of '{}'", op.name()),
                None => formatter.write_str("a block argument"),
            },
        }
    }
}

macro_rules! nodes {
    ($($kind:ident),+) => {$(
        impl From<$kind> for Node {
            fn from(entity: $kind) -> Node {
                Node::$kind(entity)
            }
        }
    )+};
}

nodes!(Op, Block, Region, Value);
