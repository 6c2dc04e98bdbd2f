//! The JIT, and export to LLVM IR and object code.

use super::forms::sizes;
use crate::bridge::Callback;
use crate::session::{Bytes, Call, FromTerm, IntoTerm, Module, exit, pool};
use crate::terms::{Error, HandleFault, Result, anchor_of};
use parking_lot::Mutex;
use rustler::{Resource, ResourceArc, Term};
use std::sync::{Arc, Once};
use std::time::Duration;
use zirium_mlir::execution::{
    self, Buffer, Caller, Datum, Engine, EngineOptions, Format, Parameter, Signature,
};
use zirium_mlir::{Context, Diagnostic, Type};

natives! {
    quick: [engine_signature / 2, engine_is_isolated / 1],
    job: [engine_create / 6, engine_call / 6, engine_destroy / 1, module_export / 3],
}

rustler::atoms! { engine_kind = "Elixir.Beaver.MLIR.ExecutionEngine" }

/// `None` once destroyed. A call that is running keeps the code until it returns.
pub struct Slot(Mutex<Option<Arc<Engine>>>);

#[rustler::resource_impl]
impl Resource for Slot {}

impl Slot {
    pub fn engine(&self) -> Option<Arc<Engine>> {
        self.0.lock().clone()
    }
}

impl Drop for Slot {
    /// The module's global destructors run with it, and those may take any time.
    fn drop(&mut self) {
        if let Some(engine) = self.0.get_mut().take() {
            pool::spawn(move || drop(engine));
        }
    }
}

impl<'a> FromTerm<'a> for Arc<Engine> {
    fn from_term(_: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let engine = slot(term)?.engine();
        engine.ok_or_else(|| Error::handle(HandleFault::Stale, engine_kind()))
    }
}

fn slot(handle: Term<'_>) -> Result<&Slot> {
    let slot = anchor_of(handle).and_then(|it| it.try_get_resource());
    slot.ok_or_else(|| Error::handle(HandleFault::WrongKind, engine_kind()))
}

/// The engine, or a summary and the diagnostics.
type Created = std::result::Result<ResourceArc<Slot>, (String, Vec<Diagnostic>)>;

fn engine_create(
    call: &mut Call,
    Module(module): Module,
    opt_level: u32,
    libraries: Vec<String>,
    signatures: Vec<(String, Type)>,
    imports: Vec<String>,
    isolated: bool,
) -> Result<Created> {
    let options = EngineOptions {
        opt_level,
        libraries,
        signatures: signatures.into_iter().collect(),
        imports,
        host: super::enif::symbol,
    };
    let impatience = impatience(call);
    let compile = |copy| match isolated {
        true => Engine::isolated(copy, &options, &impatience),
        false => Engine::new(copy, &options),
    };
    let engine = match on_copy(call, module, compile) {
        Ok(engine) => Arc::new(engine),
        Err(error) => return Ok(Err(error.into_refusal()?.into_parts())),
    };
    Ok(Ok(ResourceArc::new(Slot(Mutex::new(Some(engine))))))
}

fn impatience(call: &Call) -> impl Fn() -> Option<String> + use<> {
    let ticket = call.ticket.clone();
    move || Some(ticket.as_ref()?.cancellation()?.to_string())
}

fn module_export(
    call: &mut Call,
    Module(module): Module,
    object: bool,
    opt_level: u32,
) -> Result<Bytes<Vec<u8>>> {
    let format = if object {
        Format::Object
    } else {
        Format::LlvmIr
    };
    on_copy(call, module, |copy| {
        execution::export(copy, format, opt_level)
    })
    .map(Bytes)
}

/// Translation to LLVM IR splits blocks and adds ops, so it gets a copy of the module.
fn on_copy<T>(
    call: &mut Call,
    module: zirium_mlir::Op,
    work: impl FnOnce(zirium_mlir::Op) -> zirium_mlir::Result<T>,
) -> Result<T> {
    static WARMED_UP: Once = Once::new();
    call.ensure_verified(module)?;
    WARMED_UP.call_once(|| {
        execution::warm_up(module.context());
        exit::protect_globals();
    });
    let result = call.read(module, || {
        let copy = module.deep_copy();
        let result = work(copy);
        zirium_mlir::Node::free_all(&[copy.into()]);
        result
    })?;
    Ok(result?)
}

