//! Writes schemas as IRDL that stock tools load.

use super::extension;
use super::stock::StockView;
use crate::dialect::builtin::{self, named};
use crate::dialect::schema::{
    Constraint, Count, Definition, DialectSchema, ElementShape, Id, Kind, Named, OpShape,
    Reference, RegionSlot, Shape, Slot,
};
use crate::ir::OpState;
use crate::{
    Attribute, Block, Context, Location, NamedAttribute, Node, Op, Region, Result, Type, Value,
};

/// A module that the caller owns. The schemas need not be valid, nor then is the module.
pub fn write(location: Location, schemas: &[DialectSchema]) -> Result<Op> {
    let context = location.context();
    context.load_irdl();
    let writer = Writer {
        context,
        schemas,
        constraint_type: context.parse_type(b"!irdl.attribute")?,
        region_type: context.parse_type(b"!irdl.region")?,
    };
    let module = Op::create_module(location);
    let body = module.body().expect("a new module has a body");
    let written = schemas
        .iter()
        .try_for_each(|schema| writer.dialect(body, schema));
    written.inspect_err(|_| Node::free_all(&[module.into()]))?;
    Ok(module)
}

struct Writer<'a> {
    context: Context,
    schemas: &'a [DialectSchema],
    constraint_type: Type,
    region_type: Type,
}

impl Writer<'_> {
    fn dialect(&self, module: Block, schema: &DialectSchema) -> Result<()> {
        let dialect = self.container(module, "irdl.dialect", &schema.name, schema.place.0)?;
        for definition in &schema.definitions {
            let (name, location) = (format!("irdl.{}", definition.noun()), definition.place.0);
            let op = self.container(body_of(dialect), &name, &definition.symbol, location)?;
            let mut body = Body {
                writer: self,
                op,
                values: Vec::new(),
            };
            body.constraints(definition)?;
            match &definition.shape {
                Shape::Element(shape) => body.element(shape)?,
                Shape::Op(shape) => body.op_shape(shape)?,
            }
        }
        Ok(())
    }

    fn container(&self, block: Block, name: &str, symbol: &str, location: Location) -> Result<Op> {
        let region = Region::create();
        region.push(Block::create(&[]));
        let state = OpState {
            attributes: &[named("sym_name", self.string(symbol))],
            regions: &[region],
            ..OpState::new(self.context.op_name(name)?, location)
        };
        let op = append(block, &state);
        region.free();
        op
    }

    fn string(&self, text: &str) -> Attribute {
        builtin::string(self.context, text)
    }

    fn symbol(&self, reference: &Reference) -> Attribute {
        builtin::nested_symbol(self.context, &reference.dialect, &reference.symbol)
    }

    /// Stock tools find a name only in a dialect that they have loaded already.
    fn base(&self, name: &str) -> Vec<NamedAttribute> {
        let schema = |dialect: &str| self.schemas.iter().find(|it| it.name == dialect);
        if let Some(reference) = Reference::named(name, schema) {
            return vec![named("base_ref", self.symbol(&reference))];
        }
        let mut attributes = vec![named("base_name", self.string(name))];
        if let Some((dialect, _)) = Kind::split(name).and_then(|(_, bare)| bare.split_once('.'))
            && dialect != "builtin"
        {
            let key = named(&format!("{dialect}.dialect"), Attribute::unit(self.context));
            attributes.push(named(
                extension::USES,
                Attribute::dictionary(self.context, &[key]),
            ));
        }
        attributes
    }
}

fn body_of(op: Op) -> Block {
    op.body().expect("a container has a block")
}

fn append(block: Block, state: &OpState<'_>) -> Result<Op> {
    state.create().inspect(|&op| block.push(op))
}

/// The inside of one definition.
struct Body<'a> {
    writer: &'a Writer<'a>,
    op: Op,
    values: Vec<Value>,
}

