//! Reads and prints a type or an attribute from its name on.

use super::{ElementModel, is_in_name, parameters_of, verbatim};
use crate::dialect::constraint::{Item, Program};
use crate::dialect::schema::{ElementShape, Id, Kind};
use crate::dialect::values::Input;
use crate::dialect::{DialectModel, Subject, builtin, listing};
use crate::ffi::assembly::Printer;
use crate::{Attribute, Type};
use std::cell::Cell;
use std::sync::Arc;
use zirium_syntax::format::{Chunk, Manner, Outline, Parameter, ParameterFormat, Spelling, Step};
use zirium_syntax::text;

thread_local! {
    /// `Some` while an op's format has a `:` of its own after the attribute that is being read.
    static TYPE_AFTER: Cell<Option<Option<Type>>> = const { Cell::new(None) };
}

/// MLIR takes `: type` after any dialect's attribute. Most of ours have none, so this gives it back.
pub fn with_type_after<R>(read: impl FnOnce() -> R) -> (R, Option<Type>) {
    let outer = TYPE_AFTER.replace(Some(None));
    (read(), TYPE_AFTER.replace(outer).flatten())
}

/// `present` is the constraint of each parameter when it is there.
pub(super) fn compile(
    shape: &ElementShape,
    program: &Program,
    present: &[Id],
) -> Result<Option<ParameterFormat>, String> {
    let Some(text) = &shape.format else {
        return Ok(None);
    };
    let spellings = program.spellings();
    let own = shape
        .cases
        .as_ref()
        .map(|it| Outline::Declared(String::new(), it.names().map(String::from).collect()));
    let own = Spelling::all(own).pop();
    let parameters = shape
        .parameters
        .iter()
        .zip(present)
        .map(|(slot, &id)| Parameter {
            name: slot.name.clone(),
            is_optional: slot.optional,
            spelling: own.as_ref().unwrap_or(&spellings[id]).clone(),
        });
    let format = ParameterFormat::compile(text, parameters.collect());
    match format {
        Ok(it) if it.has_self_type && shape.kind == Kind::Type => {
            Err("is a type, so it has no self-type".into())
        }
        Ok(it) => Ok(Some(it)),
        Err(error) => Err(format!("has an invalid format, {error}")),
    }
}

pub fn parse(
    dialect: &DialectModel,
    input: Input,
    kind: Kind,
    given: Option<Type>,
) -> Option<Subject> {
    let (start, rest) = (input.parser.offset(), input.rest());
    let name = &rest[..rest.find(|it| !is_in_name(it)).unwrap_or(rest.len())];
    let mut others = dialect.elements.iter().map(Arc::as_ref);
    let model = (dialect.element(kind, name))
        .or_else(|unknown| {
            others
                .find(|it| it.element.kind == kind && it.takes_any_name())
                .ok_or(unknown)
        })
        .map_or_else(|it| input.fail(&it.to_string()), Some)?;
    let mut reader = Reader {
        model,
        input,
        values: vec![None; model.shape.parameters.len()],
    };
    match given.filter(|it| !it.is_none()) {
        ty if model.is_typed() => {
            *reader.values.last_mut()? =
                Some(Attribute::of_type(ty.unwrap_or(Type::none(input.context))));
        }
        Some(_) if TYPE_AFTER.get() == Some(None) => TYPE_AFTER.set(Some(given)),
        Some(ty) => {
            let name = &dialect.schema.name;
            return input.fail(&format!(
                "an attribute of dialect '{name}' has no type, but got '{ty}'"
            ));
        }
        None => {}
    }
    if let Some(it) = model.verbatim() {
        let name = if it.has_name { "" } else { name };
        reader.values[0] = Some(verbatim::read(input, name.len())?);
    } else {
        input.skip_to(start + name.len())?;
        match model.format() {
            Some(format) => reader.steps(format, &format.steps)?,
            None => reader.standard()?,
        }
        if input.peek().0 != text::Kind::End {
            return input.fail(&format!("unexpected text after '{name}'"));
        }
    }
    let created = reader.finish().and_then(|it| model.create(&it));
    created
        .inspect_err(|it| input.parser.error_at(start, &it.to_string()))
        .ok()
}

struct Reader<'a> {
    model: &'a ElementModel,
    input: Input<'a>,
    values: Vec<Option<Attribute>>,
}

