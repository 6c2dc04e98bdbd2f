//! Fills in what the constraints fix: result types, segment sizes and default attributes.

use super::OpModel;
use super::segments::{self, Segments, Sizes};
use super::signature::{Check, Types, types_of};
use crate::dialect::model::LIGHT_DEPTH;
use crate::dialect::schema::{Count, Slot, Trait};
use crate::dialect::{Subject, builtin};
use crate::ir::OpState;
use crate::{Attribute, Error, Identifier, Location, NamedAttribute, Node, Op, Result, Type};

/// What a builder gave, as far as types depend on it.
struct Given<'a> {
    model: &'a OpModel,
    attributes: &'a [NamedAttribute],
    operands: Types,
}

impl OpModel {
    pub(in crate::dialect) fn create_defaults(&self) {
        let signature = &self.signature;
        let slots = signature
            .shape
            .attributes
            .iter()
            .zip(&signature.attribute_names);
        let defaults =
            slots.filter_map(|(slot, &name)| {
                let value = signature
                    .program
                    .matcher()
                    .instantiate(self.context, slot.default?)
                    .transpose()?;
                let attribute = value.map(|it| NamedAttribute {
                    name,
                    value: it.into_attribute(),
                });
                Some(attribute.map_err(|error| {
                    format!("has an invalid default for '{}': {error}", slot.name)
                }))
            });
        self.defaults.get_or_init(|| defaults.collect());
    }

    pub(super) fn defaults(&self) -> &[NamedAttribute] {
        self.defaults
            .get()
            .and_then(|it| it.as_deref().ok())
            .unwrap_or_default()
    }

    /// False when matching this op's constraints may recurse deeply.
    pub fn is_light(&self) -> bool {
        self.signature.program.depth() <= LIGHT_DEPTH
    }

    pub fn has_operand_segments(&self) -> bool {
        self.signature.operands.attribute.is_some()
    }

    /// Whether [`Self::complete`] has anything to add.
    pub fn completes(&self, state: &OpState<'_>) -> bool {
        let signature = &self.signature;
        state.results.is_none()
            || signature
                .operands
                .attribute
                .or(signature.results.attribute)
                .is_some()
    }

    /// The op's result types and all its attributes. Segment sizes that have several readings
    /// stay out, for the verifier to ask for.
    pub fn complete(&self, state: &OpState<'_>) -> Result<(Vec<Type>, Vec<NamedAttribute>)> {
        let (signature, shape) = (&self.signature, self.shape());
        let given = Given {
            model: self,
            attributes: state.attributes,
            operands: types_of(state.operands.iter().copied()),
        };
        let operand_sizes = given.sizes(
            &signature.operands,
            &shape.operands,
            &given.operands,
            |it| given.check(it).is_ok(),
        );
        let (results, result_sizes) = match state.results {
            Some(types) => {
                let sizes = given.sizes(&signature.results, &shape.results, types, |it| {
                    let check = operand_sizes
                        .as_ref()
                        .ok()
                        .and_then(|it| given.check(it).ok());
                    check.is_some_and(|mut check| check.results(it, types).is_ok())
                });
                (types.to_vec(), sizes)
            }
            None => {
                let inferred = operand_sizes.clone().and_then(|it| given.infer(&it));
                let (types, sizes) = inferred.map_err(|problem| {
                    let name = &self.name;
                    Error::invalid(format!(
                        "cannot infer the result types of '{name}': {problem}"
                    ))
                })?;
                (types, Ok(sizes))
            }
        };

        let mut attributes = state.attributes.to_vec();
        for (segments, sizes) in [
            (&signature.operands, operand_sizes),
            (&signature.results, result_sizes),
        ] {
            if let (Some(name), Ok(sizes)) = (segments.attribute, sizes)
                && given.attribute(name).is_none()
            {
                let value = builtin::sizes(self.context, &sizes);
                attributes.push(NamedAttribute { name, value });
            }
        }
        Ok((results, attributes))
    }

    /// The result types that an op with these parts would get, and the sizes of their groups.
    pub(super) fn infer_results(
        &self,
        operands: Types,
        operand_sizes: &[usize],
        attributes: &[NamedAttribute],
    ) -> Reasoned<(Vec<Type>, Sizes)> {
        Given {
            model: self,
            attributes,
            operands,
        }
        .infer(operand_sizes)
    }

