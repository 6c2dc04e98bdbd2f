//! Rewrites generic operations in their registered syntax. Each header is read back first, and
//! the operation stays generic unless that gives the same parts.

use crate::data::{Replacement, replace};
use crate::format::{Grammar, Parts, Role, Site};
use crate::text::{Boundary, Cursor, Kind, Span, next_token, sole_token};
use crate::tree::{ItemKind, Operation, Syntax, Tree};

/// `tree` holds text that MLIR printed.
pub fn custom(tree: &Tree) -> String {
    let mut replacements = Vec::new();
    let mut index = 0;
    while let Some(operation) = tree.operations().get(index) {
        let has_own_regions = rewrite(tree, operation, &mut replacements).unwrap_or(true);
        index = if has_own_regions {
            index + 1
        } else {
            operation.subtree_end()
        };
    }
    replace(tree.text(), replacements)
}

/// Says whether the custom form shows the operation's regions.
fn rewrite(tree: &Tree, operation: &Operation, out: &mut Vec<Replacement>) -> Option<bool> {
    if operation.syntax != Syntax::Generic {
        return None;
    }
    let (name, registry) = (tree.name(operation), tree.registry());
    let grammar = registry.entry(registry.find(&name)?).grammar.as_ref()?;
    let parts = tree
        .parts(operation)
        .filter(|_| sole_token(&name) == Some(Kind::Word))?;
    let (header, regions) = grammar.formats.iter().find_map(|format| {
        let header = format.header(&parts, &|| tree.statements(operation.regions().next()?))?;
        let regions = read_back(tree, operation, grammar, &header, &parts)?;
        Some((header, regions))
    })?;

    let (mut text, mut copied) = (name.into_owned(), 0);
    let mut start = operation.name.start();
    for (&(placeholder, binds_arguments), body) in regions.iter().zip(&parts.regions) {
        text.push_str(&header[copied..=placeholder.start()]);
        let label = tree.entry_label(body.span).filter(|_| binds_arguments);
        let end = label.map_or(body.span.start() + 1, Span::end);
        out.push((Span::new(start, end), std::mem::take(&mut text)));
        (start, copied) = (body.span.end(), placeholder.end());
    }
    let end = tree.text()[..operation.location().start()].trim_end().len();
    out.push((Span::new(start, end), text + &header[copied..]));
    Some(!regions.is_empty())
}

/// Where the header has its regions, each with whether it names that region's arguments.
fn read_back(
    tree: &Tree,
    operation: &Operation,
    grammar: &Grammar,
    header: &str,
    generic: &Parts,
) -> Option<Vec<(Span, bool)>> {
    let is_operand = |name| generic.operands.iter().any(|operand| operand.text == name);
    let site = Site {
        read_custom: None,
        boundary: Boundary {
            start: Some(0),
            is_registered: &|name| tree.registry().find(name).is_some(),
        },
        results: tree.result_count(operation),
        wants_attributes: true,
        is_binding: &|at| !is_operand(&header[next_token(header, at).span.range()]),
    };
    let (mut cursor, mut captures) = (Cursor::new(header), Vec::new());
    let format = grammar.read(&mut cursor, &site, &mut captures).ok()?;
    let parts = Parts::captured(grammar, format, &captures, site.results, 0).ok()?;
    if !cursor.at_end() || !parts.restates(generic) {
        return None;
    }
    let mut regions = Vec::new();
    let shown = captures
        .iter()
        .filter(|it| matches!(it.role, Role::Region(_)));
    for ((capture, ours), theirs) in shown.zip(&parts.regions).zip(&generic.regions) {
        let binds_arguments = !ours.arguments.is_empty();
        // Without its label, an empty first block would merge with the next.
        let label = tree.entry_label(theirs.span).filter(|_| binds_arguments);
        if label.is_some_and(|span| next_token(tree.text(), span.end()).kind == Kind::Block) {
            return None;
        }
        regions.push((capture.span(), binds_arguments));
    }
    Some(regions)
}

/// Few headers have room for the locations of block arguments, so they keep operations generic.
pub fn without_argument_locations(tree: &Tree) -> String {
    let mut replacements = Vec::new();
    for label in tree.items.iter().filter(|it| it.kind == ItemKind::Label) {
        let mut cursor = Cursor::within(&tree.text()[..label.span.end()], label.span.start(), None);
        while !cursor.at_end() {
            let start = cursor.last_end;
            match cursor.location() {
                Some(_) => replacements.push((Span::new(start, cursor.last_end), String::new())),
                None => _ = cursor.atom(),
            }
        }
    }
    replace(tree.text(), replacements)
}
