//! Who may change which IR, and the bookkeeping of handles when they do.

use super::handles::Table;
use super::{Access, Call, Session};
use crate::terms::Result;
use zirium_mlir::edit::{Editor, Point};
use zirium_mlir::ir::OpState;
use zirium_mlir::{Block, Node, Op, Region, Value, ensure, refuse};

/// Past this many uses, redirecting them is too long for a scheduler.
const QUICK_USES: usize = 512;

/// Leave to change one tree.
#[derive(Clone, Copy)]
struct Right {
    top: Node,
    /// The scope whose driver must be told of changes.
    watcher: Option<usize>,
    /// The op that a job is at work on, which must stay where it is.
    limit: Option<Node>,
}

impl Session {
    #[inline(always)]
    fn right_to_change(&self, node: Node) -> Result<Right> {
        if let Some(guard) = self
            .guards
            .last()
            .filter(|it| it.drives && it.root == it.top)
            && let Some(scope) = self.scopes.get(guard.scope)
            && let Access::Rewrite(editor) = &scope.grant.access
            && editor.is_at_match(node)
        {
            return Ok(Right {
                top: guard.top,
                watcher: Some(guard.scope),
                limit: Some(guard.root),
            });
        }
        self.search_right(node)
    }

    fn search_right(&self, node: Node) -> Result<Right> {
        let top = node.top();
        let Some(guard) = self.guards.iter().rfind(|guard| guard.top == top) else {
            ensure!(
                self.table.is_root(top),
                "{node} belongs to MLIR's driver, and cannot be changed"
            );
            let (watcher, limit) = (None, None);
            return Ok(Right {
                top,
                watcher,
                limit,
            });
        };
        let scope = self.scopes.get(guard.scope).filter(|_| guard.drives);
        let (watcher, limit) = match scope.map(|scope| &scope.grant.access) {
            Some(Access::Edit(op)) => (None, Node::Op(*op)),
            Some(Access::Rewrite(_)) => (Some(guard.scope), guard.root),
            _ => refuse!("this callback may read the IR, but not change it"),
        };
        ensure!(
            limit == top || limit.contains(node),
            "{node} is outside the {limit} that is being worked on, and cannot be changed"
        );
        let limit = Some(limit);
        Ok(Right {
            top,
            watcher,
            limit,
        })
    }

    #[inline(always)]
    fn right_to_remove(&self, node: Node) -> Result<Right> {
        let right = self.right_to_change(node)?;
        ensure!(
            right.limit != Some(node),
            "{node} is the root that is being worked on, and cannot be moved, replaced or erased"
        );
        Ok(right)
    }

    /// A driver that can roll back records what a modified op used, which must then stay alive.
    fn check_may_be_recorded(&mut self, node: Node, right: Right) -> Result<()> {
        if right.watcher.is_none() || !self.editor(right).0.defers_erasure() {
            return Ok(());
        }
        let Some(op) = node.ancestry().find_map(Node::as_op) else {
            return Ok(());
        };
        let values = op.operands().map(Node::Value);
        for used in values.chain(op.successors().map(Node::Block)) {
            let (top, name) = (used.top(), op.name());
            ensure!(
                top == right.top || !self.table.is_root(top),
                "'{name}' uses {used} that is not in the IR: insert that first"
            );
        }
        Ok(())
    }

    #[inline(always)]
    fn editor(&mut self, right: Right) -> (&mut Editor, &mut Table) {
        // While a driver is at work, nothing in its tree counts as verified.
        if right.limit.is_none()
            && let Some((_, slot)) = self.table.find(right.top)
        {
            self.table.set_verified(slot.arena, None);
        }
        let access = right.watcher.map(|it| &mut self.scopes[it].grant.access);
        let editor = match access {
            Some(Access::Rewrite(editor)) => editor,
            _ => self.direct_editor.as_mut().expect("the context is alive"),
        };
        (editor, &mut self.table)
    }
}

