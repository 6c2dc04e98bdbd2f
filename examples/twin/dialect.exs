defmodule Twin do
  @moduledoc """
  Mirrors sixteen of upstream's ops, under names such as `twin.scf.for`. Upstream's passes treat
  each as they treat its original. Of the originals' folders it has two, and of their patterns none.
  """

  use Beaver.Slang, name: "twin", materialize_constant: &materialize/3
  use Beaver

  alias Beaver.MLIR.{Attribute, Operation, Type, Value}
  alias Beaver.MLIR.Dialect.MemRef

  defconstraint values, do: variadic(any(), mixed: true)
  defconstraint indices, do: variadic(Type.index())
  defconstraint flag, do: optional(Attribute.unit())
  defconstraint dictionaries, do: optional(array_of(base("#builtin.dictionary")))

  ## Functions

  defop func(),
    name: "func.func",
    attributes: [
      function_type: base("!builtin.function"),
      arg_attrs: ^dictionaries,
      res_attrs: ^dictionaries,
      no_inline: ^flag
    ],
    regions: [body: :any],
    traits: [:symbol, :isolated_from_above, :affine_scope, :automatic_allocation_scope],
    interfaces: [function: [type: :function_type], inlining: true]

  defop call(arguments = ^values),
    name: "func.call",
    attributes: [
      callee: base("#builtin.symbol_ref"),
      arg_attrs: ^dictionaries,
      res_attrs: ^dictionaries,
      no_inline: ^flag
    ],
    results: [results: ^values],
    interfaces: [call: [callee: :callee], inlining: [calls: {:unless, :no_inline}]]

  defop return(results = ^values), name: "func.return", traits: [:return_like, :pure]

  ## Branches

  defop br(passed = ^values),
    name: "cf.br",
    successors: [next: {:args, :passed}],
    traits: [:pure],
    interfaces: [branch: []]

  defop cond_br(condition = Type.i1(), if_true = ^values, if_false = ^values),
    name: "cf.cond_br",
    attributes: [branch_weights: optional(base("#builtin.dense_array"))],
    successors: [yes: {:args, :if_true}, no: {:args, :if_false}],
    traits: [:pure],
    interfaces: [branch: [choose: {:if, :condition, :yes, :no}]]

  ## Structured control flow

  defop if_else(condition = Type.i1()),
    name: "scf.if",
    results: [results: ^values],
    regions: [yes: :any, no: :any],
    traits: [:recursively_pure, :single_block, implicit_terminator: :yield],
    interfaces: [region_branch: [entry: [:yes, :no], choose: {:if, :condition, :yes, :no}]]

  defop for_loop(lower = any(), upper = lower, step = lower, inits = ^values),
    name: "scf.for",
    attributes: [unsignedCmp: ^flag],
    results: [results: inits],
    regions: [body: {:region, args: [lower, inits], size: 1}],
    traits: [:recursive_memory_effects, :automatic_allocation_scope, implicit_terminator: :yield],
    interfaces: [
      region_branch: [
        entry: [body: :inits, parent: :inits],
        exits: [body: [:body, :parent]],
        inputs: [body: 1..-1//1]
      ],
      loop: [body: :body, induction: 0, lower: :lower, upper: :upper, step: :step, inits: :inits],
      conditionally_speculatable: &ends_surely/1,
      inlining: true
    ]

  defop while_loop(inits = ^values),
    name: "scf.while",
    results: [results: ^values],
    regions: [test: {:sized, 1}, body: {:sized, 1}],
    traits: [:recursive_memory_effects],
    interfaces: [
      region_branch: [entry: [test: :inits], exits: [test: [:parent, :body], body: :test]],
      loop: [body: [:test, :body]],
      inlining: true
    ]

  defop condition(holds = Type.i1(), passed = ^values),
    name: "scf.condition",
    traits: [:terminator, :pure],
    interfaces: [
      region_branch_terminator: [operands: :passed, choose: {:if, :holds, 1, :parent}]
    ]

  defop yield(passed = ^values), name: "scf.yield", traits: [:return_like, :pure]

  # With any other step, the counter may overflow and never reach its bound.
  defp ends_surely(loop) do
    if known(for_loop_step(loop)) == 1, do: :recursively_speculatable, else: :not_speculatable
  end

  # A constant's number, or else the value itself.
  defp known(value) do
    with {:ok, op} <- Value.owner(value), "arith.constant" <- Operation.name(op) do
      Attribute.value(op[:value])
    else
      _unknown -> value
    end
  end

  ## Memory

  defop alloca(sizes = ^indices, symbols = ^indices),
    name: "memref.alloca",
    attributes: [alignment: optional(integer())],
    results: [slot: base("!builtin.memref")],
    interfaces: [
      memory_effects: [{:allocate, {:result, 0}, resource: :automatic_allocation_scope}],
      promotable_allocation: [slot: :slot],
      inlining: true
    ]

  defop load(from = shaped_of(element = any()), indices = ^indices),
    name: "memref.load",
    attributes: [nontemporal: optional(boolean()), alignment: optional(integer())],
    results: [value: element],
    interfaces: [
      memory_effects: [read: {:operand, 0}],
      promotable_memory: [loads: :from],
      inlining: true
    ]

  defop store(value = any(), to = shaped_of(value), indices = ^indices),
    name: "memref.store",
    attributes: [nontemporal: optional(boolean()), alignment: optional(integer())],
    interfaces: [
      memory_effects: [write: {:operand, 1}],
      promotable_memory: [stores: :to, value: :value],
      inlining: true
    ]

  ## Tensors

  defop insert(value = any(), into = shaped_of(value), indices = ^indices),
    name: "tensor.insert",
    results: [result: into],
    traits: [:pure],
    fold: &fold_insert/2,
    interfaces: [destination_style: [inits: :into], bufferizable: &store_in_place/3]

  defop extract(from = any(), indices = ^indices),
    name: "tensor.extract",
    results: [value: any()],
    traits: [:pure],
    fold: &fold_extract/2,
    interfaces: [result_types: [infer: [element_of: :from]], bufferizable: &load_instead/3]

  defp fold_insert(_op, [value, tensor | _indices]) do
    splat = value && tensor && Attribute.dense_elements?(tensor) && Attribute.splat_value(tensor)

    if splat && not poison?(value) && splat === Attribute.value(value),
      do: tensor,
      else: :no_match
  end

  defp fold_extract(op, [tensor | indices]) do
    with false <- nil in indices,
         {:ok, earlier} <- Value.owner(extract_from(op)),
         true <- Operation.name(earlier) == insert(),
         true <-
           Enum.map(insert_indices(earlier), &known/1) == Enum.map(extract_indices(op), &known/1) do
      insert_value(earlier)
    else
      _not_just_inserted -> element(tensor, indices, Value.type(extract_value(op)))
    end
  end

  defp element(tensor, indices, type) do
    pick = fn index, rows -> index && rows && Enum.at(rows, Attribute.value(index)) end

    number =
      tensor && Attribute.dense_elements?(tensor) &&
        (Attribute.splat_value(tensor) || Enum.reduce(indices, Attribute.value(tensor), pick))

    cond do
      is_integer(number) -> Attribute.integer(type, number)
      is_float(number) -> Attribute.float(type, number)
      true -> :no_match
    end
  end

  defp store_in_place(op, [value, buffer | indices], rewriter) do
    mlir ctx: MLIR.context(op), ip: rewriter do
      MemRef.store(value, buffer, indices, loc: Operation.location(op)) >>> []
    end

    buffer
  end

  defp load_instead(op, [buffer | indices], rewriter) do
    mlir ctx: MLIR.context(op), ip: rewriter do
      MemRef.load(buffer, indices, loc: Operation.location(op)) >>> :infer
    end
  end

  ## Arithmetic

  defop remui(left = any(), right = left),
    name: "arith.remui",
    results: [result: left],
    traits: [:pure, :elementwise],
    fold: &fold_remainder/2,
    interfaces: [int_range: &remainder_range/2]

  defp remainder_range(_op, [%{unsigned: least..most//_}, %{unsigned: low..high//_}]) do
    cond do
      high == 0 -> 0..most
      low == high and div(least, low) == div(most, low) -> rem(least, low)..rem(most, low)
      true -> 0..min(high - 1, most)
    end
  end

  defp fold_remainder(op, constants) do
    type = Value.type(remui_result(op))

    case Enum.map(constants, &unsigned(&1, type)) do
      [_, 1] ->
        Attribute.integer(type, 0)

      [left, right] when left != nil and right not in [nil, 0] ->
        Attribute.integer(type, rem(left, right))

      _ ->
        Enum.find(constants, :no_match, &poison?/1)
    end
  end

  defp poison?(constant),
    do: constant != nil and MLIR.equal?(constant, Attribute.get("#ub.poison"))

  defp unsigned(constant, type) do
    if constant && Attribute.integer?(constant) do
      width = if Type.index?(type), do: 64, else: Type.width(type)
      Integer.mod(Attribute.value(constant), 2 ** width)
    end
  end

  defp materialize(value, type, location) do
    name = if poison?(value), do: "ub.poison", else: "arith.constant"
    %Beaver.Changeset{name: name, location: location, attributes: [value: value], results: [type]}
  end
end
