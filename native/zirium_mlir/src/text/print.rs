//! A module as text that the registry of its source reads back as the same IR.

use super::lower::open_symbol_scopes;
use super::reread::{GENERIC, Outline, Reread, Scratch, printed, without_suffixes};
use crate::ffi::Printer;
use crate::ir::PrintOptions;
use crate::{Error, Node, Op, Result};
use std::cell::LazyCell;
use zirium_syntax::data::{SourceNames, with_listed_booleans, without_resources};
use zirium_syntax::lower::Mode;
use zirium_syntax::print::{self, Merged, Splice};
use zirium_syntax::text::quote;
use zirium_syntax::tree::Tree;

fn reparse(source: &Tree, text: impl Into<Vec<u8>>) -> Result<Tree> {
    (source.parse_printed(text)).map_err(Error::invalid)
}

pub fn canonical(module: Op, with_locations: bool) -> Vec<u8> {
    let text = printed(
        module,
        PrintOptions {
            debug_info: with_locations,
            ..GENERIC
        },
    );
    String::from_utf8(text).map_or_else(|it| it.into_bytes(), |it| with_listed_booleans(it).into())
}

/// The module's generic form without aliases. Its operations are in the order of a walk.
pub fn generic_tree(module: Op, source: &Tree) -> Result<Tree> {
    reparse(
        source,
        printed(
            module,
            PrintOptions {
                local_scope: true,
                ..GENERIC
            },
        ),
    )
}

/// MLIR's own printers trust their ops, so they are used only if the module `verifies`.
pub fn custom(module: Op, verifies: bool, source: &Tree, with_locations: bool) -> Result<Vec<u8>> {
    let options = PrintOptions {
        generic: !verifies,
        debug_info: with_locations,
        ..GENERIC
    };
    let outline = Outline::of(module);
    let form = Form {
        source,
        options,
        finish: |tree| Ok(print::custom(tree)),
    };
    let text = form.write(module, Some(&outline))?;
    let text = without_resources(&text).trim_end().to_owned() + outline.resources();
    Ok(with_listed_booleans(text).into_bytes())
}

/// A way to print with MLIR's custom syntax only where the registry can read it.
struct Form<'a> {
    source: &'a Tree,
    options: PrintOptions,
    /// Makes the result of what MLIR printed.
    finish: fn(&Tree) -> Result<String>,
}

