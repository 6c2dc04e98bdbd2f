//! Connects each `%name` to its definition, from the text alone.

use super::file::Tree;
use super::nodes::{ItemKind, Operation, Syntax};
use crate::text::{Cursor, Kind, Scan, Span};
use rustc_hash::FxHashMap;
use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// Results of this operation, from this position on.
    Result(usize, usize),
    /// An argument in a label of this region.
    Argument(usize),
    /// An argument that this operation's header gives to its regions.
    Binding(usize),
}

#[derive(Debug)]
pub(crate) struct Definition {
    pub name: Span,
    /// More than one for `%name:2`.
    pub count: usize,
    pub origin: Origin,
    /// The offset of an earlier definition of the name that is in scope, or of an earlier use.
    pub rival: Option<usize>,
}

/// A `%name` in an operation's header.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Occurrence {
    pub span: Span,
    pub definition: Option<usize>,
    /// The `1` of `%name#1`.
    pub index: usize,
    pub is_binding: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Values {
    pub definitions: Vec<Definition>,
    occurrences: Vec<Occurrence>,
    /// The definitions in labels, in source order.
    arguments: Vec<usize>,
    /// For each operation: its occurrences, and the definitions of its bindings and results.
    operations: Vec<(Range<usize>, Range<usize>)>,
}

struct Scope<'a> {
    region: usize,
    names: Vec<&'a str>,
    /// The occurrences from this index on are within it.
    first_occurrence: usize,
}

struct Resolver<'a> {
    tree: &'a Tree,
    scan: &'a Scan<'a>,
    values: Values,
    visible: FxHashMap<&'a str, Vec<usize>>,
    /// Uses that came before any definition.
    forward: FxHashMap<&'a str, Vec<usize>>,
    scopes: Vec<Scope<'a>>,
}

impl Values {
    pub fn new(tree: &Tree) -> Self {
        let scan = tree.scan();
        let mut resolver = Resolver {
            tree,
            scan: &scan,
            values: Self::default(),
            visible: FxHashMap::default(),
            forward: FxHashMap::default(),
            scopes: Vec::new(),
        };
        let labels = tree
            .items
            .iter()
            .filter(|item| item.kind == ItemKind::Label);
        let mut labels = labels.peekable();
        for (index, operation) in tree.operations.iter().enumerate() {
            while let Some(label) = labels.next_if(|it| it.span.start() < operation.span.start()) {
                resolver.label(label.span, label.region as usize);
            }
            resolver.operation(index, operation);
        }
        labels.for_each(|label| resolver.label(label.span, label.region as usize));
        resolver.values
    }

    pub fn occurrences(&self, operation: usize) -> &[Occurrence] {
        &self.occurrences[self.operations[operation].0.clone()]
    }

    pub fn uses(&self, operation: usize) -> impl Iterator<Item = &Occurrence> {
        let all = self.occurrences(operation).iter();
        all.filter(|occurrence| !occurrence.is_binding)
    }

    pub fn occurrence_at(&self, operation: usize, offset: usize) -> Option<&Occurrence> {
        let all = self.occurrences(operation);
        let found = all.binary_search_by_key(&offset, |occurrence| occurrence.span.start());
        Some(&all[found.ok()?])
    }

    /// The definition at an offset in a label.
    pub fn argument_at(&self, offset: usize) -> Option<usize> {
        let start = |&id: &usize| self.definitions[id].name.start();
        let found = self.arguments.binary_search_by_key(&offset, start);
        Some(self.arguments[found.ok()?])
    }

    /// The definitions of an operation's bindings, then of its results.
    pub fn defined_by(&self, operation: usize) -> Range<usize> {
        self.operations[operation].1.clone()
    }

    pub fn is_defined(&self, occurrence: &Occurrence) -> bool {
        let definition = occurrence.definition.map(|id| &self.definitions[id]);
        definition.is_some_and(|found| occurrence.index < found.count)
    }

    /// The operation whose result this is.
    pub fn producer(&self, occurrence: &Occurrence) -> Option<usize> {
        match self.definitions[occurrence.definition?].origin {
            Origin::Result(operation, _) => Some(operation),
            Origin::Argument(_) | Origin::Binding(_) => None,
        }
    }
}

