//! The types and attributes of a run-time dialect.

mod custom;
mod syntax;
mod verbatim;

pub(super) use syntax::{parse, with_type_after};

use super::constraint::{Notation, Program, Subject};
use super::interfaces::table::{ElementAlias, VerifyElement};
use super::interfaces::{Interface, Lending, Methods};
use super::op::properties;
use super::schema::{Cases, ElementShape, Kind};
use super::{DialectModel, builtin};
use crate::ffi::dialect::{ElementDefinition, attribute_parameters, type_parameters};
use crate::{Attribute, Context, Error, Location, Result, Severity, TypeId};
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt;
use std::sync::Arc;
use zirium_syntax::format::ParameterFormat;

/// The subject must be an instance of some [`Element`].
pub(crate) fn parameters_of(subject: Subject) -> &'static [Attribute] {
    match subject {
        Subject::Type(ty) => type_parameters(ty),
        Subject::Attribute(attribute) => attribute_parameters(attribute),
    }
}

fn is_in_name(it: char) -> bool {
    it.is_ascii_alphanumeric() || "_$.-".contains(it)
}

/// Identifies a type or attribute definition, also before it is registered.
#[derive(Clone)]
pub struct Element {
    pub kind: Kind,
    pub id: TypeId,
    pub dialect: String,
    pub name: String,
    pub cases: Option<Arc<Cases>>,
    /// Whether it has no parameters, and so one instance.
    pub is_sole: bool,
    definition: ElementDefinition,
}

impl Element {
    pub(super) fn new(
        definition: ElementDefinition,
        shape: &ElementShape,
        dialect: &str,
        name: &str,
    ) -> Self {
        Self {
            kind: shape.kind,
            cases: shape.cases.clone().map(Arc::new),
            id: definition.id(),
            is_sole: shape.parameters.is_empty(),
            dialect: dialect.into(),
            name: name.into(),
            definition,
        }
    }

    pub fn model(&self, context: Context) -> Option<&'static ElementModel> {
        context.dialect_model(&self.dialect)?.element_with(self.id)
    }
}

impl fmt::Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}{}.{}",
            self.kind.sigil(),
            self.dialect,
            self.name
        )
    }
}

pub struct ElementModel {
    pub(super) element: Element,
    pub(super) shape: ElementShape,
    pub(super) program: Program,
    /// One for each parameter.
    pub(super) notations: Vec<Notation>,
    format: Option<ParameterFormat>,
    context: Context,
    pub(super) methods: Methods,
    /// MLIR verifies a type each time it is written, and instances never change.
    verified: Mutex<FxHashSet<Subject>>,
    texts: Mutex<FxHashMap<Subject, Vec<String>>>,
    /// Verbatim texts, by what they are without spaces.
    spellings: Mutex<FxHashMap<String, Attribute>>,
}

impl ElementModel {
    pub(super) fn new(
        context: Context,
        element: Element,
        shape: &ElementShape,
        program: Program,
    ) -> std::result::Result<Self, String> {
        let (all, present) = (program.notations(), shape.parameters.iter());
        let present = present.map(|it| {
            if it.optional {
                program.when_present(it.constraint)
            } else {
                it.constraint
            }
        });
        let present: Vec<_> = present.collect();
        Ok(Self {
            element,
            notations: present.iter().map(|&it| all[it].clone()).collect(),
            format: syntax::compile(shape, &program, &present)?,
            shape: shape.clone(),
            program,
            context,
            methods: Methods::default(),
            verified: Mutex::default(),
            texts: Mutex::default(),
            spellings: Mutex::default(),
        })
    }

    /// Its dialect must have just been registered.
    pub(super) fn register(&self) {
        if self.shape.is_memref_element {
            self.element.definition.allow_in_memref();
        }
        if self.shape.is_vector_element {
            self.element.definition.allow_in_vector();
        }
        if self.is_typed() {
            self.element.definition.make_typed();
        }
    }

    /// Whether its last parameter is written after it, as its type.
    fn is_typed(&self) -> bool {
        self.format.as_ref().is_some_and(|it| it.has_self_type)
    }

    /// What stands for a parameter that is left out, if it may be.
    pub(super) fn implied(&self, index: usize) -> Result<Option<Attribute>> {
        let slot = &self.shape.parameters[index];
        let Some(default) = slot.default else {
            return Ok(slot.optional.then(|| Attribute::unit(self.context)));
        };
        let value = self.program.matcher().instantiate(self.context, default)?;
        Ok(value.map(Subject::into_attribute))
    }

    /// Whether an enum is one of bits, and the cases that an instance is or contains.
    pub fn cases_of(&self, instance: Subject) -> Option<(bool, Vec<&str>)> {
        let cases = self.element.cases.as_ref()?;
        let value = builtin::as_i64(*parameters_of(instance).first()?)?;
        Some((
            cases.are_bits,
            cases.within(value).map(|it| it.0.as_str()).collect(),
        ))
    }

