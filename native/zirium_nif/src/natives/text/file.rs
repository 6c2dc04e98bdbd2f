//! A parsed file stays here. Elixir gets terms only for the parts that it asks for.

use super::diagnostic::{Diagnostics, in_source};
use super::registry::Compiled;
use crate::session::{Bytes, Call, IntoTerm, Plain};
use crate::terms::Result;
use rustc_hash::FxHashMap;
use rustler::{NifException, NifUnitEnum, Resource, ResourceArc, Term};
use zirium_mlir::{limits, refuse};
use zirium_syntax::tree::{Edit, EditError, LimitError, Limits, Syntax, Tree};

natives!(job: [file_parse / 5, file_operations / 1, file_diagnostics / 1, file_lexical_errors / 1, file_format / 2, file_edit / 2]);

pub struct File {
    pub tree: Tree,
    /// The name in its locations.
    pub name: String,
}

#[rustler::resource_impl]
impl Resource for File {}

#[derive(NifUnitEnum)]
enum Limit {
    MaxBytes,
    MaxDepth,
}

#[derive(NifException)]
#[module = "Zirium.LimitError"]
struct Exceeded {
    limit: Limit,
    message: String,
}

type Parsed<T> = std::result::Result<T, Plain<Exceeded>>;

fn exceeded(error: LimitError) -> Plain<Exceeded> {
    Plain(Exceeded {
        message: error.to_string(),
        limit: match error {
            LimitError::Bytes { .. } => Limit::MaxBytes,
            LimitError::Depth { .. } => Limit::MaxDepth,
        },
    })
}

fn file_parse(
    _: &mut Call,
    source: &[u8],
    name: String,
    Compiled(registry): Compiled,
    max_bytes: usize,
    max_depth: Option<usize>,
) -> Result<Parsed<ResourceArc<File>>> {
    let limits = Limits {
        max_bytes,
        max_depth: max_depth.unwrap_or(limits::get().nesting),
    };
    let tree = Tree::parse(source, &registry, limits).map_err(exceeded);
    Ok(tree.map(|tree| ResourceArc::new(File { tree, name })))
}

/// `{name, {start, end}, {line, column}, recovered?, [{{start, end}, children}]}` for each
/// operation, last first.
fn file_operations<'a>(call: &mut Call<'a>, file: ResourceArc<File>) -> Result<Vec<Term<'a>>> {
    let tree = &file.tree;
    let mut names = FxHashMap::default();
    let rows = tree.operations().iter().rev().map(|operation| {
        let name = names.entry(tree.name(operation));
        let name = *name.or_insert_with_key(|name| name.as_ref().into_term(call));
        let regions = operation.regions().map(|index| {
            let span = tree.regions()[index].span;
            ((span.start(), span.end()), tree.children(index).count())
        });
        let (span, position) = (
            operation.span,
            tree.lines().position(operation.name.start()),
        );
        let is_recovered = operation.syntax == Syntax::Recovered;
        let (range, position) = ((span.start(), span.end()), (position.line, position.column));
        (
            name,
            range,
            position,
            is_recovered,
            regions.collect::<Vec<_>>(),
        )
            .into_term(call)
    });
    Ok(rows.collect())
}

fn file_diagnostics(_: &mut Call, file: ResourceArc<File>) -> Result<Diagnostics> {
    Ok(in_source(
        &file.tree,
        &file.name,
        file.tree.diagnostics(),
        false,
    ))
}

fn file_lexical_errors(_: &mut Call, file: ResourceArc<File>) -> Result<Diagnostics> {
    let found = file.tree.lexical_error().into_iter().collect();
    Ok(in_source(&file.tree, &file.name, found, false))
}

fn file_format(_: &mut Call, file: ResourceArc<File>, indent: usize) -> Result<Bytes<Vec<u8>>> {
    Ok(Bytes(zirium_syntax::print::format(&file.tree, indent)))
}

/// The edited file, with its bytes.
fn file_edit<'a>(
    call: &mut Call<'a>,
    file: ResourceArc<File>,
    edits: Vec<(usize, usize, &[u8])>,
) -> Result<Parsed<(ResourceArc<File>, Term<'a>)>> {
    let edit = |(start, end, replacement)| Edit {
        range: start..end,
        replacement,
    };
    match file
        .tree
        .apply_edits(&edits.into_iter().map(edit).collect::<Vec<_>>())
    {
        Ok(tree) => {
            let (bytes, name) = (
                Bytes(tree.source().bytes()).into_term(call),
                file.name.clone(),
            );
            Ok(Ok((ResourceArc::new(File { tree, name }), bytes)))
        }
        Err(EditError::Limit(error)) => Ok(Err(exceeded(error))),
        Err(error) => refuse!("{error}"),
    }
}
