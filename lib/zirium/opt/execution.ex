defmodule Zirium.Opt.Execution do
  @moduledoc false
  # `--run`: values from the command line go to a compiled function, and its results become text.

  alias Beaver.MLIR
  alias Beaver.MLIR.{Buffer, ExecutionEngine}
  alias Zirium.Runtime.Native

  @words %{
    "true" => true,
    "false" => false,
    "nan" => :nan,
    "inf" => :infinity,
    "-inf" => :neg_infinity
  }

  @doc "Whether a word of the command line is meant as a value, and not as a file or a flag."
  @spec value?(String.t()) :: boolean()
  def value?(word), do: String.starts_with?(word, ["[", "inout:"]) or scalar(word) != nil

  @doc "One line for each result. Raises `ArgumentError` if the module or the values do not fit."
  @spec run!(MLIR.Module.t(), String.t(), [String.t()], %{String.t() => MLIR.Type.t()}) ::
          String.t()
  def run!(module, function, words, signatures) do
    # A pass may have changed the function's type since, so only what LLVM cannot say is passed on.
    signatures =
      Map.filter(signatures, fn {name, type} ->
        name == function and to_string(type) =~ ~r/memref<|\bui\d/
      end)

    engine = ExecutionEngine.create!(module, lower: true, signatures: signatures)
    {parameters, _results} = Native.engine_signature(engine, function)

    values =
      for {word, index} <- Enum.with_index(words), do: argument(word, Enum.at(parameters, index))

    results = ExecutionEngine.call!(engine, function, values)
    ExecutionEngine.destroy(engine)
    Enum.map_join(List.wrap(results), &(show(&1) <> "\n"))
  end

  defp argument("inout:" <> word, parameter), do: {:inout, argument(word, parameter)}
  defp argument(word, {element, _shape}), do: Buffer.new(read!(word), element)
  defp argument(word, _scalar), do: read!(word)

  defp read!(word) do
    case value(List.flatten(Regex.scan(~r/[\[\],]|[^\[\],\s]+/, word))) do
      {{:ok, value}, []} -> value
      _other -> raise ArgumentError, "cannot read the value #{word}: write a list as [1,2,3]"
    end
  end

  defp value(["[", "]" | rest]), do: {{:ok, []}, rest}
  defp value(["[" | rest]), do: items(rest, [])
  defp value([word | rest]), do: {scalar(word), rest}
  defp value([]), do: {nil, []}

  defp items(tokens, earlier) do
    case value(tokens) do
      {{:ok, item}, ["," | rest]} -> items(rest, [item | earlier])
      {{:ok, item}, ["]" | rest]} -> {{:ok, Enum.reverse([item | earlier])}, rest}
      _malformed -> {nil, []}
    end
  end

  defp scalar(word) when is_map_key(@words, word), do: {:ok, @words[word]}
  defp scalar("0x" <> digits), do: whole(Integer.parse(digits, 16))
  defp scalar(word), do: whole(Integer.parse(word)) || float(word)

  defp float(word) do
    whole(Float.parse(word))
  rescue
    # Elixir 1.14 raises on a number that is too large.
    ArgumentError -> nil
  end

  defp whole({number, ""}), do: {:ok, number}
  defp whole(_partial), do: nil

  defp show(%Buffer{} = buffer), do: show(Buffer.to_list(buffer))
  defp show(list) when is_list(list), do: "[#{Enum.map_join(list, ", ", &show/1)}]"
  defp show({real, imaginary}), do: "(#{show(real)}, #{show(imaginary)})"
  defp show(:infinity), do: "inf"
  defp show(:neg_infinity), do: "-inf"
  defp show(scalar), do: to_string(scalar)
end
