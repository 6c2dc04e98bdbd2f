//! Reads IRDL into schemas. The IR need not verify: upstream's verifier crashes on some, and
//! cannot see dialects that were loaded earlier.

use super::extension;
use crate::dialect::schema::{
    AttributeSlot, Cases, Constraint, Count, Definition, DialectSchema, ElementShape, Id, Kind,
    Named, OpShape, Place, Reference, RegionSlot, Shape, Slot, SuccessorSlot,
};
use crate::dialect::{builtin, fault, listing};
use crate::{Attribute, Context, Error, Node, Op, Result, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Reads IRDL from text or bytecode.
pub fn parse(context: Context, source: &[u8], name: &[u8]) -> Result<Vec<DialectSchema>> {
    context.load_irdl();
    let module = context
        .parse_module(source, name)
        .map_err(suggest_parametric)?;
    let schemas = read(module);
    Node::free_all(&[module.into()]);
    schemas
}

fn suggest_parametric(mut error: Error) -> Error {
    if let Some(first) = error.diagnostics_mut().first_mut()
        && first.message.contains("created with unregistered dialect")
    {
        let advice = "irdl.is cannot name a type or attribute of a dialect that is not loaded yet; \
                      use irdl.parametric for one of the same schema";
        *first = first.clone().with_note(first.location, advice);
    }
    error
}

/// Reads the dialects directly inside `root`, or `root` itself if it is one.
pub fn read(root: Op) -> Result<Vec<DialectSchema>> {
    let mut dialects = Vec::new();
    root.walk(|op| dialects.extend((op.name().text() == "irdl.dialect").then_some(op)));
    if dialects.is_empty() {
        return Err(fault(root.location(), "there is no irdl.dialect to load"));
    }
    let mut names = FxHashSet::default();
    let mut schemas = Vec::new();
    for &op in &dialects {
        let schema = dialect(op)?;
        if !names.insert(schema.name.clone()) {
            return Err(fault(
                op.location(),
                format!("dialect '{}' is defined twice", schema.name),
            ));
        }
        schemas.push(schema);
    }
    match dialects
        .into_iter()
        .find(|&op| op != root && op.parent() != Some(root))
    {
        Some(nested) => Err(malformed(nested, "is nested, but must be at the top level")),
        None => Ok(schemas),
    }
}

fn dialect(op: Op) -> Result<DialectSchema> {
    let name = text(op, "sym_name")?;
    let definitions = body(op)?
        .map(|child| definition(&name, child))
        .collect::<Result<_>>()?;
    Ok(DialectSchema {
        name,
        place: Place(op.location()),
        definitions,
    })
}

fn definition(dialect: &str, op: Op) -> Result<Definition> {
    let kind = match &*op.name().text() {
        "irdl.type" => Some(Kind::Type),
        "irdl.attribute" => Some(Kind::Attribute),
        "irdl.operation" => None,
        _ => return Err(misplaced(op, "a dialect")),
    };
    let mut reader = Reader {
        dialect,
        ..Reader::default()
    };
    let mut lists = FxHashSet::default();
    for child in body(op)? {
        check_extensions(child)?;
        if child.result_count() == 0 && !lists.insert(child.name()) {
            return Err(malformed(child, "appears twice in one definition"));
        }
        reader.add(child, kind)?;
    }
    let shape = match kind {
        Some(kind) => Shape::Element(reader.element(op, kind)?),
        None => {
            reader.add_op_extensions(op)?;
            Shape::Op(reader.shape)
        }
    };
    Ok(Definition {
        symbol: text(op, "sym_name")?,
        place: Place(op.location()),
        constraints: reader.constraints,
        shape,
    })
}

#[derive(Default)]
struct Reader<'a> {
    dialect: &'a str,
    constraints: Vec<(Constraint, Place)>,
    ids: FxHashMap<Value, Id>,
    labels: FxHashMap<String, Id>,
    regions: FxHashMap<Value, RegionSlot>,
    shape: OpShape,
}

