defmodule Beaver.MLIR.Bytecode do
  @moduledoc """
  MLIR's binary format. It does not carry dialects: load them before reading.
  """

  alias Beaver.{Deferred, MLIR, Options}
  alias Zirium.Runtime.Native

  @doc """
  Writes `ir`. IR that does not verify raises `ArgumentError`.

    * `:desired_emit_version` - the format's version (the newest)
    * `:checksum` - whether the header has a checksum, which other tools ignore (`true`). Without
      it the bytes are those of `mlir-opt`, and take longer to read
  """
  @spec write(MLIR.ir(), keyword()) :: {:ok, binary()} | {:error, :unsupported_bytecode_version}
  def write(ir, opts \\ []) do
    opts = Options.validate!(opts, [desired_emit_version: nil, checksum: true], "write")
    {version, checksum?} = {opts[:desired_emit_version], Options.boolean!(opts, :checksum)}
    out_of_range? = is_integer(version) and version not in 0..0xFFFFFFFF

    case not out_of_range? and Native.ir_write_bytecode(ir, version, checksum?) do
      bytecode when is_binary(bytecode) -> {:ok, bytecode}
      _refused -> {:error, :unsupported_bytecode_version}
    end
  end

  @doc "Like `write/2`, but raises `ArgumentError`."
  @spec write!(MLIR.ir(), keyword()) :: binary()
  def write!(ir, opts \\ []) do
    case write(ir, opts) do
      {:ok, bytecode} ->
        bytecode

      {:error, :unsupported_bytecode_version} ->
        raise ArgumentError, "unsupported bytecode version: #{opts[:desired_emit_version]}"
    end
  end

  @doc "The same as `Beaver.MLIR.Module.create/2`."
  @spec read(binary(), keyword()) ::
          Deferred.t({:ok, MLIR.Module.t()} | {:error, [MLIR.Diagnostic.t()]})
  defdelegate read(bytecode, opts \\ []), to: MLIR.Module, as: :create

  @doc "The same as `Beaver.MLIR.Module.create!/2`."
  @spec read!(binary(), keyword()) :: MLIR.Module.t()
  defdelegate read!(bytecode, opts \\ []), to: MLIR.Module, as: :create!
end
