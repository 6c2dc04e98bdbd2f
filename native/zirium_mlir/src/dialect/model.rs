//! A registered run-time dialect.

use super::constraint::Entry;
use super::interfaces::table::MaterializeConstant;
use super::interfaces::{Lending, Methods};
use super::schema::{DialectSchema, Kind, Named, Trait};
use super::values::{Input, as_text};
use super::{ElementModel, OpModel, Subject, element, listing};
use crate::ffi::PatternSet;
use crate::ffi::assembly::{Parser, Printer};
use crate::ffi::dialect::DialectHooks;
use crate::ir::OpState;
use crate::{
    Attribute, Context, Error, Location, NamedAttribute, Node, Op, Result, Severity, Type, TypeId,
    ensure, suggest,
};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// Constraints this deep can be matched on any thread's stack.
pub(super) const LIGHT_DEPTH: usize = 64;

/// The op that should hold a constant. It has no operands or regions.
pub struct ConstantOp {
    pub name: String,
    pub attributes: Vec<NamedAttribute>,
    pub results: Vec<Type>,
}

pub struct DialectModel {
    pub(super) schema: DialectSchema,
    entries: Vec<Entry>,
    pub(super) elements: Vec<Arc<ElementModel>>,
    pub(super) ops: Vec<Arc<OpModel>>,
    pub(super) methods: Methods,
    claimed: AtomicBool,
}

impl Context {
    /// `None` unless the dialect was loaded from a schema.
    pub fn dialect_model(self, name: &str) -> Option<&'static DialectModel> {
        self.dialect_hooks(name.as_bytes())
    }
}

impl DialectModel {
    pub(super) fn new(
        schema: DialectSchema,
        entries: Vec<Entry>,
        elements: Vec<Arc<ElementModel>>,
        ops: Vec<Arc<OpModel>>,
    ) -> Self {
        Self {
            schema,
            entries,
            elements,
            ops,
            methods: Methods::default(),
            claimed: AtomicBool::new(false),
        }
    }

    pub(super) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Notes that the dialect has been given its callbacks.
    pub fn claim(&self) {
        self.claimed.store(true, Ordering::Release);
    }

    pub fn is_claimed(&self) -> bool {
        self.claimed.load(Ordering::Acquire)
    }

    pub(super) fn element_with(&self, id: TypeId) -> Option<&ElementModel> {
        self.elements
            .iter()
            .map(Arc::as_ref)
            .find(|it| it.element.id == id)
    }

    pub fn element(&self, kind: Kind, name: &str) -> Result<&ElementModel> {
        let mut elements = self.elements.iter().map(Arc::as_ref);
        let found = elements.find(|it| it.element.kind == kind && it.element.name == name);
        found.ok_or_else(|| Error::invalid(self.explain_unknown(kind, name)))
    }

    fn explain_unknown(&self, kind: Kind, name: &str) -> String {
        let elements = self.entries.iter().map(|it| &it.element);
        let known: Vec<_> = elements
            .filter(|it| it.kind == kind)
            .map(|it| &it.name)
            .collect();
        let (dialect, noun, sigil) = (&self.schema.name, kind.name(), kind.sigil());
        format!(
            "unknown {noun} '{sigil}{dialect}.{name}'; the {noun}s of '{dialect}' are {}{}",
            listing(&known),
            suggest::hint(name, &known)
        )
    }
}

impl DialectHooks for DialectModel {
    fn parse(
        &self,
        parser: Parser,
        length: usize,
        is_type: bool,
        given: Option<Type>,
    ) -> Option<Subject> {
        let kind = if is_type { Kind::Type } else { Kind::Attribute };
        let context = self.schema.place.0.context();
        as_text(parser.window(length), |text| {
            element::parse(
                self,
                Input {
                    context,
                    parser,
                    text,
                },
                kind,
                given,
            )
        })
    }

    fn print(&self, instance: Subject, printer: Printer) {
        self.element_with(instance.type_id())
            .inspect(|it| it.print(instance, printer));
    }

    fn alias(&self, instance: Subject) -> Option<String> {
        self.element_with(instance.type_id())?.alias(instance)
    }

    fn add_patterns(&self, set: PatternSet) {
        self.ops.iter().for_each(|op| op.add_patterns(set));
    }

    /// Without a materializer, the first constant-like op that accepts the value holds it.
    fn materialize(&self, value: Attribute, ty: Type, at: Location) -> Option<Op> {
        let build =
            |described: Option<ConstantOp>| described.map(|it| it.build(ty, at)).transpose();
        let report = |error: Error| {
            for cause in error.into_diagnostics(at) {
                let (dialect, cause) = (&self.schema.name, cause.message);
                let message = format!("'{dialect}' cannot materialize {value}: {cause}");
                at.emit(Severity::Error, &message);
            }
        };
        let (arguments, lending) = ((value, ty, at), Lending::default());
        let built = self
            .methods
            .ask::<MaterializeConstant, _>(arguments, lending, build, report);
        built.unwrap_or_else(|| {
            let ops = self.ops.iter();
            let mut constants = ops.filter(|it| it.shape().has(Trait::ConstantLike));
            constants.find_map(|it| it.build_constant(value, ty, at))
        })
    }
}

impl ConstantOp {
    pub(super) fn build(&self, ty: Type, location: Location) -> Result<Op> {
        let name = location.context().op_name(&self.name)?;
        ensure!(name.is_constant_like(), "'{name}' is not constant-like");
        ensure!(
            self.results == [ty],
            "'{name}' must have one result, of type '{ty}'"
        );
        let state = OpState {
            results: Some(&self.results),
            attributes: &self.attributes,
            ..OpState::new(name, location)
        };
        let op = state.create()?;
        op.verify_shallow()
            .inspect_err(|_| Node::free_all(&[op.into()]))?;
        Ok(op)
    }
}
