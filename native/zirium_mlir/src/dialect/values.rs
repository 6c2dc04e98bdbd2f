//! Reads and prints a value without what its [`Notation`] fixes. The long form is always read too.

use super::constraint::{Item, Notation};
use super::element::{Element, parameters_of};
use super::schema::Cases;
use super::{Subject, builtin};
use crate::ffi::assembly::{Parser, Printer};
use crate::{Attribute, Context, Type};
use zirium_syntax::text::{Kind, Source, next_token, value_end};

/// MLIR's parser, with the text that its offsets are in. A step that fails has reported why.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub context: Context,
    pub parser: Parser,
    pub text: &'a str,
}

/// Calls `read` with the bytes as text of the same length.
pub fn as_text<R>(bytes: &[u8], read: impl FnOnce(&str) -> R) -> R {
    match str::from_utf8(bytes) {
        Ok(text) => read(text),
        Err(_) => read(Source::new(bytes.to_vec()).text()),
    }
}

impl<'a> Input<'a> {
    pub fn rest(self) -> &'a str {
        self.text.get(self.parser.offset()..).unwrap_or_default()
    }

    pub fn peek(self) -> (Kind, &'a str) {
        let token = next_token(self.rest(), 0);
        (token.kind, &self.rest()[token.span.range()])
    }

    pub fn fail<T>(self, message: &str) -> Option<T> {
        self.parser
            .error_at(self.parser.offset().min(self.text.len()), message);
        None
    }

    pub fn eat(self, token: &str) -> bool {
        self.peek().1 == token && self.parser.token(token)
    }

    pub fn expect(self, token: &str) -> Option<()> {
        match self.peek().1 {
            found if found == token => self.parser.token(token).then_some(()),
            found if token == "x" && found.starts_with('x') => self.parser.cross().then_some(()),
            "" => self.fail(&format!("expected `{token}`")),
            found => self.fail(&format!("expected `{token}`, found `{found}`")),
        }
    }

    /// Steps over the next token, or over the type or attribute that it begins.
    pub fn skip(self) -> Option<()> {
        let parser = self.parser;
        match self.peek() {
            (Kind::Integer | Kind::Float | Kind::String, _) => parser.skip_literal().then_some(()),
            (Kind::Word | Kind::Punctuation(_) | Kind::Arrow | Kind::Ellipsis, token) => {
                self.expect(token)
            }
            (Kind::Symbol, _) => parser.symbol_name().map(drop),
            (Kind::Bang, _) => parser.ty().map(drop),
            (Kind::Hash, _) => parser.attribute(None).map(drop),
            (_, token) => self.fail(&format!("unexpected `{token}`")),
        }
    }

    pub fn skip_to(self, end: usize) -> Option<()> {
        while self.parser.offset() < end {
            self.skip()?;
        }
        Some(())
    }

    /// With `may_be_typed`, a `:` after a literal begins its type.
    pub fn value(self, notation: &Notation, may_be_typed: bool) -> Option<Attribute> {
        self.nested(&notation.item, notation.lists, may_be_typed)
    }

    /// The items of a list, without its brackets.
    pub fn items(self, item: &Item, lists: usize) -> Option<Attribute> {
        let mut items = Vec::new();
        let mut has_more = !matches!(self.peek().1, "]" | ")" | ">" | "}");
        while has_more {
            items.push(self.nested(item, lists - 1, true)?);
            has_more = self.eat(",");
        }
        Some(builtin::array(self.context, items))
    }

    fn nested(self, item: &Item, lists: usize, may_be_typed: bool) -> Option<Attribute> {
        if lists > 0 && self.eat("[") {
            let list = self.items(item, lists)?;
            return self.expect("]").map(|()| list);
        }
        let is_bare = || {
            let after =
                value_end(self.text, self.parser.offset()).map(|it| next_token(self.text, it));
            !may_be_typed || after.is_none_or(|it| it.kind != Kind::Punctuation(b':'))
        };
        match (item, self.peek().0) {
            (_, Kind::End) => self.fail("expected a value"),
            _ if lists > 0 => self.parser.attribute(None),
            (Item::Enum(element), Kind::Word) => self.case(element),
            (Item::Enum(element), Kind::Punctuation(b'<')) => {
                self.apart(|it| format!("{element}{it}"))
            }
            (Item::Named(name), Kind::Punctuation(b'<')) => self.apart(|it| format!("{name}{it}")),
            (Item::DenseArray(ty), Kind::Punctuation(b'[')) => {
                self.apart(|list| match list[1..list.len() - 1].trim() {
                    "" => format!("array<{ty}>"),
                    items => format!("array<{ty}: {items}>"),
                })
            }
            (Item::Typed(ty), _) if is_bare() => self.parser.attribute(Some(*ty)),
            (Item::String, Kind::String) if is_bare() => {
                self.parser.attribute(Some(Type::none(self.context)))
            }
            _ => self.parser.attribute(None),
        }
    }

    /// A case, and those that a `|` joins to it.
    pub fn keywords(self, cases: &Cases) -> Option<Attribute> {
        let mut value = 0;
        loop {
            value |= cases
                .value(self.peek().1)
                .map_or_else(|it| self.fail(&it), Some)?;
            self.skip()?;
            // Any other comma is the format's.
            let second = || &self.rest()[next_token(self.rest(), 1).span.range()];
            let joins = cases.separator.contains(',')
                && self.peek().1 == ","
                && cases.value(second()).is_ok();
            if !(cases.are_bits && self.eat(if joins { "," } else { "|" })) {
                return Some(builtin::i64(self.context, value));
            }
        }
    }

    fn case(self, element: &Element) -> Option<Attribute> {
        let value = self.keywords(element.cases.as_ref()?)?;
        let created = element.model(self.context)?.create(&[value]);
        created.map_or_else(
            |it| self.fail(&it.to_string()),
            |it| Some(it.into_attribute()),
        )
    }

    /// MLIR reads an attribute only from its name on, so this one is read apart from the text.
    fn apart(self, in_full: impl Fn(&str) -> String) -> Option<Attribute> {
        let start = self.parser.offset();
        let end = value_end(self.text, start)
            .or_else(|| self.fail(&format!("this `{}` is not closed", self.peek().1)))?;
        let whole = in_full(&self.text[start..end]);
        match self
            .context
            .capture_failure(|| self.parser.attribute_apart(&whole))
        {
            Ok(value) => self.skip_to(end).map(|()| value),
            Err(found) => self.fail(found.first().map_or("invalid attribute", |it| &it.message)),
        }
    }
}

