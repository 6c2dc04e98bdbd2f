//! Gives the values and blocks of printed IR the names that they have in the source.

use crate::text::{Cursor, Kind, Span, next_token};
use crate::tree::{ItemKind, Occurrence, Origin, Tree, Values};
use rustc_hash::{FxHashMap, FxHashSet};

/// A definition, and the index among its results.
type Value = (usize, usize);

/// A tree that MLIR printed, with the names that its values and blocks take in the output.
pub(super) struct Side<'a> {
    pub tree: &'a Tree,
    values: Values,
    /// For each operation, the one of the source.
    pub origins: Vec<Option<usize>>,
    names: FxHashMap<Value, String>,
    /// By region and printed label.
    blocks: FxHashMap<(usize, &'a str), String>,
}

/// What an operation defines: its results, and the arguments of the blocks in its regions.
fn definitions(tree: &Tree, values: &Values) -> Vec<[Vec<Value>; 2]> {
    let mut all = vec![[Vec::new(), Vec::new()]; tree.operations().len()];
    for (id, definition) in values.definitions.iter().enumerate() {
        let (operation, kind) = match definition.origin {
            Origin::Result(operation, _) => (Some(operation), 0),
            Origin::Binding(operation) => (Some(operation), 1),
            Origin::Argument(region) => (tree.regions()[region].owner.map(|it| it as usize), 1),
        };
        if let Some(operation) = operation {
            all[operation][kind].extend((0..definition.count).map(|index| (id, index)));
        }
    }
    all
}

fn labels(tree: &Tree) -> Vec<Vec<Span>> {
    let mut all = vec![Vec::new(); tree.regions().len()];
    for item in tree.items.iter().filter(|it| it.kind == ItemKind::Label) {
        all[item.region as usize].push(item.span);
    }
    all
}

fn first_token(tree: &Tree, span: Span) -> &str {
    tree.slice(next_token(tree.text(), span.start()).span)
}

fn spell(name: &str, count: usize, index: usize) -> String {
    match count {
        1 => name.to_owned(),
        _ => format!("{name}#{index}"),
    }
}

impl<'a> Side<'a> {
    pub fn new(
        tree: &'a Tree,
        origins: Vec<Option<usize>>,
        source: &Tree,
        written: &Values,
    ) -> Self {
        let mut side = Self {
            tree,
            values: Values::new(tree),
            origins,
            names: FxHashMap::default(),
            blocks: FxHashMap::default(),
        };
        side.name_values(source, written);
        side.name_blocks(source);
        side
    }

    /// A value takes its name from the source if it has one there, and else one that is not there.
    fn name_values(&mut self, source: &Tree, written: &Values) {
        let (ours, theirs) = (
            definitions(self.tree, &self.values),
            definitions(source, written),
        );
        for (ours, origin) in ours.iter().zip(&self.origins) {
            let lists = origin
                .iter()
                .flat_map(|&origin| ours.iter().zip(&theirs[origin]));
            for (ours, theirs) in lists.filter(|(ours, theirs)| ours.len() == theirs.len()) {
                for (&value, &(id, index)) in ours.iter().zip(theirs) {
                    let definition = &written.definitions[id];
                    let name = spell(source.slice(definition.name), definition.count, index);
                    self.names.insert(value, name);
                }
            }
        }
        let taken: FxHashSet<_> = written
            .definitions
            .iter()
            .map(|it| source.slice(it.name))
            .collect();
        for (id, definition) in self.values.definitions.iter().enumerate() {
            if !self.names.contains_key(&(id, 0)) {
                let name = unused(self.tree.slice(definition.name), &taken);
                let names =
                    (0..definition.count).map(|at| ((id, at), spell(&name, definition.count, at)));
                self.names.extend(names);
            }
        }
    }

    /// Blocks are paired from the last, since the first may have a label on one side only.
    fn name_blocks(&mut self, source: &Tree) {
        let (tree, theirs) = (self.tree, labels(source));
        let taken: FxHashSet<_> = theirs
            .iter()
            .flatten()
            .map(|&it| first_token(source, it))
            .collect();
        for (region, ours) in labels(tree).iter().enumerate() {
            let written = self
                .origin_of_region(source, region)
                .map(|it| &theirs[it][..]);
            let mut written = written.unwrap_or_default().iter().rev();
            for &label in ours.iter().rev() {
                let printed = first_token(tree, label);
                let name = match written.next() {
                    Some(&label) => first_token(source, label).to_owned(),
                    None => unused(printed, &taken),
                };
                self.blocks.insert((region, printed), name);
            }
        }
    }

