//! An operation as the parts of its generic form. Both syntaxes are read into this, so a custom
//! form is faithful exactly when its parts equal those of the generic one.

use crate::text::{Cursor, Span, split_list, without_default_type};
use std::borrow::Cow;

/// Text, with the offset in the source that it came from.
#[derive(Clone, Debug, Default)]
pub(crate) struct Text<'a> {
    pub at: usize,
    pub text: Cow<'a, str>,
}

impl<'a> Text<'a> {
    pub fn new(at: usize, text: impl Into<Cow<'a, str>>) -> Self {
        let text = text.into();
        Self { at, text }
    }
}

impl AsRef<str> for Text<'_> {
    fn as_ref(&self) -> &str {
        &self.text
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Named<'a> {
    /// As written, so perhaps quoted.
    pub name: Text<'a>,
    /// `None` for a unit attribute.
    pub value: Option<Text<'a>>,
    pub is_property: bool,
}

impl Named<'_> {
    pub fn value(&self) -> &str {
        self.value.as_ref().map_or("unit", Text::as_ref)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Argument<'a> {
    pub name: Text<'a>,
    pub ty: Option<Text<'a>>,
    /// The operand whose type it has, if it has none of its own.
    pub like: Option<usize>,
    pub location: Option<Text<'a>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Body<'a> {
    /// With its braces.
    pub span: Span,
    /// The whole region, if it is not in the source.
    pub made: Option<Text<'a>>,
    pub arguments: Vec<Argument<'a>>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Parts<'a> {
    pub operands: Vec<Text<'a>>,
    /// `None` where the type is left to the value's definition.
    pub operand_types: Vec<Option<Text<'a>>>,
    pub result_types: Vec<Text<'a>>,
    pub successors: Vec<Text<'a>>,
    pub attributes: Vec<Named<'a>>,
    pub regions: Vec<Body<'a>>,
}

/// Why matching syntax cannot be lowered.
pub(crate) struct Problem {
    pub at: usize,
    pub message: String,
}

/// The entries of the dictionary at an offset.
pub(crate) fn entries(at: usize, dictionary: &str) -> impl Iterator<Item = Named<'_>> {
    split_list(dictionary)
        .into_iter()
        .map(move |(offset, entry)| {
            let mut cursor = Cursor::new(entry);
            let name = cursor.bump();
            let (name, value) = if cursor.eat(b'=') {
                let start = cursor.start();
                (name, Some(Text::new(at + offset + start, &entry[start..])))
            } else {
                (entry, None)
            };
            Named {
                name: Text::new(at + offset, name),
                value,
                is_property: false,
            }
        })
}

impl<'a> Parts<'a> {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|it| it.name.text == name);
        found.map(Named::value)
    }

    pub fn operand_type(&self, position: usize) -> &str {
        let ty = self.operand_types.get(position).and_then(Option::as_ref);
        ty.map_or("", Text::as_ref)
    }

    pub fn operand_type_list(&self) -> Vec<&str> {
        (0..self.operands.len())
            .map(|at| self.operand_type(at))
            .collect()
    }

    pub fn result_type_list(&self) -> Vec<&str> {
        self.result_types.iter().map(Text::as_ref).collect()
    }

    /// Whether these parts, read from a custom form, mean the same as `generic`.
    pub fn restates(&self, generic: &Parts) -> bool {
        let same = |ours: &[Text], theirs: &[Text]| {
            ours.iter()
                .map(Text::as_ref)
                .eq(theirs.iter().map(Text::as_ref))
        };
        let mut operand_types = self.operand_types.iter().enumerate();
        let mut regions = self.regions.iter().zip(&generic.regions);
        same(&self.operands, &generic.operands)
            && same(&self.result_types, &generic.result_types)
            && same(&self.successors, &generic.successors)
            && operand_types.all(|(at, ty)| {
                ty.as_ref()
                    .is_none_or(|ty| ty.text == generic.operand_type(at))
            })
            && self.sorted_attributes() == generic.sorted_attributes()
            && self.regions.len() == generic.regions.len()
            && regions.all(|(ours, theirs)| {
                ours.arguments.is_empty() || ours.signature(generic) == theirs.signature(generic)
            })
    }

    fn sorted_attributes(&self) -> Vec<(&str, &str, bool)> {
        let all = self.attributes.iter();
        let mut all: Vec<_> = all
            .map(|it| {
                (
                    it.name.as_ref(),
                    without_default_type(it.value()),
                    it.is_property,
                )
            })
            .collect();
        all.sort_unstable();
        all
    }
}

impl Body<'_> {
    fn signature<'s>(&'s self, parts: &'s Parts) -> Vec<(&'s str, &'s str, Option<&'s str>)> {
        let describe = |argument: &'s Argument| {
            let ty = match (&argument.ty, argument.like) {
                (None, Some(operand)) => parts.operand_type(operand),
                (ty, _) => ty.as_ref().map_or("", Text::as_ref),
            };
            let location = argument.location.as_ref().map(Text::as_ref);
            (argument.name.as_ref(), ty, location)
        };
        self.arguments.iter().map(describe).collect()
    }
}
