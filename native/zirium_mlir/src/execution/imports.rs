//! Functions that a module only declares, and that its caller stands for.
//!
//! Each gets a body that puts its arguments in slots, and calls out with their address.

use super::compiled::signature_of;
use super::invoke::result_layout;
use super::memref::{Descriptor, describe};
use super::{CallOut, Datum, EngineOptions, Parameter, Signature};
use crate::edit::{Editor, Point};
use crate::ffi::jit::{Answerer, Door, give_away, read_lent, write_lent};
use crate::{Error, Node, Op, Result, ensure, refuse};
use std::cell::Cell;

/// Holds the widest scalar.
const SLOT_BYTES: usize = 16;

pub(super) struct Imports {
    functions: Vec<(String, Signature)>,
    door: Box<Door>,
}

impl Imports {
    /// A name that the module lacks is no error, since a pass may have removed its declaration.
    pub fn define(module: Op, options: &EngineOptions) -> Result<Self> {
        let mut imports = Self {
            functions: Vec::new(),
            door: Box::default(),
        };
        for op in module.children().collect::<Vec<_>>() {
            let symbol = op.symbol_name().and_then(|it| it.as_string());
            if let Some(name) = options
                .imports
                .iter()
                .find(|it| Some(it.as_bytes()) == symbol)
            {
                let defined = imports.define_one(op, name, options);
                defined.map_err(|why| {
                    Error::invalid(format!("\"{name}\" cannot be in :functions: {why}"))
                })?;
            }
        }
        Ok(imports)
    }

    fn define_one(&mut self, declaration: Op, name: &str, options: &EngineOptions) -> Result<()> {
        ensure!(
            declaration.name().text() == "llvm.func",
            "it is not an 'llvm.func'"
        );
        ensure!(declaration.body().is_none(), "the module defines it");
        let signature = signature_of(declaration, options.signatures.get(name).copied())?;
        let context = declaration.context();
        let holder = context.parse_module(self.source(declaration)?.as_bytes(), b"-")?;
        let definition = holder
            .children()
            .next()
            .expect("the source has one function");
        let (mut editor, place) = (Editor::direct(context), Point::before(declaration)?);
        let placed = editor.insert_op(definition.deep_copy(), place);
        Node::free_all(&[holder.into()]);
        placed?;
        editor.erase_op(declaration, |_| {})?;
        self.functions.push((name.into(), signature));
        Ok(())
    }

    fn source(&self, declaration: Op) -> Result<String> {
        let ty = declaration
            .attribute("function_type")
            .and_then(|it| it.as_type());
        let fixed = ty.filter(|it| !it.to_string().contains("..."));
        let Some(((inputs, result), name)) = fixed
            .and_then(|it| it.as_llvm_function())
            .zip(declaration.symbol_name())
        else {
            refuse!("it takes any number of arguments");
        };
        let parameters = inputs
            .iter()
            .enumerate()
            .map(|(n, ty)| format!("%a{n}: {ty}"));
        let stores = inputs.iter().enumerate().map(|(n, ty)| {
            format!(
                "%s{n} = llvm.getelementptr %slots[{n}] : (!llvm.ptr) -> !llvm.ptr, i128
                 llvm.store %a{n}, %s{n} : {ty}, !llvm.ptr\n"
            )
        });
        let (arrow, held, end) = match result.to_string().as_str() {
            "!llvm.void" => (String::new(), "i8".into(), "llvm.return".into()),
            ty => (
                format!("-> {ty}"),
                ty.to_string(),
                format!("%r = llvm.load %results : !llvm.ptr -> {ty}\n llvm.return %r : {ty}"),
            ),
        };
        let (parameters, stores) = (
            parameters.collect::<Vec<_>>().join(", "),
            stores.collect::<String>(),
        );
        let (count, index, (knock, door)) =
            (inputs.len(), self.functions.len(), self.door.addresses());
        Ok(format!(
            "llvm.func internal @{name}({parameters}) {arrow} {{
               %one = llvm.mlir.constant(1 : i64) : i64
               %slots = llvm.alloca %one x !llvm.array<{count} x i128> : (i64) -> !llvm.ptr
               %results = llvm.alloca %one x {held} : (i64) -> !llvm.ptr
               %zero = llvm.mlir.zero : {held}
               llvm.store %zero, %results : {held}, !llvm.ptr
               {stores}
               %address = llvm.mlir.constant({knock} : i64) : i64
               %knock = llvm.inttoptr %address : i64 to !llvm.ptr
               %door = llvm.mlir.constant({door} : i64) : i64
               %index = llvm.mlir.constant({index} : i64) : i64
               llvm.call %knock(%door, %index, %slots, %results) : !llvm.ptr, (i64, i64, !llvm.ptr, !llvm.ptr) -> ()
               {end}
             }}"
        ))
    }

    /// Has `run` call compiled code, which ends at once if an import has no answer.
    pub fn serve(
        &self,
        call_out: CallOut<'_>,
        run: impl FnOnce(Answerer<'_>) -> bool,
    ) -> Result<()> {
        let failure = Cell::new(None);
        let answer = |index: usize, slots, results| {
            let (name, signature) = &self.functions[index];
            let answered = read_arguments(signature, slots)
                .and_then(|it| call_out(name, signature, it).map_err(Error::invalid))
                .and_then(|it| write_results(signature, &it, results));
            answered
                .map_err(|why| failure.set(Some(format!("\"{name}\" failed: {why}"))))
                .is_ok()
        };
        let returned = run((&self.door, &answer));
        ensure!(
            returned,
            "{}",
            failure.take().unwrap_or("a panic in Zirium".into())
        );
        self.check_none_astray()
    }

    pub fn check_none_astray(&self) -> Result<()> {
        ensure!(
            !self.door.take_missed(),
            "a global constructor, or a thread that the code started, called one of :functions"
        );
        Ok(())
    }
}

fn read_arguments(signature: &Signature, mut slot: usize) -> Result<Vec<Datum<'static>>> {
    let mut take = |slots: usize, size: usize| {
        let mut bytes = Vec::new();
        for _ in 0..slots {
            read_lent(slot, size, &mut bytes);
            slot += SLOT_BYTES;
        }
        bytes
    };
    let read = |input: &Parameter| match input {
        Parameter::Scalar(scalar) => Ok(Datum::Scalar(take(1, scalar.size).into())),
        Parameter::MemRef(memref) => {
            let descriptor = Descriptor::read(&take(memref.words(), 8), memref.shape.len());
            descriptor.gather(memref.element.size).map(Datum::MemRef)
        }
    };
    signature.inputs.iter().map(read).collect()
}

fn write_results(signature: &Signature, results: &[Datum<'_>], address: usize) -> Result<()> {
    let (expected, (offsets, _)) = (&signature.results, result_layout(&signature.results));
    ensure!(
        results.len() == expected.len(),
        "it must give {} results",
        expected.len()
    );
    for (pair, offset) in expected.iter().zip(results).zip(offsets) {
        match pair {
            (Parameter::Scalar(scalar), Datum::Scalar(bytes)) if bytes.len() == scalar.size => {
                write_lent(address + offset, bytes);
            }
            (Parameter::MemRef(memref), Datum::MemRef(buffer)) => {
                let Some(words) = describe(memref, buffer, || give_away(&buffer.bytes)) else {
                    refuse!("a buffer of shape {:?} is no {}", buffer.shape, memref.name);
                };
                let bytes: Vec<_> = words.into_iter().flat_map(usize::to_ne_bytes).collect();
                write_lent(address + offset, &bytes);
            }
            _ => refuse!("a result is of the wrong kind"),
        }
    }
    Ok(())
}
