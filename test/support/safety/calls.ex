defmodule Zirium.Safety.Calls do
  @moduledoc false
  # The public calls that the random test makes, each with the kinds of its arguments.

  alias Beaver.{Changeset, MLIR, Walker}
  alias Beaver.MLIR.{Attribute, Block, Context, Location, Operation, Region, RewriterBase}
  alias Beaver.MLIR.{CAPI, DominanceInfo, IRMapping, PostDominanceInfo, ShapedType, SymbolTable}
  alias Beaver.MLIR.{Dialect, FunctionType, IRRewriter, NamedAttribute, Transform, Type, Value}
  alias Zirium.Safety.ScopedCalls

  @doc "Calls that find handles, and change nothing."
  def reading do
    each(Operation, ~w(descendants results operands regions successors attributes)a, [:op]) ++
      each(Operation, ~w(block parent next previous name location terminator?)a, [:op]) ++
      each(Operation, ~w(result operand op_operand region successor)a, [:op, :index]) ++
      each(Block, ~w(first_op last_op terminator region parent predecessors)a, [:block]) ++
      each(Value, ~w(type location definer index used? users)a, [:value]) ++
      each(MLIR.OpOperand, ~w(owner value index operand_number)a, [:use]) ++
      each(MLIR, ~w(to_string context key)a, [:handle]) ++
      each(MLIR, ~w(verify to_string)a, [:ir]) ++
      [
        {Kernel, :inspect, [:handle]},
        {MLIR, :to_string, [:ir, :print_options]},
        {Block, :get_arg!, [:block, :index]},
        {Region, :parent, [:region]},
        {Walker, :blocks, [:region]},
        {Walker, :operations, [:block]},
        {Walker, :arguments, [:block]},
        {Walker, :uses, [:value]},
        {MLIR.Module, :body, [:module]},
        {MLIR.Module, :from_operation, [:op]},
        {MLIR.SymbolTable, :lookup, [:op, :symbol]},
        {MLIR.Bytecode, :write, [:ir]},
        {MLIR.ConditionallySpeculatable, :query, [:op]}
      ]
  end

  @doc "Calls on types, attributes and locations."
  def interning do
    each(Type, ~w(width element_type shape element_count layout inputs members)a, [:type]) ++
      each(Type, ~w(ranked_tensor memref vector)a, [:shape, :type]) ++
      each(Type, ~w(complex unranked_tensor unranked_memref)a, [:type]) ++
      each(Type, ~w(i si ui f)a, [:integer, :in_context]) ++
      each(Attribute, ~w(value items entries type_of splat_value to_buffer)a, [:attribute]) ++
      each(Attribute, ~w(integer float)a, [:type, :number]) ++
      each(Attribute, ~w(dense_elements dense_array)a, [{:list, :number}, :type]) ++
      [
        {Type, :get, [:type_text, :in_context]},
        {Type, :function, [{:list, :type}, {:list, :type}, :in_context]},
        {Type, :tuple, [{:list, :type}, :in_context]},
        {Type, :with_element_type, [:type, :type]},
        {Type, :with_shape, [:type, :shape]},
        {Type, :memref, [:shape, :type, [layout: :attribute, memory_space: :attribute]]},
        {Type, :ranked_tensor, [:shape, :type, [encoding: :attribute]]},
        {Attribute, :get, [:attribute_text, :in_context]},
        {Attribute, :type, [:type]},
        {Attribute, :array, [{:list, :attribute}, :in_context]},
        {Attribute, :strided_layout, [:shape, :integer, :in_context]},
        {Attribute, :permutation_map, [{:list, :index}, :in_context]},
        {Location, :call_site, [:location, :location]},
        {Location, :named, [:symbol, :location]},
        {Location, :fused, [{:list, :location}, :in_context]},
        {Location, :from_attribute, [:attribute]},
        {Location, :parts, [:location]}
      ]
  end

  @doc "Questions about how IR is put together, and the objects that answer them."
  def relating do
    each(DominanceInfo, ~w(dominates? properly_dominates?)a, [:dominance, :op, :op]) ++
      each(DominanceInfo, ~w(dominates? nearest_common_dominator)a, [:dominance, :block, :block]) ++
      each(DominanceInfo, ~w(value_dominates? value_properly_dominates?)a, [
        :dominance,
        :value,
        :op
      ]) ++
      each(IRMapping, ~w(contains? lookup_or_default erase)a, [:mapping, :value]) ++
      each(Operation, ~w(infer_type? infer_shaped? structural_hash)a, [:op]) ++
      each(Context, ~w(infer_type? infer_shaped?)a, [:context, :op_name]) ++
      each(SymbolTable, ~w(insert erase)a, [:table, :op]) ++
      ScopedCalls.relating() ++
      for(
        module <- [SymbolTable, DominanceInfo, PostDominanceInfo, IRRewriter],
        do: {module, :create, [:ir]}
      ) ++
      [
        {DominanceInfo, :reachable_from_entry?, [:dominance, :block]},
        {DominanceInfo, :invalidate, [:dominance]},
        {PostDominanceInfo, :post_dominates?, [:post_dominance, :op, :op]},
        {PostDominanceInfo, :properly_post_dominates?, [:post_dominance, :block, :block]},
        {Operation, :equivalent?,
         [:op, :op, [ignore_locations: :boolean, ignore_properties: :boolean]]},
        {SymbolTable, :lookup, [:table, :symbol]},
        {IRMapping, :map, [:mapping, :value, :value]},
        {IRMapping, :map, [:mapping, :block, :block]},
        {IRMapping, :clone, [:mapping, :op]},
        {IRMapping, :clone, [:mapping, :op, :rewriter]},
        {Value, :replace_uses_with_if, [:value, :value, :choice]},
        {Value, :owner!, [:value]},
        {MLIR, :location, [:handle]},
        {Dialect.Func, :external?, [:op]},
        {PostDominanceInfo, :invalidate, [:post_dominance]},
        {Context, :register_translations, [:context]},
        {CAPI, :beaverIsOpNameTerminator, [:op_name, :context]},
        {CAPI, :mlirSymbolTableLookup, [:table, :symbol]},
        {CAPI, :mlirSymbolTableCreate, [:op]}
      ]
  end

  @doc "Calls on the parts of types and attributes."
  def picking do
    each(ShapedType, ~w(rank static? element_type num_elements)a, [:type]) ++
      each(ShapedType, ~w(dim_size dynamic_dim? static_dim?)a, [:type, :index]) ++
      each(ShapedType, ~w(dynamic_stride_or_offset? static_stride_or_offset?)a, [:extent]) ++
      each(FunctionType, ~w(input result)a, [:type, :index]) ++
      each(FunctionType, ~w(num_inputs num_results)a, [:type]) ++
      each(NamedAttribute, ~w(name attribute)a, [:named_attribute]) ++
      each(MLIR.AffineMap, ~w(dim symbol)a, [:integer, :in_context]) ++
      each(MLIR.StringRef, ~w(create length)a, [:symbol]) ++
      each(Transform, ~w(any_op_type any_value_type any_param_type)a, [:in_context]) ++
      each(Beaver.ENIF.Type, ~w(env term pid binary)a, [:in_context]) ++
      each(Dialect.MemRef, ~w(layout affine_map strides_and_offset memory_space)a, [:type]) ++
      each(Type, ~w(llvm_pointer? llvm_struct?)a, [:type]) ++
      each(Attribute, ~w(fetch pop)a, [:attribute, :key]) ++
      [
        {MLIR.Identifier, :get, [:symbol, :in_context]},
        {MLIR.ODS, :operand_segment_sizes, [{:list, :integer}, :in_context]},
        {Attribute, :dictionary, [{:list, :named_attribute}, :in_context]},
        {Attribute, :affine_map, [:affine_map]},
        {Dialect.Ptr, :generic_space, [:in_context]},
        {Dialect.Ptr, :llvm_address_space, [:integer, :in_context]},
        {Dialect.Ptr, :null, [[ctx: :context, type: :type]]},
        {CAPI, :mlirFunctionTypeGetNumResults, [:type]},
        {CAPI, :mlirFunctionTypeGetResult, [:type, :index]},
        {Type, :integer, [:integer, [ctx: :context, signed: :boolean]]},
        {Type, :opaque, [:dialect, :symbol, :in_context]},
        {Attribute, :unwrap, [:attribute]},
        {Attribute, :symbol_ref, [:symbol, {:list, :attribute}, :in_context]},
        {Attribute, :dense_elements, [:symbol, :in_context]},
        {Kernel, :put_in, [:attribute, {:list, :key}, :number]},
        {Kernel, :put_in, [:attribute, {:list, :key}, :attribute]},
        {Enum, :take, [:attribute, :small]},
        {Enum, :member?, [:attribute, :attribute]},
        {Enum, :into, [{:list, :number}, :attribute]},
        {NamedAttribute, :get, [:symbol, :attribute]},
        {MLIR.AffineMap, :create, [:small, :small, {:list, :integer}, :in_context]},
        {Dialect.Ptr, :type, [[ctx: :context, memory_space: :attribute]]},
        {Dialect.Ptr, :address, [:integer, [ctx: :context, type: :type]]},
        {Transform, :param_type, [:type]},
        {Transform, :operation_type, [:symbol, :in_context]},
        {Beaver.ENIF, :signature, [:context, :symbol]},
        {CAPI, :mlirSymbolRefAttrGetRootReference, [:attribute]},
        {CAPI, :mlirLLVMStructTypeIdentifiedGet, [:context, :symbol]},
        {CAPI, :mlirLLVMStructTypeSetBody, [:type, :small, {:list, :type}, :boolean]},
        {CAPI, :mlirLLVMStructTypeGetIdentifier, [:type]},
        {CAPI, :mlirLLVMStructTypeGetElementType, [:type, :index]}
      ]
  end

  @doc "Calls that make new IR."
  def building do
    parts = [{:list, :value}, {:list, :named}, {:few, :block}, {:few, :region}, :results]

    List.duplicate({__MODULE__, :create, [:context, :op_name | parts]}, 8) ++
      List.duplicate({__MODULE__, :add, [:context, :value, :value]}, 2) ++
      ScopedCalls.building() ++
      [
        {Operation, :clone, [:op]},
        {Operation, :clone, [:op, [regions: :boolean]]},
        {Block, :create, []},
        {Block, :create, [{:list, :type}, :in_context]},
        {Region, :create, [:context]},
        {MLIR.Module, :empty, [:location]},
        {RewriterBase, :create, [:context]}
      ]
  end

  @doc "Calls that change IR in one step, and so change nothing when they refuse."
  def editing do
    each(Operation, ~w(move_before move_after)a, [:op, :op]) ++
      each(Operation, ~w(detach erase)a, [:op]) ++
      [
        {Operation, :set_attribute, [:op, :attribute_name, :attribute]},
        {Operation, :remove_attribute, [:op, :attribute_name]},
        {Operation, :set_location, [:op, :location]},
        {Operation, :set_operand, [:op, :index, :value]},
        {Operation, :set_operands, [:op, {:list, :value}]},
        {Operation, :set_successor, [:op, :index, :block]},
        {Block, :append, [:block, :op]},
        {Block, :insert, [:block, :index, :op]},
        {Block, :add_args!, [:block, {:list, :type}]},
        {Block, :erase_arg, [:block, :index]},
        {Block, :split_before, [:op]},
        {Block, :destroy, [:block]},
        {Region, :append, [:region, :block]},
        {Region, :insert, [:region, :index, :block]},
        {Value, :set_type, [:value, :type]},
        {Value, :replace_all_uses, [:value, :value]}
      ]
  end

  @doc "Calls through a rewriter, which may be a driver's."
  def rewriting do
    calls = [
      set_insertion_point_before: [:op],
      set_insertion_point_after_value: [:value],
      set_insertion_point_to_end: [:block],
      insertion_point: [],
      insert: [:op],
      clone: [:op],
      create_block: [:region, {:list, :type}],
      clone_region_before: [:region, :block],
      inline_region_before: [:region, :block],
      move_block_before: [:block, :block],
      inline_block_before: [:block, :op, {:few, :value}],
      merge_blocks: [:block, :block, {:few, :value}],
      split_block_before: [:op],
      move_op_before: [:op, :op],
      replace_op: [:op, :op],
      replace_op: [:op, {:list, :value}],
      erase_op: [:op],
      erase_block: [:block],
      replace_all_uses_with: [:value, :value],
      replace_all_uses_except: [:value, :value, :op],
      start_op_modification: [:op],
      finalize_op_modification: [:op],
      cancel_op_modification: [:op]
    ]

    for({function, kinds} <- calls, do: {RewriterBase, function, [:rewriter | kinds]}) ++
      [
        {Region, :take_blocks, [:region, :region]},
        {MLIR.ConversionPatternRewriter, :convert_region_types, [:rewriter, :region]}
      ]
  end

  @doc "Calls that run MLIR over IR. Their callbacks make random calls too."
  def driving do
    [
      {__MODULE__, :run_pipeline, [:ir, :pipeline]},
      {__MODULE__, :run_pipeline, [:ir, :pass]},
      {Transform, :apply_named_sequence, [:ir, :schedule]},
      {MLIR.Rewrite, :apply_patterns, [:ir, {:list, :pattern}, :greedy_options]},
      {MLIR.Conversion.Plan, :run, [:plan, :ir]} | converting()
    ]
  end

  def converting do
    [
      {MLIR.Conversion.Plan, :run, [:plan, :module]},
      {MLIR.Conversion.Plan, :analyze, [:plan, :module]}
    ]
  end

  @doc "Calls that are slow, or end much."
  def rare do
    [
      {Context, :destroy, [:context]},
      {Context, :allow_unregistered_dialects, [:context, :boolean]},
      {Context, :load_dialect, [:context, :dialect]},
      {MLIR.IRDL, :load, [:context, :schema]},
      {MLIR.IRDL, :load, [:context, :module]},
      {MLIR.Module, :destroy, [:module]},
      {IRRewriter, :destroy, [:rewriter]},
      {SymbolTable, :destroy, [:table]},
      {DominanceInfo, :destroy, [:dominance]},
      {PostDominanceInfo, :destroy, [:post_dominance]},
      {CAPI, :mlirSymbolTableDestroy, [:table]},
      {IRMapping, :clear, [:mapping]},
      {IRMapping, :destroy, [:mapping]},
      {MLIR, :dump!, [:handle]},
      {Beaver.ENIF, :signatures, [:context]},
      {Beaver.ENIF, :declare_external_functions, [:context, :block]},
      {Beaver.ENIF, :declare_external_functions, [:module]},
      {MLIR.ExecutionEngine, :to_llvm_ir, [:module]},
      {MLIR.ExecutionEngine, :create!, [:module, [lower: :boolean]]}
      | ScopedCalls.rare()
    ]
  end

  def create(ctx, name, operands, attributes, successors, regions, results) do
    %Changeset{name: name, context: ctx}
    |> Changeset.add_argument(operands ++ attributes ++ successors ++ regions)
    |> Changeset.add_result(results)
    |> Operation.create()
  end

  def add(ctx, left, right), do: create(ctx, "arith.addi", [left, right], [], [], [], :infer)

  def run_pipeline(ir, pass), do: ir |> Beaver.Composer.append(pass) |> Beaver.Composer.run()

  defp each(module, functions, kinds), do: for(name <- functions, do: {module, name, kinds})
end
