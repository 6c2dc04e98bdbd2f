//! What a constraint fixes of its values, which their text and their builders may leave out.

use super::compile::summarize;
use super::{Program, Subject, Test};
use crate::Type;
use crate::dialect::element::Element;
use crate::dialect::schema::{Composite, Id, Kind};
use zirium_syntax::format::{Constraint as Inference, Outline, Spelling};

#[derive(Clone, Default)]
pub struct Notation {
    /// How many arrays lie around each item.
    pub lists: usize,
    pub item: Item,
    /// Whether Elixir reads it as a bare value.
    pub is_plain: bool,
}

#[derive(Clone, Default)]
pub enum Item {
    #[default]
    Any,
    Typed(Type),
    DenseArray(Type),
    String,
    Symbol,
    Unit,
    /// An attribute of a dialect, by its name, such as `#arith.fastmath`.
    Named(String),
    Enum(Element),
}

impl Notation {
    fn of(item: Item) -> Self {
        Self {
            is_plain: matches!(item, Item::Enum(_)),
            item,
            lists: 0,
        }
    }

    fn of_element(element: &Element) -> Self {
        Self::of(match element.kind {
            Kind::Type => Item::Any,
            Kind::Attribute if element.cases.is_some() => Item::Enum(element.clone()),
            Kind::Attribute => Item::Named(element.to_string()),
        })
    }

    fn says_something(&self) -> bool {
        self.lists > 0 || !matches!(self.item, Item::Any)
    }
}

impl Program {
    /// One for each constraint.
    pub fn notations(&self) -> Vec<Notation> {
        summarize(&self.tests, |test, earlier: &[Notation]| match test {
            Test::Plain(part) => Notation {
                is_plain: true,
                ..earlier[*part].clone()
            },
            Test::ArrayOf(part) => {
                let Notation { lists, item, .. } = earlier[*part].clone();
                Notation {
                    lists: lists + 1,
                    item,
                    is_plain: false,
                }
            }
            Test::Typed(part) => match self.tests[*part] {
                Test::Is(Subject::Type(ty)) => Notation::of(Item::Typed(ty)),
                _ => Notation::default(),
            },
            Test::Composite(Composite::DenseArray, parts) => match self.tests[parts[0]] {
                Test::Is(Subject::Type(ty)) => Notation::of(Item::DenseArray(ty)),
                _ => Notation::default(),
            },
            Test::Parametric(element, _) | Test::Base(.., Some(element)) => {
                Notation::of_element(element)
            }
            Test::Base(Kind::Attribute, _, name, None) => {
                Notation::of(match name.strip_prefix("#builtin.") {
                    Some("string") => Item::String,
                    Some("symbol_ref") => Item::Symbol,
                    Some("unit") => Item::Unit,
                    Some(_) => Item::Any,
                    None => Item::Named(name.clone()),
                })
            }
            Test::Is(Subject::Attribute(value)) if value.is_unit() => Notation::of(Item::Unit),
            Test::AllOf(parts) => {
                let mut all = parts.iter().map(|&it| &earlier[it]);
                all.find(|it| it.says_something())
                    .cloned()
                    .unwrap_or_default()
            }
            Test::AnyOf(parts) if parts.len() == 1 => earlier[parts[0]].clone(),
            _ => Notation::default(),
        })
    }

    /// One for each constraint.
    pub fn spellings(&self) -> Vec<Spelling> {
        Spelling::all(self.tests.iter().map(|test| match test {
            Test::Parametric(element, _) | Test::Base(.., Some(element)) => {
                let keywords = element.cases.iter().flat_map(|it| it.names());
                Outline::Declared(element.to_string(), keywords.map(String::from).collect())
            }
            Test::Base(_, _, name, None) => Outline::Named(name.clone()),
            Test::Composite(Composite::DenseArray, _) => Outline::DenseArray,
            Test::AnyType | Test::ShapedOf(_) | Test::Composite(..) => Outline::Named("!".into()),
            Test::ArrayOf(_) => Outline::Named("#builtin.array".into()),
            Test::Typed(_) => Outline::Typed,
            Test::AnyOf(parts) => Outline::Either(parts.to_vec()),
            Test::AllOf(_) | Test::Plain(_) => Outline::Both(test.parts().to_vec()),
            Test::Any | Test::Is(_) => Outline::Any,
        }))
    }

    /// For each constraint, how its value and those of its parts follow from one another.
    pub fn inferences(&self) -> Vec<Inference> {
        let inference = |test: &Test| match (test, test.parts().to_vec()) {
            (Test::Is(_), _) => Inference::Exact,
            (Test::Base(.., Some(element)), _) if element.is_sole => Inference::Exact,
            (Test::Composite(Composite::DenseArray, _), _) => Inference::Other,
            (Test::Parametric(..) | Test::Composite(..), parts) => Inference::Built(parts),
            (Test::AllOf(_) | Test::Plain(_), parts) => Inference::Same(parts),
            (Test::AnyOf(_), parts) if parts.len() == 1 => Inference::Same(parts),
            (Test::ShapedOf(_) | Test::Typed(_), parts) => Inference::Holding(parts),
            _ => Inference::Other,
        };
        self.tests.iter().map(inference).collect()
    }

    /// The name that all of a constraint's types begin with.
    pub fn type_name(&self, id: Id) -> Option<String> {
        let names = summarize(
            &self.tests[..=id],
            |test, earlier: &[Option<String>]| match test {
                Test::Base(Kind::Type, _, name, _) => Some(name.replace("!builtin.", "")),
                Test::Parametric(element, _) => Some(element.to_string()),
                Test::AllOf(parts) => parts.iter().find_map(|&it| earlier[it].clone()),
                _ => None,
            },
        );
        names.into_iter().next_back()?
    }

    /// What an optional parameter accepts besides `unit`.
    pub fn when_present(&self, id: Id) -> Id {
        let is_unit =
            |id: Id| matches!(self.tests[id], Test::Is(Subject::Attribute(it)) if it.is_unit());
        match &self.tests[id] {
            Test::AnyOf(parts) if parts.len() == 2 && is_unit(parts[0]) => parts[1],
            _ => id,
        }
    }
}
