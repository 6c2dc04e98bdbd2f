//! Follows the elements of a format through the text of an operation.

use super::element::{Element, Format, Style};
use super::matcher::{Matcher, Role};
use crate::text::{Cursor, Kind, looks_like_region};

pub(super) struct Attempt<'a> {
    pub format: &'a Format,
    /// For each attribute that has a choice, whether it takes the `: type` after it.
    pub choices: u32,
}

impl<'a> Attempt<'a> {
    pub(super) fn operation(&self, matcher: &mut Matcher<'a, '_>) -> Option<()> {
        self.sequence(matcher, &self.format.elements)?;
        let mut after = matcher.cursor;
        after.location();
        if matcher.site.boundary.is_at(&after, true) {
            return Some(());
        }
        matcher.cursor = after;
        matcher.fail("the end of the operation")
    }

    fn sequence(&self, matcher: &mut Matcher<'a, '_>, elements: &'a [Element]) -> Option<()> {
        elements.iter().try_for_each(|it| self.element(matcher, it))
    }

    fn element(&self, matcher: &mut Matcher<'a, '_>, element: &'a Element) -> Option<()> {
        match element {
            Element::Literal(token) => matcher.token(token),
            Element::Space(_) => Some(()),
            Element::Operands(slot, arity) => matcher.operands(*slot, *arity),
            Element::Attribute(index) => self.attribute(matcher, *index),
            Element::Dictionary { keyword } => matcher.dictionary(*keyword),
            Element::Type(slots) => matcher.type_(slots),
            Element::Types(slot, arity) => matcher.types(std::slice::from_ref(slot), *arity),
            Element::FunctionType(inputs, results) => {
                matcher.function_type(std::slice::from_ref(inputs), std::slice::from_ref(results))
            }
            Element::Region(index) => matcher.region(*index),
            Element::Successors(index, arity) => {
                matcher.names(Kind::Block, *arity, "a block", Role::Successor(*index))
            }
            Element::Arguments(region) => matcher.arguments(*region, false),
            Element::Signature { attribute, region } => {
                self.signature(matcher, *attribute, *region)
            }
            Element::Optional {
                anchor,
                present,
                absent,
            } => self.optional(matcher, *anchor, present, absent),
            Element::Directive(directive, arguments) => (directive.read)(matcher, arguments),
        }
    }

    fn optional(
        &self,
        matcher: &mut Matcher<'a, '_>,
        anchor: usize,
        present: &'a [Element],
        absent: &'a [Element],
    ) -> Option<()> {
        let (cursor, count) = (matcher.cursor, matcher.captures.len());
        let may_begin = match present.iter().find(|it| !matches!(it, Element::Space(_))) {
            // A keyword of the group's own may begin a line.
            Some(Element::Literal(_)) => true,
            Some(Element::Region(_)) => looks_like_region(&matcher.cursor),
            _ => !matcher.at_boundary(),
        };
        let is_present = may_begin
            && !matcher.cursor.at_word("loc")
            && present.iter().enumerate().all(|(index, element)| {
                let before = matcher.captures.len();
                self.element(matcher, element).is_some()
                    && (index != anchor || matcher.captures.len() > before)
            })
            && matcher.cursor.start() > cursor.start();
        if is_present {
            return Some(());
        }
        matcher.cursor = cursor;
        matcher.captures.truncate(count);
        self.sequence(matcher, absent)
    }

    fn attribute(&self, matcher: &mut Matcher<'a, '_>, index: usize) -> Option<()> {
        let attribute = &self.format.attributes[index];
        let (at, text) = match attribute.style {
            Style::Flag | Style::Signature => (matcher.cursor.start(), ""),
            Style::Callee => matcher.step("a symbol", Cursor::symbol_reference)?,
            Style::SymbolName => matcher.take(Kind::Symbol, "a symbol")?,
            Style::Literal if matcher.at_boundary() => return matcher.fail("an attribute"),
            Style::Literal => {
                let choice = attribute.choice.map(|bit| self.choices >> bit & 1 == 1);
                matcher.literal(choice.unwrap_or(!attribute.is_bound))?
            }
        };
        matcher.push(Role::Attribute(index), at, text);
        Some(())
    }

    fn signature(
        &self,
        matcher: &mut Matcher<'a, '_>,
        attribute: usize,
        region: usize,
    ) -> Option<()> {
        self.attribute(matcher, attribute)?;
        matcher.arguments(region, true)?;
        if matcher.eat("->") {
            matcher.one_or_many(Role::ReturnType)?;
        }
        Some(())
    }
}
