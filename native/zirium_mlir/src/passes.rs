//! Pass pipelines. One is plain data, and becomes a native pass manager for a single run.

use crate::ffi::{Closure, Slice};
use crate::{Context, Diagnostic, Op, Result, ensure, limits};

/// The anchor of a pass or a nested manager that runs on ops of every kind.
const ANY: &str = "any";

#[derive(Clone, Debug)]
pub enum Step {
    /// Text as `mlir-opt --pass-pipeline` reads it.
    Text(String),
    /// One registered pass with its options, nested under the kind of op that it runs on.
    Pass(String),
    /// The same, for a pass that runs on functions of any dialect.
    FunctionPass(String),
    /// A pass that the caller runs. `id` tells it which.
    Callback {
        id: usize,
        name: String,
        anchor: String,
    },
    /// The steps up to the matching `Leave` run on each directly nested op of this name.
    Enter(String),
    Leave,
}

/// Which passes the IR is printed around.
#[derive(Clone, Debug, Default)]
pub enum Selection {
    #[default]
    None,
    All,
    Named(Vec<String>),
}

#[derive(Clone, Debug, Default)]
pub struct Printing {
    pub before: Selection,
    pub after: Selection,
    pub module_scope: bool,
    pub only_on_change: bool,
    pub only_on_failure: bool,
    pub generic: bool,
    pub debug_info: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Pipeline {
    pub steps: Vec<Step>,
    /// Honoured only when every pass is a callback, since MLIR's own trust their input.
    pub skip_verifier: bool,
    pub timing: bool,
    pub printing: Option<Printing>,
}

#[derive(Debug)]
pub struct Report {
    pub succeeded: bool,
    pub diagnostics: Vec<Diagnostic>,
    pub dumps: Vec<u8>,
    pub timing: Vec<u8>,
}

entity!(Manager);

#[repr(C)]
struct RunOptions {
    verify: bool,
    timing: bool,
    print: bool,
    print_module_scope: bool,
    print_only_on_change: bool,
    print_only_on_failure: bool,
    print_generic: bool,
    print_debug_info: bool,
}

#[repr(C)]
struct DumpQuestion<'a> {
    pass: Slice<'a, u8>,
    after: bool,
}

by_reference!(RunOptions);

impl Manager {
    shim! {
        fn create(context: Context, anchor: &str) -> Manager = zirium_passes_create;
        fn destroy(self) = zirium_passes_destroy;
        fn nest(self, anchor: &str) -> Manager = zirium_passes_nest;
        fn parse(self, text: &str, error: &mut Vec<u8>) -> bool
            = zirium_passes_parse;
        /// Keeps all three references. The anchor must be the manager's, or one of them `any`.
        fn add_callback(self, name: &str, anchor: &str, run: &Closure<'_, Op, bool>)
            = zirium_passes_add_callback;
        fn run(
            self,
            op: Op,
            options: &RunOptions,
            should_dump: &Closure<'_, DumpQuestion<'_>, bool>,
            dumps: &mut Vec<u8>,
            timing: &mut Vec<u8>,
        ) -> bool = zirium_passes_run;
    }
}

shim! {
    fn pass_anchor(flag: &str, anchor: &mut Vec<u8>) = zirium_pass_anchor;
}

/// A native pass manager, with the closures that its passes refer to.
struct Built<'a> {
    context: Context,
    root: Manager,
    /// MLIR's own printer is no use: it reads enum options that were never set.
    text: String,
    // Boxed, because C++ keeps their addresses.
    #[allow(clippy::vec_box)]
    callbacks: Vec<Box<Closure<'a, Op, bool>>>,
}

impl Drop for Built<'_> {
    fn drop(&mut self) {
        self.root.destroy();
    }
}

