defmodule Zirium.Safety.Neighbour do
  @moduledoc false
  # Shares a VM with Zirium, as another native library would. Use it in a child VM.

  alias Beaver.MLIR

  def build do
    headers = "-I#{:code.root_dir()}/erts-#{:erlang.system_info(:version)}/include"
    Zirium.TestPlugins.build("neighbour", "test/fixtures/neighbour.cpp", [headers])
  end

  def load(library),
    do: :ok = library |> Path.rootname() |> String.to_charlist() |> :erlang.load_nif(0)

  def guard, do: :erlang.nif_error(:not_loaded)
  def touch, do: :erlang.nif_error(:not_loaded)
  def handlers, do: :erlang.nif_error(:not_loaded)
  def own_llvm, do: :erlang.nif_error(:not_loaded)

  @doc "The signals whose handlers change when Zirium is loaded and used."
  def taken_signals(library) do
    load(library)
    before = handlers()
    false = :erlang.module_loaded(Zirium.Runtime.Nif)
    MLIR.Module.create!("func.func private @f()", ctx: MLIR.Context.create())
    for {signal, _handler} <- handlers() -- before, do: signal
  end

  @doc "What the NIF's own copy of an LLVM function gives, once a plugin has used Zirium's."
  def after_plugin(library, plugin) do
    MLIR.Plugin.load_dialect!(MLIR.Context.create(), plugin)
    load(library)
    own_llvm()
  end

  @doc "Takes turns with Zirium at faulting."
  def alternate(library, fault) do
    load(library)
    0 = guard()
    for _ <- 1..3, do: {crash(fault), touch()}
  end

  @doc "Runs `body` in a job on a context, and gives the cause of its crash."
  def crash(body) do
    source = """
    llvm.func @abort()
    llvm.func @malloc(i64) -> !llvm.ptr
    llvm.func @free(!llvm.ptr)
    llvm.func @strlen(!llvm.ptr) -> i64
    llvm.func @start() {
      %null = llvm.mlir.zero : !llvm.ptr
      %size = llvm.mlir.constant(64 : i64) : i64
      #{body}
      llvm.return
    }
    llvm.mlir.global_ctors ctors = [@start], priorities = [0 : i32], data = [#llvm.zero]
    """

    source
    |> MLIR.Module.create!(ctx: MLIR.Context.create())
    |> MLIR.ExecutionEngine.create!(opt_level: 0)
  rescue
    error in MLIR.HandleError -> error.cause
  end
end
