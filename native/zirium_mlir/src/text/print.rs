//! A module as text that the registry of its source can read again.

use super::lower::{lower, open_symbol_scopes};
use crate::ir::PrintOptions;
use crate::{Error, Node, Op, Result};
use zirium_syntax::lower::Mode;
use zirium_syntax::print;
use zirium_syntax::text::quote;
use zirium_syntax::tree::Tree;

/// A module that lasts for one call.
struct Scratch(Op);

impl Drop for Scratch {
    fn drop(&mut self) {
        Node::free_all(&[self.0.into()]);
    }
}

impl Scratch {
    fn lower(like: Op, tree: &Tree, file: &str, mode: Mode) -> Option<Self> {
        lower(like.context(), tree, file, mode).module.map(Self)
    }
}

/// Unless `options` ask for the generic form, the module must have verified.
fn printed(module: Op, options: PrintOptions) -> Vec<u8> {
    let options = PrintOptions {
        assume_verified: true,
        ..options
    };
    let mut text = Node::Op(module).print(&options);
    text.truncate(text.trim_ascii_end().len());
    text.push(b'\n');
    text
}

fn reparse(source: &Tree, text: impl Into<Vec<u8>>) -> Result<Tree> {
    (source.parse_printed(text)).map_err(Error::invalid)
}

pub fn canonical(module: Op, with_locations: bool) -> Vec<u8> {
    let options = PrintOptions {
        generic: true,
        debug_info: with_locations,
        ..PrintOptions::default()
    };
    printed(module, options)
}

/// The module's generic form without aliases. Its operations are in the order of a walk.
pub fn generic_tree(module: Op, source: &Tree) -> Result<Tree> {
    let options = PrintOptions {
        generic: true,
        local_scope: true,
        ..PrintOptions::default()
    };
    reparse(source, printed(module, options))
}

/// MLIR's own printers trust their ops, so they are used only if the module `verifies`.
pub fn custom(module: Op, verifies: bool, source: &Tree, with_locations: bool) -> Result<Vec<u8>> {
    let options = PrintOptions {
        generic: !verifies,
        debug_info: with_locations,
        ..PrintOptions::default()
    };
    Ok(print::custom(&readable_tree(module, source, options)?).into_bytes())
}

/// The module with MLIR's custom syntax only where the registry can read it.
fn readable_tree(module: Op, source: &Tree, options: PrintOptions) -> Result<Tree> {
    let mut is_readable = true;
    module.walk(|op| {
        let name = op.name();
        is_readable &= !name.is_registered() || source.registry().is_native(&name.text());
    });
    let text = if is_readable || options.generic {
        printed(module, options)
    } else {
        print_masked(module, source, options)?
    };
    reparse(source, text)
}

/// Prints in generic form the ops that MLIR knows and the registry does not leave to it.
fn print_masked(module: Op, source: &Tree, options: PrintOptions) -> Result<Vec<u8>> {
    let context = module.context();
    let generic = reparse(source, canonical(module, true))?;
    let allowed = context.allows_unregistered();
    context.allow_unregistered(true);
    // MLIR takes a masked module for any other op, and would wrap it in another.
    let masked = context.parse_with_warnings(print::mask(&generic).as_bytes(), b"masked");
    let text = masked
        .map(|(module, _repeated)| Scratch(module))
        .map(|masked| {
            let is_wrapped = !source.registry().is_native("builtin.module");
            let inner = masked.0.children().next().filter(|_| is_wrapped);
            let top = inner.map(|op| {
                op.unlink();
                Scratch(op)
            });
            let top = top.as_ref().unwrap_or(&masked).0;
            open_symbol_scopes(top, &mut Vec::new());
            let generic = top.verify().is_err();
            printed(top, PrintOptions { generic, ..options })
        });
    context.allow_unregistered(allowed);
    match text {
        Ok(text) => Ok(print::unmask(&reparse(source, text)?).into_bytes()),
        Err(_) => Ok(canonical(module, options.debug_info)),
    }
}

/// The source, with only what has changed printed anew. Where that would not read back as the
/// module, it is all printed anew.
pub fn preserving(
    module: Op,
    verifies: bool,
    source: &Tree,
    file: &str,
    mode: Mode,
) -> Result<Vec<u8>> {
    let wanted = canonical(module, false);
    let merge = || {
        let original = Scratch::lower(module, source, file, mode)?;
        if canonical(original.0, false) == wanted {
            return Some(source.source().bytes().to_vec());
        }
        let options = PrintOptions {
            generic: !verifies || original.0.verify().is_err(),
            debug_info: true,
            local_scope: true,
            ..PrintOptions::default()
        };
        let tree = |module| {
            let located = readable_tree(module, source, options).ok()?;
            let plain = reparse(source, print::without_argument_locations(&located)).ok()?;
            reparse(source, print::custom(&plain)).ok()
        };
        let merged = print::preserve(source, &tree(original.0)?, &tree(module)?, &quote(file));
        let again = Scratch::lower(module, &reparse(source, merged.clone()).ok()?, file, mode)?;
        (canonical(again.0, false) == wanted).then_some(merged)
    };
    merge().map_or_else(|| custom(module, verifies, source, false), Ok)
}
