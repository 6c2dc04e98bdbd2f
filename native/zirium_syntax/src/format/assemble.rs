//! Turns what a format captured into the parts of the generic form.

use super::element::{Format, Style};
use super::grammar::Grammar;
use super::matcher::{Capture, Role};
use super::parts::{Argument, Body, Named, Parts, Problem, Text, entries};
use super::slot::Slot;
use crate::text::{counted, needs_type, split_typed, symbol_as_string, unquote};
use rustc_hash::FxHashSet;
use std::borrow::Cow;

fn problem<T>(at: usize, message: impl Into<String>) -> Result<T, Problem> {
    let message = message.into();
    Err(Problem { at, message })
}

impl<'a> Parts<'a> {
    /// `results` is how many the operation names.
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
                && split_typed(&value.text).1.is_none()
            {
                give_type(value, &result.text);
            }
        }
    }

    fn value_mut(&mut self, name: &str) -> Option<&mut Text<'a>> {
        let mut all = self.attributes.iter_mut();
        all.find(|it| it.name.text == name)?.value.as_mut()
    }
}

fn give_type(value: &mut Text, ty: &str) {
    // `true` and `false` are of type i1, and MLIR refuses to be told so.
    if !(ty == "i1" && matches!(value.as_ref(), "true" | "false")) {
        value.text = format!("{} : {ty}", value.text).into();
    }
}
