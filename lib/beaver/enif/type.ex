defmodule Beaver.ENIF.Type do
  @moduledoc "The types of `erl_nif.h`. Each is deferred without `ctx:`."

  alias Beaver.{Deferred, MLIR}

  @doc "An `ErlNifEnv *`, and any other pointer."
  @spec env(Deferred.opts()) :: Deferred.t(MLIR.Type.t())
  def env(opts \\ []), do: MLIR.Dialect.Ptr.type(opts)

  @doc "A term."
  @spec term(Deferred.opts()) :: Deferred.t(MLIR.Type.t())
  def term(opts \\ []), do: MLIR.Type.i64(opts)

  @doc "An `ErlNifPid`."
  @spec pid(Deferred.opts()) :: Deferred.t(MLIR.Type.t())
  def pid(opts \\ []), do: MLIR.Type.i64(opts)

  @doc """
  The public start of an `ErlNifBinary`: its size and its data. The VM writes three more words after
  them, so allocate three of these for one.
  """
  @spec binary(Deferred.opts()) :: Deferred.t(MLIR.Type.t())
  def binary(opts \\ []), do: MLIR.Type.get("!llvm.struct<(i64, ptr)>", opts)
end
