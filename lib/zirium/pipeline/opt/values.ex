defmodule Zirium.Pipeline.Opt.Values do
  @moduledoc false
  # `--run`: words of the command line become a function's arguments, and its results become text.

  alias Beaver.MLIR.Buffer
  alias Beaver.MLIR.PassManager.Text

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

  @doc "Raises `ArgumentError` for a word that is no value."
  @spec read!([String.t()], parameters :: [term()]) :: [term()]
  def read!(words, parameters) do
    for {word, index} <- Enum.with_index(words), do: argument(word, Enum.at(parameters, index))
  end

  @doc "One line for each result."
  @spec show_results(term()) :: String.t()
  def show_results(results), do: Enum.map_join(List.wrap(results), &(show(&1) <> "\n"))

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
  defp scalar("0x" <> digits), do: Text.integer(digits, 16)
  defp scalar(word), do: Text.integer(word) || Text.float(word)

  defp show(%Buffer{} = buffer), do: show(Buffer.to_list(buffer))
  defp show(list) when is_list(list), do: "[#{Enum.map_join(list, ", ", &show/1)}]"
  defp show({real, imaginary}), do: "(#{show(real)}, #{show(imaginary)})"
  defp show(:infinity), do: "inf"
  defp show(:neg_infinity), do: "-inf"
  defp show(scalar), do: to_string(scalar)
end
