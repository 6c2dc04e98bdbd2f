defmodule Mix.Zirium.Generator.Samples do
  @moduledoc false
  # Guesses a valid use of an op from its constraints. The caller checks the guess.

  alias Mix.Zirium.Generator

  @deepest 8
  @instances %{
    "!builtin.index" => "index",
    "!builtin.f32" => "f32",
    "!builtin.f64" => "f64",
    "!builtin.tensor" => "tensor<2xi32>",
    "#builtin.array" => "[]",
    "#builtin.float" => "1.0 : f32",
    "#builtin.integer" => "1 : i32",
    "#builtin.string" => ~s("text"),
    "#builtin.symbol_ref" => "@sample",
    "#builtin.unit" => "unit"
  }

  @doc "A function that holds the op, with one value in each group."
  @spec function(map(), Generator.dialect(), [Generator.dialect()]) :: String.t()
  def function(op, dialect, all) do
    instance = &instance(elem(&1, 1), op, all, @deepest)
    [inputs, outputs] = [Enum.map(op.arguments, instance), Enum.map(op.results, instance)]
    values = Enum.with_index(inputs, fn _type, index -> "%arg#{index}" end)

    attributes =
      for(
        {name, _id, false, _default} = it <- op.attributes,
        do: "#{inspect(name)} = #{instance.(it)}"
      ) ++
        segments("operandSegmentSizes", op.arguments) ++
        segments("resultSegmentSizes", op.results)

    parameters = Enum.zip_with(values, inputs, &"#{&1}: #{&2}")
    results = if outputs != [], do: "%results:#{length(outputs)} = "
    dictionary = if attributes != [], do: " {#{list(attributes)}}"

    """
    func.func @sample(#{list(parameters)}) {
      #{results}"#{dialect.name}.#{op.name}"(#{list(values)})#{dictionary} : (#{list(inputs)}) -> (#{list(outputs)})
      return
    }
    """
  end

  defp segments(name, slots) do
    if Enum.count(slots, &(elem(&1, 2) != "single")) > 1,
      do: ["#{name} = array<i32: #{list(Enum.map(slots, fn _ -> 1 end))}>"],
      else: []
  end

  defp instance(_id, _definition, _all, 0), do: "i32"

  defp instance(id, definition, all, depth) do
    inner = &instance(&1, definition, all, depth - 1)

    case Enum.at(definition.constraints, id) do
      {kind, [text], []} when kind in ["type", "attribute"] ->
        text

      {"base_name", [name], []} ->
        Map.get(@instances, name, "i32")

      {"base", [dialect, symbol], []} ->
        element(dialect, symbol, nil, all, depth)

      {"parametric", [dialect, symbol], parts} ->
        element(dialect, symbol, Enum.map(parts, inner), all, depth)

      {kind, [], [first | _]} when kind in ["any_of", "plain"] ->
        inner.(first)

      {"all_of", [], parts} ->
        parts |> Enum.map(inner) |> Enum.find("i32", &(&1 != "i32"))

      {"shaped_of", [], [part]} ->
        "tensor<2x#{inner.(part)}>"

      {"tensor_of", [], [element, shape]} ->
        sizes =
          if match?({"attribute", _, _}, Enum.at(definition.constraints, shape)),
            do: inner.(shape),
            else: "2"

        "tensor<#{for [size] <- Regex.scan(~r/-?\d+/, sizes), do: String.replace(size, "-1", "?") <> "x"}#{inner.(element)}>"

      {"complex_of", [], [part]} ->
        "complex<#{inner.(part)}>"

      {"dense_array", [], [part]} ->
        "array<#{inner.(part)}>"

      {"array_of", [], _parts} ->
        "[]"

      {"typed", [], [part]} ->
        "1 : #{inner.(part)}"

      _anything ->
        as_parameter(id, definition, all, depth) || "i32"
    end
  end

  # Where `any` is the parameter of a type or attribute, that one's own constraint decides.
  defp as_parameter(id, definition, all, depth) do
    List.first(
      for {"parametric", [dialect, symbol], parts} <- definition.constraints,
          {_owner, element} = Generator.find(all, dialect, symbol),
          {^id, {_name, own, _count}} <- Enum.zip(parts, element.arguments),
          do: instance(own, element, all, depth - 1)
    )
  end

  defp element(dialect, symbol, parameters, all, depth) do
    {_owner, element} = Generator.find(all, dialect, symbol)

    parameters =
      parameters || Enum.map(element.arguments, &instance(elem(&1, 1), element, all, depth - 1))

    sigil = if element.kind == "type", do: "!", else: "#"
    "#{sigil}#{dialect}.#{element.name}#{if parameters != [], do: "<#{list(parameters)}>"}"
  end

  defp list(items), do: Enum.join(items, ", ")
end
