defmodule Beaver.MLIR.MemoryEffects do
  @moduledoc """
  Tells MLIR what an op reads, writes, allocates and frees.

  An implementation is a function of the op, or of the op and an effect list, or a module with
  such a `memory_effects` function. It returns `:pure`, a list of `t:spec/0`, that list in
  `{:ok, _}`, or `:ok` after adding to the effect list. When it fails, the op counts as writing to
  unknown memory. See `Beaver.MLIR.ExternalInterface` for the rules of all callbacks.

  Effects that are the same for every op need no callback: give the list itself, with operands and
  results by index.
  """

  alias Beaver.{Deferred, MLIR, Options}
  alias Beaver.MLIR.{Attribute, ExternalInterface, OpOperand, Operation, Value}
  alias Beaver.MLIR.ExternalInterface.Method

  @enforce_keys [:ref]
  defstruct @enforce_keys

  @typedoc "The effect list that a callback of arity two borrows."
  @type t :: %__MODULE__{ref: reference()}

  @type effect :: :allocate | :free | :read | :write
  @type resource :: :default | :automatic_allocation_scope | :transform_mapping | :payload_ir

  @typedoc "What an effect is on. `nil` and `:operation` name no value in particular."
  @type target ::
          nil
          | :operation
          | {:operand, non_neg_integer() | OpOperand.t() | Value.t()}
          | {:result, non_neg_integer() | Value.t()}
          | {:block_argument, Value.t()}
          | {:symbol, Deferred.t(Attribute.t())}
          | OpOperand.t()
          | Value.t()
          | Attribute.t()

  @type option ::
          {:stage, integer()}
          | {:effect_on_full_region, boolean()}
          | {:parameters, Deferred.t(Attribute.t()) | nil}
          | {:resource, resource() | nil}

  @type spec :: effect() | {effect(), target()} | {effect(), target(), [option()]}
  @type answer :: :pure | :ok | [spec()] | {:ok, [spec()]}

  @callback memory_effects(Operation.t()) :: answer()

  @effects [:allocate, :free, :read, :write]
  @options [stage: 0, effect_on_full_region: false, parameters: nil, resource: nil]

  @doc "Gives the op this interface in one context."
  @spec attach(
          MLIR.Context.t(),
          String.t(),
          answer() | function() | module(),
          ExternalInterface.options()
        ) ::
          ExternalInterface.Attachment.t()
  def attach(ctx, op_name, implementation, options \\ []),
    do: ExternalInterface.attach(ctx, op_name, :memory_effects, implementation, options)

  @doc "Declares that a transform op reads these handles, and leaves them valid."
  @spec only_reads_handle(t(), OpOperand.t() | Enumerable.t()) :: :ok
  def only_reads_handle(effects, operands), do: add_handles(effects, [:read], operands)

  @doc "Declares that a transform op uses these handles up."
  @spec consumes_handle(t(), OpOperand.t() | Enumerable.t()) :: :ok
  def consumes_handle(effects, operands), do: add_handles(effects, [:read, :free], operands)

  @doc "Declares that a transform op defines these handles."
  @spec produces_handle(t(), Value.t() | Enumerable.t()) :: :ok
  def produces_handle(effects, results), do: add_handles(effects, [:allocate, :write], results)

  @doc "Declares that a transform op does not change the payload."
  @spec only_reads_payload(t()) :: :ok
  def only_reads_payload(effects), do: add(effects, [:read], [nil], :payload_ir)

  @doc "Declares that a transform op may change the payload."
  @spec modifies_payload(t()) :: :ok
  def modifies_payload(effects), do: add(effects, [:read, :write], [nil], :payload_ir)

  @doc false
  @spec __methods__() :: [Method.t()]
  def __methods__ do
    [
      %Method{
        name: :memory_effects,
        arities: [1, 2],
        required: true,
        call: fn function, {op}, _timeout -> op |> ask(function) |> Enum.map(&encode(&1, op)) end,
        declare: fn effects, site -> effects |> specs() |> Enum.map(&encode(&1, site.ctx)) end
      }
    ]
  end

  defp ask(op, function) when is_function(function, 1), do: specs(function.(op))

  defp ask(op, function) do
    effects = %__MODULE__{ref: make_ref()}
    Process.put(effects, [])

    try do
      returned = specs(function.(op, effects))
      Process.get(effects) ++ returned
    after
      Process.delete(effects)
    end
  end

  defp add_handles(effects, kinds, %kind{} = handle) when kind in [OpOperand, Value],
    do: add_handles(effects, kinds, [handle])

  defp add_handles(effects, kinds, handles), do: add(effects, kinds, handles, :transform_mapping)

  defp add(%__MODULE__{} = effects, kinds, targets, resource) do
    earlier =
      Process.get(effects) ||
        raise MLIR.HandleError, reason: :revoked, expected: __MODULE__, handle: effects

    added = for target <- targets, kind <- kinds, do: {kind, target, resource: resource}
    Process.put(effects, earlier ++ added)
    :ok
  end

  defp specs(none) when none in [:pure, :ok], do: []
  defp specs({:ok, specs}) when is_list(specs) or specs == :pure, do: specs(specs)
  defp specs(specs) when is_list(specs), do: specs
  defp specs(other), do: Method.bad_return!(other, ":pure, :ok or a list of effects")

  defp encode(effect, op) when effect in @effects, do: encode({effect, nil, []}, op)
  defp encode({effect, target}, op), do: encode({effect, target, []}, op)

  defp encode({effect, target, options}, op) when effect in @effects do
    options = Options.validate!(options, @options, "memory effect")
    parameters = Deferred.create(options[:parameters], MLIR.context(op))
    resource = options[:resource] || :default

    {effect, target(target, op), resource, options[:stage], options[:effect_on_full_region],
     parameters}
  end

  defp encode(other, _op), do: Method.bad_return!(other, "effects among #{inspect(@effects)}")

  defp target(none, _op) when none in [nil, :operation], do: nil

  defp target({part, index}, _op) when part in [:operand, :result] and is_integer(index),
    do: {part, index}

  defp target({:symbol, symbol}, op), do: {:symbol, Deferred.create(symbol, MLIR.context(op))}
  defp target(%Attribute{} = symbol, _op), do: {:symbol, symbol}

  defp target(%kind{}, %MLIR.Context{}) when kind in [Operation, OpOperand, Value],
    do: raise(ArgumentError, "a declared effect names its operand or result by index")

  defp target(%Operation{} = given, op), do: own!(given, op, nil)

  defp target({part, %kind{} = handle}, op)
       when part in [:operand, :result, :block_argument] and kind in [OpOperand, Value],
       do: target(handle, op)

  defp target(%OpOperand{} = operand, op),
    do: own!(OpOperand.owner(operand), op, {:operand, OpOperand.index(operand)})

  # By position where it can be: a script that was loaded from a library is not the job's own IR.
  defp target(%Value{} = value, op) do
    Enum.find_value(
      [operand: Operation.operands(op), result: Operation.results(op)],
      {:value, value},
      fn
        {part, values} ->
          if index = Enum.find_index(values, &MLIR.equal?(&1, value)), do: {part, index}
      end
    )
  end

  defp target(other, _op),
    do: Method.bad_return!(other, "an effect on an operand, result, block argument or symbol")

  defp own!(owner, op, target) do
    if MLIR.equal?(owner, op),
      do: target,
      else: raise(ArgumentError, "an effect's target belongs to another op")
  end
end
