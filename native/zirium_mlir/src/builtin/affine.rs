use crate::Attribute;

entity!(Map = MlirAffineMap);
entity!(Expr = MlirAffineExpr);

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum AffineTerm {
    Dimension(usize),
    Symbol(usize),
    Constant(i64),
    Add,
    Multiply,
    Modulo,
    FloorDivide,
    CeilDivide,
}

/// Each result lists its terms with an operator before its two operands.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct AffineMap {
    pub dimensions: usize,
    pub symbols: usize,
    pub results: Vec<Vec<AffineTerm>>,
}

c_api! {
    fn is_map(attribute: Attribute) -> bool = mlirAttributeIsAAffineMap;
    fn map_of(attribute: Attribute) -> Map = mlirAffineMapAttrGetValue;
    fn map_is_identity(map: Map) -> bool = mlirAffineMapIsIdentity;
    fn dimension_count(map: Map) -> usize = mlirAffineMapGetNumDims;
    fn symbol_count(map: Map) -> usize = mlirAffineMapGetNumSymbols;
    fn result_count(map: Map) -> usize = mlirAffineMapGetNumResults;
    fn result(map: Map, index: usize) -> Expr = mlirAffineMapGetResult;
    fn is_dimension(expr: Expr) -> bool = mlirAffineExprIsADim;
    fn is_symbol(expr: Expr) -> bool = mlirAffineExprIsASymbol;
    fn is_constant(expr: Expr) -> bool = mlirAffineExprIsAConstant;
    fn is_add(expr: Expr) -> bool = mlirAffineExprIsAAdd;
    fn is_multiply(expr: Expr) -> bool = mlirAffineExprIsAMul;
    fn is_modulo(expr: Expr) -> bool = mlirAffineExprIsAMod;
    fn is_floor_divide(expr: Expr) -> bool = mlirAffineExprIsAFloorDiv;
    fn dimension(expr: Expr) -> usize = mlirAffineDimExprGetPosition;
    fn symbol(expr: Expr) -> usize = mlirAffineSymbolExprGetPosition;
    fn constant(expr: Expr) -> i64 = mlirAffineConstantExprGetValue;
    fn left(expr: Expr) -> Expr = mlirAffineBinaryOpExprGetLHS;
    fn right(expr: Expr) -> Expr = mlirAffineBinaryOpExprGetRHS;
}

pub(super) fn is_identity(attribute: Attribute) -> bool {
    is_map(attribute) && map_is_identity(map_of(attribute))
}

impl AffineMap {
    pub(super) fn of(attribute: Attribute) -> Option<Self> {
        let map = is_map(attribute).then(|| map_of(attribute))?;
        let results = (0..result_count(map)).map(|index| terms(result(map, index)));
        Some(Self {
            dimensions: dimension_count(map),
            symbols: symbol_count(map),
            results: results.collect(),
        })
    }
}

fn terms(root: Expr) -> Vec<AffineTerm> {
    let (mut terms, mut pending) = (Vec::new(), vec![root]);
    while let Some(expr) = pending.pop() {
        terms.push(if is_dimension(expr) {
            AffineTerm::Dimension(dimension(expr))
        } else if is_symbol(expr) {
            AffineTerm::Symbol(symbol(expr))
        } else if is_constant(expr) {
            AffineTerm::Constant(constant(expr))
        } else {
            pending.extend([right(expr), left(expr)]);
            operator(expr)
        });
    }
    terms
}

fn operator(expr: Expr) -> AffineTerm {
    if is_add(expr) {
        AffineTerm::Add
    } else if is_multiply(expr) {
        AffineTerm::Multiply
    } else if is_modulo(expr) {
        AffineTerm::Modulo
    } else if is_floor_divide(expr) {
        AffineTerm::FloorDivide
    } else {
        AffineTerm::CeilDivide
    }
}
