//! Prints an op by the first of its formats that loses nothing.

use super::super::segments::Sizes;
use super::super::signature::{Types, types_of};
use super::infer::{Group, Groups, covered, infer};
use super::regions::applied;
use super::{OpModel, OpPrinter};
use crate::dialect::Directive;
use crate::dialect::fields::field;
use crate::dialect::schema::Trait;
use crate::dialect::{Field, Item, Notation, Part, builtin};
use crate::{Attribute, NamedAttribute, Op, Region, Severity, Type};
use std::borrow::Cow;
use std::ops::Range;
use zirium_syntax::format::{
    self, Arity, Binding, CustomArgument, Format, Grammar, Piece, Sketch, Slot, Style, View,
};
use zirium_syntax::text::{Kind, begins_operation, tokens};

struct Subject<'a> {
    model: &'a OpModel,
    op: Op,
    attributes: Vec<NamedAttribute>,
    /// The sizes of the groups of operands, then of results.
    sizes: Sizes,
    /// The types of the operands, then of the results.
    types: Types,
    successor_sizes: Sizes,
    region_sizes: Sizes,
}

/// An op laid out by a format, with the attributes that are left for its dictionary.
struct Plan<'a> {
    pieces: Vec<Piece<'a, Type>>,
    dictionary: Vec<NamedAttribute>,
    properties: Vec<NamedAttribute>,
    /// The text of each custom directive, in which `%N` is the operand at that position.
    customs: Vec<String>,
}

pub fn print(
    grammar: &Grammar,
    model: &OpModel,
    op: Op,
    printer: OpPrinter,
    default_dialect: &[u8],
) -> Option<()> {
    let signature = &model.signature;
    let mut sizes = signature.operand_sizes(op).ok()?;
    sizes.extend(signature.result_sizes(op).ok()?);
    let subject = Subject {
        model,
        op,
        attributes: op.attributes(),
        sizes,
        types: types_of(op.operands().chain(op.results())),
        successor_sizes: signature.successor_sizes(op).ok()?,
        region_sizes: signature.region_sizes(op).ok()?,
    };
    let is_whole = subject.types.len() == op.operand_count() + op.result_count()
        && op.successors().count() == op.successor_count();
    let mut formats = grammar.formats.iter().filter(|_| is_whole);
    let plan = formats.find_map(|format| subject.plan(grammar, format))?;
    let short = model.name.split_once('.').filter(|(dialect, name)| {
        dialect.as_bytes() == default_dialect
            && !name.contains('.')
            && (op.result_count() > 0 || begins_operation(name))
    });
    printer.text(short.map_or(&model.name, |it| it.1));
    plan.pieces
        .iter()
        .try_for_each(|&piece| subject.print(piece, &plan, printer))
}

fn span(sizes: &[usize], groups: Range<usize>) -> Range<usize> {
    let start = sizes[..groups.start].iter().sum();
    start..start + sizes[groups].iter().sum::<usize>()
}

