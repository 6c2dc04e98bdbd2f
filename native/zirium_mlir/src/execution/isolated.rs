//! Machine code in a process of its own, `zirium_reader`, which compiles it too.
//!
//! Its standard input is a socket. It ends when that closes, and the next call starts another.

use super::compiled::Compiled;
use super::wire::{Compilation, Request, Response, Source, Wire};
use super::{Caller, Datum, EngineOptions, Impatience, Outcome, Signature, Signatures};
use crate::ffi::process;
use crate::ir::PrintOptions;
use crate::{Context, Diagnostic, Error, Location, Node, Op, OwnedContext, Result, limits};
use parking_lot::Mutex;
use std::cell::RefCell;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{io, thread};

pub const FLAG: &str = "--engine";

/// How often a caller that waits looks at its reasons to stop.
const GLANCE: Duration = Duration::from_millis(10);
/// For the module's global destructors.
const GRACE: Duration = Duration::from_millis(200);

pub(super) struct Isolated {
    source: Source,
    process: Mutex<Option<Wire>>,
}

impl Isolated {
    pub fn new(
        module: Op,
        options: &EngineOptions,
        impatience: Impatience<'_>,
    ) -> Result<(Self, Signatures)> {
        let printing = PrintOptions {
            generic: true,
            debug_info: true,
            assume_verified: true,
            ..PrintOptions::default()
        };
        let signatures = options.signatures.iter();
        let source = Source {
            stack_bytes: limits::get().stack_bytes,
            module: Node::Op(module).print(&printing),
            opt_level: options.opt_level,
            libraries: options.libraries.clone(),
            signatures: signatures
                .map(|(name, ty)| (name.clone(), ty.to_string()))
                .collect(),
            imports: options.imports.clone(),
        };
        let started = start(&source, impatience);
        let (wire, compilation) =
            started.map_err(|it| Error::invalid(format!("cannot compile the module: {it}")))?;
        let signatures = compilation.map_err(|(summary, errors)| {
            let place = |text: &str| {
                Location::of_attribute(module.context().parse_attribute(text.as_bytes()).ok()?)
            };
            let error = |(at, message): (String, _)| {
                Diagnostic::error(place(&at).unwrap_or(module.location()), message)
            };
            Error::refused(summary, errors.into_iter().map(error).collect())
        })?;
        Ok((
            Self {
                source,
                process: Mutex::new(Some(wire)),
            },
            signatures,
        ))
    }

    /// Calls take turns. The timeout leaves out compiling anew after a fault.
    pub fn call(
        &self,
        name: &str,
        arguments: Vec<Datum<'_>>,
        caller: Caller<'_>,
    ) -> Result<Outcome> {
        let impatience_from = |since: Instant| {
            move || match caller.timeout.filter(|&it| since.elapsed() > it) {
                Some(timeout) => Some(format!(
                    "it did not return within {} ms",
                    timeout.as_millis()
                )),
                None => (caller.impatience)(),
            }
        };
        let mut since = Instant::now();
        let mut turn = loop {
            if let Some(turn) = self.process.try_lock_for(GLANCE) {
                break turn;
            }
            impatience_from(since)().map_or(Ok(()), |why| Err(Error::invalid(why)))?;
        };
        let mut wire = match turn.take() {
            Some(wire) => wire,
            None => {
                let (wire, compilation) =
                    start(&self.source, caller.impatience).map_err(Error::invalid)?;
                compilation.map_err(|(summary, _)| Error::invalid(summary))?;
                since = Instant::now();
                wire
            }
        };
        let mut request = Request::Call(name.into(), arguments);
        loop {
            let response = wire
                .send(&request)
                .and_then(|()| wire.receive(&impatience_from(since)));
            match response.map_err(Error::invalid)? {
                Response::CallOut(name, signature, arguments) => {
                    request = Request::Answer((caller.call_out)(&name, &signature, arguments));
                }
                Response::Returned(outcome) => {
                    *turn = Some(wire);
                    return outcome.map_err(Error::invalid);
                }
            }
        }
    }
}

fn start(source: &Source, impatience: Impatience<'_>) -> io::Result<(Wire, Compilation)> {
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_read_timeout(Some(GLANCE))?;
    let helper = process::helper();
    // In a group of its own it is spared a terminal's Ctrl-C. The VM takes its exit status.
    (Command::new(helper)
        .arg(FLAG)
        .stdin(OwnedFd::from(theirs))
        .process_group(0)
        .spawn())
    .map_err(|error| io::Error::other(format!("cannot run {}: {error}", helper.display())))?;
    let mut wire = Wire::new(ours);
    wire.send(source)?;
    let compilation = wire.receive(impatience)?;
    Ok((wire, compilation))
}

/// The child's side.
pub fn serve() -> io::Result<()> {
    let mut wire = Wire::new(io::stdin().as_fd().try_clone_to_owned()?.into());
    let source: Source = wire.receive(&|| None)?;
    process::report_faults();
    let builder = thread::Builder::new().stack_size(source.stack_bytes);
    builder.spawn(move || {
        _ = compile_and_serve(wire, &source);
        process::flush_c_streams();
    })?;
    process::end_with_input(GRACE)
}

fn compile_and_serve(mut wire: Wire, source: &Source) -> io::Result<()> {
    let context = OwnedContext::new(true);
    let (code, signatures) = match compile(context.get(), source) {
        Ok(compiled) => compiled,
        Err(error) => {
            let (summary, errors) = error.into_parts();
            let errors = errors
                .into_iter()
                .map(|it| (it.location.as_attribute().to_string(), it.message));
            return wire.send(&Compilation::Err((summary, errors.collect())));
        }
    };
    wire.send(&Compilation::Ok(signatures.clone()))?;

    let wire = RefCell::new(wire);
    let call_out = |name: &str, signature: &Signature, arguments| {
        let mut wire = wire.borrow_mut();
        let sent = wire.send(&Response::CallOut(
            name.into(),
            signature.clone(),
            arguments,
        ));
        match sent.and_then(|()| wire.receive(&|| None)) {
            Ok(Request::Answer(answer)) => answer,
            _ => Err("the caller has gone".into()),
        }
    };
    loop {
        let Request::Call(name, arguments) = wire.borrow_mut().receive(&|| None)? else {
            return Ok(());
        };
        let signature = signatures[&name].as_ref().expect("the caller has checked");
        let outcome = code.call((&name, signature), &arguments, &call_out);
        process::flush_c_streams();
        wire.borrow_mut()
            .send(&Response::Returned(outcome.map_err(|it| it.to_string())))?;
    }
}

fn compile(context: Context, source: &Source) -> Result<(Compiled, Signatures)> {
    // Attributes of the caller's own dialects may be left on the ops.
    context.allow_unregistered(true);
    let read =
        |(name, ty): &(String, String)| Ok((name.clone(), context.parse_type(ty.as_bytes())?));
    let options = EngineOptions {
        opt_level: source.opt_level,
        libraries: source.libraries.clone(),
        signatures: source.signatures.iter().map(read).collect::<Result<_>>()?,
        imports: source.imports.clone(),
        host: |_| None,
    };
    let (module, _) = context.read_module(&source.module, b"-")?;
    let compiled = Compiled::new(module, &options);
    Node::free_all(&[module.into()]);
    compiled
}
