//! Dense arrays and elements as bytes: little-endian, each element padded to whole bytes.

use super::{AttributeForm, TypeForm};
use crate::{Attribute, Result, Type, ensure, refuse};

/// The bits of one scalar, and how many scalars make an element.
fn element_layout(element: Type) -> Result<(usize, usize)> {
    match TypeForm::of(element) {
        TypeForm::Integer(width @ 1.., _) | TypeForm::Float(width) => Ok((width as usize, 1)),
        TypeForm::Index => Ok((64, 1)),
        TypeForm::Complex(part) => match element_layout(part)? {
            (1, _) => refuse!("dense data cannot hold {element}"),
            (width, _) => Ok((width, 2)),
        },
        _ => refuse!("dense data holds integers, floats or complex numbers, not {element}"),
    }
}

/// MLIR compares raw bytes, so the padding above each scalar must be zero.
fn without_padding(bytes: &[u8], width: usize) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    if !width.is_multiple_of(8) {
        for scalar in bytes.chunks_exact_mut(width.div_ceil(8)) {
            scalar[width / 8] &= (1 << (width % 8)) - 1;
        }
    }
    bytes
}

#[derive(Clone, PartialEq, Eq, Debug)]
pub struct DenseArray {
    pub element: Type,
    pub bytes: super::Text,
}

impl DenseArray {
    pub(super) fn of(attribute: Attribute) -> Option<Self> {
        let (element, bytes) = attribute.as_dense_array()?;
        let bytes = bytes.into();
        Some(Self { element, bytes })
    }

    pub(super) fn build(&self) -> Result<Attribute> {
        let element = self.element;
        let width = match TypeForm::of(element) {
            TypeForm::Integer(width @ (1 | 8 | 16 | 32 | 64), _)
            | TypeForm::Float(width @ (16 | 32 | 64)) => width as usize,
            _ => refuse!("a dense array holds integers or floats of a usual width, not {element}"),
        };
        let size = width.div_ceil(8);
        ensure!(
            self.bytes.len().is_multiple_of(size),
            "{} bytes are not a whole number of {element}",
            self.bytes.len()
        );
        let count = (self.bytes.len() / size) as i64;
        Ok(Attribute::dense_array(
            element,
            count,
            &without_padding(&self.bytes, width),
        ))
    }
}

/// A tensor or vector type of static shape, which is what dense elements have.
#[derive(Clone, Copy, Debug)]
pub struct DenseElements {
    ty: Type,
    element: Type,
    count: usize,
}

impl DenseElements {
    pub fn of_type(ty: Type) -> Result<Self> {
        let (TypeForm::Tensor {
            shape: Some(shape),
            element,
            ..
        }
        | TypeForm::Vector { shape, element, .. }) = TypeForm::of(ty)
        else {
            refuse!("dense elements need a ranked tensor or a vector type, got {ty}");
        };
        let mut sizes = shape.into_iter();
        let Some(count) = sizes.try_fold(1i64, |count, size| count.checked_mul(size?)) else {
            refuse!("dense elements need a static shape of a countable size, got {ty}");
        };
        let count = count as usize;
        Ok(Self { ty, element, count })
    }

    fn of(attribute: Attribute) -> Result<Self> {
        match AttributeForm::of(attribute) {
            AttributeForm::DenseElements(ty) => Self::of_type(ty),
            _ => match attribute.ty().filter(|_| attribute.is_dense_resource()) {
                Some(ty) => Self::of_type(ty),
                None => refuse!("expected dense elements, got {attribute}"),
            },
        }
    }

    /// A resource is any bytes, which nothing has compared with its type.
    fn resource_bytes(self, resource: Attribute) -> Result<Vec<u8>> {
        let (width, scalars) = element_layout(self.element)?;
        let (mut bytes, size) = (
            Vec::new(),
            self.count.saturating_mul(width.div_ceil(8) * scalars),
        );
        ensure!(
            resource.resource_bytes(&mut bytes),
            "the data of {resource} is not in its file"
        );
        ensure!(
            bytes.len() == size,
            "{resource} needs {size} bytes, but has {}",
            bytes.len()
        );
        Ok(bytes)
    }

    fn check_count(self, given: usize) -> Result<()> {
        ensure!(
            given == self.count || given == 1,
            "{} has {} elements, got {given}",
            self.ty,
            self.count
        );
        Ok(())
    }

    /// One element stands for all of them.
    pub fn with_bytes(self, bytes: &[u8]) -> Result<Attribute> {
        let (width, scalars) = element_layout(self.element)?;
        let size = width.div_ceil(8) * scalars;
        ensure!(
            bytes.len().is_multiple_of(size),
            "{} bytes are not a whole number of {}",
            bytes.len(),
            self.element
        );
        self.check_count(bytes.len() / size)?;
        let bytes = without_padding(if self.count == 0 { &[] } else { bytes }, width);
        if width == 1 && !bytes.is_empty() {
            let booleans: Vec<i32> = bytes.into_iter().map(i32::from).collect();
            return Ok(Attribute::dense_from_booleans(self.ty, &booleans));
        }
        match Attribute::dense_from_bytes(self.ty, &bytes) {
            Some(attribute) => Ok(attribute),
            None => refuse!("MLIR does not take {} bytes for {}", bytes.len(), self.ty),
        }
    }

    /// One element stands for all of them.
    pub fn with_attributes(self, values: &[Attribute]) -> Result<Attribute> {
        self.check_count(values.len())?;
        let element = self.element;
        if let Some(value) = values.iter().find(|&&value| !fits(value, element)) {
            refuse!("{value} is not an element of {}", self.ty);
        }
        let values = if self.count == 0 { &[] } else { values };
        Ok(Attribute::dense_from_values(self.ty, values))
    }

    /// Gives one element for a splat.
    pub fn bytes(attribute: Attribute) -> Result<Vec<u8>> {
        let dense = Self::of(attribute)?;
        if attribute.is_dense_resource() {
            return dense.resource_bytes(attribute);
        }
        let (width, _) = element_layout(dense.element)?;
        let mut bytes = Vec::new();
        ensure!(
            attribute.dense_bytes(&mut bytes),
            "{attribute} holds no numbers"
        );
        if width == 1 {
            let bit = |index: usize| bytes[index / 8] >> (index % 8) & 1;
            return Ok((0..dense.stored(attribute)).map(bit).collect());
        }
        Ok(bytes)
    }

    /// Gives one element for a splat.
    pub fn attributes(attribute: Attribute) -> Result<Vec<Attribute>> {
        let dense = Self::of(attribute)?;
        let attribute = match attribute.is_dense_resource() {
            true => dense.with_bytes(&dense.resource_bytes(attribute)?)?,
            false => attribute,
        };
        Ok(attribute.dense_values(dense.stored(attribute)))
    }

    fn stored(self, attribute: Attribute) -> usize {
        if attribute.is_splat() {
            self.count.min(1)
        } else {
            self.count
        }
    }
}

fn fits(value: Attribute, element: Type) -> bool {
    match (AttributeForm::of(value), TypeForm::of(element)) {
        (AttributeForm::Integer(ty, _) | AttributeForm::Float(ty, _), _) => {
            ty == element && element_layout(element).is_ok()
        }
        (AttributeForm::Bool(_), form) => matches!(form, TypeForm::Integer(1, _)),
        (AttributeForm::Array(parts), TypeForm::Complex(part)) => {
            element_layout(element).is_ok()
                && parts.len() == 2
                && parts.iter().all(|&value| fits(value, part))
        }
        (AttributeForm::String(_), form) => form == TypeForm::Other,
        _ => false,
    }
}
