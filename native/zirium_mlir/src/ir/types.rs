use crate::{Context, Type, TypeId};

impl Type {
    c_api! {
        pub fn context(self) -> Context = mlirTypeGetContext;
        pub fn type_id(self) -> TypeId = mlirTypeGetTypeID;
        pub fn is_shaped(self) -> bool = mlirTypeIsAShaped;
        pub fn none(context: Context) -> Type = mlirNoneTypeGet;
    }
}
