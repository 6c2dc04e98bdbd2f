//! Running a `transform.named_sequence`.

use crate::ffi::sequence::{apply, is_handle_to_ops};
use crate::{Context, Diagnostic, Node, Op, Result, ensure, refuse, suggest};

pub use crate::ffi::sequence::Outcome;

const IDLE: &str = "module attributes {transform.with_named_sequence} {
  transform.named_sequence @idle(%root: !transform.any_op {transform.readonly}) { transform.yield }
}";

/// One sequence in a copy of its schedule, which may itself be part of the payload.
pub struct Sequence {
    schedule: Op,
    entry: Op,
    idle: Op,
}

impl Sequence {
    /// `schedule` must verify.
    pub fn find(schedule: Op, name: &str) -> Result<Self> {
        let is_sequence = |op: Op| op.name().text() == "transform.named_sequence";
        let name_of =
            |op: Op| Some(String::from_utf8_lossy(op.symbol_name()?.as_string()?).into_owned());
        let sequences = |root: Op| {
            let mut found = Vec::new();
            root.walk(|op| found.extend(name_of(op).filter(|_| is_sequence(op)).zip(Some(op))));
            found
        };
        let found = sequences(schedule);
        let Some(position) = found.iter().position(|it| it.0 == name) else {
            let hint = suggest::hint(name, found.iter().map(|it| &it.0));
            refuse!("the schedule has no transform.named_sequence @{name}{hint}");
        };
        let arguments = found[position]
            .1
            .body()
            .map(|it| Vec::from_iter(it.arguments()));
        ensure!(
            matches!(arguments.as_deref(), Some([only]) if is_handle_to_ops(only.ty())),
            "@{name} must have a body, whose one argument is a handle to ops"
        );
        let idle = Context::parse_module(schedule.context(), IDLE.as_bytes(), b"-")?;
        let schedule = schedule.deep_copy();
        let entry = sequences(schedule)[position].1;
        Ok(Self {
            schedule,
            entry,
            idle,
        })
    }

    /// Whether it may reach ops around its payload.
    pub fn may_climb(&self) -> bool {
        let mut found = false;
        self.schedule
            .walk(|op| found |= op.name().text() == "transform.get_parent_op");
        found
    }

    /// `payload` must verify.
    pub fn apply(
        &self,
        payload: Op,
        expensive_checks: bool,
        single: bool,
    ) -> (Outcome, Vec<Diagnostic>) {
        let idle = self.idle.children().next().expect("the module holds it");
        payload
            .context()
            .capture(|| apply(payload, self.entry, idle, expensive_checks, single))
    }
}

impl Drop for Sequence {
    fn drop(&mut self) {
        Node::free_all(&[self.schedule.into(), self.idle.into()]);
    }
}
