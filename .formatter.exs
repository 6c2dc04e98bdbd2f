locals_without_parens = [
  assert_diagnostics: 2,
  assert_diagnostics: 3,
  assert_expected_diagnostics: 1,
  assert_expected_diagnostics: 2,
  assert_filecheck: 2,
  assert_filecheck: 3,
  assert_ir_equal: 2,
  assert_ir_equal: 3,
  block: 1,
  block: 2,
  defalias: 1,
  defalias: 2,
  defattr: 1,
  defattr: 2,
  defconstraint: 2,
  defop: 1,
  defop: 2,
  defop: 3,
  defpat: 2,
  defrewrite: 2,
  defrewrite: 3,
  deftype: 1,
  deftype: 2,
  mlir: 1,
  mlir: 2,
  mlir_tests: 1,
  mlir_tests: 2,
  module: 1,
  module: 2,
  region: 1,
  rewrite: 2
]

[
  inputs: ["{mix,.formatter}.exs", "{bench,config,examples,lib,mix,scripts,test}/**/*.{ex,exs}"],
  locals_without_parens: [native: 1] ++ locals_without_parens,
  export: [locals_without_parens: locals_without_parens]
]
