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

pub trait Handler {
    fn handle(action: &Action<'_>);
}

/// Gives the context's actions to `H`, or to no one. Says whether they went to a handler before.
pub fn handle_actions<H: Handler>(context: Context, is_on: bool) -> bool {
    unsafe extern "C" fn on_action<H: Handler>(
        tag: MlirStringRef,
        pass: MlirStringRef,
        op: MlirOperation,
        step: ZiriumStep,
    ) {
        // SAFETY: the arguments last for the call.
        let (tag, pass, op) = unsafe { (tag.rust(), pass.rust(), op.rust()) };
        callback::contain(|| {
            H::handle(&Action {
                tag,
                pass,
                op,
                step,
            })
        });
    }
    // SAFETY: the context is live, and the function has no state.
    unsafe { zirium_handle_actions(context.c(), is_on.then_some(on_action::<H>)) }
}
