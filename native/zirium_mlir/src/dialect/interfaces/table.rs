//! Every interface and method that callbacks or data can implement.
//!
//! An interface has a name, an [`Install`] that says who can have it and what is verified, and any
//! number of methods, each `required` or `optional`. One under `declares` is answered by data
//! alone. Any other has its arguments, its answer, the data that may answer in place of a
//! callback, and its answer on failure.

use super::install::{Holder, Install};
use super::methods::Stated;
use super::*;
use crate::dialect::schema::Named;
use crate::dialect::{ConstantOp, Directive, Field, Folded, Subject};
use crate::ffi::interfaces::Upstream;
use crate::{
    Attribute, Context, Error, Identifier, Location, NamedAttribute, Op, OpName, Type, Value,
};
use smallvec::SmallVec;
use std::sync::Arc;

/// Says how one method is implemented, if it is.
pub trait Supplier<M: Method, E> {
    fn supply(&mut self) -> Result<Option<Implementation<M>>, E>;
}

/// Says what one declaration is, if it is made.
pub trait Declarer<M: Declaration, E> {
    fn declare(&mut self) -> Result<Option<M::Declared>, E>;
}

/// A method's name, whether it is required, and whether data, and a callback, can answer it.
pub type Described = (&'static str, bool, bool, bool);

/// Each operand's value, if it is a constant.
type Constants = Vec<Option<Attribute>>;

macro_rules! interfaces {
    ($($(#[$doc:meta])* $Interface:ident $name:literal, $install:expr,
    $(declares {$(
        $(#[$fact_doc:meta])* $fact_need:ident $Fact:ident $fact:literal: $Declared:ty,
    )+},)?
    {$(
        $(#[$method_doc:meta])* $need:ident $Method:ident $method:literal {
            arguments: $Arguments:ty,
            answer: $Answer:ty,
            data: $Data:ty,
            on_failure: |$cause:pat_param| $failure:expr,
        }
    )*})+) => {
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
                match self {$(Self::$Interface => vec![
                    $($(($fact, interfaces!(@$fact_need), true, false),)+)?
                    $(($method, interfaces!(@$need), stringify!($Data) != "NoData", true),)*
                ],)+}
            }

            /// Asks `supplier` for each method.
            pub fn implement<S, E: From<Error>>(self, supplier: &mut S) -> Result<Implemented, E>
            where
                $($($(S: Declarer<$Fact, E>,)+)? $(S: Supplier<$Method, E>,)*)+
            {
                let mut methods = Vec::new();
                let mut add = |found: Option<_>, method: &str, is_required: bool| {
                    let is_given = found.map(|it| methods.push(it)).is_some();
                    crate::ensure!(is_given || !is_required, "{} requires {method}", self.name());
                    Ok(())
                };
                match self {$(Self::$Interface => {
                    $($(
                        let found = Declarer::<$Fact, E>::declare(supplier)?.map(Arc::new);
                        let found = found.map(|it| Arc::new(Stated::<$Fact>(it)) as _);
                        add(found, $fact, interfaces!(@$fact_need))?;
                    )+)?
                    $(
                        let found = Supplier::<$Method, E>::supply(supplier)?;
                        add(found.map(|it| Arc::new(it) as _), $method, interfaces!(@$need))?;
                    )*
                })+}
                Ok(Implemented { interface: self, methods })
            }
        }

        $($($(
            $(#[$fact_doc])*
            pub enum $Fact {}

            impl Declaration for $Fact {
                const NAME: &'static str = $fact;
                type Declared = $Declared;
            }
        )+)?)+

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
        )*)+
    };
    (@required) => { true };
    (@optional) => { false };
}

