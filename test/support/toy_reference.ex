defmodule Zirium.ToyReference do
  @moduledoc false
  # The toy language in plain Elixir, on nested lists. It shares no code with the compiler.
  #
  # A program maps each name to `{:struct, fields}` or `{:fn, parameters, lets, result}`.

  @doc "The value of an expression, or `:invalid` if its shapes or fields do not fit."
  def evaluate(expression, variables, program) do
    value(expression, variables, program)
  catch
    :invalid -> :invalid
  end

  def shape([first | _] = rows), do: [length(rows) | shape(first)]
  def shape(number) when is_number(number), do: []
  def shape(_struct), do: throw(:invalid)

  def elements({_name, fields}), do: Enum.flat_map(fields, &elements(elem(&1, 1)))
  def elements(tensor), do: List.flatten([tensor])

  def nest([element], []), do: element

  def nest(elements, [_ | inner]),
    do: elements |> Enum.chunk_every(Enum.product(inner)) |> Enum.map(&nest(&1, inner))

  defp value({:literal, tensor}, _variables, _program), do: tensor
  defp value({:variable, name}, variables, _program), do: Map.fetch!(variables, name)

  defp value({operator, operands}, variables, program),
    do: compute(operator, Enum.map(operands, &value(&1, variables, program)), program)

  defp compute({:call, name}, values, program) do
    case program[name] do
      {:struct, fields} ->
        {name, Enum.zip(fields, values)}

      {:fn, parameters, lets, result} ->
        variables =
          for {name, expression} <- lets, reduce: Map.new(Enum.zip(parameters, values)) do
            variables -> Map.put(variables, name, value(expression, variables, program))
          end

        value(result, variables, program)
    end
  end

  defp compute({:field, field}, [{_name, fields}], _),
    do: Map.new(fields)[field] || throw(:invalid)

  defp compute({:field, _field}, _tensor, _), do: throw(:invalid)

  defp compute({:reshape, to}, [tensor], _) do
    if Enum.product(shape(tensor)) != Enum.product(to), do: throw(:invalid)
    nest(elements(tensor), to)
  end

  defp compute(:transpose, [tensor], _), do: transpose(tensor, Enum.reverse(shape(tensor)), [])
  defp compute(:negate, values, program), do: compute(:*, [-1.0 | values], program)

  defp compute(:@, [left, right], _) do
    if not match?({[_, inner], [inner, _]}, {shape(left), shape(right)}), do: throw(:invalid)
    columns = Enum.zip_with(right, & &1)
    for row <- left, do: for(column <- columns, do: Enum.sum(Enum.zip_with(row, column, &*/2)))
  end

  defp compute(operator, [left, right], _) do
    if length(Enum.uniq([shape(left), shape(right)]) -- [[]]) > 1, do: throw(:invalid)
    pairwise(left, right, &apply(Kernel, operator, [&1, &2]))
  end

  defp pairwise(a, b, fun) when is_list(a) and is_list(b),
    do: Enum.zip_with(a, b, &pairwise(&1, &2, fun))

  defp pairwise(a, b, fun) when is_list(a), do: Enum.map(a, &pairwise(&1, b, fun))
  defp pairwise(a, b, fun) when is_list(b), do: Enum.map(b, &pairwise(a, &1, fun))
  defp pairwise(a, b, fun), do: fun.(a, b)

  defp transpose(tensor, [], path), do: Enum.reduce(path, tensor, &Enum.at(&2, &1))

  defp transpose(tensor, [size | rest], path),
    do: for(index <- 0..(size - 1), do: transpose(tensor, rest, [index | path]))
end
