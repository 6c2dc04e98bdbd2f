defmodule Beaver.MLIR.ExternalInterface do
  @moduledoc """
  Gives any registered op one of MLIR's interfaces. `docs/interfaces.md` lists them.

  An attachment holds in one context, and replaces what the op had before. Where an interface
  allows it, data takes the place of a function, and is answered natively.

  An attachment's callbacks run in a process of its own, which ends with the context. Their
  arguments expire when they return. A callback that raises, exceeds its `:timeout` (30 seconds by
  default) or re-enters its own attachment is reported as an error at the op, and the interface
  then gives its conservative answer. So it does once the process has died.
  """

  alias Beaver.{MLIR, Options}

  alias Beaver.MLIR.ExternalInterface.{
    Calls,
    Flow,
    Implementation,
    Memory,
    Method,
    Printing,
    Values
  }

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

  @typedoc "The name of an interface, such as `:inlining`."
  @type key :: atom()
  @type options :: [timeout: non_neg_integer()]

  @modules [
    memory_effects: MLIR.MemoryEffects,
    conditionally_speculatable: MLIR.ConditionallySpeculatable,
    transform_op: MLIR.TransformOpInterface,
    pattern_descriptor: MLIR.PatternDescriptorOpInterface
  ]

  @doc """
  Gives the op an interface.

  The implementation is a keyword list or a map of methods, a module that has them, or the function
  or data of the first method alone. An op that has no Slang or IRDL schema names its operands,
  results, regions and successors by index or range.
  """
  @spec attach(MLIR.Context.t(), String.t(), key(), term(), options()) :: Attachment.t()
  def attach(ctx, op_name, key, implementation, options \\ []) do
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

  @doc "Whether the op has the interface in this context, from Elixir or from its C++."
  @spec implemented?(MLIR.Context.t(), String.t(), key()) :: boolean()
  def implemented?(ctx, op_name, key),
    do: Native.interface_implemented(ctx, Options.name!(op_name), key)

  @doc false
  @spec table() :: keyword([Method.t()])
  def table do
    for({key, module} <- @modules, do: {key, module.__methods__()}) ++
      Enum.flat_map([Calls, Flow, Values, Memory, Printing], & &1.interfaces())
  end

  @doc false
  @spec implementation!(key(), term()) :: Implementation.t()
  def implementation!(key, given) do
    case List.keyfind(table(), key, 0) do
      {_key, methods} ->
        Implementation.new!(key, "external interface", methods, given)

      nil ->
        choices = Enum.map_join(table(), ", ", &inspect(elem(&1, 0)))
        raise ArgumentError, "unknown interface #{inspect(key)}; the choices are: #{choices}"
    end
  end
end
