//! Symbol users, calls, callables and functions.

use super::answers::Table;
use super::table::{
    CallArguments, CallableBody, CallableType, Callee, FunctionType, References, VerifyReferences,
};
use super::{Data, Part, PartKind, casts, inlining};
use crate::dialect::op::tuple;
use crate::ffi::interfaces::Upstream;
use crate::ffi::op_model::SymbolTables;
use crate::ffi::questions::{Span, attach};
use crate::{Attribute, Block, Error, Identifier, Op, OpName, Result, Type, Value, ensure, refuse};

impl Data<CallableType> for Part {
    fn answer(&self, &(op,): &(Op,)) -> Result<Option<Type>> {
        held_type(*self, op).map(Some)
    }
}

fn held_type(part: Part, op: Op) -> Result<Type> {
    let value = part.attribute(op)?;
    let problem = || Error::invalid(format!("{part}: expected a type but got '{value}'"));
    value.as_type().ok_or_else(problem)
}

pub(in crate::dialect) fn use_symbols(name: OpName) {
    attach::<Table>(name, Upstream::SymbolUser);
}

pub(super) fn prepare_call(name: OpName) -> Result<()> {
    use_symbols(name);
    Ok(())
}

/// Inlining a callable of several blocks makes `cf.br`s.
pub(super) fn prepare_callable(name: OpName) -> Result<()> {
    name.identifier().context().load_dialect("cf");
    Ok(())
}

pub(super) fn prepare_function(name: OpName) -> Result<()> {
    ensure!(
        name.has_interface(Upstream::Symbol),
        "'{name}' cannot be a function, as it is not a symbol"
    );
    prepare_callable(name)
}

fn callee(op: Op) -> Part {
    *op.declared::<Callee>().expect("the method is required")
}

pub(super) fn callee_name(op: Op) -> Result<Option<Identifier>> {
    let part = callee(op);
    if part.kind == PartKind::Attribute {
        let value = part.attribute(op)?;
        ensure!(
            value.is_symbol(),
            "{part}: expected a symbol but got '{value}'"
        );
    }
    Ok(part.attribute_name())
}

pub(super) fn callee_operand(op: Op) -> Result<Option<Span>> {
    let part = Some(callee(op)).filter(|it| it.kind == PartKind::Operand);
    part.map(|it| it.one(op).map(|at| (at..at + 1).into()))
        .transpose()
}

/// By default all operands, or all after the callee.
pub(super) fn arguments(op: Op) -> Result<Span> {
    if let Some(declared) = op.declared_span::<CallArguments>()? {
        return Ok(declared);
    }
    let first = callee_operand(op)?.map_or(0, |it| it.range.end);
    Part::starting_at(PartKind::Operand, first).span(op)
}

/// The region's index. `None` for a declaration, which has no blocks.
pub(super) fn body(op: Op) -> Result<Option<usize>> {
    let declared = op.declared::<CallableBody>().map(|it| it.one(op));
    let index = declared.transpose()?.unwrap_or(0);
    let Some(region) = op.region(index) else {
        refuse!("is callable, so it needs a region");
    };
    Ok(region.first_block().map(|_| index))
}

pub(super) fn type_name(op: Op) -> Option<Identifier> {
    op.declared::<FunctionType>()?.attribute_name()
}

pub(super) fn signature(op: Op) -> Result<Type> {
    let ty = match op.declared::<FunctionType>() {
        Some(part) => Some(held_type(*part, op)?),
        None => op.consult::<CallableType>((op,))?.flatten(),
    };
    match ty {
        Some(ty) if ty.is_function() => Ok(ty),
        Some(ty) => refuse!("is callable, so its type must be a function type, but is '{ty}'"),
        None => refuse!("is callable, but has no type"),
    }
}

pub(super) fn verify_call(op: Op) -> Result<()> {
    callee_name(op)?;
    arguments(op).map(drop)
}

pub(super) fn verify_callable(op: Op) -> Result<()> {
    let (inputs, results) = signature(op)?.as_function().expect("it was checked");
    let Some(region) = body(op)?.and_then(|it| op.region(it)) else {
        return Ok(());
    };
    let taken = types(region.first_block().into_iter().flat_map(Block::arguments));
    ensure!(
        taken == inputs,
        "has a type that takes {}, but a body that takes {}",
        tuple(&inputs),
        tuple(&taken)
    );
    let ends = region.blocks().filter_map(Block::last_op);
    for end in ends.filter(|&it| inlining::is_return(it)) {
        let given = types(end.operands());
        ensure!(
            agree(&given, &results, |a, b| a.is_compatible_with(b)),
            "has a type that returns {}, but '{}' returns {}",
            tuple(&results),
            end.name(),
            tuple(&given)
        );
    }
    Ok(())
}