impl Body<'_> {
    fn constraints(&mut self, definition: &Definition) -> Result<()> {
        let (writer, stock) = (self.writer, StockView::of(definition));
        let in_any_of = beneath_any_of(definition);
        for (id, (constraint, place)) in definition.constraints.iter().enumerate() {
            let leaf = |name, key, value| (name, vec![], vec![named(key, value)]);
            let stand_in = |key, parts| leaf("irdl.any", key, parts);
            let (name, parts, attributes) = match constraint {
                Constraint::Any => ("irdl.any", vec![], vec![]),
                Constraint::Is(value) => leaf("irdl.is", "expected", *value),
                Constraint::BaseName(name) => ("irdl.base", vec![], writer.base(name)),
                Constraint::Base(base) => leaf("irdl.base", "base_ref", writer.symbol(base)),
                Constraint::Parametric(base, parts) => {
                    let base = named("base_type", writer.symbol(base));
                    ("irdl.parametric", parts.clone(), vec![base])
                }
                Constraint::AnyOf(parts) if stock.takes_any_of(id) => {
                    ("irdl.any_of", parts.clone(), vec![])
                }
                Constraint::AnyOf(parts) => {
                    let labels = parts.iter().map(|&part| self.label(part));
                    stand_in(extension::ANY_OF, builtin::array(writer.context, labels))
                }
                Constraint::AllOf(parts) if in_any_of[id] => {
                    ("irdl.all_of", stock.base_first(parts), vec![])
                }
                Constraint::AllOf(parts) => ("irdl.all_of", parts.clone(), vec![]),
                Constraint::Plain(part) => (
                    "irdl.all_of",
                    vec![*part],
                    vec![named(extension::PLAIN, Attribute::unit(writer.context))],
                ),
                Constraint::Composite(kind, parts) => {
                    let labels = parts.iter().map(|&part| self.label(part));
                    let texts = [writer.string(kind.name())].into_iter().chain(labels);
                    stand_in(extension::COMPOSITE, builtin::array(writer.context, texts))
                }
                Constraint::ShapedOf(part) => stand_in(extension::SHAPED_OF, self.label(*part)),
                Constraint::ArrayOf(part) => stand_in(extension::ARRAY_OF, self.label(*part)),
                Constraint::Typed(part) => stand_in(extension::TYPED, self.label(*part)),
            };
            let operands = self.values_of(parts);
            let op = self.add(name, &operands, &attributes, &[writer.constraint_type])?;
            op.set_location(place.0);
            self.values.extend(op.results());
        }
        Ok(())
    }

    fn element(&self, shape: &ElementShape) -> Result<()> {
        let string = |text: &str| Some(self.writer.string(text));
        let slots = shape.parameters.iter().map(|it| Slot {
            name: it.name.clone(),
            constraint: it.constraint,
            count: Count::Single,
        });
        self.list("irdl.parameters", "names", &slots.collect::<Vec<_>>(), &[])?;
        let optional = shape.parameters.iter().filter(|it| it.optional).map(|it| {
            self.record(&[
                ("name", string(&it.name)),
                ("default", it.default.map(|it| self.label(it))),
            ])
        });
        self.extend(extension::OPTIONAL_PARAMETERS, optional)?;
        let cases = shape.cases.iter().flat_map(|it| &it.all);
        self.extend(
            extension::CASES,
            cases.map(|it| {
                self.record(&[
                    ("name", string(&it.0)),
                    ("value", string(&it.1.to_string())),
                ])
            }),
        )?;
        self.note(extension::FORMAT, shape.format.as_deref())?;
        let separator = shape.cases.as_ref().map(|it| it.separator.as_str());
        self.note(extension::SEPARATOR, separator.filter(|&it| it != "|"))?;
        self.mark(extension::VECTOR_ELEMENT, shape.is_vector_element)?;
        self.mark(
            extension::BITS,
            shape.cases.as_ref().is_some_and(|it| it.are_bits),
        )?;
        self.mark(extension::MEMREF_ELEMENT, shape.is_memref_element)
    }

    fn note(&self, name: &str, text: Option<&str>) -> Result<()> {
        text.map_or(Ok(()), |it| {
            self.op.set_attribute(named(name, self.writer.string(it)))
        })
    }

    fn mark(&self, name: &str, is_set: bool) -> Result<()> {
        match is_set {
            true => self
                .op
                .set_attribute(named(name, Attribute::unit(self.writer.context))),
            false => Ok(()),
        }
    }

    fn op_shape(&self, shape: &OpShape) -> Result<()> {
        self.counted_list("irdl.operands", &shape.operands)?;
        self.counted_list("irdl.results", &shape.results)?;
        self.attributes(shape)?;
        self.regions(&shape.regions)?;
        self.mark(extension::PROPERTIES, shape.reads_properties)?;
        self.note(extension::DEFAULT_DIALECT, shape.default_dialect.as_deref())?;
        self.note(extension::FORMAT, shape.format.as_deref())?;
        self.note(
            extension::IMPLICIT_TERMINATOR,
            shape.implicit_terminator.as_deref(),
        )?;

        let string = |text: &str| self.writer.string(text);
        let successors = shape.successors.iter().map(|it| {
            self.record(&[
                ("name", Some(string(&it.name))),
                ("count", it.variadic.then(|| string(Count::Variadic.name()))),
                ("arguments", it.arguments.as_deref().map(string)),
            ])
        });
        self.extend(extension::SUCCESSORS, successors)?;
        self.extend(
            extension::TRAITS,
            shape.traits.iter().map(|it| string(it.name())),
        )?;
        self.extend(
            extension::PARENTS,
            shape.parents.iter().map(|it| string(it)),
        )?;
        self.extend(
            extension::SYMBOL_USES,
            shape.symbol_uses.iter().map(|it| string(it)),
        )
    }

    fn attributes(&self, shape: &OpShape) -> Result<()> {
        let (mut required, mut optional) = (Vec::new(), Vec::new());
        for slot in &shape.attributes {
            let (name, constraint) = (slot.name.clone(), slot.constraint);
            if slot.optional {
                optional.push(self.record(&[
                    ("name", Some(self.writer.string(&name))),
                    ("constraint", Some(self.label(constraint))),
                    ("default", slot.default.map(|it| self.label(it))),
                ]));
            } else {
                required.push(Slot {
                    name,
                    constraint,
                    count: Count::Single,
                });
            }
        }
        self.list("irdl.attributes", "attributeValueNames", &required, &[])?;
        self.extend(extension::OPTIONAL_ATTRIBUTES, optional)
    }

    fn regions(&self, regions: &[RegionSlot]) -> Result<()> {
        let context = self.writer.context;
        let mut values = Vec::new();
        for region in regions {
            let size = region
                .blocks
                .map(|size| named("numberOfBlocks", builtin::i32(context, size)));
            let (mut attributes, mut operands) = (Vec::from_iter(size), Vec::new());
            attributes.extend(
                region
                    .variadic
                    .then(|| named(extension::VARIADIC, Attribute::unit(context))),
            );
            match &region.arguments {
                None => {}
                Some(slots) if slots.iter().all(|it| it.count == Count::Single) => {
                    operands = self.values_of(slots.iter().map(|it| it.constraint));
                    attributes.push(named("constrainedArguments", Attribute::unit(context)));
                }
                Some(slots) => {
                    let records = slots.iter().map(|it| {
                        let (label, count) = (
                            self.label(it.constraint),
                            self.writer.string(it.count.name()),
                        );
                        self.record(&[("constraint", Some(label)), ("count", Some(count))])
                    });
                    attributes.push(named(
                        extension::ARGUMENTS,
                        builtin::array(context, records),
                    ));
                }
            }
            let op = self.add(
                "irdl.region",
                &operands,
                &attributes,
                &[self.writer.region_type],
            )?;
            values.extend(op.results());
        }
        if !regions.is_empty() {
            let names = builtin::strings(context, regions.iter().map(|it| &it.name));
            self.add("irdl.regions", &values, &[named("names", names)], &[])?;
        }
        Ok(())
    }

    fn counted_list(&self, name: &str, slots: &[Slot]) -> Result<()> {
        if slots.is_empty() {
            return Ok(());
        }
        let context = self.writer.context;
        let stock = |count| {
            if count == Count::Mixed {
                Count::Variadic
            } else {
                count
            }
        };
        let counts: Vec<_> = slots.iter().map(|it| stock(it.count).name()).collect();
        let variadicity = format!("#irdl<variadicity_array[{}]>", counts.join(", "));
        let mut attributes = vec![named(
            "variadicity",
            context.parse_attribute(variadicity.as_bytes())?,
        )];
        let mixed: Vec<_> = slots
            .iter()
            .filter(|it| it.count == Count::Mixed)
            .map(|it| &it.name)
            .collect();
        if !mixed.is_empty() {
            attributes.push(named(extension::MIXED, builtin::strings(context, mixed)));
        }
        self.list(name, "names", slots, &attributes)
    }

    fn list(&self, name: &str, key: &str, slots: &[Slot], more: &[NamedAttribute]) -> Result<()> {
        if !slots.is_empty() {
            let names = builtin::strings(self.writer.context, slots.iter().map(|it| &it.name));
            let operands = self.values_of(slots.iter().map(|it| it.constraint));
            self.add(name, &operands, &[&[named(key, names)], more].concat(), &[])?;
        }
        Ok(())
    }

    fn add(
        &self,
        name: &str,
        operands: &[Value],
        attributes: &[NamedAttribute],
        results: &[Type],
    ) -> Result<Op> {
        let state = OpState {
            operands,
            attributes,
            results: Some(results),
            ..OpState::new(self.writer.context.op_name(name)?, self.op.location())
        };
        append(body_of(self.op), &state)
    }

    fn values_of(&self, ids: impl IntoIterator<Item = Id>) -> Vec<Value> {
        ids.into_iter().map(|id| self.values[id]).collect()
    }

    /// Labels a constraint, so that an attribute can refer to it.
    fn label(&self, id: Id) -> Attribute {
        let label = self.writer.string(&format!("c{id}"));
        let op = self.values[id]
            .defining_op()
            .expect("a constraint is a result");
        op.set_attribute(named(extension::LABEL, label))
            .expect("any op holds a discardable attribute");
        label
    }

    fn record(&self, entries: &[(&str, Option<Attribute>)]) -> Attribute {
        let present = entries
            .iter()
            .filter_map(|&(key, value)| Some(named(key, value?)));
        Attribute::dictionary(self.writer.context, &present.collect::<Vec<_>>())
    }

    fn extend(&self, name: &str, items: impl IntoIterator<Item = Attribute>) -> Result<()> {
        let mut items = items.into_iter().peekable();
        if items.peek().is_none() {
            return Ok(());
        }
        self.op
            .set_attribute(named(name, builtin::array(self.writer.context, items)))
    }
}

/// Marks the constraints whose bases stock tools will ask for.
fn beneath_any_of(definition: &Definition) -> Vec<bool> {
    let mut marked = vec![false; definition.constraints.len()];
    for (id, (constraint, _)) in definition.constraints.iter().enumerate().rev() {
        if marked[id] || matches!(constraint, Constraint::AnyOf(_)) {
            constraint
                .parts()
                .iter()
                .for_each(|&part| marked[part] = true);
        }
    }
    marked
}
