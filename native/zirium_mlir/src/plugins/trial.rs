//! Loads a plugin in a process of its own first. A fault in its initializers would leave the
//! system's loader locked for good, and one in its callback the registry of passes.

use super::{Kind, Reason, Refusal, Result, explain_fatal};
use crate::ffi::{passes, process};
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

/// The first argument of `zirium_reader` that asks for a trial.
pub const FLAG: &str = "--try-plugins";
/// The VM takes every child's exit status, so the child says this.
const SURVIVED: &str = "zirium: the plugins were loaded";
const SECONDS: u64 = 60;

/// Fails if loading these in order ends the process. Any other refusal is left to the real load.
pub(super) fn run<'a>(plugins: impl Iterator<Item = (&'a Path, Kind)>) -> Result<()> {
    let mut command = Command::new(process::helper());
    command.arg(FLAG).stdin(Stdio::null());
    for (path, kind) in plugins {
        command.arg(kind.entry()).arg(path);
    }
    let output = everything_said(command).map_err(|error| {
        let helper = process::helper().display();
        Refusal(
            Reason::NotAPlugin,
            format!("cannot run {helper}, which tries plugins: {error}"),
        )
    })?;
    let output = String::from_utf8_lossy(&output);
    if output.contains(SURVIVED) {
        return Ok(());
    }
    Err(
        match output
            .lines()
            .find_map(|it| it.strip_prefix("LLVM ERROR: "))
        {
            Some(fatal) => explain_fatal(fatal.into()),
            None => {
                let text = format!("it crashed while it was being loaded\n{output}");
                Refusal(Reason::NotAPlugin, text.trim_end().into())
            }
        },
    )
}

fn everything_said(mut command: Command) -> io::Result<Vec<u8>> {
    let (mut reader, writer) = io::pipe()?;
    let mut child = command.stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // It holds our copies of the pipe's end.
    drop(command);
    let mut output = Vec::new();
    let read = io::copy(&mut reader, &mut output);
    _ = child.wait();
    read.map(|_| output)
}

/// The child's side. The arguments follow [`FLAG`].
pub fn serve(arguments: &[OsString]) -> io::Result<()> {
    process::confine(SECONDS, u64::MAX)?;
    passes::register_upstream();
    for [entry, path] in arguments.as_chunks().0 {
        let kind = if entry == Kind::Pass.entry() {
            Kind::Pass
        } else {
            Kind::Dialect
        };
        _ = super::open_untried(path.as_ref(), kind);
    }
    writeln!(io::stdout(), "{SURVIVED}")
}
