//! An LLVM thread pool whose tasks Rust runs.

use super::*;

entity!(Pool = MlirLlvmThreadPool);
entity!(Group = ZiriumTaskGroup);

pub struct Task(ZiriumTask);

// SAFETY: MLIR hands a task to its pool to have it run on another thread.
unsafe impl Send for Task {}

impl Task {
    pub fn run(self) {
        // SAFETY: the task runs once, and is freed by that.
        unsafe { zirium_task_run(self.0) }
    }
}

impl Pool {
    /// It is never destroyed. `finish` must return only when every task of the group has run.
    pub fn create(enqueue: fn(Task, Option<Group>), finish: fn(Option<Group>), size: u32) -> Self {
        // SAFETY: the closures are plain functions.
        unsafe {
            let enqueue = callback!(ZiriumEnqueue, move |task, group| enqueue(
                Task(task),
                group.rust()
            ));
            let finish = callback!(ZiriumFinish, move |group| finish(group.rust()));
            zirium_pool_create(enqueue, finish, size).rust()
        }
    }

    /// The context's threading must be off, and is on afterwards.
    pub fn attach(self, context: Context) {
        // SAFETY: the pool outlives every context.
        unsafe { mlirContextSetThreadPool(context.c(), self.c()) }
    }
}
