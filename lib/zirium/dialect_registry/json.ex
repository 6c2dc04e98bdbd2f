defmodule Zirium.DialectRegistry.JSON do
  @moduledoc false
  # Writes a configuration as JSON, so that maps and files pass the same checks. Elixir 1.14 has
  # no JSON of its own.

  @spec encode(term()) :: {:ok, String.t()} | {:error, culprit :: term()}
  def encode(term) do
    {:ok, IO.iodata_to_binary(value(term))}
  catch
    {:not_json, culprit} -> {:error, culprit}
  end

  defp value(nil), do: "null"
  defp value(term) when is_boolean(term) or is_number(term), do: to_string(term)
  defp value(list) when is_list(list), do: [?[, items(list), ?]]

  defp value(map) when is_map(map) and not is_struct(map),
    do: [?{, Enum.map_intersperse(map, ?,, fn {key, it} -> [string(key), ?:, value(it)] end), ?}]

  defp value(term), do: string(term)

  defp items([]), do: []
  defp items([last]), do: value(last)
  defp items([first | rest]) when is_list(rest), do: [value(first), ?,, items(rest)]
  defp items(improper), do: throw({:not_json, improper})

  defp string(atom) when is_atom(atom), do: string(Atom.to_string(atom))

  defp string(term) do
    if not (is_binary(term) and String.valid?(term)), do: throw({:not_json, term})
    [?", for(<<byte <- term>>, do: escape(byte)), ?"]
  end

  defp escape(byte) when byte < 0x20 or byte in [?", ?\\], do: ["\\u00", Base.encode16(<<byte>>)]
  defp escape(byte), do: byte
end
