//! The generic form spells out every type, but clauses and recovered operations may not. A type
//! is then taken from the value's definition. Where that is in syntax we have no grammar for, it
//! is a guess, and MLIR's complaint about a wrong guess names the right type.

use super::rejection::Rejection;
use crate::format::{Parts, Problem, Site};
use crate::text::{Boundary, Cursor, Kind, Scan, Span, split_list};
use crate::tree::{Origin, Syntax, Tree, Values};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::OnceCell;
use std::rc::Rc;

/// A definition, and the index among its results.
type Value = (usize, usize);

const UNKNOWN: &str = "none";

/// How many `%x = %y` are followed to find a type.
const MAX_BINDINGS: usize = 16;

pub(super) struct Types<'a> {
    tree: &'a Tree,
    values: OnceCell<Rc<Values>>,
    known: FxHashMap<Value, String>,
    corrected: FxHashSet<Value>,
    /// The values that placeholders define.
    invented: FxHashSet<Value>,
    /// The offsets of the uses that have no type written.
    untyped_uses: FxHashSet<usize>,
    result_types: FxHashMap<usize, Vec<String>>,
}

impl<'a> Types<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        Self {
            tree,
            values: OnceCell::new(),
            known: FxHashMap::default(),
            corrected: FxHashSet::default(),
            invented: FxHashSet::default(),
            untyped_uses: FxHashSet::default(),
            result_types: FxHashMap::default(),
        }
    }

    /// Most files never need these, so they are resolved on first use.
    pub fn values(&self) -> Rc<Values> {
        Rc::clone(self.values.get_or_init(|| Rc::new(Values::new(self.tree))))
    }

    /// Reads an operation that matched its grammar again, this time for its parts.
    pub fn matched_parts<'s>(
        &self,
        tree: &'s Tree,
        index: usize,
        scan: &'s Scan,
    ) -> Result<Parts<'s>, Problem> {
        let operation = &tree.operations()[index];
        let site = Site {
            read_custom: None,
            boundary: Boundary {
                start: Some(operation.span.start()),
                is_registered: &|name| tree.registry().find(name).is_some(),
            },
            results: tree.result_count(operation),
            wants_attributes: true,
            is_binding: &|at| {
                self.values()
                    .occurrence_at(index, at)
                    .is_some_and(|it| it.is_binding)
            },
        };
        let at = operation.name.start();
        let problem = |at, message| Problem { at, message };
        let grammar = tree.entry(operation).and_then(|it| it.grammar.as_ref());
        let grammar = grammar.ok_or_else(|| problem(at, "it has no grammar".to_owned()))?;
        let mut cursor = tree.cursor(Span::new(operation.name.end(), operation.span.end()), scan);
        let mut captures = Vec::with_capacity(16);
        let format = grammar.read(&mut cursor, &site, &mut captures);
        let format = format.map_err(|it| problem(it.at, it.describe(tree.text())))?;
        let parts = Parts::captured(grammar, format, &captures, site.results, at)?;
        let shown = parts.regions.iter().filter(|body| body.made.is_none());
        let found = tree.regions_of(operation).iter().map(|region| region.span);
        if !shown.map(|body| body.span).eq(found) {
            return Err(problem(at, "its regions are ambiguous".to_owned()));
        }
        Ok(parts)
    }

    /// The type for the use at an offset.
    pub fn of_use(&mut self, operation: usize, at: usize) -> String {
        self.untyped_uses.insert(at);
        let value = self.used_at(operation, at);
        value.map_or(UNKNOWN.to_owned(), |value| self.of(value))
    }

    /// The type for a value that a placeholder defines.
    pub fn of_own(&mut self, definition: usize, index: usize) -> String {
        self.invented.insert((definition, index));
        self.of((definition, index))
    }

    fn used_at(&self, operation: usize, at: usize) -> Option<Value> {
        let found = *self.values().occurrence_at(operation, at)?;
        Some((found.definition?, found.index))
    }

    fn of(&mut self, value: Value) -> String {
        if let Some(known) = self.known.get(&value) {
            return known.clone();
        }
        let found = self.find(value).unwrap_or(UNKNOWN.to_owned());
        self.known.insert(value, found.clone());
        found
    }

    fn find(&mut self, mut value: Value) -> Option<String> {
        let values = self.values();
        for _ in 0..MAX_BINDINGS {
            if let Some(known) = self.known.get(&value) {
                return Some(known.clone());
            }
            let definition = &values.definitions[value.0];
            let mut after = Cursor::within(self.tree.text(), definition.name.end(), None);
            value = match definition.origin {
                Origin::Result(operation, first) => {
                    let types = self.result_types(operation);
                    return types
                        .get(first.saturating_add(value.1))
                        .or(types.last())
                        .cloned();
                }
                _ if after.eat(b':') => return after.type_().map(str::to_owned),
                Origin::Binding(operation) if after.eat(b'=') && after.kind() == Kind::Value => {
                    self.used_at(operation, after.start())?
                }
                // What is bound to something else is most often a loop's counter.
                _ => return Some("index".to_owned()),
            };
        }
        None
    }

    fn result_types(&mut self, index: usize) -> &[String] {
        if !self.result_types.contains_key(&index) {
            let (tree, scan) = (self.tree, self.tree.scan());
            let operation = &tree.operations()[index];
            let parts = match operation.syntax {
                Syntax::Generic => tree.parts(operation),
                Syntax::Matched(_) => self.matched_parts(tree, index, &scan).ok(),
                Syntax::Native(_) | Syntax::Recovered => None,
            };
            let mut types = match &parts {
                Some(parts) => parts.result_type_list(),
                None => {
                    let lists = tree.header(operation);
                    let lists = lists.filter_map(|part| last_types(tree.cursor(part, &scan)));
                    lists.last().unwrap_or_default()
                }
            };
            types.drain(..types.len().saturating_sub(tree.result_count(operation)));
            let types = types.into_iter().map(str::to_owned).collect();
            self.result_types.insert(index, types);
        }
        &self.result_types[&index]
    }

    /// Learns from MLIR's error at an offset, if it is about a guess. Each is corrected once.
    pub fn correct(&mut self, at: usize, rejection: &Rejection) -> bool {
        let Some((value, candidates)) = self.disputed(at, rejection) else {
            return false;
        };
        let Some(guess) = self.known.get_mut(&value) else {
            return false;
        };
        match candidates.into_iter().find(|candidate| candidate != guess) {
            Some(right) if self.corrected.insert(value) => *guess = right.to_owned(),
            _ => return false,
        }
        true
    }

    /// The value of a complaint about two types, with those types.
    fn disputed<'r>(&self, at: usize, rejection: &'r Rejection) -> Option<(Value, [&'r str; 2])> {
        let message = rejection.message.strip_suffix('\'')?;
        if let Some((_, both)) = message.split_once("expects different type than prior uses: '") {
            let (expected, actual) = both.split_once("' vs '")?;
            let value = self.used_at(self.tree.operation_at(at)?, at)?;
            let is_guess = self.untyped_uses.contains(&at) || self.invented.contains(&value);
            return is_guess.then_some((value, [expected, actual]));
        }
        let (name, defined) = message.split_once("' has type '")?;
        let (_, used) = rejection
            .notes
            .first()?
            .strip_suffix('\'')?
            .split_once("with type '")?;
        let values = self.values.get()?;
        let definition = values.argument_at(at).or_else(|| {
            let mut own = values.defined_by(self.tree.operation_at(at)?);
            own.find(|&id| values.definitions[id].name.start() == at)
        })?;
        let index = name.rsplit_once('#')?.1.parse().ok()?;
        Some(((definition, index), [defined, used]))
    }
}

/// The last list of types that follows `:`, `->`, `to` or `into` outside brackets.
fn last_types(mut cursor: Cursor<'_>) -> Option<Vec<&str>> {
    let mut last = None;
    while !cursor.at_end() {
        if let Kind::Punctuation(open @ (b'(' | b'[' | b'{')) = cursor.kind()
            && cursor.group(open).is_some()
        {
            continue;
        }
        if !matches!(cursor.atom(), ":" | "->" | "to" | "into") || !cursor.at_type() {
            continue;
        }
        let mut types = Vec::new();
        if let Some(group) = cursor.group(b'(') {
            types.extend(split_list(group).into_iter().map(|(_, ty)| ty));
        } else {
            loop {
                let mut ahead = cursor;
                let Some(ty) = ahead.type_() else { break };
                types.push(ty);
                cursor = ahead;
                if !cursor.eat(b',') {
                    break;
                }
            }
        }
        last = Some(types);
    }
    last
}
