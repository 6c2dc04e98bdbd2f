//! The implementations of users' own interfaces. Only Elixir calls them, so they are kept as terms.

use super::registered;
use crate::session::{Call, Tag};
use crate::terms::{OwnedTerm, Result};
use rustc_hash::FxHashMap;
use rustler::{Encoder, Term};
use zirium_mlir::{Context, Identifier, Op};

natives!(quick: [own_interface_find / 2], job: [own_interface_put / 4]);

/// By interface, and then by the name of an op or of a dialect.
#[derive(Default)]
struct Implementations(FxHashMap<String, FxHashMap<Vec<u8>, OwnedTerm>>);

fn own_interface_put(
    call: &mut Call,
    context: Context,
    Tag(interface): Tag,
    owner: Identifier,
    implementation: OwnedTerm,
) -> Result<()> {
    let name = owner.text();
    if !context.dialect_names().iter().any(|it| *it == name) {
        registered(context, &name)?;
    }
    let Implementations(all) = call.session().extension();
    all.entry(interface)
        .or_default()
        .insert(owner.bytes().into(), implementation);
    Ok(())
}

/// The op's own, or else its dialect's.
fn own_interface_find<'a>(
    call: &mut Call<'a>,
    op: Op,
    Tag(interface): Tag,
) -> Result<Option<Term<'a>>> {
    let (name, env) = (op.name().identifier().bytes(), call.env);
    let dialect = name.split(|&it| it == b'.').next().unwrap_or(name);
    let Implementations(all) = call.session().extension();
    let found = all
        .get(&interface)
        .and_then(|it| it.get(name).or(it.get(dialect)));
    Ok(found.map(|it| it.encode(env)))
}
