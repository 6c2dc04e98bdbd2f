defmodule Beaver.MLIR.ODS.OpRecord do
  @moduledoc false
  # What TableGen says of an op.

  import Beaver.MLIR.ODS.TableGen, only: [get: 2, instances: 2, is?: 2]

  alias Beaver.MLIR.ODS.{AttributeRecord, TableGen}

  @typedoc "An operand that has no name is not listed."
  @type t :: %{
          name: String.t(),
          summary: String.t(),
          operands: [{String.t(), :single | :optional | :variadic}],
          segmented?: boolean(),
          attributes: [AttributeRecord.t()]
        }

  @spec all(TableGen.t()) :: [t()]
  def all(records), do: for(op <- instances(records, "Op"), do: read(records, op))

  defp read(records, op) do
    arguments =
      for [argument, name] <- op["arguments"]["args"], name != nil do
        record = get(records, argument)
        # `Arg<...>` adds a description and effects to a constraint.
        {name, get(records, record["constraint"]) || record}
      end

    {operands, attributes} = Enum.split_with(arguments, &is?(elem(&1, 1), "TypeConstraint"))

    %{
      name: "#{get(records, op["opDialect"])["name"]}.#{op["opName"]}",
      summary: (op["summary"] || "") |> String.split() |> Enum.join(" "),
      operands: for({name, type} <- operands, do: {name, cardinality(type)}),
      segmented?: trait?(records, op, "AttrSizedOperandSegments"),
      attributes: for({name, kind} <- attributes, do: AttributeRecord.read(records, name, kind))
    }
  end

  defp cardinality(type) do
    cond do
      is?(type, "Variadic") -> :variadic
      is?(type, "Optional") -> :optional
      true -> :single
    end
  end

  # A list of traits is a trait too.
  defp trait?(records, holder, name) do
    Enum.any?(holder["traits"] || [], fn trait ->
      trait["def"] == name or trait?(records, get(records, trait), name)
    end)
  end
end
