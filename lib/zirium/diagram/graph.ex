defmodule Zirium.Diagram.Graph do
  @moduledoc false
  # A picture, whichever language it is written in.

  defstruct direction: :down, items: [], edges: []

  @typedoc "An id is any term until `finish/2`, and a short name after it."
  @type item ::
          {:node, id :: term(), :op | :value | :element, lines :: [String.t()]}
          | {:group, id :: term(), title :: String.t(), [item()]}

  @type edge :: {from :: term(), to :: term(), label :: String.t(), :solid | :dashed}
  @type t :: %__MODULE__{direction: :down | :right, items: [item()], edges: [edge()]}

  @doc "Numbers the items, drops edges that lead nowhere, and makes all text short and printable."
  @spec finish(t(), pos_integer()) :: t()
  def finish(graph, width) do
    {items, names} = number(graph.items, %{}, width)

    edges =
      for {from, to, label, style} <- graph.edges,
          is_map_key(names, from) and is_map_key(names, to),
          do: {names[from], names[to], line(label, width), style}

    %{graph | items: items, edges: edges}
  end

  defp number(items, names, width) do
    Enum.map_reduce(items, names, fn item, names ->
      name = "n#{map_size(names)}"
      names = Map.put(names, elem(item, 1), name)

      case item do
        {:node, _id, kind, lines} ->
          {{:node, name, kind, Enum.map(lines, &line(&1, width))}, names}

        {:group, _id, title, items} ->
          {items, names} = number(items, names, width)
          {{:group, name, line(title, width), items}, names}
      end
    end)
  end

  defp line(text, width) do
    {shown, rest} =
      text |> Stream.unfold(&String.next_codepoint/1) |> Enum.take(width + 1) |> Enum.split(width)

    shown = if rest == [], do: shown, else: Enum.drop(shown, -1) ++ ["…"]
    Enum.map_join(shown, &printable/1)
  end

  # Control characters and stray bytes are written as MLIR writes them in a string.
  defp printable(<<code::utf8>> = character)
       when code in 0x20..0x7E or (code > 0x9F and code not in 0xFFFE..0xFFFF),
       do: character

  defp printable(bytes), do: for(<<byte <- bytes>>, into: "", do: "\\" <> Base.encode16(<<byte>>))
end
