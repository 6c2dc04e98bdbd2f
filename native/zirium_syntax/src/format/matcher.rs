//! The steps that formats and directives read text with. They list what they find in source order.

use super::element::Format;
use super::repetition::Binding;
use super::slot::{Arity, Slot};
use crate::text::{Boundary, Cursor, Kind, Span, join, looks_like_region, next_token};
use std::borrow::Cow;

/// What the matcher knows of the operation beyond its text.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub boundary: Boundary<'a>,
    /// How many results it names.
    pub results: usize,
    /// Whether attributes will be built from the captures, as opposed to only regions found.
    pub wants_attributes: bool,
    /// Whether the `%name` at an offset is new, as opposed to a use.
    pub is_binding: &'a dyn Fn(usize) -> bool,
    pub read_custom: Option<ReadCustom<'a>>,
}

/// Given a directive's index, an offset and the text there, says how many bytes are the directive's.
pub type ReadCustom<'a> = &'a dyn Fn(&Format, usize, usize, &str) -> Option<usize>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role<'a> {
    /// A token that the format fixes.
    Token,
    Operand(Slot),
    /// The attribute with this index in the format.
    Attribute(usize),
    /// An attribute of this name whose text a directive made.
    Named(Cow<'a, str>),
    Dictionary,
    Properties,
    /// The custom directive with this index in the format.
    Custom(usize),
    /// One type for every value of these.
    SharedType(&'a [Slot]),
    /// The start of a list of types for these. It has no text.
    TypeList(&'a [Slot]),
    /// The next type of the list that was started last.
    ListedType,
    /// The type of the next operand of this group.
    NextType(&'a Slot),
    Region(usize),
    /// The name of the op in a region, with the operands whose types its arguments have.
    Applied(usize, &'a [Slot]),
    /// The name of an argument in a repetition.
    Binding(&'a Binding),
    /// A region that a directive made. In its text, `loc(?)` stands for the capture's position.
    MadeRegion,
    Successor(usize),
    /// The name of an argument of this region's first block.
    Argument(usize),
    /// The type of the argument named last.
    ArgumentType,
    ArgumentLocation,
    /// The argument named last has the type of the operand at this position.
    ArgumentLike(usize),
    /// A result type of a function signature.
    ReturnType,
    /// The syntax matches but cannot be lowered, for the reason in the text.
    Problem,
}

#[derive(Clone, Debug)]
pub struct Capture<'a> {
    pub role: Role<'a>,
    pub at: usize,
    pub text: Cow<'a, str>,
}

impl Capture<'_> {
    pub fn span(&self) -> Span {
        Span::new(self.at, self.at + self.text.len())
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Mismatch<'a> {
    pub at: usize,
    expected: &'a str,
    is_token: bool,
    /// Listed after `expected`.
    choices: &'a [String],
}

impl Mismatch<'_> {
    pub fn describe(&self, text: &str) -> String {
        let quote = if self.is_token { "`" } else { "" };
        let expected = format!(
            "expected {quote}{}{quote}{}",
            self.expected,
            join(self.choices.iter().cloned())
        );
        let found: String = text[next_token(text, self.at).span.range()]
            .chars()
            .take(40)
            .collect();
        if found.is_empty() {
            expected
        } else {
            format!("{expected}, found `{found}`")
        }
    }
}

pub(crate) struct Matcher<'a, 'm> {
    pub cursor: Cursor<'a>,
    pub site: &'m Site<'m>,
    pub captures: &'m mut Vec<Capture<'a>>,
    pub furthest: Mismatch<'a>,
    /// Whether a `{` may open a region.
    pub has_regions: bool,
}

impl<'a, 'm> Matcher<'a, 'm> {
    fn note(&mut self, expected: &'a str, is_token: bool) {
        let at = self.cursor.start();
        if at > self.furthest.at || self.furthest.expected.is_empty() {
            self.furthest = Mismatch {
                at,
                expected,
                is_token,
                choices: &[],
            };
        }
    }

    pub fn fail<T>(&mut self, expected: &'a str) -> Option<T> {
        self.note(expected, false);
        None
    }

    pub fn fail_among<T>(&mut self, choices: &'a [String]) -> Option<T> {
        if self.cursor.start() >= self.furthest.at {
            let (at, expected) = (self.cursor.start(), "one of ");
            self.furthest = Mismatch {
                at,
                expected,
                is_token: false,
                choices,
            };
        }
        None
    }

    #[inline]
    pub fn push(&mut self, role: Role<'a>, at: usize, text: impl Into<Cow<'a, str>>) {
        let text = text.into();
        self.captures.push(Capture { role, at, text });
    }

    /// Runs a step of the cursor, and gives its text with its offset.
    #[inline]
    pub fn step(
        &mut self,
        expected: &'a str,
        step: impl FnOnce(&mut Cursor<'a>) -> Option<&'a str>,
    ) -> Option<(usize, &'a str)> {
        let mut ahead = self.cursor;
        let Some(text) = step(&mut ahead) else {
            return self.fail(expected);
        };
        let at = std::mem::replace(&mut self.cursor, ahead).start();
        Some((at, text))
    }

    pub fn take(&mut self, kind: Kind, expected: &'a str) -> Option<(usize, &'a str)> {
        if self.cursor.kind() != kind {
            return self.fail(expected);
        }
        Some((self.cursor.start(), self.cursor.bump()))
    }

    /// Captures the token if it is next.
    #[inline]
    pub fn eat(&mut self, token: &'a str) -> bool {
        let is_next = self.cursor.at_token(token);
        if is_next {
            self.push(Role::Token, self.cursor.start(), token);
            self.cursor.jump(self.cursor.token.span.end());
        }
        is_next
    }

    pub fn token(&mut self, token: &'a str) -> Option<()> {
        self.eat(token).then_some(()).or_else(|| {
            self.note(token, true);
            None
        })
    }

    /// Reads items with commas between them, up to and with `close`.
    pub fn until(
        &mut self,
        close: &'a str,
        mut item: impl FnMut(&mut Self) -> Option<()>,
    ) -> Option<()> {
        if self.eat(close) {
            return Some(());
        }
        loop {
            item(self)?;
            if !self.eat(",") {
                return self.token(close);
            }
        }
    }

    pub fn at_boundary(&self) -> bool {
        self.site.boundary.is_at(&self.cursor, false)
    }

    pub fn operands(&mut self, slot: Slot, arity: Arity) -> Option<()> {
        self.names(Kind::Value, arity, "an operand", Role::Operand(slot))
    }

    pub(super) fn names(
        &mut self,
        kind: Kind,
        arity: Arity,
        expected: &'a str,
        role: Role<'a>,
    ) -> Option<()> {
        let may_be_next = arity != Arity::Single || self.cursor.token.starts_line;
        if self.cursor.kind() != kind || (may_be_next && self.at_boundary()) {
            return match arity {
                Arity::Single => self.fail(expected),
                Arity::Optional | Arity::Variadic => Some(()),
            };
        }
        loop {
            let (at, text) = self.take(kind, expected)?;
            self.push(role.clone(), at, text);
            if arity != Arity::Variadic || !self.cursor.at(b',') {
                return Some(());
            }
            let next = self.cursor.ahead();
            if next.kind() != kind || (next.token.starts_line && next.ahead().at(b'=')) {
                return Some(());
            }
            self.eat(",");
        }
    }

    /// How many operands of a slot have been read.
    fn operand_count(&self, slot: Slot) -> usize {
        let is_in =
            |capture: &&Capture| matches!(capture.role, Role::Operand(it) if it.overlaps(slot));
        self.captures.iter().filter(is_in).count()
    }

    pub fn operands_read(&self) -> usize {
        self.operand_count(Slot::Operands)
    }

    pub fn literal(&mut self, with_type: bool) -> Option<(usize, &'a str)> {
        self.step("an attribute", |cursor| {
            if with_type {
                return cursor.attribute();
            }
            let start = cursor.start();
            cursor.literal().map(|_| cursor.since(start))
        })
    }

    pub fn dictionary(&mut self, keyword: bool) -> Option<()> {
        let is_present = if keyword {
            self.eat("attributes")
        } else {
            self.cursor.at(b'{') && !(self.has_regions && looks_like_region(&self.cursor))
        };
        if is_present {
            let (at, text) = self.step("a dictionary", |cursor| cursor.group(b'{'))?;
            self.push(Role::Dictionary, at, text);
        }
        Some(())
    }

    pub(super) fn properties(&mut self) -> Option<()> {
        if self.cursor.at(b'<') && self.cursor.ahead().at(b'{') {
            let (at, text) = self.step("properties", |cursor| cursor.group(b'<'))?;
            self.push(Role::Properties, at, text);
        }
        Some(())
    }

    /// The directive is offered the rest of the line, with any brackets that open on it.
    pub(super) fn custom(&mut self, format: &'a Format, index: usize) -> Option<()> {
        let (start, mut end) = (self.cursor.start(), self.cursor);
        let is_over = |at: &Cursor| {
            at.token.starts_line
                || self.site.boundary.is_at(at, false)
                || (at.at(b'{') && self.has_regions && looks_like_region(at))
        };
        while !is_over(&end) {
            match end.kind() {
                Kind::Punctuation(open @ (b'(' | b'[' | b'{')) if end.group(open).is_none() => {
                    return self.fail("a closing bracket");
                }
                Kind::Punctuation(b'(' | b'[' | b'{') => {}
                _ => _ = end.bump(),
            }
        }
        let offered = end.since(start);
        let length = self
            .site
            .read_custom
            .and_then(|read| read(format, index, start, offered));
        let Some(taken) = length.and_then(|length| offered.get(..length)) else {
            return self.fail(&format.customs[index].name);
        };
        while self.cursor.start() < start + taken.len() {
            self.cursor.bump();
        }
        if self.cursor.last_end > start + taken.len() {
            return self.fail("the directive to stop between two tokens");
        }
        self.push(Role::Custom(index), start, self.cursor.since(start));
        Some(())
    }

    pub fn one_type(&mut self, role: Role<'a>) -> Option<&'a str> {
        let (at, text) = self.step("a type", Cursor::type_)?;
        self.push(role, at, text);
        Some(text)
    }

    pub(super) fn type_(&mut self, slots: &'a [Slot]) -> Option<()> {
        let takes_list = self.cursor.at(b'(') && slots.iter().all(|slot| slot.is_aggregate());
        if takes_list && (slots.len() == 1 || self.cursor.clone().type_().is_none()) {
            self.listed_types(slots)
        } else {
            self.one_type(Role::SharedType(slots)).map(drop)
        }
    }

    pub fn start_list(&mut self, slots: &'a [Slot]) {
        self.push(Role::TypeList(slots), self.cursor.start(), "");
    }

    /// Reads types in parentheses, or one without.
    pub fn listed_types(&mut self, slots: &'a [Slot]) -> Option<()> {
        self.start_list(slots);
        self.one_or_many(Role::ListedType)
    }

    pub(super) fn one_or_many(&mut self, role: Role<'a>) -> Option<()> {
        if self.eat("(") {
            self.until(")", |matcher| matcher.one_type(role.clone()).map(drop))
        } else {
            self.one_type(role).map(drop)
        }
    }

    pub fn function_type(&mut self, inputs: &'a [Slot], results: &'a [Slot]) -> Option<()> {
        if !self.cursor.at(b'(') {
            return self.fail("a function type");
        }
        self.listed_types(inputs)?;
        self.token("->")?;
        self.listed_types(results)
    }

    /// Reads a bare list. Its length is known if its operands have been read.
    pub fn types(&mut self, slots: &'a [Slot], arity: Arity) -> Option<()> {
        let count = self.operand_count(slots[0]);
        if count == 0 && !self.cursor.at_type() {
            return (arity != Arity::Single)
                .then_some(())
                .or_else(|| self.fail("a type"));
        }
        self.start_list(slots);
        self.one_type(Role::ListedType)?;
        for _ in 1..count {
            self.token(",")?;
            self.one_type(Role::ListedType)?;
        }
        while count == 0 && arity == Arity::Variadic && self.at_another_type() {
            self.eat(",");
            self.one_type(Role::ListedType)?;
        }
        Some(())
    }

    pub fn at_another_type(&self) -> bool {
        self.cursor.at(b',') && self.cursor.ahead().at_type()
    }

    pub fn region(&mut self, index: usize) -> Option<()> {
        if !self.cursor.at(b'{') {
            return self.fail("a region");
        }
        let span = self.cursor.braces();
        let text = &self.cursor.text[span.range()];
        self.push(Role::Region(index), span.start(), text);
        Some(())
    }

    /// Reads any number, with commas between them.
    pub(super) fn regions(&mut self, index: usize) -> Option<()> {
        let mut has_more = self.cursor.at(b'{') && looks_like_region(&self.cursor);
        while has_more {
            self.region(index)?;
            has_more = self.cursor.ahead().at(b'{') && self.eat(",");
        }
        Some(())
    }

    /// Reads `%name: type`, with a location if it has one.
    pub fn argument(&mut self, region: usize) -> Option<()> {
        let (at, name) = self.take(Kind::Value, "an argument")?;
        self.push(Role::Argument(region), at, name);
        self.argument_type()
    }

    pub(super) fn argument_type(&mut self) -> Option<()> {
        self.token(":")?;
        self.one_type(Role::ArgumentType)?;
        self.argument_location();
        Some(())
    }

    pub fn argument_location(&mut self) {
        let at = self.cursor.start();
        if let Some(location) = self.cursor.location() {
            self.push(Role::ArgumentLocation, at, location);
        }
    }

    pub(super) fn arguments(&mut self, region: usize, may_be_unnamed: bool) -> Option<()> {
        self.token("(")?;
        let is_named = self.cursor.kind() == Kind::Value || !may_be_unnamed;
        self.until(")", |matcher| {
            if is_named {
                matcher.argument(region)
            } else {
                matcher.one_type(Role::ArgumentType).map(drop)
            }
        })
    }
}
