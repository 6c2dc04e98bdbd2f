//! Finds symbols among ops that may be unregistered, and so cannot say if they are tables.

use crate::Op;

/// Follows `path` from the nearest op, `from` or one around it, that holds its first name.
pub fn lookup_symbol(from: Op, path: &[String]) -> Option<Op> {
    let find = |scope: Op, name: &String| {
        let is_named = |op: &Op| {
            op.attribute("sym_name").and_then(|it| it.as_string()) == Some(name.as_bytes())
        };
        scope.children().find(is_named)
    };
    let (first, rest) = path.split_first()?;
    let mut scopes = std::iter::successors(Some(from), |op| op.parent());
    rest.iter()
        .try_fold(scopes.find_map(|scope| find(scope, first))?, find)
}
