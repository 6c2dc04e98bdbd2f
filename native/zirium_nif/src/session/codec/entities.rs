//! MLIR's entities as handle structs.

use super::{Bytes, FromTerm, IntoTerm};
use crate::session::Call;
use crate::terms::{Error, HandleFault, Parts, Result, Word, atoms, kinds};
use rustler::{Atom, Term};
use zirium_mlir::ffi::Interned;
use zirium_mlir::{
    Attribute, Block, Context, Identifier, Location, NamedAttribute, Node, Op, OpOperand, Region,
    Type, Value, refuse,
};

/// A `builtin.module` as a `Module` struct. A plain `Op` is read from that or an `Operation`.
#[derive(Clone, Copy)]
pub struct Module(pub Op);

impl<'a> Call<'a> {
    #[inline(never)]
    fn read_interned<T: Interned>(&mut self, handle: Word<'a>, kind: Atom) -> Result<T> {
        let parts = Parts::read(handle.term(self.env), &[kind])?;
        self.check_anchor(parts)?;
        let found = self.session().interner.get(parts.id);
        found.ok_or_else(|| Error::handle(HandleFault::WrongKind, kind))
    }

    #[inline(never)]
    fn read_node(&mut self, handle: Word<'a>, kinds: &[Atom]) -> Result<Node> {
        let parts = Parts::read(handle.term(self.env), kinds)?;
        self.resolve(parts)
    }

    #[inline(never)]
    fn node_word(&mut self, node: Node, kind: Atom) -> Word<'a> {
        let (anchor, id) = self.issue(node);
        Word::of(self.make_handle(kind, anchor, id))
    }

    #[inline(always)]
    fn node_handle(&mut self, node: Node, kind: Atom) -> Term<'a> {
        self.node_word(node, kind).term(self.env)
    }
}

impl<'a> FromTerm<'a> for Context {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let parts = Parts::read(term, &[kinds::context()])?;
        call.check_anchor(parts)?;
        Ok(call.context())
    }
}

impl<'a> IntoTerm<'a> for Context {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let anchor = call.context_term();
        call.make_handle(kinds::context(), anchor, 0)
    }
}

macro_rules! interned {
    ($($Entity:ident => $kind:ident),+) => {$(
        impl<'a> FromTerm<'a> for $Entity {
            #[inline(always)]
            fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
                call.read_interned(Word::of(term), kinds::$kind())
            }
        }

        impl<'a> IntoTerm<'a> for $Entity {
            #[inline(always)]
            fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
                let (id, anchor) = (call.session().interner.id_of(self), call.context_term());
                call.make_handle(kinds::$kind(), anchor, id)
            }
        }
    )+};
}

interned!(Type => ty, Attribute => attribute, Location => location);

macro_rules! nodes {
    ($($Entity:ident => [$kind:ident $(, $other:ident)*]),+) => {$(
        impl<'a> FromTerm<'a> for $Entity {
            #[inline(always)]
            fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
                match call.read_node(Word::of(term), &[kinds::$kind() $(, kinds::$other())*])? {
                    Node::$Entity(entity) => Ok(entity),
                    _ => Err(Error::handle(HandleFault::WrongKind, kinds::$kind())),
                }
            }
        }

        impl<'a> IntoTerm<'a> for $Entity {
            #[inline(always)]
            fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
                call.node_handle(self.into(), kinds::$kind())
            }
        }
    )+};
}

nodes!(Op => [operation, module], Block => [block], Region => [region], Value => [value]);

impl<'a> FromTerm<'a> for Node {
    #[inline(always)]
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        use kinds::{block, module, operation, region, value};
        let kinds = [operation(), module(), value(), block(), region()];
        call.read_node(Word::of(term), &kinds)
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
        match call.read_node(Word::of(term), &[kinds::module(), kinds::operation()])? {
            Node::Op(op) if op.is_module() => Ok(Module(op)),
            _ => Err(Error::handle(HandleFault::WrongKind, kinds::module())),
        }
    }
}

impl<'a> IntoTerm<'a> for Module {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        call.node_handle(self.0.into(), kinds::module())
    }
}

/// Held as its op and an index, because an op's operands move when their number changes.
impl<'a> FromTerm<'a> for OpOperand {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let kind = kinds::op_operand();
        let owner = call.read_node(Word::of(term), &[kind])?;
        let index = term.map_get(atoms::index()).and_then(Term::decode);
        match (owner, index) {
            (Node::Op(op), Ok(index)) => op.op_operand(index),
            _ => return Err(Error::handle(HandleFault::WrongKind, kind)),
        }
        .ok_or_else(|| Error::handle(HandleFault::Stale, kind))
    }
}

impl<'a> IntoTerm<'a> for OpOperand {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let owner = call.node_handle(self.owner().into(), kinds::op_operand());
        (atoms::zirium_operand(), owner, self.index()).into_term(call)
    }
}

/// Read from a binary or an atom.
impl<'a> FromTerm<'a> for Identifier {
    #[inline(always)]
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        if !call.has_context() {
            refuse!("expected a handle before the name");
        }
        call.identifier(term)
    }
}

impl<'a> IntoTerm<'a> for Identifier {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        Bytes(self.bytes()).into_term(call)
    }
}

/// `{name, attribute}`.
impl<'a> FromTerm<'a> for NamedAttribute {
    #[inline(always)]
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
