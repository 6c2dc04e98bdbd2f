locals_without_parens = []

[
  inputs: ["{mix,.formatter}.exs", "{bench,config,examples,lib,mix,scripts,test}/**/*.{ex,exs}"],
  locals_without_parens: locals_without_parens,
  export: [locals_without_parens: locals_without_parens]
]
