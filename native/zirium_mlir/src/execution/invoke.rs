//! Passes data to compiled code and back. What that code returns is trusted.

use super::memref::{Descriptor, describe};
use super::{Parameter, Signature};
use crate::ffi::jit::{Memory, free_returned};
use crate::{Result, ensure, refuse};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;

/// MLIR's "allocated" pointer for the memref of a global, which must not be freed.
const NOT_ALLOCATED: usize = 0xdead_beef;

#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Datum<'a> {
    /// Little-endian.
    Scalar(Cow<'a, [u8]>),
    MemRef(Buffer<'a>),
}

/// Elements in row-major order, without gaps.
#[derive(Clone, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub struct Buffer<'a> {
    pub shape: Vec<usize>,
    pub bytes: Cow<'a, [u8]>,
    /// For an argument: give its contents after the call.
    pub read_back: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub results: Vec<Datum<'static>>,
    pub read_back: Vec<Vec<u8>>,
}

/// `run` gets a slot for each argument of the lowered function, and then one for its results.
pub(super) fn call(
    signature: &Signature,
    arguments: &[Datum<'_>],
    run: impl FnOnce(&mut [Memory]) -> Result<()>,
) -> Result<Outcome> {
    ensure!(
        arguments.len() == signature.inputs.len(),
        "it takes {} arguments, got {}",
        signature.inputs.len(),
        arguments.len()
    );
    let (mut slots, mut buffers) = (Vec::new(), Vec::new());
    for (index, pair) in signature.inputs.iter().zip(arguments).enumerate() {
        match pair {
            (Parameter::Scalar(scalar), Datum::Scalar(bytes)) if bytes.len() == scalar.size => {
                slots.push(Memory::holding(bytes));
            }
            (Parameter::MemRef(memref), Datum::MemRef(buffer)) => {
                let mut memory = Memory::holding(&buffer.bytes);
                let Some(descriptor) = describe(memref, buffer, || memory.address()) else {
                    refuse!(
                        "argument {} is a {}, which {} bytes of shape {:?} do not make",
                        index + 1,
                        memref.name,
                        buffer.bytes.len(),
                        buffer.shape
                    );
                };
                slots.extend(
                    descriptor
                        .iter()
                        .map(|word| Memory::holding(&word.to_ne_bytes())),
                );
                buffers.push((memory, buffer.read_back));
            }
            _ => refuse!("argument {} is of the wrong kind", index + 1),
        }
    }

    let (offsets, size) = result_layout(&signature.results);
    slots.push(Memory::new(size));
    run(&mut slots)?;
    let returned = &slots[slots.len() - 1];

    let mut allocations = Vec::new();
    let results = signature
        .results
        .iter()
        .zip(offsets)
        .map(|(result, offset)| {
            let bytes = &returned.bytes()[offset..];
            Ok(match result {
                Parameter::Scalar(scalar) => Datum::Scalar(bytes[..scalar.size].to_vec().into()),
                Parameter::MemRef(memref) => {
                    let descriptor = Descriptor::read(bytes, memref.shape.len());
                    allocations.push(descriptor.allocated);
                    Datum::MemRef(descriptor.gather(memref.element.size)?)
                }
            })
        });
    let results: Vec<Result<_>> = results.collect();

    let ours: Vec<_> = buffers
        .iter_mut()
        .map(|buffer| buffer.0.address())
        .collect();
    allocations.retain(|address| *address != NOT_ALLOCATED && !ours.contains(address));
    allocations.sort_unstable();
    allocations.dedup();
    allocations.into_iter().for_each(free_returned);

    let read_back = buffers.iter().filter(|buffer| buffer.1);
    Ok(Outcome {
        results: results.into_iter().collect::<Result<_>>()?,
        read_back: read_back.map(|buffer| buffer.0.bytes().to_vec()).collect(),
    })
}

/// Where each result is in the struct that holds them all, and that struct's size.
pub(super) fn result_layout(results: &[Parameter]) -> (Vec<usize>, usize) {
    let mut end = 0usize;
    let offsets = results.iter().map(|result| {
        let (size, alignment) = match result {
            Parameter::Scalar(it) => (it.size.next_power_of_two(), it.size.next_power_of_two()),
            Parameter::MemRef(it) => (8 * it.words(), 8),
        };
        let offset = end.next_multiple_of(alignment);
        end = offset + size;
        offset
    });
    (offsets.collect(), end)
}
