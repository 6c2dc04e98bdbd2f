//! Finds symbols among ops that may be unregistered, and so cannot say if they are tables.

use crate::Op;
use crate::ir::Memo;

/// Follows `path` from the nearest op, `from` or one around it, that holds its first name.
pub fn lookup_symbol(memo: &mut Memo, from: Op, path: &[String]) -> Option<Op> {
    let context = from.context();
    let mut find =
        |scope: Op, name: &String| memo.symbol(scope, context.identifier(name.as_bytes()));
    let (first, rest) = path.split_first()?;
    let mut scopes = std::iter::successors(Some(from), |op| op.parent());
    let outermost = scopes.find_map(|scope| find(scope, first))?;
    rest.iter().try_fold(outermost, find)
}
