defmodule Beaver.MLIR.RewritePattern do
  @moduledoc """
  A rewrite of one kind of op, written in Elixir, with a state of its own.

  It runs in a process of its set. An exception there is logged, and counts as no match.
  `Beaver.Pattern.Native.defrewrite/3` is the shorter way to write one.

  `use Beaver.MLIR.RewritePattern` makes a module a pattern, and gives it a `c:construct/1` and a
  `c:destruct/1` that do nothing.
  """

  alias Beaver.{MLIR, Options}
  alias Beaver.Pattern.Native.Descriptor

  defstruct [:name, :root, :benefit, :timeout, :init_state, :construct, :destruct] ++
              [:match_and_rewrite]

  @type state :: term()
  @type rewrite :: (t(), MLIR.Operation.t(), MLIR.PatternRewriter.t(), state() -> outcome())
  @type outcome :: {:ok, state()} | {:error, state()}

  @type t :: %__MODULE__{
          name: String.t(),
          root: String.t(),
          benefit: non_neg_integer(),
          timeout: non_neg_integer() | nil,
          init_state: state(),
          construct: (state() -> state()),
          destruct: (state() -> term()),
          match_and_rewrite: rewrite()
        }

  @doc "Makes the first state of `:init_state`, when the pattern joins a set."
  @callback construct(state()) :: state()

  @doc "Gets the last state, before the call that frees the set returns."
  @callback destruct(state()) :: term()

  @doc "Gives `{:ok, state}` after a rewrite, and `{:error, state}` when the op does not match."
  @callback match_and_rewrite(t(), MLIR.Operation.t(), MLIR.PatternRewriter.t(), state()) ::
              outcome()

  @doc false
  defmacro __using__(_opts) do
    quote do
      @behaviour Beaver.MLIR.RewritePattern

      @doc false
      def construct(state), do: state

      @doc false
      def destruct(_state), do: :ok

      defoverridable construct: 1, destruct: 1
    end
  end

  @defaults [name: nil, benefit: 1, timeout: nil, init_state: nil] ++
              [construct: nil, destruct: nil, match_and_rewrite: nil]

  @doc """
  Makes a pattern for ops named `root`.

  `:ctx` and `:match_and_rewrite` are required. The others are `:construct`, `:destruct`,
  `:init_state`, `:benefit` (1), `:timeout` for each call (30 s), and a `:name` for messages.
  """
  @spec create(String.t(), keyword()) :: t()
  def create(root, opts) do
    {ctx, opts} =
      Keyword.pop(Options.validate!(opts, [ctx: nil] ++ @defaults, "RewritePattern"), :ctx)

    MLIR.context(ctx || raise(ArgumentError, "a rewrite pattern needs the :ctx option"))
    new(root, opts)
  end

  @doc false
  # From a function, a module or a descriptor. `opts` override what that says.
  @spec from(String.t(), rewrite() | module() | Descriptor.t(), keyword()) :: t()
  def from(root, source, opts) do
    Options.validate!(opts, @defaults, "pattern")
    new(root, @defaults |> Keyword.merge(fields(source)) |> Keyword.merge(opts))
  end

  defp fields(rewrite) when is_function(rewrite, 4), do: [match_and_rewrite: rewrite]

  defp fields(%Descriptor{} = descriptor) do
    descriptor |> Map.from_struct() |> Map.delete(:root) |> Map.to_list()
  end

  defp fields(module) do
    if not (is_atom(module) and Code.ensure_loaded?(module) and
              function_exported?(module, :match_and_rewrite, 4)) do
      raise ArgumentError,
            "expected a function of arity 4, a descriptor, or a module with " <>
              "match_and_rewrite/4, got: #{inspect(module)}"
    end

    callbacks =
      for {name, arity} <- [construct: 1, destruct: 1, match_and_rewrite: 4],
          function_exported?(module, name, arity),
          do: {name, Function.capture(module, name, arity)}

    [name: inspect(module)] ++ callbacks
  end

  defp new(root, opts) do
    root = Options.name!(root)

    %__MODULE__{
      name: Options.name!(opts[:name] || root),
      root: root,
      benefit: Options.benefit!(opts[:benefit]),
      timeout: Options.timeout!(opts[:timeout]),
      init_state: opts[:init_state],
      construct: function!(:construct, opts[:construct] || (&Function.identity/1), 1),
      destruct: function!(:destruct, opts[:destruct] || (&Function.identity/1), 1),
      match_and_rewrite: function!(:match_and_rewrite, opts[:match_and_rewrite], 4)
    }
  end

  defp function!(_key, fun, arity) when is_function(fun, arity), do: fun

  defp function!(key, other, arity) do
    raise ArgumentError, ":#{key} must be a function of arity #{arity}, got: #{inspect(other)}"
  end
end
