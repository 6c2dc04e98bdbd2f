defmodule Beaver.MLIR.Pass.Record do
  @moduledoc false
  # What TableGen says of a pass.

  alias Beaver.MLIR.ODS.TableGen

  @type t :: %{
          flag: String.t(),
          summary: String.t(),
          options: [String.t()],
          for_functions?: boolean()
        }

  @spec all(TableGen.t()) :: [t()]
  def all(records) do
    for pass <- TableGen.instances(records, "PassBase") do
      %{
        flag: pass["argument"],
        summary: pass["summary"] |> String.split() |> Enum.join(" "),
        options: for(option <- pass["options"], do: TableGen.get(records, option)["argument"]),
        for_functions?: String.ends_with?(pass["baseClass"], "FunctionOpInterface>")
      }
    end
  end
end
