//! Reads the parts of operations that are in generic form.

use super::file::Tree;
use super::nodes::{Operation, Syntax};
use crate::format::{Argument, Body, Named, Parts, Statement, Text, entries};
use crate::text::{Cursor, Kind, Span, split_function_type, split_list};

impl Tree {
    /// Reads an operation in generic form, with the arguments of each region's first block.
    pub(crate) fn parts(&self, operation: &Operation) -> Option<Parts<'_>> {
        let mut parts = Parts::default();
        let mut header = self.header(operation);
        let reader = |span: Span| Cursor::within(&self.text()[..span.end()], span.start(), None);
        let mut cursor = reader(header.next()?);
        let at = cursor.start();
        parts.operands = listed(at, split_list(cursor.group(b'(')?)).collect();
        let at = cursor.start();
        let successors = cursor.group(b'[').map(split_list).unwrap_or_default();
        parts.successors = listed(at, successors).collect();
        if cursor.eat(b'<') {
            let properties = entries(cursor.start(), cursor.group(b'{')?);
            parts.attributes.extend(properties.map(|entry| Named {
                is_property: true,
                ..entry
            }));
            cursor.take(Kind::Punctuation(b'>'))?;
        }
        if let Some(last) = header.last() {
            cursor = reader(last).ahead();
        }
        let at = cursor.start();
        if let Some(dictionary) = cursor.group(b'{') {
            parts.attributes.extend(entries(at, dictionary));
        }
        cursor.take(Kind::Punctuation(b':'))?;
        let at = cursor.start();
        let (inputs, results) = split_function_type(cursor.type_()?)?;
        parts.operand_types = listed(at, inputs).map(Some).collect();
        parts.result_types = listed(at, results).collect();

        for region in self.regions_of(operation) {
            let label = self.entry_label(region.span);
            parts.regions.push(Body {
                span: region.span,
                made: None,
                arguments: label.map_or(Some(Vec::new()), |span| label_arguments(reader(span)))?,
            });
        }
        (parts.operands.len() == parts.operand_types.len()).then_some(parts)
    }

    /// What a region holds, if that is one block of generic operations without regions or locations.
    pub(crate) fn statements(&self, region: usize) -> Option<Vec<Statement<'_>>> {
        let region = &self.regions()[region];
        let statement = |operation: &Operation| {
            let is_plain = operation.syntax == Syntax::Generic
                && operation.regions().is_empty()
                && operation.location().range().is_empty();
            let results = self.slice(Span::new(operation.span.start(), operation.name.start()));
            Some(Statement {
                results: results.trim_end_matches([' ', '=']),
                name: self.name(operation),
                parts: is_plain.then(|| self.parts(operation))??,
            })
        };
        let labels = usize::from(self.entry_label(region.span).is_some());
        let inside = self.operations()[region.descendants()].iter();
        (self.items_in(region.span.range()).len() == labels)
            .then(|| inside.map(statement).collect())?
    }
}

fn listed<'a>(at: usize, items: Vec<(usize, &'a str)>) -> impl Iterator<Item = Text<'a>> {
    let items = items.into_iter();
    items.map(move |(offset, item)| Text::new(at + offset, item))
}

fn label_arguments(cursor: Cursor<'_>) -> Option<Vec<Argument<'_>>> {
    let mut cursor = cursor.ahead();
    let mut arguments = Vec::new();
    cursor.eat(b'(');
    while cursor.kind() == Kind::Value {
        let name = Text::new(cursor.start(), cursor.bump());
        cursor.take(Kind::Punctuation(b':'))?;
        let ty = Text::new(cursor.start(), cursor.type_()?);
        let at = cursor.start();
        arguments.push(Argument {
            name,
            ty: Some(ty),
            like: None,
            location: cursor.location().map(|location| Text::new(at, location)),
        });
        cursor.eat(b',');
    }
    Some(arguments)
}
