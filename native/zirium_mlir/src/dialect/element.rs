//! The types and attributes of a run-time dialect.

use super::DialectModel;
use super::constraint::{Program, Subject};
use super::interfaces::table::VerifyElement;
use super::interfaces::{Interface, Lending, Methods};
use super::op::properties;
use super::schema::{Kind, Slot};
use crate::ffi::dialect::{ElementDefinition, attribute_parameters, type_parameters};
use crate::{Attribute, Context, Error, Result, TypeId};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use std::fmt;
use std::sync::Arc;

/// The subject must be an instance of some [`Element`].
pub(crate) fn parameters_of(subject: Subject) -> &'static [Attribute] {
    match subject {
        Subject::Type(ty) => type_parameters(ty),
        Subject::Attribute(attribute) => attribute_parameters(attribute),
    }
}

/// Identifies a type or attribute definition, also before it is registered.
#[derive(Clone)]
pub struct Element {
    pub kind: Kind,
    pub id: TypeId,
    pub dialect: String,
    pub name: String,
    definition: ElementDefinition,
}

impl Element {
    pub(super) fn new(
        definition: ElementDefinition,
        kind: Kind,
        dialect: &str,
        name: &str,
    ) -> Self {
        Self {
            kind,
            id: definition.id(),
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
    pub(super) parameters: Vec<Slot>,
    program: Program,
    pub(super) methods: Methods,
    /// MLIR verifies a type each time it is written, and instances never change.
    verified: Mutex<FxHashSet<Subject>>,
}

impl ElementModel {
    pub(super) fn new(element: Element, parameters: &[Slot], program: Program) -> Arc<Self> {
        let model = Arc::new(Self {
            element,
            parameters: parameters.to_vec(),
            program,
            methods: Methods::default(),
            verified: Mutex::default(),
        });
        let owner = model.clone();
        let check = move |parameters: &[Attribute]| {
            owner
                .create(parameters)
                .map(drop)
                .map_err(|it| it.to_string())
        };
        model.element.definition.set_verifier(check);
        model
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
        !self.has_verifier() && self.program.depth() <= super::model::LIGHT_DEPTH
    }

    /// Whether the parameters meet their constraints.
    pub fn accepts(&self, parameters: &[Attribute]) -> bool {
        let mut matcher = self.program.matcher();
        let mut pairs = self.parameters.iter().zip(parameters);
        parameters.len() == self.parameters.len()
            && pairs.all(|(slot, &value)| matcher.accepts(slot.constraint, value.into()))
    }

    pub fn create(&self, parameters: &[Attribute]) -> Result<Subject> {
        let element = &self.element;
        let invalid = |problem| Error::invalid(format!("'{element}' {problem}"));
        self.check(parameters).map_err(invalid)?;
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
        Ok(instance)
    }

    pub(super) fn check(&self, parameters: &[Attribute]) -> std::result::Result<(), String> {
        if parameters.len() != self.parameters.len() {
            let names = super::listing(self.parameters.iter().map(|it| &it.name));
            let (expected, found) = (self.parameters.len(), parameters.len());
            return Err(format!(
                "expects {expected} parameter(s) ({names}), but got {found}"
            ));
        }
        let mut matcher = self.program.matcher();
        for (index, (slot, &value)) in self.parameters.iter().zip(parameters).enumerate() {
            if !matcher.accepts(slot.constraint, value.into()) {
                let (name, expected) = (&slot.name, matcher.describe(slot.constraint));
                return Err(format!(
                    "parameter #{index} ('{name}'): expected {expected} but got '{value}'"
                ));
            }
        }
        Ok(())
    }
}
