//! Judges types and attributes, and remembers what each constraint has matched.

use super::{Program, Subject, Test};
use crate::dialect::builtin;
use crate::dialect::element::parameters_of;
use crate::dialect::schema::{Id, Kind};
use crate::{Context, Result, Type};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

/// One verification of one op, type or attribute.
pub struct Matcher<'a> {
    pub(super) program: &'a Program,
    pub(super) bound: SmallVec<[Option<Subject>; 16]>,
    /// What the alternatives being tried have bound, to be undone if they fail.
    trail: SmallVec<[Id; 8]>,
    open_choices: usize,
    conflict: Option<Id>,
    /// The types of the first mixed group of each constraint.
    lists: Vec<(Id, Vec<Type>)>,
}

impl Program {
    #[inline]
    pub fn matcher(&self) -> Matcher<'_> {
        Matcher {
            program: self,
            bound: smallvec![None; self.tests.len()],
            trail: SmallVec::new(),
            open_choices: 0,
            conflict: None,
            lists: Vec::new(),
        }
    }
}

impl Matcher<'_> {
    #[inline]
    pub fn accepts(&mut self, id: Id, subject: Subject) -> bool {
        if let Test::Is(expected) = self.program.tests[id] {
            return expected == subject;
        }
        match self.bound[id] {
            Some(earlier) if earlier == subject => true,
            Some(_) => {
                self.conflict = Some(id);
                false
            }
            None => self.bind(id, subject),
        }
    }

    fn bind(&mut self, id: Id, subject: Subject) -> bool {
        let passes = self.passes(id, subject);
        if passes {
            self.bound[id] = Some(subject);
            if self.open_choices > 0 {
                self.trail.push(id);
            }
        }
        passes
    }

    fn passes(&mut self, id: Id, subject: Subject) -> bool {
        match (&self.program.tests[id], subject) {
            (Test::Any, _) | (Test::AnyType, Subject::Type(_)) => true,
            (Test::Base(_, base, ..), _) => subject.type_id() == *base,
            (Test::Parametric(element, parts), _) if subject.type_id() == element.id => {
                let parameters = parameters_of(subject);
                let mut pairs = parts.iter().zip(parameters.iter());
                pairs.all(|(&part, &parameter)| self.accepts(part, parameter.into()))
            }
            (Test::Composite(kind, parts), _) => kind.parts(subject).is_some_and(|found| {
                parts
                    .iter()
                    .zip(found)
                    .all(|(&part, it)| self.accepts(part, it))
            }),
            (Test::AnyOf(parts), _) => parts.iter().any(|&part| self.attempt(part, subject)),
            (Test::AllOf(parts), _) => parts.iter().all(|&part| self.accepts(part, subject)),
            (&Test::Plain(part), _) => self.accepts(part, subject),
            (&Test::ShapedOf(part), Subject::Type(ty)) => ty
                .element()
                .is_some_and(|it| self.accepts(part, Subject::Type(it))),
            (&Test::Typed(part), Subject::Attribute(value)) => {
                builtin::type_of(value).is_some_and(|it| self.accepts(part, Subject::Type(it)))
            }
            (&Test::ArrayOf(part), Subject::Attribute(value)) => {
                value.as_array().is_some_and(|items| {
                    items
                        .iter()
                        .all(|&it| self.accepts_item(id, part, it.into()))
                })
            }
            _ => false,
        }
    }

    /// Tries one alternative, and leaves no trace if it fails.
    fn attempt(&mut self, id: Id, subject: Subject) -> bool {
        let mark = self.trail.len();
        self.open_choices += 1;
        let accepted = self.accepts(id, subject);
        self.open_choices -= 1;
        if !accepted {
            self.trail
                .drain(mark..)
                .for_each(|it| self.bound[it] = None);
        }
        self.conflict = None;
        accepted
    }

    fn accepts_item(&mut self, list: Id, id: Id, subject: Subject) -> bool {
        let accepted = self.accepts(id, subject);
        for &local in &self.program.locals[list] {
            self.bound[local] = None;
        }
        accepted
    }

    /// Judges one type of a mixed group.
    pub fn accepts_mixed(&mut self, id: Id, ty: Type) -> bool {
        self.accepts_item(id, id, Subject::Type(ty))
    }

    /// The types of an earlier mixed group with this constraint.
    pub fn list(&self, id: Id) -> Option<&[Type]> {
        let found = self.lists.iter().find(|list| list.0 == id);
        found.map(|list| list.1.as_slice())
    }

    pub fn bind_list(&mut self, id: Id, types: impl Iterator<Item = Type>) {
        let is_variable = !matches!(self.program.tests[id], Test::Is(_));
        if is_variable && self.program.locals[id].contains(&id) {
            self.lists.push((id, types.collect()));
        }
    }

    /// The constraint whose earlier match made the last one fail.
    pub fn conflict(&self) -> Option<Id> {
        self.conflict
    }

    /// The one value that the constraint can still accept, if that is known. Fails if the value
    /// would be an invalid type or attribute.
    pub fn instantiate(&self, context: Context, id: Id) -> Result<Option<Subject>> {
        match self.bound[id] {
            None => self.instantiate_once(context, id, &mut FxHashMap::default()),
            bound => Ok(bound),
        }
    }

    fn instantiate_once(
        &self,
        context: Context,
        id: Id,
        known: &mut FxHashMap<Id, Option<Subject>>,
    ) -> Result<Option<Subject>> {
        if let Some(&value) = known.get(&id) {
            return Ok(value);
        }
        let mut instantiate = |&part: &Id| self.instantiate_once(context, part, known);
        let value = match (self.bound[id], &self.program.tests[id]) {
            (Some(value), _) | (_, &Test::Is(value)) => Some(value),
            (_, Test::Parametric(element, parts)) => {
                let parameters = parts
                    .iter()
                    .map(|it| Ok(instantiate(it)?.map(Subject::into_attribute)));
                let parameters: Option<Vec<_>> = parameters.collect::<Result<_>>()?;
                let created = element.model(context).zip(parameters);
                created
                    .map(|(model, parameters)| model.create(&parameters))
                    .transpose()?
            }
            (_, Test::Composite(kind, parts)) => {
                let parts: Option<Vec<_>> = parts.iter().map(instantiate).collect::<Result<_>>()?;
                kind.build(context, &parts.unwrap_or_default())?
                    .map(Subject::Type)
            }
            (_, Test::AllOf(parts)) => parts
                .iter()
                .find_map(|it| instantiate(it).transpose())
                .transpose()?,
            (_, Test::Base(.., Some(element))) => {
                let model = element
                    .model(context)
                    .filter(|it| it.shape.parameters.is_empty());
                model.map(|it| it.create(&[])).transpose()?
            }
            (_, &Test::Base(Kind::Type, id, ..)) => context.sole_type(id).map(Subject::Type),
            (_, Test::Plain(part)) => instantiate(part)?,
            (_, Test::AnyOf(parts)) if parts.len() == 1 => instantiate(&parts[0])?,
            _ => None,
        };
        known.insert(id, value);
        Ok(value)
    }
}
