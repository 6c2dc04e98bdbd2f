defmodule Beaver.MLIR.PassManager.Text do
  @moduledoc false
  # The parts of pipeline text, for the passes in it that MLIR's own parser does not know.

  @typedoc "A pass with the text of its options, or an op's name with the text inside its brackets."
  @type element :: {:pass | :nested, String.t(), String.t()}

  @closers %{?( => ?), ?{ => ?}}

  @doc "Raises `RuntimeError` for text that is no pipeline, as MLIR's parser makes the manager do."
  @spec elements!(String.t()) :: [element()]
  def elements!(text) do
    for element <- split(text, ~c",") do
      case Regex.run(~r/\A([\w.$-]+)\s*(?|(\()(.*)\)|(\{)(.*)\}|()())\z/s, element) do
        [_, anchor, "(", inside] -> {:nested, anchor, inside}
        [_, name, _brace, options] -> {:pass, name, options}
        nil -> raise "Unexpected failure parsing pipeline: #{text}, cannot read '#{element}'"
      end
    end
  end

  @doc "Each option's name and text. One without a value has empty text."
  @spec options(String.t()) :: [{String.t(), String.t()}]
  def options(text) do
    for option <- split(text, ~c" \t\r\n") do
      [name | value] = String.split(option, "=", parts: 2)
      {name, Enum.join(value)}
    end
  end

  @doc "The items of a list option, which may be in braces."
  @spec items(String.t()) :: [String.t()]
  def items(text) do
    with ["{" <> _ = braced] <- split(text, ~c","), do: split(unwrap(braced), ~c",")
  end

  @doc "A value without its quotes or braces."
  @spec unwrap(String.t()) :: String.t()
  def unwrap(text) do
    case Regex.run(~r/\A(?|"(.*)"|'(.*)'|\{(.*)\})\z/s, text) do
      [_, inside] -> inside
      nil -> text
    end
  end

  @doc "`nil` unless all of the text is an integer."
  @spec integer(String.t(), 2..36) :: {:ok, integer()} | nil
  def integer(text, base \\ 10), do: whole(Integer.parse(text, base))

  @doc "`nil` unless all of the text is a number."
  @spec float(String.t()) :: {:ok, float()} | nil
  def float(text) do
    whole(Float.parse(text))
  rescue
    # Elixir 1.14 raises on a number that is too large.
    ArgumentError -> nil
  end

  defp whole({number, ""}), do: {:ok, number}
  defp whole(_partial), do: nil

  # Splits outside brackets and quotes.
  defp split(text, separators) do
    {parts, last, _open} =
      for <<byte <- text>>, reduce: {[], "", []} do
        {parts, part, open} ->
          if open == [] and byte in separators,
            do: {[part | parts], "", []},
            else: {parts, <<part::binary, byte>>, track(open, byte)}
      end

    for part <- Enum.reverse([last | parts]), String.trim(part) != "", do: String.trim(part)
  end

  defp track([closer | outer], closer), do: outer
  defp track([mark | _] = open, _byte) when mark in ~c("'), do: open
  defp track(open, mark) when mark in ~c("'), do: [mark | open]
  defp track(open, byte), do: List.wrap(@closers[byte]) ++ open
end
