//! `transform.irdl.collect_matching`, on our own checks and verifier: upstream's crash on several
//! kinds of schema and payload.

use crate::dialect::constraint::Catalog;
use crate::dialect::interfaces::table::Apply;
use crate::dialect::interfaces::{
    Implementation, Implemented, Interface, Mapping, Outcome, Owner, Payload,
};
use crate::dialect::op::Signature;
use crate::dialect::schema::Shape;
use crate::dialect::{check, fault};
use crate::ffi::interfaces::on_transform_dialect;
use crate::{Context, Op, Result, refuse};

pub(super) const NAME: &str = "transform.irdl.collect_matching";

/// Takes effect when the context loads the transform dialect.
pub fn replace_collect_matching(context: Context) {
    on_transform_dialect(context, |context| {
        if let Some(name) = context.registered_op(NAME) {
            let apply = Implementation::<Apply>::callback(|(op, ..), lending| {
                let payload = lending.loan.as_ref().and_then(|it| it.downcast_ref());
                apply(op, *payload.expect("a transform op is lent its payload"))
            });
            let given = Implemented::of(Interface::TransformOp, apply).give_to(Owner::Op(name));
            given.expect("any op can be a transform op");
        }
    });
}

/// The signature of the one op that the matcher holds.
pub(super) fn signature(matcher: Op, loads_dialects: bool) -> Result<Signature> {
    let schemas = super::read(matcher)?;
    schemas.iter().try_for_each(check::dialect)?;
    let context = matcher.context();
    let catalog = Catalog {
        context,
        drafts: &[],
        loads_dialects,
    };
    let definitions: Vec<_> = schemas.iter().flat_map(|it| &it.definitions).collect();
    if let [only] = definitions[..]
        && let Shape::Op(shape) = &only.shape
    {
        return Ok(Signature::new(context, shape, catalog.compile(only)?));
    }
    Err(fault(
        matcher.location(),
        format!("'{NAME}' takes exactly one irdl.operation"),
    ))
}

fn apply(matcher: Op, payload: Payload) -> Result<Outcome> {
    let signature = signature(matcher, false)?;
    let Some(root) = matcher.operand(0) else {
        refuse!("it has no operand");
    };
    let mut matched = Vec::new();
    for op in payload.ops(root)? {
        collect(op, &signature, &mut matched);
    }
    Ok(Outcome::Success(vec![(0, Mapping::Ops(matched))]))
}

/// In upstream's order: an op comes after those inside it.
fn collect(op: Op, signature: &Signature, matched: &mut Vec<Op>) {
    op.children()
        .for_each(|child| collect(child, signature, matched));
    if signature.check(op).is_ok() {
        matched.push(op);
    }
}
