use crate::{Attribute, Context, Type, TypeId};

impl Attribute {
    c_api! {
        pub fn context(self) -> Context = mlirAttributeGetContext;
        pub fn type_id(self) -> TypeId = mlirAttributeGetTypeID;
        pub fn string(context: Context, bytes: &[u8]) -> Attribute = mlirStringAttrGet;
        pub fn of_type(ty: Type) -> Attribute = mlirTypeAttrGet;
        pub fn is_string(self) -> bool = mlirAttributeIsAString;
        pub fn is_type(self) -> bool = mlirAttributeIsAType;
        fn string_value(self) -> &'static [u8] = mlirStringAttrGetValue;
        fn type_value(self) -> Type = mlirTypeAttrGetValue;
    }

    pub fn as_string(self) -> Option<&'static [u8]> {
        self.is_string().then(|| self.string_value())
    }

    pub fn as_type(self) -> Option<Type> {
        self.is_type().then(|| self.type_value())
    }
}
