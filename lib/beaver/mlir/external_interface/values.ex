defmodule Beaver.MLIR.ExternalInterface.Values do
  @moduledoc false
  # The types and the ranges of results.

  alias Beaver.Deferred
  alias Beaver.MLIR.{IntRange, Type}
  alias Beaver.MLIR.ExternalInterface.{Answer, Method, Part}
  alias Zirium.Runtime.{Bridge, Failure}

  @spec interfaces() :: keyword([Method.t()])
  def interfaces do
    [
      result_types: [
        %Method{
          name: :infer,
          arities: [2],
          required: true,
          call: fn infer, {ctx, types, attributes}, _timeout ->
            inferred(infer.(types, Map.new(attributes)), ctx)
          end,
          declare: fn rules, site ->
            {site.op, for(it <- List.wrap(rules), do: rule(it, site))}
          end
        },
        likeness()
      ],
      cast: [
        %{likeness() | required: true},
        %Method{name: :for_calls, declare: fn wanted, _site -> wanted end}
      ],
      int_range: [
        %Method{
          name: :infer,
          arities: [2],
          required: true,
          call: fn infer, {op, operands}, _timeout ->
            ranges(infer.(op, Enum.map(operands, &IntRange.decode/1)))
          end,
          declare: fn given, _site -> ranges(given) end
        }
      ]
    ]
  end

  defp inferred({:error, reason}, _ctx), do: Bridge.failed(nil, Failure.reason(reason))
  defp inferred({:ok, types}, ctx), do: inferred(types, ctx)

  defp inferred(types, ctx) do
    for given <- List.wrap(types) do
      with other when not is_struct(other, Type) <- Deferred.create(given, ctx),
           do: Method.bad_return!(other, "a type for each result, or {:error, message}")
    end
  end

  defp rule({source, part}, site) when source in [:type_of, :element_of],
    do: {source, Part.new!(part, [:operand, :attribute], site.op)}

  defp rule(given, site) do
    case Deferred.create(given, site.ctx) do
      %Type{} = type -> {:fixed, type}
      other -> Method.bad_data!(other, "a type, {:type_of, part} or {:element_of, part}")
    end
  end

  defp likeness do
    %Method{
      name: :compatible,
      arities: [2],
      call: fn ask, {_ctx, from, to}, _timeout -> Answer.boolean(ask.(from, to)) end,
      declare: fn
        likeness, _site when likeness in [:any, :shape] -> likeness
        other, _site -> Method.bad_data!(other, ":any, :shape or a function")
      end
    }
  end

  defp ranges(given), do: given |> List.wrap() |> Enum.map(&IntRange.encode!/1)
end
