defmodule Beaver.MLIR.PassManager.Steps do
  @moduledoc false
  # Flattens the many ways to give a pass into the steps that native code builds a manager from.

  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.Pass
  alias Zirium.Runtime.Native

  @passes Enum.flat_map([:conversions, :transforms], &Pass.Upstream.passes/1)
  @flags for pass <- @passes, do: pass.flag
  @for_functions for pass <- @passes, pass.for_functions?, do: pass.flag

  @typedoc "A pass in Elixir. The id tells it from every other instance of the same code."
  @type instance :: %{
          id: pos_integer(),
          name: String.t(),
          anchor: String.t(),
          code: module() | fun()
        }
  @type t ::
          {:text | :pass | :function_pass | :enter, String.t()} | {:leave} | {:elixir, instance()}

  @doc "The flags of the installed MLIR's passes."
  @spec flags() :: [String.t()]
  def flags, do: @flags

  @spec flatten(term()) :: [t()]
  def flatten(passes) when is_list(passes), do: Enum.flat_map(passes, &flatten/1)

  def flatten(%Pass{flag: flag} = pass) when flag in @for_functions,
    do: [{:function_pass, flag <> pass.options}]

  def flatten(%Pass{} = pass), do: [{:pass, pass.flag <> pass.options}]
  def flatten(text) when is_binary(text), do: [{:text, text}]

  def flatten({anchor, passes}),
    do: [{:enter, Options.name!(anchor)} | flatten(passes)] ++ [{:leave}]

  def flatten({name, anchor, fun}) when is_function(fun, 1) or is_function(fun, 2) do
    elixir(Options.name!(name), anchor, fun)
  end

  def flatten(other) do
    if is_atom(other) and Code.ensure_loaded?(other) and
         function_exported?(other, :__pass_anchor__, 0) do
      elixir(inspect(other), other.__pass_anchor__(), other)
    else
      raise ArgumentError,
            "expected a pass, a module that uses Beaver.MLIR.Pass, pipeline text, " <>
              "{op_name, passes} or {name, op_name, function}, got: #{inspect(other)}"
    end
  end

  @doc "The passes in Elixir, each with whether it runs on ops beneath a root of this name."
  @spec instances([t()], String.t()) :: [{instance(), nested? :: boolean()}]
  def instances(steps, root) do
    {instances, 0} =
      Enum.flat_map_reduce(steps, 0, fn
        {:enter, _anchor}, depth -> {[], depth + 1}
        {:leave}, depth -> {[], depth - 1}
        {:elixir, pass}, depth -> {[{pass, depth > 0 or pass.anchor not in [root, "any"]}], depth}
        _upstream, depth -> {[], depth}
      end)

    instances
  end

  @spec encode([t()]) :: [tuple()]
  def encode(steps) do
    Enum.map(steps, fn
      {:elixir, pass} -> {:callback, pass.id, pass.name, pass.anchor}
      step -> step
    end)
  end

  @doc "The pipeline's text for a root of this name. Raises if a step is wrong."
  @spec text!([t()], MLIR.Context.t(), String.t()) :: String.t()
  def text!(steps, ctx, root), do: built!(Native.pipeline_text(ctx, root, encode(steps)))

  @doc "Unwraps the answer of a native that had to build the pipeline."
  @spec built!({:ok, result} | {:error, String.t()}) :: result when result: var
  def built!({:ok, result}), do: result
  def built!({:error, "Unexpected failure parsing" <> _ = text}), do: raise(text <> hint(text))
  def built!({:error, text}), do: raise(ArgumentError, text)

  defp hint(text) do
    with [_, name] <- Regex.run(~r/'([^']{1,100})' does not refer to a registered pass/, text),
         nearest = Enum.max_by(@flags, &String.jaro_distance(&1, name)),
         true <- String.jaro_distance(nearest, name) > 0.8 do
      "\nDid you mean \"#{nearest}\"?"
    else
      _no_hint -> ""
    end
  end

  defp elixir(name, anchor, code) do
    id = System.unique_integer([:positive])
    [{:elixir, %{id: id, name: name, anchor: Options.name!(anchor), code: code}}]
  end
end
