# Runs Zirium and its baselines in turn, and prints medians and ratios.
#
#     mix run bench/run.exs [--rounds N] [GROUP...]
Code.require_file("../examples/stablehlo/load.exs", __DIR__)

for file <-
      ~w(dialects workloads plans baselines measure building folding growth stablehlo twins rows figures) do
  Code.require_file("support/#{file}.exs", __DIR__)
end

alias Bench.{Figures, Measure, Rows}

{opts, names} = OptionParser.parse!(System.argv(), strict: [rounds: :integer])
known = Enum.map(Rows.groups() ++ [:figures], &Atom.to_string/1)
names = if names == [], do: known, else: names

if names -- known != [] do
  Mix.raise("unknown groups #{inspect(names -- known)}; the groups are #{Enum.join(known, ", ")}")
end

number = &:io_lib.format(if(&1 < 100, do: ~c"~9.3f", else: ~c"~9.3g"), [&1 / 1])

verdict = fn
  _ratio, nil -> ""
  ratio, {:at_most, limit} -> "#{if ratio <= limit, do: "within", else: "OVER"} #{limit}"
  ratio, {:at_least, limit} -> "#{if ratio >= limit, do: "above", else: "UNDER"} #{limit}"
end

IO.puts(
  String.pad_trailing("Seconds, bytes or ops a second", 52) <> "    first   second    ratio"
)

for group <- Rows.groups(), "#{group}" in names do
  rounds = for _ <- 1..Keyword.get(opts, :rounds, 3), do: Rows.measure(group)

  for [{label, _, _, limit} | _] = rows <- Enum.zip_with(rounds, & &1) do
    [first, second] = for side <- 1..2, do: Measure.median(Enum.flat_map(rows, &elem(&1, side)))
    columns = Enum.map([first, second, first / second], number)
    IO.puts([String.pad_trailing(label, 52), columns, "  ", verdict.(first / second, limit)])
  end
end

if "figures" in names do
  for {label, value, unit} <- Figures.all() do
    IO.puts([String.pad_trailing(label, 52), :io_lib.format(~c"~9.1f ", [value / 1]), unit])
  end
end