impl<'a> Resolver<'a> {
    /// Leaves the regions that have ended, and enters `region` if it is new.
    fn enter(&mut self, region: usize) {
        let regions = &self.tree.regions;
        let start = regions[region].span.start();
        while let Some(scope) = self.scopes.pop_if(|scope| {
            let open = regions[scope.region].span;
            scope.region != region && !(open.range().contains(&start) && scope.region < region)
        }) {
            for name in scope.names {
                self.visible.get_mut(name).and_then(Vec::pop);
            }
        }
        if self.scopes.last().is_some_and(|top| top.region == region) {
            return;
        }
        self.scopes.push(Scope {
            region,
            names: Vec::new(),
            first_occurrence: self.values.occurrences.len(),
        });
        if let Some(owner) = regions[region].owner {
            for definition in self.values.defined_by(owner as usize) {
                if let Origin::Binding(_) = self.values.definitions[definition].origin {
                    self.show(definition);
                }
            }
        }
    }

    fn add(&mut self, name: Span, count: usize, origin: Origin) -> usize {
        self.values.definitions.push(Definition {
            name,
            count,
            origin,
            rival: None,
        });
        self.values.definitions.len() - 1
    }

    /// Makes a definition visible in the current region, also to its earlier uses there.
    fn show(&mut self, definition: usize) {
        let name = self.tree.slice(self.values.definitions[definition].name);
        let Some(scope) = self.scopes.last_mut() else {
            return;
        };
        scope.names.push(name);
        let visible = self.visible.entry(name).or_default();
        let mut rival = visible.last().map(|&it| self.values.definitions[it].name);
        visible.push(definition);
        if let Some(waiting) = self.forward.get_mut(name) {
            while let Some(index) = waiting.pop_if(|it| *it >= scope.first_occurrence) {
                self.values.occurrences[index].definition = Some(definition);
                rival = Some(self.values.occurrences[index].span);
            }
        }
        self.values.definitions[definition].rival = rival.map(Span::start);
    }

    fn label(&mut self, span: Span, region: usize) {
        self.enter(region);
        let mut cursor = self.tree.cursor(span, self.scan);
        while let Some(name) = next_value(&mut cursor) {
            let definition = self.add(name, 1, Origin::Argument(region));
            self.values.arguments.push(definition);
            self.show(definition);
        }
    }

    fn operation(&mut self, index: usize, operation: &Operation) {
        self.enter(operation.parent());
        let first = (self.values.occurrences.len(), self.values.definitions.len());
        let may_bind = operation.syntax != Syntax::Generic && !operation.regions().is_empty();
        for part in self.tree.header(operation) {
            let mut cursor = self.tree.cursor(part, self.scan);
            while let Some(span) = next_value(&mut cursor) {
                self.occurrence(span, may_bind.then_some(index), cursor.at(b'='));
            }
        }

        let results = Span::new(operation.span.start(), operation.name.start());
        let mut cursor = self.tree.cursor(results, self.scan);
        let mut position = 0usize;
        while let Some(name) = next_value(&mut cursor) {
            let count = cursor.eat(b':').then(|| cursor.bump().parse().ok());
            let count = count.flatten().unwrap_or(1);
            let definition = self.add(name, count, Origin::Result(index, position));
            self.show(definition);
            position = position.saturating_add(count);
        }
        self.values.operations.push((
            first.0..self.values.occurrences.len(),
            first.1..self.values.definitions.len(),
        ));
    }

    fn occurrence(&mut self, span: Span, binder: Option<usize>, is_assigned: bool) {
        let written = self.tree.slice(span);
        let (name, index) = written.split_once('#').unwrap_or((written, "0"));
        let mut definition = self.visible.get(name).and_then(|all| all.last().copied());
        let binder = binder.filter(|_| name == written && (is_assigned || definition.is_none()));
        if let Some(operation) = binder {
            definition = Some(self.add(span, 1, Origin::Binding(operation)));
        } else if definition.is_none() {
            let waiting = self.forward.entry(name).or_default();
            waiting.push(self.values.occurrences.len());
        }
        self.values.occurrences.push(Occurrence {
            span,
            definition,
            index: index.parse().unwrap_or(usize::MAX),
            is_binding: binder.is_some(),
        });
    }
}

fn next_value(cursor: &mut Cursor) -> Option<Span> {
    while !cursor.at_end() {
        let token = cursor.token;
        cursor.atom();
        if token.kind == Kind::Value {
            return Some(token.span);
        }
    }
    None
}
