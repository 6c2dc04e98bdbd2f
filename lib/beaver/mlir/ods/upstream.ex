defmodule Beaver.MLIR.ODS.Upstream do
  @moduledoc false
  # The ops of the installed MLIR, read when Zirium is compiled.

  alias Beaver.MLIR.ODS.{AttributeRecord, OpRecord, TableGen}

  headers = {"mlir/{IR,Dialect}/**/*", "GET_OP_CLASSES"}
  ops = TableGen.installed("upstream_ops", headers, [OpRecord, AttributeRecord])

  # One binary compiles much faster than thousands of literals.
  @encoded ops |> Map.new(&{&1.name, &1}) |> :erlang.term_to_binary([:compressed])

  @spec get(String.t()) :: OpRecord.t() | nil
  def get(name), do: Map.get(table(), name)

  @doc "The names of each dialect's ops, without the dialect's prefix."
  @spec by_dialect() :: %{String.t() => [String.t()]}
  def by_dialect do
    table()
    |> Map.keys()
    |> Enum.sort()
    |> Enum.map(&String.split(&1, ".", parts: 2))
    |> Enum.group_by(&hd/1, &List.last/1)
  end

  defp table do
    with nil <- :persistent_term.get(__MODULE__, nil) do
      table = :erlang.binary_to_term(@encoded)
      :persistent_term.put(__MODULE__, table)
      table
    end
  end
end
