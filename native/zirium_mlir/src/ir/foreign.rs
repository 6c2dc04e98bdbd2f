//! Bytecode that has no checksum of ours. MLIR's reader trusts the counts and indices in a file,
//! so it runs in a process of its own, `zirium_reader`, and only text comes back.
//!
//! The answer is a tag, a length and that many bytes. The VM takes every child's exit status, so a
//! crash is told by an answer that is cut short.

use super::PrintOptions;
pub use crate::ffi::process::set_helper as set_reader;

use crate::ffi::process;
use crate::limits::{self, Limits};
use crate::plugins::{self, Active, Kind};
use crate::{Context, Diagnostic, Error, Location, Node, OwnedContext, Result};
use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Stdio};

use std::thread;

const TEXT: u8 = b'T';
/// Messages, with a NUL between two.
const ERRORS: u8 = b'E';
const HEADER_BYTES: usize = 1 + size_of::<u64>();

/// The reader gets this much, and more for a larger input.
const LEAST_SECONDS: u64 = 10;
const LEAST_MEMORY: u64 = 1 << 30;
const BYTES_PER_SECOND: u64 = 1 << 18;
const MEMORY_PER_BYTE: u64 = 256;

/// The generic text, with locations, of what `context` would read from `bytecode`.
pub(super) fn to_text(context: Context, bytecode: &[u8], name: &[u8]) -> Result<Vec<u8>> {
    let reader = process::helper();
    let mut answer = ask(reader, context, bytecode, name).map_err(|error| {
        let reader = reader.display();
        Error::invalid(format_args!(
            "cannot run {reader}, which reads bytecode: {error}"
        ))
    })?;
    let limit = limits::get().input_bytes;
    let messages = match answer.split_first_chunk::<HEADER_BYTES>() {
        Some((&[TEXT, length @ ..], text)) if u64::from_le_bytes(length) == text.len() as u64 => {
            answer.drain(..HEADER_BYTES);
            return Ok(answer);
        }
        Some((&[TEXT, length @ ..], _)) if u64::from_le_bytes(length) > limit as u64 => {
            format!("as text the bytecode has more than {limit} bytes (`max_input_bytes`)")
        }
        Some((&[ERRORS, ..], messages)) => String::from_utf8_lossy(messages).into_owned(),
        _ => "the bytecode is damaged: MLIR's reader crashed, or ran out of time or memory".into(),
    };
    let place = Location::file(context, name, 0, 0);
    let errors = messages.split('\0').map(|it| Diagnostic::error(place, it));
    Err(Error::refused("fail to parse module", errors.collect()))
}

fn ask(reader: &Path, context: Context, bytecode: &[u8], name: &[u8]) -> io::Result<Vec<u8>> {
    let limits = limits::get();
    let name = name.split(|&byte| byte == 0).next().unwrap_or_default();
    let mut command = Command::new(reader);
    command.args([limits.stack_bytes, limits.input_bytes, limits.nesting].map(|it| it.to_string()));
    command.arg(OsStr::from_bytes(name));
    for (path, is_active) in plugins::dialect_files(context) {
        command.arg(is_active.to_string()).arg(path);
    }
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()?;

    // It reads all of its input before it answers, unless it has died.
    _ = child.stdin.take().map(|mut it| it.write_all(bytecode));
    let (mut answer, most) = (Vec::new(), (HEADER_BYTES + limits.input_bytes) as u64);
    let read = child
        .stdout
        .take()
        .map(|it| it.take(most).read_to_end(&mut answer));
    _ = child.wait();
    read.transpose().map(|_| answer)
}

/// The child's side.
pub fn serve(arguments: &[OsString]) -> io::Result<()> {
    let misused = || io::Error::other("this program is run by Zirium");
    let [stack, input, nesting, name, plugins @ ..] = arguments else {
        return Err(misused());
    };
    let number = |it: &OsString| it.to_str()?.parse().ok();
    let [Some(stack_bytes), Some(input_bytes), Some(nesting)] = [stack, input, nesting].map(number)
    else {
        return Err(misused());
    };
    limits::configure(Limits {
        stack_bytes,
        input_bytes,
        nesting,
        ..Limits::default()
    });

    let mut bytecode = Vec::new();
    io::stdin().read_to_end(&mut bytecode)?;
    let size = bytecode.len() as u64;
    let memory = LEAST_MEMORY + stack_bytes as u64 + size * MEMORY_PER_BYTE;
    process::confine(LEAST_SECONDS + size / BYTES_PER_SECOND, memory)?;

    let work = || answer(&bytecode, name.as_bytes(), plugins);
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(stack_bytes);
        let reading = builder.spawn_scoped(scope, work)?;
        reading.join().map_err(|_| io::Error::other("a panic"))?
    })
}

fn answer(bytecode: &[u8], name: &[u8], plugins: &[OsString]) -> io::Result<()> {
    // Nothing is freed, since the IR may be damaged and the process is about to end.
    let context = Box::leak(Box::new(OwnedContext::new(true))).get();
    context.allow_unregistered(true);
    let mut active = Active::default();
    for [is_active, path] in plugins.as_chunks().0 {
        // Without a plugin its dialect is read as an unknown one.
        if let Ok(plugin) = plugins::open_untried(path.as_ref(), Kind::Dialect)
            && is_active == "true"
        {
            _ = active.add(context, plugin);
        }
    }

    let options = PrintOptions {
        generic: true,
        debug_info: true,
        assume_verified: true,
        ..PrintOptions::default()
    };
    let (tag, bytes) = match context.read_module(bytecode, name) {
        Ok((module, _)) => (TEXT, Node::Op(module).print(&options)),
        Err(error) => {
            let errors = error.into_diagnostics(Location::unknown(context));
            let messages: Vec<_> = errors
                .iter()
                .map(|it| it.message.replace('\0', ""))
                .collect();
            (ERRORS, messages.join("\0").into_bytes())
        }
    };
    let mut output = io::stdout().lock();
    output.write_all(&[tag])?;
    output.write_all(&(bytes.len() as u64).to_le_bytes())?;
    output.write_all(&bytes)?;
    output.flush()
}
