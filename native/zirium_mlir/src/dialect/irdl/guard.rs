//! Checks on any IR, for faults that upstream crashes on or overlooks.

use super::collect_matching;
use crate::dialect::{builtin, fault};
use crate::{Attribute, NamedAttribute, Op, Result, ensure};

const ELEMENTS: &[&str] = &["irdl.type", "irdl.attribute"];
const CONVERSION: &str = "transform.apply_conversion_patterns";

/// Costs nothing in a context that has not loaded the ops' dialects.
fn ops_named(root: Op, names: &[&str]) -> Vec<Op> {
    let context = root.context();
    let names: Vec<_> = names
        .iter()
        .filter_map(|name| context.registered_op(name))
        .collect();
    if names.is_empty() {
        return Vec::new();
    }
    root.find_ops(&names)
}

/// Upstream's verifier crashes on an IRDL type or attribute with an empty name. Printing verifies
/// too, so such an op must never come to exist.
pub fn check_attribute(op: Op, attribute: NamedAttribute) -> Result<()> {
    ensure!(
        !(attribute.value.as_string().is_some_and(<[u8]>::is_empty)
            && attribute.name.bytes() == b"sym_name"
            && ELEMENTS.contains(&&*op.name().text())),
        "the name of '{}' is empty",
        op.name()
    );
    Ok(())
}

pub fn check_parsed(root: Op) -> Result<()> {
    for op in ops_named(root, ELEMENTS) {
        for attribute in op.attributes() {
            check_attribute(op, attribute).map_err(|it| fault(op.location(), it.to_string()))?;
        }
    }
    Ok(())
}

/// Checks the schemas and names in transform scripts, and loads the dialects that they mention.
pub fn check_scripts(root: Op) -> Result<()> {
    for op in ops_named(root, &[collect_matching::NAME, CONVERSION]) {
        if op.name().text() == CONVERSION {
            check_target_names(op)
                .map_err(|it| fault(op.location(), format!("'{CONVERSION}': {it}")))?;
        } else {
            collect_matching::signature(op, true)?;
        }
    }
    Ok(())
}

/// A misspelt illegal name would let a partial conversion succeed and convert nothing.
fn check_target_names(op: Op) -> Result<()> {
    let context = op.context();
    let names = |key| {
        let items = op.attribute(key).and_then(Attribute::as_array);
        items
            .iter()
            .flat_map(|items| items.iter())
            .filter_map(|&it| builtin::as_text(it))
            .collect::<Vec<_>>()
    };
    if !context.allows_unregistered() {
        names("illegal_dialects")
            .iter()
            .try_for_each(|name| context.require_dialect(name))?;
    }
    names("illegal_ops")
        .iter()
        .try_for_each(|name| context.op_name(name).map(drop))
}
