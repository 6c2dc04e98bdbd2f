//! What is known of IR that has not changed since, so that a question about one item does not cost
//! the whole of its container each time. Whoever changes or frees IR must say so here.

use crate::ffi::analysis::{Dominance, Printer};
use crate::ffi::text::PrintOptions;
use crate::{Attribute, Identifier, Node, Op, OpOperand, Region};
use rustc_hash::{FxHashMap, FxHashSet};

/// An op of a block, a block of a region, or a use of a value.
#[derive(Clone, Copy)]
pub enum Item {
    Node(Node),
    Use(OpOperand),
}

/// What a printer was made for: its scope, the op that decides whether it prints the generic
/// form, and the options that were asked for.
pub type PrintRequest = (Op, Option<Op>, PrintOptions);

/// Enough to print a few functions side by side, or one in a few forms.
const KEPT_PRINTERS: usize = 4;

/// Indexing a table costs about as much as this many searches of it.
const SEARCHES_BEFORE_INDEX: usize = 4;

/// It is empty nearly always, and then a change costs one comparison.
#[derive(Default)]
pub struct Memo(Option<Box<Known>>);

#[derive(Default)]
struct Known {
    parts: FxHashMap<Node, Vec<Item>>,
    uses: FxHashMap<Node, Vec<Item>>,
    symbols: FxHashMap<Op, Symbols>,
    /// Of tables that had no index. A driver's callback, after which all is forgotten, makes few.
    searches: usize,
    /// The regions that no branch leads into or out of.
    closed: FxHashSet<Region>,
    /// Each with the top of the tree that it is about.
    dominance: Option<(Node, Dominance)>,
    printers: Vec<(Node, PrintRequest, Printer)>,
}

#[derive(Default)]
struct Symbols {
    by_name: FxHashMap<Attribute, Op>,
    /// Ops of the table whose names are yet to be read.
    unread: FxHashSet<Op>,
    /// The first of a name counts, which only reading all in order can tell.
    has_repeats: bool,
}

impl Node {
    pub fn items(self) -> impl Iterator<Item = Item> {
        let (mut ops, mut blocks, mut uses) = (None, None, None);
        match self {
            Node::Block(block) => ops = Some(block.ops().map(Node::Op)),
            Node::Region(region) => blocks = Some(region.blocks().map(Node::Block)),
            Node::Value(value) => uses = Some(value.uses()),
            Node::Op(_) => {}
        }
        let parts = ops.into_iter().flatten();
        let parts = parts.chain(blocks.into_iter().flatten()).map(Item::Node);
        parts.chain(uses.into_iter().flatten().map(Item::Use))
    }
}

impl Memo {
    fn known(&mut self) -> &mut Known {
        self.0.get_or_insert_default()
    }

    #[inline]
    pub fn clear(&mut self) {
        if self.0.is_some() {
            self.0 = None;
        }
    }

    /// The items that were kept for this container.
    pub fn items(&mut self, container: Node) -> Option<&mut Vec<Item>> {
        self.0.as_mut()?.lists(container).get_mut(&container)
    }

    pub fn keep_items(&mut self, container: Node, items: Vec<Item>) {
        self.known().lists(container).insert(container, items);
    }

    pub fn knows_symbols(&self, table: Op) -> bool {
        let known = self.0.as_ref();
        known.is_some_and(|it| it.symbols.contains_key(&table))
    }

    /// The first op of this name directly in `table`.
    pub fn symbol(&mut self, table: Op, name: Identifier) -> Option<Op> {
        let known = self.known();
        if known.searches < SEARCHES_BEFORE_INDEX && !known.symbols.contains_key(&table) {
            known.searches += 1;
            return (table.children()).find(|op| op.symbol_name() == Some(name.into()));
        }
        let symbols = known.symbols.entry(table);
        let symbols = symbols.or_insert_with(|| Symbols::of(table));
        if !symbols.unread.is_empty() {
            let unread = std::mem::take(&mut symbols.unread);
            symbols.read(unread.into_iter());
            if symbols.has_repeats {
                *symbols = Symbols::of(table);
            }
        }
        symbols.by_name.get(&name.into()).copied()
    }

