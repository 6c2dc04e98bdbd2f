//! Gives ops, types and dialects the Elixir functions and the data that implement interfaces.

mod effects;
mod own;
mod parts;
mod transform;

use super::dialect::loaded;
use crate::bridge::Callback;
use crate::session::{
    Access, Call, Choice, Failure, FromTerm, Grant, Host, IntoTerm, Lent, Plain, Tag,
};
use crate::terms::{Error, Parts, Result, kinds};
use rustler::{NifTaggedEnum, NifUnitEnum, ResourceArc, Term};
use std::cell::Cell;
use std::time::Duration;
use zirium_mlir::dialect::Folded;
use zirium_mlir::dialect::interfaces::table::Described;
use zirium_mlir::dialect::interfaces::{
    self, Declaration, Declarer, Fixed, Implementation, Implemented, Interface, Lending,
    LentRewriter, Method, NoData, Supplier,
};
use zirium_mlir::dialect::schema::{Kind, Named};
use zirium_mlir::{Context, OpName, ensure, refuse, suggest};

natives! {
    quick: [dialect_is_equipped / 2, interface_table / 0],
    job: [dialect_equip / 3, interface_attach / 2, interface_implemented / 3],
}

thread_local! {
    /// The longest that the query in progress wants to wait for a callback.
    static PATIENCE: Cell<Option<Duration>> = const { Cell::new(None) };
}

#[derive(NifTaggedEnum)]
enum Owner {
    Op(String),
    Type(String, String),
    Attribute(String, String),
    Dialect(String),
}

#[derive(Clone, Copy, NifUnitEnum)]
enum Form {
    Callback,
    Data,
}

/// `{owner, interface, label, [{method, form, callback or data}]}`.
struct Attachment {
    owner: interfaces::Owner,
    implemented: Implemented,
    host: Option<ResourceArc<Host>>,
}

/// The methods of an attachment that are still to be read.
struct Given<'c, 'a> {
    call: &'c mut Call<'a>,
    label: String,
    methods: Vec<(Tag, Plain<Form>, Term<'a>)>,
    host: Option<ResourceArc<Host>>,
}

impl<'a> Given<'_, 'a> {
    fn take(&mut self, name: &str) -> Option<(Form, Term<'a>)> {
        let index = self.methods.iter().position(|it| it.0.0 == name)?;
        let (_, Plain(form), term) = self.methods.remove(index);
        Some((form, term))
    }
}

impl<'a, M: Declaration<Declared: FromTerm<'a>>> Declarer<M, Error> for Given<'_, 'a> {
    fn declare(&mut self) -> Result<Option<M::Declared>> {
        self.take(M::NAME)
            .map(|it| self.call.decode(it.1))
            .transpose()
    }
}

impl<'a, M> Supplier<M, Error> for Given<'_, 'a>
where
    M: Method<Arguments: for<'b> IntoTerm<'b>, Answer: for<'b> FromTerm<'b>, Data: FromTerm<'a>>,
{
    fn supply(&mut self) -> Result<Option<Implementation<M>>> {
        let Some((form, term)) = self.take(M::NAME) else {
            return Ok(None);
        };
        Ok(Some(match form {
            Form::Data => Implementation::Data(self.call.decode(term)?),
            Form::Callback => {
                let (callback, label): (Callback, _) =
                    (self.call.decode(term)?, self.label.clone());
                self.host = Some(callback.host.clone());
                Implementation::callback(move |arguments, lending| {
                    call_back::<M>(&callback, arguments, lending).map_err(|it| explain(&label, it))
                })
            }
        }))
    }
}

fn call_back<M>(
    callback: &Callback,
    arguments: M::Arguments,
    lending: &mut Lending,
) -> std::result::Result<M::Answer, Failure>
where
    M: Method<Arguments: for<'b> IntoTerm<'b>, Answer: for<'b> FromTerm<'b>>,
{
    let mut grant = Grant {
        access: lending.editor.take().map_or(Access::Read, Access::Rewrite),
        loan: lending.loan.take(),
    };
    let answer = callback.within(patience()).call_with(arguments, &mut grant);
    if let Access::Rewrite(editor) = grant.access {
        lending.editor = Some(editor);
    }
    lending.loan = grant.loan;
    answer
}

/// A raised failure has been worded by its host.
fn explain(label: &str, failure: Failure) -> zirium_mlir::Error {
    zirium_mlir::Error::invalid(match failure {
        Failure::Raised { text, .. } => text,
        other => format!("{label} callback failed: {other}"),
    })
}

