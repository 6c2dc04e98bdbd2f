defmodule Beaver.MLIR.Context do
  @moduledoc """
  The owner of dialects, types, attributes and IR.

  It is freed when its last handle, or that of anything in it, is garbage collected. Any number of
  processes may use one context: they take turns.
  """

  use Zirium.Runtime.Handle, printable: false

  alias Beaver.Options
  alias Zirium.Runtime.{Kept, Native}

  @doc """
  Makes a context.

  ## Options

    * `:allow_unregistered` - accept ops of dialects that it does not know (`false`)
    * `:all_dialects` - know every upstream dialect, each loaded on first use (`true`)
    * `:threading` - let MLIR verify and run passes on several threads (`true`). Work that can
      call back into Elixir uses one thread regardless
    * `:plugins` - load the plugins that `config` declares (`true`). One that fails raises
      `Beaver.MLIR.Plugin.Error`
  """
  @spec create(keyword()) :: t()
  def create(opts \\ []) do
    defaults = [all_dialects: true, allow_unregistered: false, threading: true]
    opts = Options.drop_flags!(opts, [:async])
    opts = Options.validate!(opts, defaults ++ [plugins: true, thread_pool: nil], "Context")

    if opts[:thread_pool] not in [nil, :application] do
      raise ArgumentError,
            ":thread_pool must be nil or :application, got: #{inspect(opts[:thread_pool])}"
    end

    [all?, unregistered?, threads?] = for {key, _} <- defaults, do: Options.boolean!(opts, key)
    ctx = Native.context_create(all?, unregistered?, threads?)
    if Options.boolean!(opts, :plugins), do: Beaver.MLIR.Plugin.load_configured!(ctx)
    ctx
  end

  @doc "Frees the context and all in it, once the calls before this one have finished."
  @spec destroy(t()) :: :ok
  def destroy(ctx) do
    Native.context_destroy(ctx)
    Kept.note_lost_context()
  rescue
    error in Beaver.MLIR.HandleError ->
      if error.reason == :crashed, do: :ok, else: reraise(error, __STACKTRACE__)
  end

  @doc "Runs `fun` with a new context, and destroys that afterwards."
  @spec with_context(keyword(), (t() -> result)) :: result when result: var
  def with_context(opts \\ [], fun) do
    ctx = create(opts)

    try do
      fun.(ctx)
    after
      if not Beaver.MLIR.stale?(ctx), do: destroy(ctx)
    end
  end

  @doc "Sets whether ops of unknown dialects are accepted."
  @spec allow_unregistered_dialects(t(), boolean()) :: t()
  def allow_unregistered_dialects(ctx, allow \\ true) do
    Native.context_allow_unregistered(ctx, allow)
    ctx
  end

  @doc "The names of the dialects that the context knows, loaded or not, sorted."
  @spec dialects(t()) :: [String.t()]
  def dialects(ctx), do: Native.context_dialects(ctx)

  @doc "Loads a dialect now rather than on first use. An unknown name raises `ArgumentError`."
  @spec load_dialect(t(), String.t()) :: t()
  def load_dialect(ctx, name) do
    Native.context_load_dialect(ctx, Options.name!(name))
    ctx
  end

  @doc "Whether one of the context's dialects defines the op."
  @spec registered?(t(), String.t()) :: boolean()
  def registered?(ctx, op_name), do: ctx |> traits(op_name) |> elem(0)

  @doc "Whether the op ends a block."
  @spec terminator?(t(), String.t()) :: boolean()
  def terminator?(ctx, op_name), do: ctx |> traits(op_name) |> elem(1)

  @doc "Whether an op has an interface in this context, built in or attached."
  @spec implements_interface?(t(), String.t(), Beaver.MLIR.ExternalInterface.key()) :: boolean()
  def implements_interface?(ctx, op_name, interface) do
    Native.interface_implemented(ctx, Options.name!(op_name), interface)
  end

  @doc "Whether the op can work out its result types: it has `InferTypeOpInterface`."
  @spec infer_type?(t(), String.t()) :: boolean()
  def infer_type?(ctx, op_name), do: ctx |> inference(op_name) |> elem(0)

  @doc "Whether the op has `InferShapedTypeOpInterface`."
  @spec infer_shaped?(t(), String.t()) :: boolean()
  def infer_shaped?(ctx, op_name), do: ctx |> inference(op_name) |> elem(1)

  @doc "Gives `ctx`. Whatever translates to LLVM IR readies the context itself."
  @doc beaver: true
  @spec register_translations(t()) :: t()
  def register_translations(ctx) do
    dialects(ctx)
    ctx
  end

  defp inference(ctx, op_name), do: Native.context_op_inference(ctx, Options.name!(op_name))
  defp traits(ctx, op_name), do: Native.context_op_traits(ctx, Options.name!(op_name))
end