fn engine_destroy<'a>(_: &mut Call<'a>, handle: Term<'a>) -> Result<()> {
    let engine = slot(handle)?.0.lock().take();
    drop(engine);
    Ok(())
}

fn engine_is_isolated(_: &mut Call, engine: Arc<Engine>) -> Result<bool> {
    Ok(engine.is_isolated())
}

fn engine_signature(
    call: &mut Call,
    engine: Arc<Engine>,
    name: &str,
) -> Result<(Vec<Parameter>, Vec<Parameter>)> {
    call.needs_worker_if(!engine.can_call(name))?;
    let signature = engine.signature(name)?.clone();
    Ok((signature.inputs, signature.results))
}

type Outcome = (Vec<Datum<'static>>, Vec<Bytes<Vec<u8>>>);

/// The bridge belongs to a context, so an engine with functions brings an empty one as its `lane`.
fn engine_call(
    call: &mut Call,
    _lane: Option<Context>,
    functions: Option<Callback>,
    engine: Arc<Engine>,
    name: &str,
    arguments: Vec<Datum<'_>>,
    timeout: Option<u64>,
) -> Result<Outcome> {
    let timeout = timeout.map(Duration::from_millis);
    let call_out = |name: &str, signature: &Signature, arguments| {
        let callback = functions
            .as_ref()
            .ok_or("it was not given")?
            .within(timeout);
        let Signature { inputs, results } = signature.clone();
        let answer = callback.call((name.to_owned(), arguments, inputs, results));
        let answer: Vec<Owned> = answer.map_err(|failure| failure.to_string())?;
        Ok(answer.into_iter().map(|it| it.0).collect())
    };
    let caller = Caller {
        call_out: &call_out,
        impatience: &impatience(call),
        timeout,
    };
    let run = || engine.call(name, arguments, caller);
    let outcome = match functions.is_some() {
        true => call.with_callbacks(run)?,
        false => run(),
    }?;
    Ok((
        outcome.results,
        outcome.read_back.into_iter().map(Bytes).collect(),
    ))
}

/// A scalar's type name, or `{element, shape}`.
impl<'a> IntoTerm<'a> for Parameter {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            Parameter::Scalar(scalar) => scalar.name.into_term(call),
            Parameter::MemRef(memref) => (memref.element.name, sizes(memref.shape)).into_term(call),
        }
    }
}

/// A scalar's bytes, or `{bytes, shape, read_back}`.
impl<'a> FromTerm<'a> for Datum<'a> {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        if term.is_binary() {
            return Ok(Datum::Scalar(call.decode::<&[u8]>(term)?.into()));
        }
        let (bytes, shape, read_back): (&[u8], _, _) = call.decode(term)?;
        let bytes = bytes.into();
        Ok(Datum::MemRef(Buffer {
            shape,
            bytes,
            read_back,
        }))
    }
}

/// A datum that outlasts its term.
struct Owned(Datum<'static>);

impl<'a> FromTerm<'a> for Owned {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        Ok(Self(match call.decode(term)? {
            Datum::Scalar(bytes) => Datum::Scalar(bytes.into_owned().into()),
            Datum::MemRef(Buffer {
                shape,
                bytes,
                read_back,
            }) => {
                let bytes = bytes.into_owned().into();
                Datum::MemRef(Buffer {
                    shape,
                    bytes,
                    read_back,
                })
            }
        }))
    }
}

/// A scalar's bytes, or `{bytes, shape}`.
impl<'a> IntoTerm<'a> for Datum<'_> {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            Datum::Scalar(bytes) => Bytes(bytes).into_term(call),
            Datum::MemRef(buffer) => (Bytes(buffer.bytes), buffer.shape).into_term(call),
        }
    }
}