impl Notation {
    /// The keywords, the list or the `<...>` that stand for the value.
    pub fn short_text(&self, value: Attribute) -> Option<String> {
        self.item.short_text(value).filter(|_| self.lists == 0)
    }

    /// What follows the name of an enum's instance, if that is one `<...>`.
    pub fn stripped_text(&self, value: Attribute) -> Option<String> {
        match &self.item {
            Item::Enum(element) => Item::Named(element.to_string()).short_text(value),
            other => other.short_text(value),
        }
    }

    /// The value must meet the constraint.
    pub fn print(&self, value: Attribute, printer: Printer) {
        self.item.print(self.lists, value, printer);
    }
}

impl Item {
    fn short_text(&self, value: Attribute) -> Option<String> {
        match self {
            Item::Enum(element) if value.type_id() == element.id => {
                let number = builtin::as_i64(*parameters_of(Subject::Attribute(value)).first()?)?;
                element.cases.as_ref()?.spell(number)
            }
            Item::DenseArray(ty) => {
                let text = value.to_string();
                let items = text
                    .strip_prefix(&format!("array<{ty}"))?
                    .strip_suffix('>')?;
                Some(format!("[{}]", items.trim_start_matches(": ")))
            }
            Item::Named(name) => {
                let text = value.to_string().strip_prefix(name.as_str())?.to_owned();
                // `<{` would be read as the op's properties.
                let is_whole = text.starts_with('<') && value_end(&text, 0) == Some(text.len());
                (is_whole && !text.starts_with("<{")).then_some(text)
            }
            _ => None,
        }
    }

    fn print(&self, lists: usize, value: Attribute, printer: Printer) {
        match self {
            _ if lists > 0 && value.as_array().is_some() => {
                printer.text("[");
                self.print_items(lists, value, printer);
                printer.text("]");
            }
            Item::Typed(ty) => printer.attribute(value, value.ty() != Some(*ty)),
            Item::Named(_) if printer.alias(value) => {}
            _ => match self.short_text(value) {
                Some(text) => printer.text(&text),
                None => printer.attribute(value, builtin::as_i64(value).is_none()),
            },
        }
    }

    /// A list without its brackets.
    pub fn print_items(&self, lists: usize, list: Attribute, printer: Printer) {
        for (index, &value) in list.as_array().unwrap_or_default().iter().enumerate() {
            printer.text(if index > 0 { ", " } else { "" });
            self.print(lists - 1, value, printer);
        }
    }
}
