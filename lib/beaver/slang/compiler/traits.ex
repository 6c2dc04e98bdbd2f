defmodule Beaver.Slang.Compiler.Traits do
  @moduledoc false
  # Checks an op's `:traits` against the rest of its declaration.

  alias Beaver.Slang.Compiler.{Declaration, Mistake}

  @plain ~w(
    terminator isolated_from_above no_terminator pure recursively_pure commutative
    same_operands_and_result_type single_block constant_like return_like symbol symbol_table
    graph_region recursive_memory_effects automatic_allocation_scope affine_scope elementwise
    involution idempotent same_operands_and_result_shape same_operands_and_result_element_type
    same_variadic_operand_size same_variadic_result_size
  )a

  @comparing ~w(
    same_operands_and_result_type same_operands_and_result_shape
    same_operands_and_result_element_type
  )a

  @choices Enum.map(@plain, &inspect/1) ++
             ["{:has_parent, ops}", "{:symbol_user, attribute}", "{:implicit_terminator, op}"]

  @spec check!(Declaration.t()) :: :ok
  def check!(%Declaration{traits: traits, env: env} = declaration) when is_list(traits) do
    Enum.each(traits, fn trait ->
      if not known?(trait), do: Mistake.unknown!(env, "trait", inspect(trait), @choices)

      if need = unmet_need(trait, declaration) do
        Mistake.raise!(env, "the trait #{inspect(trait)} needs #{need}")
      end
    end)
  end

  def check!(%Declaration{traits: traits, env: env}),
    do: Mistake.raise!(env, ":traits must be a list, got: #{inspect(traits)}")

  defp known?({:has_parent, [_ | _] = ops}), do: Enum.all?(ops, &op_name?/1)
  defp known?({:has_parent, op}), do: op_name?(op)
  defp known?({:implicit_terminator, op}), do: op_name?(op)
  defp known?({:symbol_user, attribute}), do: is_atom(attribute)
  defp known?(trait), do: trait in @plain

  defp op_name?(op), do: is_atom(op) or (is_binary(op) and op =~ ".")

  defp unmet_need(:constant_like, op) do
    names = Enum.map(op.attributes, &elem(&1, 0))

    cond do
      op.operands != [] or length(op.results) != 1 -> "an op with no operands and one result"
      length(names) > 1 and "value" not in names -> "one of the attributes to be named value"
      op.callbacks[:fold] -> "an op without :fold, as it folds to its attribute"
      true -> nil
    end
  end

  defp unmet_need(trait, op) when trait in [:pure, :recursively_pure] do
    cond do
      trait == :pure and :recursively_pure in op.traits ->
        "an op that is not also :recursively_pure"

      op.interfaces[:memory_effects] || op.interfaces[:conditionally_speculatable] ->
        "an op without :memory_effects and :conditionally_speculatable, as it answers both"

      true ->
        nil
    end
  end

  defp unmet_need(:return_like, op) when op.results != [] or op.successors != [],
    do: "an op with no results and no successors"

  defp unmet_need(:symbol, op) when op.results != [], do: "an op with no results"
  defp unmet_need(:symbol_table, op) when length(op.regions) != 1, do: "an op with one region"
  defp unmet_need(:commutative, op) when op.operands == [], do: "an op with operands"

  defp unmet_need(:recursive_memory_effects, op) do
    if :pure in op.traits, do: "an op that is not also :pure"
  end

  defp unmet_need({:implicit_terminator, _}, op) when op.regions == [], do: "an op with a region"

  defp unmet_need(:involution, op) when length(op.operands) != 1 or length(op.results) != 1,
    do: "an op with one operand and one result"

  defp unmet_need(:idempotent, op)
       when length(op.operands) not in 1..2 or length(op.results) != 1,
       do: "an op with one or two operands and one result"

  defp unmet_need(trait, op) when trait in @comparing and (op.operands == [] or op.results == []),
    do: "an op with operands and results"

  defp unmet_need({:symbol_user, attribute}, op) do
    names = Enum.map(op.attributes, &elem(&1, 0))

    if Atom.to_string(attribute) not in names,
      do: "one of the op's attributes: [#{Enum.join(names, ", ")}]"
  end

  defp unmet_need(_trait, _op), do: nil
end
