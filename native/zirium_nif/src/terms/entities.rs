//! MLIR's entities as handle structs.

use super::raw::{Word, field, make_map, unsigned};
use super::{Bytes, FromTerm, IntoTerm};
use crate::atoms::{self, kinds};
use crate::call::Call;
use crate::error::{Error, HandleFault, Result};
use crate::handles::Interned;
use rustler::{Atom, Encoder, Term};
use zirium_mlir::{
    Attribute, Block, Context, Identifier, Location, NamedAttribute, Node, Op, OpOperand, Region,
    Type, Value, refuse,
};

/// The fields of a handle struct, not yet checked.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub kind: Atom,
    pub anchor: Word<'a>,
    pub id: u64,
}

/// A `builtin.module` as a `Module` struct. A plain `Op` is read from that or an `Operation`.
#[derive(Clone, Copy)]
pub struct Module(pub Op);

impl<'a> Parts<'a> {
    /// Reads a handle of one of `kinds`. An error names the first.
    #[inline(always)]
    pub fn read(term: Term<'a>, kinds: &[Atom]) -> Result<Self> {
        let found = field(term, atoms::struct_key()).map(|it| it.as_c_arg());
        if let Some(&kind) = kinds.iter().find(|kind| Some(kind.as_c_arg()) == found)
            && let Some(anchor) = field(term, atoms::ref_key())
            && let Some(id) = field(term, atoms::id()).and_then(unsigned)
        {
            let anchor = anchor.into();
            return Ok(Self { kind, anchor, id });
        }
        Err(Error::Handle(HandleFault::WrongKind, kinds[0]))
    }
}

/// Makes the struct `kind`, whose fields are `id` and `ref`.
#[inline(always)]
pub fn handle<'a>(kind: Atom, anchor: Term<'a>, id: u64) -> Term<'a> {
    let env = anchor.get_env();
    let keys = [atoms::struct_key(), atoms::id(), atoms::ref_key()];
    make_map(env, keys, [kind.to_term(env), id.encode(env), anchor])
}

impl<'a> FromTerm<'a> for Context {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        call.check_anchor(Parts::read(term, &[kinds::context()])?)?;
        Ok(call.context())
    }
}

impl<'a> IntoTerm<'a> for Context {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        handle(kinds::context(), call.context_anchor(), 0)
    }
}

macro_rules! interned {
    ($($Entity:ident => $kind:ident),+) => {$(
        impl<'a> FromTerm<'a> for $Entity {
            #[inline]
            fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
                let parts = Parts::read(term, &[kinds::$kind()])?;
                call.check_anchor(parts)?;
                match call.session().interner.get(parts.id) {
                    Some(Interned::$Entity(entity)) => Ok(entity),
                    _ => Err(Error::Handle(HandleFault::WrongKind, parts.kind)),
                }
            }
        }

        impl<'a> IntoTerm<'a> for $Entity {
            #[inline]
            fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
                let id = call.session().interner.id_of(Interned::$Entity(self));
                handle(kinds::$kind(), call.context_anchor(), id)
            }
        }
    )+};
}

interned!(Type => ty, Attribute => attribute, Location => location);

macro_rules! nodes {
    ($($Entity:ident => [$kind:ident $(, $other:ident)*]),+) => {$(
        impl<'a> FromTerm<'a> for $Entity {
            #[inline]
            fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
                let parts = Parts::read(term, &[kinds::$kind() $(, kinds::$other())*])?;
                match call.resolve(parts)? {
                    Node::$Entity(entity) => Ok(entity),
                    _ => Err(Error::Handle(HandleFault::WrongKind, kinds::$kind())),
                }
            }
        }

        impl<'a> IntoTerm<'a> for $Entity {
            #[inline]
            fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
                let (anchor, id) = call.issue(self.into());
                handle(kinds::$kind(), anchor, id)
            }
        }
    )+};
}

nodes!(Op => [operation, module], Block => [block], Region => [region], Value => [value]);

impl<'a> FromTerm<'a> for Node {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        use kinds::{block, module, operation, region, value};
        let kinds = [operation(), module(), value(), block(), region()];
        call.resolve(Parts::read(term, &kinds)?)
    }
}

impl<'a> IntoTerm<'a> for Node {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        match self {
            Node::Op(op) => op.into_term(call),
            Node::Block(block) => block.into_term(call),
            Node::Region(region) => region.into_term(call),
            Node::Value(value) => value.into_term(call),
        }
    }
}

impl<'a> FromTerm<'a> for Module {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let parts = Parts::read(term, &[kinds::module(), kinds::operation()])?;
        match call.resolve(parts)? {
            Node::Op(op) if op.is_module() => Ok(Module(op)),
            _ => Err(Error::Handle(HandleFault::WrongKind, kinds::module())),
        }
    }
}

impl<'a> IntoTerm<'a> for Module {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let (anchor, id) = call.issue(self.0.into());
        handle(kinds::module(), anchor, id)
    }
}

/// Held as its op and an index, because an op's operands move when their number changes.
impl<'a> FromTerm<'a> for OpOperand {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let kind = kinds::op_operand();
        let owner = call.resolve(Parts::read(term, &[kind])?)?;
        let index = term.map_get(atoms::index()).and_then(Term::decode);
        match (owner, index) {
            (Node::Op(op), Ok(index)) => op.op_operand(index),
            _ => return Err(Error::Handle(HandleFault::WrongKind, kind)),
        }
        .ok_or(Error::Handle(HandleFault::Stale, kind))
    }
}

impl<'a> IntoTerm<'a> for OpOperand {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let (env, (anchor, id)) = (call.env, call.issue(self.owner().into()));
        let keys = [
            atoms::struct_key(),
            atoms::id(),
            atoms::index(),
            atoms::ref_key(),
        ];
        let kind = kinds::op_operand().to_term(env);
        make_map(
            env,
            keys,
            [kind, id.encode(env), self.index().encode(env), anchor],
        )
    }
}

/// Read from a binary.
impl<'a> FromTerm<'a> for Identifier {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let text = call.decode(term)?;
        if !call.has_context() {
            refuse!("expected a handle before the name");
        }
        Ok(call.context().identifier(text))
    }
}

impl<'a> IntoTerm<'a> for Identifier {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        Bytes(self.bytes()).into_term(call)
    }
}

/// `{name, attribute}`.
impl<'a> FromTerm<'a> for NamedAttribute {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let (name, value) = call.decode(term)?;
        Ok(Self { name, value })
    }
}

impl<'a> IntoTerm<'a> for NamedAttribute {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        (self.name, self.value).into_term(call)
    }
}
