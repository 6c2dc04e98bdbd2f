defmodule Zirium.Diagram.Dot do
  @moduledoc false
  # Writes a finished graph in Graphviz's language.

  alias Zirium.Diagram.Graph

  @looks %{
    op: ~s(shape=box, fillcolor="#e8eefb"),
    value: ~s(shape=ellipse, fillcolor="#f3f3f3"),
    element: ~s(shape=box, style="rounded,filled", fillcolor="#fdf1d6")
  }

  @spec render(Graph.t()) :: String.t()
  def render(graph) do
    IO.iodata_to_binary([
      """
      digraph {
        graph [rankdir=#{if graph.direction == :down, do: "TB", else: "LR"}, fontname="Helvetica", fontsize=11, labeljust=l, color="#9a9a9a"];
        node [fontname="Helvetica", fontsize=11, style=filled];
        edge [fontname="Helvetica", fontsize=9];
      """,
      Enum.map(graph.items, &item(&1, "  ")),
      Enum.map(graph.edges, &edge/1),
      "}\n"
    ])
  end

  defp item({:node, id, kind, [title | lines]}, indent) do
    label = [
      escape(title),
      if(lines == [], do: [], else: "\\n"),
      Enum.map(lines, &[escape(&1), "\\l"])
    ]

    [indent, id, ~s( [label="), label, ~s(", ), @looks[kind], "];\n"]
  end

  defp item({:group, id, title, items}, indent) do
    [
      [indent, "subgraph cluster_", id, " {\n"],
      [indent, ~s(  label="), escape(title), ~s(";\n)],
      Enum.map(items, &item(&1, indent <> "  ")),
      [indent, "}\n"]
    ]
  end

  defp edge({from, to, label, style}) do
    label = if label == "", do: "", else: " " <> escape(label)
    ~s(  #{from} -> #{to} [label="#{label}", style=#{style}];\n)
  end

  # Graphviz reads HTML entities even in a plain label.
  defp escape(text) do
    String.replace(text, ["\\", "\"", "&"], fn
      "&" -> "&amp;"
      character -> "\\" <> character
    end)
  end
end
