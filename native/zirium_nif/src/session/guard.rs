//! Running MLIR over IR, while callbacks and handles are kept from harming it.

use super::handles::Arena;
use super::survivors::{Erasures, Survivors};
use super::{Call, Session, Turn};
use crate::terms::Result;
use std::sync::Arc;
use zirium_mlir::ir::Crossing;
use zirium_mlir::ir::witness::{self, Witness};
use zirium_mlir::{Diagnostic, Node, Op, refuse};

/// A tree that a job is at work on. Only that job's callbacks may change it, and only as granted.
pub struct Guard {
    pub top: Node,
    /// The id of `top`, if it had one, which spares a search.
    top_id: Option<u64>,
    pub root: Node,
    /// A driver changes the tree; anything else only reads it.
    pub drives: bool,
    /// Hears what the driver erases, if there are handles to what it might.
    pub witness: Option<Arc<Witness>>,
    /// The index that the job's scopes get.
    pub scope: usize,
}

impl Session {
    pub fn guarded_top(&self) -> Option<Node> {
        self.guards.last().map(|guard| guard.top)
    }

    #[inline(always)]
    fn arena_of(&self, guard: &Guard) -> Option<Arena> {
        let known = guard.top_id.and_then(|id| Some(self.table.get(id)?.1));
        let slot = known.or_else(|| Some(self.table.find(guard.top)?.1));
        slot.map(|slot| slot.arena)
    }

    pub fn guarded_arena(&self) -> Option<Arena> {
        self.arena_of(self.guards.last()?)
    }

    pub fn is_guarded(&self, arena: Arena) -> bool {
        self.guards
            .iter()
            .any(|it| self.arena_of(it) == Some(arena))
    }

    /// The tree of the driver that opened the innermost scope, if its arena holds others too.
    #[inline(always)]
    pub(super) fn driven_tree_with_company(&self) -> Option<(Node, Arena)> {
        let guard = self.guards.iter().rfind(|guard| guard.drives)?;
        let arena = self.arena_of(guard)?;
        // The driver does not move on while a pattern is waiting for a callback of its own.
        let is_next = guard.scope + 1 == self.scopes.len();
        (is_next && self.table.root_count(arena) > 1).then_some((guard.top, arena))
    }

    fn guard(&mut self, root: Node, drives: bool, witness: Option<Arc<Witness>>) {
        let top = root.top();
        self.guards.push(Guard {
            top,
            top_id: self.table.find(top).map(|(id, _)| id),
            root,
            drives,
            witness,
            scope: self.scopes.len(),
        });
    }
}

