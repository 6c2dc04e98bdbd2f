use crate::session::{Bytes, Call, Session, Shared, crash, pool};
use crate::terms::{Parts, Result, kind_of, kinds};
use rustler::Term;
use zirium_mlir::{Attribute, Context, Location, Node, OpOperand, OwnedContext, Type, ensure};

natives! {
    quick: [context_of / 1, context_allow_unregistered / 2, context_census / 1, handle_identity / 1, pool_census / 0, crash_census / 0],
    job: [
        context_create / 3,
        context_destroy / 1,
        context_load_dialect / 2,
        context_dialects / 1,
        context_ops / 2,
        context_op_traits / 2,
    ],
}

fn context_create<'a>(
    call: &mut Call<'a>,
    upstream_dialects: bool,
    allow_unregistered: bool,
    threading: bool,
) -> Result<Term<'a>> {
    crash::check_may_risk_another()?;
    let mlir = OwnedContext::new(upstream_dialects);
    mlir.get().allow_unregistered(allow_unregistered);
    let anchor = Shared::create(Session::new(mlir, threading));
    Ok(call.anchor_handle(kinds::context(), anchor))
}

fn context_destroy(call: &mut Call, _: Context) -> Result<()> {
    let session = call.session();
    ensure!(
        !session.has_open_scope(),
        "a context cannot be destroyed from inside one of its callbacks"
    );
    session.destroy();
    Ok(())
}

fn context_allow_unregistered(_: &mut Call, context: Context, allow: bool) -> Result<()> {
    context.allow_unregistered(allow);
    Ok(())
}

fn context_load_dialect(_: &mut Call, context: Context, name: &str) -> Result<()> {
    Ok(context.require_dialect(name)?)
}

fn context_dialects(_: &mut Call, context: Context) -> Result<Vec<String>> {
    Ok(context.dialect_names())
}

fn context_ops(_: &mut Call, context: Context, dialect: &str) -> Result<Vec<Bytes<&'static [u8]>>> {
    context.require_dialect(dialect)?;
    let prefix = format!("{dialect}.");
    let names = context
        .op_names()
        .into_iter()
        .map(|it| it.identifier().bytes());
    let own = names.filter_map(|name| name.strip_prefix(prefix.as_bytes()));
    Ok(own.map(Bytes).collect())
}

/// Whether the op is registered, and whether it is a terminator.
fn context_op_traits(_: &mut Call, context: Context, name: &str) -> Result<(bool, bool)> {
    let found = context.find_op(name);
    Ok((found.is_some(), found.is_some_and(|it| it.is_terminator())))
}

pub fn context_of<'a>(call: &mut Call<'a>, term: Term<'a>) -> Result<Context> {
    handle_identity(call, term)?;
    ensure!(
        !call.session().is_scratch,
        "the block has no context yet: it gets one when it is first used in one"
    );
    Ok(call.context())
}

/// Checks a handle of any kind, and gives what tells its entity from all others.
fn handle_identity<'a>(call: &mut Call<'a>, term: Term<'a>) -> Result<usize> {
    let kind = kind_of(term).unwrap_or_else(kinds::context);
    let parts = Parts::read(term, &[kind])?;
    let nodes = [
        kinds::operation,
        kinds::value,
        kinds::module,
        kinds::block,
        kinds::region,
    ];
    Ok(match kind {
        _ if nodes.iter().any(|node| node() == kind) => call.decode::<Node>(term)?.address(),
        _ if kind == kinds::ty() => call.decode::<Type>(term)?.address(),
        _ if kind == kinds::attribute() => call.decode::<Attribute>(term)?.address(),
        _ if kind == kinds::location() => call.decode::<Location>(term)?.address(),
        _ if kind == kinds::op_operand() => call.decode::<OpOperand>(term)?.address(),
        _ if parts.id & crate::session::handles::BORROWED != 0 => {
            call.check_anchor(parts)?;
            call.loan_of(parts)?.0
        }
        _ if kind == kinds::rewriter_base() => {
            call.decode::<super::rewriter::Rewriter>(term)?;
            std::ptr::from_ref(call.check_anchor(parts)?).addr()
        }
        _ => std::ptr::from_ref(call.check_anchor(parts)?).addr(),
    })
}

/// The context's live handles and arenas.
fn context_census(call: &mut Call, _: Context) -> Result<(usize, usize)> {
    Ok(call.session().table.census())
}

fn pool_census(_: &mut Call) -> Result<(usize, usize)> {
    Ok(pool::census())
}

fn crash_census(_: &mut Call) -> Result<usize> {
    Ok(crash::count())
}
