//! Which ops are legal. The rules combine as those of `mlir::ConversionTarget` do.

use super::Answer;
use crate::{Op, OpName};
use rustc_hash::FxHashMap;
use std::cell::RefCell;
use std::rc::Rc;

/// Says legal, illegal, or nothing.
pub type Judge = Rc<dyn Fn(Op) -> Answer<Option<bool>>>;

pub enum Subject {
    Op(OpName),
    Dialect(String),
    /// Ops that no other rule covers.
    Unknown,
}

pub enum Action {
    Legal,
    Illegal,
    Dynamic(Judge),
    /// What is inside a legal op is legal too, if the judge does not object.
    Recursive(Option<Judge>),
}

pub struct Rule(pub Subject, pub Action);

#[derive(Clone, Default)]
struct Standing {
    /// `None` leaves it to the judges.
    fixed: Option<bool>,
    judges: Vec<Judge>,
}

#[derive(Default)]
pub struct Target {
    ops: FxHashMap<OpName, Standing>,
    dialects: FxHashMap<String, Standing>,
    unknown: Standing,
    recursive: FxHashMap<OpName, Vec<Judge>>,
    /// Asked when the rules have no opinion.
    pub last_word: Option<Box<dyn Fn(Op) -> Option<bool>>>,
    resolved: RefCell<FxHashMap<OpName, Rc<Standing>>>,
}

impl Target {
    pub fn add(&mut self, Rule(subject, action): Rule) {
        if let Action::Recursive(judge) = action {
            if let Subject::Op(name) = subject {
                let judges = self.recursive.entry(name).or_default();
                match judge {
                    Some(judge) => judges.push(judge),
                    None => judges.clear(),
                }
            }
            return;
        }
        let standing = match subject {
            Subject::Op(name) => self.ops.entry(name).or_default(),
            Subject::Dialect(name) => self.dialects.entry(name).or_default(),
            Subject::Unknown => &mut self.unknown,
        };
        standing.fixed = match action {
            Action::Dynamic(judge) => {
                standing.judges.push(judge);
                None
            }
            fixed => Some(matches!(fixed, Action::Legal)),
        };
    }

    pub fn recursive_ops(&self) -> Vec<OpName> {
        self.recursive.keys().copied().collect()
    }

    pub fn is_legal(&self, op: Op) -> Answer<Option<bool>> {
        let name = op.name();
        let standing = Rc::clone(self.resolved.borrow_mut().entry(name).or_insert_with(|| {
            let found = self.ops.get(&name);
            let found = found.or_else(|| self.dialects.get(&name.dialect()));
            Rc::new(found.unwrap_or(&self.unknown).clone())
        }));
        match standing.fixed {
            Some(fixed) => Ok(Some(fixed)),
            None => {
                Ok(first_opinion(&standing.judges, op)?.or_else(|| self.last_word.as_ref()?(op)))
            }
        }
    }

    /// For an op that is legal.
    pub fn is_recursively_legal(&self, op: Op) -> Answer<bool> {
        match self.recursive.get(&op.name()) {
            Some(judges) => Ok(first_opinion(judges, op)?.unwrap_or(true)),
            None => Ok(false),
        }
    }
}

/// The latest judge is asked first.
fn first_opinion(judges: &[Judge], op: Op) -> Answer<Option<bool>> {
    let mut opinions = judges.iter().rev().map(|judge| judge(op).transpose());
    opinions.find_map(|opinion| opinion).transpose()
}
