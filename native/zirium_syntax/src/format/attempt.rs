//! Follows the elements of a format through the text of an operation.

use super::element::{Attribute, Element, Format, Style};
use super::matcher::{Matcher, Role};
use super::slot::Arity;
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
            Element::Type(slots) if self.format.is_declared && matcher.cursor.at(b'<') => {
                let (at, text) = matcher.step("a type", |cursor| cursor.group(b'<'))?;
                matcher.push(Role::SharedType(slots), at, text);
                Some(())
            }
            Element::Type(_)
                if self.format.lacks_functions
                    && matcher.cursor.at(b'(')
                    && matcher.cursor.clone().type_().is_some() =>
            {
                matcher.fail("a type that is not a function")
            }
            Element::Type(slots) => matcher.type_(slots),
            Element::Types(slot, arity) => matcher.types(std::slice::from_ref(slot), *arity),
            Element::FunctionType(inputs, results) => {
                matcher.function_type(std::slice::from_ref(inputs), std::slice::from_ref(results))
            }
            Element::Properties => matcher.properties(),
            Element::Regions(index, Arity::Single) => matcher.region(*index),
            Element::Regions(index, _) => matcher.regions(*index),
            Element::Clauses {
                clauses,
                has_commas,
            } => self.clauses(matcher, clauses, *has_commas),
            Element::Repetition(repetition) => {
                matcher.repetition(repetition);
                Some(())
            }
            Element::Applied(region, slots) => {
                let (at, name) = matcher.take(Kind::Word, "the name of an op")?;
                matcher.push(Role::Applied(*region, slots), at, name);
                Some(())
            }
            Element::Custom(index) => matcher.custom(self.format, *index),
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
            Some(Element::Regions(..)) => looks_like_region(&matcher.cursor),
            Some(&Element::Attribute(index)) => {
                !matcher.at_boundary() && self.format.attributes[index].may_begin(&matcher.cursor)
            }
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

    fn clauses(
        &self,
        matcher: &mut Matcher<'a, '_>,
        clauses: &'a [Vec<Element>],
        has_commas: bool,
    ) -> Option<()> {
        let mut unread: Vec<_> = clauses.iter().collect();
        let is_next = |clause: &[Element], cursor: &Cursor| matches!(&clause[0], Element::Literal(token) if cursor.at_token(token));
        while let Some(index) = unread.iter().position(|it| is_next(it, &matcher.cursor)) {
            self.sequence(matcher, unread.swap_remove(index))?;
            let has_more = || unread.iter().any(|it| is_next(it, &matcher.cursor.ahead()));
            if has_commas && !(has_more() && matcher.eat(",")) {
                break;
            }
        }
        Some(())
    }

    fn attribute(&self, matcher: &mut Matcher<'a, '_>, index: usize) -> Option<()> {
        let attribute = &self.format.attributes[index];
        let (at, text) = match attribute.style {
            Style::Flag | Style::Signature => (matcher.cursor.start(), ""),
            Style::Callee => matcher.step("a symbol", Cursor::symbol_reference)?,
            Style::SymbolName => matcher.take(Kind::Symbol, "a symbol")?,
            Style::Keyword | Style::Literal
                if attribute.spelling.is_keyword(matcher.cursor.spelling()) =>
            {
                matcher.step("a keyword", |cursor| attribute.keywords(cursor))?
            }
            Style::Keyword if !attribute.numbers.is_empty() => {
                return matcher.fail_among(&attribute.spelling.keywords);
            }
            Style::Keyword => return matcher.fail("public, private or nested"),
            Style::Literal
                if !attribute.spelling.keywords.is_empty()
                    && matcher.cursor.kind() == Kind::Word =>
            {
                return matcher.fail_among(&attribute.spelling.keywords);
            }
            Style::Literal if attribute.spelling.prefix.is_some() && matcher.cursor.at(b'<') => {
                matcher.step("an attribute", |cursor| cursor.group(b'<'))?
            }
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

impl Attribute {
    fn may_begin(&self, cursor: &Cursor) -> bool {
        let is_stripped = || cursor.at(b'<') && !cursor.ahead().at(b'{');
        self.style != Style::Literal
            || self.spelling.is_unknown()
            || self.spelling.admits(cursor.spelling())
            || (self.spelling.prefix.is_some() && is_stripped())
    }

    /// Steps over a case, and those that a `|` joins to it.
    fn keywords<'a>(&self, cursor: &mut Cursor<'a>) -> Option<&'a str> {
        let start = cursor.start();
        cursor.bump();
        while cursor.at(b'|') && self.spelling.is_keyword(cursor.ahead().spelling()) {
            *cursor = cursor.ahead().ahead();
        }
        Some(cursor.since(start))
    }
}
