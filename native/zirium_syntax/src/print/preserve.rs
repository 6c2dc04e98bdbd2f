//! Prints changed IR so that untouched operations keep their text.
//!
//! It compares three trees: the source; the source as MLIR prints it; and the IR as MLIR prints
//! it now. Locations tell which operation of the last is which of the second, and order tells
//! which of the second is which of the first.

use super::align::{align, top_region};
use super::naming::Side;
use crate::text::Span;
use crate::tree::{ItemKind, Operation, Tree, Values};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

struct Merger<'a> {
    source: &'a Tree,
    before: Side<'a>,
    after: Side<'a>,
    /// For each operation of `after`, the one of `before`.
    ancestors: Vec<Option<usize>>,
    /// The operations of the source that MLIR prints.
    printed: FxHashSet<usize>,
    file: &'a str,
    line_break: &'static str,
    out: Vec<u8>,
    collateral: usize,
}

pub struct Merged {
    pub text: Vec<u8>,
    /// How many operations were printed anew although they are as they were.
    pub collateral: usize,
}

/// `before` and `after` are printed with locations and without aliases. `file` is the quoted name
/// that the source's positions carry. The caller checks the result by lowering it.
pub fn preserve(source: &Tree, before: &Tree, after: &Tree, file: &str) -> Merged {
    let origins = align(source, before);
    let ancestors = match_by_location(before, after);
    let through = |ancestor: &Option<usize>| origins[(*ancestor)?];
    let written = Values::new(source);
    let mut merger = Merger {
        source,
        printed: origins.iter().flatten().copied().collect(),
        after: Side::new(
            after,
            ancestors.iter().map(through).collect(),
            source,
            &written,
        ),
        before: Side::new(before, origins, source, &written),
        ancestors,
        file,
        line_break: if source.text().contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        },
        out: Vec::with_capacity(source.text().len()),
        collateral: 0,
    };
    merger.region(top_region(source, after), Some(0), "", false);
    Merged {
        text: merger.out,
        collateral: merger.collateral,
    }
}

fn match_by_location(before: &Tree, after: &Tree) -> Vec<Option<usize>> {
    let mut candidates: FxHashMap<_, VecDeque<usize>> = FxHashMap::default();
    for (index, operation) in before.operations().iter().enumerate() {
        let key = (before.name(operation), before.slice(operation.location()));
        candidates.entry(key).or_default().push_back(index);
    }
    let mut take = |operation: &Operation| {
        let key = (after.name(operation), after.slice(operation.location()));
        candidates.get_mut(&key)?.pop_front()
    };
    after.operations().iter().map(&mut take).collect()
}

