//! An operation as the parts of its generic form. Both syntaxes are read into this, so a custom
//! form is faithful exactly when its parts equal those of the generic one.

use crate::format::{Capture, Format, Grammar, Role, Slot, Style};
use crate::text::{
    Cursor, Kind, Span, counted, needs_type, split_function_type, split_list, symbol_as_string,
    unquote, without_default_type,
};
use crate::tree::{Operation, Tree};
use rustc_hash::FxHashSet;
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

fn problem<T>(at: usize, message: impl Into<String>) -> Result<T, Problem> {
    let message = message.into();
    Err(Problem { at, message })
}

fn listed<'a>(at: usize, items: Vec<(usize, &'a str)>) -> impl Iterator<Item = Text<'a>> {
    let items = items.into_iter();
    items.map(move |(offset, item)| Text::new(at + offset, item))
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
    /// Reads an operation in generic form, with the arguments of each region's first block.
    pub fn generic(tree: &'a Tree, operation: &Operation) -> Option<Self> {
        let mut parts = Self::default();
        let mut header = tree.header(operation);
        let reader = |span: Span| Cursor::within(&tree.text()[..span.end()], span.start(), None);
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

        for region in tree.regions_of(operation) {
            let label = tree.entry_label(region.span);
            parts.regions.push(Body {
                span: region.span,
                made: None,
                arguments: label.map_or(Some(Vec::new()), |span| label_arguments(reader(span)))?,
            });
        }
        (parts.operands.len() == parts.operand_types.len()).then_some(parts)
    }

    /// Assembles what a format captured. `results` is how many the operation names.
    pub fn captured(
        grammar: &Grammar,
        format: &'a Format,
        captures: &[Capture<'a>],
        results: usize,
        at: usize,
    ) -> Result<Self, Problem> {
        let mut parts = Self::default();
        let mut argument_region = 0;
        for capture in captures {
            let text = Text::new(capture.at, capture.text.clone());
            match &capture.role {
                Role::Operand(_) => parts.operands.push(text),
                Role::Attribute(index) => {
                    let attribute = &format.attributes()[*index];
                    let value = match attribute.style {
                        Style::SymbolName => Text::new(text.at, symbol_as_string(&text.text)),
                        _ => text,
                    };
                    parts.add(attribute.name.as_str().into(), value, grammar);
                }
                Role::Named(name) => parts.add(name.clone(), text, grammar),
                Role::Dictionary => parts.add_dictionary(capture, grammar),
                Role::Region(index) => parts.body(*index).span = capture.span(),
                Role::MadeRegion => parts.body(parts.regions.len()).made = Some(text),
                Role::Argument(region) => {
                    argument_region = *region;
                    parts.body(*region).arguments.push(Argument {
                        name: text,
                        ..Argument::default()
                    });
                }
                Role::ArgumentType | Role::ArgumentLocation | Role::ArgumentLike(_) => {
                    let arguments = &mut parts.body(argument_region).arguments;
                    match (arguments.last_mut(), &capture.role) {
                        (Some(last), Role::ArgumentLike(operand)) => last.like = Some(*operand),
                        (Some(last), Role::ArgumentType) => last.ty = Some(text),
                        (Some(last), _) => last.location = Some(text),
                        (None, _) => {}
                    }
                }
                Role::Problem => return problem(text.at, text.text),
                _ => {}
            }
        }
        parts.operand_types.resize(parts.operands.len(), None);
        parts.assign_types(format, captures, results)?;
        parts.type_elements(format);

        if results > 0 && results != parts.result_types.len() {
            let (named, typed) = (counted(results, "result"), parts.result_types.len());
            let typed = counted(typed, "result type");
            return problem(at, format!("it names {named} but has {typed}"));
        }
        let mut names = FxHashSet::default();
        if parts.attributes.len() > 1
            && let Some(again) =
                (parts.attributes.iter()).find(|it| !names.insert(unquote(&it.name.text)))
        {
            let message = format!("the attribute `{}` is defined twice", again.name.text);
            return problem(again.name.at, message);
        }
        Ok(parts)
    }

    fn add(&mut self, name: Cow<'a, str>, value: Text<'a>, grammar: &Grammar) {
        self.attributes.push(Named {
            name: Text::new(value.at, name),
            value: Some(value),
            is_property: grammar.properties.is_some(),
        });
    }

    fn add_dictionary(&mut self, capture: &Capture<'a>, grammar: &Grammar) {
        let Cow::Borrowed(dictionary) = capture.text else {
            return;
        };
        let properties = grammar.properties.as_deref().unwrap_or_default();
        for entry in entries(capture.at, dictionary) {
            self.attributes.push(Named {
                is_property: properties.iter().any(|name| *name == entry.name.text),
                ..entry
            });
        }
    }

    fn body(&mut self, index: usize) -> &mut Body<'a> {
        if self.regions.len() <= index {
            self.regions.resize_with(index + 1, Body::default);
        }
        &mut self.regions[index]
    }

    fn assign_types(
        &mut self,
        format: &Format,
        captures: &[Capture<'a>],
        results: usize,
    ) -> Result<(), Problem> {
        let as_text = |capture: &Capture<'a>| Text::new(capture.at, capture.text.clone());
        for (index, capture) in captures.iter().enumerate() {
            match capture.role {
                Role::SharedType(slots) => {
                    for &slot in slots {
                        let count = match slot {
                            Slot::Operands => self.operands.len(),
                            Slot::Results if slots.len() > 1 => results,
                            _ => 1,
                        };
                        self.assign(format, slot, vec![as_text(capture); count], capture.at)?;
                    }
                }
                Role::TypeList(slots) => {
                    let rest = captures[index + 1..].iter();
                    let list = rest.take_while(|it| !matches!(it.role, Role::TypeList(_)));
                    let list = list.filter(|it| it.role == Role::ListedType).map(as_text);
                    for &slot in slots {
                        self.assign(format, slot, list.clone().collect(), capture.at)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn assign(
        &mut self,
        format: &Format,
        slot: Slot,
        types: Vec<Text<'a>>,
        at: usize,
    ) -> Result<(), Problem> {
        let positions = match slot {
            Slot::Results | Slot::Result(_) => {
                self.result_types = types;
                return Ok(());
            }
            Slot::Attribute(index) => {
                let name = &format.attributes()[index].name;
                if let Some((value, ty)) = self.value_mut(name).zip(types.first()) {
                    give_type(value, &ty.text);
                }
                return Ok(());
            }
            Slot::Operands => 0..self.operands.len(),
            Slot::Operand(index) => index..index + 1,
        };
        match self.operand_types.get_mut(positions.clone()) {
            Some(targets) if targets.len() == types.len() => {
                for (target, ty) in targets.iter_mut().zip(types) {
                    *target = Some(ty);
                }
                Ok(())
            }
            _ => {
                let operands = counted(positions.len(), "operand");
                let types = counted(types.len(), "operand type");
                problem(at, format!("it has {operands} but {types}"))
            }
        }
    }

    /// Elements written without a type take that of the result.
    fn type_elements(&mut self, format: &Format) {
        let Some(result) = self.result_types.first().cloned() else {
            return;
        };
        for attribute in format.attributes() {
            if let Some(value) = self.value_mut(&attribute.name)
                && needs_type(&value.text)
                && crate::text::split_typed(&value.text).1.is_none()
            {
                give_type(value, &result.text);
            }
        }
    }

    fn value_mut(&mut self, name: &str) -> Option<&mut Text<'a>> {
        let mut all = self.attributes.iter_mut();
        all.find(|it| it.name.text == name)?.value.as_mut()
    }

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

fn give_type(value: &mut Text, ty: &str) {
    // `true` and `false` are of type i1, and MLIR refuses to be told so.
    if !(ty == "i1" && matches!(value.as_ref(), "true" | "false")) {
        value.text = format!("{} : {ty}", value.text).into();
    }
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
