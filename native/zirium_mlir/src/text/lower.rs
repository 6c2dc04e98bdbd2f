//! Hands lowered text to MLIR's parser.

use crate::{Context, Error, Location, Node, Op, OpName, Severity};
use std::borrow::Cow;
use zirium_syntax::data::{renamed_resources, without_resources};
use zirium_syntax::lower::{self, Mode, Outcome, Rejection};
use zirium_syntax::text::Position;
use zirium_syntax::tree::Tree;

/// The caller owns the module, which is not verified.
pub type Lowered = Outcome<Op>;

/// `file` is the name in the module's locations. If the file needs unregistered dialects, the
/// context allows them from then on.
pub fn lower(context: Context, tree: &Tree, file: &str, mode: Mode) -> Lowered {
    lower_as(context, tree, file, mode, |text| text.into())
}

/// `prepare` has the last word on the text that MLIR gets.
pub(super) fn lower_as(
    context: Context,
    tree: &Tree,
    file: &str,
    mode: Mode,
    prepare: fn(&str) -> Cow<str>,
) -> Lowered {
    let allowed = context.allows_unregistered();
    let outcome = lower::lower(tree, file, mode, |text| {
        let text = prepare(text);
        allow_unregistered_in_time(context, &text);
        let parse = || context.parse_module(text.as_bytes(), file.as_bytes());
        let parsed = parse().or_else(|error| {
            if context.allows_unregistered() {
                return Err(error);
            }
            context.allow_unregistered(true);
            parse()
        });
        parsed.map_err(|error| rejection(context, error))
    });
    match outcome.module {
        Some(module) if context.allows_unregistered() => {
            open_symbol_scopes(module, &mut Vec::new())
        }
        Some(_) => {}
        None => context.allow_unregistered(allowed),
    }
    outcome
}

/// A parse that fails still takes the names of its resources, and the next would rename them. So
/// text that has any is tried under another name first.
fn allow_unregistered_in_time(context: Context, text: &str) {
    if !context.allows_unregistered()
        && let Cow::Owned(trial) = renamed_resources(text, |_| "zirium.trial".into())
    {
        match context.parse_with_warnings(without_resources(&trial).as_bytes(), b"trial") {
            Ok((module, _)) => Node::free_all(&[module.into()]),
            Err(_) => context.allow_unregistered(true),
        }
    }
}

/// MLIR looks no symbol up through an op of an unknown dialect that has one region, since that
/// might be a symbol table, so a call inside it would not verify. Where that matters, the dialect
/// is loaded as one that takes any op, type and attribute.
pub(super) fn open_symbol_scopes(op: Op, unknown: &mut Vec<OpName>) {
    let (name, depth) = (op.name(), unknown.len());
    if name.is_registered() && depth > 0 && op.attributes().iter().any(|it| it.value.is_symbol()) {
        for dialect in unknown.drain(..).map(OpName::dialect) {
            if !dialect.is_empty() {
                op.context().load_opaque_dialect(&dialect);
            }
        }
    } else if op.region_count() == 1 && !name.is_registered() {
        unknown.push(name);
    }
    op.children().for_each(|it| open_symbol_scopes(it, unknown));
    unknown.truncate(depth);
}

fn rejection(context: Context, error: Error) -> Rejection {
    let summary = error.to_string();
    let mut diagnostics = error
        .into_diagnostics(Location::unknown(context))
        .into_iter();
    let Some(first) = diagnostics.find(|it| it.severity == Severity::Error) else {
        return Rejection {
            position: None,
            message: summary,
            notes: Vec::new(),
            repeats: Vec::new(),
        };
    };
    let position = |location: Location| {
        let (_, line, column) = location.position()?;
        let (line, column) = (line as usize, column as usize);
        Some(Position { line, column })
    };
    let repeats = diagnostics.filter(|it| it.message == first.message);
    Rejection {
        position: position(first.location),
        repeats: repeats.filter_map(|it| position(it.location)).collect(),
        message: first.message,
        notes: first.notes.into_iter().map(|note| note.message).collect(),
    }
}
