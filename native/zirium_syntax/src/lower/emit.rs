//! Writes the lowered text in one pass over the operations.

use super::excerpt::Excerpt;
use super::output::Output;
use super::state::{Loss, Lowering};
use crate::format::{Argument, Body, Named, Parts, Problem, Text};
use crate::text::{Kind, Scan, Span, quote};
use crate::tree::{Operation, Origin, Syntax, Tree};
use std::ops::Range;

/// The attribute that holds the text of a placeholder.
pub(crate) const RECOVERED: &str = "zirium.recovered";

/// Stands in an excerpt for what is left out, so that no block becomes empty or comes first.
const FILLER: &str = "\n\"builtin.unrealized_conversion_cast\"() : () -> ()\n";

/// What to write once the source has been copied up to an offset.
enum Pending<'a> {
    /// The location of an operation that has left its column.
    Location(&'a Operation),
    /// The rest of a generic operation, from this region on.
    Rest(Box<Generic<'a>>, usize),
}

struct Generic<'a> {
    operation: &'a Operation,
    parts: Parts<'a>,
    needs_location: bool,
}

pub(super) struct Emitter<'a, 'l, 't> {
    tree: &'a Tree,
    scan: &'a Scan<'a>,
    lowering: &'l mut Lowering<'t>,
    out: Output<'t>,
    pending: Vec<(usize, Pending<'a>)>,
    /// The spans to leave out, last first, each with whether it is a gap in an excerpt.
    dropped: Vec<(Span, bool)>,
}