pub(super) fn verify_function(op: Op) -> Result<()> {
    verify_callable(op)?;
    let visibility = op
        .attribute("sym_visibility")
        .and_then(Attribute::as_string);
    ensure!(
        body(op)?.is_some() || visibility.is_some_and(|it| it != b"public"),
        "has no body, so it cannot be public"
    );
    Ok(())
}

/// Checks the references of both the trait and the interface.
pub(super) fn check_references(op: Op, tables: SymbolTables) -> Result<()> {
    let by_trait = op
        .name()
        .model()
        .into_iter()
        .flat_map(|it| &it.shape().symbol_uses);
    let by_trait = by_trait.map(|it| op.context().identifier(it.as_bytes()));
    let declared = op.declared::<References>();
    let declared = declared
        .iter()
        .flat_map(|it| it.iter().filter_map(|it| it.attribute_name()));
    let mut targets = Vec::new();
    for name in by_trait.chain(declared) {
        if let Some(value) = op.attribute_named(name) {
            resolve(op, name, value, tables, &mut targets)?;
        }
    }
    let problem = op.consult::<VerifyReferences>((op, targets))?.flatten();
    problem.map_or(Ok(()), |it| Err(Error::invalid(it)))
}

/// Finds what a reference names, or each one in an array or a dictionary, at any depth.
fn resolve(
    op: Op,
    name: Identifier,
    value: Attribute,
    tables: SymbolTables,
    targets: &mut Vec<Op>,
) -> Result<()> {
    let (name, mut pending) = (name.text(), vec![value]);
    while let Some(value) = pending.pop() {
        if let Some(items) = value.as_array() {
            pending.extend(items.iter().rev());
        } else if let Some(entries) = value.as_dictionary() {
            pending.extend(entries.iter().rev().map(|it| it.value));
        } else {
            ensure!(
                value.is_symbol(),
                "attribute '{name}': expected a symbol but got '{value}'"
            );
            let Some(target) = tables.find(op, value) else {
                refuse!("attribute '{name}': there is no symbol '{value}' in scope");
            };
            targets.push(target);
        }
    }
    Ok(())
}

/// A call's types may differ from its callee's only where the inliner has a cast for them.
pub(super) fn check_callee(op: Op, tables: SymbolTables) -> Result<()> {
    let part = callee(op);
    let (called, ty) = match callee_name(op)? {
        Some(name) => {
            let (symbol, mut found) = (part.attribute(op)?, Vec::new());
            resolve(op, name, symbol, tables, &mut found)?;
            let Some(ty) = found[0].callable_type() else {
                refuse!(
                    "calls '{symbol}', a '{}', which is not callable",
                    found[0].name()
                );
            };
            (Some(symbol), ty)
        }
        None => match part.values(op)?.next().map(Value::ty) {
            Some(ty) if ty.is_function() => (None, ty),
            _ => return Ok(()),
        },
    };
    let called = || called.map_or("its callee".into(), |it| format!("'{it}'"));
    let (inputs, results) = ty.as_function().expect("it was checked");
    let dialect = || op.name().dialect();
    let fits = |from, to| casts::find(dialect().as_bytes(), from, to).is_some();
    let passed = types(arguments(op)?.range.filter_map(|it| op.operand(it)));
    ensure!(
        agree(&passed, &inputs, fits),
        "passes {}, but {} takes {}",
        tuple(&passed),
        called(),
        tuple(&inputs)
    );
    let expected = types(op.results());
    ensure!(
        agree(&results, &expected, fits),
        "gives {}, but {} returns {}",
        tuple(&expected),
        called(),
        tuple(&results)
    );
    Ok(())
}

pub(super) fn types(values: impl Iterator<Item = Value>) -> Vec<Type> {
    values.map(Value::ty).collect()
}

/// Whether each type is its counterpart, or `fits` it.
pub(super) fn agree(given: &[Type], wanted: &[Type], fits: impl Fn(Type, Type) -> bool) -> bool {
    given.len() == wanted.len()
        && given
            .iter()
            .zip(wanted)
            .all(|(&a, &b)| a == b || fits(a, b))
}
