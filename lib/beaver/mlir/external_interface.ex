defmodule Beaver.MLIR.ExternalInterface do
  @moduledoc """
  What the interfaces that Elixir can implement have in common.

  `Beaver.MLIR.MemoryEffects`, `Beaver.MLIR.ConditionallySpeculatable`,
  `Beaver.MLIR.TransformOpInterface` and `Beaver.MLIR.PatternDescriptorOpInterface` each have an
  `attach/4`, which gives any registered op the interface in one context. It replaces what the op
  had before.

  An attachment's callbacks run in a process of its own, which ends with the context. Their
  arguments expire when they return. A callback that raises, exceeds its `:timeout` (30 seconds by
  default) or re-enters its own attachment is reported as an error at the op, and the interface
  then gives its conservative answer. So it does once the process has died.
  """

  alias Beaver.{MLIR, Options}
  alias Zirium.Runtime.{Hook, Host, Native}

  defmodule Attachment do
    @moduledoc "One interface on one op, and the process that runs its callbacks."

    @enforce_keys [:pid, :id, :interface, :operation_name]
    defstruct @enforce_keys

    @type t :: %__MODULE__{
            pid: pid(),
            id: pos_integer(),
            interface: Beaver.MLIR.ExternalInterface.key(),
            operation_name: String.t()
          }
  end

  @type key :: :memory_effects | :conditionally_speculatable | :transform_op | :pattern_descriptor
  @type options :: [timeout: non_neg_integer()]

  @modules %{
    memory_effects: MLIR.MemoryEffects,
    conditionally_speculatable: MLIR.ConditionallySpeculatable,
    transform_op: MLIR.TransformOpInterface,
    pattern_descriptor: MLIR.PatternDescriptorOpInterface
  }

  @doc false
  @spec attach(MLIR.Context.t(), String.t(), key(), term(), options()) :: Attachment.t()
  def attach(ctx, op_name, key, implementation, options) do
    options = Options.validate!(options, [timeout: nil], "attach")
    timeout = Options.timeout!(options[:timeout]) || Options.default_timeout()
    op_name = Options.name!(op_name)
    {host, hook} = Hook.start(hook(key, implementation), timeout)

    try do
      Native.interface_attach(ctx, op_name, hook)
      %Attachment{pid: host.pid, id: host.id, interface: key, operation_name: op_name}
    rescue
      error ->
        Host.stop(host)
        reraise error, __STACKTRACE__
    end
  end

  @doc false
  @spec hook(key(), term()) :: Hook.t()
  def hook(key, implementation),
    do: Hook.new(key, "external interface", Map.fetch!(@modules, key).methods(implementation))

  @doc false
  # The functions of an implementation, in the order of `members`; `nil` for an absent one. The
  # first is required, and may be given alone. Each member is `{key, function name, arities}`.
  @spec members!(term(), [{atom(), atom(), [arity()]}]) :: [function() | nil]
  def members!(implementation, [{required, name, arities} | _] = members) do
    given = given(implementation, members)

    if given[required] == nil do
      raise ArgumentError,
            "the #{inspect(required)} callback is required " <>
              "(#{name}/#{List.first(arities)} in a module), got: #{inspect(implementation)}"
    end

    for {key, _name, arities} <- members,
        do: given[key] && Hook.function!(given[key], key, arities)
  end

  defp given(function, [{required, _, _} | _]) when is_function(function),
    do: [{required, function}]

  defp given(module, members) when is_atom(module) do
    for {key, name, arities} <- members,
        arity <- arities,
        Code.ensure_loaded?(module) and function_exported?(module, name, arity),
        do: {key, Function.capture(module, name, arity)}
  end

  defp given(pairs, members) do
    pairs = if is_map(pairs), do: Map.to_list(pairs), else: pairs
    Options.validate!(pairs, for({key, _, _} <- members, do: {key, nil}), "interface")
  end
end
