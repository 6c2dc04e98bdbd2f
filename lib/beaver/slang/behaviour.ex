defmodule Beaver.Slang.Behaviour do
  @moduledoc false
  # A dialect's Elixir callbacks, and what they may return.

  alias Beaver.{Deferred, MLIR}
  alias Beaver.MLIR.{Attribute, ExternalInterface, Operation, RewritePatternSet, Type, Value}
  alias Beaver.MLIR.Rewrite.Lent
  alias Beaver.Pattern.Native.Descriptor
  alias Beaver.Slang.{Definition, Element, Schema}
  alias Zirium.Runtime.{Hook, Native}

  @typedoc "A hook, with the name of the op, type or attribute that it belongs to."
  @type named_hook :: {String.t(), Hook.t()}

  @doc "Checks the dialect's callbacks and interfaces."
  @spec hooks(Schema.t()) :: [named_hook()]
  def hooks(schema) do
    Definition.blame(schema, fn -> callback_hooks(schema.name, :dialect, schema.callbacks) end) ++
      Enum.flat_map(schema.definitions, &Definition.blame(&1, fn -> own_hooks(&1, schema) end))
  end

  @doc "Starts a process for each hook, unless the dialect has its callbacks already."
  @spec install(MLIR.Context.t(), String.t(), [named_hook()], non_neg_integer()) :: :ok
  def install(ctx, dialect, hooks, timeout) do
    if not Native.dialect_is_equipped(ctx, dialect) do
      started = for {name, hook} <- hooks, do: {name, Hook.start(hook, timeout)}
      natives = for {name, {_host, native}} <- started, do: {name, native}

      # Another process may have loaded the dialect meanwhile.
      if not Native.dialect_equip(ctx, dialect, natives) do
        for {_name, {host, _native}} <- started, do: Zirium.Runtime.Host.stop(host)
      end
    end

    :ok
  end

  defp own_hooks(%Definition{kind: :op} = op, schema) do
    name = "#{schema.name}.#{op.name}"

    callback_hooks(name, :op, op.callbacks) ++
      for {key, implementation} <- op.interfaces,
          do: {name, ExternalInterface.hook(key, implementation)}
  end

  defp own_hooks(element, _schema),
    do: callback_hooks(element.name, element.kind, element.callbacks)

  defp callback_hooks(name, owner, callbacks),
    do: for({key, callback} <- callbacks, do: {name, hook(owner, key, callback)})

  defp hook(owner, :verify, verify) do
    verify = Hook.function!(verify, :verify, [1])
    Hook.new(:"verify_#{owner}", "verify", [&verdict(verify.(&1))])
  end

  defp hook(:op, :fold, fold) do
    fold = Hook.function!(fold, :fold, [2])
    Hook.new(:fold, "fold", [fn {op, constants} -> folded(fold.(op, constants), op) end])
  end

  defp hook(:op, :canonicalize, patterns) do
    patterns = Enum.map(List.wrap(patterns), &pattern/1)

    Hook.new(:canonicalize, "canonicalize", [
      fn {ctx, root}, timeout ->
        Lent.collect(ctx, timeout, fn set ->
          Enum.each(patterns, &add_pattern(set, root, &1, ctx))
        end)
      end
    ])
  end

  defp hook(:dialect, :materialize_constant, materialize) do
    materialize = Hook.function!(materialize, :materialize_constant, [3])

    Hook.new(:materialize_constant, "materialize_constant", [
      fn {value, type, location} -> constant(materialize.(value, type, location)) end
    ])
  end

  defp pattern(%Descriptor{} = descriptor), do: descriptor
  defp pattern({:pdl, emit}), do: {:pdl, Hook.function!(emit, :pdl, [2])}

  defp pattern(rewrite) do
    rewrite = Hook.function!(rewrite, :canonicalize, [2])
    fn _pattern, op, rewriter, state -> {rewritten(rewrite.(op, rewriter)), state} end
  end

  defp add_pattern(set, _root, %Descriptor{} = descriptor, _ctx),
    do: RewritePatternSet.add(set, descriptor)

  defp add_pattern(set, _root, {:pdl, emit}, _ctx), do: RewritePatternSet.add(set, emit)

  defp add_pattern(set, root, rewrite, ctx),
    do: RewritePatternSet.add(set, root, rewrite, ctx: ctx)

  defp rewritten(:ok), do: :ok
  defp rewritten(:no_match), do: :error
  defp rewritten(other), do: Hook.bad_return!(other, ":ok or :no_match")

  defp verdict(valid) when valid in [:ok, true], do: nil
  defp verdict(false), do: "failed its verify callback"
  defp verdict({:error, text}) when is_binary(text), do: text
  defp verdict({:error, reason}), do: inspect(reason)
  defp verdict(other), do: Hook.bad_return!(other, ":ok, {:error, message} or a boolean")

  defp folded(declined, _op) when declined in [nil, :no_match], do: []
  defp folded({:ok, results}, op), do: folded(results, op)
  defp folded(results, op), do: results |> List.wrap() |> Enum.map(&fold_result(&1, op))

  defp fold_result(%kind{} = result, _op) when kind in [Value, Attribute], do: result
  defp fold_result(%Type{} = type, _op), do: Attribute.type(type)

  defp fold_result(deferred, op) do
    if is_function(deferred, 1) or (is_tuple(deferred) and Element.parameter?(deferred)),
      do: fold_result(Deferred.create(deferred, MLIR.context(op)), op),
      else: Hook.bad_return!(deferred, "a value or an attribute for each result, or :no_match")
  end

  # What the callback builds ends with its scope, so the op is described, and built again.
  defp constant(declined) when declined in [nil, :no_match], do: nil
  defp constant({:ok, op}), do: constant(op)
  defp constant(%Beaver.Changeset{} = changeset), do: constant(Operation.create(changeset))

  defp constant(%Operation{} = op) do
    if not (Enum.empty?(Operation.operands(op)) and Enum.empty?(Operation.regions(op))) do
      Hook.bad_return!(op, "an op without operands and regions")
    end

    types = Enum.map(Operation.results(op), &Value.type/1)
    {Operation.name(op), Map.to_list(Operation.attributes(op)), types}
  end

  defp constant(other), do: Hook.bad_return!(other, "a constant-like op, its changeset, or nil")
end
