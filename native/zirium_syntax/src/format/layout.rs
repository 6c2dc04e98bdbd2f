//! Lays an operation out by a format, as pieces for a printer of text or of MLIR's objects.

use super::directive::Directive;
use super::element::{Argument, Attribute, Element, Format, Style};
use super::repetition::{Binding, Item, Repetition};
use super::slot::{Arity, Slot};
use std::ops::Range;

/// What laying out needs to know of an operation.
pub trait View {
    type Type: Copy + PartialEq;

    /// The positions among the operands, or among the results, that a slot covers.
    fn positions(&self, slot: Slot) -> Option<Range<usize>>;
    fn operand_type(&self, position: usize) -> Self::Type;
    fn result_type(&self, position: usize) -> Self::Type;
    fn is_function_type(&self, ty: Self::Type) -> bool;
    fn has_attribute(&self, name: &str) -> bool;
    /// An optional group is left out when its anchor has its default.
    fn has_default_value(&self, _name: &str) -> bool {
        false
    }
    fn attribute_type(&self, name: &str) -> Option<Self::Type>;
    /// The positions of a declared group of regions.
    fn regions(&self, group: usize) -> Range<usize> {
        group..group + 1
    }
    fn has_blocks(&self, position: usize) -> bool;
    /// The types of the arguments of a region's first block.
    fn argument_types(&self, _position: usize) -> Option<Vec<Self::Type>> {
        None
    }
    /// The positions of a declared group of successors.
    fn successors(&self, group: usize) -> Range<usize>;
}

