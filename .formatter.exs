locals_without_parens = [
  defalias: 1,
  defalias: 2,
  defattr: 1,
  defattr: 2,
  defconstraint: 2,
  defop: 1,
  defop: 2,
  defop: 3,
  deftype: 1,
  deftype: 2
]

[
  inputs: ["{mix,.formatter}.exs", "{bench,config,examples,lib,mix,scripts,test}/**/*.{ex,exs}"],
  locals_without_parens: locals_without_parens,
  export: [locals_without_parens: locals_without_parens]
]
