defmodule Beaver.MLIR.TransformOpInterface do
  @moduledoc """
  Lets the transform interpreter run an op.

  An implementation is a keyword list or map with `:apply` and, optionally,
  `:allows_repeated_handle_operands`, which may be a boolean, or a module with the callbacks below.
  A failed callback is a definite failure. See `Beaver.MLIR.ExternalInterface` for the rules of all
  callbacks.

  An op without `Beaver.MLIR.MemoryEffects` is taken to read its operands and change the payload.
  """

  alias Beaver.{Deferred, MLIR}
  alias Beaver.MLIR.{Attribute, ExternalInterface, Operation, Value}
  alias Beaver.MLIR.ExternalInterface.Method
  alias Zirium.Runtime.Native

  defmodule State do
    @moduledoc "What the interpreter's handles stand for. It is valid until the callback returns."
    use Zirium.Runtime.Handle, printable: false
  end

  defmodule Results do
    @moduledoc "Stands for a transform op's results, which its callback sets by returning them."
    use Zirium.Runtime.Handle, printable: false
  end

  @type mapping ::
          {:ops, Enumerable.t()}
          | {:values, Enumerable.t()}
          | {:params, [Deferred.t(Attribute.t())]}

  @typedoc "A result that the mappings leave out stands for nothing."
  @type outcome ::
          :ok
          | {:ok,
             %{(non_neg_integer() | Value.t()) => mapping()}
             | [{non_neg_integer() | Value.t(), mapping()}]}
          | :silenceable_failure
          | :definite_failure
          | {:error, :silenceable | :definite}

  @doc "Transforms the payload. The script itself cannot be changed."
  @callback apply(Operation.t(), MLIR.RewriterBase.t(), Results.t(), State.t()) :: outcome()

  @doc "Whether a handle that the op consumes may list something twice. By default it may not."
  @callback allows_repeated_handle_operands?(Operation.t()) :: boolean()

  @optional_callbacks allows_repeated_handle_operands?: 1

  @doc "Gives the op this interface in one context."
  @spec attach(
          MLIR.Context.t(),
          String.t(),
          keyword() | map() | module(),
          ExternalInterface.options()
        ) ::
          ExternalInterface.Attachment.t()
  def attach(ctx, op_name, implementation, options \\ []),
    do: ExternalInterface.attach(ctx, op_name, :transform_op, implementation, options)

  @doc "The payload ops of a handle, which must be an operand of the op or of the one around it."
  @spec payload_ops(State.t(), Value.t()) :: [Operation.t()]
  def payload_ops(state, handle), do: Native.transform_payload_ops(state, handle)

  @doc "The payload values of a value handle."
  @spec payload_values(State.t(), Value.t()) :: [Value.t()]
  def payload_values(state, handle), do: Native.transform_payload_values(state, handle)

  @doc "The attributes of a parameter."
  @spec params(State.t(), Value.t()) :: [Attribute.t()]
  def params(state, handle), do: Native.transform_params(state, handle)

  @doc "The callback's rewriter, for the functions of `Beaver.MLIR.RewriterBase`."
  @spec rewriter_base(MLIR.RewriterBase.t()) :: MLIR.RewriterBase.t()
  def rewriter_base(%MLIR.RewriterBase{} = rewriter), do: rewriter

  @doc false
  @spec __methods__() :: [Method.t()]
  def __methods__ do
    [
      %Method{
        name: :apply,
        arities: [4],
        required: true,
        call: fn apply, {op, rewriter, results, state}, _timeout ->
          outcome(apply.(op, rewriter, results, state), op)
        end
      },
      %Method{
        name: :allows_repeated_handle_operands,
        function: :allows_repeated_handle_operands?,
        arities: [1],
        declare: fn allows?, _site -> allows? end
      }
    ]
  end

  defp outcome(:ok, _op), do: {:success, []}

  defp outcome(failure, _op) when failure in [:silenceable_failure, {:error, :silenceable}],
    do: {:silenceable, []}

  defp outcome(failure, _op) when failure in [:definite_failure, {:error, :definite}],
    do: {:definite, []}

  defp outcome({:ok, mappings}, op) when is_map(mappings) or is_list(mappings),
    do: {:success, Enum.map(mappings, &mapping(&1, op))}

  defp outcome(other, _op),
    do:
      Method.bad_return!(other, ":ok, {:ok, mappings}, :silenceable_failure or :definite_failure")

  defp mapping({%Value{} = result, mapped}, op) do
    index = Enum.find_index(Operation.results(op), &MLIR.equal?(&1, result))

    mapping(
      {index || raise(ArgumentError, "a mapping's key is not a result of the op"), mapped},
      op
    )
  end

  defp mapping({index, {kind, items}}, op)
       when is_integer(index) and kind in [:ops, :values, :params],
       do: {index, kind, Enum.map(items, &Deferred.create(&1, MLIR.context(op)))}

  defp mapping(other, _op),
    do:
      Method.bad_return!(
        other,
        "a result or its index, mapped to {:ops | :values | :params, list}"
      )
end
