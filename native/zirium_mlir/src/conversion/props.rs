//! Stand-in users for the driver's casts.
//!
//! When the driver cannot materialize a cast it reports the first user, and crashes if there is
//! none. A cast loses its last one when that is a cast too, whose materialization ignores its input.

use crate::edit::{CAST, is_cast};
use crate::ir::OpState;
use crate::{Location, Node, Value};
use std::cell::RefCell;

/// Ops that are in no block.
#[derive(Default)]
pub struct Props(RefCell<Vec<Node>>);

impl Props {
    /// Keeps the casts that made any of `inputs` in use.
    pub fn hold(&self, inputs: &[Value], location: Location) {
        let mut makers = inputs.iter().filter_map(|it| it.defining_op());
        if !makers.any(is_cast) {
            return;
        }
        let prop = location.context().op_name(CAST).and_then(|name| {
            let mut state = OpState::new(name, location);
            (state.operands, state.results) = (inputs, Some(&[][..]));
            state.create()
        });
        self.0.borrow_mut().extend(prop.map(Node::Op));
    }

    pub fn release(&self) {
        Node::free_all(&self.0.take());
    }
}
