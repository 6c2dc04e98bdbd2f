//! What a conversion pattern's rewriter can do beyond any other.

use crate::natives::rewriter::Rewriter;
use crate::session::{Call, Loan};
use crate::terms::Result;
use rustc_hash::FxHashMap;
use zirium_mlir::conversion::{Converter, Retyping};
use zirium_mlir::edit::Point;
use zirium_mlir::{Node, Op, Region, Type, Value, refuse};

natives!(quick: [conversion_replace_op / 3, conversion_convert_type / 2, conversion_convert_value / 2, conversion_convert_region_types / 2]);

/// A pattern's type converter, with the answers that need no callback any more.
pub struct Types {
    converter: Option<Converter>,
    sees_values: bool,
    known: FxHashMap<Type, Option<Vec<Type>>>,
}

impl Types {
    pub fn new(converter: Option<Converter>, sees_values: bool) -> Self {
        let known = FxHashMap::default();
        Self {
            converter,
            sees_values,
            known,
        }
    }
}

fn conversion_replace_op(
    call: &mut Call,
    rewriter: Rewriter,
    op: Op,
    lists: Vec<Vec<Value>>,
) -> Result<()> {
    Point::before(op)?;
    rewriter.step_over(call, op, |call| {
        call.remove(op, |editor, table| {
            editor.replace_op_with_lists(op, &lists, |erased| table.forget_tree(erased))
        })
    })
}

fn conversion_convert_type(call: &mut Call, rewriter: Loan, ty: Type) -> Result<Option<Vec<Type>>> {
    let types: &mut Types = call.loan(rewriter)?;
    let Some(converter) = types.converter else {
        return Ok(Some(vec![ty]));
    };
    if let Some(known) = types.known.get(&ty) {
        return Ok(known.clone());
    }
    let converted = call.with_callbacks(|| converter.convert(ty))?;
    let types: &mut Types = call.loan(rewriter)?;
    types.known.insert(ty, converted.clone());
    Ok(converted)
}

fn conversion_convert_value(
    call: &mut Call,
    rewriter: Loan,
    value: Value,
) -> Result<Option<Vec<Type>>> {
    let types: &mut Types = call.loan(rewriter)?;
    match types.converter.filter(|_| types.sees_values) {
        Some(converter) => call.read(value, || converter.convert_value(value)),
        None => conversion_convert_type(call, rewriter, value.ty()),
    }
}

fn conversion_convert_region_types(call: &mut Call, rewriter: Loan, region: Region) -> Result<()> {
    call.needs_worker_if(!Node::Region(region).is_small())?;
    let mut failure = None;
    let retyping = Retyping::of(region, |argument| {
        let converted = conversion_convert_value(call, rewriter, argument);
        converted.map_err(|error| failure = Some(error)).ok()?
    });
    let retyping = match (retyping, failure) {
        (Ok(retyping), _) => retyping,
        (_, Some(error)) => return Err(error),
        (Err(ty), None) => refuse!("no type conversion accepts {ty}, the type of a block argument"),
    };
    let Some(converter) = call.loan::<Types>(rewriter)?.converter else {
        return Ok(());
    };
    call.remove(region, |editor, table| {
        editor.retype_region(&retyping, converter, &mut |erased| table.forget(erased))
    })
}
