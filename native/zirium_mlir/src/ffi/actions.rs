//! MLIR's actions: the steps of its passes and drivers, which a handler may run or skip.

use super::*;

pub struct Action<'a> {
    pub tag: &'a [u8],
    /// Empty unless the action is a pass.
    pub pass: &'a [u8],
    pub op: Option<Op>,
    step: ZiriumStep,
}

impl Action<'_> {
    pub fn run(&self) {
        // SAFETY: the step lasts as long as the handler's call.
        unsafe { zirium_step_run(self.step) }
    }
}

pub fn handle_actions(context: Context, handler: impl Fn(&Action<'_>) + Send + Sync + 'static) {
    // SAFETY: threads may share the closure, and its arguments last for the call.
    unsafe {
        let handler = callback!(ZiriumOnAction, move |tag, pass, op, step| {
            handler(&Action {
                tag: tag.rust(),
                pass: pass.rust(),
                op: op.rust(),
                step,
            })
        });
        zirium_handle_actions(context.c(), handler);
    }
}
