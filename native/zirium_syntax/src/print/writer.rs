//! Writes the header of one operation by a format.

use crate::format::{Attribute, Format, Piece, Slot, Style, View};
use crate::parts::{Argument, Parts};
use crate::text::{join, needs_type, split_typed, without_default_type};
use crate::tree::{Operation, Tree};
use std::ops::Range;

/// Stands for a region until the header is known to be right.
const EMPTY_REGION: &str = "{\n}";

pub(crate) struct Writer<'a> {
    pub tree: &'a Tree,
    pub operation: &'a Operation,
    pub parts: &'a Parts<'a>,
    out: String,
    /// The attributes that have a place of their own.
    taken: Vec<&'a str>,
    /// Where the others go, and whether after the word `attributes`.
    dictionary: Option<(usize, bool)>,
}

impl<'a> Writer<'a> {
    /// What follows the operation's name, with empty regions.
    pub(super) fn header(
        tree: &'a Tree,
        operation: &'a Operation,
        parts: &'a Parts<'a>,
        format: &Format,
    ) -> Option<String> {
        let mut writer = Self {
            tree,
            operation,
            parts,
            out: String::new(),
            taken: Vec::new(),
            dictionary: None,
        };
        for piece in format.layout(&parts)? {
            writer.piece(piece)?;
        }
        Some(writer.finish())
    }

    fn piece(&mut self, piece: Piece<&str>) -> Option<()> {
        match piece {
            Piece::Text(text) | Piece::Type(text) => self.text(text),
            Piece::Operand(position) => self.text(&self.parts.operands[position].text),
            Piece::Attribute(attribute) => self.attribute(attribute)?,
            Piece::Dictionary { keyword } => self.dictionary(keyword),
            Piece::Region(_) => self.text(EMPTY_REGION),
            Piece::Directive(directive, arguments) => (directive.write)(self, arguments)?,
            Piece::Successor(_) | Piece::Arguments(_) | Piece::Signature(..) => return None,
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

    fn finish(mut self) -> String {
        let rest = self.parts.attributes.iter();
        let mut rest: Vec<_> = rest
            .filter(|it| !self.taken.contains(&it.name.as_ref()))
            .collect();
        if let Some((at, keyword)) = self.dictionary.filter(|_| !rest.is_empty()) {
            rest.sort_by_key(|entry| &entry.name.text);
            let entries = join(rest.iter().map(|entry| match &entry.value {
                Some(value) => format!("{} = {}", entry.name.text, value.text),
                None => entry.name.text.to_string(),
            }));
            let keyword = if keyword { " attributes" } else { "" };
            self.out.insert_str(at, &format!("{keyword} {{{entries}}}"));
        }
        self.out
    }

    pub fn text(&mut self, text: &str) {
        self.out.push_str(text);
    }

    /// Writes text with a space before it.
    pub fn word(&mut self, text: &str) {
        if !text.is_empty() {
            self.out.push(' ');
            self.text(text);
        }
    }

    /// The value of an attribute, which is then left out of the dictionary.
    pub fn take(&mut self, name: &str) -> Option<&'a str> {
        let entry = self
            .parts
            .attributes
            .iter()
            .find(|it| it.name.text == name)?;
        self.taken.push(&entry.name.text);
        Some(entry.value())
    }

    pub fn dictionary(&mut self, keyword: bool) {
        self.dictionary = Some((self.out.len(), keyword));
    }

    pub fn region(&mut self) {
        self.word(EMPTY_REGION);
    }

    /// `%name: type`, with a location if it has one.
    pub fn declaration(argument: &Argument) -> String {
        let rest = argument.ty.iter().chain(&argument.location);
        rest.fold(format!("{}:", argument.name.text), |all, next| {
            all + " " + &next.text
        })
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
