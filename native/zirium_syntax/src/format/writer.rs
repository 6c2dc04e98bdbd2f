//! The steps that formats and directives write an operation's header with.

use super::parts::{Argument, Parts};
use crate::text::join;
use std::borrow::Cow;

/// Stands for a region until the header is known to be right.
pub(super) const EMPTY_REGION: &str = "{\n}";

/// An operation in a region of the one that is being written.
pub(crate) struct Statement<'a> {
    pub results: &'a str,
    pub name: Cow<'a, str>,
    pub parts: Parts<'a>,
}

/// Gives what the first region holds, if it is plain enough for a header to stand for it.
pub(super) type Inside<'a> = &'a dyn Fn() -> Option<Vec<Statement<'a>>>;

pub(crate) struct Writer<'a> {
    pub parts: &'a Parts<'a>,
    pub inside: Inside<'a>,
    out: String,
    /// The attributes that have a place of their own.
    taken: Vec<&'a str>,
    /// Where the others go, and whether after the word `attributes`.
    dictionary: Option<(usize, bool)>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(parts: &'a Parts<'a>, inside: Inside<'a>) -> Self {
        Self {
            parts,
            inside,
            out: String::new(),
            taken: Vec::new(),
            dictionary: None,
        }
    }

    pub(super) fn finish(mut self) -> String {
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
