defmodule Beaver.MLIR.Conversion.PlanEntries do
  @moduledoc false
  # A plan's entries, as the runner takes them and as a declaration shows them.

  alias Beaver.MLIR.Conversion.{Callbacks, Runner, Settings, Switch}

  # A plan has one type converter.
  @converter 0

  @rules %{
    add_legal_op: {:op, :legal},
    add_illegal_op: {:op, :illegal},
    add_dynamically_legal_op: {:op, :dynamic},
    mark_recursively_legal: {:op, :recursive},
    add_legal_dialect: {:dialect, :legal},
    add_illegal_dialect: {:dialect, :illegal},
    add_dynamically_legal_dialect: {:dialect, :dynamic},
    mark_unknown_dynamically_legal: {:unknown, :dynamic}
  }

  @converter_roles [:conversion, :one_to_n, :value, :source, :target, :one_to_n_target]

  @spec describe([map()], Settings.t()) :: Runner.t()
  def describe(entries, settings) do
    %Runner{
      settings: settings,
      rules: Enum.flat_map(entries, &rules/1),
      converters: [
        for(%{callback: %{kind: role} = it} <- entries, role in @converter_roles, do: it)
      ],
      patterns:
        entries
        |> Enum.flat_map(&patterns/1)
        |> Enum.uniq_by(&identity/1)
        |> Enum.flat_map(&supplement/1)
        |> tell_apart()
        |> Enum.concat(llvm(entries))
    }
  end

  @spec declare(map()) :: map()
  def declare(%{kind: :add_rename, put: put} = entry) do
    %{entry | put: for({name, it} <- put, do: {name, if(is_binary(it), do: it, else: :deferred)})}
  end

  def declare(entry), do: Map.delete(entry, :callback)

  defp rules(%{kind: kind} = entry) do
    for {subject, standing} <- List.wrap(@rules[kind]) do
      {subject, Map.get(entry, subject, ""), standing, entry[:callback]}
    end
  end

  defp patterns(%{kind: :add_conversion_pattern} = entry) do
    [{:convert, head(entry, entry[:name] || entry.root), entry.one_to_n, entry.callback}]
  end

  defp patterns(%{kind: :add_rename} = entry) do
    [
      {:rename, head(entry, "#{entry.root} -> #{entry.to}"), entry.to, entry.attributes,
       entry.put}
    ]
  end

  defp patterns(%{kind: :add_structural_conversions, dialects: dialects}) do
    for dialect <- dialects, do: {:structural, @converter, dialect}
  end

  defp patterns(%{kind: :add_declared_conversion, callback: pdl}),
    do: [{:declared, @converter, pdl}]

  defp patterns(%{kind: :add_pattern, callback: pattern}), do: [pattern]
  defp patterns(_entry), do: []

  defp llvm(entries) do
    case for(%{kind: :add_llvm_conversions} = entry <- entries, do: entry.dialects) do
      [] -> []
      lists -> [{:llvm, @converter, Enum.concat(lists)}]
    end
  end

  defp supplement({:structural, _, :cf} = upstream) do
    head = {"1:N cf.switch", "cf.switch", 0, @converter}
    [upstream, {:convert, head, true, Callbacks.new(:pattern, &Switch.convert/3)}]
  end

  defp supplement(other), do: [other]

  defp head(entry, name), do: {name, entry.root, entry.benefit, @converter}

  # Merged plans may each ask for the same structural patterns.
  defp identity({:structural, _, _} = pattern), do: pattern
  defp identity(_other), do: make_ref()

  defp tell_apart(patterns) do
    {named, _counts} =
      Enum.map_reduce(patterns, %{}, fn
        {:convert, {name, _, _, _} = head, one_to_n, callback}, counts ->
          count = Map.get(counts, name, 0) + 1
          head = if count > 1, do: put_elem(head, 0, "#{name} (#{count})"), else: head
          {{:convert, head, one_to_n, callback}, Map.put(counts, name, count)}

        other, counts ->
          {other, counts}
      end)

    named
  end
end