    /// A detached op that holds the value, if this op's constraints allow one.
    pub(in crate::dialect) fn build_constant(
        &self,
        value: Attribute,
        ty: Type,
        at: Location,
    ) -> Option<Op> {
        let name = self.constant_attribute()?;
        let state = OpState {
            results: Some(&[ty]),
            attributes: &[NamedAttribute { name, value }],
            ..OpState::new(self.context.registered_op(&self.name)?, at)
        };
        let op = state.create().ok()?;
        if self
            .signature
            .check(op)
            .and_then(|()| self.check_constant_like(op))
            .is_ok()
            && self.verify_by_callback(op).is_ok()
        {
            return Some(op);
        }
        Node::free_all(&[op.into()]);
        None
    }
}

type Reasoned<T> = std::result::Result<T, String>;

impl Given<'_> {
    fn attribute(&self, name: Identifier) -> Option<Attribute> {
        let mut attributes = self.attributes.iter().chain(self.model.defaults());
        attributes.find(|it| it.name == name).map(|it| it.value)
    }

    /// Matches the attributes and operands.
    fn check(&self, operand_sizes: &[usize]) -> Reasoned<Check<'_>> {
        let mut check = self.model.signature.start();
        check.attributes(|name| self.attribute(name))?;
        check.operands(operand_sizes, &self.operands)?;
        Ok(check)
    }

    /// The sizes that were given, or else the only ones that the count, or then the types, allow.
    fn sizes(
        &self,
        segments: &Segments,
        slots: &[Slot],
        types: &[Type],
        fits: impl Fn(&[usize]) -> bool,
    ) -> Reasoned<Sizes> {
        if segments
            .attribute
            .is_none_or(|name| self.attribute(name).is_some())
        {
            return segments.sizes(|name| self.attribute(name), slots, types.len());
        }
        let mut divisions = segments::divisions(slots, types.len()).unwrap_or_default();
        if divisions.len() > 1 {
            divisions.retain(|sizes| fits(sizes));
        }
        match <[Sizes; 1]>::try_from(divisions) {
            Ok([sizes]) => Ok(sizes),
            Err(_) => Err(format!(
                "its {}s need names, to tell their groups apart",
                segments.noun
            )),
        }
    }

    fn infer(&self, operand_sizes: &[usize]) -> Reasoned<(Vec<Type>, Sizes)> {
        let mut matcher = self.check(operand_sizes)?.matcher;
        if self.model.methods.computes_results() {
            return self.compute(operand_sizes);
        }
        let (mut types, mut sizes) = (Vec::new(), Sizes::new());
        for slot in &self.model.shape().results {
            let group = match slot.count {
                Count::Mixed => matcher.list(slot.constraint).map(<[Type]>::to_vec),
                Count::Optional | Count::Variadic => None,
                Count::Single => {
                    let fixed = matcher.instantiate(self.model.context, slot.constraint);
                    let fixed = fixed
                        .map_err(|error| error.to_string())?
                        .and_then(Subject::as_type);
                    let ty = fixed.or_else(|| self.type_by_trait());
                    // Matching the result may fix a later one.
                    ty.filter(|&ty| matcher.accepts(slot.constraint, Subject::Type(ty)))
                        .map(|ty| vec![ty])
                }
            };
            let group = group.ok_or_else(|| match slot.count {
                Count::Single => {
                    let allowed = matcher.describe(slot.constraint);
                    format!(
                        "nothing fixes result '{}', which may be {allowed}",
                        slot.name
                    )
                }
                _ => format!("nothing fixes how many results '{}' has", slot.name),
            })?;
            sizes.push(group.len());
            types.extend(group);
        }
        Ok((types, sizes))
    }

    /// The operands and attributes must have passed their constraints.
    fn compute(&self, operand_sizes: &[usize]) -> Reasoned<(Vec<Type>, Sizes)> {
        let (model, signature) = (self.model, &self.model.signature);
        let sizes = signature.operands.attribute.map(|name| NamedAttribute {
            name,
            value: builtin::sizes(model.context, operand_sizes),
        });
        let implied = model.defaults().iter().chain(&sizes);
        let mut attributes = self.attributes.to_vec();
        attributes
            .extend(implied.filter(|it| self.attributes.iter().all(|own| own.name != it.name)));
        let types =
            model
                .methods
                .compute_results(model.context, self.operands.to_vec(), attributes);
        let types = types.map_err(|it| it.to_string())?;
        let fits = |sizes: &[usize]| {
            (self.check(operand_sizes)).is_ok_and(|mut it| it.results(sizes, &types).is_ok())
        };
        let sizes = self.sizes(&signature.results, &signature.shape.results, &types, fits)?;
        Ok((types, sizes))
    }

    fn type_by_trait(&self) -> Option<Type> {
        let shape = self.model.shape();
        if shape.has(Trait::ConstantLike) {
            return builtin::type_of(self.attribute(self.model.constant_attribute()?)?);
        }
        let first = self.operands.first().copied();
        first.filter(|_| shape.has(Trait::SameOperandsAndResultType))
    }
}
