//! Run-time dialects, without the BEAM.

use zirium_mlir::dialect::{self, irdl};
use zirium_mlir::ir::PrintOptions;
use zirium_mlir::{Context, Location, Node, OwnedContext, Result};

const LOOM: &str = r#"
irdl.dialect @loom {
  irdl.attribute @twist {
    %s = irdl.is "s"
    %z = irdl.is "z"
    %way = irdl.any_of(%s, %z)
    irdl.parameters(way: %way)
  }
  irdl.type @yarn {
    %fibre = irdl.any
    irdl.parameters(fibre: %fibre)
  }
  irdl.operation @spin attributes {
    zirium.properties,
    zirium.traits = ["pure"],
    zirium.optional_attributes = [{name = "twist", constraint = "twist", default = "z"}]
  } {
    %fibre = irdl.any
    %yarn = irdl.parametric @loom::@yarn<%fibre>
    %twist = irdl.base @loom::@twist {zirium.label = "twist"}
    %z = irdl.is "z"
    %default = irdl.parametric @loom::@twist<%z> {zirium.label = "z"}
    irdl.operands(raw: %fibre)
    irdl.results(yarn: %yarn)
  }
}"#;

fn load(context: Context, source: &str) -> Result<()> {
    dialect::load(
        context,
        &irdl::parse(context, source.as_bytes(), b"schema")?,
    )
}

/// The verified program as printed, or its first error.
fn round_trip(context: Context, source: &str) -> std::result::Result<String, String> {
    let first_message = |error: zirium_mlir::Error| {
        error
            .into_diagnostics(Location::unknown(context))
            .remove(0)
            .message
    };
    let module = context
        .parse_module(source.as_bytes(), b"input")
        .map_err(first_message)?;
    let printed = module
        .verify()
        .map(|_| Node::Op(module).print(&PrintOptions::default()));
    Node::free_all(&[module.into()]);
    Ok(String::from_utf8(printed.map_err(first_message)?).unwrap())
}

fn spin(attributes: &str, result: &str) -> String {
    format!(
        "%0 = builtin.unrealized_conversion_cast to i8
         %1 = \"loom.spin\"(%0) {attributes} : (i8) -> !loom.yarn<{result}>"
    )
}

#[test]
fn ops_are_verified_and_get_their_attributes_from_any_source() {
    let owner = OwnedContext::new(false);
    let context = owner.get();
    load(context, LOOM).unwrap();

    for (given, kept) in [
        ("", "z"),
        ("{twist = #loom.twist<\"s\">}", "s"),
        ("<{twist = #loom.twist<\"s\">}>", "s"),
    ] {
        let printed = round_trip(context, &spin(given, "i8")).unwrap();
        assert!(
            printed.contains(&format!("(%0) {{twist = #loom.twist<\"{kept}\">}} :")),
            "{printed}"
        );
    }
    assert_eq!(
        round_trip(context, &spin("", "f32")).unwrap_err(),
        "'loom.spin' op result #0 ('yarn'): expected '!loom.yarn<i8>' but got '!loom.yarn<f32>'; \
         it must agree with operand 'raw'"
    );
}

#[test]
fn writing_and_reading_a_schema_changes_nothing() {
    let owner = OwnedContext::new(false);
    let schemas = irdl::parse(owner.get(), LOOM.as_bytes(), b"schema").unwrap();
    let module = irdl::write(Location::unknown(owner.get()), &schemas).unwrap();

    module.verify().unwrap();
    assert_eq!(irdl::read(module).unwrap(), schemas);
    Node::free_all(&[module.into()]);
}

#[test]
fn a_failed_load_registers_nothing() {
    let owner = OwnedContext::new(false);
    let context = owner.get();
    let broken = "irdl.dialect @dye { irdl.type @vat { %0 = irdl.base \"!builtin.intger\" } }";

    load(context, &format!("{LOOM} {broken}")).unwrap_err();
    assert!(!context.has_loaded("loom") && !context.has_loaded("dye"));
    load(context, LOOM).unwrap();
    round_trip(context, &spin("", "i8")).unwrap();
}

#[test]
fn an_op_from_before_the_load_stays_unregistered() {
    let owner = OwnedContext::new(false);
    let context = owner.get();
    context.allow_unregistered(true);
    let module = context
        .parse_module(b"\"loom.spin\"() : () -> ()", b"input")
        .unwrap();

    load(context, LOOM).unwrap();
    assert!(!module.children().next().unwrap().name().is_registered());
    module.verify().unwrap_err();
    Node::free_all(&[module.into()]);
}
