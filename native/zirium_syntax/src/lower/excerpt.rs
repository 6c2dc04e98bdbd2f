//! A few statements of a file, with just enough of what precedes them for MLIR to read them as it
//! would in the whole: the operations around them, and what defines the names that they use.

use super::state::{Loss, Lowering};
use crate::text::{Kind, Span, next_token, tokens};
use crate::tree::{Item, ItemKind, Tree, Values};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// How many statements an excerpt is about.
const LENGTH: usize = 16;

pub(super) struct Excerpt {
    /// The bytes that it is about. It ends with them, even within a region.
    pub subject: Range<usize>,
    /// All its operations, in source order.
    pub operations: BTreeSet<usize>,
    /// What is left out before the subject, in source order.
    pub gaps: Vec<Span>,
}

impl Excerpt {
    /// Whether an error at this offset is one that the whole file has too. The operands of an
    /// operation may be checked only once its regions have been read.
    pub fn answers_for(&self, tree: &Tree, at: usize) -> bool {
        let Range { start, end } = self.subject;
        let last = tree
            .operation_at(at)
            .map(|it| tree.operations()[it].span.end());
        at >= start || last.is_some_and(|last| start < last && last <= end)
    }
}

/// Goes through a file. Each excerpt shares a statement with the next, since MLIR may notice the
/// fault of one statement only in the following one.
pub(super) struct Excerpts<'a> {
    tree: &'a Tree,
    /// The offset and region of each operation, label and alias.
    statements: Vec<(usize, usize)>,
    next: usize,
    /// Labels and aliases, by region and name.
    named: FxHashMap<(usize, &'a str), &'a Item>,
}

impl<'a> Excerpts<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let operations = tree.operations().iter();
        let mut statements: Vec<_> = operations
            .map(|it| (it.span.start(), it.parent()))
            .collect();
        let mut named = FxHashMap::default();
        for item in &tree.items {
            let (at, region) = (item.span.start(), item.region as usize);
            statements.push((at, region));
            if matches!(item.kind, ItemKind::Label | ItemKind::Alias) {
                let name = tree.slice(next_token(tree.text(), at).span);
                named.entry((region, name)).or_insert(item);
            }
        }
        statements.sort_unstable();
        Self {
            tree,
            statements,
            next: 0,
            named,
        }
    }

    fn first_from(&self, offset: usize) -> usize {
        self.statements.partition_point(|it| it.0 < offset)
    }

    pub fn pass(&mut self, excerpt: &Excerpt) {
        self.next = (self.first_from(excerpt.subject.end).saturating_sub(1)).max(self.next + 1);
    }

    pub fn current(&mut self, lowering: &Lowering) -> Option<Excerpt> {
        let tree = self.tree;
        let (start, region, around) = loop {
            let &(start, region) = self.statements.get(self.next)?;
            let owner = tree.regions()[region].owner.map(|it| it as usize);
            let around: Vec<_> = std::iter::successors(owner, |&it| tree.owner(it)).collect();
            match around
                .iter()
                .rfind(|&&it| lowering.loss(it) > Loss::Placeholder)
            {
                Some(&lost) => self.next = self.first_from(tree.operations()[lost].span.end()),
                None => break (start, region, around),
            }
        };
        let following = self.statements.get(self.next + LENGTH);
        let end = following
            .map_or(usize::MAX, |it| it.0)
            .min(self.limit(region));
        let before = |offset| {
            tree.operations()
                .partition_point(|it| it.span.start() < offset)
        };
        let mut context = Context {
            excerpts: self,
            lowering,
            start,
            operations: around
                .into_iter()
                .chain(before(start)..before(end))
                .collect(),
            items: BTreeMap::new(),
        };
        context.complete(&lowering.types.values(), tree.items_in(start..end));
        Some(Excerpt {
            subject: start..end,
            gaps: context.gaps(),
            operations: context.operations,
        })
    }

    /// Where an excerpt that begins in a region must end: before any statement outside it, since
    /// that could define anew a name that the excerpt has left undefined.
    fn limit(&self, mut region: usize) -> usize {
        let tree = self.tree;
        loop {
            let owner = tree.regions()[region].owner;
            let owner = owner.map(|it| &tree.operations()[it as usize]);
            let Some(owner) = owner.filter(|it| it.regions().end == region + 1) else {
                return inside(tree, region).end;
            };
            let following = self.statements.get(self.first_from(owner.span.end()));
            if following.is_some_and(|it| it.1 == owner.parent()) {
                return owner.span.end();
            }
            region = owner.parent();
        }
    }
}

