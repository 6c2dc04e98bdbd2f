//! `TransformOpInterface` and `PatternDescriptorOpInterface`.

use super::table::{AllowsRepeated, Apply, ListEffects, Populate, PopulateWithState};
use super::{
    Effect, EffectKind, Implementation, Implemented, Interface, Lending, LentRewriter, Owner,
    Resource, Target,
};
use crate::edit::{Editor, Mode};
use crate::ffi::interfaces::{
    Application, Ending, HandleKind, State, attach_apply, attach_populate, handle_kind,
};
use crate::rewrite::PatternSet;

use crate::{Attribute, Context, Error, Node, Op, OpName, Result, Severity, Value, ensure, refuse};

/// What the handles of a running transform op stand for.
#[derive(Clone, Copy)]
pub struct Payload {
    op: Op,
    state: State,
}

#[derive(Clone, Debug)]
pub enum Mapping {
    Ops(Vec<Op>),
    Values(Vec<Value>),
    Params(Vec<Attribute>),
}

#[derive(Clone, Debug)]
pub enum Outcome {
    /// By result index. A result that is left out stands for nothing.
    Success(Vec<(usize, Mapping)>),
    Silenceable,
    Definite,
    /// A definite failure that has its diagnostic already.
    Reported,
}

/// As a callback's argument, the results of the running transform op.
pub struct LentResults;

/// As a callback's argument, the interpreter's state. The loan is its [`Payload`].
pub struct LentState;

type AddPatterns = dyn FnOnce(PatternSet, Context) -> Result<()> + Send;

/// Patterns that are yet to join a set.
pub struct Patterns(pub Box<AddPatterns>);

impl Patterns {
    pub(super) fn none() -> Self {
        Self(Box::new(|_, _| Ok(())))
    }
}

pub(super) fn install(name: OpName) -> Result<()> {
    // The interpreter takes for granted that a transform op declares its effects.
    if !name.implements(Interface::MemoryEffects) {
        let list = Implementation::<ListEffects>::callback(|(op,), _| Ok(default_effects(op)));
        Implemented::of(Interface::MemoryEffects, list).give_to(Owner::Op(name))?;
    }
    attach_apply(name, apply, |op| {
        op.ask::<AllowsRepeated, _>((op,), Ok).unwrap_or(false)
    });
    Ok(())
}

fn apply(application: &Application) -> Ending {
    let op = application.op;
    if let Err(problem) = check_handles(op) {
        op.location()
            .emit(Severity::Error, &format!("'{}' op {problem}", op.name()));
        return Ending::Definite;
    }
    let lending = Lending::rewriting(application.editor(), application.state.root());
    let ending = op.ask_lending::<Apply, _>(
        (op, LentRewriter, LentResults, LentState),
        lending.with_loan(application.payload()),
        |outcome| application.finish(outcome),
    );
    ending.expect("the method is required")
}

pub(super) fn install_descriptor(name: OpName) -> Result<()> {
    attach_populate(name, |population| {
        let op = population.op;
        let add = |Patterns(add)| add(population.patterns, op.context());
        let with_state = population.state.and_then(|state| {
            let lending = Lending::default().with_loan(Payload { op, state });
            op.ask_lending::<PopulateWithState, _>((op, LentState), lending, add)
        });
        with_state.or_else(|| op.ask::<Populate, _>((op,), add));
    });
    Ok(())
}

/// Reads the operands, produces the results, and may change the payload.
fn default_effects(op: Op) -> Vec<Effect> {
    use EffectKind::{Allocate, Read, Write};
    let on_handle = |kind, target| Effect::new(kind, target, Resource::TransformMapping);
    let operands = (0..op.operand_count()).map(|index| on_handle(Read, Target::Operand(index)));
    let results = (0..op.result_count())
        .flat_map(|index| [Allocate, Write].map(|kind| on_handle(kind, Target::Result(index))));
    let payload = [Read, Write].map(|kind| Effect::new(kind, Target::Unknown, Resource::PayloadIr));
    operands.chain(results).chain(payload).collect()
}

