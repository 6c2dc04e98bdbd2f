//! Checks that a layout would be read as it is meant, before MLIR's printer writes it. An absent
//! group may leave the next thing in its place, and an earlier format may take the text first.

use super::element::{Attribute, Element, Format, Style};
use super::embedded::Lookahead;
use super::grammar::Grammar;
use super::layout::{Piece, View};
use super::matcher::{Capture, ReadCustom, Role};
use super::slot::{Arity, Slot};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// An op laid out by a format, with what stands in for the text of its parts.
pub struct Sketch<'a, T> {
    pub format: &'a Format,
    pub pieces: &'a [Piece<'a, T>],
    /// Whether any attributes are left for each of these.
    pub has_dictionary: bool,
    pub has_properties: bool,
    /// A short literal that is written like the attribute.
    pub sample: &'a dyn Fn(&Attribute) -> Cow<'static, str>,
    /// The text of each custom directive.
    pub customs: &'a [String],
}

/// What a piece must be captured as.
#[derive(Debug, PartialEq, Eq)]
enum Meaning<'a> {
    Operand,
    Type,
    Attribute(&'a str),
    Dictionary,
    Properties,
    Custom(usize),
    Region(usize),
    Successor,
}

impl Format {
    /// Whether each element can be read in one way only.
    fn is_plain(&self) -> bool {
        self.elements.iter().all(|element| match element {
            Element::Literal(token) => token != "{",
            Element::Operands(_, arity) => *arity == Arity::Single,
            Element::Space(_)
            | Element::Dictionary { .. }
            | Element::Type(_)
            | Element::FunctionType(..) => true,
            _ => false,
        })
    }
}

impl<'a, T: Copy> Sketch<'a, T> {
    pub(super) fn text(&self, view: &impl View<Type = T>) -> String {
        let pieces = self.pieces.iter().map(|&it| self.piece(it, view).0);
        pieces.fold(String::from("op"), |text, piece| text + &piece)
    }

    fn piece(
        &self,
        piece: Piece<'a, T>,
        view: &impl View<Type = T>,
    ) -> (Cow<'a, str>, Option<Meaning<'a>>) {
        let (text, meaning) = match piece {
            Piece::Text(text) => (text, None),
            Piece::Operand(_) => ("%0", Some(Meaning::Operand)),
            Piece::Type(ty) if view.is_function_type(ty) => ("() -> i1", Some(Meaning::Type)),
            Piece::Type(_) => ("i1", Some(Meaning::Type)),
            Piece::Attribute(it) if it.style == Style::Flag => {
                ("", Some(Meaning::Attribute(&it.name)))
            }
            Piece::Attribute(it) => return ((self.sample)(it), Some(Meaning::Attribute(&it.name))),
            Piece::Dictionary { .. } if !self.has_dictionary => ("", None),
            Piece::Dictionary { keyword: true } => (" attributes {a}", Some(Meaning::Dictionary)),
            Piece::Dictionary { keyword: false } => (" {a}", Some(Meaning::Dictionary)),
            Piece::Properties if self.has_properties => (" <{a}>", Some(Meaning::Properties)),
            Piece::Custom(index) => (&*self.customs[index], Some(Meaning::Custom(index))),
            Piece::Region(group, _) => ("{\n}", Some(Meaning::Region(group))),
            Piece::Successor(_) => ("^a", Some(Meaning::Successor)),
            Piece::Binding(it, _) if it.like.is_some() => ("%a", None),
            Piece::Binding(..) => ("%a: i1", Some(Meaning::Type)),
            Piece::Applied(_) => ("a.b", None),
            Piece::Arguments(_) => ("()", None),
            Piece::Signature(it, _) => ("()", Some(Meaning::Attribute(&it.name))),
            Piece::Properties | Piece::Directive(..) => ("", None),
        };
        (text.into(), meaning)
    }
}

impl Grammar {
    pub fn reads_back<V: View>(
        &self,
        sketch: &Sketch<V::Type>,
        view: &V,
        read_custom: ReadCustom,
    ) -> bool {
        let format = sketch.format;
        if std::ptr::eq(format, &self.formats[0]) && format.is_plain() {
            return true;
        }
        let text = sketch.text(view);
        let meant = sketch
            .pieces
            .iter()
            .filter_map(|&it| sketch.piece(it, view).1);
        let results = view.positions(Slot::Results).map_or(0, |all| all.len());
        let mut captures = Vec::with_capacity(sketch.pieces.len());
        let read = self.look_ahead(&text, true, results, read_custom, &mut captures);
        matches!(read, Lookahead::Matched(it) if std::ptr::eq(it, format))
            && captures
                .iter()
                .filter_map(|it| meaning(format, it))
                .eq(meant)
            && has_sizes_of(view, &captures)
            && !misleads_mlir(&captures)
    }
}

fn meaning<'a>(format: &'a Format, capture: &Capture) -> Option<Meaning<'a>> {
    Some(match capture.role {
        Role::Operand(_) => Meaning::Operand,
        Role::SharedType(_)
        | Role::ListedType
        | Role::NextType(_)
        | Role::ArgumentType
        | Role::ReturnType => Meaning::Type,
        Role::Attribute(index) => Meaning::Attribute(&format.attributes[index].name),
        Role::Dictionary => Meaning::Dictionary,
        Role::Properties => Meaning::Properties,
        Role::Custom(index) => Meaning::Custom(index),
        Role::Region(index) => Meaning::Region(index),
        Role::Successor(_) => Meaning::Successor,
        _ => return None,
    })
}

/// Whether each list that was read is as long as its group.
fn has_sizes_of(view: &impl View, captures: &[Capture]) -> bool {
    let size = |slot| view.positions(slot).map_or(0, |all| all.len());
    let items: Vec<_> = captures
        .iter()
        .map(|it| &it.role)
        .filter(|it| **it != Role::Token)
        .collect();
    let mut operands = BTreeMap::new();
    for item in &items {
        if let Role::Operand(slot) = **item {
            *operands.entry(slot).or_insert(0) += 1;
        }
    }
    let mut runs = items.chunk_by(|a, b| a == b || **b == Role::ListedType);
    runs.all(|run| match *run[0] {
        Role::Operand(slot) => operands[&slot] == size(slot),
        Role::Successor(group) => run.len() == view.successors(group).len(),
        Role::TypeList(slots) => slots.iter().all(|&slot| run.len() - 1 == size(slot)),
        _ => true,
    })
}

/// MLIR reads on where our matcher would stop: from an operand into `#`, from a symbol into two
/// colons, and from a dialect's attribute into a colon, after which it wants a type.
fn misleads_mlir(captures: &[Capture]) -> bool {
    let written: Vec<_> = captures.iter().filter(|it| !it.text.is_empty()).collect();
    let first = |index: usize| written.get(index).map(|it| it.text.as_bytes()[0]);
    let is_type = |it: &&Capture| matches!(it.role, Role::SharedType(_) | Role::ListedType);
    (0..written.len()).any(|at| match (first(at), first(at + 1)) {
        (Some(b'%'), Some(b'#')) => true,
        (Some(b'@'), Some(b':')) => first(at + 2) == Some(b':'),
        (Some(b'#'), Some(b':')) => !written.get(at + 2).is_some_and(is_type),
        _ => false,
    })
}
