defmodule Beaver.MLIR.ExternalInterface.Memory do
  @moduledoc false
  # What `mem2reg` and `one-shot-bufferize` ask.

  alias Beaver.{Deferred, MLIR}
  alias Beaver.MLIR.{Operation, Value}
  alias Beaver.MLIR.ExternalInterface.{Answer, Method, Part}

  @spec interfaces() :: keyword([Method.t()])
  def interfaces do
    [
      promotable_allocation: [
        Part.method(:slot, [:result], required: true),
        %Method{
          name: :type,
          arities: [1],
          call: fn type, {op}, _timeout -> Deferred.create(type.(op), MLIR.context(op)) end,
          declare: &content(&1, &2.op)
        },
        %Method{
          name: :initial,
          arities: [2],
          call: fn initial, {op, type}, _timeout -> Answer.constant(initial.(op, type)) end
        }
      ],
      promotable_memory:
        for(name <- [:loads, :stores, :value], do: Part.method(name, [:operand])),
      destination_style: [Part.method(:inits, [:operand], required: true)],
      bufferizable: [
        %Method{
          name: :bufferize,
          arities: [3],
          required: true,
          call: fn bufferize, {op, buffers, rewriter}, _timeout ->
            replacements(bufferize.(op, buffers, rewriter))
          end
        },
        Method.listing(:reads, &Part.new!(&1, [:operand], &2)),
        Method.listing(:writes, &Part.new!(&1, [:operand], &2)),
        Method.listing(:aliases, &shared/2)
      ]
    ]
  end

  defp content(:element, _op), do: {:element, nil}
  defp content({:parameter, index}, _op) when is_integer(index), do: {:parameter, index}
  defp content(attribute, op), do: {:attribute, Part.new!(attribute, [:attribute], op)}

  defp shared({operands, {:view, results}}, op),
    do: put_elem(shared({operands, results}, op), 2, false)

  defp shared({operands, results}, op),
    do: {Part.new!(operands, [:operand], op), Part.new!(results, [:result], op), true}

  defp shared(other, _op), do: Method.bad_data!(other, "pairs of an operand and a result")

  defp replacements({:ok, values}), do: replacements(values)
  defp replacements(%Operation{} = op), do: Enum.to_list(Operation.results(op))
  defp replacements(%Value{} = value), do: [value]
  defp replacements(values) when is_list(values), do: values
  defp replacements(other), do: Method.bad_return!(other, "a value for each result")
end
