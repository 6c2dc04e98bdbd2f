defmodule Zirium.Twins do
  @moduledoc false
  # Moves programs between upstream's ops and those of `examples/twin`.

  alias Beaver.MLIR

  @doc "The program in generic form, with `twin.` before the ops that begin with these prefixes."
  def mirror(source, prefixes, ctx) do
    names = Regex.compile!(~s/"((?:#{Enum.map_join(prefixes, "|", &Regex.escape/1)})[\\w.]*)"\\(/)
    generic = MLIR.to_string(MLIR.Module.create!(source, ctx: ctx), generic: true)
    Regex.replace(names, generic, ~S|"twin.\1"(|)
  end

  @doc "The module as upstream's ops print."
  def restore(module) do
    text = module |> MLIR.to_string(generic: true) |> String.replace(~s("twin.), ~s("))
    to_string(MLIR.Module.create!(text, ctx: MLIR.context(module)))
  end

  def all, do: ~w(func. cf. scf. memref. tensor. arith.remui)
end
