//! What a method is, who answers it, and how it is asked.

use super::{Interface, Part};
use crate::edit::Editor;
use crate::ffi::questions::Span;
use crate::{Error, Location, Op, OpName, Result, Severity};
use parking_lot::RwLock;
use smallvec::SmallVec;
use std::any::{Any, TypeId};
use std::sync::{Arc, OnceLock};

/// One row of the [table](super::table).
pub trait Method: Sized + 'static {
    const NAME: &'static str;
    type Arguments: Send + 'static;
    type Answer: Send + 'static;
    /// What may answer in place of a callback, or [`NoData`].
    type Data: Data<Self>;

    /// The conservative answer, for when the implementation has given none that is sound.
    fn on_failure(cause: &Error) -> Self::Answer;
}

/// A row of the table that only data answers. MLIR keeps pointers into the parts that it names, so
/// they must not change from one call to the next.
pub trait Declaration: 'static {
    const NAME: &'static str;
    type Declared: Send + Sync + 'static;
}

pub(super) struct Stated<M: Declaration>(pub Arc<M::Declared>);

/// It outlives all IR, so it must hold no op, block, region or value.
pub trait Data<M: Method>: Send + Sync + 'static {
    fn answer(&self, arguments: &M::Arguments) -> Result<M::Answer>;
}

pub enum NoData {}

/// The same answer for every op.
pub struct Fixed<T>(pub T);

type Callback<M> =
    dyn Fn(<M as Method>::Arguments, &mut Lending) -> Result<<M as Method>::Answer> + Send + Sync;

pub enum Implementation<M: Method> {
    Data(M::Data),
    Callback(Box<Callback<M>>),
}

/// What a callback borrows besides its arguments. By default it may only read the IR.
#[derive(Default)]
pub struct Lending {
    pub editor: Option<Box<Editor>>,
    pub loan: Option<Box<dyn Any + Send>>,
    /// The op beneath which the editor works.
    root: Option<Op>,
}

/// As a callback's argument, the rewriter of its [`Lending`].
pub struct LentRewriter;

/// The implementations of one interface's methods, each an [`Implementation`] or a [`Stated`].
pub struct Implemented {
    pub(super) interface: Interface,
    pub(super) methods: Vec<Arc<dyn Any + Send + Sync>>,
}

/// What an op, a type, an attribute or a dialect implements. Most have nothing, and take no lock.
#[derive(Default)]
pub struct Methods(OnceLock<RwLock<Held>>);

#[derive(Default)]
struct Held {
    interfaces: SmallVec<[Interface; 8]>,
    /// Each with its type, which is slow to ask for.
    methods: Vec<(TypeId, Interface, Arc<dyn Any + Send + Sync>)>,
}

impl Held {
    fn find<T: Any>(&self) -> Option<&Arc<dyn Any + Send + Sync>> {
        Some(&self.methods.iter().find(|it| it.0 == TypeId::of::<T>())?.2)
    }
}

impl<M: Method> Data<M> for NoData {
    fn answer(&self, _: &M::Arguments) -> Result<M::Answer> {
        match *self {}
    }
}

impl<M: Method<Answer: Clone + Sync>> Data<M> for Fixed<M::Answer> {
    fn answer(&self, _: &M::Arguments) -> Result<M::Answer> {
        Ok(self.0.clone())
    }
}

impl<M: Method> Implementation<M> {
    pub fn callback(
        function: impl Fn(M::Arguments, &mut Lending) -> Result<M::Answer> + Send + Sync + 'static,
    ) -> Self {
        Self::Callback(Box::new(function))
    }

    fn answer(&self, arguments: M::Arguments, lending: &mut Lending) -> Result<M::Answer> {
        match self {
            Self::Data(data) => data.answer(&arguments),
            Self::Callback(callback) => callback(arguments, lending),
        }
    }
}

impl Lending {
    pub fn rewriting(editor: Editor, root: Op) -> Self {
        Self {
            editor: Some(Box::new(editor)),
            loan: None,
            root: Some(root),
        }
    }

    pub fn with_loan(self, loan: impl Any + Send) -> Self {
        let loan = Some(Box::new(loan) as _);
        Self { loan, ..self }
    }

    /// Fails if the callback has left the IR unsound.
    fn take_back(self) -> Result<()> {
        let edited = self.editor.zip(self.root);
        edited.map_or(Ok(()), |(mut editor, root)| editor.finish(root))
    }
}

impl Implemented {
    pub fn stating<M: Declaration>(interface: Interface, only: M::Declared) -> Self {
        let methods = vec![Arc::new(Stated::<M>(Arc::new(only))) as _];
        Self { interface, methods }
    }

