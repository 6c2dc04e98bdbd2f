//! The builtin types and attributes that a constraint can take apart, and put together again.

use super::schema::{Kind, Named};
use super::{Subject, builtin};
use crate::builtin::TypeForm;
use crate::{Context, Result, Type};
use smallvec::{SmallVec, smallvec};

/// How a shape, which is an array of `i64`, spells `?`.
const DYNAMIC: i64 = -1;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Composite {
    /// A ranked tensor: its element type and its shape.
    Tensor,
    Complex,
    /// By its element type.
    DenseArray,
}

impl Named for Composite {
    const NAMES: &'static [(Self, &'static str)] = &[
        (Self::Tensor, "tensor_of"),
        (Self::Complex, "complex_of"),
        (Self::DenseArray, "dense_array"),
    ];
}

impl Composite {
    pub fn part_count(self) -> usize {
        if self == Self::Tensor { 2 } else { 1 }
    }

    pub(super) fn kind(self) -> Kind {
        if self == Self::DenseArray {
            Kind::Attribute
        } else {
            Kind::Type
        }
    }

    pub(super) fn parts(self, subject: Subject) -> Option<SmallVec<[Subject; 2]>> {
        Some(match (self, subject) {
            (Self::Tensor, Subject::Type(ty)) if ty.is_tensor() => {
                let size = |it: i64| builtin::i64(ty.context(), it.max(DYNAMIC));
                let shape = builtin::array(ty.context(), ty.shape()?.into_iter().map(size));
                smallvec![Subject::Type(ty.element()?), Subject::Attribute(shape)]
            }
            (Self::Complex, Subject::Type(ty)) => smallvec![Subject::Type(ty.complex_part()?)],
            (Self::DenseArray, Subject::Attribute(it)) => {
                smallvec![Subject::Type(it.as_dense_array()?.0)]
            }
            _ => return None,
        })
    }

    /// `None` if the parts do not make one value.
    pub(super) fn build(self, context: Context, parts: &[Subject]) -> Result<Option<Type>> {
        let form = match (self, parts) {
            (Self::Tensor, &[Subject::Type(element), Subject::Attribute(shape)]) => {
                let extent = |&it| builtin::as_i64(it).map(|it| (it != DYNAMIC).then_some(it));
                let shape = shape
                    .as_array()
                    .and_then(|it| it.iter().map(extent).collect());
                shape.map(|it| TypeForm::Tensor {
                    shape: Some(it),
                    element,
                    encoding: None,
                })
            }
            (Self::Complex, &[Subject::Type(part)]) => Some(TypeForm::Complex(part)),
            _ => None,
        };
        form.map(|it| it.build(context)).transpose()
    }
}
