//! The names that an op's values are printed with, and the default dialect of its regions.

use super::Part;
use super::table::{ArgumentNames, InnerDialect, ResultNames};
use crate::ffi::interfaces::{attach_default_dialect, attach_names};
use crate::{Op, OpName, Region, Result, ensure};

pub(super) fn attach(name: OpName) -> Result<()> {
    attach_names(name, |op, region| match region {
        None => op.ask::<ResultNames, _>((op,), Ok).unwrap_or_default(),
        Some(region) => arguments(op, region),
    });
    Ok(())
}

fn arguments(op: Op, region: Region) -> Vec<String> {
    let index = op.regions().position(|it| it == region).unwrap_or_default();
    let pick = |all: Vec<(Part, Vec<String>)>| {
        for (regions, names) in all {
            if regions.range(op)?.contains(&index) {
                return Ok(names);
            }
        }
        Ok(Vec::new())
    };
    op.ask::<ArgumentNames, _>((op,), pick).unwrap_or_default()
}

pub(super) fn attach_default(name: OpName) -> Result<()> {
    let dialect = name
        .methods()
        .and_then(|it| it.declared::<InnerDialect>())
        .expect("it is required");
    let is_name = !dialect.is_empty()
        && dialect
            .bytes()
            .all(|it| it.is_ascii_alphanumeric() || it == b'_');
    ensure!(
        is_name,
        "the default dialect of '{name}' must be a dialect's name, got {dialect:?}"
    );
    ensure!(
        attach_default_dialect(name, &dialect),
        "at most 256 dialects can be defaults in one VM"
    );
    Ok(())
}
