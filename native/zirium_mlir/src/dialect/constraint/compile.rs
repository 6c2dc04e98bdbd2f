//! Resolves the names in a definition's constraints, and finds those that nothing can satisfy.

use super::{Program, Test};
use crate::dialect::element::Element;
use crate::dialect::schema::{Constraint, Count, Definition, Id, Kind, Named, Place, Reference};
use crate::dialect::{fault, listing};
use crate::{Attribute, Context, Result, suggest};
use rustc_hash::FxHashSet;

const COMMON_BASES: &[&str] = &[
    "!builtin.integer",
    "!builtin.index",
    "!builtin.tensor",
    "!builtin.unranked_tensor",
    "!builtin.memref",
    "!builtin.vector",
    "!builtin.function",
    "!builtin.complex",
    "!builtin.tuple",
    "#builtin.integer",
    "#builtin.float",
    "#builtin.string",
    "#builtin.array",
    "#builtin.dictionary",
    "#builtin.symbol_ref",
    "#builtin.type",
    "#builtin.unit",
    "#builtin.dense_array",
    "#builtin.dense_int_or_fp_elements",
];

/// A type or attribute that constraints may refer to.
pub struct Entry {
    pub symbol: String,
    pub parameters: usize,
    pub element: Element,
}

/// What names mean while a set of dialects is being loaded.
pub struct Catalog<'a> {
    pub context: Context,
    /// The dialects that are not registered yet.
    pub drafts: &'a [(&'a str, &'a [Entry])],
    /// False while MLIR's threads may be running.
    pub loads_dialects: bool,
}

type Resolved<T> = std::result::Result<T, String>;

impl Catalog<'_> {
    pub fn compile(&self, definition: &Definition) -> Result<Program> {
        let resolve = |(constraint, place): &(Constraint, Place)| {
            self.test(constraint)
                .map_err(|problem| fault(place.0, problem))
        };
        let tests: Vec<_> = definition
            .constraints
            .iter()
            .map(resolve)
            .collect::<Result<_>>()?;
        let depths = summarize(&tests, |test, depths: &[usize]| {
            1 + test
                .parts()
                .iter()
                .map(|&part| depths[part])
                .max()
                .unwrap_or(0)
        });
        let mut program = Program {
            depth: depths.into_iter().max().unwrap_or(0),
            locals: vec![Box::default(); tests.len()],
            tests,
        };
        program.find_locals(definition);
        program.check_satisfiable(definition).map_err(|problem| {
            let message = format!("{} '{}': {problem}", definition.noun(), definition.name());
            fault(definition.place.0, message)
        })?;
        Ok(program)
    }

    fn test(&self, constraint: &Constraint) -> Resolved<Test> {
        Ok(match constraint {
            Constraint::Any => Test::Any,
            Constraint::Is(value) => Test::Is((*value).into()),
            Constraint::BaseName(name) => self.base(name)?,
            Constraint::Base(reference) => self.find(reference)?.element.base(),
            Constraint::Parametric(reference, parts) => {
                let Entry {
                    parameters,
                    element,
                    ..
                } = self.find(reference)?;
                if parts.len() != *parameters {
                    let given = parts.len();
                    return Err(format!(
                        "'{element}' has {parameters} parameter(s), but the constraint gives {given}"
                    ));
                }
                Test::Parametric(element.clone(), parts.as_slice().into())
            }
            Constraint::AnyOf(parts) => Test::AnyOf(distinct("any_of", parts)?),
            Constraint::AllOf(parts) => Test::AllOf(distinct("all_of", parts)?),
            Constraint::ShapedOf(part) => Test::ShapedOf(*part),
            Constraint::ArrayOf(part) => Test::ArrayOf(*part),
            Constraint::Typed(part) => Test::Typed(*part),
            Constraint::Composite(kind, parts) if parts.len() != kind.part_count() => {
                return Err(format!("{} has {} part(s)", kind.name(), kind.part_count()));
            }
            Constraint::Composite(kind, parts) => Test::Composite(*kind, parts.as_slice().into()),
            Constraint::Plain(part) => Test::Plain(*part),
        })
    }

    fn entries(&self, dialect: &str) -> Option<&[Entry]> {
        let draft = self.drafts.iter().find(|draft| draft.0 == dialect);
        let loaded = || Some(self.context.dialect_model(dialect)?.entries());
        draft.map(|draft| draft.1).or_else(loaded)
    }

    fn find(&self, Reference { dialect, symbol }: &Reference) -> Resolved<&Entry> {
        let missing = format!("symbol '@{dialect}::@{symbol}' not found");
        let entries = self.entries(dialect).ok_or_else(|| {
            format!("{missing}: '{dialect}' is neither in this schema nor loaded from another")
        })?;
        entries
            .iter()
            .find(|it| &it.symbol == symbol)
            .ok_or_else(|| {
                let known = listing(entries.iter().map(|it| &it.symbol));
                format!("{missing}: the types and attributes of '{dialect}' are {known}")
            })
    }

    fn base(&self, name: &str) -> Resolved<Test> {
        let (kind, bare) = Kind::split(name).ok_or_else(|| {
            format!("the base type or attribute name {name:?} should start with '!' or '#'")
        })?;
        let dialect = bare.split('.').next().unwrap_or_default();
        let entries = self.entries(dialect);
        let own = entries.into_iter().flatten().map(|it| &it.element);
        if let Some(element) = own.clone().find(|it| it.to_string() == name) {
            return Ok(element.base());
        }
        if entries.is_none() && self.loads_dialects {
            self.context.load_dialect(dialect);
        }
        match self.context.base_id(bare, kind == Kind::Type) {
            Some(id) if id == Attribute::id_of_types() => Ok(Test::AnyType),
            Some(id) => Ok(Test::Base(kind, id, name.into(), None)),
            None => {
                let known = own.map(Element::to_string);
                let hint =
                    suggest::hint(name, known.chain(COMMON_BASES.iter().map(|&it| it.into())));
                Err(format!(
                    "no registered {} with name {name}{hint}",
                    kind.name()
                ))
            }
        }
    }
}

