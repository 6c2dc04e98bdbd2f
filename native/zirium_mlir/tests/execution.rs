//! Lowers and runs a function without the BEAM, so that memory checkers can watch the JIT calls.

use std::collections::BTreeMap;
use zirium_mlir::execution::{Buffer, Caller, Datum, Engine, EngineOptions};
use zirium_mlir::passes::{Pipeline, Step};
use zirium_mlir::{Node, OwnedContext};

const SOURCE: &str = r#"
func.func @column(%rows: memref<?x2xi8>) -> (i1, memref<?xi8, strided<[2], offset: 1>>) {
  %zero = arith.constant 0 : index
  %true = arith.constant true
  %count = memref.dim %rows, %zero : memref<?x2xi8>
  %copy = memref.alloc(%count) : memref<?x2xi8>
  memref.copy %rows, %copy : memref<?x2xi8> to memref<?x2xi8>
  %column = memref.subview %copy[0, 1] [%count, 1] [1, 1]
    : memref<?x2xi8> to memref<?xi8, strided<[2], offset: 1>>
  return %true, %column : i1, memref<?xi8, strided<[2], offset: 1>>
}"#;

fn memref(shape: &[usize], bytes: &'static [u8]) -> Datum<'static> {
    Datum::MemRef(Buffer {
        shape: shape.to_vec(),
        bytes: bytes.into(),
        read_back: false,
    })
}

#[test]
fn a_strided_result_comes_back_without_gaps() {
    zirium_mlir::initialize(true).unwrap();
    let context = OwnedContext::new(true);
    let module = context.get().parse_module(SOURCE.as_bytes(), b"-").unwrap();
    let function = module.children().next().unwrap();
    let signature = function
        .attribute("function_type")
        .unwrap()
        .as_type()
        .unwrap();

    let lowering =
        "expand-strided-metadata,lower-affine,convert-to-llvm,reconcile-unrealized-casts";
    let pipeline = Pipeline {
        steps: vec![Step::Text(lowering.into())],
        ..Pipeline::default()
    };
    assert!(pipeline.run(module, &|_, _| false).unwrap().succeeded);
    let options = EngineOptions {
        opt_level: 2,
        libraries: Vec::new(),
        signatures: BTreeMap::from([("column".into(), signature)]),
        imports: Vec::new(),
        host: |_| None,
    };
    let engine = Engine::new(module, &options).unwrap();
    Node::free_all(&[module.into()]);
    drop(context);

    let caller = Caller {
        call_out: &|_, _, _| Err("no imports".into()),
        impatience: &|| None,
        timeout: None,
    };
    let outcome = engine.call("column", vec![memref(&[3, 2], &[1, 2, 3, 4, 5, 6])], caller);
    let expected = [Datum::Scalar(vec![1].into()), memref(&[3], &[2, 4, 6])];
    assert_eq!(outcome.unwrap().results, expected);
    assert!(
        engine
            .call("column", vec![memref(&[2, 3], &[0; 6])], caller)
            .is_err()
    );
}