/// These are for jobs. Each keeps the call's turn, and lets callbacks run while `work` does.
impl Call<'_> {
    /// For work that involves no IR with handles, such as parsing.
    pub fn with_callbacks<R>(&mut self, work: impl FnOnce() -> R) -> Result<R> {
        self.needs_worker_if(true)?;
        let turn = Turn::new(self);
        let shared = Arc::clone(&turn.shared);
        let pins = self.pin_origins();
        let result = self.contain(|call| {
            let _outer = Turn::replace(Some(turn));
            Ok(call.unlocked(work))
        });
        shared.poller().dismiss();
        self.unpin_origins(pins);
        result
    }

    /// Lets MLIR use its own threads during `work`, if the context can never call back.
    /// The work must not call back either.
    pub fn with_threads<R>(&mut self, work: impl FnOnce(&mut Self) -> Result<R>) -> Result<R> {
        let (context, threaded) = (self.context(), self.session().may_use_threads());
        context.enable_threading(threaded);
        let result = self.contain(work);
        context.enable_threading(false);
        result
    }

    /// For work that reads the tree around `root`. Callbacks cannot change that tree.
    pub fn read<R>(&mut self, root: impl Into<Node>, work: impl FnOnce() -> R) -> Result<R> {
        self.session().guard(root.into(), false, None);
        let result = self.with_callbacks(work);
        self.session().guards.pop();
        result
    }

    /// `drive_with` for work that says nothing of what it erases.
    pub fn drive<R>(&mut self, root: Op, work: impl FnOnce() -> R) -> Result<R> {
        self.drive_with(root, Erasures::Unknown, work)
    }

    /// For a pass or a driver, which may change anything beneath `root` but must leave `root`
    /// itself in place. Verifies first.
    pub fn drive_with<R>(
        &mut self,
        root: Op,
        erasures: Erasures,
        work: impl FnOnce() -> R,
    ) -> Result<R> {
        self.needs_worker_if(true)?;
        self.check_may_drive(root)?;
        self.ensure_verified(root)?;

        let session = self.session();
        let (arena, _) = session.place_of_known(root.into());
        session.table.set_verified(arena, None);
        let survivors = Survivors::beneath(root, erasures, &mut session.table);
        let witness = survivors.witness();
        session.memo.clear();
        session.guard(root.into(), true, witness.clone());
        let result = self.with_callbacks(|| witness::attend(witness, work));
        let session = self.session();
        session.guards.pop();
        session.memo.clear();
        survivors.settle(&mut session.table);
        result
    }

    fn check_may_drive(&mut self, root: Op) -> Result<()> {
        self.check_unwatched(root.into())?;
        // What lies around `root` is not verified, and may use what the driver is about to erase.
        for region in root.regions().filter(|_| root.block().is_some()) {
            if let Some(Crossing { user, used }) = Node::Region(region).uses_from_outside().first()
            {
                let (user, root) = (user.name(), root.name());
                refuse!("'{user}' uses {used} in this '{root}' but is not in it");
            }
        }
        let session = self.session();
        let (arena, _) = session.place_of_known(root.into());
        if session.table.root_count(arena) == 1 {
            return Ok(());
        }
        let top = Node::Op(root).top();
        for other in session.table.roots(arena) {
            let mut crossings = other.uses_of_outside().into_iter();
            if let Some(Crossing { user, used }) = crossings.find(|it| it.used.top() == top) {
                let user = user.name();
                refuse!(
                    "'{user}' uses {used} in this IR but is not in it: insert or erase it first"
                );
            }
        }
        Ok(())
    }

    /// Verifies `op`, and gives the warnings and remarks.
    pub fn verify(&mut self, op: Op) -> Result<Vec<Diagnostic>> {
        self.needs_worker_if(true)?;
        let top = Node::Op(op).top();
        let session = self.session();
        let arena = session.table.find(top).map(|(_, slot)| slot.arena);
        // Between a driver's steps, ops may use values in blocks that it has taken out.
        let settled = arena.filter(|_| !session.guards.iter().any(|it| it.drives && it.top == top));
        let is_unchanged = settled.is_some_and(|arena| session.table.verified(arena) == Some(op));
        if !is_unchanged {
            if settled.is_none_or(|arena| session.table.root_count(arena) > 1) {
                check_self_contained(op, top)?;
            }
            Node::Op(op).check_whole()?;
        }
        self.run_verifier(op, settled)
    }

    /// Like `verify`, for a module that has just been parsed and so needs no other check.
    pub fn verify_parsed(&mut self, module: Op) -> Result<Vec<Diagnostic>> {
        let (arena, _) = self.session().place_of_known(module.into());
        self.run_verifier(module, Some(arena))
    }

    fn run_verifier(&mut self, op: Op, settled: Option<Arena>) -> Result<Vec<Diagnostic>> {
        let remarks = self.with_threads(|call| call.read(op, || op.verify()))??;
        settled.inspect(|&arena| self.session().table.set_verified(arena, Some(op)));
        Ok(remarks)
    }

    /// Like `verify`, and free if nothing has changed since the last time.
    pub fn ensure_verified(&mut self, op: Op) -> Result<()> {
        let table = &self.session().table;
        let slot = table.find(Node::Op(op).top()).map(|(_, slot)| slot);
        let verified = slot.and_then(|slot| table.verified(slot.arena));
        if !verified.is_some_and(|verified| Node::Op(verified).contains(op.into())) {
            self.verify(op)?;
        }
        Ok(())
    }

    /// Like `ensure_verified`, for a caller that can go on with IR that does not verify.
    pub fn verifies(&mut self, op: Op) -> Result<bool> {
        match self.ensure_verified(op) {
            Ok(()) => Ok(true),
            Err(error) => error.into_refusal().map(|_| false),
        }
    }

    /// For a tree that MLIR has changed behind the editor's back.
    pub fn forget_checks(&mut self, top: Node) {
        let session = self.session();
        let (arena, _) = session.place_of_known(top);
        session.table.set_verified(arena, None);
        session.memo.clear();
    }

    /// Records that `op` has just verified some other way, such as at the end of a pipeline.
    pub fn mark_verified(&mut self, op: Op) {
        let session = self.session();
        if session.guards.is_empty() {
            let (arena, _) = session.place_of_known(op.into());
            session.table.set_verified(arena, Some(op));
        }
    }
}

/// MLIR's verifier takes for granted that what an op uses is in the same tree.
fn check_self_contained(op: Op, top: Node) -> zirium_mlir::Result<()> {
    let mut crossings = Node::Op(op).uses_of_outside().into_iter();
    let Some(Crossing { user, used }) = crossings.find(|it| it.used.top() != top) else {
        return Ok(());
    };
    let problem = format!("uses {used} that is not in the same IR");
    Err(user.invalid(&match used {
        Node::Block(_) => format!("{problem}: reference to block defined in another region"),
        _ => problem,
    }))
}