    fn origin_of_region(&self, source: &Tree, region: usize) -> Option<usize> {
        let owner = self.tree.regions()[region].owner? as usize;
        let ours = self.tree.operations()[owner].regions();
        let mut theirs = source.operations()[self.origins[owner]?].regions();
        (ours.len() == theirs.len()).then(|| theirs.nth(region - ours.start))?
    }

    fn name_of(&self, occurrence: &Occurrence) -> Option<&String> {
        self.names.get(&(occurrence.definition?, occurrence.index))
    }

    /// Printed text with the names of the output. Locations that only say where something was in
    /// the source are left out.
    pub fn renamed(
        &self,
        span: Span,
        operation: Option<usize>,
        region: usize,
        file: &str,
    ) -> String {
        let text = &self.tree.text()[..span.end()];
        let (mut cursor, mut out) = (Cursor::within(text, span.start(), None), String::new());
        while !cursor.at_end() {
            let (start, kind) = (cursor.start(), cursor.kind());
            let gap = &text[cursor.last_end..start];
            let is_attribute = out.ends_with(['=', '[', ',']);
            if !is_attribute && let Some(location) = cursor.location() {
                if !(location == "loc(unknown)" || location.contains(file)) {
                    out = out + gap + location;
                }
                continue;
            }
            let atom = cursor.atom();
            let name = match (kind, operation) {
                (Kind::Block, _) => self.blocks.get(&(region, atom)),
                (Kind::Value, Some(operation)) => {
                    let found = self.values.occurrence_at(operation, start);
                    found.and_then(|it| self.name_of(it))
                }
                (Kind::Value, None) => self.argument_at(start),
                _ => None,
            };
            out = out + gap + name.map_or(atom, String::as_str);
        }
        out + &text[cursor.last_end..]
    }

    fn argument_at(&self, at: usize) -> Option<&String> {
        self.names.get(&(self.values.argument_at(at)?, 0))
    }

    /// The pieces of an operation around its regions, from its name on.
    pub fn header(&self, index: usize, file: &str) -> Vec<String> {
        let operation = &self.tree.operations()[index];
        let parts = self.tree.header(operation);
        parts
            .map(|part| self.renamed(part, Some(index), operation.parent(), file))
            .collect()
    }

    pub fn results(&self, index: usize) -> String {
        let mut names = Vec::new();
        for id in self.values.defined_by(index) {
            let definition = &self.values.definitions[id];
            let count = if let Origin::Result(..) = definition.origin {
                definition.count
            } else {
                0
            };
            names.extend((0..count).filter_map(|at| self.names.get(&(id, at))));
        }
        let base = |name: &'_ String| name.split('#').next().unwrap_or_default().to_owned();
        let groups = names
            .chunk_by(|a, b| base(a) == base(b))
            .map(|group| match group.len() {
                1 => base(group[0]),
                count => format!("{}:{count}", base(group[0])),
            });
        let list = crate::text::join(groups);
        if list.is_empty() { list } else { list + " = " }
    }

    pub fn labels(&self, region: usize, file: &str) -> Vec<(usize, String)> {
        let inside = self.tree.items_in(self.tree.regions()[region].span.range());
        let own = inside
            .iter()
            .filter(|it| it.kind == ItemKind::Label && it.region as usize == region);
        own.map(|it| (it.span.start(), self.renamed(it.span, None, region, file)))
            .collect()
    }
}

/// A printed name, changed if the source uses it. MLIR never prints the changed form.
fn unused(printed: &str, taken: &FxHashSet<&str>) -> String {
    let (sigil, name) = printed.split_at(1);
    let changed = (1..).map(|count| format!("{sigil}{}{name}", "new.".repeat(count)));
    let mut candidates = std::iter::once(printed.to_owned()).chain(changed);
    candidates
        .find(|it| !taken.contains(it.as_str()))
        .unwrap_or_default()
}