impl<'a, 't: 'a> Emitter<'a, '_, 't> {
    pub fn whole(lowering: &mut Lowering<'t>) -> Output<'t> {
        let tree = lowering.tree;
        Self::emit(
            lowering,
            0..tree.text().len(),
            0..tree.operations().len(),
            &[],
        )
    }

    pub fn excerpt(lowering: &mut Lowering<'t>, excerpt: &Excerpt) -> Output<'t> {
        let operations = excerpt.operations.iter().copied();
        Self::emit(lowering, excerpt.subject.clone(), operations, &excerpt.gaps)
    }

    fn emit(
        lowering: &mut Lowering<'t>,
        subject: Range<usize>,
        operations: impl Iterator<Item = usize>,
        gaps: &[Span],
    ) -> Output<'t> {
        let (tree, scan) = (lowering.tree, lowering.tree.scan());
        let items = tree.items_in(subject.clone()).iter();
        let items = items.filter(|item| lowering.is_dropped(item));
        let gaps = gaps.iter().map(|&gap| (gap, true));
        let mut emitter = Emitter {
            tree,
            scan: &scan,
            out: Output::new(tree.text(), tree.source().start(), subject.len()),
            pending: Vec::new(),
            dropped: gaps.chain(items.map(|it| (it.span, false))).rev().collect(),
            lowering,
        };
        let mut first_shown = 0;
        for index in operations {
            let operation = &tree.operations()[index];
            if index >= first_shown {
                emitter.advance(operation.span.start());
                if !emitter.operation(index, operation) {
                    first_shown = operation.subtree_end();
                }
            }
        }
        emitter.advance(subject.end);
        emitter.out.copy_to(subject.end);
        emitter.out
    }

    /// Does all that is due up to an offset.
    fn advance(&mut self, offset: usize) {
        loop {
            let due = self
                .pending
                .last()
                .map_or(offset, |next| next.0.min(offset));
            while let Some((span, is_gap)) = self.dropped.pop_if(|it| it.0.start() < due) {
                self.out.copy_to(span.start());
                match is_gap {
                    true => self.out.replace(span, FILLER),
                    false => self.out.skip_to(span.end()),
                }
            }
            let Some((at, pending)) = self.pending.pop_if(|next| next.0 <= offset) else {
                return;
            };
            self.out.copy_to(at);
            match pending {
                Pending::Location(operation) => self.location(operation.name.start()),
                Pending::Rest(generic, region) => {
                    if !self
                        .scan
                        .closes(generic.parts.regions[region - 1].span.start())
                    {
                        self.out.push("\n}");
                    }
                    self.rest(*generic, region);
                }
            }
        }
    }

    /// Says whether the operations in its regions are to be written.
    fn operation(&mut self, index: usize, operation: &'a Operation) -> bool {
        let mut loss = self.lowering.loss(index);
        if loss == Loss::Nothing {
            if !matches!(operation.syntax, Syntax::Matched(_)) {
                self.verbatim(operation);
                return true;
            }
            match self.matched(index, operation) {
                Ok(parts) => {
                    self.generic(operation, parts);
                    return true;
                }
                Err(Problem { at, message }) => {
                    let name = self.tree.name(operation);
                    self.lowering
                        .report(at, format!("`{name}` cannot be lowered: {message}"));
                    loss = Loss::Placeholder;
                    self.lowering.losses.insert(index, loss);
                }
            }
        }
        if loss == Loss::Everything {
            self.out.copy_to(operation.span.start());
            self.out.skip_to(operation.span.end());
        } else {
            let parts = self.placeholder(index, operation, loss);
            self.generic(operation, parts);
        }
        loss == Loss::Placeholder
    }

    fn needs_location(&mut self, operation: &Operation) -> bool {
        !self.out.keeps_column(operation.name.start()) && operation.location().range().is_empty()
    }

    fn location(&mut self, at: usize) {
        let position = self.tree.lines().position(at);
        let file = quote(self.lowering.file);
        self.out.push(&format!(
            " loc({file}:{}:{})",
            position.line, position.column
        ));
    }

    fn verbatim(&mut self, operation: &'a Operation) {
        if self.needs_location(operation) {
            self.pending
                .push((operation.span.end(), Pending::Location(operation)));
        }
        // MLIR expands a short name only directly within its own dialect's custom syntax.
        let written = self.tree.slice(operation.name);
        let full = self.tree.entry(operation).map(|entry| entry.name.as_str());
        if let Some(full) = full.filter(|full| full.len() != written.len()) {
            self.out.copy_to(operation.name.start());
            self.out
                .piece(&Text::new(operation.name.start(), full.to_owned()));
            self.out.skip_to(operation.name.end());
        }
    }

    fn matched(&mut self, index: usize, operation: &'a Operation) -> Result<Parts<'a>, Problem> {
        let types = &mut self.lowering.types;
        let mut parts = types.matched_parts(self.tree, index, self.scan)?;
        for (operand, ty) in parts.operands.iter().zip(&mut parts.operand_types) {
            if ty.is_none() {
                *ty = Some(Text::new(operand.at, types.of_use(index, operand.at)));
            }
        }
        let is_labelled = |body: &&Body| self.tree.entry_label(body.span).is_some();
        let mut bound = parts
            .regions
            .iter()
            .filter(|body| !body.arguments.is_empty());
        if bound.any(|body| is_labelled(&body)) {
            return Err(Problem {
                at: operation.name.start(),
                message: "its header names a region's arguments, so the first block takes no label"
                    .into(),
            });
        }
        Ok(parts)
    }

    fn placeholder(&mut self, index: usize, operation: &'a Operation, loss: Loss) -> Parts<'a> {
        let (tree, types) = (self.tree, &mut self.lowering.types);
        let values = types.values();
        let text_of = |span: Span| Text::new(span.start(), tree.slice(span));
        let mut parts = Parts::default();
        let mut arguments = Vec::new();
        for id in values.defined_by(index) {
            let definition = &values.definitions[id];
            let mut ty = |at| Text::new(definition.name.start(), types.of_own(id, at));
            match definition.origin {
                Origin::Binding(_) => arguments.push(Argument {
                    name: text_of(definition.name),
                    ty: Some(ty(0)),
                    ..Argument::default()
                }),
                _ => parts.result_types.extend((0..definition.count).map(ty)),
            }
        }
        if loss == Loss::Placeholder {
            for found in values.uses(index).filter(|found| values.is_defined(found)) {
                let at = found.span.start();
                parts.operands.push(text_of(found.span));
                parts
                    .operand_types
                    .push(Some(Text::new(at, types.of_use(index, at))));
            }
            for part in tree.header(operation) {
                let mut cursor = tree.cursor(part, self.scan);
                while !cursor.at_end() {
                    if cursor.kind() == Kind::Block {
                        parts.successors.push(text_of(cursor.token.span));
                    }
                    cursor.atom();
                }
            }
            parts
                .regions
                .extend(tree.regions_of(operation).iter().map(|region| {
                    Body {
                        span: region.span,
                        made: None,
                        arguments: tree
                            .entry_label(region.span)
                            .map_or(arguments.clone(), |_| Vec::new()),
                    }
                }));
        }
        let header: Vec<_> = tree
            .header(operation)
            .map(|part| tree.slice(part))
            .collect();
        let at = operation.name.start();
        parts.attributes.push(Named {
            name: Text::new(at, RECOVERED),
            value: Some(Text::new(at, quote(header.join("{...}").trim()))),
            is_property: false,
        });
        parts
    }

    fn generic(&mut self, operation: &'a Operation, parts: Parts<'a>) {
        let needs_location = self.needs_location(operation);
        let out = &mut self.out;
        out.copy_to(operation.name.start());
        out.piece(&Text::new(
            operation.name.start(),
            quote(&self.tree.name(operation)),
        ));
        out.push("(");
        out.list(&parts.operands, Output::piece);
        out.push(")");
        if !parts.successors.is_empty() {
            out.push("[");
            out.list(&parts.successors, Output::piece);
            out.push("]");
        }
        dictionary(out, &parts, true);
        let generic = Generic {
            operation,
            parts,
            needs_location,
        };
        self.rest(generic, 0);
    }

    /// Writes up to the inside of the next region that is in the source, or to the end.
    fn rest(&mut self, generic: Generic<'a>, first_region: usize) {
        let parts = &generic.parts;
        for (index, body) in parts.regions.iter().enumerate().skip(first_region) {
            self.out.push(if index == 0 { " (" } else { ", " });
            if let Some(made) = &body.made {
                let position = self.tree.lines().position(made.at);
                let file = quote(self.lowering.file);
                let location = format!("loc({file}:{}:{})", position.line, position.column);
                self.out
                    .piece(&Text::new(made.at, made.text.replace("loc(?)", &location)));
                continue;
            }
            self.out.push("{");
            self.entry_label(parts, body);
            self.out.skip_to(body.span.start() + 1);
            let end = body.span.end();
            return self
                .pending
                .push((end, Pending::Rest(Box::new(generic), index + 1)));
        }

        let (out, operation) = (&mut self.out, generic.operation);
        out.push(if parts.regions.is_empty() { "" } else { ")" });
        dictionary(out, parts, false);
        out.piece(&Text::new(operation.name.start(), " : (".to_owned()));
        out.list(parts.operand_types.iter().flatten(), Output::piece);
        out.push(") -> (");
        out.list(&parts.result_types, Output::piece);
        out.push(") ");
        out.skip_to(operation.location().start());
        if generic.needs_location {
            self.location(operation.name.start());
        }
    }

    fn entry_label(&mut self, parts: &Parts, body: &Body) {
        for (index, argument) in body.arguments.iter().enumerate() {
            self.out
                .push(if index == 0 { "^zirium.entry(" } else { ", " });
            self.out.piece(&argument.name);
            self.out.push(": ");
            let like = argument
                .like
                .and_then(|at| parts.operand_types.get(at)?.as_ref());
            if let Some(ty) = argument.ty.as_ref().or(like) {
                self.out.piece(ty);
            }
            match &argument.location {
                Some(location) => {
                    self.out.push(" ");
                    self.out.piece(location);
                }
                None => self.location(argument.name.at),
            }
        }
        self.out
            .push(if body.arguments.is_empty() { "" } else { "):" });
    }
}

fn dictionary(out: &mut Output, parts: &Parts, of_properties: bool) {
    let entries = parts.attributes.iter();
    let mut entries = entries
        .filter(|it| it.is_property == of_properties)
        .peekable();
    if entries.peek().is_none() {
        return;
    }
    out.push(if of_properties { " <{" } else { " {" });
    out.list(entries, |out, entry| {
        out.piece(&entry.name);
        if let Some(value) = &entry.value {
            out.push(" = ");
            out.piece(value);
        }
    });
    out.push(if of_properties { "}>" } else { "}" });
}
