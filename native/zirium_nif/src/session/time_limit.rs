//! Bounds the time of a whole job.
//!
//! At the limit the job is cancelled, and winds down as if its caller had died. If MLIR does not
//! stop then, the context is given up as if it had crashed.

use super::{Call, crash};
use crate::terms::{Error, Result};
use crossbeam_channel::{RecvTimeoutError, bounded};
use std::sync::Arc;
use std::thread;
use std::time::Duration;
use zirium_mlir::ffi::ThreadId;

/// How long winding down may take, besides a tenth of the limit.
const GRACE: Duration = Duration::from_millis(500);

impl Call<'_> {
    /// Runs a job's `work` under a limit in milliseconds.
    pub fn within<R>(
        &mut self,
        limit: Option<u64>,
        work: impl FnOnce(&mut Self) -> Result<R>,
    ) -> Result<R> {
        let Some(limit) = limit.map(Duration::from_millis) else {
            return work(self);
        };
        let shared = Arc::clone(self.shared().expect("the call has a context"));
        let ticket = self.ticket.clone().expect("the call is on a worker");
        let (worker, (_at_work, ended)) = (ThreadId::current(), bounded::<()>(0));
        let outlasts = move |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
        let keep_time = move || {
            if outlasts(limit) {
                shared.running.expire_from(&ticket, limit);
                shared.signal_worker();
                if outlasts(GRACE + limit / 10) {
                    let limit = limit.as_millis();
                    crash::abandon(
                        &shared,
                        &format!("it ran past its time limit of {limit} ms"),
                    );
                    worker.demote();
                }
            }
        };
        let timer = thread::Builder::new().name("zirium_timer".into());
        (timer.spawn(keep_time)).map_err(|it| Error::internal(format!("no timer thread: {it}")))?;
        work(self)
    }
}