impl Subject<'_> {
    fn value(&self, name: &str) -> Option<Attribute> {
        let found = self
            .attributes
            .iter()
            .find(|it| it.name.bytes() == name.as_bytes());
        found.map(|it| it.value)
    }

    fn plan<'f>(&self, grammar: &Grammar, format: &'f Format) -> Option<Plan<'f>> {
        let pieces = format.layout(self)?;
        let signature = &self.model.signature;
        let mut dictionary = self.attributes.clone();
        dictionary.retain(|it| {
            let sizes = [signature.operands.attribute, signature.results.attribute];
            !sizes.contains(&Some(it.name)) && !self.model.defaults().contains(it)
        });
        let mut customs = vec![String::new(); format.customs().len()];
        for piece in &pieces {
            let mut place = |name: &str| dictionary.retain(|it| it.name.bytes() != name.as_bytes());
            match *piece {
                Piece::Attribute(attribute) | Piece::Signature(attribute, _) => {
                    place(&attribute.name)
                }
                Piece::Custom(index) => {
                    customs[index] = self.custom_text(format, index)?;
                    for argument in &format.customs()[index].arguments {
                        if let CustomArgument::Attribute(index) = *argument {
                            place(&format.attributes()[index].name);
                        }
                    }
                }
                _ => {}
            }
            self.can_print(piece)?;
        }
        let has_properties = pieces.iter().any(|it| matches!(it, Piece::Properties));
        let is_property =
            |it: &NamedAttribute| has_properties && signature.attribute_names.contains(&it.name);
        let (properties, dictionary): (Vec<_>, Vec<_>) =
            dictionary.into_iter().partition(is_property);
        let has_dictionary = pieces
            .iter()
            .any(|it| matches!(it, Piece::Dictionary { .. }));
        let sketch = Sketch {
            format,
            pieces: &pieces,
            has_dictionary: !dictionary.is_empty(),
            has_properties: !properties.is_empty(),
            sample: &|it| self.sample(it),
            customs: &customs,
        };
        let is_faithful = (has_dictionary || dictionary.is_empty())
            && self.infers_types(format)
            && grammar.reads_back(&sketch, self, &|format, index, _, text| {
                self.read_again(format, index, text)
            });
        is_faithful.then_some(Plan {
            pieces,
            dictionary,
            properties,
            customs,
        })
    }

    fn custom_values(&self, format: &Format, index: usize) -> Vec<Field> {
        let positions = |slot| self.positions(slot).unwrap_or_default();
        let each = format.customs()[index]
            .arguments
            .iter()
            .map(|&it| match it {
                CustomArgument::Operands(slot, arity) => {
                    field(positions(slot).map(Part::Operand), arity == Arity::Variadic)
                }
                CustomArgument::Types(slot, arity) => {
                    let types = &self.types[span(&self.sizes, covered(self.model, slot))];
                    field(
                        types.iter().copied().map(Part::Type),
                        arity == Arity::Variadic,
                    )
                }
                CustomArgument::Attribute(index) => {
                    let (name, unknown) = (&format.attributes()[index].name, Notation::default());
                    let notation = self.model.notation(name).unwrap_or(&unknown);
                    Field::One(self.value(name).map(|it| Part::attribute(it, notation)))
                }
            });
        each.collect()
    }

    fn custom_text(&self, format: &Format, index: usize) -> Option<String> {
        let directive = Directive::of_op(&self.model.name, format, &format.customs()[index]);
        let report = |cause: &crate::Error| {
            let message = format!(
                "'{}' op is printed in the generic form: {cause}",
                self.model.name
            );
            self.op.location().emit(Severity::Error, &message);
        };
        let text = directive
            .print(self.model.context, self.custom_values(format, index))
            .inspect_err(report)
            .ok()?;
        let text = text.trim().to_owned();
        let is_ours = |name: &str| operand_at(name).is_some_and(|it| it < self.op.operand_count());
        let is_sound =
            tokens(&text).all(|it| it.kind != Kind::Value || is_ours(&text[it.span.range()]));
        is_sound.then_some(text)
    }

    /// How much of `text` the directive reads, if that gives the values that the op has.
    fn read_again(&self, format: &Format, index: usize, text: &str) -> Option<usize> {
        let directive = Directive::of_op(&self.model.name, format, &format.customs()[index]);
        let (read, length) = directive.parse(self.model.context, text).ok()??;
        let is_same =
            |(ours, (names, subjects)): (Field, (Vec<String>, Vec<crate::dialect::Subject>))| {
                let operands = names.iter().map(|it| operand_at(it).map(Part::Operand));
                let others = subjects
                    .iter()
                    .map(|it| Some(Part::Attribute(it.into_attribute())));
                let ours = match ours {
                    Field::One(part) => Vec::from_iter(part),
                    Field::Many(parts) => parts,
                };
                operands
                    .chain(others)
                    .eq(ours.into_iter().map(|part| match part {
                        Part::Type(ty) => Some(Part::Attribute(Attribute::of_type(ty))),
                        Part::Plain(value) => Some(Part::Attribute(value)),
                        other => Some(other),
                    }))
            };
        self.custom_values(format, index)
            .into_iter()
            .zip(read)
            .all(is_same)
            .then_some(length)
    }

    /// Whether parsing would arrive at the types that the format leaves out.
    fn infers_types(&self, format: &Format) -> bool {
        let operands = self.model.shape().operands.len();
        let actual = |index: usize| &self.types[span(&self.sizes, index..index + 1)];
        let group = |(index, &size): (usize, &usize)| {
            let slot = index
                .checked_sub(operands)
                .map_or(Slot::Operand(index), Slot::Result);
            let types = format.writes_type_of(slot).then(|| actual(index).into());
            Group { size, types }
        };
        let mut groups: Groups = self.sizes.iter().enumerate().map(group).collect();
        let is_right = |(index, group): (usize, &Group)| {
            group.types.as_deref().unwrap_or_default() == actual(index)
        };
        infer(self.model, &mut groups, &self.attributes).is_ok()
            && groups.iter().enumerate().all(is_right)
    }

    fn bound_regions(&self, binding: &Binding) -> impl Iterator<Item = Region> {
        let region = |&group: &usize| self.op.region(self.regions(group).start);
        binding.regions.iter().filter_map(region)
    }

    fn can_print(&self, piece: &Piece<Type>) -> Option<()> {
        let fits = match *piece {
            Piece::Attribute(attribute) => {
                let value = self.value(&attribute.name)?;
                match attribute.style {
                    Style::SymbolName => value.as_string().is_some_and(|name| !name.is_empty()),
                    Style::Keyword => self.keyword(attribute, value).is_some(),
                    Style::Callee => value.is_symbol(),
                    Style::Flag => value == Attribute::unit(self.model.context),
                    Style::Literal | Style::Signature => true,
                }
            }
            Piece::Applied(region) => applied(self.op.region(region)?).is_some(),
            Piece::Binding(binding, _) => self.bound_regions(binding).all(can_hide_label),
            Piece::Arguments(region) => can_hide_label(self.op.region(region)?),
            Piece::Signature(attribute, region) => {
                let (inputs, _) = self.value(&attribute.name)?.as_type()?.as_function()?;
                let region = self.op.region(region)?;
                let entry = region.first_block();
                can_hide_label(region)
                    && entry.is_none_or(|it| types_of(it.arguments())[..] == inputs[..])
            }
            Piece::Region(_, index) => {
                self.has_blocks(index) || self.op.name().implicit_terminator().is_none()
            }
            Piece::Directive(..) => false,
            _ => true,
        };
        fits.then_some(())
    }

    fn print(&self, piece: Piece<Type>, plan: &Plan, printer: OpPrinter) -> Option<()> {
        let op = self.op;
        match piece {
            Piece::Text(text) => printer.text(text),
            Piece::Operand(position) => printer.operand(op.operand(position)?),
            Piece::Type(ty) => printer.ty(ty),
            Piece::Attribute(attribute) => self.print_attribute(attribute, printer)?,
            Piece::Dictionary { keyword } => {
                if keyword && !plan.dictionary.is_empty() {
                    printer.text(" attributes");
                }
                printer.dictionary(&plan.dictionary);
            }
            Piece::Properties if plan.properties.is_empty() => {}
            Piece::Properties => {
                printer.text(" <");
                printer.attribute(
                    Attribute::dictionary(self.model.context, &plan.properties),
                    true,
                );
                printer.text(">");
            }
            Piece::Custom(index) => {
                let (text, mut done) = (&plan.customs[index], 0);
                for name in tokens(text)
                    .filter(|it| it.kind == Kind::Value)
                    .map(|it| it.span.range())
                {
                    printer.text(&text[done..name.start]);
                    done = name.end;
                    printer.operand(op.operand(operand_at(&text[name])?)?);
                }
                printer.text(&text[done..]);
            }
            Piece::Applied(region) => printer.text(&applied(op.region(region)?)?.name().text()),
            Piece::Binding(binding, position) => {
                let mut regions = self.bound_regions(binding);
                let entry = regions.next()?.first_block()?;
                if position == 0 {
                    regions.for_each(|it| printer.share_names(it, entry));
                }
                match binding.like {
                    Some(_) => printer.operand(entry.argument(position)?),
                    None => printer.argument(entry.argument(position)?),
                }
            }
            Piece::Region(group, index) => {
                let names_arguments = |piece: &Piece<Type>| match *piece {
                    Piece::Arguments(it) | Piece::Signature(_, it) => it == index,
                    Piece::Binding(binding, _) => binding.regions.contains(&group),
                    _ => false,
                };
                let region = op.region(index)?;
                let has_arguments = region
                    .first_block()
                    .is_some_and(|it| it.argument_count() > 0);
                printer.region(
                    region,
                    !(has_arguments && plan.pieces.iter().any(names_arguments)),
                    !op.name().implies_end(region),
                );
            }
            Piece::Successor(position) => printer.successor(op.successor(position)?),
            Piece::Arguments(region) => {
                let entry = op.region(region)?.first_block();
                list(
                    printer,
                    entry.into_iter().flat_map(|it| it.arguments()),
                    OpPrinter::argument,
                );
            }
            Piece::Signature(attribute, region) => {
                let (inputs, results) = self.value(&attribute.name)?.as_type()?.as_function()?;
                match op.region(region)?.first_block() {
                    Some(entry) => list(printer, entry.arguments(), OpPrinter::argument),
                    None => list(printer, inputs, |it, ty| it.ty(ty)),
                }
                printer.text(if results.is_empty() { "" } else { " -> " });
                match results[..] {
                    [] => {}
                    [only] if !only.is_function() => printer.ty(only),
                    _ => list(printer, results, |it, ty| it.ty(ty)),
                }
            }
            Piece::Directive(..) => {}
        }
        Some(())
    }

    fn print_attribute(&self, attribute: &format::Attribute, printer: OpPrinter) -> Option<()> {
        let value = self.value(&attribute.name)?;
        match attribute.style {
            Style::Flag | Style::Signature => {}
            Style::SymbolName => printer.symbol_name(value.as_string()?),
            Style::Keyword => printer.text(&self.keyword(attribute, value)?),
            Style::Literal if attribute.is_stripped => match self.stripped(attribute, value) {
                Some(text) => printer.text(&text),
                None => printer.attribute(value, true),
            },
            Style::Callee | Style::Literal => match self.short(attribute) {
                Some(notation) => notation.print(value, *printer),
                None => {
                    printer.attribute(value, !attribute.is_bound && !self.has_implied_type(value))
                }
            },
        }
        Some(())
    }

    fn keyword(&self, attribute: &format::Attribute, value: Attribute) -> Option<String> {
        if attribute.numbers.is_empty() {
            return builtin::as_text(value).filter(|it| attribute.spelling.is_keyword(it));
        }
        let is_read_back = match self.model.notation(&attribute.name).map(|it| &it.item) {
            Some(&Item::Typed(ty)) => value.is_integer() && value.ty() == Some(ty),
            _ => builtin::as_i64(value).is_some(),
        };
        let number = *value
            .as_words()
            .filter(|it| is_read_back && it.len() == 1)?
            .first()?;
        attribute.keyword_of(number).map(String::from)
    }

    fn stripped(&self, attribute: &format::Attribute, value: Attribute) -> Option<String> {
        self.model.notation(&attribute.name)?.stripped_text(value)
    }

    fn short(&self, attribute: &format::Attribute) -> Option<&Notation> {
        let notation = self
            .model
            .notation(&attribute.name)
            .filter(|_| attribute.is_short && !attribute.is_bound);
        notation.filter(|it| it.lists > 0 || !matches!(it.item, Item::Any))
    }

    /// A short literal that begins and ends as the attribute will.
    fn sample(&self, attribute: &format::Attribute) -> Cow<'static, str> {
        let Some(value) = self.value(&attribute.name) else {
            return "".into();
        };
        if attribute.is_stripped {
            return self
                .stripped(attribute, value)
                .map_or("#a.b".into(), Cow::Owned);
        }
        let short = self.short(attribute);
        let keyword =
            || (attribute.style == Style::Keyword).then(|| self.keyword(attribute, value))?;
        if let Some(text) = short.and_then(|it| it.short_text(value)).or_else(keyword) {
            return text.into();
        }
        let is_fixed = short.is_some_and(|it| matches!(it.item, Item::Typed(_)));
        let shows_type = !(attribute.is_bound || is_fixed || self.has_implied_type(value));
        Cow::Borrowed(match (value.as_type(), builtin::type_of(value)) {
            _ if attribute.style == Style::SymbolName || value.is_symbol() => "@a",
            (Some(ty), _) if ty.is_function() => "() -> i1",
            (Some(_), _) => "i1",
            _ if value.as_bool().is_some() => "true",
            (_, Some(ty)) if shows_type && ty != Type::none(self.model.context) => "0 : i8",
            _ if value.is_string() => "\"a\"",
            (_, Some(_)) => "0",
            _ if value.as_array().is_some() => "[]",
            _ if value.as_dictionary().is_some() => "{a}",
            _ if value == Attribute::unit(self.model.context) => "unit",
            // Maps, sets and locations print as aliases, which look like this too.
            _ if !value.to_string().starts_with("array<") => "#a.b",
            _ => "unit",
        })
    }

    /// An integer is an `i64` unless it says otherwise. A constant shows its type regardless.
    fn has_implied_type(&self, value: Attribute) -> bool {
        value.is_integer()
            && builtin::type_of(value) == Some(builtin::signless(self.model.context, 64))
            && !self.model.shape().has(Trait::ConstantLike)
    }
}