    pub fn of<M: Method>(interface: Interface, only: Implementation<M>) -> Self {
        let methods = vec![Arc::new(only) as _];
        Self { interface, methods }
    }
}

impl Methods {
    /// Replaces what the interface had.
    pub(super) fn set(&self, Implemented { interface, methods }: Implemented) {
        let mut held = self.0.get_or_init(RwLock::default).write();
        held.interfaces.retain(|it| *it != interface);
        held.interfaces.push(interface);
        held.methods.retain(|it| it.1 != interface);
        let typed = methods
            .into_iter()
            .map(|it| ((*it).type_id(), interface, it));
        held.methods.extend(typed);
    }

    pub fn implements(&self, interface: Interface) -> bool {
        self.0
            .get()
            .is_some_and(|it| it.read().interfaces.contains(&interface))
    }

    pub(super) fn interfaces(&self) -> SmallVec<[Interface; 8]> {
        self.0
            .get()
            .map(|it| it.read().interfaces.clone())
            .unwrap_or_default()
    }

    /// It stays alive even if it is replaced while it runs.
    pub fn get<M: Method>(&self) -> Option<Arc<Implementation<M>>> {
        Arc::clone(self.0.get()?.read().find::<Implementation<M>>()?)
            .downcast()
            .ok()
    }

    pub fn declared<M: Declaration>(&self) -> Option<Arc<M::Declared>> {
        self.read_declared::<M, _>(Arc::clone)
    }

    fn read_declared<M: Declaration, T>(
        &self,
        read: impl FnOnce(&Arc<M::Declared>) -> T,
    ) -> Option<T> {
        let held = self.0.get()?.read();
        Some(read(
            &held.find::<Stated<M>>()?.downcast_ref::<Stated<M>>()?.0,
        ))
    }

    /// For a caller that can fail. `None` if the method is not implemented.
    pub fn consult<M: Method>(&self, arguments: M::Arguments) -> Result<Option<M::Answer>> {
        let answer = |it: Arc<Implementation<M>>| it.answer(arguments, &mut Lending::default());
        self.get::<M>().map(answer).transpose()
    }

    /// `None` if the method is not implemented.
    ///
    /// `accept` checks what MLIR takes on trust of an answer. If that or the implementation fails,
    /// `report` gets the cause, and `accept` the method's answer on failure.
    pub fn ask<M: Method, T>(
        &self,
        arguments: M::Arguments,
        mut lending: Lending,
        accept: impl Fn(M::Answer) -> Result<T>,
        report: impl FnOnce(Error),
    ) -> Option<T> {
        let answer = self.get::<M>()?.answer(arguments, &mut lending);
        let accepted = lending.take_back().and(answer).and_then(&accept);
        Some(accepted.unwrap_or_else(|cause| {
            let answer = M::on_failure(&cause);
            report(cause);
            accept(answer).expect("the answer on failure is sound")
        }))
    }
}

impl Op {
    pub fn declared<M: Declaration>(self) -> Option<Arc<M::Declared>> {
        self.name().methods()?.declared::<M>()
    }

    pub(super) fn declared_part<M: Declaration<Declared = Part>>(self) -> Option<Part> {
        self.name().methods()?.read_declared::<M, _>(|it| **it)
    }

    pub(super) fn declared_span<M: Declaration<Declared = Part>>(self) -> Result<Option<Span>> {
        self.declared_part::<M>()
            .map(|it| it.span(self))
            .transpose()
    }

    pub fn consult<M: Method>(self, arguments: M::Arguments) -> Result<Option<M::Answer>> {
        self.name()
            .methods()
            .map_or(Ok(None), |it| it.consult::<M>(arguments))
    }

    /// [`Methods::ask`] for a method that only reads, with any failure reported at the op.
    pub fn ask<M: Method, T>(
        self,
        arguments: M::Arguments,
        accept: impl Fn(M::Answer) -> Result<T>,
    ) -> Option<T> {
        self.ask_lending::<M, T>(arguments, Lending::default(), accept)
    }

    pub fn ask_lending<M: Method, T>(
        self,
        arguments: M::Arguments,
        lending: Lending,
        accept: impl Fn(M::Answer) -> Result<T>,
    ) -> Option<T> {
        // The callback may erase the op.
        let (name, location) = (self.name(), self.location());
        let report = |cause| report(name, location, cause);
        (name.methods()?).ask::<M, T>(arguments, lending, accept, report)
    }
}

/// Emits a failure as an error of an op, unless it has diagnostics of its own.
pub(super) fn report(name: OpName, location: Location, cause: Error) {
    let (problem, diagnostics) = cause.into_parts();
    if diagnostics.is_empty() {
        location.emit(Severity::Error, &format!("'{name}' op {problem}"));
    }
    for it in diagnostics {
        it.location.emit(it.severity, &it.message);
    }
}
