//! What one callback borrows, and how it is taken back.

use super::handles::{BORROWED, Owner};
use super::{Call, Failure, FromTerm, Host, IntoTerm, Session};
use crate::terms::{Error, HandleFault, Parts, Result, kind_of};
use rustc_hash::FxHashSet;
use rustler::{Atom, LocalPid, ResourceArc, Term};
use std::any::Any;
use std::time::Duration;
use zirium_mlir::edit::{Editor, Point};
use zirium_mlir::ir::Crossing;
use zirium_mlir::{Node, Op};

/// Past this many handles, revoking them is too long for a scheduler.
const QUICK_REVOKE_COUNT: usize = 512;

/// What a callback may do to the IR that its job is at work on.
#[derive(Default)]
pub enum Access {
    #[default]
    Read,
    /// Change anything in this op, as a pass may.
    Edit(Op),
    /// Change anything in the job's root, with the driver watching.
    Rewrite(Box<Editor>),
}

/// All that a job hands to a callback besides its arguments. It comes back afterwards.
#[derive(Default)]
pub struct Grant {
    pub access: Access,
    /// Reached from natives with [`Call::loan`].
    pub loan: Option<Box<dyn Any + Send>>,
}

/// A rewriter's insertion point. It holds ids, so it notices when its op or block is erased.
#[derive(Clone, Copy, Default)]
pub enum Cursor {
    #[default]
    Unset,
    /// Before an op, or at the end of a block.
    At(u64),
    /// The rewriter is of no further use.
    Destroyed,
}

/// A request's arguments and its answer, which become terms and back on the host's scheduler.
pub trait Exchange: Any + Send {
    fn arguments<'a>(&mut self, call: &mut Call<'a>) -> Term<'a>;
    fn answer<'a>(&mut self, call: &mut Call<'a>, term: Term<'a>) -> Result<()>;
}

pub enum Phase {
    /// The host has not yet taken the request.
    Posted,
    /// The callback is running in this process.
    Open(LocalPid),
    Answered,
    Failed(Failure),
}

pub struct Scope {
    pub serial: u64,
    pub host: ResourceArc<Host>,
    pub key: u32,
    pub phase: Phase,
    pub exchange: Option<Box<dyn Exchange>>,
    pub grant: Grant,
    pub cursor: Cursor,
    /// The value of `running_jobs` for the job that made the callback.
    pub job_depth: usize,
    pub timeout: Duration,
    /// The host has been told of the request.
    pub announced: bool,
    /// The reply may resume the driver on its scheduler.
    pub relay: bool,
    /// The reply has revoked its handles, and has left nothing to free.
    pub is_revoked: bool,
}

/// As a callback's argument, a handle of this struct that stands for the scope itself.
pub struct Lent(pub Atom);

/// A handle made from [`Lent`], whose scope is still open.
#[derive(Clone, Copy)]
pub struct Loan(pub usize);

impl<'a> IntoTerm<'a> for Lent {
    fn into_term(self, call: &mut Call<'a>) -> Term<'a> {
        let serial = call.session().scopes.last().map_or(0, |scope| scope.serial);
        let anchor = call.context_term();
        call.make_handle(self.0, anchor, serial | BORROWED)
    }
}

impl<'a> FromTerm<'a> for Loan {
    fn from_term(call: &mut Call<'a>, term: Term<'a>) -> Result<Self> {
        let kind =
            kind_of(term).ok_or_else(|| Error::expected("a handle that the callback was given"))?;
        let parts = Parts::read(term, &[kind])?;
        call.check_anchor(parts)?;
        call.loan_of(parts)
    }
}

impl<'a> Call<'a> {
    /// For a handle whose anchor has been checked.
    #[inline(always)]
    pub fn loan_of(&mut self, parts: Parts<'a>) -> Result<Loan> {
        let mut scopes = self.session().scopes.iter();
        let position = scopes.rposition(|scope| scope.serial | BORROWED == parts.id);
        let revoked = || Error::handle(HandleFault::Revoked, parts.kind);
        position.map(Loan).ok_or_else(revoked)
    }

    #[inline(always)]
    pub fn cursor_at(&mut self, point: Option<Point>) -> Cursor {
        let node = point.map(|it| it.before.map_or(it.block.into(), Node::Op));
        node.map_or(Cursor::Unset, |node| Cursor::At(self.issue_id(node)))
    }

    /// Gives the innermost scope's rewriter the insertion point that its driver chose.
    pub fn pin_initial_cursor(&mut self) {
        if let Access::Rewrite(editor) = &self.innermost_scope().grant.access {
            let matched = editor.matched().and_then(|op| Point::before(op).ok());
            let point = matched.or_else(|| editor.rewriter().point());
            if matched.is_some() {
                self.lend_from_guarded();
            }
            self.innermost_scope().cursor = self.cursor_at(point);
        }
    }

    pub fn innermost_scope(&mut self) -> &mut Scope {
        self.session().scopes.last_mut().expect("a scope is open")
    }