impl Reader<'_> {
    fn add(&mut self, op: Op, kind: Option<Kind>) -> Result<()> {
        match (&*op.name().text(), kind) {
            ("irdl.operands", None) => self.shape.operands = self.counted_slots(op)?,
            ("irdl.results", None) => self.shape.results = self.counted_slots(op)?,
            ("irdl.parameters", Some(_)) | ("irdl.attributes", None) => {
                let key = kind.map_or("attributeValueNames", |_| "names");
                let slots = self.slots(op, key)?.into_iter();
                self.shape.attributes.extend(slots.map(
                    |Slot {
                         name, constraint, ..
                     }| {
                        AttributeSlot {
                            name,
                            constraint,
                            optional: false,
                            default: None,
                        }
                    },
                ));
            }
            ("irdl.region", None) => _ = self.regions.insert(output(op)?, self.region(op)?),
            ("irdl.regions", None) => {
                for (value, name) in op.operands().zip(names(op, "names")?) {
                    let missing =
                        || malformed(op, "takes only the results of earlier irdl.region ops");
                    let region = self.regions.get(&value).ok_or_else(missing)?.clone();
                    self.shape.regions.push(RegionSlot { name, ..region });
                }
            }
            _ => {
                let constraint = self.constraint(op, kind)?;
                let id = self.constraints.len();
                self.ids.insert(output(op)?, id);
                if op.attribute(extension::LABEL).is_some()
                    && self
                        .labels
                        .insert(text(op, extension::LABEL)?, id)
                        .is_some()
                {
                    return Err(malformed(op, "repeats a label"));
                }
                self.constraints.push((constraint, Place(op.location())));
            }
        }
        Ok(())
    }

    fn constraint(&self, op: Op, kind: Option<Kind>) -> Result<Constraint> {
        Ok(match &*op.name().text() {
            "irdl.any" => self.stand_in(op)?,
            "irdl.is" => Constraint::Is(required(op, "expected")?),
            "irdl.any_of" => Constraint::AnyOf(self.operands(op)?),
            "irdl.all_of" => match (op.attribute(extension::PLAIN), self.operands(op)?) {
                (Some(_), parts) if parts.len() == 1 => Constraint::Plain(parts[0]),
                (Some(_), _) => return Err(malformed(op, "is plain, so it takes one constraint")),
                (None, parts) => Constraint::AllOf(parts),
            },
            "irdl.parametric" => {
                Constraint::Parametric(self.reference(op, "base_type")?, self.operands(op)?)
            }
            "irdl.base" => match (op.attribute("base_name"), op.attribute("base_ref")) {
                (Some(_), None) => Constraint::BaseName(text(op, "base_name")?),
                (None, Some(_)) => Constraint::Base(self.reference(op, "base_ref")?),
                _ => return Err(malformed(op, "needs either a name or a reference")),
            },
            _ => {
                return Err(misplaced(
                    op,
                    kind.map_or("an operation", |_| "a type or attribute"),
                ));
            }
        })
    }

    /// What an `irdl.any` really stands for.
    fn stand_in(&self, op: Op) -> Result<Constraint> {
        let has = |name| op.attribute(name).is_some();
        let part = |name| self.labelled(op, &text(op, name)?);
        Ok(if has(extension::ANY_OF) {
            let labels = strings(op, extension::ANY_OF)?;
            Constraint::AnyOf(
                labels
                    .iter()
                    .map(|it| self.labelled(op, it))
                    .collect::<Result<_>>()?,
            )
        } else if has(extension::COMPOSITE) {
            let texts = strings(op, extension::COMPOSITE)?;
            let kind = texts.first().and_then(|it| Named::named(it));
            let kind =
                kind.ok_or_else(|| malformed(op, "stands for an unknown kind of composite"))?;
            let parts = texts[1..].iter().map(|it| self.labelled(op, it));
            Constraint::Composite(kind, parts.collect::<Result<_>>()?)
        } else if has(extension::SHAPED_OF) {
            Constraint::ShapedOf(part(extension::SHAPED_OF)?)
        } else if has(extension::ARRAY_OF) {
            Constraint::ArrayOf(part(extension::ARRAY_OF)?)
        } else if has(extension::TYPED) {
            Constraint::Typed(part(extension::TYPED)?)
        } else {
            Constraint::Any
        })
    }

    fn reference(&self, op: Op, name: &str) -> Result<Reference> {
        let (root, symbol) = builtin::as_symbol(required(op, name)?)
            .ok_or_else(|| malformed(op, "needs a reference of the form @dialect::@name"))?;
        let dialect = root.unwrap_or_else(|| self.dialect.into());
        Ok(Reference { dialect, symbol })
    }

    fn operands(&self, op: Op) -> Result<Vec<Id>> {
        let foreign = || {
            malformed(
                op,
                "takes only IRDL constraints from earlier in its definition",
            )
        };
        let id = |index| op.operand(index).and_then(|it| self.ids.get(&it).copied());
        (0..op.operand_count())
            .map(|index| id(index).ok_or_else(foreign))
            .collect()
    }

    fn labelled(&self, op: Op, label: &str) -> Result<Id> {
        let missing = || {
            malformed(
                op,
                &format!("refers to '{label}', which labels no earlier constraint"),
            )
        };
        self.labels.get(label).copied().ok_or_else(missing)
    }

    fn slots(&self, op: Op, attribute: &str) -> Result<Vec<Slot>> {
        let pairs = names(op, attribute)?.into_iter().zip(self.operands(op)?);
        Ok(pairs
            .map(|(name, constraint)| Slot {
                name,
                constraint,
                count: Count::Single,
            })
            .collect())
    }

    fn counted_slots(&self, op: Op) -> Result<Vec<Slot>> {
        let mut slots = self.slots(op, "names")?;
        let variadicity = required(op, "variadicity")?.to_string();
        let words = variadicity.split(|it: char| !it.is_alphanumeric() && it != '_');
        let counts: Vec<_> = words.filter_map(Count::named).collect();
        if counts.len() != slots.len() {
            return Err(malformed(op, "needs one variadicity for each constraint"));
        }
        slots
            .iter_mut()
            .zip(counts)
            .for_each(|(slot, count)| slot.count = count);
        for name in strings(op, extension::MIXED)? {
            let slot = slots
                .iter_mut()
                .find(|it| it.name == name && it.count == Count::Variadic);
            let missing = || malformed(op, &format!("has no variadic group '{name}' to be mixed"));
            slot.ok_or_else(missing)?.count = Count::Mixed;
        }
        Ok(slots)
    }

    fn region(&self, op: Op) -> Result<RegionSlot> {
        let blocks = op.attribute("numberOfBlocks").map(|size| {
            let size = builtin::as_i32(size).filter(|&size| size > 0);
            size.ok_or_else(|| malformed(op, "needs a number of blocks of at least 1"))
        });
        let mut arguments: Vec<_> = self
            .operands(op)?
            .into_iter()
            .map(|id| (id, Count::Single))
            .collect();
        let mut is_constrained = op.attribute("constrainedArguments").is_some();
        if !is_constrained && !arguments.is_empty() {
            return Err(malformed(
                op,
                "has argument constraints, but constrainedArguments is not set",
            ));
        }
        for record in records(op, extension::ARGUMENTS)? {
            let constraint = self.labelled(op, &record.required("constraint")?)?;
            arguments.push((constraint, choice(op, &record.required("count")?)?));
            is_constrained = true;
        }
        let slots = (1..)
            .zip(arguments)
            .map(|(position, (constraint, count))| Slot {
                name: format!("argument_{position}"),
                constraint,
                count,
            });
        Ok(RegionSlot {
            name: String::new(),
            arguments: is_constrained.then(|| slots.collect()),
            blocks: blocks.transpose()?.map(|size| size as usize),
            variadic: op.attribute(extension::VARIADIC).is_some(),
        })
    }

    fn element(&self, op: Op, kind: Kind) -> Result<ElementShape> {
        let mut parameters = self.shape.attributes.clone();
        for record in records(op, extension::OPTIONAL_PARAMETERS)? {
            let name = record.required("name")?;
            let missing = || malformed(op, &format!("has no parameter '{name}' to be optional"));
            let slot = parameters
                .iter_mut()
                .find(|it| it.name == name)
                .ok_or_else(missing)?;
            slot.default = record
                .get("default")
                .map(|it| self.labelled(op, &it))
                .transpose()?;
            slot.optional = true;
        }
        let case = |record: Record| {
            let value = record.required("value")?.parse();
            Ok((
                record.required("name")?,
                value.map_err(|_| malformed(op, "has a case that is no 64-bit integer"))?,
            ))
        };
        let all = records(op, extension::CASES)?
            .into_iter()
            .map(case)
            .collect::<Result<_>>()?;
        let has = |name| op.attribute(name).is_some();
        let separator = optional_text(op, extension::SEPARATOR)?.unwrap_or("|".into());
        Ok(ElementShape {
            kind,
            parameters,
            format: optional_text(op, extension::FORMAT)?,
            cases: has(extension::CASES).then(|| Cases {
                all,
                are_bits: has(extension::BITS),
                separator,
            }),
            is_memref_element: has(extension::MEMREF_ELEMENT),
            is_vector_element: has(extension::VECTOR_ELEMENT),
        })
    }

    fn add_op_extensions(&mut self, op: Op) -> Result<()> {
        let traits = strings(op, extension::TRAITS)?;
        self.shape.traits = traits
            .iter()
            .map(|it| choice(op, it))
            .collect::<Result<_>>()?;
        self.shape.reads_properties = op.attribute(extension::PROPERTIES).is_some();
        self.shape.format = optional_text(op, extension::FORMAT)?;
        self.shape.implicit_terminator = optional_text(op, extension::IMPLICIT_TERMINATOR)?;
        self.shape.default_dialect = optional_text(op, extension::DEFAULT_DIALECT)?;
        self.shape.parents = strings(op, extension::PARENTS)?;
        self.shape.symbol_uses = strings(op, extension::SYMBOL_USES)?;
        for record in records(op, extension::OPTIONAL_ATTRIBUTES)? {
            let slot = AttributeSlot {
                name: record.required("name")?,
                constraint: self.labelled(op, &record.required("constraint")?)?,
                optional: true,
                default: record
                    .get("default")
                    .map(|it| self.labelled(op, &it))
                    .transpose()?,
            };
            self.shape.attributes.push(slot);
        }
        for record in records(op, extension::SUCCESSORS)? {
            let count = record.get("count").map(|it| choice(op, &it)).transpose()?;
            if matches!(count, Some(Count::Optional | Count::Mixed)) {
                return Err(malformed(
                    op,
                    "has a successor that is neither single nor variadic",
                ));
            }
            self.shape.successors.push(SuccessorSlot {
                name: record.required("name")?,
                variadic: count == Some(Count::Variadic),
                arguments: record.get("arguments"),
            });
        }
        Ok(())
    }
}