fn indentation(text: &str, at: usize) -> &str {
    let line = &text[text[..at].rfind(['\n', '\r']).map_or(0, |found| found + 1)..at];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn has_entry_label(tree: &Tree, region: usize) -> bool {
    tree.entry_label(tree.regions()[region].span).is_some()
}

/// An operation or a label of the source, with the comments around it.
#[derive(Clone, Copy)]
struct Statement {
    /// Where the space before it begins, after any comment that ends the line before.
    lead: usize,
    span: Span,
    /// Where a comment on its last line ends.
    trail: usize,
}

impl Merger<'_> {
    fn copy(&mut self, start: usize, end: usize) {
        self.out
            .extend(&self.source.source().bytes()[start..end.max(start)]);
    }

    fn new_line(&mut self, indent: &str) {
        if !self.out.is_empty() {
            self.out.extend(self.line_break.as_bytes());
        }
        self.out.extend(indent.as_bytes());
    }

    /// The end of a comment that follows an offset on its line, or else the offset.
    fn trail(&self, at: usize) -> usize {
        let rest = &self.source.text()[at..];
        if !rest.trim_start_matches([' ', '\t']).starts_with("//") {
            return at;
        }
        at + rest.find(['\n', '\r']).unwrap_or(rest.len())
    }

    /// The operations and labels of a region of the source, by where they begin, and the offset
    /// after the last of them. Aliases go with what follows them.
    fn statements(
        &self,
        region: usize,
        start: usize,
    ) -> (FxHashMap<usize, Statement>, Vec<Span>, usize) {
        let source = self.source;
        let inside = source
            .items_in(source.regions()[region].span.range())
            .iter();
        let labels = inside.filter(|it| it.kind == ItemKind::Label && it.region as usize == region);
        let labels: Vec<_> = labels.map(|it| it.span).collect();
        let mut spans: Vec<_> = source
            .children(region)
            .map(|it| source.operations()[it].span)
            .collect();
        spans.extend(&labels);
        spans.sort_by_key(|span| span.start());
        let (mut statements, mut lead) = (FxHashMap::default(), start);
        for span in spans {
            let trail = self.trail(span.end());
            statements.insert(span.start(), Statement { lead, span, trail });
            lead = trail;
        }
        (statements, labels, lead)
    }

    /// Writes what is between the braces of a region of `after`. `written` is the source's.
    /// With the source's header goes its choice of whether the first block has a label.
    fn region(&mut self, region: usize, written: Option<usize>, outer: &str, has_own_header: bool) {
        let (source, after) = (self.source, self.after.tree);
        let inside = written.map(|index| match source.regions()[index].span {
            span if index == 0 => span,
            span => Span::new(span.start() + 1, span.end() - 1),
        });
        let first = written.and_then(|index| source.children(index).next());
        let first =
            first.map(|it| indentation(source.text(), source.operations()[it].span.start()));
        let is_top = written == Some(0);
        let indent = first.filter(|it| is_top || it.len() > outer.len());
        let indent = indent.map_or(
            format!("{outer}{}", if is_top { "" } else { "  " }),
            str::to_owned,
        );

        let start = inside.map_or(0, |span| {
            if is_top {
                self.preamble_end()
            } else {
                self.trail(span.start())
            }
        });
        let (mut statements, mut old_labels, end) = written
            .map(|it| self.statements(it, start))
            .unwrap_or_default();
        inside.inspect(|span| self.copy(span.start(), start));

        let mut labels = self.after.labels(region, self.file);
        if let Some(written) = written.filter(|_| has_own_header) {
            match (
                has_entry_label(source, written),
                has_entry_label(after, region),
            ) {
                (true, false) => {
                    let kept = statements.remove(&old_labels.remove(0).start());
                    kept.inspect(|kept| self.copy(kept.lead, kept.trail));
                }
                (false, true) => _ = labels.remove(0),
                _ => {}
            }
        }
        let keeps_labels =
            written.is_some() && labels.len() == old_labels.len() && self.has_same_labels(region);
        let mut labels = labels.into_iter().enumerate().peekable();
        let mut children = after.children(region).peekable();
        let mut is_verbatim = true;
        loop {
            let next = children
                .peek()
                .map_or(usize::MAX, |&it| after.operations()[it].span.start());
            if let Some((position, (_, label))) = labels.next_if(|(_, (at, _))| *at < next) {
                let kept = old_labels.get(position).filter(|_| keeps_labels);
                if let Some(kept) = kept.and_then(|span| statements.remove(&span.start())) {
                    self.copy(kept.lead, kept.trail);
                } else {
                    self.new_line(outer);
                    self.out.extend(label.as_bytes());
                }
                continue;
            }
            let Some(index) = children.next() else { break };
            let origin = self.after.origins[index].map(|it| source.operations()[it].span.start());
            let statement = origin.and_then(|at| statements.remove(&at));
            match statement {
                Some(kept) if is_verbatim && kept.lead < kept.span.start() => {
                    self.copy(kept.lead, kept.span.start())
                }
                Some(kept) if source.text()[kept.lead..kept.span.start()].contains('\n') => {
                    self.copy(kept.lead, kept.span.start());
                }
                _ => self.new_line(&indent),
            }
            self.operation(index, &indent);
            statement.inspect(|kept| self.copy(kept.span.end(), kept.trail));
            is_verbatim = statement.is_some_and(|kept| kept.trail == kept.span.end());
        }
        self.leftovers(region, written, statements);
        match inside.map(|span| &source.text()[end..span.end().max(end)]) {
            Some(rest) if is_top || is_verbatim || rest.contains('\n') => {
                self.copy(end, end + rest.len())
            }
            _ => self.new_line(outer),
        }
    }

    /// Where the aliases at the top of the source end.
    fn preamble_end(&self) -> usize {
        let first = self.source.operations().first();
        let items = self
            .source
            .items_in(0..first.map_or(usize::MAX, |it| it.span.start()));
        items
            .last()
            .map_or(self.source.source().start(), |it| self.trail(it.span.end()))
    }

    /// Of the statements that are gone, keeps the aliases before them, and terminators that MLIR
    /// leaves out when it prints.
    fn leftovers(
        &mut self,
        region: usize,
        written: Option<usize>,
        statements: FxHashMap<usize, Statement>,
    ) {
        let source = self.source;
        let last = written.and_then(|region| source.children(region).last());
        let after = self.after.tree;
        let shown = after.children(region).last();
        let shown = shown.map(|it| after.name(&after.operations()[it]));
        let is_shown = |it: usize| shown == Some(source.name(&source.operations()[it]));
        let elided = last.filter(|&it| !self.printed.contains(&it) && !is_shown(it));
        let elided = elided.map(|it| source.operations()[it].span);
        let mut gone: Vec<_> = statements.into_values().collect();
        gone.sort_by_key(|statement| statement.lead);
        for statement in gone {
            let aliases = source.items_in(statement.lead..statement.span.start());
            if Some(statement.span) == elided {
                self.copy(statement.lead, statement.trail);
            } else if let Some(alias) = aliases.last() {
                self.copy(statement.lead, self.trail(alias.span.end()));
            }
        }
    }

    /// The region of `before` that one of `after` was.
    fn earlier_region(&self, region: usize) -> Option<usize> {
        let owner = self.after.tree.regions()[region].owner? as usize;
        let position = region - self.after.tree.operations()[owner].regions().start;
        let earlier = &self.before.tree.operations()[self.ancestors[owner]?];
        earlier.regions().nth(position)
    }

    fn has_same_labels(&self, region: usize) -> bool {
        let texts = |side: &Side, region| side.labels(region, self.file).into_iter().map(|it| it.1);
        let earlier = self.earlier_region(region);
        earlier.is_some_and(|it| texts(&self.before, it).eq(texts(&self.after, region)))
    }

    fn has_same_entry_label(&self, region: usize) -> bool {
        let text = |side: &Side, region: usize| {
            let label = side.tree.entry_label(side.tree.regions()[region].span)?;
            Some(side.renamed(label, None, region, self.file))
        };
        let earlier = self.earlier_region(region);
        earlier.is_some_and(|it| text(&self.before, it) == text(&self.after, region))
    }

    /// Whether an operation and all within it are as they were.
    fn is_untouched(&self, index: usize) -> bool {
        let operations = self.after.tree.operations();
        let inside = index..operations[index].subtree_end();
        self.ancestors[index].is_some_and(|first| {
            self.before.tree.operations()[first].subtree_end() - first == inside.len()
                && inside.zip(first..).all(|(now, earlier)| {
                    self.ancestors[now] == Some(earlier)
                        && self.has_same_header(now)
                        && operations[now].regions().all(|it| self.has_same_labels(it))
                })
        })
    }

    fn has_same_header(&self, index: usize) -> bool {
        self.ancestors[index].is_some_and(|earlier| {
            self.before.results(earlier) == self.after.results(index)
                && self.before.header(earlier, self.file) == self.after.header(index, self.file)
        })
    }

    fn operation(&mut self, index: usize, indent: &str) {
        let (source, after) = (self.source, self.after.tree);
        let operation = &after.operations()[index];
        let origin = self.after.origins[index].map(|it| &source.operations()[it]);
        if let Some(origin) = origin.filter(|_| self.is_untouched(index)) {
            return self.copy(origin.span.start(), origin.span.end());
        }
        let is_same = self.has_same_header(index);
        let origin = origin.filter(|it| it.regions().len() == operation.regions().len());
        // The two forms may differ in whether the header or a label names a region's arguments.
        // Then the source's serves only if those have not changed.
        let kept = origin.filter(|it| {
            let mut regions = it.regions().zip(operation.regions());
            is_same
                && regions.all(|(a, b)| {
                    has_entry_label(source, a) == has_entry_label(after, b)
                        || self.has_same_entry_label(b)
                })
        });
        self.collateral += usize::from(is_same && kept.is_none());
        let mut pieces: Vec<Vec<u8>> = match kept {
            Some(kept) => source
                .header(kept)
                .map(|it| source.source().bytes()[it.range()].to_vec())
                .collect(),
            None => self
                .after
                .header(index, self.file)
                .into_iter()
                .map(String::into_bytes)
                .collect(),
        };
        match kept {
            Some(kept) => self.copy(kept.span.start(), kept.name.end()),
            None => {
                // A short name is understood only where MLIR printed it.
                let name = after
                    .entry(operation)
                    .map_or(after.slice(operation.name), |it| &it.name);
                self.out
                    .extend(format!("{}{name}", self.after.results(index)).as_bytes());
            }
        }
        let last = pieces.pop().unwrap_or_default();
        for (position, (piece, region)) in pieces.iter().zip(operation.regions()).enumerate() {
            self.out.extend(piece);
            self.out.push(b'{');
            self.region(
                region,
                origin.map(|it| it.regions().start + position),
                indent,
                kept.is_some(),
            );
            self.out.push(b'}');
        }
        self.out.extend(last.trim_ascii_end());
        let location = match origin {
            Some(origin) => source.slice(origin.location()).to_owned(),
            None => self.after.renamed(operation.location(), None, 0, self.file),
        };
        if !location.is_empty() {
            self.out.extend(format!(" {location}").as_bytes());
        }
    }
}
