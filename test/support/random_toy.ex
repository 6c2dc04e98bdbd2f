defmodule Zirium.RandomToy do
  @moduledoc false
  # Seeded programs in the toy language. Each expression is drawn until `Zirium.ToyReference` can
  # evaluate it on sample values, so a function that is called again may meet other shapes.

  alias Zirium.ToyReference, as: Reference

  @structs %{"Box" => {:struct, ["a"]}, "Pair" => {:struct, ["a", "b"]}}
           |> Map.put("Trio", {:struct, ["c", "b", "a"]})

  @shapes [[], [], [1], [6], [2, 3], [2, 3], [3, 2], [2, 2], [3, 3], [1, 6], [3, 1, 2], [2, 3, 2]]

  @doc """
  A program's text, arguments for `main`, and the result. With `careless: true`, the last
  expression is not checked, and the result may be `:invalid`.
  """
  def generate(seed, opts \\ []) do
    :rand.seed(:exsss, seed)

    program =
      Enum.reduce(1..3, @structs, fn n, program ->
        {function, _arguments} = function(program, 2, false)
        Map.put(program, "f#{n}", function)
      end)

    {main, arguments} = function(program, 7, opts[:careless])
    program = Map.put(program, "main", main)
    call = {{:call, "main"}, Enum.map(arguments, &{:literal, &1})}
    source = program |> Enum.shuffle() |> Enum.map_join("\n", &declaration/1)
    {source, arguments, Reference.evaluate(call, %{}, program)}
  end

  defp function(program, size, careless?) do
    parameters = for n <- 1..Enum.random(1..3), do: "p#{n}"
    # Only `main`, which is the largest, cannot take a struct.
    arguments = for _ <- parameters, do: if(size < 7, do: sample(), else: tensor())

    {lets, variables} =
      Enum.map_reduce(1..size, Map.new(Enum.zip(parameters, arguments)), fn n, variables ->
        {expression, value} = draw(2, variables, program)
        {{"v#{n}", expression}, Map.put(variables, "v#{n}", value)}
      end)

    result =
      cond do
        careless? -> operation(0, variables, program)
        size < 7 -> elem(draw(1, variables, program), 0)
        true -> {{:call, "Trio"}, lets |> Enum.chunk_every(3) |> Enum.map(&bundle/1)}
      end

    {{:fn, parameters, lets, result}, arguments}
  end

  # Returns every variable, so that none is dead code.
  defp bundle(lets) do
    name = Enum.at(~w(Box Pair Trio), length(lets) - 1)
    {{:call, name}, for({variable, _} <- lets, do: {:variable, variable})}
  end

  defp draw(depth, variables, program) do
    expression =
      cond do
        depth > 0 -> operation(Enum.random(0..(depth - 1)), variables, program)
        :rand.uniform(5) == 1 -> {:literal, tensor()}
        true -> {:variable, Enum.random(Map.keys(variables))}
      end

    value = Reference.evaluate(expression, variables, program)

    if value != :invalid and modest?(Reference.elements(value)),
      do: {expression, value},
      else: draw(depth, variables, program)
  end

  defp modest?(elements), do: length(elements) <= 60 and Enum.all?(elements, &(abs(&1) < 1.0e4))

  defp operation(depth, variables, program) do
    {name, declaration} = Enum.random(program)

    # Those that seldom fit are listed more often.
    {operator, count} =
      Enum.random(
        [+: 2, -: 2, *: 2, transpose: 1, transpose: 1, negate: 1] ++
          List.duplicate({:@, 2}, 12) ++
          List.duplicate({{:reshape, Enum.random(@shapes)}, 1}, 5) ++
          List.duplicate({{:field, Enum.random(~w(a b c))}, 1}, 8) ++
          List.duplicate({{:call, name}, length(elem(declaration, 1))}, 8)
      )

    {operator, for(_ <- 1..count, do: elem(draw(depth, variables, program), 0))}
  end

  defp sample do
    if :rand.uniform(3) == 1, do: {"Pair", [{"a", tensor()}, {"b", sample()}]}, else: tensor()
  end

  defp tensor do
    shape = Enum.random(@shapes)
    Reference.nest(for(_ <- 1..Enum.product(shape), do: Enum.random(-8..8) / 2), shape)
  end

  defp declaration({name, {:struct, fields}}), do: "struct #{name} { #{Enum.join(fields, ", ")} }"

  defp declaration({name, {:fn, parameters, lets, result}}) do
    lets = for {variable, expression} <- lets, do: "  let #{variable} = #{text(expression)};\n"
    "fn #{name}(#{Enum.join(parameters, ", ")}) {\n#{lets}  #{text(result)}\n}"
  end

  defp text({:literal, tensor}), do: inspect(tensor, limit: :infinity)
  defp text({:variable, name}), do: name
  defp text({{:call, name}, operands}), do: "#{name}(#{Enum.map_join(operands, ", ", &text/1)})"
  defp text({{:field, name}, [input]}), do: "(#{text(input)}).#{name}"
  defp text({{:reshape, shape}, [input]}), do: "#{text(input)} as [#{Enum.join(shape, ", ")}]"
  defp text({:transpose, [input]}), do: "#{text(input)}'"
  defp text({:negate, [input]}), do: "(-(#{text(input)}))"
  defp text({operator, [left, right]}), do: "(#{text(left)} #{operator} #{text(right)})"
end
