//! A registered run-time dialect.

use super::constraint::Entry;
use super::schema::{DialectSchema, Kind, Named, Trait};
use super::{ElementModel, OpModel, listing};
use crate::ffi::Kept;
use crate::{Attribute, Context, Error, Location, Op, Result, Severity, Type, TypeId, suggest};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

/// Constraints this deep can be matched on any thread's stack.
pub(super) const LIGHT_DEPTH: usize = 64;

type Materializer = Box<dyn Fn(Attribute, Type, Location) -> Option<Op> + Send + Sync>;

pub struct DialectModel {
    pub(super) schema: DialectSchema,
    entries: Vec<Entry>,
    elements: Vec<Arc<ElementModel>>,
    pub(super) ops: Vec<Arc<OpModel>>,
    materializer: OnceLock<Materializer>,
    claimed: AtomicBool,
}

impl Context {
    shim! {
        fn kept_dialect(self, name: &str) -> Option<Kept<DialectModel>> = zirium_dialect_model;
    }

    /// `None` unless the dialect was loaded from a schema.
    pub fn dialect_model(self, name: &str) -> Option<&'static DialectModel> {
        self.kept_dialect(name).map(Kept::get)
    }
}

shim! {
    fn is_constant_like(name: crate::OpName) -> bool = zirium_op_name_is_constant_like;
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
            materializer: OnceLock::new(),
            claimed: AtomicBool::new(false),
        }
    }

    pub(super) fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// True once: the first caller is the one to give the dialect its callbacks.
    pub fn claim(&self) -> bool {
        !self.claimed.swap(true, Ordering::AcqRel)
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
        found.ok_or_else(|| Error::Invalid(self.explain_unknown(kind, name)))
    }

    pub(super) fn explain_unknown(&self, kind: Kind, name: &str) -> String {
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

    /// The materializer gives away a detached op. Only the first counts.
    pub fn set_materializer(
        &self,
        materializer: impl Fn(Attribute, Type, Location) -> Option<Op> + Send + Sync + 'static,
    ) {
        self.materializer.get_or_init(|| Box::new(materializer));
    }

    /// Without a materializer, the first constant-like op that accepts the value holds it.
    pub(super) fn materialize(&self, value: Attribute, ty: Type, at: Location) -> Option<Op> {
        let Some(materializer) = self.materializer.get() else {
            let mut constants = self
                .ops
                .iter()
                .filter(|it| it.shape().has(Trait::ConstantLike));
            return constants.find_map(|it| it.build_constant(value, ty, at));
        };
        let op = materializer(value, ty, at)?;
        if let Err(error) = check_constant(op, ty) {
            let dialect = &self.schema.name;
            let message = format!("the constant materializer of '{dialect}' failed: {error}");
            at.emit(Severity::Error, &message);
            crate::Node::free_all(&[op.into()]);
            return None;
        }
        Some(op)
    }
}

fn check_constant(op: Op, ty: Type) -> Result<()> {
    let name = op.name();
    crate::ensure!(is_constant_like(name), "'{name}' is not constant-like");
    crate::ensure!(
        op.operand_count() == 0 && op.results().map(|it| it.ty()).eq([ty]),
        "'{name}' must have no operands and one result of type '{ty}'"
    );
    op.verify_shallow().map_err(|error| {
        let details = error
            .into_diagnostics(op.location())
            .into_iter()
            .map(|it| it.message);
        Error::Invalid(details.collect::<Vec<_>>().join("; "))
    })
}