impl Form<'_> {
    /// With the module's outline, ops whose custom form reads back as something else stay generic.
    fn write(&self, module: Op, outline: Option<&Outline>) -> Result<String> {
        let mut is_readable = true;
        module.walk(|op| {
            let name = op.name();
            is_readable &= !name.is_registered() || self.source.registry().is_native(&name.text());
        });
        let finish = |text: Vec<u8>| (self.finish)(&reparse(self.source, text)?);
        if is_readable || self.options.generic {
            return self.faithful(module, self.options, outline, finish);
        }
        let unmask = |text| {
            let text = print::unmask(&reparse(self.source, text)?);
            finish(without_suffixes(&text).into())
        };
        let print = || match self.masked(module) {
            Some(masked) => {
                let generic = masked.0.verify().is_err();
                self.faithful(
                    masked.0,
                    PrintOptions {
                        generic,
                        ..self.options
                    },
                    outline,
                    unmask,
                )
            }
            None => finish(printed(
                module,
                PrintOptions {
                    generic: true,
                    ..self.options
                },
            )),
        };
        module.context().allowing_unregistered(print)
    }

    /// A copy in which MLIR does not know the ops that the registry does not leave to it.
    fn masked(&self, module: Op) -> Option<Scratch> {
        let generic = printed(
            module,
            PrintOptions {
                debug_info: true,
                ..GENERIC
            },
        );
        let text = print::mask(&reparse(self.source, generic).ok()?);
        let parsed =
            (module.context()).parse_with_warnings(without_resources(&text).as_bytes(), b"masked");
        let parsed = Scratch(parsed.ok()?.0);
        // MLIR takes a masked module for any other op, and wraps it in another.
        let is_wrapped = !self.source.registry().is_native("builtin.module");
        let inner = parsed.0.children().next().filter(|_| is_wrapped);
        let top = inner.inspect(|op| op.unlink()).map_or(parsed, Scratch);
        open_symbol_scopes(top.0, &mut Vec::new());
        Some(top)
    }

    fn faithful(
        &self,
        top: Op,
        options: PrintOptions,
        outline: Option<&Outline>,
        finish: impl Fn(Vec<u8>) -> Result<String>,
    ) -> Result<String> {
        let read = |text: &str| {
            let tree = reparse(self.source, text).ok()?;
            Some(Reread::lower(top, &tree, "printed", Mode::Strict)?.operations())
        };
        let text = finish(printed(top, options))?;
        let Some(outline) = outline.filter(|_| !options.generic) else {
            return Ok(text);
        };
        let found = read(&text);
        if found.as_deref() == Some(outline.operations()) {
            return Ok(text);
        }
        // No form can do better than the generic one, to which reading may add defaults.
        let Some(wanted) = read(outline.operations()).filter(|it| Some(it) != found.as_ref())
        else {
            return Ok(text);
        };
        let names = PrintOptions {
            local_scope: true,
            ..options
        };
        let generic = Node::Op(top).print_with(&Printer::generic_with_names(top, names));
        let (custom, generic) = (
            reparse(self.source, printed(top, options))?,
            reparse(self.source, generic)?,
        );
        let reads_back =
            |text: &str| finish(text.into()).is_ok_and(|it| read(&it).as_ref() == Some(&wanted));
        let changed = match found {
            Some(found) => print::changed_operations(
                &reparse(self.source, found)?,
                &reparse(self.source, wanted.as_str())?,
            ),
            None => Vec::new(),
        };
        let spliced = Splice::new(&custom, &generic).search(&changed, reads_back);
        finish(spliced.map_or_else(
            || {
                printed(
                    top,
                    PrintOptions {
                        generic: true,
                        ..options
                    },
                )
            },
            String::into_bytes,
        ))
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
    let outline = Outline::of(module);
    let names = SourceNames::new(source.text(), outline.whole());
    let wanted = names.apply(outline.operations());
    let Some(original) = Reread::lower(module, source, file, mode) else {
        return custom(module, verifies, source, false);
    };
    if original.operations() == wanted {
        return Ok(source.source().bytes().to_vec());
    }
    let read = |text: &[u8]| {
        let tree = reparse(source, text).ok()?;
        Some(Reread::lower(module, &tree, file, mode)?.operations())
    };
    // Reading may add defaults to ops that were built without them.
    let with_defaults = LazyCell::new(|| read(wanted.as_bytes()));
    let merge = |(generic, is_checked): (bool, bool)| {
        let form = Form {
            source,
            options: PrintOptions {
                generic,
                debug_info: true,
                local_scope: true,
                ..GENERIC
            },
            finish: |located| {
                let plain = reparse(located, print::without_argument_locations(located))?;
                Ok(with_listed_booleans(print::custom(&plain)))
            },
        };
        let first = is_checked.then(|| Outline::of(original.module.0));
        let before = without_suffixes(&form.write(original.module.0, first.as_ref()).ok()?);
        let after = form.write(module, is_checked.then_some(&outline)).ok()?;
        let (before, after) = (
            reparse(source, before).ok()?,
            reparse(source, names.apply(&after).as_bytes()).ok()?,
        );
        let mut merged = print::preserve(source, &before, &after, &quote(file));
        let again = read(&merged.text)?;
        merged.text.extend(names.added_section().as_bytes());
        (again == wanted || Some(again) == *with_defaults).then_some(merged)
    };
    // Each way costs more than the one before it, or shows less custom syntax.
    let ways = [(false, false), (false, true), (true, false)].into_iter();
    let ways = ways.filter(|&(generic, _)| generic || (verifies && original.verifies));
    let mut best: Option<Merged> = None;
    for merged in ways.filter_map(merge) {
        if merged.collateral == 0 {
            return Ok(merged.text);
        }
        best = best
            .filter(|it| it.collateral <= merged.collateral)
            .or(Some(merged));
    }
    best.map_or_else(|| custom(module, verifies, source, false), |it| Ok(it.text))
}
