defmodule Toy.Lexer do
  @moduledoc "Splits a program into tokens."

  alias Toy.Error

  @typedoc "A keyword or a punctuation mark is its own kind."
  @type token :: {kind :: :name | :number | :end | String.t(), String.t(), Error.position()}

  @keywords ~w(as fn let struct)

  @doc "The tokens, of which the last is `:end`. Raises `Toy.Error`."
  @spec tokenize!(String.t()) :: [token()]
  def tokenize!(source), do: scan(source, {1, 1}, [])

  defp scan("", position, tokens), do: Enum.reverse([{:end, "", position} | tokens])
  defp scan("\n" <> rest, {line, _column}, tokens), do: scan(rest, {line + 1, 1}, tokens)

  defp scan(source, {line, column} = position, tokens) do
    {kind, size} = measure(source, position)
    <<text::binary-size(size), rest::binary>> = source
    kind = if kind == :mark or text in @keywords, do: text, else: kind
    tokens = if kind == :blank, do: tokens, else: [{kind, text, position} | tokens]
    scan(rest, {line, column + String.length(text)}, tokens)
  end

  defp measure(<<char, _::binary>> = source, position) do
    cond do
      char in ~c" \t\r" ->
        {:blank, 1}

      char in ~c"(){}[],;=.+-*@'" ->
        {:mark, 1}

      char == ?# ->
        {:blank, match(~r/\A[^\n]*/, source)}

      char in ?0..?9 ->
        {:number, match(~r/\A\d+(\.\d+)?([eE][+-]?\d+)?/, source)}

      char in ?a..?z or char in ?A..?Z or char == ?_ ->
        {:name, match(~r/\A[A-Za-z0-9_]+/, source)}

      true ->
        Error.raise!(position, "unexpected character #{inspect(String.first(source))}")
    end
  end

  defp match(regex, source) do
    [{0, size}] = Regex.run(regex, source, return: :index, capture: :first)
    size
  end
end
