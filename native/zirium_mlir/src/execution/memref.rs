//! Memrefs as compiled code holds them. What that code gives is trusted.

use super::{Buffer, MemRef};
use crate::ffi::jit::read_lent;
use crate::{Result, refuse};

/// The words that describe `buffer` once its bytes are at `address`, if it fits the type.
pub(super) fn describe(
    memref: &MemRef,
    buffer: &Buffer<'_>,
    address: impl FnOnce() -> usize,
) -> Option<Vec<usize>> {
    let strides = strides_if_fitting(memref, buffer)?;
    let address = address();
    Some([&[address, address, 0], &buffer.shape[..], &strides].concat())
}

impl MemRef {
    /// The size of its descriptor.
    pub(super) fn words(&self) -> usize {
        3 + 2 * self.shape.len()
    }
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

pub(super) struct Descriptor {
    pub allocated: usize,
    aligned: usize,
    offset: isize,
    sizes: Vec<isize>,
    strides: Vec<isize>,
}

impl Descriptor {
    pub fn read(bytes: &[u8], rank: usize) -> Self {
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

    pub fn gather(&self, element_size: usize) -> Result<Buffer<'static>> {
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
                "it gave a memref of shape {:?} that has no memory",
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
            read_lent(start, run_bytes, &mut bytes);
        }
        Ok(Buffer {
            shape,
            bytes: bytes.into(),
            read_back: false,
        })
    }
}
