# What a project would have in `lib/` and in `config/config.exs`. With `-r` and this file,
# `mix zirium.opt` knows the dialect and its passes.
for file <- ~w(dialect lowering passes), do: Code.require_file("#{file}.exs", __DIR__)

Application.put_all_env(
  zirium: [dialects: [Modular], passes: [Modular.Simplify, Modular.Reductions, Modular.Compile]]
)
