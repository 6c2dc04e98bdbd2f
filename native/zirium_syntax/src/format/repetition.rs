//! `each(...)`: lists that are written side by side, such as `%a = %x, %b = %y`.

use super::compile::{Compiler, Variable};
use super::element::Element;
use super::matcher::{Matcher, Role};
use super::scanner::Result;
use super::slot::{Arity, Slot};
use crate::text::Kind;

#[derive(Clone, Debug)]
pub(crate) struct Repetition {
    pub items: Vec<Item>,
    pub has_commas: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Item {
    /// A literal or a space.
    Fixed(Element),
    Operand(Slot),
    Type(Slot),
    Binding(Binding),
}

/// One argument of some regions' first blocks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub regions: Vec<usize>,
    /// A block's arguments are all those of the first run, then all those of the second.
    pub run: usize,
    /// The operands whose types the arguments have. Without them, each is written with its type.
    pub like: Option<Slot>,
}

impl Repetition {
    pub fn bindings(&self) -> impl Iterator<Item = &Binding> {
        self.items.iter().filter_map(|it| match it {
            Item::Binding(binding) => Some(binding),
            _ => None,
        })
    }

    pub fn slots(&self) -> impl Iterator<Item = Slot> {
        self.items.iter().filter_map(|it| match *it {
            Item::Operand(slot) | Item::Type(slot) => Some(slot),
            _ => None,
        })
    }
}

impl Compiler<'_> {
    pub fn repetition(&mut self, start: usize, has_commas: bool) -> Result<Element> {
        self.scan.expect('(')?;
        let items = Vec::new();
        let mut repetition = Repetition { items, has_commas };
        while !self.scan.eat(')') {
            let item = self.repeated(&repetition)?;
            repetition.items.push(item);
        }
        let operand = repetition.items.iter().find_map(|it| match *it {
            Item::Operand(slot) => Some(slot),
            _ => None,
        });
        for item in &mut repetition.items {
            if let Item::Binding(Binding {
                like: like @ Some(_),
                ..
            }) = item
            {
                *like = operand;
                if operand.is_none() {
                    return self.refuse(start, "name(...) takes the type of an operand beside it");
                }
            }
        }
        if operand.is_none() && repetition.bindings().next().is_none() {
            return self.refuse(start, "each(...) needs operands or arguments to repeat");
        }
        (self.is_strict, self.latest_list) = (true, None);
        Ok(Element::Repetition(repetition))
    }

    fn repeated(&mut self, earlier: &Repetition) -> Result<Item> {
        let at = self.scan.skip_spaces();
        if self.scan.rest().starts_with('`') {
            return self.element().map(Item::Fixed);
        }
        let word = self.scan.name();
        if word == "argument" || word == "name" {
            return self.binding(earlier, word == "name").map(Item::Binding);
        }
        let item = match word {
            "type" => {
                self.scan.expect('(')?;
                let slot = self.target(None)?;
                self.scan.expect(')').map(|()| (Item::Type(slot), slot))?
            }
            "" if self.scan.rest().starts_with('$') => {
                let (variable, at) = self.argument()?;
                match self.capture(variable, at, None)? {
                    Element::Operands(slot, _) => (Item::Operand(slot), slot),
                    _ => return self.refuse(at, "only operands can be repeated by name"),
                }
            }
            _ => {
                let rule =
                    "each(...) takes literals, operands, type(...), argument(...) and name(...)";
                return self.refuse(at, rule);
            }
        };
        match item {
            (item, slot @ Slot::Operand(_)) if self.arity(slot) == Arity::Variadic => Ok(item),
            _ => self.refuse(at, "only variadic operands can be repeated"),
        }
    }

    fn binding(&mut self, earlier: &Repetition, is_bare: bool) -> Result<Binding> {
        self.scan.expect('(')?;
        let (start, mut regions) = (self.scan.at, Vec::new());
        if let Some(first) = earlier.bindings().next() {
            while regions.is_empty() || self.scan.eat(',') {
                regions.push(match self.argument()? {
                    (Variable::Region(index), _) => index,
                    _ => usize::MAX,
                });
            }
            if regions != first.regions {
                return self.refuse(
                    start,
                    "the arguments in one each(...) are of the same regions",
                );
            }
        }
        while regions.is_empty() || self.scan.eat(',') {
            regions.push(self.region_argument()?);
        }
        self.scan.expect(')')?;
        self.borrowing.extend(regions.iter().filter(|_| is_bare));
        Ok(Binding {
            regions,
            run: earlier.bindings().count(),
            like: is_bare.then_some(Slot::Operands),
        })
    }
}

impl<'a> Matcher<'a, '_> {
    pub(super) fn repetition(&mut self, repetition: &'a Repetition) {
        for round in 0.. {
            let (cursor, count) = (self.cursor, self.captures.len());
            let may_go_on = round == 0 || !repetition.has_commas || self.eat(",");
            if !(may_go_on
                && repetition
                    .items
                    .iter()
                    .all(|it| self.repeated(it).is_some()))
            {
                self.cursor = cursor;
                return self.captures.truncate(count);
            }
        }
    }

    fn repeated(&mut self, item: &'a Item) -> Option<()> {
        match item {
            Item::Fixed(Element::Literal(token)) => self.token(token),
            Item::Fixed(_) => Some(()),
            Item::Operand(slot) => self.operands(*slot, Arity::Single),
            Item::Type(slot) => self.one_type(Role::NextType(slot)).map(drop),
            Item::Binding(binding) => {
                let (at, name) = self.take(Kind::Value, "an argument")?;
                self.push(Role::Binding(binding), at, name);
                binding
                    .like
                    .map_or_else(|| self.argument_type(), |_| Some(()))
            }
        }
    }
}
