defmodule Beaver.MLIR.ConditionallySpeculatable do
  @moduledoc """
  Tells MLIR whether an op may run where the program would not have run it, as when it is hoisted
  out of a loop.

  An implementation is the answer itself, a function of the op, or a module with
  `c:speculatability/1`. When it fails, the op is not speculatable. See
  `Beaver.MLIR.ExternalInterface` for the rules of all callbacks.
  """

  require Logger

  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.ExternalInterface
  alias Beaver.MLIR.ExternalInterface.Method
  alias Zirium.Runtime.Native

  @typedoc "`:recursively_speculatable` leaves the decision to the ops inside."
  @type t :: :not_speculatable | :speculatable | :recursively_speculatable

  @callback speculatability(MLIR.Operation.t()) :: t() | {:ok, t()}

  @answers [:not_speculatable, :speculatable, :recursively_speculatable]

  @doc "Gives the op this interface in one context."
  @spec attach(
          MLIR.Context.t(),
          String.t(),
          t() | function() | module(),
          ExternalInterface.options()
        ) ::
          ExternalInterface.Attachment.t()
  def attach(ctx, op_name, implementation, options \\ []),
    do:
      ExternalInterface.attach(ctx, op_name, :conditionally_speculatable, implementation, options)

  @doc """
  Asks an op, which must verify. One without the interface is not speculatable.

  `:timeout` shortens the wait for a callback. A callback's failure is logged.
  """
  @spec query(MLIR.Operation.t(), ExternalInterface.options()) :: t()
  def query(op, options \\ []) do
    options = Options.validate!(options, [timeout: nil], "query")

    {answer, failures} = Native.op_speculatability(op, Options.timeout!(options[:timeout]))

    if failures != [],
      do: Logger.error(MLIR.Diagnostic.format(failures, "speculatability is unknown"))

    answer
  end

  @doc false
  @spec __methods__() :: [Method.t()]
  def __methods__ do
    [
      %Method{
        name: :speculatability,
        arities: [1],
        required: true,
        call: fn function, {op}, _timeout -> answer(function.(op)) end,
        declare: fn answer, _site -> answer end
      }
    ]
  end

  defp answer(answer) when answer in @answers, do: answer
  defp answer({:ok, answer}) when answer in @answers, do: answer
  defp answer(other), do: Method.bad_return!(other, "one of #{inspect(@answers)}")
end
