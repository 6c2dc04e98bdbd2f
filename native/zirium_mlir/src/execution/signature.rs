//! What a compiled function takes and gives.

use crate::builtin::{AttributeForm, Extent, Signedness, TypeForm};
use crate::{Result, Type, ensure, refuse};
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Scalar {
    /// As MLIR writes the type.
    pub name: String,
    /// The bytes that hold its bits.
    pub size: usize,
    lowered: String,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct MemRef {
    pub name: String,
    pub element: Scalar,
    pub shape: Vec<Extent>,
    /// The offset and strides of a layout other than the identity.
    pub(super) layout: Option<(Extent, Vec<Extent>)>,
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Parameter {
    Scalar(Scalar),
    MemRef(MemRef),
}

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Signature {
    pub inputs: Vec<Parameter>,
    pub results: Vec<Parameter>,
}

impl Signature {
    /// From the type of an `llvm.func` alone, in which memrefs can no longer be recognised.
    pub(super) fn of_lowered(function: Type) -> Result<Self> {
        let Some((inputs, returned)) = function.as_llvm_function() else {
            refuse!("its type {function} is not an LLVM function's");
        };
        let results = match returned.as_llvm_struct() {
            Some((false, members)) => members,
            _ if returned.to_string() == "!llvm.void" => Vec::new(),
            _ => vec![returned],
        };
        ensure!(
            !inputs
                .iter()
                .chain(&results)
                .any(|&ty| ty.is_llvm_pointer() || ty.as_llvm_struct().is_some()),
            "its type {function} has pointers or structs. If those were memrefs, create the engine \
             with `lower: true` or with the `:signatures` from before lowering"
        );
        Self::of_types(&inputs, &results)
    }

    /// From the type that a function had before it was lowered to `lowered`.
    pub(super) fn of_source(source: Type, lowered: Type) -> Result<Self> {
        let TypeForm::Function { inputs, results } = TypeForm::of(source) else {
            refuse!("its signature must be a function type, got {source}");
        };
        let signature = Self::of_types(&inputs, &results)?;
        let expected = source
            .context()
            .parse_type(signature.lowered().as_bytes())?;
        ensure!(
            expected == lowered,
            "its signature {source} lowers to {expected}, but it is {lowered}"
        );
        Ok(signature)
    }

    fn of_types(inputs: &[Type], results: &[Type]) -> Result<Self> {
        let read = |types: &[Type]| {
            types
                .iter()
                .map(|&ty| Parameter::of(ty))
                .collect::<Result<_>>()
        };
        Ok(Self {
            inputs: read(inputs)?,
            results: read(results)?,
        })
    }

    /// The type under MLIR's default calling convention.
    fn lowered(&self) -> String {
        let inputs = self.inputs.iter().map(|input| match input {
            Parameter::Scalar(scalar) => scalar.lowered.clone(),
            Parameter::MemRef(it) => {
                format!("ptr, ptr, i64{}", ", i64, i64".repeat(it.shape.len()))
            }
        });
        let results = self.results.iter().map(|result| match result {
            Parameter::Scalar(scalar) => scalar.lowered.clone(),
            Parameter::MemRef(it) => match it.shape.len() {
                0 => "struct<(ptr, ptr, i64)>".into(),
                rank => {
                    format!("struct<(ptr, ptr, i64, array<{rank} x i64>, array<{rank} x i64>)>")
                }
            },
        });
        let (inputs, results): (Vec<_>, Vec<_>) = (inputs.collect(), results.collect());
        let result = match results.as_slice() {
            [] => "void".into(),
            [one] => one.clone(),
            several => format!("struct<({})>", several.join(", ")),
        };
        format!("!llvm.func<{result} ({})>", inputs.join(", "))
    }
}

impl Parameter {
    fn of(ty: Type) -> Result<Self> {
        let TypeForm::MemRef {
            shape: Some(shape),
            element,
            layout,
            ..
        } = TypeForm::of(ty)
        else {
            return Scalar::of(ty).map(Self::Scalar);
        };
        let layout = match layout.map(AttributeForm::of) {
            None => None,
            Some(AttributeForm::Strided { strides, offset }) => Some((offset, strides)),
            Some(_) => refuse!("the layout of {ty} is not a strided one"),
        };
        let element = match TypeForm::of(element) {
            TypeForm::Complex(part) => Scalar {
                name: element.to_string(),
                size: 2 * Scalar::of(part)?.size,
                lowered: String::new(),
            },
            _ => Scalar::of(element)?,
        };
        ensure!(
            element.size.is_power_of_two(),
            "the elements of {ty} are padded in memory"
        );
        Ok(Self::MemRef(MemRef {
            name: ty.to_string(),
            element,
            shape,
            layout,
        }))
    }
}

impl Scalar {
    fn of(ty: Type) -> Result<Self> {
        let name = ty.to_string();
        let (width, lowered) = match TypeForm::of(ty) {
            TypeForm::Integer(width @ 1..=128, Signedness::Signless) => (width, name.clone()),
            TypeForm::Integer(width @ 1..=128, _) => (width, format!("i{width}")),
            TypeForm::Index => (64, "i64".into()),
            TypeForm::Float(width @ (16 | 32 | 64)) => (width, name.clone()),
            _ => refuse!(
                "{ty} is not an integer of up to 128 bits, a float of 16, 32 or 64, or a ranked \
                 memref of those"
            ),
        };
        let size = width.div_ceil(8) as usize;
        Ok(Self {
            name,
            size,
            lowered,
        })
    }
}