interfaces! {
    MemoryEffects "memory_effects", Install::upstream(Upstream::MemoryEffects).prepared(effects::install), {
        required ListEffects "memory_effects" {
            arguments: (Op,),
            answer: Vec<Effect>,
            data: FixedEffects,
            on_failure: |_| vec![Effect::unknown_write()],
        }
    }

    ConditionallySpeculatable "conditionally_speculatable",
    Install::upstream(Upstream::ConditionallySpeculatable).prepared(effects::install_speculation), {
        required Speculate "speculatability" {
            arguments: (Op,),
            answer: Speculatability,
            data: Fixed<Speculatability>,
            on_failure: |_| Speculatability::Never,
        }
    }

    TransformOp "transform_op", Install::upstream(Upstream::TransformOp).prepared(transform::install), {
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
    Install::upstream(Upstream::PatternDescriptor).prepared(transform::install_descriptor), {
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

    Inlining "inlining",
    Install::on(Holder::AnyOp).prepared(inlining::prepare).verified(inlining::verify), declares {
        /// The branch that replaces this return in a callee of several blocks.
        optional InlinedReturn "returns": OpName,
    }, {
        optional InlineOp "legal" {
            arguments: (Op,),
            answer: bool,
            data: Permission,
            on_failure: |_| false,
        }
        /// Gets the call and its callee.
        optional InlineCall "calls" {
            arguments: (Op, Op),
            answer: bool,
            data: Permission,
            on_failure: |_| false,
        }
    }

    SymbolUser "symbol_user", Install::upstream(Upstream::SymbolUser), declares {
        required References "references": Vec<Part>,
    }, {
        /// Gets the ops that the references name. Gives the problem.
        optional VerifyReferences "verify" {
            arguments: (Op, Vec<Op>),
            answer: Option<String>,
            data: NoData,
            on_failure: |cause| Some(cause.to_string()),
        }
    }

    Call "call",
    Install::upstream(Upstream::Call).prepared(calls::prepare_call).verified(calls::verify_call),
    declares {
        required Callee "callee": Part,
        optional CallArguments "arguments": Part,
    }, {}

    Callable "callable",
    Install::upstream(Upstream::Callable)
        .prepared(calls::prepare_callable)
        .verified(calls::verify_callable),
    declares {
        optional CallableBody "body": Part,
    }, {
        required CallableType "type" {
            arguments: (Op,),
            answer: Option<Type>,
            data: Part,
            on_failure: |_| None,
        }
    }

    Function "function",
    Install::upstream(Upstream::Function)
        .prepared(calls::prepare_function)
        .verified(calls::verify_function),
    declares {
        required FunctionType "type": Part,
    }, {}

    Branch "branch", Install::upstream(Upstream::Branch).verified(flow::verify), declares {
        optional SuccessorOperands "operands": Vec<Forwarding>,
    }, {
        optional ChooseSuccessor "choose" {
            arguments: (Op, Constants),
            answer: Option<Part>,
            data: Condition,
            on_failure: |_| None,
        }
    }

    RegionBranch "region_branch",
    Install::upstream(Upstream::RegionBranch).verified(regions::verify), declares {
        /// Where control may go first, and the operands that go with it.
        required Entry "entry": Vec<(Part, Option<Part>)>,
        optional Exits "exits": Vec<(Part, Vec<Part>)>,
        optional Inputs "inputs": Vec<(Part, Part)>,
    }, {
        optional ChooseEntry "choose" {
            arguments: (Op, Constants),
            answer: Option<Part>,
            data: Condition,
            on_failure: |_| None,
        }
    }

    RegionTerminator "region_branch_terminator",
    Install::upstream(Upstream::RegionTerminator).verified(regions::verify_terminator), declares {
        optional ExitOperands "operands": Part,
    }, {
        optional ChooseExit "choose" {
            arguments: (Op, Constants),
            answer: Option<Part>,
            data: Condition,
            on_failure: |_| None,
        }
    }

    Loop "loop", Install::upstream(Upstream::Loop).verified(loops::verify), declares {
        required LoopBody "body": Vec<Part>,
        optional LoopInduction "induction": Part,
        optional LoopLower "lower": Part,
        optional LoopUpper "upper": Part,
        optional LoopStep "step": Part,
        optional LoopInits "inits": Part,
    }, {}

    ResultTypes "result_types", Install::on(Holder::AnyOp).verified(result_types::verify), {
        /// Gets the operands' types, and the attributes.
        required InferResults "infer" {
            arguments: (Context, Vec<Type>, Vec<NamedAttribute>),
            answer: Vec<Type>,
            data: TypeRules,
            on_failure: |_| Vec::new(),
        }
        /// Gets the computed types, and those that the op has.
        optional CompatibleResults "compatible" {
            arguments: (Context, Vec<Type>, Vec<Type>),
            answer: bool,
            data: Likeness,
            on_failure: |_| false,
        }
    }

    Cast "cast", Install::on(Holder::AnyOp).verified(casts::verify), declares {
        optional CastsForCalls "for_calls": bool,
    }, {
        required CastCompatible "compatible" {
            arguments: (Context, Vec<Type>, Vec<Type>),
            answer: bool,
            data: Likeness,
            on_failure: |_| false,
        }
    }

    IntRanges "int_range", Install::upstream(Upstream::IntRange), {
        required InferRanges "infer" {
            arguments: (Op, Vec<Option<IntRange>>),
            answer: Vec<Option<IntRange>>,
            data: Fixed<Vec<Option<IntRange>>>,
            on_failure: |_| Vec::new(),
        }
    }

    Allocation "promotable_allocation",
    Install::upstream(Upstream::Allocation)
        .prepared(slots::prepare)
        .verified(slots::verify_allocation),
    declares {
        required Slot "slot": Part,
    }, {
        optional SlotType "type" {
            arguments: (Op,),
            answer: Option<Type>,
            data: Content,
            on_failure: |_| None,
        }
        optional InitialValue "initial" {
            arguments: (Op, Type),
            answer: Option<ConstantOp>,
            data: NoData,
            on_failure: |_| None,
        }
    }

    MemoryAccess "promotable_memory",
    Install::upstream(Upstream::MemoryAccess).verified(slots::verify_access), declares {
        optional LoadsFrom "loads": Part,
        optional StoresTo "stores": Part,
        optional StoredValue "value": Part,
    }, {}

    DestinationStyle "destination_style",
    Install::upstream(Upstream::DestinationStyle).verified(buffers::verify_destinations), declares {
        required Destinations "inits": Part,
    }, {}

    Bufferizable "bufferizable", Install::upstream(Upstream::Bufferizable), {
        /// Gets the operands, with buffers for tensors. Gives the results likewise.
        required Bufferize "bufferize" {
            arguments: (Op, Vec<Value>, LentRewriter),
            answer: Option<Vec<Value>>,
            data: NoData,
            on_failure: |_| None,
        }
        optional BufferReads "reads" {
            arguments: (Op,),
            answer: Vec<Part>,
            data: Fixed<Vec<Part>>,
            on_failure: |_| vec![Part::all(PartKind::Operand)],
        }
        optional BufferWrites "writes" {
            arguments: (Op,),
            answer: Vec<Part>,
            data: Fixed<Vec<Part>>,
            on_failure: |_| vec![Part::all(PartKind::Operand)],
        }
        optional Aliases "aliases" {
            arguments: (Op,),
            answer: Vec<Alias>,
            data: Fixed<Vec<Alias>>,
            on_failure: |_| Vec::new(),
        }
    }

    Terminated "implicit_terminator", Install::on(Holder::SlangOp).verified(terminator::verify),
    declares {
        required ImplicitTerminator "terminator": OpName,
    }, {}

    Names "names", Install::on(Holder::AnyOp).finished(names::attach), {
        optional ResultNames "results" {
            arguments: (Op,),
            answer: Vec<String>,
            data: Fixed<Vec<String>>,
            on_failure: |_| Vec::new(),
        }
        /// For the entry block of each region that it lists.
        optional ArgumentNames "arguments" {
            arguments: (Op,),
            answer: Vec<(Part, Vec<String>)>,
            data: Fixed<Vec<(Part, Vec<String>)>>,
            on_failure: |_| Vec::new(),
        }
    }

    DefaultDialect "default_dialect", Install::on(Holder::SlangOp).finished(names::attach_default),
    declares {
        required InnerDialect "dialect": String,
    }, {}

    Aliased "aliased", Install::on(Holder::Element), {
        required ElementAlias "alias" {
            arguments: (Subject,),
            answer: Option<String>,
            data: Fixed<Option<String>>,
            on_failure: |_| None,
        }
    }

    Directives "directives", Install::on(Holder::Dialect), {
        /// Gives the operands' names or the values for each argument, and how much it has read.
        required ParseDirective "parse" {
            arguments: (Context, Directive, String),
            answer: Option<(Vec<(Vec<String>, Vec<Subject>)>, usize)>,
            data: NoData,
            on_failure: |_| None,
        }
        /// The same for a type or an attribute. An op's directive may make one, and so call this.
        required ParseParameters "parse_parameters" {
            arguments: (Context, Directive, String),
            answer: Option<(Vec<(Vec<String>, Vec<Subject>)>, usize)>,
            data: NoData,
            on_failure: |_| None,
        }
        required PrintDirective "print" {
            arguments: (Context, Directive, Vec<Field>),
            answer: String,
            data: NoData,
            on_failure: |_| String::new(),
        }
    }

    OpVerifier "op_verifier", Install::on(Holder::SlangOp), {
        /// Sees only ops whose constraints, traits and regions have passed. Gives the problem.
        required VerifyOp "verify" {
            arguments: (Op,),
            answer: Option<String>,
            data: NoData,
            on_failure: |cause| Some(cause.to_string()),
        }
    }

    ElementVerifier "element_verifier", Install::on(Holder::Element), {
        /// Sees each type or attribute, after its constraints, until it has passed.
        required VerifyElement "verify" {
            arguments: (Subject,),
            answer: Option<String>,
            data: NoData,
            on_failure: |cause| Some(cause.to_string()),
        }
    }

    Folder "folder", Install::on(Holder::SlangOp), {
        /// Declines with an empty list.
        required Fold "fold" {
            arguments: (Op, SmallVec<[Option<Attribute>; 4]>),
            answer: Vec<Folded>,
            data: NoData,
            on_failure: |_| Vec::new(),
        }
    }

    FoldCondition "fold_condition", Install::on(Holder::SlangOp), declares {
        required FoldWhen "fold_when": super::ConstantsNeeded,
    }, {}

    Canonicalizer "canonicalizer", Install::on(Holder::SlangOp), {
        /// Gets the op's name.
        required Canonicalize "canonicalize" {
            arguments: (Context, Identifier),
            answer: Patterns,
            data: NoData,
            on_failure: |_| Patterns::none(),
        }
    }

    Materializer "materializer", Install::on(Holder::Dialect), {
        required MaterializeConstant "materialize_constant" {
            arguments: (Attribute, Type, Location),
            answer: Option<ConstantOp>,
            data: NoData,
            on_failure: |_| None,
        }
    }
}
