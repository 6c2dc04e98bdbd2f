//! A module together with the file that it was lowered from.

use super::diagnostic::{Diagnostics, Kind, from_mlir, in_source};
use super::file::File;
use crate::natives::checked;
use crate::session::{Bytes, Call, IntoTerm, Module, Plain};
use crate::terms::Result;
use rustler::{NifException, ResourceArc, Term};
use zirium_mlir::{Context, Diagnostic, Node, Op, text};
use zirium_syntax::lower::Mode;
use zirium_syntax::query::{self, Answer, Query, Subject};
use zirium_syntax::symbols::Symbols;

natives!(job: [
    document_lower / 3,
    document_verify / 1,
    document_canonical / 2,
    document_custom / 3,
    document_preserving / 3,
    document_lookup_symbol / 2,
    document_unresolved_calls / 2,
    document_dominates / 3,
    document_query / 4,
    query_check / 1,
    file_query / 2,
]);

type Source = ResourceArc<File>;
type Text = Result<Bytes<Vec<u8>>>;

fn mode(is_strict: bool) -> Mode {
    if is_strict {
        Mode::Strict
    } else {
        Mode::BestEffort
    }
}

fn document_lower(
    call: &mut Call,
    context: Context,
    file: Source,
    is_strict: bool,
) -> Result<(Option<Module>, Diagnostics)> {
    let lowered =
        call.with_callbacks(|| text::lower(context, &file.tree, &file.name, mode(is_strict)))?;
    if let Some(module) = lowered.module {
        call.adopt(module);
    }
    let diagnostics = in_source(&file.tree, &file.name, lowered.diagnostics, is_strict);
    Ok((lowered.module.map(Module), diagnostics))
}

fn document_verify(call: &mut Call, Module(module): Module) -> Result<(bool, Diagnostics)> {
    let verdict = checked(call.verify(module), module.location())?;
    let is_valid = verdict.is_ok();
    let (Ok(found) | Err(found)) = verdict;
    Ok((is_valid, from_mlir(found, Kind::Verification)))
}

fn document_canonical(call: &mut Call, Module(module): Module, with_locations: bool) -> Text {
    // Verifying adds attributes to some ops, and the text must not depend on whether it has been done.
    call.verifies(module)?;
    call.read(module, || Bytes(text::canonical(module, with_locations)))
}

fn document_custom(
    call: &mut Call,
    Module(module): Module,
    file: Source,
    with_locations: bool,
) -> Text {
    let verifies = call.verifies(module)?;
    Ok(Bytes(call.read(module, || {
        text::custom(module, verifies, &file.tree, with_locations)
    })??))
}

fn document_preserving(
    call: &mut Call,
    Module(module): Module,
    file: Source,
    is_strict: bool,
) -> Text {
    let verifies = call.verifies(module)?;
    let print = || text::preserving(module, verifies, &file.tree, &file.name, mode(is_strict));
    Ok(Bytes(call.read(module, print)??))
}

fn document_lookup_symbol(call: &mut Call, from: Op, reference: &str) -> Result<Option<Op>> {
    let memo = &mut call.session().memo;
    Ok(text::lookup_symbol(memo, from, &Symbols::path(reference)))
}

/// The ops in the order that the generic text has them.
fn walked(module: Op) -> Vec<Op> {
    let mut ops = Vec::new();
    module.walk(|op| ops.push(op));
    ops
}

fn document_unresolved_calls(
    call: &mut Call,
    Module(module): Module,
    file: Source,
) -> Result<Diagnostics> {
    let generic = call.read(module, || text::generic_tree(module, &file.tree))??;
    let (ops, unresolved) = (walked(module), Symbols::new(&generic).unresolved_calls());
    let report = |(index, callee): (usize, String)| {
        let op = ops.get(index)?;
        let message = format!("'{}' calls {callee}, which is not defined", op.name());
        Some(Diagnostic::error(op.location(), message))
    };
    Ok(from_mlir(
        unresolved.into_iter().filter_map(report).collect(),
        Kind::Symbol,
    ))
}

fn document_dominates(
    call: &mut Call,
    Module(module): Module,
    first: Node,
    second: Op,
) -> Result<bool> {
    Ok(text::dominates(
        &mut call.session().memo,
        module,
        first,
        second,
    )?)
}

#[derive(NifException)]
#[module = "Zirium.QueryError"]
struct Refusal {
    message: String,
    line: usize,
    column: usize,
}

type Queried<T> = std::result::Result<T, Plain<Refusal>>;

fn refusal(error: query::Error) -> Plain<Refusal> {
    Plain(Refusal {
        message: error.to_string(),
        line: error.line,
        column: error.column,
    })
}

/// Says whether the query is structural.
fn query_check(_: &mut Call, query: &[u8]) -> Result<Queried<bool>> {
    Ok(Query::parse(query)
        .map(|it| it.is_structural())
        .map_err(refusal))
}

/// The answer to a structural query, as a terminal shows it.
fn file_query(_: &mut Call, file: Source, query: &[u8]) -> Result<Queried<String>> {
    let subject = Subject::written(&file.tree);
    let answer = Query::parse(query).and_then(|query| subject.run(&query));
    Ok(answer.map(|it| subject.render(&it)).map_err(refusal))
}

/// `as_text` gives the answer as a terminal shows it.
fn document_query<'a>(
    call: &mut Call<'a>,
    Module(module): Module,
    file: Source,
    query: &[u8],
    as_text: bool,
) -> Result<Queried<Term<'a>>> {
    let query = match Query::parse(query) {
        Ok(query) => query,
        Err(error) => return Ok(Err(refusal(error))),
    };
    let generic = call.read(module, || text::generic_tree(module, &file.tree))??;
    let subject = Subject::new(&file.tree, &generic);
    Ok(subject
        .run(&query)
        .map_err(refusal)
        .map(|answer| match answer {
            _ if as_text => subject.render(&answer).into_term(call),
            Answer::Operations(indices) => {
                let ops = walked(module);
                let selected = indices
                    .into_iter()
                    .filter_map(|index| ops.get(index).copied());
                selected.collect::<Vec<_>>().into_term(call)
            }
            Answer::Names(names) => names.into_term(call),
            Answer::Tally(counts) => counts.into_term(call),
            Answer::Count(count) => count.into_term(call),
            Answer::Json(json) => json.into_term(call),
        }))
}