impl Call<'_> {
    pub(super) fn check_unwatched(&mut self, node: Node) -> Result<()> {
        let right = self.session().right_to_change(node)?;
        ensure!(
            right.watcher.is_none(),
            "a pattern cannot run a pass or a driver on the IR that it is rewriting"
        );
        Ok(())
    }

    /// The editor for changing `node` in place. Joins the arenas of the call's arguments.
    pub fn editor(&mut self, node: impl Into<Node>) -> Result<&mut Editor> {
        let node = node.into();
        let right = self.session().right_to_change(node)?;
        self.session().check_may_be_recorded(node, right)?;
        self.unite()?;
        self.session().memo.before_change(node);
        Ok(self.session().editor(right).0)
    }

    /// Erases or replaces `node`, passing `change` the function that makes its handles stale.
    pub fn remove(
        &mut self,
        node: impl Into<Node>,
        change: impl FnOnce(&mut Editor, &mut Table) -> zirium_mlir::Result<()>,
    ) -> Result<()> {
        let node = node.into();
        let right = self.session().right_to_remove(node)?;
        self.needs_worker_if(!node.is_small())?;
        self.unite()?;
        let session = self.session();
        session.memo.before_removal(node);
        let (editor, table) = session.editor(right);
        let removed = change(editor, table);
        // Under a driver, what is erased may stay for a while.
        if removed.is_err() || right.watcher.is_some() {
            session.memo.clear();
        }
        Ok(removed?)
    }

    /// Checks that the users of `node`'s values may change, before those are replaced.
    pub fn check_users(&mut self, node: impl Into<Node>) -> Result<()> {
        let node = node.into();
        let mut users = 0;
        for_each_value(node, |value| {
            users += value.uses().take(QUICK_USES + 1).count()
        });
        self.needs_worker_if(users > QUICK_USES)?;
        let session = self.session();
        let top = session.right_to_change(node)?.top;
        if session.guards.iter().any(|guard| guard.top != top) {
            let mut users = Vec::new();
            for_each_value(node, |value| users.extend(value.users()));
            for user in users.into_iter().filter(|&it| Node::Op(it).top() != top) {
                let right = session.right_to_change(user.into())?;
                ensure!(
                    right.watcher.is_none(),
                    "'{}' is being rewritten, and uses {node}: insert that first",
                    user.name()
                );
            }
        }
        Ok(())
    }

    /// Puts an op at `point`, wherever it is now.
    pub fn place_op(&mut self, op: Op, point: Point) -> Result<()> {
        self.place(
            op.into(),
            point.block.into(),
            |editor, is_new| match is_new {
                true => editor.insert_op(op, point),
                false => editor.move_op(op, point),
            },
        )
    }

    /// Makes an op without regions at `point`. It is never a root, which saves a pattern 5% of its
    /// instructions.
    pub fn place_new_op(&mut self, state: &OpState, point: Point) -> Result<Op> {
        let right = self.session().right_to_change(point.block.into())?;
        self.unite()?;
        let (op, session) = (state.create()?, self.session());
        if let Err(error) = session.editor(right).0.insert_op(op, point) {
            Node::free_all(&[op.into()]);
            return Err(error.into());
        }
        session.memo.after_insertion(op.into());
        self.lend_what_is_built();
        Ok(op)
    }

    /// Puts a block in `region`, wherever it is now.
    pub fn place_block(
        &mut self,
        block: Block,
        region: Region,
        before: Option<Block>,
    ) -> Result<()> {
        self.place(block.into(), region.into(), |editor, is_new| match is_new {
            true => editor.insert_block(block, region, before),
            false => editor.move_block(block, region, before),
        })
    }

    fn place(
        &mut self,
        node: Node,
        destination: Node,
        change: impl FnOnce(&mut Editor, bool) -> zirium_mlir::Result<()>,
    ) -> Result<()> {
        let from = self.session().right_to_remove(node)?;
        let to = self.session().right_to_change(destination)?;
        let is_new = from.top != to.top;
        ensure!(
            !is_new || from.watcher.is_none(),
            "a pattern cannot move {node} out of the IR: insert its destination first"
        );
        self.check_fits(node, destination)?;
        let enters_guarded_tree = is_new && to.limit.is_some();
        self.needs_worker_if(enters_guarded_tree && !node.is_small())?;
        self.unite()?;

        let session = self.session();
        if is_new && from.top != node {
            // The tree that it leaves changes too.
            session.editor(from);
        }
        session.memo.before_removal(node);
        change(session.editor(to).0, is_new).inspect_err(|_| session.memo.clear())?;
        session.memo.after_insertion(node);
        session.table.set_root(node, false);
        if enters_guarded_tree {
            // The driver may erase it once this callback returns.
            let owner = session.current_owner();
            node.walk(&mut |node| session.table.set_owner(node, owner));
        }
        Ok(())
    }

    /// Takes an op out of its block, and makes it a root.
    pub fn detach(&mut self, op: Op) -> Result<()> {
        let session = self.session();
        let right = session.right_to_remove(op.into())?;
        session.memo.before_removal(op.into());
        (session.editor(right).0.detach_op(op)).inspect_err(|_| session.memo.clear())?;
        // Its own slot may be held by a run, and the arena needs one.
        self.issue_id(op.into());
        self.session().table.set_root(op.into(), true);
        Ok(())
    }

    /// Frees a detached tree. With `force`, what still uses it is left with empty operands.
    pub fn destroy(&mut self, root: Node, force: bool) -> Result<()> {
        self.remove(root, |_, table| {
            let Some((_, slot)) = table.find(root).filter(|(_, slot)| slot.is_root) else {
                refuse!("{root} is part of other IR, so it cannot be destroyed alone");
            };
            let arena = slot.arena;
            if table.root_count(arena) > 1 {
                for crossing in root.uses_from_outside() {
                    let (user, used) = (crossing.user.name(), crossing.used);
                    ensure!(force, "cannot erase {root}: '{user}' still uses {used}");
                    crossing.sever();
                }
            }
            table.forget_tree(root);
            table.collect(arena);
            Node::free_all(&[root]);
            Ok(())
        })
    }

    /// Checks that a new op may take the blocks of `region`.
    pub fn check_free_region(&mut self, region: Region) -> Result<()> {
        ensure!(
            region.parent().is_none(),
            "the region already belongs to an op: move its blocks instead"
        );
        self.session().right_to_remove(region.into()).map(drop)
    }
}

/// The values that `node` is or defines itself.
#[inline(always)]
fn for_each_value(node: Node, mut visit: impl FnMut(Value)) {
    match node {
        Node::Op(op) => op.results().for_each(visit),
        Node::Block(block) => block.arguments().for_each(visit),
        Node::Value(value) => visit(value),
        Node::Region(_) => {}
    }
}
