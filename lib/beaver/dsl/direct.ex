defmodule Beaver.DSL.Direct do
  @moduledoc false
  # Builds an op of values, attributes, regions and types in one native call, without a changeset.

  alias Beaver.{Deferred, MLIR}
  alias Beaver.MLIR.{Attribute, ODS, Region, Type, Value}
  alias Zirium.Runtime.{Native, Packing}

  import Packing, only: [packed: 1]

  @doc "Gives what `>>>` does, or `nil` if a changeset must sort the arguments out."
  @spec build(
          struct() | nil,
          MLIR.Location.t() | Native.site(),
          MLIR.Context.t(),
          Native.name(),
          list(),
          term(),
          term()
        ) :: term()
  def build(%_{} = ip, location, ctx, name, arguments, results, replaced) do
    with true <- plain_results?(results),
         {operands, attributes, regions} <- split(arguments, [], [], []) do
      {results, attributes} = {types(results, ctx), made(attributes, ctx)}
      Native.op_build(ip, location, name, operands, results, attributes, regions, replaced)
    else
      _other -> nil
    end
  end

  def build(_no_ip, _location, _ctx, _name, _arguments, _results, _replaced), do: nil

  # These loops run for each op, where `Enum` and closures cost more than the work.
  defp split([%Value{ref: ref, id: id} | rest], values, attributes, regions),
    do: split(rest, [packed(kind: Value, ref: ref, id: id) | values], attributes, regions)

  defp split([{name, value} = attribute | rest], values, attributes, regions)
       when is_atom(name) and name not in [nil, :loc] do
    (match?(%Attribute{}, value) or is_function(value, 1)) and
      not ODS.Attributes.snake_case?(name) and
      split(rest, values, [attribute | attributes], regions)
  end

  defp split([%Region{} = region | rest], values, attributes, regions),
    do: split(rest, values, attributes, regions ++ [region])

  defp split([list], values, attributes, regions) when is_list(list),
    do: split(list, values, attributes, regions)

  defp split([list | rest], values, attributes, regions) when is_list(list),
    do: split(list ++ rest, values, attributes, regions)

  defp split([], values, attributes, regions), do: {:lists.reverse(values), attributes, regions}
  defp split(_other, _values, _attributes, _regions), do: false

  defp made([], _ctx), do: []

  defp made([{name, %Attribute{ref: ref, id: id}} | rest], ctx),
    do: [{name, packed(kind: Attribute, ref: ref, id: id)} | made(rest, ctx)]

  defp made([{name, deferred} | rest], ctx),
    do: [{name, Beaver.Changeset.Builder.attribute(deferred, ctx)} | made(rest, ctx)]

  defp plain_results?(results) when results in [:infer, [:infer], []], do: true

  defp plain_results?([type | rest]),
    do: type?(type) and rest != [:infer] and is_list(rest) and plain_results?(rest)

  defp plain_results?(type), do: type?(type)

  defp type?(type), do: is_struct(type, Type) or is_function(type, 1)

  defp types(infer, _ctx) when infer in [:infer, [:infer]], do: nil
  defp types([], _ctx), do: []

  defp types([type | rest], ctx),
    do: [Packing.pack(Deferred.create(type, ctx)) | types(rest, ctx)]

  defp types(type, ctx), do: types([type], ctx)
end