fn operand_at(name: &str) -> Option<usize> {
    name.strip_prefix('%')?.parse().ok()
}

/// Without its label, an empty first block would merge with the next.
fn can_hide_label(region: Region) -> bool {
    region
        .first_block()
        .is_none_or(|it| it.first_op().is_some() || it.next().is_none())
}

fn list<T>(printer: OpPrinter, items: impl IntoIterator<Item = T>, print: fn(OpPrinter, T)) {
    printer.text("(");
    for (index, item) in items.into_iter().enumerate() {
        printer.text(if index > 0 { ", " } else { "" });
        print(printer, item);
    }
    printer.text(")");
}

impl View for Subject<'_> {
    type Type = Type;

    fn positions(&self, slot: Slot) -> Option<Range<usize>> {
        let all = span(&self.sizes, covered(self.model, slot));
        let skipped = if slot.is_result() {
            self.op.operand_count()
        } else {
            0
        };
        Some(all.start - skipped..all.end - skipped)
    }

    fn operand_type(&self, position: usize) -> Type {
        self.types[position]
    }

    fn result_type(&self, position: usize) -> Type {
        self.types[self.op.operand_count() + position]
    }

    fn is_function_type(&self, ty: Type) -> bool {
        ty.is_function()
    }

    fn has_attribute(&self, name: &str) -> bool {
        self.value(name).is_some()
    }

    fn has_default_value(&self, name: &str) -> bool {
        let mut defaults = self.model.defaults().iter();
        defaults.any(|it| it.name.bytes() == name.as_bytes() && Some(it.value) == self.value(name))
    }

    fn attribute_type(&self, name: &str) -> Option<Type> {
        builtin::type_of(self.value(name)?)
    }

    fn regions(&self, group: usize) -> Range<usize> {
        span(&self.region_sizes, group..group + 1)
    }

    fn has_blocks(&self, region: usize) -> bool {
        self.op
            .region(region)
            .and_then(Region::first_block)
            .is_some()
    }

    fn argument_types(&self, region: usize) -> Option<Vec<Type>> {
        Some(types_of(self.op.region(region)?.first_block()?.arguments()).to_vec())
    }

    fn successors(&self, group: usize) -> Range<usize> {
        span(&self.successor_sizes, group..group + 1)
    }
}
