//! Writes the header of one operation by a format.

use super::element::{Attribute, Format, Style};
use super::layout::{Piece, View};
use super::parts::Parts;
use super::slot::Slot;
use super::writer::{EMPTY_REGION, Inside, Writer};
use crate::text::{needs_type, split_typed, without_default_type};
use std::ops::Range;

impl Format {
    /// What follows the operation's name, with empty regions.
    pub(crate) fn header<'a>(&self, parts: &'a Parts<'a>, inside: Inside<'a>) -> Option<String> {
        let mut writer = Writer::new(parts, inside);
        for piece in self.layout(&parts)? {
            writer.piece(piece)?;
        }
        Some(writer.finish())
    }
}

impl Writer<'_> {
    fn piece(&mut self, piece: Piece<&str>) -> Option<()> {
        match piece {
            Piece::Text(text) | Piece::Type(text) => self.text(text),
            Piece::Operand(position) => self.text(&self.parts.operands[position].text),
            Piece::Attribute(attribute) => self.attribute(attribute)?,
            Piece::Dictionary { keyword } => self.dictionary(keyword),
            Piece::Region(..) => self.text(EMPTY_REGION),
            Piece::Directive(directive, arguments) => (directive.write)(self, arguments)?,
            _ => return None,
        }
        Some(())
    }

    fn attribute(&mut self, attribute: &Attribute) -> Option<()> {
        let value = self.take(&attribute.name)?;
        let (literal, ty) = split_typed(value);
        let result = self.parts.result_types.first().map(AsRef::as_ref);
        self.text(match attribute.style {
            Style::Literal if attribute.is_bound || (needs_type(literal) && ty == result) => {
                literal
            }
            _ => without_default_type(value),
        });
        Some(())
    }
}

impl<'a> View for &'a Parts<'a> {
    type Type = &'a str;

    fn positions(&self, slot: Slot) -> Option<Range<usize>> {
        let count = if slot.is_operand() {
            self.operands.len()
        } else {
            self.result_types.len()
        };
        match slot {
            Slot::Operands | Slot::Results => Some(0..count),
            Slot::Operand(index) | Slot::Result(index) => (index < count).then(|| index..index + 1),
            Slot::Attribute(_) => None,
        }
    }

    fn operand_type(&self, position: usize) -> &'a str {
        Parts::operand_type(self, position)
    }

    fn result_type(&self, position: usize) -> &'a str {
        &self.result_types[position].text
    }

    fn is_function_type(&self, ty: &str) -> bool {
        ty.starts_with('(')
    }

    fn has_attribute(&self, name: &str) -> bool {
        self.attribute(name).is_some()
    }

    fn attribute_type(&self, name: &str) -> Option<&'a str> {
        match Parts::attribute(self, name)? {
            "true" | "false" => Some("i1"),
            value => split_typed(value).1,
        }
    }

    fn has_blocks(&self, region: usize) -> bool {
        region < self.regions.len()
    }

    fn successors(&self, _: usize) -> Range<usize> {
        0..0
    }
}