fn check_handles(op: Op) -> Result<()> {
    for ty in op.operands().chain(op.results()).map(Value::ty) {
        ensure!(
            handle_kind(ty) != HandleKind::None,
            "is a transform op, but '{ty}' is not a transform handle type"
        );
    }
    Ok(())
}

impl HandleKind {
    fn check(self, handle: Value) -> Result<()> {
        let noun = match self {
            Self::Ops => "ops",
            Self::Values => "values",
            Self::Params => "params",
            Self::None => "anything",
        };
        let ty = handle.ty();
        ensure!(
            handle_kind(ty) == self,
            "has a handle of type '{ty}', which does not hold {noun}"
        );
        Ok(())
    }
}

impl Application {
    fn payload(&self) -> Payload {
        Payload {
            op: self.op,
            state: self.state,
        }
    }

    /// Changes the payload through the interpreter's rewriter, which keeps handles up to date.
    /// The script often shares a module with the payload, and must stay as it is while it runs.
    fn editor(&self) -> Editor {
        let is_script = |op: Op| op.name().identifier().bytes().starts_with(b"transform.");
        Editor::watched(self.rewriter, Mode::Immediate).sparing(is_script)
    }

    fn finish(&self, outcome: Outcome) -> Result<Ending> {
        let mappings = match outcome {
            Outcome::Success(mappings) => mappings,
            Outcome::Silenceable => return Ok(Ending::Silenceable),
            Outcome::Reported => return Ok(Ending::Definite),
            Outcome::Definite => refuse!("failed to apply"),
        };
        let root = Node::Op(self.state.root()).top();
        let mut mapped = Vec::new();
        for (index, mapping) in mappings {
            let missing =
                || Error::invalid(format!("maps result #{index}, which it does not have"));
            let result = self.op.result(index).ok_or_else(missing)?;
            ensure!(!mapped.contains(&index), "maps result #{index} twice");
            mapped.push(index);
            let (kind, nodes): (_, Vec<Node>) = match &mapping {
                Mapping::Ops(ops) => (HandleKind::Ops, ops.iter().map(|&it| it.into()).collect()),
                Mapping::Values(all) => (
                    HandleKind::Values,
                    all.iter().map(|&it| it.into()).collect(),
                ),
                Mapping::Params(_) => (HandleKind::Params, Vec::new()),
            };
            kind.check(result)?;
            ensure!(
                nodes.into_iter().all(|node| node.top() == root),
                "maps result #{index} to something outside the payload"
            );
            match mapping {
                Mapping::Ops(ops) => self.results.set_ops(result, &ops),
                Mapping::Values(values) => self.results.set_values(result, &values),
                Mapping::Params(params) => self.results.set_params(result, &params),
            }
        }
        Ok(Ending::Success)
    }
}

impl Payload {
    /// The interpreter has a mapping for sure only for the operands of the ops that it is running.
    fn check(self, handle: Value, kind: HandleKind) -> Result<()> {
        let mut running = std::iter::once(self.op).chain(self.op.parent());
        ensure!(
            running.any(|op| op.operands().any(|it| it == handle)),
            "the handle is not an operand of '{}' or of the op around it",
            self.op.name()
        );
        kind.check(handle)
            .map_err(|error| Error::invalid(format!("'{}' {error}", self.op.name())))
    }

    pub fn ops(self, handle: Value) -> Result<Vec<Op>> {
        self.list(handle, HandleKind::Ops, State::ops)
    }

    pub fn values(self, handle: Value) -> Result<Vec<Value>> {
        self.list(handle, HandleKind::Values, State::values)
    }

    pub fn params(self, handle: Value) -> Result<Vec<Attribute>> {
        self.list(handle, HandleKind::Params, State::params)
    }

    fn list<T>(
        self,
        handle: Value,
        kind: HandleKind,
        fill: fn(State, Value) -> Vec<T>,
    ) -> Result<Vec<T>> {
        self.check(handle, kind)?;
        Ok(fill(self.state, handle))
    }
}