/// A dictionary of strings.
struct Record {
    op: Op,
    entries: FxHashMap<String, String>,
}

impl Record {
    fn get(&self, key: &str) -> Option<String> {
        self.entries.get(key).cloned()
    }

    fn required(&self, key: &str) -> Result<String> {
        self.get(key)
            .ok_or_else(|| malformed(self.op, &format!("has an entry without '{key}'")))
    }
}

fn records(op: Op, name: &str) -> Result<Vec<Record>> {
    list(op, name, "dictionaries of strings", |item| {
        let entries = item.as_dictionary()?.into_iter();
        let entries =
            entries.map(|it| Some((it.name.text().into_owned(), builtin::as_text(it.value)?)));
        Some(Record {
            op,
            entries: entries.collect::<Option<_>>()?,
        })
    })
}

fn strings(op: Op, name: &str) -> Result<Vec<String>> {
    list(op, name, "strings", builtin::as_text)
}

/// An absent list is empty.
fn list<T>(
    op: Op,
    name: &str,
    items: &str,
    item: impl Fn(Attribute) -> Option<T>,
) -> Result<Vec<T>> {
    let Some(value) = op.attribute(name) else {
        return Ok(Vec::new());
    };
    let read = value
        .as_array()
        .and_then(|all| all.iter().map(|&it| item(it)).collect());
    read.ok_or_else(|| malformed(op, &format!("needs '{name}' to be an array of {items}")))
}

