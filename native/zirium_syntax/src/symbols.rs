//! Symbols and their uses in generic text. Any operation that holds others is a scope, since an
//! unregistered one cannot say whether it is a symbol table.

use crate::text::{Cursor, Kind, tokens, unquote};
use crate::tree::Tree;
use rustc_hash::FxHashMap;

pub struct Symbols<'a> {
    tree: &'a Tree,
    /// By the operation that holds the definition, and its name.
    defined: FxHashMap<(Option<usize>, String), usize>,
}

impl<'a> Symbols<'a> {
    pub fn new(tree: &'a Tree) -> Self {
        let mut defined = FxHashMap::default();
        for (index, operation) in tree.operations().iter().enumerate() {
            let mut header = tree.header(operation);
            if header.any(|part| tree.slice(part).contains("sym_name"))
                && let Some(parts) = tree.parts(operation)
                && let Some(name) = parts.attribute("sym_name")
            {
                let key = (tree.owner(index), unquote(name).into_owned());
                defined.entry(key).or_insert(index);
            }
        }
        Self { tree, defined }
    }

    /// Follows `path` from the nearest scope, `from` or one around it, that has its first name.
    pub fn lookup(&self, from: usize, path: &[String]) -> Option<usize> {
        let find = |scope, name: &String| self.defined.get(&(Some(scope), name.clone())).copied();
        let (first, rest) = path.split_first()?;
        let mut scopes = std::iter::successors(Some(from), |&it| self.tree.owner(it));
        let found = scopes.find_map(|scope| find(scope, first))?;
        rest.iter().try_fold(found, find)
    }

    /// The names in `@a::@b`, or a bare name alone.
    pub fn path(reference: &str) -> Vec<String> {
        if !reference.starts_with('@') {
            return vec![unquote(reference).into_owned()];
        }
        let symbols = tokens(reference).filter(|token| token.kind == Kind::Symbol);
        symbols
            .map(|it| unquote(&reference[it.span.range()][1..]).into_owned())
            .collect()
    }

    /// Every symbol in an operation's attributes.
    pub fn mentioned(&self, index: usize) -> Vec<String> {
        let mut references = Vec::new();
        for part in self.tree.header(&self.tree.operations()[index]) {
            let mut cursor = Cursor::new(self.tree.slice(part));
            while !cursor.at_end() {
                match cursor.symbol_reference() {
                    Some(reference) => references.push(reference.to_owned()),
                    None => _ = cursor.atom(),
                }
            }
        }
        references
    }

    /// The references that an operation makes, each with what it resolves to. For an operation
    /// of the registry that is its callee; MLIR's own use symbols in any attribute.
    pub fn references(&self, index: usize) -> Vec<(String, Option<usize>)> {
        let (tree, operation) = (self.tree, &self.tree.operations()[index]);
        let name = tree.name(operation);
        let target = tree
            .registry()
            .get(&name)
            .and_then(|it| it.call_target.as_ref());
        let references = if tree.registry().is_native(&name) {
            self.mentioned(index)
        } else {
            let callee =
                target.and_then(|it| Some(tree.parts(operation)?.attribute(it)?.to_owned()));
            callee.into_iter().collect()
        };
        let resolve = |reference: String| {
            let found = self.lookup(tree.owner(index).unwrap_or(index), &Self::path(&reference));
            (reference, found)
        };
        references.into_iter().map(resolve).collect()
    }

    /// The direct calls whose callee is not defined.
    pub fn unresolved_calls(&self) -> Vec<(usize, String)> {
        let (tree, mut unresolved) = (self.tree, Vec::new());
        for (index, operation) in tree.operations().iter().enumerate() {
            let entry = tree.registry().get(&tree.name(operation));
            if entry.is_some_and(|entry| entry.call_target.is_some()) {
                let missing = self
                    .references(index)
                    .into_iter()
                    .filter(|it| it.1.is_none());
                unresolved.extend(missing.map(|(reference, _)| (index, reference)));
            }
        }
        unresolved
    }
}
