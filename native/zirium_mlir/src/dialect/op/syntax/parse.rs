//! Leads MLIR's parser through what the grammar engine found ahead of it.

use super::super::segments::by_count;
use super::super::signature::Types;
use super::infer::{Group, Groups, all_types, covered, infer, slots};
use super::regions::Regions;
use super::{OpModel, OpParser, ParsedOp};
use crate::builtin::TypeForm;
use crate::dialect::directive::{Directive, Values};
use crate::dialect::element::with_type_after;
use crate::dialect::schema::{Count, Trait};
use crate::dialect::values::{Input, as_text};
use crate::dialect::{Item, Subject, builtin, listing};
use crate::ffi::assembly::Operand;
use crate::{Attribute, Block, NamedAttribute, Type};
use smallvec::{SmallVec, smallvec};
use std::cell::{Cell, RefCell};
use zirium_syntax::format::{
    Arity, Binding, Capture, CustomArgument, Format, Grammar, Lookahead, Role, Slot, Style,
};
use zirium_syntax::text::{Kind, needs_type, next_token, split_typed};

/// Most ops fit in this many bytes, with the start of the next.
const FIRST_WINDOW: usize = 256;

pub fn parse(grammar: &Grammar, model: &OpModel, parser: OpParser, op: ParsedOp) -> bool {
    let mut limit = FIRST_WINDOW;
    loop {
        let bytes = parser.window(limit);
        let attempt =
            |text: &str| parse_window(grammar, model, (parser, op), text, bytes.len() < limit);
        match as_text(bytes, attempt) {
            Some(is_read) => return is_read,
            None => limit *= 4,
        }
    }
}

/// `None` if the op may go on beyond the window.
fn parse_window(
    grammar: &Grammar,
    model: &OpModel,
    (parser, op): (OpParser, ParsedOp),
    text: &str,
    is_whole: bool,
) -> Option<bool> {
    // The latest reading of each directive, which is that of the format that matched.
    let (readings, failure) = (RefCell::new(Vec::new()), Cell::new(None));
    let read_custom = |format: &Format, index: usize, at: usize, offered: &str| {
        let read = Directive::of_op(&model.name, format, &format.customs()[index])
            .parse(model.context, offered);
        let (values, length) = read
            .inspect_err(|it| failure.set(Some((at, it.to_string()))))
            .ok()??;
        readings.borrow_mut().push((index, values));
        Some(length)
    };
    let mut captures = Vec::with_capacity(16);
    match grammar.look_ahead(
        text,
        is_whole,
        parser.named_results(),
        &read_custom,
        &mut captures,
    ) {
        Lookahead::NeedsMore => None,
        Lookahead::Mismatched(mismatch) => {
            let (at, message) = failure
                .take()
                .unwrap_or_else(|| (mismatch.at, mismatch.describe(text)));
            parser.error_at(at, &message);
            Some(false)
        }
        Lookahead::Matched(format) => {
            let input = Input {
                context: model.context,
                parser: *parser,
                text,
            };
            let mut reader = Reader::new(model, (parser, op), input, format, &captures);
            reader.readings = readings.take();
            Some(reader.read(&captures).is_some())
        }
    }
}

