defmodule Beaver.MLIR.Pass.Upstream do
  @moduledoc false
  # The passes of the installed MLIR, read when Zirium is compiled.

  alias Beaver.MLIR.{ODS.TableGen, Pass.Record}

  @spec passes(:conversions | :transforms) :: [Record.t()]
  for {group, folders} <- [conversions: "Conversion", transforms: "{Dialect,Target,Transforms}"] do
    headers = {"mlir/#{folders}/**/Passes", "GEN_PASS_DEF"}
    passes = TableGen.installed("upstream_#{group}", headers, [Record])
    def passes(unquote(group)), do: unquote(Macro.escape(passes))
  end
end
