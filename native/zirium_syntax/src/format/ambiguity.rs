//! Finds, when an op is declared, a form of it that its formats would print but not read back.

use super::element::{Attribute, Format, Style};
use super::fields::Fields;
use super::grammar::Grammar;
use super::layout::View;
use super::read_back::Sketch;
use super::slot::{Arity, Slot};
use crate::text::join;
use std::borrow::Cow;
use std::ops::Range;

pub struct Ambiguity {
    /// The index of the format.
    pub format: usize,
    pub explanation: String,
    /// False if the op may be left to the generic form in this case.
    pub is_error: bool,
}

/// What an op may have or lack.
#[derive(Clone, Copy, PartialEq)]
enum Part<'a> {
    Named(&'a str),
    OtherAttributes,
}

/// An op with these of its optional parts.
struct Example<'a> {
    fields: &'a Fields,
    parts: Vec<Part<'a>>,
}

impl Grammar {
    /// Tries each optional part alone, each left out, all and none. What a custom directive writes
    /// is known only when it runs.
    pub fn ambiguity(&self, fields: &Fields) -> Option<Ambiguity> {
        if self.formats.iter().any(|it| !it.customs.is_empty()) {
            return None;
        }
        let all = optional_parts(fields);
        let alone = all.iter().map(|&it| vec![it]);
        let without = all
            .iter()
            .map(|left| all.iter().copied().filter(|it| it != left).collect());
        let choices = [Vec::new()]
            .into_iter()
            .chain(alone)
            .chain(without)
            .chain([all.clone()]);
        let trials: Vec<_> = choices
            .filter_map(|parts| self.try_out(&Example { fields, parts }))
            .collect();
        let is_total = trials.iter().all(Result::is_err);
        let (format, explanation) = trials.into_iter().find_map(Result::err)?;
        let is_error = is_total || self.formats[format].is_strict;
        Some(Ambiguity {
            format,
            explanation,
            is_error,
        })
    }

    /// `None` if no format is for such an op.
    fn try_out(&self, example: &Example) -> Option<Result<(), (usize, String)>> {
        let mut failure = None;
        for (index, format) in self.formats.iter().enumerate() {
            let Some(pieces) = format.layout(example) else {
                continue;
            };
            let has_dictionary = example.parts.contains(&Part::OtherAttributes);
            let sketch = Sketch {
                format,
                pieces: &pieces,
                has_dictionary,
                has_properties: has_dictionary && example.has_unplaced_attribute(format),
                sample: &sample,
                customs: &[],
            };
            if self.reads_back(&sketch, example, &|_, _, _, _| None) {
                return Some(Ok(()));
            }
            failure.get_or_insert_with(|| (index, example.explain(&sketch.text(example))));
        }
        failure.map(Err)
    }
}

fn optional_parts(fields: &Fields) -> Vec<Part<'_>> {
    let groups = fields
        .typed()
        .filter(|it| it.1.arity != Arity::Single)
        .map(|it| &it.1.name);
    let attributes = fields
        .attributes
        .iter()
        .filter(|it| it.is_optional)
        .map(|it| &it.name);
    let successors = fields.successors.iter().filter(|it| it.1 != Arity::Single);
    let others = successors.chain(&fields.regions).map(|it| &it.0);
    let named = groups
        .chain(attributes)
        .chain(others)
        .map(|it| Part::Named(it));
    named.chain([Part::OtherAttributes]).collect()
}

fn sample(attribute: &Attribute) -> Cow<'static, str> {
    let spelling = &attribute.spelling;
    match attribute.style {
        Style::SymbolName | Style::Callee => "@a".into(),
        _ if attribute.is_short && spelling.prefix.is_some() && spelling.keywords.is_empty() => {
            "<a>".into()
        }
        style => {
            let samples = spelling.samples(attribute.is_short || style == Style::Keyword);
            samples.into_iter().next().map_or("0".into(), Cow::Owned)
        }
    }
}

impl Example<'_> {
    fn has(&self, name: &str) -> bool {
        self.parts.contains(&Part::Named(name))
    }

    fn has_unplaced_attribute(&self, format: &Format) -> bool {
        let is_placed = |name: &str| format.attributes.iter().any(|it| it.name == name);
        self.fields.attributes.iter().any(|it| !is_placed(&it.name))
    }

    fn size(&self, name: &str, arity: Arity) -> usize {
        match arity {
            Arity::Single => 1,
            Arity::Optional => usize::from(self.has(name)),
            Arity::Variadic => 2 * usize::from(self.has(name)),
        }
    }

    fn span(&self, groups: &[(String, Arity)], group: usize) -> Range<usize> {
        let size = |(name, arity): &(String, Arity)| self.size(name, *arity);
        let start = groups[..group].iter().map(size).sum();
        start..start + size(&groups[group])
    }

    fn explain(&self, text: &str) -> String {
        let names = self.parts.iter().map(|it| match it {
            Part::Named(name) => format!("${name}"),
            Part::OtherAttributes => "a dictionary".to_owned(),
        });
        let op = match self.parts.is_empty() {
            true => "an op".to_owned(),
            false => format!("an op with only {}", join(names)),
        };
        let text = text.replace('\n', "");
        format!("{op} would be printed like `{text}`, which would not be read back as that op")
    }
}

impl View for Example<'_> {
    type Type = ();

    fn positions(&self, slot: Slot) -> Option<Range<usize>> {
        let groups = self.fields.typed().filter(|it| slot.overlaps(it.0));
        Some(0..groups.map(|(_, it)| self.size(&it.name, it.arity)).sum())
    }

    fn operand_type(&self, _: usize) {}

    fn result_type(&self, _: usize) {}

    fn is_function_type(&self, (): ()) -> bool {
        false
    }

    fn has_attribute(&self, name: &str) -> bool {
        self.has(name) || self.fields.attribute(name).is_none_or(|it| !it.is_optional)
    }

    fn attribute_type(&self, name: &str) -> Option<()> {
        self.has_attribute(name).then_some(())
    }

    fn regions(&self, group: usize) -> Range<usize> {
        self.span(&self.fields.regions, group)
    }

    fn has_blocks(&self, position: usize) -> bool {
        let mut groups = self.fields.regions.iter().enumerate();
        groups.any(|(group, it)| self.regions(group).contains(&position) && self.has(&it.0))
    }

    fn successors(&self, group: usize) -> Range<usize> {
        self.span(&self.fields.successors, group)
    }
}
