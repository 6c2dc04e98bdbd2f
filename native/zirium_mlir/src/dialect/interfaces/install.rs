//! Who can have an interface, how they get it, and what is then checked of each op.

use super::answers::{Table, settle};
use super::{Implemented, Interface, Methods};
use crate::dialect::schema::Named;
use crate::dialect::{DialectModel, ElementModel};
use crate::ffi::interfaces::Upstream;
use crate::ffi::questions::attach;
use crate::{Error, Op, OpName, Result, refuse};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Spares the verifier a walk until some op without a schema has been given an interface.
static ANY_ATTACHED: AtomicBool = AtomicBool::new(false);

pub(super) struct Install {
    holder: Holder,
    /// MLIR's interface, whose methods then ask ours.
    upstream: Option<Upstream>,
    prepare: fn(OpName) -> Result<()>,
    finish: fn(OpName) -> Result<()>,
    verify: fn(Op) -> Result<()>,
}

pub(super) enum Holder {
    AnyOp,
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

impl Install {
    pub fn on(holder: Holder) -> Self {
        Self {
            holder,
            upstream: None,
            prepare: |_| Ok(()),
            finish: |_| Ok(()),
            verify: |_| Ok(()),
        }
    }

    pub fn upstream(interface: Upstream) -> Self {
        Self {
            upstream: Some(interface),
            ..Self::on(Holder::AnyOp)
        }
    }

    /// Runs once, before a kind of op gets the interface.
    pub fn prepared(self, prepare: fn(OpName) -> Result<()>) -> Self {
        Self { prepare, ..self }
    }

    /// Runs once, when the op has its methods.
    pub fn finished(self, finish: fn(OpName) -> Result<()>) -> Self {
        Self { finish, ..self }
    }

    /// Runs on each op, before upstream's verifier of the interface.
    pub fn verified(self, verify: fn(Op) -> Result<()>) -> Self {
        Self { verify, ..self }
    }
}

impl Implemented {
    pub fn give_to(self, owner: Owner) -> Result<()> {
        let (install, interface) = (self.interface.install(), self.interface.name());
        match (&install.holder, owner) {
            (Holder::SlangOp, Owner::Op(name)) if name.model().is_none() => {
                refuse!("'{name}' was not loaded from a schema, so it cannot have {interface}");
            }
            (Holder::AnyOp | Holder::SlangOp, Owner::Op(name)) => {
                (install.prepare)(name)?;
                ANY_ATTACHED.fetch_or(name.model().is_none(), Relaxed);
                let methods = name
                    .methods()
                    .unwrap_or_else(|| name.keep(Methods::default()));
                methods.set(self);
                install.upstream.inspect(|&it| attach::<Table>(name, it));
                (install.finish)(name)?;
            }
            (Holder::Element, Owner::Element(model)) => model.methods.set(self),
            (Holder::Dialect, Owner::Dialect(model)) => model.methods.set(self),
            _ => refuse!("this cannot have the interface {interface}"),
        }
        Ok(())
    }
}

impl OpName {
    pub fn methods(self) -> Option<&'static Methods> {
        self.model().map(|it| &it.methods).or_else(|| self.kept())
    }

    /// Whether the op has the interface, from us or from its C++.
    pub fn implements(self, interface: Interface) -> bool {
        self.has_ours(interface)
            || interface
                .install()
                .upstream
                .is_some_and(|it| self.has_interface(it))
    }

    pub(crate) fn has_ours(self, interface: Interface) -> bool {
        self.methods().is_some_and(|it| it.implements(interface))
    }
}

impl Methods {
    /// Reports the first fault at the op, which must be valid in all else.
    pub(in crate::dialect) fn verify(&self, op: Op) -> bool {
        self.interfaces()
            .into_iter()
            .map(Interface::install)
            .all(|install| {
                settle(op, (install.verify)(op).map(|()| true))
                    && install.upstream.is_none_or(|it| op.verify_interface(it))
            })
    }
}

/// The verifier of an op from C++ knows nothing of the interfaces that we gave it.
pub fn verify_attached(root: Op) -> Result<()> {
    if !ANY_ATTACHED.load(Relaxed) {
        return Ok(());
    }
    let (is_valid, diagnostics) = root.context().capture(|| {
        let mut is_valid = true;
        root.walk(|op| {
            is_valid = is_valid && op.name().kept::<Methods>().is_none_or(|it| it.verify(op));
        });
        is_valid
    });
    match is_valid {
        true => Ok(()),
        false => Err(Error::refused("the IR does not verify", diagnostics)),
    }
}