    pub(super) fn alias(&self, instance: Subject) -> Option<String> {
        let report = |cause| {
            let message = format!("'{}' has no alias: {cause}", self.element);
            Location::unknown(self.context).emit(Severity::Error, &message);
        };
        let alias =
            self.methods
                .ask::<ElementAlias, _>((instance,), Lending::default(), Ok, report);
        alias.flatten()
    }

    /// The model of a type or attribute that belongs to a run-time dialect.
    pub fn of(subject: Subject) -> Option<&'static Self> {
        let (context, dialect) = match subject {
            Subject::Type(ty) => (ty.context(), ty.dialect()),
            Subject::Attribute(it) => (it.context(), it.dialect()),
        };
        context
            .dialect_hooks::<DialectModel>(dialect)?
            .element_with(subject.type_id())
    }

    fn has_verifier(&self) -> bool {
        self.methods.implements(Interface::ElementVerifier)
    }

    /// False when [`Self::create`] may run a verifier or recurse deeply.
    pub fn is_light(&self) -> bool {
        !self.has_verifier()
            && !self.has_directives()
            && self.verbatim().is_none()
            && self.program.depth() <= super::model::LIGHT_DEPTH
    }

    /// Whether the parameters meet their constraints.
    pub fn accepts(&self, parameters: &[Attribute]) -> bool {
        let mut matcher = self.program.matcher();
        let mut pairs = self.shape.parameters.iter().zip(parameters);
        parameters.len() == self.shape.parameters.len()
            && pairs.all(|(slot, &value)| matcher.accepts(slot.constraint, value.into()))
            && self.check_spelling(parameters).is_ok()
    }

    pub fn create(&self, parameters: &[Attribute]) -> Result<Subject> {
        let element = &self.element;
        let invalid = |problem| Error::invalid(format!("'{element}' {problem}"));
        self.check(parameters).map_err(invalid)?;
        let respelt = self
            .verbatim()
            .map(|_| [&[self.usual_spelling(parameters[0])], &parameters[1..]].concat());
        let parameters = respelt.as_deref().unwrap_or(parameters);
        let instance = match element.kind {
            Kind::Type => Subject::Type(element.definition.new_type(parameters)),
            Kind::Attribute => Subject::Attribute(element.definition.new_attribute(parameters)),
        };
        if self.has_verifier() && !self.verified.lock().contains(&instance) {
            let ask = || {
                self.methods
                    .ask::<VerifyElement, _>((instance,), Lending::default(), Ok, drop)
            };
            if let Some(problem) = properties::suspended(ask).flatten() {
                return Err(Error::invalid(format!(
                    "'{instance}' is invalid: {problem}"
                )));
            }
            self.verified.lock().insert(instance);
        }
        if self.has_directives() {
            self.custom_texts(instance)?;
        }
        Ok(instance)
    }

    pub(super) fn check(&self, parameters: &[Attribute]) -> std::result::Result<(), String> {
        if parameters.len() != self.shape.parameters.len() {
            let names = super::listing(self.shape.parameters.iter().map(|it| &it.name));
            let (expected, found) = (self.shape.parameters.len(), parameters.len());
            return Err(format!(
                "expects {expected} parameter(s) ({names}), but got {found}"
            ));
        }
        let mut matcher = self.program.matcher();
        for (index, (slot, &value)) in self.shape.parameters.iter().zip(parameters).enumerate() {
            if !matcher.accepts(slot.constraint, value.into()) {
                let (name, expected) = (&slot.name, matcher.describe(slot.constraint));
                return Err(format!(
                    "parameter #{index} ('{name}'): expected {expected} but got '{value}'"
                ));
            }
        }
        self.check_spelling(parameters)
    }

    /// Whether the parameters can be written.
    fn check_spelling(&self, parameters: &[Attribute]) -> std::result::Result<(), String> {
        if let Some(last) = parameters
            .last()
            .filter(|it| self.is_typed() && it.as_type().is_none())
        {
            return Err(format!(
                "needs a type as its last parameter, but got '{last}'"
            ));
        }
        match self
            .verbatim()
            .and_then(|it| verbatim::problem(it, parameters[0]))
        {
            Some(problem) => Err(format!("has the text {}, which {problem}", parameters[0])),
            None => self.check_case(parameters),
        }
    }

    fn check_case(&self, parameters: &[Attribute]) -> std::result::Result<(), String> {
        match (&self.element.cases, parameters) {
            (Some(cases), &[value])
                if builtin::as_i64(value)
                    .and_then(|it| cases.spell(it))
                    .is_none() =>
            {
                Err(format!(
                    "has no case '{value}'; its cases are {}",
                    super::listing(cases.names())
                ))
            }
            _ => Ok(()),
        }
    }
}
