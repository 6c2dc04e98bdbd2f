//! The one protocol by which callbacks and data give ops, types and dialects their behaviour.
//!
//! [`table`] lists the interfaces. Each of MLIR's has a module here that connects it to MLIR and
//! checks its answers. A later implementation of an interface replaces an earlier one.

mod effects;
mod methods;
pub mod table;
mod transform;

pub use crate::ffi::interfaces::{EffectKind, Resource, Speculatability, speculatability};
pub use effects::{Effect, FixedEffects, Target};
pub use methods::{
    Data, Fixed, Implementation, Implemented, Lending, LentRewriter, Method, Methods, NoData,
};
pub use table::{Interface, Supplier};
pub use transform::{LentResults, LentState, Mapping, Outcome, Patterns, Payload};

use super::schema::Named;
use super::{DialectModel, ElementModel};
use crate::ffi::interfaces::Upstream;
use crate::{OpName, Result, refuse};

/// Who can have an interface.
enum Install {
    /// Any registered op. The function gives it MLIR's interface, whose methods then ask ours.
    AnyOp(Upstream, fn(OpName)),
    SlangOp,
    Element,
    Dialect,
}

#[derive(Clone, Copy)]
pub enum Owner {
    /// It must be registered.
    Op(OpName),
    Element(&'static ElementModel),
    Dialect(&'static DialectModel),
}

impl Implemented {
    pub fn give_to(self, owner: Owner) -> Result<()> {
        match (self.interface.install(), owner) {
            (Install::AnyOp(_, install), Owner::Op(name)) => self.give_to_op(name, install),
            (Install::SlangOp, Owner::Op(name)) => match name.model() {
                Some(model) => model.methods.set(self),
                None => refuse!("'{name}' was not loaded from a schema"),
            },
            (Install::Element, Owner::Element(model)) => model.methods.set(self),
            (Install::Dialect, Owner::Dialect(model)) => model.methods.set(self),
            _ => refuse!("this cannot have the interface {}", self.interface.name()),
        }
        Ok(())
    }

    fn give_to_op(self, name: OpName, install: fn(OpName)) {
        let methods = name.methods();
        methods
            .unwrap_or_else(|| name.keep(Methods::default()))
            .set(self);
        install(name);
    }
}

impl OpName {
    pub fn methods(self) -> Option<&'static Methods> {
        self.model().map(|it| &it.methods).or_else(|| self.kept())
    }

    /// Whether the op has the interface, from us or from its C++.
    pub fn implements(self, interface: Interface) -> bool {
        match interface.install() {
            Install::AnyOp(upstream, _) => self.has_interface(upstream),
            _ => self.methods().is_some_and(|it| it.implements(interface)),
        }
    }
}
