# Reads `mix xref graph --format plain` from standard input, and fails if a file depends on a later
# layer. A cycle that spans layers has such a dependency, so it fails too.
defmodule Layers do
  # First to last. A name stands for its file and its folder, and the longest one that fits decides.
  # The runtime raises `HandleError`, whose public name puts it among Beaver's files.
  @layers [
    runtime: ~w(zirium/runtime beaver/mlir/handle_error),
    beaver: ~w(beaver kinda),
    text: ~w(zirium.ex zirium/diagnostic zirium/dialect_registry zirium/document
             zirium/limit_error zirium/parsed_file zirium/query_error),
    pipeline: ~w(zirium/pipeline),
    tools: ~w(zirium/assertions zirium/batch zirium/case zirium/diagram zirium/release mix)
  ]

  def problems(graph) do
    {files, edges} = read(graph)
    homeless = for file <- files, layer(file) == nil, do: "#{file} is in no layer"

    backwards =
      for {from, to} <- edges,
          {low, user} <- [layer(from)],
          {high, used} <- [layer(to)],
          high > low,
          do: "#{from} (#{user}) depends on #{to} (#{used})"

    if edges == [], do: ["the graph has no dependencies"], else: homeless ++ backwards
  end

  # A line is a file, indented by four for each step down from the file that depends on it.
  defp read(graph) do
    lines = Regex.scan(~r/^([|` -]*)(lib\/\S+)/m, graph, capture: :all_but_first)

    {edges, _path} =
      Enum.flat_map_reduce(lines, [], fn [indent, file], path ->
        above = Enum.take(path, -div(byte_size(indent), 4))
        {for(user <- Enum.take(above, 1), do: {user, file}), [file | above]}
      end)

    {lines |> Enum.map(&List.last/1) |> Enum.uniq(), Enum.uniq(edges)}
  end

  defp layer("lib/" <> file) do
    fitting =
      for {{layer, names}, rank} <- Enum.with_index(@layers),
          name <- names,
          file in [name, name <> ".ex"] or String.starts_with?(file, name <> "/"),
          do: {byte_size(name), {rank, layer}}

    if fitting != [], do: elem(Enum.max(fitting), 1)
  end
end

with [_ | _] = problems <- Layers.problems(Enum.join(IO.stream(:stdio, :line))) do
  Enum.each(problems, &IO.puts(:stderr, &1))
  IO.puts(:stderr, "A file may depend on its own layer and earlier ones; see scripts/layers.exs.")
  System.halt(1)
end