impl Element {
    fn base(&self) -> Test {
        Test::Base(self.kind, self.id, self.to_string(), Some(self.clone()))
    }
}

fn distinct(combinator: &str, parts: &[Id]) -> Resolved<Box<[Id]>> {
    if parts.is_empty() {
        return Err(format!("{combinator} needs at least one constraint"));
    }
    let mut seen = FxHashSet::default();
    Ok(parts
        .iter()
        .copied()
        .filter(|&part| seen.insert(part))
        .collect())
}

/// Computes something for each test from the same for the tests before it.
pub(super) fn summarize<T>(tests: &[Test], summary: impl Fn(&Test, &[T]) -> T) -> Vec<T> {
    tests.iter().fold(Vec::new(), |mut earlier, test| {
        earlier.push(summary(test, &earlier));
        earlier
    })
}

impl Program {
    /// A test is local to a list when nothing outside that list leads to it.
    fn find_locals(&mut self, definition: &Definition) {
        let slots = definition.slots();
        let attributes = definition.attributes().iter().map(|it| it.constraint);
        let roots = |except: Option<Id>| {
            let is_excepted = move |count, id| count == Count::Mixed && Some(id) == except;
            let kept = slots
                .iter()
                .filter(move |it| !is_excepted(it.count, it.constraint));
            kept.map(|it| it.constraint).chain(attributes.clone())
        };
        let only_inside = |item: Id, outside: Vec<bool>| -> Box<[Id]> {
            let inside = self.reachable([item], |_| true);
            (0..=item)
                .filter(|&id| inside[id] && !outside[id])
                .collect()
        };

        // An array is never a value's type, so no test has both roles.
        let mut locals = self.locals.clone();
        for slot in slots.iter().filter(|it| it.count == Count::Mixed) {
            let outside = self.reachable(roots(Some(slot.constraint)), |_| true);
            locals[slot.constraint] = only_inside(slot.constraint, outside);
        }
        for (array, test) in self.tests.iter().enumerate() {
            if let &Test::ArrayOf(item) = test {
                let outside = self.reachable(roots(None), |id| id != array);
                locals[array] = only_inside(item, outside);
            }
        }
        self.locals = locals;
    }

