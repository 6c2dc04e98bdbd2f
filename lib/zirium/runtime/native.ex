defmodule Zirium.Runtime.Native do
  @moduledoc false
  # Every native function, under the name and with the arguments that it has in Rust.
  #
  # A call's context is that of its first argument that is a handle, or a list that starts with
  # one. A bad handle or argument raises.

  use Zirium.Runtime.Stubs

  alias Beaver.MLIR

  @type ctx :: MLIR.Context.t()
  @type op :: MLIR.Operation.t() | MLIR.Module.t()
  @type operation :: MLIR.Operation.t()
  @type mod :: MLIR.Module.t()
  @type block :: MLIR.Block.t()
  @type region :: MLIR.Region.t()
  @type value :: MLIR.Value.t()
  @type operand :: MLIR.OpOperand.t()
  @type type :: MLIR.Type.t()
  @type attribute :: MLIR.Attribute.t()
  @type location :: MLIR.Location.t()
  @type rewriter :: MLIR.RewriterBase.rewriter()
  @type engine :: MLIR.ExecutionEngine.t()
  @type ir :: op() | block() | region() | value()
  @type interned :: ctx() | type() | attribute() | location()
  @typedoc "A handle that the caller may have packed, on its own way through a list."
  @type packed :: Zirium.Runtime.Packing.t() | struct()
  @type name :: String.t() | atom()
  @type index :: non_neg_integer()
  @type part :: :operands | :results | :regions | :successors
  @type diagnostics :: [MLIR.Diagnostic.t()]
  @type checked(result) :: {:ok, result} | {:error, diagnostics()}
  @type outcome(result) :: {:ok, result} | {:error, Exception.t()}
  @type callback :: Zirium.Runtime.Host.callback()

  @typedoc "A place in the source, with a digest of it by which a context finds its location."
  @type site :: {digest :: index(), file :: String.t(), line :: index()}
  @typedoc "A tagged tuple of the parts of a builtin type, attribute or location."
  @type form :: tuple()
  @typedoc "Text or bytecode with its file's name, or IR."
  @type irdl :: {binary(), String.t()} | op()
  @typedoc "A parsed file."
  @type file :: reference()
  @typedoc "A registry's snapshot."
  @type registry :: binary()
  @typedoc "What a context keeps for a closure: itself, or one of its arenas."
  @type pin :: :context | {:arena, index()}
  @type findings :: [Zirium.Diagnostic.t()]

  # The runtime
  native cell_create(term()) :: reference()
  native cell_read(reference()) :: {index(), term()}
  native cell_swap(reference(), index(), term()) :: boolean()
  native host_create(pos_integer(), pid(), pid() | nil, :nested | :single | :pool) :: reference()
  native host_is_overdue(reference()) :: boolean()
  native pool_census() :: {threads :: index(), tasks :: index()}
  native crash_census() :: index()
  native relay_census() :: index()
  native anchors_pin(ctx(), [reference()]) :: [pin() | nil]
  native anchors_revive(struct(), [pin()]) :: [reference()]
  native handle_identity(term()) :: index()

  # Contexts
  native context_create(boolean(), boolean(), boolean()) :: ctx()
  native context_destroy(ctx()) :: :ok
  native context_of(term()) :: ctx()
  native context_allow_unregistered(ctx(), boolean()) :: :ok
  native context_load_dialect(ctx(), String.t()) :: :ok
  native context_dialects(ctx()) :: [String.t()]
  native context_ops(ctx(), String.t()) :: [String.t()]
  native context_op_traits(ctx(), String.t()) :: {boolean(), boolean()}
  native context_census(ctx()) :: {handles :: index(), arenas :: index()}

  # Modules
  native module_empty(location()) :: mod()
  native module_parse(ctx(), binary(), binary(), boolean()) :: checked({mod(), diagnostics()})
  native module_relocate(op(), part :: binary(), file :: binary(), lines :: index()) :: :ok
  native module_body(op()) :: block()
  native module_from_operation(op()) :: mod()
  native module_destroy(op()) :: :ok
  native ir_verify(op()) :: checked(diagnostics())
  native ir_write_bytecode(op(), index() | nil, boolean()) :: binary() | nil
  native node_print(ir(), map()) :: String.t()

  # Ops
  native op_create(
           location(),
           String.t(),
           operands :: [packed()],
           results :: [packed()] | nil,
           attributes :: [{name(), packed()}],
           [block()],
           [region()]
         ) :: operation()

  native op_build(
           block() | rewriter(),
           location() | site(),
           name(),
           operands :: [packed()],
           results :: [packed()] | nil,
           attributes :: [{name(), packed()}],
           [region()],
           replaced :: op() | term()
         ) ::
           operation() | value() | [value()] | :zirium_replaced

  native op_name(op()) :: String.t()
  native op_location(op()) :: location()
  native op_result(op(), index()) :: value()
  native op_operand(op(), index()) :: value()
  native op_use(op(), index()) :: operand()
  native op_region(op(), index()) :: region()
  native op_successor(op(), index()) :: block()
  native op_count(op(), part()) :: index()
  native op_list(op(), part()) :: [value() | region() | block()]
  native op_attribute(op(), name()) :: attribute() | nil
  native op_attributes(op()) :: [{String.t(), attribute()}]
  native op_block(op()) :: block() | nil
  native op_parent(op()) :: operation() | nil
  native op_next(op()) :: operation() | nil
  native op_previous(op()) :: operation() | nil
  native op_is_terminator(op()) :: boolean()
  native op_set_attribute(op(), {name(), attribute()}) :: :ok
  native op_remove_attribute(op(), name()) :: :ok
  native op_set_location(op(), location()) :: :ok
  native op_set_operand(op(), index(), value()) :: :ok
  native op_set_operands(op(), [value()]) :: :ok
  native op_set_successor(op(), index(), block()) :: :ok
  native op_move(op(), op(), after? :: boolean()) :: :ok
  native op_detach(op()) :: :ok
  native op_erase(op()) :: :ok
  native op_clone(op(), {list(), list()}, boolean(), boolean()) :: {operation(), [ir()], [ir()]}
  native op_used_from_outside(op()) :: [value() | block()]
  native op_descendants(op(), name() | nil) :: [operation()]
  native symbol_lookup(op(), [name()]) :: operation() | nil

  # Blocks and regions
  native block_create_late() :: block()
  native block_create(ctx(), [{type(), location()}]) :: block()
  native block_erase(block()) :: :ok
  native block_argument(block(), index()) :: value()
  native block_arguments(block()) :: [value()]
  native block_argument_count(block()) :: index()
  native block_add_arguments(block(), ctx(), [{type(), location()}]) :: [value()]
  native block_erase_argument(block(), index()) :: :ok
  native block_ops(block()) :: [operation()]
  native block_ends(block()) :: {operation() | nil, operation() | nil}
  native block_region(block()) :: region() | nil
  native block_parent(block()) :: operation() | nil
  native block_terminator(block()) :: operation() | nil
  native block_users(block()) :: [operation()]
  native block_insert(block(), index() | nil, op()) :: :ok
  native block_split(op()) :: block()
  native region_create(ctx()) :: region()
  native region_blocks(region()) :: [block()]
  native region_parent(region()) :: operation() | nil
  native region_insert(region(), index() | nil, block()) :: :ok
  native region_move_blocks(region() | block(), region() | block(), copy? :: boolean()) :: :ok
  native items_count(block() | region() | value()) :: index()

  native items_slice(block() | region() | value(), start :: index(), length :: index()) :: [
           struct()
         ]

  # Values
  native value_type(value()) :: type()
  native value_location(value()) :: location()
  native value_definition(value()) :: {operation() | block(), index()}
  native value_uses(value()) :: [operand()]
  native value_is_used(value()) :: boolean()
  native value_set_type(value(), type()) :: :ok
  native value_replace_uses(value(), value()) :: :ok
  native value_replace_some_uses(value(), value(), except :: [op()], block() | nil) :: :ok
  native use_parts(operand()) :: {operation(), value() | nil}

  # Types, attributes and locations
  native type_parse(ctx(), binary()) :: checked(type())
  native type_build(interned(), form()) :: type()
  native type_form(type()) :: form()
  native type_print(type()) :: String.t()
  native attribute_parse(ctx(), binary()) :: checked(attribute())
  native attribute_build(interned(), form()) :: attribute()
  native attribute_form(attribute()) :: form()
  native attribute_print(attribute()) :: String.t()
  native attribute_integer(type(), integer()) :: attribute()
  native attribute_float(type(), number() | atom()) :: attribute()
  native attribute_of_type(type()) :: attribute()
  native attribute_get_type(attribute()) :: type() | nil
  native attribute_is_resource(attribute()) :: boolean()
  native attribute_cases(attribute()) :: {bits? :: boolean(), [String.t()]} | nil
  native dense_from_bytes(type(), binary()) :: attribute()
  native dense_from_attributes(type(), [attribute()]) :: attribute()
  native dense_bytes(attribute()) :: binary()
  native dense_attributes(attribute()) :: [attribute()]
  native location_at(ctx(), site()) :: location()
  native location_unknown(ctx()) :: location()
  native location_build(interned(), form()) :: location()
  native location_form(location()) :: form()
  native location_print(location()) :: String.t()
  native location_to_attribute(location()) :: attribute()
  native location_from_attribute(attribute()) :: location()
  native location_emit(location(), MLIR.Diagnostic.severity(), String.t()) :: :ok

  # Single parts, and the types of other dialects
  native attribute_size(attribute()) :: index() | nil
  native attribute_at(attribute(), index()) :: tuple() | nil
  native attribute_named(attribute(), binary()) :: attribute() | nil
  native type_opaque(ctx(), String.t(), binary()) :: type()
  native memref_map(type()) :: attribute() | nil
  native memref_strides(type()) :: {[integer() | :dynamic], integer() | :dynamic}
  native llvm_type_form(type()) :: :pointer | {:struct, binary() | nil, [type()]} | nil
  native llvm_struct_named(ctx(), binary()) :: type()
  native llvm_struct_set_body(type(), [type()], packed? :: boolean()) :: boolean()
  native op_is_symbol_table(op()) :: boolean()
  native context_op_inference(ctx(), String.t()) :: {types? :: boolean(), shapes? :: boolean()}

  # Dominance, equivalence and transform sequences
  native dominance_holds(op(), op() | block(), op() | block(), post? :: boolean()) :: boolean()
  native dominance_of_value(op(), value(), op()) :: boolean()
  native dominance_common(op(), block(), block()) :: block() | nil
  native dominance_reaches(op(), block()) :: boolean()
  native op_is_equivalent(op(), op(), map()) :: boolean()
  native op_structural_hash(op(), map()) :: index()
  native sequence_apply(op(), op(), String.t(), map()) :: {atom(), diagnostics()}

  # Dialects
  native irdl_write(ctx(), [tuple()]) :: mod()
  native irdl_problems(ctx(), tuple()) :: checked([String.t() | nil])
  native irdl_load(ctx(), irdl()) :: checked([String.t()])
  native irdl_to_cpp(ctx(), irdl(), skeleton? :: boolean()) :: checked({binary(), diagnostics()})
  native irdl_describe(ctx(), binary(), binary()) :: checked([{String.t(), [map()]}])

  native element_create(ctx(), :type | :attribute, String.t(), String.t(), [type() | attribute()]) ::
           type() | attribute()

  native declared_field(operation() | type() | attribute(), String.t(), String.t() | nil) ::
           term()

  native declared_fields(operation() | type() | attribute()) :: [{String.t(), term()}]
  native declared_operands(ctx(), String.t()) :: {[{String.t(), atom()}], boolean()} | nil
  native declared_attributes(ctx(), String.t()) :: [{String.t(), term()}] | nil
  native format_check(map()) :: [tuple()]
  native format_check_element(String.t(), list(), [tuple()]) :: [tuple()]
  native format_attach(ctx(), map()) :: :ok
  native format_export([map()]) :: String.t()

  # Interfaces
  native dialect_is_equipped(ctx(), String.t()) :: boolean()
  native dialect_equip(ctx(), String.t(), [tuple()]) :: boolean()
  native interface_attach(ctx(), [tuple()]) :: :ok

  native interface_table() :: [
           {atom(),
            [{String.t(), required? :: boolean(), data? :: boolean(), callback? :: boolean()}]}
         ]

  native interface_implemented(ctx(), String.t(), atom()) :: boolean()
  native own_interface_put(ctx(), module(), String.t(), term()) :: :ok
  native own_interface_find(op(), module()) :: term()
  native op_speculatability(op(), index() | nil) :: {atom(), diagnostics()}
  native transform_payload_ops(struct(), value()) :: [operation()]
  native transform_payload_values(struct(), value()) :: [value()]
  native transform_params(struct(), value()) :: [attribute()]

  # Rewriters
  native rewriter_create(ctx()) :: MLIR.RewriterBase.t()
  native rewriter_destroy(rewriter()) :: :ok
  native rewriter_check(rewriter(), ir()) :: :ok
  native rewriter_set_point(rewriter(), {:before | :after | :start | :end, ir()} | nil) :: :ok
  native rewriter_point(rewriter()) :: {block(), operation() | nil} | nil
  native rewriter_insert(rewriter(), op()) :: :ok
  native rewriter_erase_op(rewriter(), op()) :: :ok
  native rewriter_replace_op(rewriter(), op(), [value()] | value() | op()) :: :ok
  native rewriter_modification(rewriter(), op(), :start | :finalize | :cancel) :: :ok
  native rewriter_inline_block(rewriter(), block(), op() | block(), [value()]) :: :ok
  native conversion_replace_op(rewriter(), op(), [[value()]]) :: :ok
  native conversion_convert_type(rewriter(), type()) :: [type()] | nil
  native conversion_convert_value(rewriter(), value()) :: [type()] | nil
  native conversion_convert_region_types(rewriter(), region()) :: :ok

  # Drivers, passes and plugins
  native conversion_run(op(), map(), [tuple()], [[tuple()]], [tuple()]) ::
           {atom(), diagnostics(), failure :: term(), fates :: [tuple()], stats :: [tuple()],
            trials :: [tuple()]}

  native rewrite_greedily(op(), [tuple()], map()) ::
           {boolean(), diagnostics(), trials :: [tuple()]}

  native pipeline_text(ctx(), String.t(), [tuple() | atom()]) :: {:ok | :error, String.t()}

  native pipeline_run(op(), [tuple() | atom()], [{index(), callback()}], map(), term()) ::
           {:ok, {boolean(), diagnostics(), binary(), boolean(), trials :: [tuple()]}}
           | {:error, String.t()}

  native pass_is_registered(String.t()) :: boolean()
  native plugin_load_dialect(ctx(), binary()) :: {:ok | :error, tuple()}
  native plugin_load_pass(binary()) :: {:ok | :error, tuple()}

  # Analyses and utilities
  native dataflow_run(op(), map(), {callback(), callback(), callback()}) ::
           {checked([{value(), pos_integer()}]), failure :: term()}

  native analysis_constants(op(), boolean()) :: [{value(), attribute()}]
  native analysis_integer_ranges(op(), boolean()) :: [{value(), binary()}]
  native analysis_liveness(op(), boolean()) :: [{value(), boolean()}]
  native analysis_live_values(op()) :: [{block(), {[value()], [value()]}}]
  native analysis_call_graph(op()) :: {calls :: [tuple()], [{[operation()], boolean()}]}
  native analysis_slice(ir(), map(), callback() | nil) :: {[operation()], failure :: term()}
  native analysis_topological_order([op()]) :: [operation()] | nil
  native loop_unroll(op(), pos_integer() | nil) :: :ok
  native call_inline(op()) :: :ok

  # Execution
  native engine_create(
           op(),
           index(),
           [String.t()],
           [{String.t(), type()}],
           imports :: [String.t()],
           isolated? :: boolean()
         ) ::
           {:ok, reference()} | {:error, {summary :: String.t(), diagnostics()}}

  native engine_signature(engine(), String.t()) :: {inputs :: list(), results :: list()}

  native engine_call(
           lane :: ctx() | nil,
           callback() | nil,
           engine(),
           String.t(),
           list(),
           timeout :: index() | nil
         ) :: {results :: list(), read_back :: [binary()]}

  native engine_is_isolated(engine()) :: boolean()
  native engine_destroy(engine()) :: :ok
  native module_export(op(), object? :: boolean(), index()) :: binary()

  # Registries
  native registry_named(String.t()) :: outcome(registry())
  native registry_from_configs([binary()]) :: outcome(registry())
  native registry_load(String.t() | nil, [String.t()], map()) :: outcome(registry())
  native registry_merge(registry(), registry()) :: outcome(registry())
  native registry_native([String.t()]) :: outcome(registry())
  native registry_names(registry()) :: [String.t()]

  native registry_entry(registry(), binary()) ::
           {[{:shape | :format, String.t()}], call_target :: String.t() | nil}

  native registry_presets() :: [String.t()]
  native registry_json_schema() :: String.t()

  # Files and documents
  native file_parse(binary(), String.t(), registry(), index(), index() | nil) :: outcome(file())
  native file_operations(file()) :: [tuple()]
  native file_diagnostics(file()) :: findings()
  native file_format(file(), pos_integer()) :: binary()
  native file_edit(file(), [{index(), index(), binary()}]) :: outcome({file(), binary()})
  native document_lower(ctx(), file(), strict? :: boolean()) :: {mod() | nil, findings()}
  native document_verify(mod()) :: {valid? :: boolean(), findings()}
  native document_canonical(mod(), locations? :: boolean()) :: binary()
  native document_custom(mod(), file(), locations? :: boolean()) :: binary()
  native document_preserving(mod(), file(), strict? :: boolean()) :: binary()
  native document_lookup_symbol(op(), String.t()) :: operation() | nil
  native document_unresolved_calls(mod(), file()) :: findings()
  native document_dominates(mod(), op() | value(), op()) :: boolean()
  native document_query(mod(), file(), binary(), as_text? :: boolean()) :: outcome(term())
  native query_check(binary()) :: outcome(structural? :: boolean())
  native file_query(file(), binary()) :: outcome(String.t())
  native file_lexical_errors(file()) :: findings()
end
