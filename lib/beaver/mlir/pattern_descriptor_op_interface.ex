defmodule Beaver.MLIR.PatternDescriptorOpInterface do
  @moduledoc """
  Lets an op inside `transform.apply_patterns` supply rewrite patterns.

  An implementation is a keyword list or map with `:populate_patterns` and, optionally,
  `:populate_patterns_with_state`, or a module with those functions. A callback that raises or
  returns `{:error, reason}` adds no patterns. See `Beaver.MLIR.ExternalInterface` for the rules of
  all callbacks.
  """

  alias Beaver.MLIR
  alias Beaver.MLIR.{ExternalInterface, Operation, RewritePatternSet, TransformOpInterface}
  alias Beaver.MLIR.ExternalInterface.Method
  alias Beaver.MLIR.Rewrite.Lent

  @doc "Adds patterns to the set, which expires when this returns."
  @callback populate_patterns(Operation.t(), RewritePatternSet.t()) :: term()

  @doc "Takes the place of `c:populate_patterns/2` when the transform interpreter is running."
  @callback populate_patterns_with_state(
              Operation.t(),
              RewritePatternSet.t(),
              TransformOpInterface.State.t()
            ) :: term()

  @optional_callbacks populate_patterns_with_state: 3

  @doc "Gives the op this interface in one context."
  @spec attach(
          MLIR.Context.t(),
          String.t(),
          keyword() | map() | module(),
          ExternalInterface.options()
        ) ::
          ExternalInterface.Attachment.t()
  def attach(ctx, op_name, implementation, options \\ []),
    do: ExternalInterface.attach(ctx, op_name, :pattern_descriptor, implementation, options)

  @doc false
  @spec __methods__() :: [Method.t()]
  def __methods__ do
    [
      %Method{name: :populate_patterns, arities: [2], required: true, call: &populate/3},
      %Method{name: :populate_patterns_with_state, arities: [3], call: &populate/3}
    ]
  end

  defp populate(function, arguments, timeout) do
    [op | state] = Tuple.to_list(arguments)
    Lent.collect(MLIR.context(op), timeout, &apply(function, [op, &1 | state]))
  end
end
