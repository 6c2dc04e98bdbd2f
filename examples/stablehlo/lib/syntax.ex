defmodule StableHLO.Syntax do
  @moduledoc "The few pieces of StableHLO's syntax that a format cannot spell."

  alias Beaver.MLIR.{Attribute, Type}
  alias Beaver.Slang

  @type parsed :: {:ok, list(), rest :: String.t()} | :error

  @list ~S"\[([^\[\]]*)\]"
  @crossed ~S"\s*=\s*" <> @list <> ~S"\s*x\s*" <> @list
  @letters [~w(b f), ~w(o i), ~w(b f)]

  @doc "`e5m10`"
  @spec parse_float_format(String.t()) :: parsed()
  def parse_float_format(text),
    do: read(text, ~S"e(\d+)m(\d+)", &Enum.map(&1, fn bits -> String.to_integer(bits) end))

  @spec print_float_format(integer(), integer()) :: String.t()
  def print_float_format(exponent, mantissa), do: "e#{exponent}m#{mantissa}"

  @doc "`[0:4, 1:9:2]`"
  @spec parse_ranges(String.t()) :: parsed()
  def parse_ranges(text) do
    read(text, @list, fn [list] ->
      ranges =
        for range <- items(list), do: with([from, to] <- integers(range, ":"), do: [from, to, 1])

      if Enum.all?(ranges, &(length(&1) == 3)),
        do: for(n <- 0..2, do: Enum.map(ranges, &Enum.at(&1, n)))
    end)
  end

  @spec print_ranges([integer()], [integer()], [integer()]) :: String.t()
  def print_ranges(starts, limits, strides) do
    list(
      for {from, to, step} <- Enum.zip([starts, limits, strides]),
          do: if(step == 1, do: "#{from}:#{to}", else: "#{from}:#{to}:#{step}")
    )
  end

  @doc "`[[1, 1], [0, 2]]`"
  @spec parse_pairs(String.t()) :: parsed()
  def parse_pairs(text) do
    read(text, ~S"\[((?:\s*\[\s*-?\d+\s*,\s*-?\d+\s*\]\s*,?)*)\]", fn [pairs] ->
      numbers = integers(String.replace(pairs, ["[", "]"], ""))

      [
        Attribute.dense_elements(
          numbers,
          Type.ranked_tensor([div(length(numbers), 2), 2], Type.i64())
        )
      ]
    end)
  end

  @spec print_pairs(Attribute.t()) :: String.t()
  def print_pairs(pairs), do: pairs |> Attribute.value() |> Enum.map(&list/1) |> list()

  @doc "`batching_dims = [0] x [0], contracting_dims = [2] x [1]`"
  @spec parse_dot_dimensions(String.t()) :: parsed()
  def parse_dot_dimensions(text) do
    read(text, "(?:batching_dims#{@crossed}\\s*,\\s*)?contracting_dims#{@crossed}", fn lists ->
      [apply(StableHLO, :dot, Enum.map(lists, &integers/1))]
    end)
  end

  @spec print_dot_dimensions(Attribute.t()) :: iodata()
  def print_dot_dimensions(numbers) do
    dot = Slang.fields(numbers)
    batching = "#{list(dot.lhs_batching_dimensions)} x #{list(dot.rhs_batching_dimensions)}"

    [
      if(dot.lhs_batching_dimensions == [], do: "", else: "batching_dims = #{batching}, "),
      "contracting_dims = #{list(dot.lhs_contracting_dimensions)} x #{list(dot.rhs_contracting_dimensions)}"
    ]
  end

  @doc "`[b, 0, f]x[0, i, o]->[b, 0, f]`"
  @spec parse_layouts(String.t()) :: parsed()
  def parse_layouts(text) do
    read(text, "#{@list}\\s*x\\s*#{@list}\\s*->\\s*#{@list}", fn lists ->
      layouts =
        for {list, letters} <- Enum.zip(lists, @letters) do
          labels = items(list)

          for label <- labels(letters, length(labels)),
              do: Enum.find_index(labels, &(&1 == label))
        end

      if nil not in List.flatten(layouts), do: layouts
    end)
  end

  @spec print_layouts([integer()], [integer()], [integer()]) :: String.t()
  def print_layouts(input, kernel, output) do
    [input, kernel, output] =
      for {layout, letters} <- Enum.zip([input, kernel, output], @letters) do
        list(
          for {_place, label} <- Enum.sort(Enum.zip(layout, labels(letters, length(layout)))),
              do: label
        )
      end

    "#{input}x#{kernel}->#{output}"
  end

  @doc "The same, as one attribute."
  @spec parse_conv_dimensions(String.t()) :: parsed()
  def parse_conv_dimensions(text) do
    with {:ok, layouts, rest} <- parse_layouts(text),
         do: {:ok, [apply(StableHLO, :conv, layouts)], rest}
  end

  @spec print_conv_dimensions(Attribute.t()) :: String.t()
  def print_conv_dimensions(numbers) do
    %{input: input, kernel: kernel, output: output} = Slang.fields(numbers)
    print_layouts(input, kernel, output)
  end

  defp labels(letters, rank), do: letters ++ Enum.map(0..(rank - 3)//1, &to_string/1)

  # `make` gets the pattern's groups, and gives the values or nil.
  defp read(text, pattern, make) do
    with [whole | groups] <- Regex.run(Regex.compile!("\\A" <> pattern), text),
         values when is_list(values) <- make.(groups) do
      {:ok, values, String.replace_prefix(text, whole, "")}
    else
      nil -> :error
    end
  catch
    :not_an_integer -> :error
  end

  defp items(text, separator \\ ","),
    do: for(item <- String.split(text, separator), String.trim(item) != "", do: String.trim(item))

  defp integers(text, separator \\ ",") do
    for item <- items(text, separator) do
      case Integer.parse(item) do
        {number, ""} -> number
        _other -> throw(:not_an_integer)
      end
    end
  end

  defp list(items), do: "[#{Enum.join(items, ", ")}]"
end
