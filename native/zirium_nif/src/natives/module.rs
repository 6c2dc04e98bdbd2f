use super::{Checked, checked};
use crate::session::{Bytes, Call, Module};
use crate::terms::Result;
use zirium_mlir::{Block, Context, Diagnostic, Location, Node, Op, refuse};

natives! {
    quick: [module_empty / 1, module_body / 1, module_from_operation / 1],
    job: [module_parse / 4, module_parse_with_warnings / 3, module_destroy / 1, ir_verify / 1, ir_write_bytecode / 3],
}

fn module_empty(call: &mut Call, location: Location) -> Result<Module> {
    let module = Op::create_module(location);
    call.adopt(module);
    Ok(Module(module))
}

fn module_parse(
    call: &mut Call,
    context: Context,
    source: &[u8],
    name: &[u8],
    verify: bool,
) -> Result<Checked<Module>> {
    let parsed = parse(call, source, name, verify);
    checked(parsed.map(Module), Location::file(context, name, 0, 0))
}

/// Leaves the module unverified.
fn module_parse_with_warnings(
    call: &mut Call,
    context: Context,
    source: &[u8],
    name: &[u8],
) -> Result<Checked<(Module, Vec<Diagnostic>)>> {
    let parsed = call.with_callbacks(|| context.parse_with_warnings(source, name))?;
    let adopted = parsed.map_err(Into::into).map(|(module, warnings)| {
        call.adopt(module);
        (Module(module), warnings)
    });
    checked(adopted, Location::file(context, name, 0, 0))
}

/// Reads text or bytecode into a module that the garbage collector owns.
pub fn parse(call: &mut Call, source: &[u8], name: &[u8], verify: bool) -> Result<Op> {
    let context = call.context();
    let module = call.with_callbacks(|| context.parse_module(source, name))??;
    call.adopt(module);
    if verify && let Err(error) = call.verify_parsed(module) {
        call.destroy(module.into(), true)?;
        return Err(error);
    }
    Ok(module)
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
