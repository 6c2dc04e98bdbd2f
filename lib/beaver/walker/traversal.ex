defmodule Beaver.Walker.Traversal do
  @moduledoc false
  # The depth-first walk behind `Beaver.Walker.prewalk/3` and `postwalk/3`.

  alias Beaver.{MLIR, Walker}
  alias Beaver.MLIR.{Block, Operation, Region}

  @spec traverse(Walker.element(), acc, visit, visit) :: {term(), acc}
        when acc: var, visit: (Walker.element(), acc -> {term(), acc})
  def traverse(root, acc, pre, post) do
    # Checks the root, whereas the walk leaves out stale elements without a word.
    MLIR.key(root)

    case root do
      %MLIR.Module{} ->
        op = Operation.from_module(root)
        {result, acc} = visit(op, acc, pre, post)
        {if(result == op, do: root, else: result), acc}

      _other ->
        visit(root, acc, pre, post)
    end
  end

  defp visit(element, acc, pre, post) do
    {element, acc} = pre.(element, acc)

    acc =
      Enum.reduce(parts(element), acc, fn part, acc ->
        if erased?(part), do: acc, else: elem(visit(part, acc, pre, post), 1)
      end)

    post.(element, acc)
  end

  defp parts(%kind{} = element) when kind in [Operation, MLIR.Module, Region, Block] do
    if erased?(element), do: [], else: live_parts(element)
  end

  defp parts(_leaf), do: []

  defp live_parts(%Region{} = region), do: Walker.to_list(Walker.blocks(region))

  defp live_parts(%Block{} = block) do
    tagged(Walker.arguments(block), :argument) ++ Walker.to_list(Walker.operations(block))
  end

  defp live_parts(op) do
    tagged(Walker.operands(op), :operand) ++
      Walker.to_list(Walker.attributes(op)) ++
      tagged(Walker.results(op), :result) ++
      Walker.to_list(Walker.regions(op)) ++ tagged(Walker.successors(op), :successor)
  end

  defp tagged(walker, tag), do: for(element <- Walker.to_list(walker), do: {tag, element})

  defp erased?({%MLIR.Identifier{}, _attribute}), do: false
  defp erased?({_tag, handle}), do: MLIR.stale?(handle)
  defp erased?(handle), do: MLIR.stale?(handle)
end
