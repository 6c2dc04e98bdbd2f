defmodule Zirium.Diagram.Mermaid do
  @moduledoc false
  # Writes a finished graph as a Mermaid flowchart.

  alias Zirium.Diagram.Graph

  @brackets %{op: {"[", "]"}, value: {"([", "])"}, element: {"(", ")"}}

  @spec render(Graph.t()) :: String.t()
  def render(graph) do
    IO.iodata_to_binary([
      if(graph.direction == :down, do: "flowchart TB\n", else: "flowchart LR\n"),
      Enum.map(graph.items, &item(&1, "  ")),
      Enum.map(graph.edges, &edge/1)
    ])
  end

  defp item({:node, id, kind, lines}, indent) do
    {opening, closing} = @brackets[kind]
    [indent, id, opening, label(lines), closing, "\n"]
  end

  defp item({:group, id, title, items}, indent) do
    [
      [indent, "subgraph ", id, "[", label([title]), "]\n"],
      Enum.map(items, &item(&1, indent <> "  ")),
      [indent, "end\n"]
    ]
  end

  defp edge({from, to, label, style}) do
    arrow = if style == :solid, do: "-->", else: "-.->"

    [
      "  ",
      from,
      " ",
      arrow,
      if(label == "", do: [], else: ["|", label([label]), "|"]),
      " ",
      to,
      "\n"
    ]
  end

  defp label([""]), do: ~s(" ")
  defp label(lines), do: [?", Enum.map_intersperse(lines, "<br>", &escape/1), ?"]

  # Within quotes Mermaid still reads HTML, Markdown, icons, formulas and some keywords, so only
  # what is harmless in its place is left as it is.
  defp escape(text) do
    markup = ~r/
      [^[:alnum:] ,=()!^.:_@]
      | :(?![ ]) | (?<![[:alnum:]])_ | _(?![[:alnum:]]) | (?<=\S)@
      | (?<=www)\. | (?<=[0-9])[.)](?=[ ]|$) | ^[ ] | (?<=direction)[ ]
    /xu

    Regex.replace(markup, text, fn <<code::utf8>> -> "##{code};" end)
  end
end
