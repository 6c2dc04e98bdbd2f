//! A parsed file, and the ways around it.

use super::limits::{LimitError, Limits};
use super::nodes::{Item, ItemKind, Operation, Region, Syntax};
use super::parser::parse;
use crate::registry::{Entry, Registry};
use crate::text::{Braces, Cursor, Lines, Scan, Source, Span, result_list, unquote};
use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// Operations and items are in source order.
#[derive(Debug)]
pub struct Tree {
    pub(super) source: Source,
    pub(super) registry: Arc<Registry>,
    pub(super) limits: Limits,
    braces: Braces,
    pub(super) operations: Vec<Operation>,
    pub(super) regions: Vec<Region>,
    pub(crate) items: Vec<Item>,
    pub(super) errors: Vec<(Span, &'static str)>,
    lines: OnceLock<Lines>,
}

impl Tree {
    pub fn parse(
        bytes: impl Into<Vec<u8>>,
        registry: &Arc<Registry>,
        limits: Limits,
    ) -> Result<Self, LimitError> {
        let bytes = bytes.into();
        let limit = limits.max_bytes.min(u32::MAX as usize - 1);
        if bytes.len() > limit {
            let size = bytes.len();
            return Err(LimitError::Bytes { size, limit });
        }
        let source = Source::new(bytes);
        let braces = Braces::new(source.text());
        let tables = parse(&source, &braces, registry, limits.max_depth)?;
        Ok(Self {
            source,
            registry: Arc::clone(registry),
            limits,
            braces,
            operations: tables.operations,
            regions: tables.regions,
            items: tables.items,
            errors: tables.errors,
            lines: OnceLock::new(),
        })
    }

    /// Parses other text with this tree's registry, whatever its size.
    pub fn parse_printed(&self, text: impl Into<Vec<u8>>) -> Result<Self, LimitError> {
        Self::parse(text, &self.registry, Limits::NONE)
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn text(&self) -> &str {
        self.source.text()
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text()[span.range()]
    }

    pub fn registry(&self) -> &Arc<Registry> {
        &self.registry
    }

    pub fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| Lines::new(self.text()))
    }

    pub fn operations(&self) -> &[Operation] {
        &self.operations
    }

    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    pub fn regions_of(&self, operation: &Operation) -> &[Region] {
        &self.regions[operation.regions()]
    }

    /// The operations directly in a region.
    pub fn children(&self, region: usize) -> impl Iterator<Item = usize> + '_ {
        let inside = self.regions[region].descendants();
        let within = move |index: usize| inside.contains(&index).then_some(index);
        let first = within(self.regions[region].descendants().start);
        std::iter::successors(first, move |&index| {
            within(self.operations[index].subtree_end())
        })
    }

    /// The operation that holds this one.
    pub fn owner(&self, operation: usize) -> Option<usize> {
        let region = &self.regions[self.operations[operation].parent()];
        region.owner.map(|index| index as usize)
    }

    /// The innermost operation at an offset.
    pub fn operation_at(&self, offset: usize) -> Option<usize> {
        let after = self
            .operations
            .partition_point(|op| op.span.start() <= offset);
        std::iter::successors(after.checked_sub(1), |&index| self.owner(index))
            .find(|&index| offset <= self.operations[index].span.end())
    }

    pub(crate) fn entry(&self, operation: &Operation) -> Option<&Entry> {
        match operation.syntax {
            Syntax::Native(index) | Syntax::Matched(index) => Some(self.registry.entry(index)),
            Syntax::Generic | Syntax::Recovered => None,
        }
    }

    /// The full name: `func.return` for `return`.
    pub fn name(&self, operation: &Operation) -> Cow<'_, str> {
        match self.entry(operation) {
            Some(entry) => entry.name.as_str().into(),
            None => unquote(self.slice(operation.name)),
        }
    }

    /// How many results it names.
    pub(crate) fn result_count(&self, operation: &Operation) -> usize {
        let results = &self.text()[operation.span.start()..operation.name.start()];
        result_list(&mut Cursor::new(results)).unwrap_or(0)
    }

    /// The text of an operation after its name, around its regions and before its location.
    pub(crate) fn header(&self, operation: &Operation) -> impl Iterator<Item = Span> + '_ {
        let regions = self.regions_of(operation).iter();
        let starts = [operation.name.end()].into_iter();
        let starts = starts.chain(regions.clone().map(|region| region.span.end()));
        let ends = regions.map(|region| region.span.start());
        let ends = ends.chain([operation.location().start()]);
        starts.zip(ends).map(|(start, end)| Span::new(start, end))
    }

    /// The items that begin within a range of bytes.
    pub(crate) fn items_in(&self, range: Range<usize>) -> &[Item] {
        let before = |offset| {
            self.items
                .partition_point(|item| item.span.start() < offset)
        };
        &self.items[before(range.start)..before(range.end.max(range.start))]
    }

    /// The label of a region's first block, if it is written.
    pub(crate) fn entry_label(&self, region: Span) -> Option<Span> {
        let first = crate::text::next_token(self.text(), region.start() + 1).span;
        let item = self.items_in(first.range()).first()?;
        (item.kind == ItemKind::Label).then_some(item.span)
    }

    pub(crate) fn scan(&self) -> Scan<'_> {
        Scan::new(&self.braces, self.text().len())
    }

    pub(crate) fn cursor<'a>(&'a self, span: Span, scan: &'a Scan) -> Cursor<'a> {
        Cursor::within(&self.text()[..span.end()], span.start(), Some(scan))
    }

    /// Whether the file is one module, so that MLIR wraps no other around it.
    pub fn has_own_module(&self) -> bool {
        let mut top = self.children(0);
        let first = top.next().map(|index| self.name(&self.operations[index]));
        first.is_some_and(|name| name == "builtin.module") && top.next().is_none()
    }
}
