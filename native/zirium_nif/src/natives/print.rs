use crate::session::{Bytes, Call, Plain};
use crate::terms::Result;
use rustler::NifMap;
use zirium_mlir::ffi::Printer;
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
    let is_whole_tree = node.parent().is_none();
    let wanted = PrintOptions {
        generic: options.generic,
        debug_info: options.debug_info,
        skip_regions: options.skip_regions,
        local_scope: !is_whole_tree,
        assume_verified: true,
    };
    let Some(scope) = node.naming_scope(true).filter(|_| !is_whole_tree) else {
        let options = safe_options(call, node, wanted)?;
        return call.read(node, || Bytes(node.print(&options)));
    };
    // Checking the scope and naming its values costs as much as printing all of it.
    let request = (scope, verified_scope(node), wanted);
    let printer = match call.session().memo.take_printer(request) {
        Some(printer) => printer,
        None => {
            let options = safe_options(call, node, wanted)?;
            call.read(node, || Printer::new(scope, options))?
        }
    };
    let text = call.read(node, || node.print_with(&printer))?;
    call.session().memo.keep_printer(request, printer);
    Ok(Bytes(text))
}

/// Names restart in an isolated op, so nothing outside it need be looked at.
fn verified_scope(node: Node) -> Option<Op> {
    let op = node.ancestry().find_map(Node::as_op)?;
    Node::Op(op).naming_scope(true)
}

/// Asks for the generic form of what does not verify, since custom printers trust their ops.
fn safe_options(call: &mut Call, node: Node, wanted: PrintOptions) -> Result<PrintOptions> {
    let trusted = match verified_scope(node).filter(|_| !wanted.generic) {
        Some(scope) => call.verifies(scope)?,
        None => false,
    };
    Ok(PrintOptions {
        generic: !trusted,
        // MLIR's search for aliases, which only a whole tree gets, crashes on an empty operand.
        local_scope: wanted.local_scope || !(trusted || node.check_whole().is_ok()),
        ..wanted
    })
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