    fn check_satisfiable(&self, definition: &Definition) -> Resolved<()> {
        let accepts_types = summarize(&self.tests, |test, earlier: &[bool]| match test {
            Test::Any | Test::AnyType | Test::ShapedOf(_) => true,
            Test::ArrayOf(_) | Test::Typed(_) => false,
            Test::Composite(it, _) => it.kind() == Kind::Type,
            Test::Plain(part) => earlier[*part],
            Test::Is(value) => value.kind() == Kind::Type,
            Test::Base(kind, ..) => *kind == Kind::Type,
            Test::Parametric(element, _) => element.kind == Kind::Type,
            Test::AnyOf(parts) => parts.iter().any(|&part| earlier[part]),
            Test::AllOf(parts) => parts.iter().all(|&part| earlier[part]),
        });
        if let Some(slot) = definition
            .slots()
            .into_iter()
            .find(|it| !accepts_types[it.constraint])
        {
            return Err(format!(
                "'{}' is a value and needs a type, but its constraint accepts only an attribute: {}",
                slot.name,
                self.describe(slot.constraint)
            ));
        }

        let is_exact = summarize(&self.tests, |test, earlier: &[bool]| match test {
            Test::Parametric(_, parts) => parts.iter().all(|&part| earlier[part]),
            other => matches!(other, Test::Is(_)),
        });
        for slot in definition.attributes() {
            let Some(default) = slot.default else {
                continue;
            };
            if !is_exact[default] {
                return Err(format!(
                    "the default of '{}' is not one exact value",
                    slot.name
                ));
            }
            if !self.may_accept(slot.constraint, default) {
                return Err(format!(
                    "the default of '{}' must be {} but is {}",
                    slot.name,
                    self.describe(slot.constraint),
                    self.describe(default)
                ));
            }
        }
        Ok(())
    }

    /// Judges the value that `exact` stands for, which may not exist yet. Elements nested in it
    /// pass here, and are judged when the value is created.
    fn may_accept(&self, constraint: Id, exact: Id) -> bool {
        let (element, arguments) = match &self.tests[exact] {
            Test::Parametric(element, arguments) => (element, arguments),
            &Test::Is(value) => return self.matcher().accepts(constraint, value),
            _ => return false,
        };
        let mut accepted: Vec<bool> = Vec::new();
        let wanted = self.reachable([constraint], |id| {
            !matches!(self.tests[id], Test::Parametric(..))
        });
        for (test, wanted) in self.tests.iter().zip(wanted) {
            let accepts = wanted
                && match test {
                    Test::Any => true,
                    Test::AnyType => element.kind == Kind::Type,
                    Test::Is(value) => value.type_id() == element.id,
                    Test::Base(_, id, ..) => *id == element.id,
                    Test::Parametric(other, parts) => {
                        let mut pairs = parts.iter().zip(arguments);
                        other.id == element.id
                            && pairs.all(|(&part, &argument)| {
                                let nested = matches!(self.tests[argument], Test::Parametric(..));
                                nested || self.may_accept(part, argument)
                            })
                    }
                    Test::AnyOf(parts) => parts.iter().any(|&part| accepted[part]),
                    Test::AllOf(parts) => parts.iter().all(|&part| accepted[part]),
                    Test::Plain(part) => accepted[*part],
                    Test::ShapedOf(_) | Test::ArrayOf(_) | Test::Typed(_) | Test::Composite(..) => {
                        false
                    }
                };
            accepted.push(accepts);
        }
        accepted[constraint]
    }
}