fn names(op: Op, attribute: &str) -> Result<Vec<String>> {
    let names = strings(op, attribute)?;
    if names.len() != op.operand_count() || op.operands().count() != names.len() {
        return Err(malformed(op, "needs one name for each constraint"));
    }
    Ok(names)
}

fn choice<T: Named>(op: Op, name: &str) -> Result<T> {
    T::named(name).ok_or_else(|| {
        let known = listing(T::NAMES.iter().map(|it| it.1));
        malformed(op, &format!("names '{name}', which is not one of {known}"))
    })
}

fn required(op: Op, name: &str) -> Result<Attribute> {
    op.attribute(name)
        .ok_or_else(|| malformed(op, &format!("needs the attribute '{name}'")))
}

fn text(op: Op, name: &str) -> Result<String> {
    let text = builtin::as_text(required(op, name)?);
    text.ok_or_else(|| malformed(op, &format!("needs '{name}' to be a string")))
}

fn optional_text(op: Op, name: &str) -> Result<Option<String>> {
    op.attribute(name).map(|_| text(op, name)).transpose()
}

fn output(op: Op) -> Result<Value> {
    let only = op.result(0).filter(|_| op.result_count() == 1);
    only.ok_or_else(|| malformed(op, "needs exactly one result"))
}

fn body(op: Op) -> Result<impl Iterator<Item = Op>> {
    check_extensions(op)?;
    if op.regions().flat_map(|region| region.blocks()).count() > 1 {
        return Err(malformed(op, "has more than one block"));
    }
    Ok(op.children())
}

fn check_extensions(op: Op) -> Result<()> {
    let allowed = extension::allowed_on(&op.name().text());
    let mut names = op.attributes().into_iter().map(|it| it.name.text());
    match names.find(|name| name.starts_with(extension::PREFIX) && !allowed.contains(&&**name)) {
        None => Ok(()),
        Some(name) => Err(malformed(
            op,
            &format!("has the unknown '{name}'; it may have {}", listing(allowed)),
        )),
    }
}

fn misplaced(op: Op, container: &str) -> Error {
    if op.name().text() == "irdl.c_pred" {
        return malformed(
            op,
            "holds C++, which cannot run in a dialect that is loaded at run time",
        );
    }
    malformed(
        op,
        &format!("is not an IRDL op that may appear in {container}"),
    )
}

fn malformed(op: Op, problem: &str) -> Error {
    fault(op.location(), format!("'{}' {problem}", op.name()))
}