struct Reader<'a> {
    model: &'a OpModel,
    parser: OpParser,
    op: ParsedOp,
    input: Input<'a>,
    format: &'a Format,
    /// What custom directives read, each with its index.
    readings: Vec<(usize, Values)>,
    operands: Vec<Operand>,
    /// The slot of each operand.
    places: SmallVec<[Slot; 4]>,
    shared_types: SmallVec<[(&'a [Slot], Type); 2]>,
    listed_types: SmallVec<[(&'a [Slot], Types); 2]>,
    attributes: Vec<NamedAttribute>,
    successors: Vec<(usize, Block)>,
    regions: Regions<'a>,
    /// The attribute, inputs and results of a function signature.
    signature: Option<(&'a str, Vec<Type>, Vec<Type>)>,
    /// How far the parser ran on after an attribute, and the type that it gave it.
    overrun: (usize, Option<Type>),
}

impl<'a> Reader<'a> {
    fn new(
        model: &'a OpModel,
        (parser, op): (OpParser, ParsedOp),
        input: Input<'a>,
        format: &'a Format,
        captures: &[Capture],
    ) -> Self {
        Self {
            model,
            parser,
            op,
            input,
            format,
            readings: Vec::new(),
            operands: Vec::new(),
            places: SmallVec::new(),
            shared_types: SmallVec::new(),
            listed_types: SmallVec::new(),
            attributes: Vec::new(),
            successors: Vec::new(),
            regions: Regions::new(model, op, captures),
            signature: None,
            overrun: (0, None),
        }
    }

    fn read(mut self, captures: &[Capture<'a>]) -> Option<()> {
        for (index, capture) in captures.iter().enumerate() {
            self.capture(capture, &captures[index + 1..])?;
        }
        self.end_signature()?;
        let groups = self.groups()?;
        for capture in captures {
            if let Role::Applied(group, slots) = capture.role {
                let applied = self.regions.apply(group, &capture.text, slots, &groups);
                applied
                    .inspect_err(|it| self.parser.refuse_op(&it.to_string()))
                    .ok()?;
            }
        }
        let (operands, results) = groups.split_at(self.model.shape().operands.len());
        let signature = &self.model.signature;
        for (segments, groups) in [
            (&signature.operands, operands),
            (&signature.results, results),
        ] {
            if let Some(name) = segments.attribute {
                let sizes: Vec<_> = groups.iter().map(|group| group.size).collect();
                let value = builtin::sizes(self.model.context, &sizes);
                self.attributes.push(NamedAttribute { name, value });
            }
        }
        self.sort_operands();
        self.successors.sort_by_key(|(group, _)| *group);
        let successors: Vec<_> = self.successors.iter().map(|(_, block)| *block).collect();
        let (operands, results) = (all_types(operands), all_types(results));
        (self.parser)
            .finish(
                self.op,
                &self.operands,
                &operands,
                &results,
                &self.attributes,
                &successors,
            )
            .then_some(())
    }

    fn capture(&mut self, capture: &Capture<'a>, following: &[Capture]) -> Option<()> {
        let parser = self.parser;
        match capture.role {
            Role::Token if capture.at < self.overrun.0 => {}
            Role::Token => parser.token(&capture.text).then_some(())?,
            Role::Operand(slot) => {
                self.operands.push(parser.operand(true)?);
                self.places.push(slot);
            }
            Role::Attribute(index) => self.attribute(index, capture, following)?,
            Role::Dictionary => parser.dictionary(&mut self.attributes).then_some(())?,
            Role::Properties => self.properties()?,
            Role::Custom(index) => self.custom(index, capture)?,
            Role::SharedType(slots) => {
                let ty = match capture.text.starts_with('<') {
                    true => self.stripped_type(slots[0], capture)?,
                    false => self.ty(capture)?,
                };
                self.shared_types.push((slots, ty));
            }
            Role::TypeList(slots) => self.listed_types.push((slots, Types::new())),
            Role::ListedType => {
                let ty = self.ty(capture)?;
                self.listed_types.last_mut()?.1.push(ty);
            }
            Role::NextType(slot) => {
                let (slots, ty) = (std::slice::from_ref(slot), self.ty(capture)?);
                match self.listed_types.iter_mut().find(|it| it.0 == slots) {
                    Some(list) => list.1.push(ty),
                    None => self.listed_types.push((slots, smallvec![ty])),
                }
            }
            Role::Region(group) => {
                if self.regions.borrows_types() {
                    self.regions.lend_types(&self.groups()?);
                }
                self.regions.read(parser, group)?;
            }
            Role::Applied(..) => self.input.skip()?,
            Role::Successor(group) => self.successors.push((group, parser.successor()?)),
            Role::Argument(region) => {
                let binding = Binding {
                    regions: vec![region],
                    run: 0,
                    like: None,
                };
                self.regions.bind(binding, parser.operand(false)?);
            }
            Role::Binding(binding) => self.regions.bind(binding.clone(), parser.operand(false)?),
            Role::ArgumentType => {
                let ty = parser.ty()?;
                self.regions.latest_name().map(|it| it.ty.get_or_insert(ty));
                self.signature.iter_mut().for_each(|it| it.1.push(ty));
            }
            Role::ArgumentLocation => {
                self.regions.latest_name()?.location = Some(parser.location()?)
            }
            Role::ReturnType => self.signature.as_mut()?.2.push(parser.ty()?),
            // Only the directives of shapes and presets make these.
            Role::Named(_) | Role::MadeRegion | Role::ArgumentLike(_) | Role::Problem => {
                return None;
            }
        }
        match capture.role {
            Role::Region(_) => self.end_signature(),
            _ => Some(()),
        }
    }

    fn end_signature(&mut self) -> Option<()> {
        if let Some((name, inputs, results)) = self.signature.take() {
            let ty = TypeForm::Function { inputs, results }
                .build(self.model.context)
                .ok()?;
            self.attributes
                .push(builtin::named(name, Attribute::of_type(ty)));
        }
        Some(())
    }

    fn ty(&mut self, capture: &Capture) -> Option<Type> {
        match self.overrun {
            (end, _) if capture.at >= end => self.parser.ty(),
            (_, Some(ty)) if !ty.is_function() => Some(ty),
            _ => self.type_apart(capture),
        }
    }

    /// `<...>`, after the name that the slot's constraint fixes.
    fn stripped_type(&self, slot: Slot, capture: &Capture) -> Option<Type> {
        let declared = slots(self.model).nth(covered(self.model, slot).start);
        let name = declared.and_then(|it| self.model.signature.program.type_name(it.constraint));
        let name = name.or_else(|| self.input.fail("expected a type, found `<`"))?;
        let text = format!("{name}{}", capture.text).into();
        let ty = self.type_apart(&Capture {
            text,
            ..capture.clone()
        })?;
        self.input.skip_to(capture.span().end()).map(|()| ty)
    }

    fn type_apart(&self, capture: &Capture) -> Option<Type> {
        let (ty, _) = self
            .model
            .context
            .capture(|| self.parser.type_apart(&capture.text));
        if ty.is_none() {
            let message = "expected a type, and here it cannot be an alias";
            self.parser.error_at(capture.at, message);
        }
        ty
    }

    fn attribute(&mut self, index: usize, capture: &Capture, following: &[Capture]) -> Option<()> {
        let attribute = &self.format.attributes()[index];
        let value = match attribute.style {
            Style::Flag => Attribute::unit(self.model.context),
            Style::SymbolName => self.parser.symbol_name()?,
            Style::Keyword if !attribute.numbers.is_empty() => {
                self.input.skip()?;
                let ty = match self.model.notation(&attribute.name).map(|it| &it.item) {
                    Some(&Item::Typed(ty)) => ty,
                    _ => builtin::signless(self.model.context, 64),
                };
                let number = attribute.number_of(&capture.text)?;
                self.parser.attribute_apart(&format!("{number} : {ty}"))?
            }
            Style::Keyword => self
                .input
                .skip()
                .map(|()| builtin::string(self.model.context, &capture.text))?,
            Style::Callee => self.parser.attribute(None)?,
            Style::Literal => self.literal(index, capture, following)?,
            Style::Signature => {
                self.end_signature()?;
                self.signature = Some((&attribute.name, Vec::new(), Vec::new()));
                return Some(());
            }
        };
        self.attributes.push(builtin::named(&attribute.name, value));
        Some(())
    }

    /// MLIR takes a colon after a literal for the start of its type, unless it is given one.
    fn literal(
        &mut self,
        index: usize,
        capture: &Capture,
        following: &[Capture],
    ) -> Option<Attribute> {
        let is_bare = split_typed(&capture.text).1.is_none();
        let is_bound = self.format.attributes()[index].is_bound;
        let gives_type = |it: &Capture| match it.role {
            Role::SharedType(slots) if is_bound => slots.contains(&Slot::Attribute(index)),
            Role::SharedType(slots) => {
                is_bare && needs_type(&capture.text) && slots.iter().any(|it| it.is_result())
            }
            _ => false,
        };
        let has_colon = following.first().is_some_and(|it| it.text == ":");
        let own = following.iter().position(gives_type);
        let notation = self.model.notation(&self.format.attributes()[index].name);
        let notation =
            notation.filter(|it| !is_bound && (it.lists > 0 || !matches!(it.item, Item::Any)));
        let given = match own.filter(|_| notation.is_none()) {
            Some(1) if has_colon => None,
            Some(position) => Some(self.type_apart(&following[position])?),
            None if has_colon && is_bare => self.default_type(&capture.text),
            None => None,
        };
        let read = || match notation {
            Some(notation) => self.input.value(notation, !is_bare),
            None => self.parser.attribute(given),
        };
        let (value, after) = if has_colon && is_bare {
            with_type_after(read)
        } else {
            (read(), None)
        };
        let ty =
            after.or(builtin::type_of(value?).filter(|_| own == Some(1) && notation.is_none()));
        self.overrun = (self.parser.offset(), ty);
        value
    }

    fn properties(&mut self) -> Option<()> {
        let (start, mut entries) = (self.parser.offset(), Vec::new());
        self.input.expect("<")?;
        self.parser.dictionary(&mut entries).then_some(())?;
        let declared = self.model.signature.inherent_names();
        if let Some(entry) = entries
            .iter()
            .find(|it| declared.clone().all(|name| name != it.name))
        {
            let (name, known) = (entry.name.text(), listing(declared.map(|it| it.text())));
            self.parser.error_at(
                start,
                &format!("'{name}' is not among its attributes: {known}"),
            );
            return None;
        }
        self.attributes.extend(entries);
        self.input.expect(">")
    }

    /// Steps over the directive's text, and takes the values that it read there.
    fn custom(&mut self, index: usize, capture: &Capture) -> Option<()> {
        let (custom, mut named) = (&self.format.customs()[index], Vec::new());
        while self.parser.offset() < capture.span().end() {
            match self.input.peek() {
                (Kind::Value, name) => named.push((name, self.parser.operand(true)?)),
                _ => self.input.skip()?,
            }
        }
        let position = self.readings.iter().rposition(|it| it.0 == index)?;
        let (_, values) = self.readings.remove(position);
        for (argument, (names, subjects)) in custom.arguments.iter().zip(values) {
            match argument {
                CustomArgument::Operands(slot, _) => {
                    for name in names {
                        let Some(&(_, operand)) = named.iter().find(|it| it.0 == name) else {
                            let message = format!(
                                "custom<{}> gave {name}, which it did not read",
                                custom.name
                            );
                            self.parser.error_at(capture.at, &message);
                            return None;
                        };
                        self.operands.push(operand);
                        self.places.push(*slot);
                    }
                }
                CustomArgument::Types(slot, arity) => {
                    let slots = std::slice::from_ref(slot);
                    let types: Types = subjects.into_iter().filter_map(Subject::as_type).collect();
                    match arity {
                        Arity::Single => self.shared_types.push((slots, types[0])),
                        Arity::Optional | Arity::Variadic => self.listed_types.push((slots, types)),
                    }
                }
                CustomArgument::Attribute(index) => {
                    let name = &self.format.attributes()[*index].name;
                    self.attributes.extend(
                        subjects
                            .first()
                            .map(|it| builtin::named(name, it.into_attribute())),
                    );
                }
            }
        }
        Some(())
    }

    fn default_type(&self, literal: &str) -> Option<Type> {
        let context = self.model.context;
        match next_token(literal.trim_start_matches('-'), 0).kind {
            Kind::Integer => Some(builtin::signless(context, 64)),
            Kind::Float => Type::float(context, 64),
            Kind::String => Some(Type::none(context)),
            _ => None,
        }
    }

    fn sort_operands(&mut self) {
        let group = |slot: &Slot| covered(self.model, *slot).start;
        if !self.places.is_sorted_by_key(group) {
            let mut pairs: Vec<_> = self.places.iter().zip(self.operands.clone()).collect();
            pairs.sort_by_key(|(slot, _)| group(slot));
            self.operands = pairs.into_iter().map(|(_, operand)| operand).collect();
        }
    }

    /// The size and the types of each group of operands and results.
    fn groups(&self) -> Option<Groups> {
        self.divide()
            .inspect_err(|it| self.parser.refuse_op(it))
            .ok()
    }

    fn divide(&self) -> Result<Groups, String> {
        let (model, shape) = (self.model, self.model.shape());
        let mut groups: Groups = smallvec![Group::default(); slots(model).count()];
        if self.places.first() == Some(&Slot::Operands) {
            let sizes = by_count("operand", &shape.operands, self.places.len())?;
            groups
                .iter_mut()
                .zip(sizes)
                .for_each(|(group, size)| group.size = size);
        } else {
            self.places
                .iter()
                .for_each(|&slot| groups[covered(model, slot).start].size += 1);
        }
        self.count_results(&mut groups[shape.operands.len()..])?;
        if shape.has(Trait::SameVariadicOperandSize) {
            let sizes = by_count("operand", &shape.operands, self.places.len())?;
            if groups
                .iter()
                .zip(sizes)
                .any(|(group, size)| group.size != size)
            {
                return Err("needs as many operands in each of its variadic groups".into());
            }
        }

        for (slots, ty) in &self.shared_types {
            for index in slots.iter().flat_map(|&slot| covered(model, slot)) {
                groups[index].types = Some(smallvec![*ty; groups[index].size]);
            }
        }
        for (slots, types) in &self.listed_types {
            for &slot in *slots {
                let groups = &mut groups[covered(model, slot)];
                let (count, mut rest) =
                    (groups.iter().map(|it| it.size).sum::<usize>(), types.iter());
                if types.len() != count {
                    let noun = if slot.is_operand() {
                        "operand"
                    } else {
                        "result"
                    };
                    return Err(format!(
                        "has {count} {noun}(s) here, but {} type(s)",
                        types.len()
                    ));
                }
                for group in groups {
                    group.types = Some(rest.by_ref().take(group.size).copied().collect());
                }
            }
        }
        infer(model, &mut groups, &self.attributes)?;
        Ok(groups)
    }

    /// A list of types says how many results there are. Otherwise their names do.
    fn count_results(&self, groups: &mut [Group]) -> Result<(), String> {
        let slots = &self.model.shape().results;
        let listed = |wanted| {
            let mut lists = self.listed_types.iter();
            lists.find(|it| it.0.contains(&wanted)).map(|it| it.1.len())
        };
        if self.model.signature.results.attribute.is_some() {
            for (index, group) in groups.iter_mut().enumerate() {
                let is_single = slots[index].count == Count::Single;
                group.size = listed(Slot::Result(index)).unwrap_or(usize::from(is_single));
            }
            return Ok(());
        }
        let fixed = slots.iter().filter(|it| it.count == Count::Single).count();
        let open = slots.len() - fixed;
        let varying = slots.iter().position(|it| it.count != Count::Single);
        let total =
            listed(Slot::Results).or_else(|| Some(fixed + open * listed(Slot::Result(varying?))?));
        let named = self.parser.named_results();
        if total.is_none() && named > MAX_UNLISTED_RESULTS {
            return Err(format!(
                "names more than {MAX_UNLISTED_RESULTS} results without listing their types"
            ));
        }
        let total = total.unwrap_or(named.max(fixed));
        let sizes = by_count("result", slots, total)?;
        groups
            .iter_mut()
            .zip(sizes)
            .for_each(|(group, size)| group.size = size);
        Ok(())
    }
}

/// One written type may stand for every result, so their number is bounded.
const MAX_UNLISTED_RESULTS: usize = 1024;
