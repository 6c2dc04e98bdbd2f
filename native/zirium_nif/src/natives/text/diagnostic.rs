//! `Zirium.Diagnostic`, which unlike MLIR's belongs to no context.

use crate::session::Plain;
use rustler::{NifStruct, NifUnitEnum};
use zirium_mlir::{self as mlir, Severity};
use zirium_syntax::tree::{self, Cause, Tree};

#[derive(NifUnitEnum)]
enum Level {
    Error,
    Warning,
    Note,
    Remark,
}

#[derive(Clone, Copy, NifUnitEnum)]
pub enum Kind {
    UnknownOperation,
    Mismatch,
    Syntax,
    Lowering,
    Verification,
    Symbol,
}

#[derive(NifStruct)]
#[module = "Zirium.Diagnostic"]
pub struct Diagnostic {
    severity: Level,
    kind: Kind,
    message: String,
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    notes: Vec<Diagnostic>,
}

pub type Diagnostics = Plain<Vec<Diagnostic>>;

/// A recovered operation is only a warning until something is to be lowered strictly.
pub fn in_source(
    tree: &Tree,
    file: &str,
    found: Vec<tree::Diagnostic>,
    is_strict: bool,
) -> Diagnostics {
    let convert = |found: tree::Diagnostic| {
        let position = tree.lines().position(found.span.start());
        let (kind, is_recovery) = match found.cause {
            Cause::UnknownOperation => (Kind::UnknownOperation, true),
            Cause::Mismatch => (Kind::Mismatch, true),
            Cause::Syntax => (Kind::Syntax, false),
            Cause::Lowering => (Kind::Lowering, false),
        };
        Diagnostic {
            severity: if is_recovery && !is_strict {
                Level::Warning
            } else {
                Level::Error
            },
            kind,
            message: found.message,
            file: Some(file.to_owned()),
            line: Some(position.line),
            column: Some(position.column),
            notes: Vec::new(),
        }
    };
    Plain(found.into_iter().map(convert).collect())
}

pub fn from_mlir(found: Vec<mlir::Diagnostic>, kind: Kind) -> Diagnostics {
    let convert = |found: mlir::Diagnostic| {
        let position = found.location.position();
        Diagnostic {
            severity: match found.severity {
                Severity::Error => Level::Error,
                Severity::Warning => Level::Warning,
                Severity::Note => Level::Note,
                Severity::Remark => Level::Remark,
            },
            kind,
            message: found.message,
            file: position.map(|it| it.0.text().into_owned()),
            line: position.map(|it| it.1 as usize),
            column: position.map(|it| it.2 as usize),
            notes: from_mlir(found.notes, kind).0,
        }
    };
    Plain(found.into_iter().map(convert).collect())
}
