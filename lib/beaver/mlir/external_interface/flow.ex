defmodule Beaver.MLIR.ExternalInterface.Flow do
  @moduledoc false
  # Branches between blocks and regions, and loops.

  alias Beaver.MLIR.ExternalInterface.{Method, Part}
  alias Beaver.Options

  @bound [:operand, :attribute]

  @spec interfaces() :: keyword([Method.t()])
  def interfaces do
    [
      branch: [choice(:successor, & &1.op), each(:operands, &forwarding/2)],
      region_branch: [
        %{each(:entry, &entry/2) | required: true},
        each(:exits, &exits/2),
        each(:inputs, &inputs/2),
        choice(:region, & &1.op)
      ],
      # The regions are those of the op around it, which is not known yet.
      region_branch_terminator: [
        Part.method(:operands, [:operand]),
        choice(:region, fn _ -> nil end)
      ],
      loop: [
        %Method{name: :body, required: true, declare: &Part.list!(&1, [:region], &2.op)},
        Part.method(:induction, [:argument]),
        Part.method(:lower, @bound),
        Part.method(:upper, @bound),
        Part.method(:step, @bound),
        Part.method(:inits, [:operand])
      ],
      implicit_terminator: [
        %Method{name: :terminator, required: true, declare: fn op, _ -> Options.name!(op) end}
      ]
    ]
  end

  defp choice(kind, owner) do
    %Method{
      name: :choose,
      arities: [2],
      call: fn choose, {op, constants}, _timeout ->
        with chosen when chosen != nil <- choose.(op, constants),
             do: Part.new!(chosen, [kind], nil)
      end,
      declare: fn
        {:if, operand, then, otherwise}, site ->
          [then, otherwise] = Part.list!([then, otherwise], [kind], owner.(site))
          {Part.new!(operand, [:operand], site.op), then, otherwise}

        other, _site ->
          Method.bad_data!(other, "{:if, operand, then, else} or a function")
      end
    }
  end

  defp each(name, read),
    do: %Method{name: name, declare: &for(entry <- List.wrap(&1), do: read.(entry, &2.op))}

  defp forwarding({successor, {operands, sizes}}, op),
    do: put_elem(forwarding({successor, operands}, op), 2, Part.new!(sizes, [:attribute], op))

  defp forwarding({successor, operands}, op),
    do: {Part.new!(successor, [:successor], op), Part.new!(operands, [:operand], op), nil}

  defp forwarding(other, _op), do: Method.bad_data!(other, "pairs of a successor and operands")

  defp entry({target, operands}, op),
    do: {region(target, op), Part.new!(operands, [:operand], op)}

  defp entry(target, op), do: {region(target, op), nil}

  defp exits({from, targets}, op), do: {region(from, op), Part.list!(targets, [:region], op)}
  defp exits(other, _op), do: Method.bad_data!(other, "pairs of a region and where it leads")

  defp inputs({target, inputs}, op), do: {region(target, op), Part.new!(inputs, [:argument], op)}
  defp inputs(other, _op), do: Method.bad_data!(other, "pairs of a region and a range")

  defp region(given, op), do: Part.new!(given, [:region], op)
end
