//! Machine code in this process.

use super::imports::Imports;
use super::invoke::{self, Datum, Outcome};
use super::{CallOut, EngineOptions, Signature, Signatures, check_request, repair, with_llvm};
use crate::builtin::AttributeForm;
use crate::ffi::jit::{Entry, Jit, Memory, load_library};
use crate::{Op, Result, Type, ensure, refuse};
use std::collections::{BTreeMap, BTreeSet};

/// It keeps nothing of the module's context.
pub(super) struct Compiled {
    _jit: Jit,
    /// The code points at these, so they go after it.
    imports: Imports,
    entries: BTreeMap<String, Entry>,
    /// How many words each function takes after a pointer, if it also gives one.
    word_counts: BTreeMap<String, usize>,
}

impl Compiled {
    /// The module must verify. Compiles all of it, and runs its global constructors.
    pub fn new(module: Op, options: &EngineOptions) -> Result<(Self, Signatures)> {
        check_request(module, options.opt_level)?;
        repair::for_translation(module)?;
        let imports = Imports::define(module, options)?;
        let symbols = Symbols::of(module)?;
        for path in &options.libraries {
            let mut error = Vec::new();
            ensure!(
                load_library(path, &mut error),
                "cannot load {path}: {}",
                String::from_utf8_lossy(&error)
            );
        }

        let jit = with_llvm(module, |error| {
            Jit::create(module, options.opt_level, &options.libraries, error)
        })?;
        for (name, function) in super::bfloat::ROUTINES {
            if !symbols.own.contains(name) {
                jit.provide(name, function);
            }
        }

        let from_host = |name: &str| (options.host)(name).map(|it| jit.provide(name, it));
        let is_missing = |name: &String| !jit.defines(name) && from_host(name).is_none();
        let missing: Vec<_> = symbols.imported.into_iter().filter(is_missing).collect();
        ensure!(
            missing.is_empty(),
            "the module uses symbols that nothing defines: {}. Name their libraries in \
             :shared_lib_paths, or give them in :functions",
            missing.join(", ")
        );

        let (mut entries, mut signatures) = (BTreeMap::new(), Signatures::new());
        let mut word_counts = BTreeMap::new();
        for (name, function) in symbols.defined {
            let callable = if has_keyword(function, "linkage", &["internal", "private"]) {
                Err("it is internal to the module".into())
            } else {
                let entry = with_llvm(module, |error| jit.entry(&wrapper(&name), error))?;
                entries.insert(name.clone(), entry);
                word_counts.extend(word_count(function).map(|it| (name.clone(), it)));
                let signature = signature_of(function, options.signatures.get(&name).copied());
                signature.map_err(|error| error.to_string())
            };
            signatures.insert(name, callable);
        }
        jit.run_constructors();
        imports.check_none_astray()?;
        Ok((
            Self {
                _jit: jit,
                imports,
                entries,
                word_counts,
            },
            signatures,
        ))
    }

    /// The signature must be that of the function. Its code is trusted, as any native code is.
    pub fn call(
        &self,
        (name, signature): (&str, &Signature),
        arguments: &[Datum<'_>],
        call_out: CallOut<'_>,
    ) -> Result<Outcome> {
        invoke::call(signature, arguments, |slots| {
            self.imports
                .serve(call_out, |answer| self.entries[name].call(slots, answer))
        })
    }

    pub fn call_with_words(&self, name: &str, pointer: usize, words: &[usize]) -> Result<usize> {
        let Some(&count) = self.word_counts.get(name) else {
            refuse!("it is not a public function of type (env, term...) -> term");
        };
        ensure!(
            count == words.len(),
            "it takes {count} terms, got {}",
            words.len()
        );
        let slots = std::iter::once(&pointer).chain(words).chain(&[0]);
        let mut slots: Vec<_> = slots.map(|it| Memory::holding(&it.to_ne_bytes())).collect();
        let call_out: CallOut<'_> =
            &|_, _, _| Err("code that takes terms cannot call :functions".into());
        self.imports.serve(call_out, |answer| {
            self.entries[name].call(&mut slots, answer)
        })?;
        let result = slots[count + 1].bytes().try_into();
        Ok(usize::from_ne_bytes(result.expect("the slot holds a word")))
    }
}

fn word_count(function: Op) -> Option<usize> {
    let (inputs, result) = function
        .attribute("function_type")?
        .as_type()?
        .as_llvm_function()?;
    let is_word = |ty: &Type| ty.to_string() == "i64";
    let (first, rest) = inputs.split_first()?;
    (first.is_llvm_pointer() && is_word(&result) && rest.iter().all(is_word)).then_some(rest.len())
}

/// MLIR gives each function a twin of this name, which takes pointers to its arguments.
fn wrapper(name: &str) -> String {
    format!("_mlir_{name}")
}

pub(super) fn signature_of(function: Op, source: Option<Type>) -> Result<Signature> {
    ensure!(
        function.attribute("CConv").is_none() || has_keyword(function, "CConv", &["ccc"]),
        "it does not use the C calling convention"
    );
    let Some(lowered) = function
        .attribute("function_type")
        .and_then(|it| it.as_type())
    else {
        refuse!("it has no type");
    };
    match source {
        Some(source) => Signature::of_source(source, lowered),
        None => Signature::of_lowered(lowered),
    }
}

/// Whether an attribute such as `#llvm.linkage<internal>` holds one of these keywords.
fn has_keyword(op: Op, attribute: &str, keywords: &[&str]) -> bool {
    let text = op
        .attribute(attribute)
        .map(|it| it.to_string())
        .unwrap_or_default();
    keywords
        .iter()
        .any(|keyword| text.ends_with(&format!("<{keyword}>")))
}

struct Symbols {
    defined: BTreeMap<String, Op>,
    /// Declared and used, but not defined.
    imported: BTreeSet<String>,
    /// All that the module does not leave to others.
    own: BTreeSet<String>,
}

impl Symbols {
    fn of(module: Op) -> Result<Self> {
        let mut used = BTreeSet::new();
        module.walk(|op| {
            for attribute in ["callee", "global_name"].map(|name| op.attribute(name)) {
                if let Some(AttributeForm::SymbolRef(mut path)) = attribute.map(AttributeForm::of) {
                    used.extend(path.pop());
                }
            }
        });

        let (mut defined, mut imported, mut all) =
            (BTreeMap::new(), BTreeSet::new(), BTreeSet::new());
        let mut own = BTreeSet::new();
        for op in module.children() {
            let Some(bytes) = op.symbol_name().and_then(|it| it.as_string()) else {
                continue;
            };
            let name = String::from_utf8_lossy(bytes).into_owned();
            all.insert(name.clone());
            let is_declaration = op.body().is_none() && op.attribute("value").is_none();
            if !is_declaration {
                own.insert(name.clone());
            }
            let is_optional =
                name.starts_with("llvm.") || has_keyword(op, "linkage", &["extern_weak"]);
            match op.name().text().as_ref() {
                "llvm.func" if !is_declaration => _ = defined.insert(name, op),
                "llvm.func" | "llvm.mlir.global"
                    if is_declaration
                        && !is_optional
                        && used.contains(bytes)
                        && has_keyword(op, "linkage", &["external"]) =>
                {
                    imported.insert(name);
                }
                _ => {}
            }
        }
        if let Some(taken) = defined
            .keys()
            .map(|name| wrapper(name))
            .find(|it| all.contains(it))
        {
            refuse!("the JIT needs the name \"{taken}\" for itself");
        }
        Ok(Self {
            defined,
            imported,
            own,
        })
    }
}
