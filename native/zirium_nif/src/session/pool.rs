//! The worker threads.
//!
//! At most `size` of them compute at once. One that waits long for a callback gives up its place,
//! so a callback can start work on another context even in a pool of one.

use crossbeam_channel::{Receiver, Sender, unbounded};
use once_cell::sync::Lazy;
use parking_lot::Mutex;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::{io, thread};
use zirium_mlir::limits;

type Task = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct Counts {
    size: usize,
    threads: usize,
    /// Queued or running.
    tasks: usize,
    stepped_aside: usize,
}

static QUEUE: Lazy<(Sender<Task>, Receiver<Task>)> = Lazy::new(unbounded);
static COUNTS: Lazy<Mutex<Counts>> = Lazy::new(Mutex::default);

/// Starts the first worker. The others start when there is work for them.
pub fn start(size: usize) -> Result<(), String> {
    let mut counts = COUNTS.lock();
    counts.size = size.max(1);
    if counts.threads == 0 {
        let failed = |error| format!("Zirium cannot start a worker thread: {error}");
        counts.add_thread().map_err(failed)?;
    }
    Ok(())
}

pub fn spawn(task: impl FnOnce() + Send + 'static) {
    COUNTS.lock().tasks += 1;
    // The receiver is a static too, so the channel never closes.
    _ = QUEUE.0.send(Box::new(task));
    COUNTS.lock().grow();
}

/// Frees the calling worker's place in the pool until dropped.
pub struct SteppedAside(());

pub fn step_aside() -> SteppedAside {
    let mut counts = COUNTS.lock();
    counts.stepped_aside += 1;
    counts.grow();
    SteppedAside(())
}

impl Drop for SteppedAside {
    fn drop(&mut self) {
        COUNTS.lock().stepped_aside -= 1;
    }
}

/// Replaces a worker whose task will never end.
pub fn write_off_worker() {
    let mut counts = COUNTS.lock();
    counts.threads -= 1;
    counts.tasks -= 1;
    counts.grow();
}

/// For when the process exits. If no task is queued or running, none ever starts again.
pub fn close_if_idle() -> bool {
    let counts = COUNTS.lock();
    let idle = counts.tasks == 0;
    std::mem::forget(counts);
    idle
}

/// The threads, and the tasks that are queued or running.
pub fn census() -> (usize, usize) {
    let counts = COUNTS.lock();
    (counts.threads, counts.tasks)
}

impl Counts {
    fn allowed(&self) -> usize {
        self.size + self.stepped_aside
    }

    /// When the system refuses a thread, the work waits for one that exists.
    fn grow(&mut self) {
        while self.threads < self.tasks.min(self.allowed()) && self.add_thread().is_ok() {}
    }

    fn add_thread(&mut self) -> io::Result<()> {
        let builder = thread::Builder::new().name("zirium_worker".into());
        builder.stack_size(limits::get().stack_bytes).spawn(work)?;
        self.threads += 1;
        Ok(())
    }
}

fn work() {
    for task in &QUEUE.1 {
        // Jobs report their own panics; this keeps the counts true if the reporting fails.
        _ = catch_unwind(AssertUnwindSafe(task));
        let mut counts = COUNTS.lock();
        counts.tasks -= 1;
        if counts.threads > counts.allowed() {
            counts.threads -= 1;
            return;
        }
    }
}