    /// What the job put in [`Grant::loan`].
    pub fn loan<T: 'static>(&mut self, loan: Loan) -> Result<&mut T> {
        let lent = self.session().scopes[loan.0].grant.loan.as_mut();
        let wrong_kind = || Error::expected("a handle of another kind of callback");
        lent.and_then(|it| it.downcast_mut()).ok_or_else(wrong_kind)
    }
}

impl Session {
    pub fn has_open_scope(&self) -> bool {
        !self.scopes.is_empty()
    }

    /// The owner of what is lent or built now.
    pub fn current_owner(&self) -> Owner {
        let depth = self.scopes.len().checked_sub(1)?;
        Some(u16::try_from(depth).expect("the bridge bounds the depth"))
    }

    pub fn open_scope(&mut self, scope: Scope) {
        // A driver changes the IR between its callbacks.
        if self.guards.last().is_some_and(|guard| guard.drives) {
            self.memo.clear();
        }
        for witness in self
            .guards
            .iter()
            .filter_map(|guard| guard.witness.as_ref())
        {
            super::survivors::catch_up(witness, &mut self.table);
        }
        self.scopes.push(scope);
    }

    /// The process that may use the context in mid-job, and the serial of its scope.
    pub fn borrower(&self) -> Option<(LocalPid, u64)> {
        let scope = self.scopes.last()?;
        match scope.phase {
            Phase::Open(process) if scope.job_depth == self.running_jobs => {
                Some((process, scope.serial))
            }
            _ => None,
        }
    }

    /// Revokes the innermost scope's handles if that is quick, on the core that made them.
    /// True if that leaves nothing long for `close_scope` to do.
    pub fn revoke_early(&mut self) -> bool {
        let depth = self.current_owner().expect("a scope is open");
        let is_quick = self.table.lent_count(depth) <= QUICK_REVOKE_COUNT
            && !self.table.owns_roots(depth)
            && self.driven_tree_with_company().is_none();
        if is_quick {
            self.table.revoke(depth);
        }
        let is_revoked = is_quick && !self.table.has_garbage();
        self.scopes[usize::from(depth)].is_revoked = is_revoked;
        is_revoked
    }

    /// Ends the innermost scope. The text says how its callback left the IR unsound, if it did.
    pub fn close_scope(&mut self) -> (Scope, Option<String>) {
        let depth = self.current_owner().expect("a scope is open");
        if self.scopes[usize::from(depth)].is_revoked || self.revoke_early() {
            return (self.scopes.pop().expect("a scope is open"), None);
        }
        self.memo.clear();
        let mut leftovers = self.table.roots_owned_by(depth);
        let problem = self.separate_from_driven_tree(&leftovers);
        self.keep_those_in_use(&mut leftovers);

        let leftovers: Vec<_> = leftovers.into_iter().collect();
        for &root in &leftovers {
            let (arena, _) = self.place_of_known(root);
            self.table.set_verified(arena, None);
            self.table.forget_tree(root);
            self.table.collect(arena);
        }
        Node::free_all(&leftovers);
        self.table.revoke(depth);
        self.free_garbage();
        (self.scopes.pop().expect("a scope is open"), problem)
    }

    /// A driver follows use lists, so they must not lead out of its tree.
    fn separate_from_driven_tree(&mut self, leftovers: &FxHashSet<Node>) -> Option<String> {
        let (top, arena) = self.driven_tree_with_company()?;
        let mut problem = None;
        for root in self.table.roots(arena).into_iter().filter(|&it| it != top) {
            let mut users = root.uses_from_outside().into_iter();
            if let Some(Crossing { user, used }) = users.find(|it| Node::Op(it.user).top() == top) {
                let user = user.name();
                problem = Some(format!("'{user}' uses {used} that was never inserted"));
            } else if leftovers.contains(&root) {
                continue;
            }
            // A block that a driver took out is no root, and only that driver's tree may use it.
            let has_driver = self.guards.iter().any(|it| it.drives && it.top == root);
            for crossing in root.uses_of_outside() {
                let home = crossing.used.top();
                if home == top || !(has_driver || self.table.is_root(home)) {
                    crossing.sever();
                    let user = crossing.user.name();
                    problem.get_or_insert(format!("'{user}' uses the IR but was not inserted"));
                }
            }
        }
        problem
    }

    /// Hands each leftover that something lasting uses to the owner of that user.
    fn keep_those_in_use(&mut self, leftovers: &mut FxHashSet<Node>) {
        let lasting_user = |root: Node, leftovers: &FxHashSet<Node>| {
            let users = root.uses_from_outside().into_iter();
            let mut tops = users.map(|crossing| Node::Op(crossing.user).top());
            tops.find(|top| !leftovers.contains(top))
        };
        let in_use: Vec<_> = leftovers
            .iter()
            .filter_map(|&root| Some((root, lasting_user(root, leftovers)?)))
            .collect();
        for (root, user) in in_use {
            // What it uses in turn may be about to go.
            root.uses_of_outside().into_iter().for_each(Crossing::sever);
            let owner = self.table.find(user).and_then(|(_, slot)| slot.owner);
            self.table.set_owner(root, owner);
            leftovers.remove(&root);
        }
    }
}