/// Never inlined, so that a fiber that has changed threads finds its new thread's variable.
#[inline(never)]
fn patience() -> Option<Duration> {
    PATIENCE.get()
}

/// Shortens the timeout of each callback that `query` causes.
fn with_patience<R>(limit: Option<Duration>, query: impl FnOnce() -> R) -> R {
    let outer = PATIENCE.replace(limit);
    let answer = query();
    PATIENCE.set(outer);
    answer
}

impl<'a> FromTerm<'a> for Attachment {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (Plain(owner), Choice::<Interface>(interface), label, methods) = call.decode(term)?;
        let owner = find(call.context(), owner)?;
        let mut given = Given {
            call,
            label,
            methods,
            host: None,
        };
        let implemented = interface.implement(&mut given)?;
        let unknown = given.methods.first().map_or("", |it| &it.0.0);
        ensure!(unknown.is_empty(), "{} has no {unknown}", interface.name());
        Ok(Self {
            owner,
            implemented,
            host: given.host,
        })
    }
}

fn find(context: Context, owner: Owner) -> Result<interfaces::Owner> {
    let element = |kind, dialect: String, name: String| -> Result<_> {
        let model = loaded(context, &dialect)?.element(kind, &name)?;
        Ok(interfaces::Owner::Element(model))
    };
    match owner {
        Owner::Op(name) => registered(context, &name).map(interfaces::Owner::Op),
        Owner::Type(dialect, name) => element(Kind::Type, dialect, name),
        Owner::Attribute(dialect, name) => element(Kind::Attribute, dialect, name),
        Owner::Dialect(name) => loaded(context, &name).map(interfaces::Owner::Dialect),
    }
}

fn registered(context: Context, name: &str) -> Result<OpName> {
    let Some(found) = context.find_op(name) else {
        let hint = suggest::hint(name, context.op_names().into_iter().map(OpName::text));
        refuse!("\"{name}\" is not a registered op in this context{hint}");
    };
    Ok(found)
}

fn interface_attach(call: &mut Call, _: Context, attachments: Vec<Attachment>) -> Result<()> {
    // An interface adds to what its ops must satisfy.
    call.session().table.forget_verified();
    call.session().memo.clear();
    call.session().inferred = Default::default();
    for attachment in attachments {
        if let Some(host) = attachment.host {
            call.session().keep_host(host);
        }
        attachment.implemented.give_to(attachment.owner)?;
    }
    Ok(())
}

fn dialect_is_equipped(_: &mut Call, context: Context, dialect: &str) -> Result<bool> {
    Ok(loaded(context, dialect)?.is_claimed())
}

/// False if the dialect has its callbacks already.
fn dialect_equip(
    call: &mut Call,
    context: Context,
    dialect: &str,
    attachments: Vec<Attachment>,
) -> Result<bool> {
    let model = loaded(context, dialect)?;
    let is_first = !model.is_claimed();
    if is_first {
        interface_attach(call, context, attachments)?;
        model.claim();
    }
    Ok(is_first)
}

fn interface_implemented(
    _: &mut Call,
    context: Context,
    name: &str,
    Choice(interface): Choice<Interface>,
) -> Result<bool> {
    Ok(context
        .find_op(name)
        .is_some_and(|it| it.implements(interface)))
}

fn interface_table(_: &mut Call) -> Result<Vec<(Choice<Interface>, Vec<Described>)>> {
    let interfaces = Interface::NAMES.iter();
    Ok(interfaces
        .map(|it| (Choice(it.0), it.0.methods()))
        .collect())
}

impl<'a> FromTerm<'a> for NoData {
    fn from_term(_: &mut Call<'a>, _: Term<'a>) -> Result<Self> {
        Err(Error::expected("a function"))
    }
}

impl<'a, T: FromTerm<'a>> FromTerm<'a> for Fixed<T> {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        call.decode(term).map(Self)
    }
}

impl<'a> IntoTerm<'a> for LentRewriter {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        Lent(kinds::rewriter_base()).into_term(call)
    }
}

impl<'a> FromTerm<'a> for Folded {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        if Parts::read(term, &[kinds::value(), kinds::attribute()])?.kind == kinds::value() {
            return call.decode(term).map(Folded::Value);
        }
        call.decode(term).map(Folded::Attribute)
    }
}