impl Pipeline {
    /// The pipeline as `mlir-opt` would read it for a root of this name. Checks every step.
    pub fn to_text(&self, context: Context, root: &str) -> Result<String> {
        let built = self.build(context, root, &|_, _| false)?;
        Ok(format!("{root}({})", built.text))
    }

    pub fn callback_name(&self, wanted: usize) -> &str {
        let name = self.steps.iter().find_map(|step| match step {
            Step::Callback { id, name, .. } if *id == wanted => Some(name.as_str()),
            _ => None,
        });
        name.unwrap_or_default()
    }

    /// Whether the context's threading must be off for a run.
    pub fn needs_one_thread(&self) -> bool {
        let is_callback = |step: &Step| matches!(step, Step::Callback { .. });
        self.printing.is_some() || self.steps.iter().any(is_callback)
    }

    /// Runs on `root`, which must verify. `callback` runs the pass of that id on an op, and says
    /// whether it succeeded. It must leave that op and its ancestors where they are.
    pub fn run(&self, root: Op, callback: &dyn Fn(usize, Op) -> bool) -> Result<Report> {
        let context = root.context();
        let built = self.build(context, &root.name().text(), callback)?;
        let printing = self.printing.clone().unwrap_or_default();
        let is_native =
            |step: &Step| matches!(step, Step::Text(_) | Step::Pass(_) | Step::FunctionPass(_));
        let options = RunOptions {
            verify: !self.skip_verifier || self.steps.iter().any(is_native),
            timing: self.timing,
            print: self.printing.is_some(),
            print_module_scope: printing.module_scope,
            print_only_on_change: printing.only_on_change,
            print_only_on_failure: printing.only_on_failure,
            print_generic: printing.generic,
            print_debug_info: printing.debug_info,
        };
        let should_dump = Closure::shared(|question: &DumpQuestion<'_>| match question.after {
            true => printing.after.includes(&question.pass),
            false => printing.before.includes(&question.pass),
        });

        let (mut dumps, mut timing) = (Vec::new(), Vec::new());
        let (succeeded, diagnostics) = context.capture(|| {
            let manager = built.root;
            manager.run(root, &options, &should_dump, &mut dumps, &mut timing)
        });
        Ok(Report {
            succeeded,
            diagnostics,
            dumps,
            timing,
        })
    }

    fn build<'a>(
        &'a self,
        context: Context,
        root: &str,
        callback: &'a dyn Fn(usize, Op) -> bool,
    ) -> Result<Built<'a>> {
        let mut built = Built {
            context,
            root: Manager::create(context, root),
            text: String::new(),
            callbacks: Vec::new(),
        };
        let mut open = vec![(built.root, root)];
        for step in &self.steps {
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
                    anchor: wanted,
                } => {
                    let run = Box::new(Closure::new(|&op: &Op| callback(*id, op)));
                    let manager = built.place(name, wanted, manager, anchor)?;
                    manager.add_callback(name, wanted, &run);
                    built.callbacks.push(run);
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

impl Built<'_> {
    fn write(&mut self, element: &str) {
        if !(element.is_empty() || self.text.is_empty() || self.text.ends_with('(')) {
            self.text.push(',');
        }
        self.text.push_str(element);
    }

    fn nest(&self, manager: Manager, name: &str) -> Result<Manager> {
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
        current: Manager,
        anchor: &str,
    ) -> Result<Manager> {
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

impl Selection {
    fn includes(&self, pass: &[u8]) -> bool {
        match self {
            Self::None => false,
            Self::All => true,
            Self::Named(names) => names.iter().any(|name| name.as_bytes() == pass),
        }
    }
}

fn anchor_of(pass: &str) -> String {
    let mut anchor = Vec::new();
    pass_anchor(pass.split('{').next().unwrap_or(pass), &mut anchor);
    String::from_utf8(anchor)
        .ok()
        .filter(|it| !it.is_empty())
        .unwrap_or(ANY.into())
}

fn parse(manager: Manager, text: &str) -> Result<()> {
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
