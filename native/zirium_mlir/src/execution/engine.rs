//! A compiled module, whose code is in this process or in one of its own.

use super::compiled::Compiled;
use super::isolated::Isolated;
use super::{Datum, Outcome, Signature};
use crate::{Error, Op, Result, Type, ensure, refuse, suggest};
use std::collections::BTreeMap;
use std::time::Duration;

pub struct EngineOptions {
    pub opt_level: u32,
    pub libraries: Vec<String>,
    /// The types that functions had before they were lowered.
    pub signatures: BTreeMap<String, Type>,
    /// The declared functions that [`CallOut`] stands for.
    pub imports: Vec<String>,
    /// The functions of this process that stand for symbols which nothing else defines.
    pub host: fn(&str) -> Option<*const ()>,
}

/// For a function that cannot be called from outside, the reason.
pub(super) type Signatures = BTreeMap<String, std::result::Result<Signature, String>>;

/// Answers a call of an import with its results, or with why there are none.
pub type CallOut<'a> = &'a dyn Fn(&str, &Signature, Vec<Datum<'static>>) -> Answer;
pub(super) type Answer = std::result::Result<Vec<Datum<'static>>, String>;

/// Says why to stop waiting for an isolated engine, once there is a reason.
pub type Impatience<'a> = &'a dyn Fn() -> Option<String>;

/// The side that calls.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub call_out: CallOut<'a>,
    pub impatience: Impatience<'a>,
    pub timeout: Option<Duration>,
}

pub struct Engine {
    signatures: Signatures,
    code: Code,
}

enum Code {
    Here(Compiled),
    Apart(Isolated),
}

impl Engine {
    /// The module must verify, and is of no use afterwards.
    pub fn new(module: Op, options: &EngineOptions) -> Result<Self> {
        let (code, signatures) = Compiled::new(module, options)?;
        Ok(Self {
            signatures,
            code: Code::Here(code),
        })
    }

    /// The module must verify.
    pub fn isolated(
        module: Op,
        options: &EngineOptions,
        impatience: Impatience<'_>,
    ) -> Result<Self> {
        let (code, signatures) = Isolated::new(module, options, impatience)?;
        Ok(Self {
            signatures,
            code: Code::Apart(code),
        })
    }

    pub fn is_isolated(&self) -> bool {
        matches!(self.code, Code::Apart(_))
    }

    /// Calls a function that takes a pointer and then 64-bit words, and gives a word.
    pub fn call_with_words(&self, name: &str, pointer: usize, words: &[usize]) -> Result<usize> {
        let Code::Here(code) = &self.code else {
            refuse!("an isolated engine runs outside the VM, so it cannot take terms");
        };
        if !self.signatures.contains_key(name) {
            self.signature(name)?;
        }
        let called = code.call_with_words(name, pointer, words);
        called.map_err(|error| Error::invalid(format!("cannot invoke \"{name}\": {error}")))
    }

    pub fn can_call(&self, name: &str) -> bool {
        self.signatures.get(name).is_some_and(|it| it.is_ok())
    }

    pub fn signature(&self, name: &str) -> Result<&Signature> {
        match self.signatures.get(name) {
            Some(Ok(signature)) => Ok(signature),
            Some(Err(reason)) => refuse!("cannot call \"{name}\": {reason}"),
            None => {
                let hint = suggest::hint(name, self.signatures.keys());
                refuse!("the module defines no function \"{name}\"{hint}")
            }
        }
    }

    pub fn call(
        &self,
        name: &str,
        arguments: Vec<Datum<'_>>,
        caller: Caller<'_>,
    ) -> Result<Outcome> {
        let signature = self.signature(name)?;
        let outcome = match &self.code {
            Code::Here(code) => {
                ensure!(
                    caller.timeout.is_none(),
                    "only an engine with `isolated: true` can stop a call at its :timeout"
                );
                code.call((name, signature), &arguments, caller.call_out)
            }
            Code::Apart(process) => process.call(name, arguments, caller),
        };
        outcome.map_err(|error| Error::invalid(format!("cannot call \"{name}\": {error}")))
    }
}
