//! Every interface and method that callbacks or data can implement.
//!
//! An interface has a name, an [`Install`] that says who can have it, and any number of methods.
//! A method is `required` or `optional`, and has its name, its arguments, its answer, the data
//! that may answer it, and its answer on failure.

use super::effects::{self, Effect, FixedEffects};
use super::methods::{Fixed, Implementation, Implemented, LentRewriter, Method, NoData};
use super::transform::{self, LentResults, LentState, Outcome, Patterns};
use super::{Install, Speculatability};
use crate::dialect::schema::Named;
use crate::dialect::{ConstantOp, Folded, Subject};
use crate::ffi::interfaces::Upstream;
use crate::{Attribute, Context, Error, Identifier, Location, Op, Type};
use std::sync::Arc;

/// Says how one method is implemented, if it is.
pub trait Supplier<M: Method, E> {
    fn supply(&mut self) -> Result<Option<Implementation<M>>, E>;
}

/// A method's name, whether it is required, and whether data can answer it.
pub type Described = (&'static str, bool, bool);

macro_rules! interfaces {
    ($($(#[$doc:meta])* $Interface:ident $name:literal, $install:expr, {$(
        $(#[$method_doc:meta])* $need:ident $Method:ident $method:literal {
            arguments: $Arguments:ty,
            answer: $Answer:ty,
            data: $Data:ty,
            on_failure: |$cause:pat_param| $failure:expr,
        }
    )+})+) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Interface {$($(#[$doc])* $Interface,)+}

        impl Named for Interface {
            const NAMES: &'static [(Self, &'static str)] = &[$((Self::$Interface, $name),)+];
        }

        impl Interface {
            pub(super) fn install(self) -> Install {
                match self {$(Self::$Interface => $install,)+}
            }

            pub fn methods(self) -> Vec<Described> {
                match self {$(Self::$Interface => vec![$(
                    ($method, interfaces!(@$need), stringify!($Data) != "NoData"),
                )+],)+}
            }

            /// Asks `supplier` for each method.
            pub fn implement<S, E: From<Error>>(self, supplier: &mut S) -> Result<Implemented, E>
            where
                $($(S: Supplier<$Method, E>,)+)+
            {
                let mut methods = Vec::new();
                match self {$(Self::$Interface => {$(
                    match Supplier::<$Method, E>::supply(supplier)? {
                        Some(found) => methods.push(Arc::new(found) as _),
                        None if interfaces!(@$need) => {
                            Err(Error::invalid(concat!($name, " requires ", $method)))?;
                        }
                        None => {}
                    }
                )+})+}
                Ok(Implemented { interface: self, methods })
            }
        }

        $($(
            $(#[$method_doc])*
            pub enum $Method {}

            impl Method for $Method {
                const NAME: &'static str = $method;
                type Arguments = $Arguments;
                type Answer = $Answer;
                type Data = $Data;

                fn on_failure($cause: &Error) -> $Answer {
                    $failure
                }
            }
        )+)+
    };
    (@required) => { true };
    (@optional) => { false };
}

interfaces! {
    MemoryEffects "memory_effects", Install::AnyOp(Upstream::MemoryEffects, effects::install), {
        required ListEffects "memory_effects" {
            arguments: (Op,),
            answer: Vec<Effect>,
            data: FixedEffects,
            on_failure: |_| vec![Effect::unknown_write()],
        }
    }

    ConditionallySpeculatable "conditionally_speculatable",
    Install::AnyOp(Upstream::ConditionallySpeculatable, effects::install_speculation), {
        required Speculate "speculatability" {
            arguments: (Op,),
            answer: Speculatability,
            data: Fixed<Speculatability>,
            on_failure: |_| Speculatability::Never,
        }
    }

    TransformOp "transform_op", Install::AnyOp(Upstream::TransformOp, transform::install), {
        required Apply "apply" {
            arguments: (Op, LentRewriter, LentResults, LentState),
            answer: Outcome,
            data: NoData,
            on_failure: |_| Outcome::Reported,
        }
        optional AllowsRepeated "allows_repeated_handle_operands" {
            arguments: (Op,),
            answer: bool,
            data: Fixed<bool>,
            on_failure: |_| false,
        }
    }

    PatternDescriptor "pattern_descriptor",
    Install::AnyOp(Upstream::PatternDescriptor, transform::install_descriptor), {
        required Populate "populate_patterns" {
            arguments: (Op,),
            answer: Patterns,
            data: NoData,
            on_failure: |_| Patterns::none(),
        }
        optional PopulateWithState "populate_patterns_with_state" {
            arguments: (Op, LentState),
            answer: Patterns,
            data: NoData,
            on_failure: |_| Patterns::none(),
        }
    }

    OpVerifier "op_verifier", Install::SlangOp, {
        /// Sees only ops whose constraints, traits and regions have passed. Gives the problem.
        required VerifyOp "verify" {
            arguments: (Op,),
            answer: Option<String>,
            data: NoData,
            on_failure: |cause| Some(cause.to_string()),
        }
    }

    ElementVerifier "element_verifier", Install::Element, {
        /// Sees each type or attribute, after its constraints, until it has passed.
        required VerifyElement "verify" {
            arguments: (Subject,),
            answer: Option<String>,
            data: NoData,
            on_failure: |cause| Some(cause.to_string()),
        }
    }

    Folder "folder", Install::SlangOp, {
        /// Gets each operand's constant value, and declines with an empty list.
        required Fold "fold" {
            arguments: (Op, Vec<Option<Attribute>>),
            answer: Vec<Folded>,
            data: NoData,
            on_failure: |_| Vec::new(),
        }
    }

    Canonicalizer "canonicalizer", Install::SlangOp, {
        /// Gets the op's name.
        required Canonicalize "canonicalize" {
            arguments: (Context, Identifier),
            answer: Patterns,
            data: NoData,
            on_failure: |_| Patterns::none(),
        }
    }

    Materializer "materializer", Install::Dialect, {
        required MaterializeConstant "materialize_constant" {
            arguments: (Attribute, Type, Location),
            answer: Option<ConstantOp>,
            data: NoData,
            on_failure: |_| None,
        }
    }
}