impl Reader<'_> {
    fn finish(&self) -> crate::Result<Vec<Attribute>> {
        let all = self.values.iter().enumerate();
        let all =
            all.map(|(index, it)| it.map_or_else(|| self.model.implied(index), |it| Ok(Some(it))));
        all.map_while(Result::transpose).collect()
    }

    /// `<a, b>`, of any length, so that the model can say what it lacks.
    fn standard(&mut self) -> Option<()> {
        if !self.input.eat("<") || self.input.eat(">") {
            return Some(());
        }
        for index in 0.. {
            if index < self.values.len() {
                self.parameter(index, Manner::Qualified, true)?;
            } else {
                self.values.push(Some(self.input.parser.attribute(None)?));
            }
            if !self.input.eat(",") {
                break;
            }
        }
        self.input.expect(">")
    }

    fn parameter(&mut self, index: usize, manner: Manner, may_be_typed: bool) -> Option<()> {
        let (input, notation) = (self.input, &self.model.notations[index]);
        let is_absent = self.model.shape.parameters[index].optional && input.peek().1 == "unit";
        self.values[index] = Some(match &self.model.element.cases {
            Some(cases) if input.peek().0 == text::Kind::Word => input.keywords(cases)?,
            _ if is_absent => input.parser.attribute(None)?,
            _ if manner == Manner::Enclosed && notation.lists > 0 => {
                input.items(&notation.item, notation.lists)?
            }
            _ => input.value(notation, may_be_typed || manner == Manner::Qualified)?,
        });
        Some(())
    }

    fn steps(&mut self, format: &ParameterFormat, steps: &[Step]) -> Option<()> {
        steps.iter().try_for_each(|it| self.step(format, it))
    }

    fn step(&mut self, format: &ParameterFormat, step: &Step) -> Option<()> {
        let (input, may_be_typed) = (self.input, !format.has_colon);
        let is_required = |index: &usize| !format.parameters[*index].is_optional;
        let begins = |steps| format.begins(steps, input.rest());
        match step {
            Step::Literal(token) => input.expect(token),
            Step::Space(_) => Some(()),
            Step::Parameter(index, manner) => self.parameter(*index, *manner, may_be_typed),
            Step::Custom(name, members) => {
                let read = self.model.read_custom(name, members, input.rest());
                let (values, length) = read.map_or_else(|it| input.fail(&it.to_string()), Some)?;
                members
                    .iter()
                    .zip(values)
                    .for_each(|(&index, it)| self.values[index] = Some(it));
                input.skip_to(input.parser.offset() + input.rest().get(..length)?.trim_end().len())
            }
            Step::Optional { present, absent } => {
                self.steps(format, if begins(present) { present } else { absent })
            }
            Step::List(all, _) | Step::Struct(all)
                if !all.iter().any(is_required) && !begins(std::slice::from_ref(step)) =>
            {
                Some(())
            }
            Step::List(all, manner) => {
                for (position, &index) in all.iter().enumerate() {
                    if position > 0
                        && input.peek().1 != ","
                        && !all[position..].iter().any(is_required)
                    {
                        break;
                    }
                    (position == 0 || input.expect(",").is_some()).then_some(())?;
                    self.parameter(index, *manner, may_be_typed)?;
                }
                Some(())
            }
            Step::Struct(all) => {
                let mut unread = all.clone();
                while unread.len() == all.len() || (!unread.is_empty() && input.eat(",")) {
                    let index = self.key(format, &mut unread)?;
                    self.parameter(index, Manner::Short, may_be_typed)?;
                }
                match unread.iter().find(|it| is_required(it)) {
                    Some(&it) => {
                        input.fail(&format!("'{}' is missing", format.parameters[it].name))
                    }
                    None => Some(()),
                }
            }
        }
    }

    /// Reads `name =`, and takes that parameter from the unread.
    fn key(&self, format: &ParameterFormat, unread: &mut Vec<usize>) -> Option<usize> {
        let (name, found) = (
            |it: &usize| format.parameters[*it].name.as_str(),
            self.input.peek().1,
        );
        let Some(position) = unread.iter().position(|it| name(it) == found) else {
            return self.input.fail(&format!(
                "expected one of {}, found '{found}'",
                listing(unread.iter().map(name))
            ));
        };
        self.input.skip()?;
        self.input.expect("=").map(|()| unread.remove(position))
    }
}

impl ElementModel {
    pub(in crate::dialect) fn print(&self, instance: Subject, printer: Printer) {
        let values = parameters_of(instance);
        if let Some(it) = self.verbatim() {
            printer.text(if it.has_name { "" } else { &self.element.name });
            return printer.text(&builtin::as_text(values[0]).unwrap_or_default());
        }
        let is_present = |(index, &value)| self.implied(index).ok().flatten() != Some(value);
        let is_present: Vec<_> = values.iter().enumerate().map(is_present).collect();
        printer.text(&self.element.name);
        let texts = self.has_directives().then(|| self.custom_texts(instance));
        let (Some(format), Ok(texts)) = (self.format(), texts.unwrap_or(Ok(Vec::new()))) else {
            // As stock tools print it, which is without aliases.
            if let Some(last) = is_present.iter().rposition(|&it| it) {
                let texts: Vec<_> = values[..=last].iter().map(Attribute::to_string).collect();
                printer.text(&format!("<{}>", texts.join(", ")));
            }
            return;
        };
        let mut texts = texts.iter();
        for chunk in format.layout(&is_present) {
            match chunk {
                Chunk::Text(text) => printer.text(text),
                Chunk::Custom => printer.text(texts.next().map_or("", String::as_str)),
                Chunk::Parameter(index, manner) => {
                    self.print_parameter(index, values[index], manner, printer)
                }
            }
        }
    }

    fn print_parameter(&self, index: usize, value: Attribute, manner: Manner, printer: Printer) {
        let notation = &self.notations[index];
        let has_colon = self.format.as_ref().is_some_and(|it| it.has_colon);
        let keywords = self
            .element
            .cases
            .as_ref()
            .and_then(|it| it.spell(builtin::as_i64(value)?));
        match (keywords, manner, &notation.item) {
            (Some(text), ..) => printer.text(&text),
            (_, Manner::Enclosed, item) if notation.lists > 0 && !value.is_unit() => {
                item.print_items(notation.lists, value, printer);
            }
            (_, Manner::Qualified, _) | (.., Item::Named(_)) => printer.attribute(value, true),
            (.., Item::Any) if has_colon => printer.attribute(value, true),
            _ => notation.print(value, printer),
        }
    }
}
