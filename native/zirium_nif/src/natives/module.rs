use super::{Checked, checked};
use crate::session::{Bytes, Call, Module};
use crate::terms::Result;
use zirium_mlir::{Block, Context, Diagnostic, Location, Node, Op, refuse};

natives! {
    quick: [module_empty / 1, module_body / 1, module_from_operation / 1],
    job: [module_parse / 4, module_relocate / 4, module_destroy / 1, ir_verify / 1, ir_write_bytecode / 3],
}

fn module_empty(call: &mut Call, location: Location) -> Result<Module> {
    let module = Op::create_module(location);
    call.adopt(module);
    Ok(Module(module))
}

/// Reads text or bytecode into a module that the garbage collector owns, and gives the warnings.
fn module_parse(
    call: &mut Call,
    context: Context,
    source: &[u8],
    name: &[u8],
    verify: bool,
) -> Result<Checked<(Module, Vec<Diagnostic>)>> {
    let location = Location::file(context, name, 0, 0);
    let (module, mut found) =
        match call.with_callbacks(|| context.parse_with_warnings(source, name))? {
            Ok(parsed) => parsed,
            Err(error) => return Ok(Err(error.into_diagnostics(location))),
        };
    call.adopt(module);
    if verify {
        match checked(call.verify_parsed(module), location)? {
            Ok(warnings) => found.extend(warnings),
            Err(errors) => {
                call.destroy(module.into(), true)?;
                found.extend(errors);
                return Ok(Err(found));
            }
        }
    }
    Ok(Ok((Module(module), found)))
}

fn module_relocate(
    call: &mut Call,
    Module(module): Module,
    part: &[u8],
    file: &[u8],
    lines: u32,
) -> Result<()> {
    let editor = call.editor(module)?;
    Ok(editor.modify_within(Some(module), || module.relocate(part, file, lines))?)
}

fn module_body(_: &mut Call, Module(module): Module) -> Result<Block> {
    match module.body() {
        Some(body) => Ok(body),
        None => refuse!("the module has no body"),
    }
}

fn module_from_operation(_: &mut Call, module: Module) -> Result<Module> {
    Ok(module)
}

fn module_destroy(call: &mut Call, Module(module): Module) -> Result<()> {
    // A callback's own use of the module must not be left empty under a driver.
    let force = !call.session().has_open_scope();
    call.destroy(Node::Op(module), force)
}

fn ir_verify(call: &mut Call, op: Op) -> Result<Checked<Vec<Diagnostic>>> {
    checked(call.verify(op), op.location())
}

fn ir_write_bytecode(
    call: &mut Call,
    op: Op,
    version: Option<u32>,
    sealed: bool,
) -> Result<Option<Bytes<Vec<u8>>>> {
    if let Some(crossing) = Node::Op(op)
        .uses_of_outside()
        .first()
        .filter(|_| !op.is_module())
    {
        let (name, used) = (op.name(), crossing.used);
        refuse!("'{name}' cannot be written as bytecode: it uses {used} from outside itself");
    }
    call.ensure_verified(op)?;
    Ok(call
        .read(op, || op.to_bytecode(version, sealed))?
        .map(Bytes))
}
