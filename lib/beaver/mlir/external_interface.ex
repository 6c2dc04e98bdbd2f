defmodule Beaver.MLIR.ExternalInterface do
  @moduledoc """
  What the interfaces that Elixir can implement have in common.

  `Beaver.MLIR.MemoryEffects`, `Beaver.MLIR.ConditionallySpeculatable`,
  `Beaver.MLIR.TransformOpInterface` and `Beaver.MLIR.PatternDescriptorOpInterface` each have an
  `attach/4`, which gives any registered op the interface in one context. It replaces what the op
  had before.

  Where an interface allows it, data may take the place of a function, and is answered natively.

  An attachment's callbacks run in a process of its own, which ends with the context. Their
  arguments expire when they return. A callback that raises, exceeds its `:timeout` (30 seconds by
  default) or re-enters its own attachment is reported as an error at the op, and the interface
  then gives its conservative answer. So it does once the process has died.
  """

  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.ExternalInterface.{Implementation, Method}
  alias Zirium.Runtime.{Host, Native}

  defmodule Attachment do
    @moduledoc "One interface on one op, and the process that runs its callbacks, if it has any."

    @enforce_keys [:pid, :id, :interface, :operation_name]
    defstruct @enforce_keys

    @type t :: %__MODULE__{
            pid: pid() | nil,
            id: pos_integer(),
            interface: Beaver.MLIR.ExternalInterface.key(),
            operation_name: String.t()
          }
  end

  @type key :: :memory_effects | :conditionally_speculatable | :transform_op | :pattern_descriptor
  @type options :: [timeout: non_neg_integer()]

  @modules [
    memory_effects: MLIR.MemoryEffects,
    conditionally_speculatable: MLIR.ConditionallySpeculatable,
    transform_op: MLIR.TransformOpInterface,
    pattern_descriptor: MLIR.PatternDescriptorOpInterface
  ]

  @doc false
  @spec attach(MLIR.Context.t(), String.t(), key(), term(), options()) :: Attachment.t()
  def attach(ctx, op_name, key, implementation, options) do
    options = Options.validate!(options, [timeout: nil], "attach")
    timeout = Options.timeout!(options[:timeout]) || Options.default_timeout()
    op_name = Options.name!(op_name)
    owned = [{{:op, op_name}, implementation!(key, implementation)}]
    start = &Host.start(&1, reentrant: false)
    {host, attachments} = Implementation.host(owned, ctx, timeout, start)

    try do
      Native.interface_attach(ctx, attachments)
    rescue
      error ->
        if host, do: Host.stop(host)
        reraise error, __STACKTRACE__
    end

    id = if host, do: host.id, else: System.unique_integer([:positive])
    %Attachment{pid: host && host.pid, id: id, interface: key, operation_name: op_name}
  end

  @doc false
  @spec keys() :: [key()]
  def keys, do: Keyword.keys(@modules)

  @doc false
  @spec methods(key()) :: [Method.t()]
  def methods(key), do: Keyword.fetch!(@modules, key).__methods__()

  @doc false
  @spec implementation!(key(), term()) :: Implementation.t()
  def implementation!(key, given),
    do: Implementation.new!(key, "external interface", methods(key), given)
end
