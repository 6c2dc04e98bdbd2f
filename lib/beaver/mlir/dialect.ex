defmodule Beaver.MLIR.Dialect do
  @moduledoc """
  Gives a module one pair of functions for each op of a dialect.

  `addi/0` returns the op's full name, and `addi/1` builds the op on the left of `>>>`. Function
  names are snake-cased, with underscores for dots. Every upstream dialect already has a module,
  such as `Beaver.MLIR.Dialect.Arith`. For any other dialect, list its ops:

      defmodule Vendor do
        use Beaver.MLIR.Dialect, dialect: "vendor", ops: ["load", "dma.start"]
      end
  """

  alias Beaver.MLIR.ODS.Upstream

  @doc false
  defmacro __using__(options) do
    quote bind_quoted: [options: options] do
      functions = Beaver.MLIR.Dialect.functions(options)

      @doc false
      @spec __ops__() :: %{atom() => String.t()}
      def __ops__, do: unquote(Macro.escape(Map.new(functions, &{elem(&1, 0), elem(&1, 1)})))

      for {function, name, documentation} <- functions do
        @doc "Returns `\"#{name}\"`."
        @spec unquote(function)() :: String.t()
        def unquote(function)(), do: unquote(name)

        if documentation do
          @doc documentation
          @spec unquote(function)(Beaver.SSA.t()) :: term()
          def unquote(function)(ssa), do: Beaver.SSA.evaluate(ssa, unquote(name))
        end
      end
    end
  end

  @doc false
  # An op in `:except` gets no builder, so that its module can write one. Given only values,
  # attributes and regions, that must build what the usual one would, since `>>>` then skips it.
  @spec functions(dialect: String.t(), ops: [String.t()], except: [String.t()]) ::
          [{atom(), String.t(), String.t() | nil}]
  def functions(options) do
    options = Keyword.validate!(options, [:dialect, :ops, except: []])
    dialect = Keyword.fetch!(options, :dialect)

    ops =
      options[:ops] || Upstream.by_dialect()[dialect] ||
        raise ArgumentError, "#{inspect(dialect)} is not an upstream dialect: list its :ops"

    for op <- ops do
      function = op |> String.replace(".", "_") |> Macro.underscore() |> String.to_atom()
      name = "#{dialect}.#{op}"

      {function, name,
       if(op not in options[:except], do: documentation(name, Upstream.get(name)))}
    end
  end

  defp documentation(name, nil), do: "Builds `#{name}`."

  defp documentation(name, op) do
    operands =
      Enum.map(op.operands, fn
        {operand, :single} -> "`#{operand}`"
        {operand, cardinality} -> "`#{operand}` (#{cardinality})"
      end)

    lists =
      for {title, [_ | _] = items} <- [
            Operands: operands,
            Attributes: Enum.map(op.attributes, &attribute/1)
          ],
          do: "#{title}: #{Enum.join(items, ", ")}."

    heading =
      if op.summary != "", do: "Builds `#{name}`: #{op.summary}", else: "Builds `#{name}`."

    Enum.join([heading | lists], "\n\n")
  end

  defp attribute(%{name: name, optional?: optional?, kind: kind}) do
    case Enum.filter([optional? && "optional", kind(kind)], & &1) do
      [] -> "`#{name}`"
      notes -> "`#{name}` (#{Enum.join(notes, ", ")})"
    end
  end

  defp kind({:enum, %{cases: cases, form: {:integer, type}}}),
    do: "`#{type}`: " <> Enum.map_join(cases, " ", fn {name, value} -> "`#{name}`=#{value}" end)

  defp kind({:enum, %{cases: cases, form: {:text, open, _separator, close}}}),
    do: "`#{open}CASE#{close}`: " <> Enum.map_join(cases, " ", &"`#{elem(&1, 0)}`")

  defp kind({number, "" <> type}) when number in [:integer, :float], do: "`#{type}`"
  defp kind({:dense_array, type}), do: "`array<#{type}>`"
  defp kind(_other), do: nil
end
