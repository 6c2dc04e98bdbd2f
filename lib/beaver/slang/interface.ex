defmodule Beaver.Slang.Interface do
  @moduledoc false
  # The interfaces of `Beaver.Slang.definterface/2`. A context keeps their implementations, and
  # they run in the caller's process.

  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.ExternalInterface.{Implementation, Method}
  alias Beaver.Slang.Compiler.Mistake
  alias Zirium.Runtime.{Native, Sealed}

  @doc "The body of an interface's module."
  @spec module_body(Macro.t()) :: Macro.t()
  def module_body(block) do
    quote do
      import Kernel, except: [def: 1, def: 2]
      import unquote(__MODULE__).Def, only: [def: 1, def: 2]
      @slang_methods []
      unquote(block)
      @before_compile unquote(__MODULE__)
    end
  end

  @doc "Notes a method, and says whether it is new."
  @spec declare(Macro.Env.t(), {atom(), arity()}) :: boolean()
  def declare(env, {name, arity}) do
    methods = Module.get_attribute(env.module, :slang_methods)

    if methods[name] not in [nil, arity],
      do: Mistake.raise!(env, "the method #{name} has two arities")

    Module.put_attribute(
      env.module,
      :slang_methods,
      List.keystore(methods, name, 0, {name, arity})
    )

    methods[name] == nil
  end

  defmacro __before_compile__(%{module: module} = env) do
    methods =
      for {name, arity} <- Module.get_attribute(module, :slang_methods),
          do: {name, arity, not Module.defines?(module, {default_name(name), arity})}

    if methods == [],
      do: Mistake.raise!(env, "an interface needs a method, as in: def cycles(op)")

    callbacks =
      for {name, arity, _required?} <- methods do
        types = List.duplicate(quote(do: term()), arity - 1)
        quote do: @callback(unquote(name)(MLIR.Operation.t(), unquote_splicing(types)) :: term())
      end

    quote do
      unquote_splicing(callbacks)
      @optional_callbacks unquote(for {name, arity, false} <- methods, do: {name, arity})

      @doc "Whether the op, or its dialect, implements this interface."
      @spec implemented?(MLIR.Operation.t()) :: boolean()
      Kernel.def(implemented?(op), do: unquote(__MODULE__).find(__MODULE__, op) != nil)

      @doc "Implements this interface for a registered op, or for a whole dialect, in one context."
      @spec attach(MLIR.Context.t(), String.t(), term()) :: :ok
      Kernel.def attach(ctx, op_or_dialect, implementation) do
        implementation = unquote(__MODULE__).implementation!(__MODULE__, implementation)
        unquote(__MODULE__).put(ctx, op_or_dialect, implementation)
      end

      @doc false
      @spec __slang_methods__() :: [{atom(), arity(), required? :: boolean()}]
      Kernel.def(__slang_methods__, do: unquote(Macro.escape(methods)))
    end
  end

  @doc "The methods of an interface, or `nil` for anything else."
  @spec methods(term()) :: [Method.t()] | nil
  def methods(module) do
    if is_atom(module) and Macro.classify_atom(module) == :alias and
         match?({:module, _}, Code.ensure_compiled(module)) and
         function_exported?(module, :__slang_methods__, 0) do
      for {name, arity, required?} <- module.__slang_methods__(),
          do: %Method{
            name: name,
            arities: [arity],
            required: required?,
            declare: fn it, _ -> it end
          }
    end
  end

  @spec implementation!(module(), term()) :: Implementation.t()
  def implementation!(interface, given),
    do: Implementation.new!(interface, inspect(interface), methods(interface), given)

  @spec put(MLIR.Context.t(), String.t(), Implementation.t()) :: :ok
  def put(ctx, owner, %Implementation{interface: interface, answers: answers}) do
    answers = Map.new(answers, fn {method, answer} -> {method.name, answer} end)
    Native.own_interface_put(ctx, interface, Options.name!(owner), Sealed.seal(answers, ctx))
  end

  @spec find(module(), MLIR.Operation.t()) :: map() | nil
  def find(interface, op) do
    if sealed = Native.own_interface_find(op, interface), do: Sealed.open_once(sealed, op)
  end

  @spec call(module(), atom(), [term()]) :: term()
  def call(interface, name, [op | _] = arguments) do
    default = default_name(name)

    case find(interface, op)[name] do
      {:callback, function} ->
        apply(function, arguments)

      {:data, answer} ->
        answer

      nil ->
        if not function_exported?(interface, default, length(arguments)) do
          raise ArgumentError,
                "'#{MLIR.Operation.name(op)}' does not implement #{inspect(interface)}, " <>
                  "and #{name}/#{length(arguments)} has no default"
        end

        apply(interface, default, arguments)
    end
  end

  @spec default_name(atom()) :: atom()
  def default_name(name), do: :"__default_#{name}__"
end
