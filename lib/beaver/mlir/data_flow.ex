defmodule Beaver.MLIR.DataFlow do
  @moduledoc """
  Sparse dataflow analysis on MLIR's solver, with the lattice and transfer functions in Elixir.

  An analysis is a module with this behaviour, or a keyword list of the same functions. It gives
  each value a *fact*, which is any term but `nil`. Facts are compared with `===`, and may hold
  types and attributes, but no IR. The solver carries them through branches, regions and calls, and
  skips code that constants make unreachable.

  The functions run in the calling process, and may read the IR but not change it. Each must depend
  on its arguments alone. See [Analyses](analyses.md).
  """

  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.Analysis.Facts
  alias Beaver.MLIR.DataFlow.Lattice
  alias Zirium.Runtime.{Host, Native}

  @type fact :: term()
  @type analysis :: module() | [{:transfer | :join | :unknown | :widen, function()}]
  @type result :: {:ok, Facts.t(fact())} | {:error, [MLIR.Diagnostic.t()]}

  @doc """
  Derives facts across an op. `:unknown` stands for `c:unknown/1` of each value.

  Forward, it gets a fact for each operand, and gives one for each result. Backward, it gets one for
  each result and gives one for each operand; there `nil` is a result that nothing needs, or an
  operand that this op needs nothing of.
  """
  @callback transfer(MLIR.Operation.t(), [fact() | nil]) :: [fact() | nil] | :unknown

  @doc "The least fact that covers both."
  @callback join(fact(), fact()) :: fact()

  @doc """
  The fact about a value that the solver cannot follow.

  Forward, that is an argument with unknown callers, or an induction variable. Backward, it is a
  value returned to unknown callers, or one that steers a branch or a loop.
  """
  @callback unknown(MLIR.Value.t()) :: fact()

  @doc """
  A fact that covers `grown`, chosen so that it cannot go on growing for ever.

  It is called where paths meet, on a fact that has grown `:widen_after` times and grows again.
  """
  @callback widen(held :: fact(), grown :: fact()) :: fact()

  @optional_callbacks widen: 2

  @doc """
  Carries facts from operands to results, beneath an op that is isolated from above.

  A value in unreachable code has no fact. A function that fails ends the analysis with an error.

  ## Options

    * `:interprocedural` - with `false`, every call goes to `c:transfer/2`, as one of a function
      without a body does (`true`)
    * `:widen_after` - (3)
    * `:max_changes` - it is an error for one value's fact to grow more often (10,000)
    * `:timeout` - for each call of a function, in milliseconds (30,000)
  """
  @spec forward(MLIR.ir(), analysis(), keyword()) :: result()
  def forward(ir, analysis, opts \\ []), do: elem(run(ir, :forward, analysis, opts), 0)

  @doc """
  Carries facts from results to operands. A value that nothing needs has no fact.

  It takes the options of `forward/3`.
  """
  @spec backward(MLIR.ir(), analysis(), keyword()) :: result()
  def backward(ir, analysis, opts \\ []), do: elem(run(ir, :backward, analysis, opts), 0)

  @doc "Like `forward/3`, but gives the facts, or raises what a function did or `ArgumentError`."
  @spec forward!(MLIR.ir(), analysis(), keyword()) :: Facts.t(fact())
  def forward!(ir, analysis, opts \\ []), do: unwrap!(run(ir, :forward, analysis, opts))

  @doc "Like `backward/3`, but gives the facts, or raises what a function did or `ArgumentError`."
  @spec backward!(MLIR.ir(), analysis(), keyword()) :: Facts.t(fact())
  def backward!(ir, analysis, opts \\ []), do: unwrap!(run(ir, :backward, analysis, opts))

  defp unwrap!({{:ok, facts}, _failure}), do: facts

  defp unwrap!({_error, {:exception, kind, reason, stacktrace}}),
    do: :erlang.raise(kind, reason, stacktrace)

  defp unwrap!({{:error, diagnostics}, _failure}),
    do: raise(ArgumentError, MLIR.Diagnostic.format(diagnostics, "the analysis failed"))

  defp run(ir, direction, analysis, opts) do
    defaults = [interprocedural: true, widen_after: 3, max_changes: 10_000, timeout: nil]
    opts = Options.validate!(opts, defaults, "DataFlow")
    timeout = Options.timeout!(opts[:timeout]) || Options.default_timeout()
    widen_after = count!(opts, :widen_after)

    Lattice.with_lattice(analysis, direction, fn lattice ->
      settings = %{
        backward: direction == :backward,
        interprocedural: Options.boolean!(opts, :interprocedural),
        widen_after: if(lattice.widen, do: widen_after),
        max_changes: count!(opts, :max_changes)
      }

      {result, failure} =
        Host.with_caller(&Lattice.answer(lattice, &1, &2), fn host ->
          callbacks =
            List.to_tuple(for key <- Lattice.keys(), do: Host.callback(host, key, timeout))

          Native.dataflow_run(ir, settings, callbacks)
        end)

      {with({:ok, found} <- result, do: {:ok, Facts.new(Lattice.spell(lattice, found))}), failure}
    end)
  end

  defp count!(opts, key) do
    case opts[key] do
      count when count in 0..4_000_000_000 ->
        count

      other ->
        raise ArgumentError,
              "#{inspect(key)} must be a non-negative integer, got: #{inspect(other)}"
    end
  end
end
