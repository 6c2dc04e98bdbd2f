defmodule Beaver.MLIR.ExternalInterface.Printing do
  @moduledoc false
  # The names of an op's values, and the default dialect of its regions.

  alias Beaver.MLIR.ExternalInterface.{Method, Part}
  alias Beaver.Options

  @spec interfaces() :: keyword([Method.t()])
  def interfaces do
    [
      names: [
        Method.listing(:results, fn name, _op -> Options.name!(name) end),
        Method.listing(:arguments, &arguments/2)
      ],
      default_dialect: [
        %Method{name: :dialect, required: true, declare: fn name, _ -> Options.name!(name) end}
      ]
    ]
  end

  defp arguments({region, names}, op),
    do: {Part.new!(region, [:region], op), Enum.map(List.wrap(names), &Options.name!/1)}

  defp arguments(other, _op), do: Method.bad_data!(other, "pairs of a region and names")
end