#[derive(Clone, Copy, Debug)]
pub enum Piece<'a, T> {
    Text(&'a str),
    Operand(usize),
    Type(T),
    Attribute(&'a Attribute),
    /// The attributes that no piece prints. It brings its own leading space.
    Dictionary {
        keyword: bool,
    },
    /// The declared attributes among those. It brings its own leading space.
    Properties,
    Custom(usize),
    /// Its group, and its position.
    Region(usize, usize),
    Successor(usize),
    Arguments(usize),
    /// A region's argument by its position, with its type unless an operand gives that.
    Binding(&'a Binding, usize),
    /// The name of the one op in this region.
    Applied(usize),
    Signature(&'a Attribute, usize),
    /// It brings its own leading space.
    Directive(&'static Directive, &'a [String]),
}

/// Decides on the space before each token from the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Spacing {
    /// After an opening bracket.
    Tight,
    /// After a name, which a bracket may follow closely.
    #[default]
    Name,
    Loose,
}

impl Spacing {
    /// Moves past `token`, and says whether a space goes before it.
    pub fn advance(&mut self, token: &str) -> bool {
        let is_spaced = !matches!(
            (*self, token),
            (Self::Tight, _) | (_, "," | ")" | "]" | "}") | (Self::Name, "(" | "[" | "<" | ">")
        );
        *self = match token {
            "(" | "[" | "<" | "{" => Self::Tight,
            _ if token
                .starts_with(|first: char| first.is_alphabetic() || "_%@^".contains(first)) =>
            {
                Self::Name
            }
            _ => Self::Loose,
        };
        is_spaced
    }
}

struct Layout<'a, 'v, V: View> {
    format: &'a Format,
    view: &'v V,
    pieces: Vec<Piece<'a, V::Type>>,
    spacing: Spacing,
}

impl Format {
    /// `None` if the format cannot express the operation's types or lacks one of its parts.
    pub fn layout<V: View>(&self, view: &V) -> Option<Vec<Piece<'_, V::Type>>> {
        let mut layout = Layout {
            format: self,
            view,
            pieces: Vec::with_capacity(16),
            spacing: Spacing::default(),
        };
        layout.sequence(&self.elements)?;
        Some(layout.pieces)
    }
}

impl<'a, V: View> Layout<'a, '_, V> {
    fn space(&mut self, like: &str) {
        if self.spacing.advance(like) {
            self.pieces.push(Piece::Text(" "));
        }
    }

    fn put(&mut self, like: &str, piece: Piece<'a, V::Type>) {
        self.space(like);
        self.pieces.push(piece);
    }

    fn token(&mut self, token: &'a str) {
        self.put(token, Piece::Text(token));
    }

    fn list(&mut self, like: &str, pieces: impl IntoIterator<Item = Piece<'a, V::Type>>) {
        for (index, piece) in pieces.into_iter().enumerate() {
            if index > 0 {
                self.token(",");
            }
            self.put(like, piece);
        }
    }

    fn sequence(&mut self, elements: &'a [Element]) -> Option<()> {
        elements.iter().try_for_each(|it| self.element(it))
    }

    fn element(&mut self, element: &'a Element) -> Option<()> {
        match element {
            Element::Literal(token)
                if !self.format.has_angles && ["<", ">"].contains(&&**token) =>
            {
                self.put("", Piece::Text(token));
            }
            Element::Literal(token) if &**token == ">" => self.put(")", Piece::Text(token)),
            Element::Literal(token) => self.token(token),
            Element::Space(true) => self.spacing = Spacing::Loose,
            Element::Space(false) => self.spacing = Spacing::Tight,
            Element::Operands(slot, arity) => {
                let positions = self.view.positions(*slot)?;
                if *arity == Arity::Single && positions.len() != 1 {
                    return None;
                }
                self.list("%", positions.map(Piece::Operand));
            }
            Element::Attribute(index) => {
                let attribute = self.attribute(*index)?;
                match attribute.style {
                    Style::Flag => self.pieces.push(Piece::Attribute(attribute)),
                    Style::Literal | Style::Keyword if attribute.name != "callee" => {
                        self.put("", Piece::Attribute(attribute));
                    }
                    _ => self.put("@", Piece::Attribute(attribute)),
                }
            }
            Element::Dictionary { keyword } => {
                let keyword = *keyword;
                self.pieces.push(Piece::Dictionary { keyword });
            }
            Element::Type(slots) => self.shared_type(slots)?,
            Element::Types(slot, _) => {
                self.list("", self.types(*slot)?.into_iter().map(Piece::Type))
            }
            Element::FunctionType(inputs, results) => {
                self.parenthesized(self.types(*inputs)?);
                self.token("->");
                self.one_or_many(self.types(*results)?);
            }
            Element::Properties => self.pieces.push(Piece::Properties),
            Element::Custom(index) => self.put("", Piece::Custom(*index)),
            Element::Clauses {
                clauses,
                has_commas,
            } => {
                let count = self.pieces.len();
                for clause in clauses {
                    if clause.iter().any(|it| self.is_present(it)) {
                        if *has_commas && self.pieces.len() > count {
                            self.token(",");
                        }
                        self.sequence(clause)?;
                    }
                }
            }
            Element::Repetition(repetition) => self.repetition(repetition)?,
            Element::Applied(group, slots) => {
                let region = self.view.regions(*group).start;
                let types: Option<Vec<_>> = slots.iter().map(|&it| self.types(it)).collect();
                (self.view.argument_types(region)? == types?.concat()).then_some(())?;
                self.put("", Piece::Applied(region));
            }
            Element::Regions(group, _) => {
                self.list(
                    "",
                    self.view
                        .regions(*group)
                        .map(|at| Piece::Region(*group, at)),
                );
            }
            Element::Successors(group, _) => {
                self.list("^", self.view.successors(*group).map(Piece::Successor));
            }
            Element::Arguments(region) => {
                self.bracketed(Piece::Arguments(self.view.regions(*region).start))
            }
            Element::Signature { attribute, region } => {
                let region = self.view.regions(*region).start;
                self.bracketed(Piece::Signature(self.attribute(*attribute)?, region));
            }
            Element::Optional {
                anchor,
                present,
                absent,
            } => {
                let is_present = self.is_present(&present[*anchor]);
                let (chosen, other) = if is_present {
                    (present, absent)
                } else {
                    (absent, present)
                };
                if other.iter().any(|it| self.would_be_lost(it)) {
                    return None;
                }
                self.sequence(chosen)?;
            }
            Element::Directive(directive, arguments) => {
                self.pieces.push(Piece::Directive(directive, arguments));
                self.spacing = Spacing::Loose;
            }
        }
        Some(())
    }

    /// How often it repeats, if its lists agree on that and its arguments on their types.
    fn rounds(&self, repetition: &Repetition) -> Option<usize> {
        let (view, runs) = (self.view, repetition.bindings().count());
        let first = |it: &Binding| view.argument_types(view.regions(it.regions[0]).start);
        let rounds = match repetition.slots().next() {
            Some(slot) => view.positions(slot)?.len(),
            None => first(repetition.bindings().next()?)?.len() / runs,
        };
        for binding in repetition.bindings() {
            let types = first(binding).filter(|it| it.len() == rounds * runs)?;
            let own = &types[binding.run * rounds..][..rounds];
            let is_same =
                |&it: &usize| view.argument_types(view.regions(it).start).as_ref() == Some(&types);
            let is_like = |slot| self.types(slot).is_some_and(|it| it == own);
            (binding.regions.iter().all(is_same) && binding.like.is_none_or(is_like))
                .then_some(())?;
        }
        let agrees = |slot| view.positions(slot).is_some_and(|it| it.len() == rounds);
        repetition.slots().all(agrees).then_some(rounds)
    }

    fn repetition(&mut self, repetition: &'a Repetition) -> Option<()> {
        let rounds = self.rounds(repetition)?;
        for round in 0..rounds {
            match repetition.has_commas {
                _ if round == 0 => {}
                true => self.token(","),
                false => self.spacing = Spacing::Loose,
            }
            for item in &repetition.items {
                let position = |slot| Some(self.view.positions(slot)?.start + round);
                match *item {
                    Item::Fixed(ref element) => self.element(element)?,
                    Item::Operand(slot) => self.put("%", Piece::Operand(position(slot)?)),
                    Item::Type(slot) => {
                        self.put("", Piece::Type(self.view.operand_type(position(slot)?)))
                    }
                    Item::Binding(ref it) => {
                        self.put("%", Piece::Binding(it, it.run * rounds + round))
                    }
                }
            }
        }
        Some(())
    }

    fn bracketed(&mut self, piece: Piece<'a, V::Type>) {
        self.put("(", piece);
        self.spacing = Spacing::Loose;
    }

    fn attribute(&self, index: usize) -> Option<&'a Attribute> {
        let attribute = &self.format.attributes[index];
        self.view
            .has_attribute(&attribute.name)
            .then_some(attribute)
    }

    fn is_present(&self, element: &Element) -> bool {
        let has_values = |slot: &Slot| self.types(*slot).is_some_and(|all| !all.is_empty());
        match element {
            Element::Operands(slot, _) | Element::Types(slot, _) => has_values(slot),
            Element::Type(slots) => slots.iter().any(has_values),
            Element::FunctionType(inputs, results) => has_values(inputs) || has_values(results),
            Element::Attribute(attribute) | Element::Signature { attribute, .. } => self
                .attribute(*attribute)
                .is_some_and(|it| !self.view.has_default_value(&it.name)),
            Element::Regions(group, Arity::Single) | Element::Arguments(group) => {
                self.view.has_blocks(self.view.regions(*group).start)
            }
            Element::Regions(group, _) => !self.view.regions(*group).is_empty(),
            Element::Custom(index) => {
                self.format.customs[*index]
                    .arguments
                    .iter()
                    .any(|it| match it {
                        Argument::Operands(slot, _) | Argument::Types(slot, _) => has_values(slot),
                        Argument::Attribute(index) => self.is_present(&Element::Attribute(*index)),
                    })
            }
            Element::Successors(group, _) => !self.view.successors(*group).is_empty(),
            Element::Directive(_, arguments) => {
                (arguments.first()).is_none_or(|name| self.view.has_attribute(name))
            }
            Element::Optional {
                present, absent, ..
            } => present.iter().chain(absent).any(|it| self.is_present(it)),
            Element::Repetition(repetition) => self.rounds(repetition) != Some(0),
            Element::Applied(group, _) => self.view.has_blocks(self.view.regions(*group).start),
            Element::Clauses { clauses, .. } => {
                clauses.iter().flatten().any(|it| self.is_present(it))
            }
            Element::Literal(_)
            | Element::Space(_)
            | Element::Dictionary { .. }
            | Element::Properties => false,
        }
    }

    /// An attribute that is left out still has the dictionary to go to.
    fn would_be_lost(&self, element: &Element) -> bool {
        match element {
            Element::Attribute(_) | Element::Directive(..) => false,
            Element::Type(slots) if matches!(slots[..], [Slot::Attribute(_)]) => false,
            Element::Optional {
                present, absent, ..
            } => present
                .iter()
                .chain(absent)
                .any(|it| self.would_be_lost(it)),
            _ => self.is_present(element),
        }
    }

    fn types(&self, slot: Slot) -> Option<Vec<V::Type>> {
        let view = self.view;
        Some(match slot {
            Slot::Attribute(index) => {
                vec![view.attribute_type(&self.format.attributes[index].name)?]
            }
            _ if slot.is_operand() => view
                .positions(slot)?
                .map(|at| view.operand_type(at))
                .collect(),
            _ => view
                .positions(slot)?
                .map(|at| view.result_type(at))
                .collect(),
        })
    }

    fn shared_type(&mut self, slots: &[Slot]) -> Option<()> {
        let lists: Vec<_> = slots
            .iter()
            .map(|&slot| self.types(slot))
            .collect::<Option<_>>()?;
        let takes_list = slots.iter().all(|slot| slot.is_aggregate());
        let all = lists.concat();
        let shared = all
            .first()
            .filter(|first| all.iter().all(|ty| ty == *first));
        match (shared, slots) {
            (_, [Slot::Results]) => self.one_or_many(all),
            (Some(&ty), _)
                if !(takes_list && slots.len() == 1 && self.view.is_function_type(ty)) =>
            {
                self.put("", Piece::Type(ty));
            }
            _ if takes_list && lists.iter().all(|list| *list == lists[0]) => {
                self.parenthesized(lists[0].clone());
            }
            _ => return None,
        }
        Some(())
    }

    fn one_or_many(&mut self, types: Vec<V::Type>) {
        match types[..] {
            [only] if !self.view.is_function_type(only) => self.put("", Piece::Type(only)),
            _ => self.parenthesized(types),
        }
    }

    fn parenthesized(&mut self, types: Vec<V::Type>) {
        self.put("", Piece::Text("("));
        self.spacing = Spacing::Tight;
        self.list("", types.into_iter().map(Piece::Type));
        self.token(")");
    }
}
