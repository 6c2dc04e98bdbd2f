use crate::session::{Bytes, Call, Plain};
use crate::terms::Result;
use rustler::NifMap;
use zirium_mlir::ir::PrintOptions;
use zirium_mlir::{Attribute, Location, Node, Op, Type};

natives!(job: [node_print / 2, type_print / 1, attribute_print / 1, location_print / 1]);

#[derive(NifMap)]
struct Options {
    generic: bool,
    debug_info: bool,
    skip_regions: bool,
}

fn node_print(
    call: &mut Call,
    node: Node,
    Plain(options): Plain<Options>,
) -> Result<Bytes<Vec<u8>>> {
    let (generic, debug_info) = (options.generic, options.debug_info);
    let options = PrintOptions {
        generic,
        debug_info,
        skip_regions: options.skip_regions,
        ..PrintOptions::default()
    };
    print(call, node, options).map(Bytes)
}

/// Prints in generic form what does not verify, since custom printers trust their ops.
pub fn print(call: &mut Call, node: Node, options: PrintOptions) -> Result<Vec<u8>> {
    let ops = node.ancestry().filter_map(Node::as_op);
    let ops: Vec<Op> = ops.collect();
    // Names restart in an isolated op, so nothing outside it need be looked at.
    let isolated = ops.iter().find(|op| op.name().is_isolated_from_above());
    let scope = isolated.or(ops.last()).copied();
    let trusted = match scope.filter(|_| !options.generic) {
        Some(scope) => call.verifies(scope)?,
        None => false,
    };
    // MLIR's search for aliases, which only a whole tree gets, crashes on an empty operand.
    let has_aliases = node.parent().is_none() && (trusted || node.check_whole().is_ok());
    let options = PrintOptions {
        generic: !trusted,
        local_scope: options.local_scope || !has_aliases,
        assume_verified: true,
        ..options
    };
    call.read(node, || node.print(&options))
}

fn type_print(_: &mut Call, ty: Type) -> Result<String> {
    Ok(ty.to_string())
}

fn attribute_print(_: &mut Call, attribute: Attribute) -> Result<String> {
    Ok(attribute.to_string())
}

fn location_print(_: &mut Call, location: Location) -> Result<String> {
    Ok(location.to_string())
}
