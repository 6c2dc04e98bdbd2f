//! The threads on which MLIR verifies and runs passes in parallel. LLVM's own would have small
//! stacks, and a set of them for every context.

use crate::ffi::pool::{Group, Pool, Task};
use crate::watch::{self, Watcher};
use crate::{Context, limits};
use once_cell::sync::Lazy;
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::collections::VecDeque;
use std::sync::{Arc, Once};
use std::thread;

struct Work {
    task: Task,
    group: Option<Group>,
}

#[derive(Default)]
struct Tasks {
    waiting: VecDeque<(Work, Option<Arc<dyn Watcher>>)>,
    running: Vec<Option<Group>>,
}

static TASKS: Lazy<Mutex<Tasks>> = Lazy::new(Mutex::default);
static ENQUEUED: Condvar = Condvar::new();
static FINISHED: Condvar = Condvar::new();
static CORES: Lazy<usize> = Lazy::new(|| thread::available_parallelism().map_or(1, usize::from));

pub(crate) fn attach(context: Context) {
    static POOL: Lazy<Pool> = Lazy::new(|| {
        let size = u32::try_from(*CORES).unwrap_or(u32::MAX);
        Pool::create(enqueue, finish, size)
    });
    POOL.attach(context);
    context.enable_threading(false);
}

fn enqueue(task: Task, group: Option<Group>) {
    static STARTED: Once = Once::new();
    STARTED.call_once(|| {
        (1..*CORES).for_each(|_| add_thread());
    });
    TASKS
        .lock()
        .waiting
        .push_back((Work { task, group }, watch::current()));
    ENQUEUED.notify_one();
}

/// The thread that waits for a group works too, so failing to start one loses only speed.
fn add_thread() {
    let builder = thread::Builder::new().name("zirium_mlir".into());
    _ = builder.stack_size(limits::get().stack_bytes).spawn(serve);
}

/// Watches a task for whoever watches the thread that waits for it.
struct Deputy(Arc<dyn Watcher>);

impl Watcher for Deputy {
    fn why_cancelled(&self) -> Option<String> {
        self.0.why_cancelled()
    }

    /// The task never finishes, so the thread that waits for it stops for good, too.
    fn crashed(&self, cause: &str) {
        add_thread();
        self.0.crashed(cause);
    }
}

fn serve() {
    let mut tasks = TASKS.lock();
    loop {
        match tasks.waiting.pop_front() {
            Some((work, watcher)) => {
                let _watching = watch::start(watcher.map(|it| Arc::new(Deputy(it)) as _));
                run(&mut tasks, work)
            }
            None => ENQUEUED.wait(&mut tasks),
        }
    }
}

fn finish(group: Option<Group>) {
    let mut tasks = TASKS.lock();
    loop {
        let position = tasks.waiting.iter().position(|it| it.0.group == group);
        match position.and_then(|position| tasks.waiting.remove(position)) {
            Some((work, _)) => run(&mut tasks, work),
            None if tasks.running.contains(&group) => FINISHED.wait(&mut tasks),
            None => return,
        }
    }
}

fn run(tasks: &mut MutexGuard<'_, Tasks>, Work { task, group }: Work) {
    tasks.running.push(group);
    MutexGuard::unlocked(tasks, || task.run());
    if let Some(position) = tasks.running.iter().position(|&it| it == group) {
        tasks.running.swap_remove(position);
    }
    FINISHED.notify_all();
}