    pub(crate) fn dominance(&mut self, top: Node) -> &Dominance {
        let kept = &mut self.known().dominance;
        kept.take_if(|it| it.0 != top);
        &kept.get_or_insert_with(|| (top, Dominance::new())).1
    }

    pub fn take_printer(&mut self, request: PrintRequest) -> Option<Printer> {
        let printers = &mut self.0.as_mut()?.printers;
        let index = printers.iter().position(|it| it.1 == request)?;
        Some(printers.remove(index).2)
    }

    pub(crate) fn closed_regions(&mut self) -> &mut FxHashSet<Region> {
        &mut self.known().closed
    }

    pub fn keep_printer(&mut self, request: PrintRequest, printer: Printer) {
        let printers = &mut self.known().printers;
        printers.truncate(KEPT_PRINTERS - 1);
        printers.insert(0, (Node::Op(request.0).top(), request, printer));
    }

    /// For a change in place: to an op's attributes, operands or types, or within a block or region.
    #[inline]
    pub fn before_change(&mut self, node: Node) {
        if let Some(known) = &mut self.0 {
            known.unsettle(node);
        }
    }

    /// For a node that is about to be moved, erased or freed.
    #[inline]
    pub fn before_removal(&mut self, node: Node) {
        if let Some(known) = &mut self.0 {
            known.remove(node);
        }
    }

    #[inline]
    pub fn after_insertion(&mut self, node: Node) {
        if let Some(known) = &mut self.0 {
            node.parent().inspect(|it| _ = known.parts.remove(it));
            known.unsettle(node);
        }
    }
}

impl Known {
    fn lists(&mut self, container: Node) -> &mut FxHashMap<Node, Vec<Item>> {
        match container {
            Node::Value(_) => &mut self.uses,
            _ => &mut self.parts,
        }
    }

    fn unsettle(&mut self, node: Node) {
        self.uses = FxHashMap::default();
        self.closed = FxHashSet::default();
        self.parts.remove(&node);
        self.dominance.take_if(|it| it.0 == node.top());
        self.printers.retain(|it| it.0 != node.top());
        let around = node.ancestry().skip(1).find_map(Node::as_op);
        let Some(table) = around.filter(|_| !matches!(node, Node::Value(_))) else {
            return;
        };
        match (node, self.symbols.get_mut(&table)) {
            (Node::Op(op), Some(symbols)) if !symbols.has_repeats => symbols.reread(op),
            _ => _ = self.symbols.remove(&table),
        }
    }

    fn remove(&mut self, node: Node) {
        self.unsettle(node);
        node.parent().inspect(|it| _ = self.parts.remove(it));
        if !matches!(node, Node::Op(op) if op.region_count() == 0) {
            self.parts.retain(|&it, _| !node.contains(it));
        }
        self.symbols.retain(|&it, _| !node.contains(it.into()));
        if let Node::Op(op) = node
            && let Some(symbols) = op.parent().and_then(|it| self.symbols.get_mut(&it))
        {
            symbols.unread.remove(&op);
        }
    }
}

impl Symbols {
    fn of(table: Op) -> Self {
        let mut symbols = Self::default();
        symbols.read(table.children());
        symbols
    }

    fn read(&mut self, ops: impl Iterator<Item = Op>) {
        for (name, op) in ops.filter_map(|op| Some((op.symbol_name()?, op))) {
            self.has_repeats |= *self.by_name.entry(name).or_insert(op) != op;
        }
    }

    fn reread(&mut self, op: Op) {
        if let Some(name) = op.symbol_name()
            && self.by_name.get(&name) == Some(&op)
        {
            self.by_name.remove(&name);
        }
        self.unread.insert(op);
    }
}
