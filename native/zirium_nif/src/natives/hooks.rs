//! Elixir functions that stay attached to a context: verifiers, folders and interfaces.

use super::dialect::loaded;
use super::{lent_patterns, transform};
use crate::bridge::Callback;
use crate::session::{Call, Choice, Failure, FromTerm, Tag};
use crate::terms::{Error, Parts, Result, kinds};
use rustler::Term;
use std::cell::Cell;
use std::time::Duration;
use zirium_mlir::dialect::interfaces::{self, Effect, Interface, Speculatability, Target};
use zirium_mlir::dialect::schema::Kind;
use zirium_mlir::dialect::{DialectModel, Folded, OpModel};
use zirium_mlir::{Context, Diagnostic, Location, Op, OpName, Severity, refuse, suggest};

natives! {
    quick: [dialect_is_equipped / 2],
    job: [dialect_equip / 3, interface_attach / 3, interface_implemented / 3, op_speculatability / 2],
}

thread_local! {
    /// The longest that the speculatability query in progress wants to wait.
    static PATIENCE: Cell<Option<Duration>> = const { Cell::new(None) };
}

/// What `Zirium.Runtime.Hook.start/2` gives. Its callbacks share one host.
pub struct Hook {
    kind: String,
    pub main: Callback,
    pub second: Option<Callback>,
}

impl<'a> FromTerm<'a> for Hook {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (Tag(kind), callbacks): (_, Vec<Callback>) = call.decode(term)?;
        let mut callbacks = callbacks.into_iter();
        let main = callbacks
            .next()
            .ok_or_else(|| Error::expected("a callback"))?;
        Ok(Self {
            kind,
            main,
            second: callbacks.next(),
        })
    }
}

/// A raised failure has been worded by its host.
fn explain(label: &str, failure: Failure) -> String {
    match failure {
        Failure::Raised { text, .. } => text,
        other => format!("{label} callback failed: {other}"),
    }
}

pub fn interface_error(failure: Failure) -> zirium_mlir::Error {
    zirium_mlir::Error::invalid(explain("external interface", failure))
}

fn dialect_is_equipped(_: &mut Call, context: Context, dialect: &str) -> Result<bool> {
    Ok(loaded(context, dialect)?.is_claimed())
}

/// False if the dialect has its callbacks already.
fn dialect_equip(
    call: &mut Call,
    context: Context,
    dialect: &str,
    hooks: Vec<(&str, Hook)>,
) -> Result<bool> {
    let model = loaded(context, dialect)?;
    if !model.claim() {
        return Ok(false);
    }
    for (name, hook) in hooks {
        call.session().keep_host(hook.main.host.clone());
        equip(context, model, name, hook)?;
    }
    Ok(true)
}

fn equip(context: Context, dialect: &DialectModel, name: &str, hook: Hook) -> Result<()> {
    let callback = hook.main.clone();
    let op = || -> Result<&OpModel> {
        let model = registered(context, name)?.model();
        model.ok_or_else(|| Error::expected("an op of a run-time dialect"))
    };
    match hook.kind.as_str() {
        "verify_op" => op()?.set_verifier(move |op| verdict(callback.call(op))),
        "verify_type" => dialect
            .element(Kind::Type, name)?
            .set_verifier(move |it| verdict(callback.call(it))),
        "verify_attribute" => dialect
            .element(Kind::Attribute, name)?
            .set_verifier(move |it| verdict(callback.call(it))),
        "fold" => op()?.set_folder(move |op, constants| {
            callback
                .call((op, constants.to_vec()))
                .map_err(|failure| explain("fold", failure))
        }),
        "canonicalize" => {
            let root = name.to_owned();
            op()?.set_canonicalizer(move |set| {
                let patterns = callback.call((context, root.clone()));
                let patterns =
                    patterns.map_err(|it| zirium_mlir::Error::invalid(explain("canonicalize", it)));
                if let Err(error) = patterns.and_then(|it| lent_patterns::add_all(it, set, context))
                {
                    let message = format!("'{root}' has no canonicalization patterns: {error}");
                    Location::unknown(context).emit(Severity::Error, &message);
                }
            });
        }
        "materialize_constant" => dialect.set_materializer(move |value, ty, location| {
            let described = callback.call((value, ty, location));
            described.map_err(|it| zirium_mlir::Error::invalid(explain("materialize_constant", it)))
        }),
        _ => attach(registered(context, name)?, hook)?,
    }
    Ok(())
}

fn verdict(
    answer: std::result::Result<Option<String>, Failure>,
) -> std::result::Result<(), String> {
    answer
        .map_err(|failure| explain("verify", failure))?
        .map_or(Ok(()), Err)
}

fn registered(context: Context, name: &str) -> Result<OpName> {
    let Some(found) = context.find_op(name) else {
        let hint = suggest::hint(name, context.op_names().into_iter().map(OpName::text));
        refuse!("\"{name}\" is not a registered op in this context{hint}");
    };
    Ok(found)
}

fn interface_attach(call: &mut Call, context: Context, name: &str, hook: Hook) -> Result<()> {
    let name = registered(context, name)?;
    call.session().keep_host(hook.main.host.clone());
    attach(name, hook)
}

fn attach(name: OpName, hook: Hook) -> Result<()> {
    match Choice::named(&hook.kind)? {
        Interface::MemoryEffects => {
            interfaces::attach_memory_effects(name, move |op| {
                hook.main.call(op).map_err(interface_error)
            });
        }
        Interface::ConditionallySpeculatable => {
            interfaces::attach_speculatability(name, move |op| {
                let answer = hook.main.within(PATIENCE.get()).call(op);
                answer.map(|Choice(answer)| answer).map_err(interface_error)
            })
        }
        Interface::TransformOp => transform::attach_transform_op(name, hook),
        Interface::PatternDescriptor => transform::attach_pattern_descriptor(name, hook),
    }
    Ok(())
}

fn interface_implemented(
    _: &mut Call,
    context: Context,
    name: &str,
    Choice(interface): Choice<Interface>,
) -> Result<bool> {
    Ok(context.op_implements(name, interface.id()))
}

fn op_speculatability(
    call: &mut Call,
    op: Op,
    timeout: Option<u64>,
) -> Result<(Choice<Speculatability>, Vec<Diagnostic>)> {
    let (answer, failures) = call.read(op, || {
        op.verify_shallow()?;
        let outer = PATIENCE.replace(timeout.map(Duration::from_millis));
        let asked = op.context().capture(|| interfaces::speculatability(op));
        PATIENCE.set(outer);
        zirium_mlir::Result::Ok(asked)
    })??;
    Ok((Choice(answer), failures))
}

impl<'a> FromTerm<'a> for Folded {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        if Parts::read(term, &[kinds::value(), kinds::attribute()])?.kind == kinds::value() {
            return call.decode(term).map(Folded::Value);
        }
        call.decode(term).map(Folded::Attribute)
    }
}

impl<'a> FromTerm<'a> for Effect {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (Choice(kind), target, Choice(resource), stage, on_full_region, parameters) =
            call.decode(term)?;
        let target = match target {
            None => Target::Unknown,
            Some((Tag(part), which)) => match part.as_str() {
                "operand" => Target::Operand(call.decode(which)?),
                "result" => Target::Result(call.decode(which)?),
                "symbol" => Target::Symbol(call.decode(which)?),
                _ => Target::Value(call.decode(which)?),
            },
        };
        Ok(Self {
            kind,
            target,
            resource,
            stage,
            on_full_region,
            parameters,
        })
    }
}
