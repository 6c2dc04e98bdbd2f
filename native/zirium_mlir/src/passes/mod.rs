//! Pass pipelines. One is plain data, and becomes a native pass manager for a single run.

mod build;

use crate::ffi::passes::RunOptions;
use crate::{Context, Diagnostic, Op, Result};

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
        /// As they follow the name in text.
        options: String,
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

impl Step {
    fn is_upstream(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Pass(_) | Self::FunctionPass(_))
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
        let name = root.name().text();
        let built = self.build(context, &name, callback)?;
        let printing = self.printing.clone().unwrap_or_default();
        let options = RunOptions {
            verify: !self.skip_verifier || self.steps.iter().any(Step::is_upstream),
            timing: self.timing,
            print: self.printing.is_some(),
            print_module_scope: printing.module_scope,
            print_only_on_change: printing.only_on_change,
            print_only_on_failure: printing.only_on_failure,
            print_generic: printing.generic,
            print_debug_info: printing.debug_info,
        };
        let should_dump = |pass: &[u8], after| match after {
            true => printing.after.includes(pass),
            false => printing.before.includes(pass),
        };

        let (mut dumps, mut timing) = (Vec::new(), Vec::new());
        let (succeeded, diagnostics) = context.capture(|| {
            built
                .stages
                .run(root, options, should_dump, &mut dumps, &mut timing)
        });
        Ok(Report {
            succeeded,
            diagnostics,
            dumps,
            timing,
        })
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
