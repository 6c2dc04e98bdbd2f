defmodule Toy.Parser do
  @moduledoc "Reads a program into a syntax tree, by recursive descent."

  alias Toy.{Error, Lexer}

  @type position :: Error.position()
  @type name :: {String.t(), position()}

  @type declaration ::
          {:struct, name(), fields :: [name()]}
          | {:fn, name(), parameters :: [name()], lets :: [{name(), expression()}], expression()}

  @type expression ::
          {:literal, position(), shape :: [pos_integer()], elements :: [float()]}
          | {:variable, position(), String.t()}
          | {:call, position(), String.t(), [expression()]}
          | {:binary, position(), String.t(), expression(), expression()}
          | {:transpose, position(), expression()}
          | {:reshape, position(), expression(), [pos_integer()]}
          | {:field, position(), expression(), String.t()}

  # Loosest first.
  @precedence [["+", "-"], ["*", "@"]]

  @doc "The program's declarations. Raises `Toy.Error`."
  @spec parse!(String.t()) :: [declaration()]
  def parse!(source), do: source |> Lexer.tokenize!() |> declarations()

  defp declarations([{:end, _, _}]), do: []

  defp declarations([{"struct", _, _} | tokens]) do
    {name, tokens} = name(tokens)
    {fields, tokens} = list(tokens, "{", "}", &name/1)
    [{:struct, name, fields} | declarations(tokens)]
  end

  defp declarations([{"fn", _, _} | tokens]) do
    {name, tokens} = name(tokens)
    {parameters, tokens} = list(tokens, "(", ")", &name/1)
    {lets, tokens} = tokens |> skip("{") |> lets([])
    {result, tokens} = expression(tokens)
    [{:fn, name, parameters, lets, result} | declarations(skip(tokens, "}"))]
  end

  defp declarations(tokens), do: expected(tokens, "`fn` or `struct`")

  defp lets([{"let", _, _} | tokens], lets) do
    {name, tokens} = name(tokens)
    {value, tokens} = tokens |> skip("=") |> expression()
    tokens |> skip(";") |> lets([{name, value} | lets])
  end

  defp lets(tokens, lets), do: {Enum.reverse(lets), tokens}

  defp expression(tokens), do: binary(tokens, @precedence)

  defp binary(tokens, []), do: unary(tokens)
  defp binary(tokens, [_ | tighter] = levels), do: tokens |> binary(tighter) |> chain(levels)

  defp chain({left, [{kind, _, at} | rest] = tokens}, [operators | tighter] = levels) do
    if kind in operators do
      {right, tokens} = binary(rest, tighter)
      chain({{:binary, at, kind, left, right}, tokens}, levels)
    else
      {left, tokens}
    end
  end

  defp unary([{"-", _, at}, {kind, _, _} = next | tokens]) when kind != :number do
    {operand, tokens} = unary([next | tokens])
    {{:binary, at, "*", {:literal, at, [], [-1.0]}, operand}, tokens}
  end

  defp unary(tokens), do: tokens |> primary() |> postfix()

  defp postfix({operand, [{"'", _, at} | tokens]}),
    do: postfix({{:transpose, at, operand}, tokens})

  defp postfix({operand, [{".", _, _} | tokens]}) do
    {{field, at}, tokens} = name(tokens)
    postfix({{:field, at, operand, field}, tokens})
  end

  defp postfix({operand, [{"as", _, at} | tokens]}) do
    {shape, tokens} = list(tokens, "[", "]", &dimension/1)
    postfix({{:reshape, at, operand, shape}, tokens})
  end

  defp postfix(done), do: done

  defp primary([{:name, name, at} | [{"(", _, _} | _] = tokens]) do
    {arguments, tokens} = list(tokens, "(", ")", &expression/1)
    {{:call, at, name, arguments}, tokens}
  end

  defp primary([{:name, name, at} | tokens]), do: {{:variable, at, name}, tokens}

  defp primary([{"(", _, _} | tokens]) do
    {inner, tokens} = expression(tokens)
    {inner, skip(tokens, ")")}
  end

  defp primary([{kind, _, _} | _] = tokens) when kind in [:number, "-", "["], do: literal(tokens)
  defp primary(tokens), do: expected(tokens, "an expression")

  defp literal([{"[", _, at} | _] = tokens) do
    {rows, tokens} = list(tokens, "[", "]", &literal/1)
    if rows == [], do: Error.raise!(at, "a tensor cannot be empty")
    [{:literal, _, shape, _} | _] = rows

    for {:literal, row_at, other, _} <- rows, other != shape do
      Error.raise!(row_at, "this has shape #{show(other)}, but the first has #{show(shape)}")
    end

    {{:literal, at, [length(rows) | shape], Enum.flat_map(rows, &elem(&1, 3))}, tokens}
  end

  defp literal([{"-", _, at}, {:number, text, _} | tokens]),
    do: {{:literal, at, [], [-number(text, at)]}, tokens}

  defp literal([{:number, text, at} | tokens]),
    do: {{:literal, at, [], [number(text, at)]}, tokens}

  defp literal(tokens), do: expected(tokens, "a number or `[`")

  # Erlang reads only floats that have a point.
  defp number(text, at) do
    text |> String.replace(~r/\A\d++(?!\.)/, "\\0.0") |> String.to_float()
  rescue
    ArgumentError -> Error.raise!(at, "this number is too large")
  end

  defp dimension([{_kind, text, at} | rest] = tokens) do
    case Integer.parse(text) do
      {size, ""} when size > 0xFFFF_FFFF -> Error.raise!(at, "this size is too large")
      {size, ""} when size > 0 -> {size, rest}
      _other -> expected(tokens, "a positive whole number")
    end
  end

  defp name([{:name, name, at} | tokens]), do: {{name, at}, tokens}
  defp name(tokens), do: expected(tokens, "a name")

  defp list(tokens, open, close, item), do: tokens |> skip(open) |> items(close, item, [])

  defp items([{close, _, _} | tokens], close, _item, found), do: {Enum.reverse(found), tokens}

  defp items(tokens, close, item, found) do
    case item.(tokens) do
      {next, [{",", _, _} | tokens]} -> items(tokens, close, item, [next | found])
      {next, [{^close, _, _} | _] = tokens} -> items(tokens, close, item, [next | found])
      {_next, tokens} -> expected(tokens, "`,` or `#{close}`")
    end
  end

  defp skip([{kind, _, _} | tokens], kind), do: tokens
  defp skip(tokens, kind), do: expected(tokens, "`#{kind}`")

  @spec expected([Lexer.token()], String.t()) :: no_return()
  defp expected([{kind, text, at} | _], wanted) do
    found = if kind == :end, do: "the end of the file", else: "`#{text}`"
    Error.raise!(at, "expected #{wanted}, found #{found}")
  end

  defp show(shape), do: Toy.Types.show({:tensor, shape})
end
