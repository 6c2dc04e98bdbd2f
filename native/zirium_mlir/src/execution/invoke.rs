//! Passes data to compiled code and back. What that code returns is trusted.

use super::{MemRef, Parameter, Signature};
use crate::ffi::jit::{Entry, Memory, free_returned, read_returned};
use crate::{Result, ensure, refuse};
use std::borrow::Cow;

/// MLIR's "allocated" pointer for the memref of a global, which must not be freed.
const NOT_ALLOCATED: usize = 0xdead_beef;

#[derive(Clone, PartialEq, Eq, Debug)]
pub enum Datum<'a> {
    /// Little-endian.
    Scalar(Cow<'a, [u8]>),
    MemRef(Buffer<'a>),
}

/// Elements in row-major order, without gaps.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct Buffer<'a> {
    pub shape: Vec<usize>,
    pub bytes: Cow<'a, [u8]>,
    /// For an argument: give its contents after the call.
    pub read_back: bool,
}

pub struct Outcome {
    pub results: Vec<Datum<'static>>,
    pub read_back: Vec<Vec<u8>>,
}

pub(super) fn call(
    entry: &Entry,
    signature: &Signature,
    arguments: &[Datum<'_>],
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
                let Some(strides) = strides_if_fitting(memref, buffer) else {
                    refuse!(
                        "argument {} is a {}, which {} bytes of shape {:?} do not make",
                        index + 1,
                        memref.name,
                        buffer.bytes.len(),
                        buffer.shape
                    );
                };
                let mut memory = Memory::holding(&buffer.bytes);
                let start = [memory.address(), memory.address(), 0];
                let descriptor = start.iter().chain(&buffer.shape).chain(&strides);
                slots.extend(descriptor.map(|word| Memory::holding(&word.to_ne_bytes())));
                buffers.push((memory, buffer.read_back));
            }
            _ => refuse!("argument {} is of the wrong kind", index + 1),
        }
    }

    let (offsets, size) = result_layout(&signature.results);
    let mut returned = Memory::new(size);
    entry.call(slots.iter_mut().chain([&mut returned]));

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

fn strides_if_fitting(memref: &MemRef, buffer: &Buffer<'_>) -> Option<Vec<usize>> {
    let mut strides = vec![0; buffer.shape.len()];
    let mut count = 1usize;
    for (stride, &size) in strides.iter_mut().zip(&buffer.shape).rev() {
        *stride = count;
        count = count.checked_mul(size)?;
    }
    let admits = |declared: &[Option<i64>], actual: &[usize]| {
        let mut pairs = declared.iter().zip(actual);
        declared.len() == actual.len()
            && pairs.all(|(declared, &actual)| {
                i64::try_from(actual).is_ok_and(|actual| declared.is_none_or(|it| it == actual))
            })
    };
    let layout_fits = memref
        .layout
        .as_ref()
        .is_none_or(|(offset, declared)| admits(&[*offset], &[0]) && admits(declared, &strides));
    let size_fits = count.checked_mul(memref.element.size) == Some(buffer.bytes.len());
    (admits(&memref.shape, &buffer.shape) && layout_fits && size_fits).then_some(strides)
}

/// Where each result is in the struct that holds them all, and that struct's size.
fn result_layout(results: &[Parameter]) -> (Vec<usize>, usize) {
    let mut end = 0usize;
    let offsets = results.iter().map(|result| {
        let (size, alignment) = match result {
            Parameter::Scalar(it) => (it.size.next_power_of_two(), it.size.next_power_of_two()),
            Parameter::MemRef(it) => (8 * (3 + 2 * it.shape.len()), 8),
        };
        let offset = end.next_multiple_of(alignment);
        end = offset + size;
        offset
    });
    (offsets.collect(), end)
}

struct Descriptor {
    allocated: usize,
    aligned: usize,
    offset: isize,
    sizes: Vec<isize>,
    strides: Vec<isize>,
}

impl Descriptor {
    fn read(bytes: &[u8], rank: usize) -> Self {
        let words = bytes.as_chunks().0.iter().take(3 + 2 * rank);
        let words: Vec<_> = words.map(|word| isize::from_ne_bytes(*word)).collect();
        Self {
            allocated: words[0].cast_unsigned(),
            aligned: words[1].cast_unsigned(),
            offset: words[2],
            sizes: words[3..3 + rank].to_vec(),
            strides: words[3 + rank..].to_vec(),
        }
    }

    fn gather(&self, element_size: usize) -> Result<Buffer<'static>> {
        let shape: Vec<_> = self.sizes.iter().map(|size| size.cast_unsigned()).collect();
        let total = shape
            .iter()
            .try_fold(element_size, |total, &size| total.checked_mul(size));
        let mut bytes = Vec::new();
        let usable = |&total: &usize| {
            (total == 0 || self.aligned != 0) && bytes.try_reserve_exact(total).is_ok()
        };
        let Some(total) = total.filter(usable) else {
            refuse!(
                "it returned a memref of shape {:?} that has no memory",
                self.sizes
            );
        };

        // The trailing dimensions that are contiguous are copied as one run.
        let (mut outer, mut run) = (shape.len(), 1);
        while total > 0 && outer > 0 && self.strides[outer - 1].cast_unsigned() == run {
            outer -= 1;
            run *= shape[outer];
        }
        let run_bytes = run * element_size;
        for run_index in 0..total / run_bytes {
            let (mut rest, mut element) = (run_index, self.offset);
            for (&size, &stride) in shape[..outer].iter().zip(&self.strides).rev() {
                element += (rest % size).cast_signed() * stride;
                rest /= size;
            }
            let start = self
                .aligned
                .wrapping_add_signed(element * element_size.cast_signed());
            read_returned(start, run_bytes, &mut bytes);
        }
        Ok(Buffer {
            shape,
            bytes: bytes.into(),
            read_back: false,
        })
    }
}