/// A region without its braces.
fn inside(tree: &Tree, region: usize) -> Range<usize> {
    let Range { start, end } = tree.regions()[region].span.range();
    match region {
        0 => tree.source().start()..end,
        _ => start + 1..(end - usize::from(tree.scan().closes(start))).max(start + 1),
    }
}

/// Gathers what an excerpt needs from before `start`.
struct Context<'a> {
    excerpts: &'a Excerpts<'a>,
    lowering: &'a Lowering<'a>,
    start: usize,
    operations: BTreeSet<usize>,
    /// By offset.
    items: BTreeMap<usize, &'a Item>,
}

impl<'a> Context<'a> {
    fn complete(&mut self, values: &Values, own_items: &[Item]) {
        let tree = self.excerpts.tree;
        // The operands of what is added here stay undefined, which MLIR allows until the end.
        for index in self.operations.clone() {
            for definition in values.uses(index).filter_map(|it| it.definition) {
                self.keep_at(values.definitions[definition].name.start());
            }
            let own = values.definitions[values.defined_by(index)].iter();
            own.filter_map(|it| it.rival)
                .for_each(|at| self.keep_at(at));
        }
        let mut pending: Vec<_> = own_items
            .iter()
            .map(|it| (it.span, it.region as usize))
            .collect();
        for &index in &self.operations.clone() {
            let operation = &tree.operations()[index];
            let parts = tree.header(operation).chain([operation.location()]);
            pending.extend(parts.map(|part| (part, operation.parent())));
            for region in tree.regions_of(operation) {
                let label = tree.entry_label(region.span);
                let items = tree.items_in(label.unwrap_or_default().range());
                items.iter().for_each(|item| _ = self.keep(item));
            }
        }
        pending.extend(self.items.values().map(|it| (it.span, it.region as usize)));
        while let Some((span, region)) = pending.pop() {
            let text = tree.slice(span);
            for token in tokens(text) {
                let scope = match token.kind {
                    Kind::Block => region,
                    Kind::Hash | Kind::Bang => 0,
                    _ => continue,
                };
                if let Some(item) = self.excerpts.named.get(&(scope, &text[token.span.range()]))
                    && self.keep(item)
                {
                    pending.push((item.span, scope));
                }
            }
        }
    }

    /// Says whether the item is new to the excerpt.
    fn keep(&mut self, item: &'a Item) -> bool {
        item.span.start() < self.start
            && !self.lowering.is_dropped(item)
            && self.items.insert(item.span.start(), item).is_none()
    }

    /// Keeps the label or operation at an earlier offset, if its region is still open.
    fn keep_at(&mut self, at: usize) {
        let (tree, start) = (self.excerpts.tree, self.start);
        let is_open = |region: usize| at < start && start < tree.regions()[region].span.end();
        match tree.items_in(0..at).last().filter(|it| at < it.span.end()) {
            Some(label) => _ = is_open(label.region as usize) && self.keep(label),
            None => {
                let found = tree.operation_at(at);
                let found = found.filter(|&it| is_open(tree.operations()[it].parent()));
                self.operations.extend(found);
            }
        }
    }

    fn gaps(&self) -> Vec<Span> {
        let tree = self.excerpts.tree;
        // Where the text that is kept stops and resumes, in turn.
        let mut edges = vec![tree.source().start()];
        for operation in self.operations.iter().map(|&it| &tree.operations()[it]) {
            let regions = operation.regions().map(|it| inside(tree, it));
            edges.extend(regions.flat_map(|it| [it.start, it.end]));
            edges.extend([operation.span.start(), operation.span.end()]);
        }
        edges.extend(
            self.items
                .values()
                .flat_map(|it| [it.span.start(), it.span.end()]),
        );
        edges.retain(|&at| at < self.start);
        edges.sort_unstable();
        edges.push(self.start);
        let gaps = edges.chunks_exact(2).map(|it| Span::new(it[0], it[1]));
        let is_filled = |gap: &Span| next_token(tree.text(), gap.start()).span.start() < gap.end();
        gaps.filter(is_filled).collect()
    }
}
