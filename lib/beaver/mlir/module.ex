defmodule Beaver.MLIR.Module do
  @moduledoc """
  A `builtin.module`. Any function that takes an op takes a module too.

  It is freed when the last handle to it, or to anything in it, is garbage collected.
  """

  use Zirium.Runtime.Handle

  @behaviour Access

  alias Beaver.{Deferred, MLIR, Options}
  alias Beaver.MLIR.{Block, Diagnostic, Location, Operation}
  alias Zirium.Runtime.Native

  @doc """
  Parses and verifies text or bytecode. Ops that are not in a module are wrapped in one.
  The warnings about a source that is accepted are logged.

  ## Options

    * `:ctx` - without it the result is deferred
    * `:file` - the file name in locations (`"-"`)
    * `:verify` - `false` leaves the module unverified
  """
  @spec create(binary(), keyword()) :: Deferred.t({:ok, t()} | {:error, [Diagnostic.t()]})
  def create(source, opts \\ []) do
    opts = Options.validate!(opts, [ctx: nil, file: "-", verify: true], "Module.create")
    verify = Options.boolean!(opts, :verify)

    Deferred.from_opts(opts, fn ctx ->
      with {:ok, {module, warnings}} <- Native.module_parse(ctx, source, opts[:file], verify),
           do: Diagnostic.Sink.pass({:ok, module}, warnings)
    end)
  end

  @doc "Like `create/2`, but needs `:ctx`, and raises `ArgumentError` with the diagnostics."
  @spec create!(binary(), keyword()) :: t()
  def create!(source, opts \\ []) do
    case create(source, opts) do
      {:ok, module} -> module
      {:error, found} -> raise ArgumentError, Diagnostic.format(found, "fail to parse module")
      _deferred -> raise ArgumentError, "Module.create! needs the :ctx option"
    end
  end

  @doc "An empty module at `location`."
  @spec empty(Location.t()) :: t()
  def empty(location), do: Native.module_empty(location)

  @doc "The block that holds the module's ops."
  @spec body(t()) :: Block.t()
  def body(module), do: Native.module_body(module)

  @doc "The module that a `builtin.module` op is."
  @spec from_operation(MLIR.ir()) :: t()
  def from_operation(op), do: Native.module_from_operation(op)

  @doc "Frees the module now. Detached ops that still use its values lose those operands."
  @spec destroy(t()) :: :ok
  def destroy(module), do: Native.module_destroy(module)

  @impl Access
  defdelegate fetch(module, name), to: Operation

  @impl Access
  defdelegate get_and_update(module, name, update), to: Operation

  @impl Access
  defdelegate pop(module, name), to: Operation
end
