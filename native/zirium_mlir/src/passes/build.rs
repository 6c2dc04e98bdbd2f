//! Checks a pipeline's steps, and makes native pass managers of them.

use super::{Pipeline, Step};
use crate::ffi::passes::{Manager, Stages, pass_anchor};

use crate::{Context, Op, Result, ensure, limits};

/// The anchor of a pass or a nested manager that runs on ops of every kind.
const ANY: &str = "any";

/// A pipeline as native pass managers.
pub(super) struct Built<'a> {
    context: Context,
    /// Passes such as `canonicalize` gather their patterns from the dialects that are loaded when
    /// their manager starts, and a callback may load more. So they get a new manager after one.
    pub stages: Stages<'a>,
    /// MLIR's own printer is no use: it reads enum options that were never set.
    pub text: String,
}

impl Pipeline {
    pub(super) fn build<'a>(
        &'a self,
        context: Context,
        root: &'a str,
        callback: &'a dyn Fn(usize, Op) -> bool,
    ) -> Result<Built<'a>> {
        let mut built = Built {
            context,
            stages: Stages::default(),
            text: String::new(),
        };
        let mut open = vec![(built.stages.add(context, root), root)];
        let mut follows_callback = false;
        for step in &self.steps {
            if step.is_upstream() && std::mem::take(&mut follows_callback) {
                built.start_stage(&mut open);
            }
            let at_root = open.len() == 1;
            let (manager, anchor) = open[open.len() - 1];
            match step {
                Step::Text(text) => {
                    let text = if at_root {
                        unwrap_root(text, root)
                    } else {
                        text
                    };
                    parse(manager, text)?;
                    built.write(text.trim());
                }
                Step::FunctionPass(text) if anchor != ANY && built.may_nest(anchor) => {
                    parse(manager.nest(ANY), text)?;
                    built.write(&format!("{ANY}({text})"));
                }
                Step::Pass(text) | Step::FunctionPass(text) => {
                    parse(built.place(text, &anchor_of(text), manager, anchor)?, text)?;
                }
                Step::Callback {
                    id,
                    name,
                    options,
                    anchor: wanted,
                } => {
                    let manager =
                        built.place(&format!("{name}{options}"), wanted, manager, anchor)?;
                    manager.add_callback(name, wanted, move |op| callback(*id, op));
                    follows_callback = true;
                }
                Step::Enter(name) => {
                    let deepest = limits::get().nesting;
                    ensure!(
                        open.len() <= deepest,
                        "the pipeline nests more than {deepest} levels deep (`max_nesting`)"
                    );
                    open.push((built.nest(manager, name)?, name));
                    built.write(&format!("{name}("));
                }
                Step::Leave => {
                    ensure!(
                        !at_root,
                        "the pipeline leaves a manager that it never entered"
                    );
                    open.pop();
                    built.text.push(')');
                }
            }
        }
        Ok(built)
    }
}

impl<'a> Built<'a> {
    /// Replaces each open manager with a new one of the same anchor.
    fn start_stage(&mut self, open: &mut [(Manager<'a>, &str)]) {
        open[0].0 = self.stages.add(self.context, open[0].1);
        for depth in 1..open.len() {
            open[depth].0 = open[depth - 1].0.nest(open[depth].1);
        }
    }

    fn write(&mut self, element: &str) {
        if !(element.is_empty() || self.text.is_empty() || self.text.ends_with('(')) {
            self.text.push(',');
        }
        self.text.push_str(element);
    }

    fn nest(&self, manager: Manager<'a>, name: &str) -> Result<Manager<'a>> {
        if name != ANY {
            ensure!(
                self.context.op_name(name)?.is_isolated_from_above(),
                "passes cannot run on '{name}', which is not isolated from above"
            );
        }
        Ok(manager.nest(name))
    }

    /// Inside a function, a pass for modules would find nothing and silently never run.
    fn may_nest(&self, anchor: &str) -> bool {
        let op = self.context.find_op(anchor);
        op.is_none_or(|op| op.is_symbol_table())
    }

    /// The manager that a pass for `wanted` belongs in: the current one, or a new one inside it.
    fn place(
        &mut self,
        pass: &str,
        wanted: &str,
        current: Manager<'a>,
        anchor: &str,
    ) -> Result<Manager<'a>> {
        if wanted == anchor || wanted == ANY || anchor == ANY {
            self.write(pass);
            return Ok(current);
        }
        ensure!(
            self.may_nest(anchor),
            "pass '{pass}' runs on '{wanted}', but its place in the pipeline runs on '{anchor}'"
        );
        self.write(&format!("{wanted}({pass})"));
        self.nest(current, wanted)
    }
}

fn anchor_of(pass: &str) -> String {
    let anchor = pass_anchor(pass.split('{').next().unwrap_or(pass));
    String::from_utf8(anchor)
        .ok()
        .filter(|it| !it.is_empty())
        .unwrap_or(ANY.into())
}

fn parse(manager: Manager<'_>, text: &str) -> Result<()> {
    limits::get().check_nesting(text.as_bytes())?;
    let mut error = Vec::new();

    ensure!(
        manager.parse(text.trim(), &mut error),
        "Unexpected failure parsing pipeline: {text}, {}",
        String::from_utf8_lossy(&error).trim()
    );
    Ok(())
}

/// `builtin.module(cse)` means the root, as it does for `mlir-opt`, and not the modules in it.
fn unwrap_root<'a>(text: &'a str, root: &str) -> &'a str {
    let inner = || {
        let rest = text.trim().strip_prefix(root)?.trim_start();
        let inner = rest.strip_prefix('(')?.strip_suffix(')')?;
        let balance = |depth: u32, byte| match byte {
            b'(' => Some(depth + 1),
            b')' => depth.checked_sub(1),
            _ => Some(depth),
        };
        inner.bytes().try_fold(0, balance).map(|_| inner)
    };
    inner().unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::unwrap_root;

    #[test]
    fn only_a_wrapper_around_the_whole_text_is_removed() {
        assert_eq!(unwrap_root(" m(f(cse),a) ", "m"), "f(cse),a");
        assert_eq!(unwrap_root("m(a),m(b)", "m"), "m(a),m(b)");
        assert_eq!(unwrap_root("mm(a)", "m"), "mm(a)");
    }
}
