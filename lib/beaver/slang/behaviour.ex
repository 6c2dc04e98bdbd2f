defmodule Beaver.Slang.Behaviour do
  @moduledoc false
  # A dialect's Elixir callbacks, and what they may return.

  alias Beaver.{Deferred, MLIR}
  alias Beaver.MLIR.{Attribute, ExternalInterface, Type, Value}
  alias Beaver.MLIR.ExternalInterface.{Answer, Implementation, Method, Part}

  alias Beaver.Slang.{
    Canonicalization,
    Definition,
    Directives,
    Element,
    Fields,
    Interface,
    Schema
  }

  alias Zirium.Runtime.{Host, Native}

  @type owned :: {Implementation.owner(), Implementation.t()}

  @doc "The interfaces that Slang's own options implement, each with one method."
  @spec methods() :: keyword(Method.t())
  def methods do
    verify = %Method{name: :verify, arities: [1], required: true, call: &verify/3}

    [
      op_verifier: verify,
      element_verifier: verify,
      aliased: %Method{
        name: :alias,
        arities: [1],
        required: true,
        call: fn name, {instance}, _timeout -> alias_name(name.(instance)) end,
        declare: fn name, _site -> alias_name(name) end
      },
      folder: %Method{name: :fold, arities: [2], required: true, call: &fold/3},
      fold_condition: %Method{name: :fold_when, required: true, declare: &constants_needed/2},
      canonicalizer: %Method{
        name: :canonicalize,
        arities: [2],
        required: true,
        call: fn patterns, {ctx, _name}, timeout -> patterns.(ctx, timeout) end
      },
      materializer: %Method{
        name: :materialize_constant,
        arities: [3],
        required: true,
        call: &materialize/3
      }
    ]
  end

  @doc "Checks the dialect's callbacks and interfaces."
  @spec implementations(Schema.t()) :: [owned()]
  def implementations(%{name: dialect} = schema) do
    formats = Enum.flat_map(schema.definitions, & &1.formats)
    custom? = Enum.any?(formats, &(&1 =~ ~r/\bcustom\s*</))

    directives =
      if custom?, do: [{{:dialect, dialect}, Directives.implementation(schema.module)}], else: []

    directives ++
      Definition.blame(schema, fn -> behaviour({:dialect, dialect}, schema) end) ++
      Enum.flat_map(schema.definitions, &Definition.blame(&1, fn -> own(&1, dialect) end))
  end

  @doc "Gives the dialect these, with one host for all, unless it has its callbacks already."
  @spec install(MLIR.Context.t(), String.t(), [owned()], non_neg_integer()) :: :ok
  def install(ctx, dialect, owned, timeout) do
    if not Native.dialect_is_equipped(ctx, dialect) do
      {users, native} = Enum.split_with(owned, &Interface.methods(elem(&1, 1).interface))
      for {{_kind, owner}, it} <- users, do: Interface.put(ctx, owner, it)
      # Another process may load the dialect meanwhile. A host that nothing keeps ends by itself.
      {_host, attachments} = Implementation.host(native, ctx, timeout, &Host.start_pool/1)
      Native.dialect_equip(ctx, dialect, attachments)
    end

    :ok
  end

  defp own(%Definition{kind: :op} = op, dialect) do
    ending =
      for {:implicit_terminator, name} <- op.traits,
          do: {:implicit_terminator, Definition.op_name(name, dialect)}

    behaviour({:op, "#{dialect}.#{op.name}"}, %{
      op
      | interfaces: Enum.map(op.interfaces, &by_name(&1, op)) ++ ending
    })
  end

  defp own(element, dialect),
    do: callbacks({element.kind, dialect, element.name}, element.callbacks)

  # Only a declaration knows its parts' names, so this form is Slang's own.
  defp by_name({:result_types, infer}, op) when is_function(infer, 1),
    do: {:result_types, Fields.by_name(infer, op)}

  defp by_name({:result_types, [{_, _} | _] = methods}, op) do
    named = &{:infer, elem(by_name({:result_types, &1}, op), 1)}

    {:result_types,
     Enum.map(methods, &with({:infer, infer} when is_function(infer) <- &1, do: named.(infer)))}
  end

  defp by_name(other, _op), do: other

  defp behaviour(owner, %{callbacks: callbacks, interfaces: interfaces}) do
    callbacks(owner, callbacks) ++
      for {key, given} <- interfaces do
        source = if Interface.methods(key), do: Interface, else: ExternalInterface
        {owner, source.implementation!(key, given)}
      end
  end

  defp callbacks(owner, callbacks) do
    for {option, given} <- callbacks, do: {owner, callback(owner, option, given)}
  end

  defp callback({:op, name}, :canonicalize, given) do
    {patterns, followers} = Canonicalization.split(name, given)
    Implementation.follow(implementation(:canonicalizer, :canonicalize, patterns), followers)
  end

  defp callback(owner, option, given),
    do: implementation(interface(option, elem(owner, 0)), option, given)

  defp implementation(interface, option, given),
    do: Implementation.new!(interface, "#{option}", [methods()[interface]], [{option, given}])

  defp interface(:verify, :op), do: :op_verifier
  defp interface(:verify, _element), do: :element_verifier
  defp interface(:alias, _element), do: :aliased
  defp interface(:fold_when, :op), do: :fold_condition
  defp interface(:fold, :op), do: :folder
  defp interface(:materialize_constant, :dialect), do: :materializer

  defp constants_needed(:any_constant, site),
    do: {false, Part.new!(0..-1//1, [:operand], site.op)}

  defp constants_needed(:all_constant, site), do: {true, Part.new!(0..-1//1, [:operand], site.op)}

  defp constants_needed({:constant, operand}, site),
    do: {true, Part.new!(operand, [:operand], site.op)}

  defp constants_needed(other, _site),
    do: Method.bad_data!(other, ":any_constant, :all_constant or {:constant, operand}")

  defp alias_name(name), do: name && Beaver.Options.name!(name)

  defp verify(function, {subject}, _timeout), do: Answer.verdict(function.(subject))
  defp fold(function, {op, constants}, _timeout), do: folded(function.(op, constants), op)

  defp materialize(function, {value, type, location}, _timeout),
    do: Answer.constant(function.(value, type, location))

  defp folded(declined, _op) when declined in [nil, :no_match], do: []
  defp folded({:ok, results}, op), do: folded(results, op)
  defp folded(results, op), do: results |> List.wrap() |> Enum.map(&fold_result(&1, op))

  defp fold_result(%kind{} = result, _op) when kind in [Value, Attribute], do: result
  defp fold_result(%Type{} = type, _op), do: Attribute.type(type)

  defp fold_result(deferred, op) do
    if is_function(deferred, 1) or (is_tuple(deferred) and Element.parameter?(deferred)),
      do: fold_result(Deferred.create(deferred, MLIR.context(op)), op),
      else: Method.bad_return!(deferred, "a value or an attribute for each result, or :no_match")
  end
end
