defmodule Beaver.MLIR.PassManager.Steps do
  @moduledoc false
  # Flattens the many ways to give a pass into the steps that native code builds a manager from.

  alias Beaver.{MLIR, Options}
  alias Beaver.MLIR.Conversion.Plan
  alias Beaver.MLIR.Pass
  alias Beaver.MLIR.Pass.Named
  alias Zirium.Runtime.Native

  @passes Enum.flat_map([:conversions, :transforms], &Pass.Upstream.passes/1)
  @flags for pass <- @passes, do: pass.flag
  @for_functions for pass <- @passes, pass.for_functions?, do: pass.flag

  @typedoc """
  A pass in Elixir. The id tells it from every other instance of the same code. A driver is a plan
  or some patterns, and `options` are as they follow the name in text.
  """
  @type instance :: %{
          id: pos_integer(),
          name: String.t(),
          options: String.t(),
          anchor: String.t(),
          state: map() | nil,
          code: module() | fun() | {:driver, Plan.t() | MLIR.Rewrite.patterns()}
        }
  @type t ::
          {:text | :pass | :function_pass | :enter, String.t()}
          | {:leave}
          | {:elixir, instance()}
          | {:wrapped, String.t(), [t()]}

  @doc "The flags of the installed MLIR's passes."
  @spec flags() :: [String.t()]
  def flags, do: @flags

  @doc "Maps each run of neighbouring patterns, which make one pass, and each other item."
  @spec flat_map(list(), (list() -> [step]), (term() -> [step])) :: [step] when step: var
  def flat_map(items, of_patterns, of_other) do
    items
    |> Enum.chunk_by(&pattern?/1)
    |> Enum.flat_map(fn [first | _] = run ->
      if pattern?(first), do: of_patterns.(run), else: Enum.flat_map(run, of_other)
    end)
  end

  @doc "Whether this is a rewrite pattern."
  @spec pattern?(term()) :: boolean()
  def pattern?(%kind{}), do: kind in [MLIR.RewritePattern, Beaver.Pattern.Native.Descriptor]

  def pattern?({_root, rewrite}) when is_atom(rewrite),
    do:
      rewrite != nil and Code.ensure_loaded?(rewrite) and
        function_exported?(rewrite, :match_and_rewrite, 4)

  def pattern?({_root, rewrite}), do: is_function(rewrite, 4)
  def pattern?(other), do: is_function(other, 2)

  @spec new(term()) :: [t()]
  def new(passes), do: passes |> Named.resolve(Named.known!([])) |> flatten()

  @doc "Text that is wrapped in the root's name means the root, as it does for `mlir-opt`."
  @spec for_root([t()], String.t()) :: [t()]
  def for_root(steps, root) do
    {steps, 0} =
      Enum.flat_map_reduce(steps, 0, fn
        {:wrapped, ^root, inside}, 0 -> {for_root(inside, ""), 0}
        {:wrapped, anchor, inside}, depth -> {nest(anchor, for_root(inside, "")), depth}
        {:enter, _anchor} = step, depth -> {[step], depth + 1}
        {:leave} = step, depth -> {[step], depth - 1}
        step, depth -> {[step], depth}
      end)

    steps
  end

  defp flatten(passes) when is_list(passes),
    do: flat_map(passes, &driver("apply-patterns", &1), &flatten/1)

  defp flatten(%Pass{flag: flag} = pass) when flag in @for_functions,
    do: [{:function_pass, flag <> pass.options}]

  defp flatten(%Pass{} = pass), do: [{:pass, pass.flag <> pass.options}]
  defp flatten(%Plan{} = plan), do: driver("apply-plan", plan)
  defp flatten(%MLIR.FrozenRewritePatternSet{} = set), do: driver("apply-patterns", set)
  defp flatten(text) when is_binary(text), do: [{:text, text}]

  defp flatten({:wrapped, anchor, passes}) when is_list(passes),
    do: [{:wrapped, anchor, flatten(passes)}]

  defp flatten({name, anchor, fun}) when is_function(fun, 1) or is_function(fun, 2),
    do: elixir(Options.name!(name), anchor, fun)

  defp flatten({first, second}) do
    case Named.declaration(first) do
      nil ->
        nest(Options.name!(first), flatten([second]))

      %{options: options} ->
        text = Pass.new("pass", Pass.Options.changed(options || [], second)).options
        elixir(Named.name(first), first.__pass_anchor__(), first, %{options: text, state: second})
    end
  end

  defp flatten(other) do
    pattern?(other) ||
      raise ArgumentError,
            "expected a pass, a module that uses Beaver.MLIR.Pass, pipeline text, a plan, " <>
              "patterns, {op_name, passes} or {name, op_name, function}, got: #{inspect(other)}"

    flatten([other])
  end

  defp nest(anchor, steps), do: [{:enter, anchor} | steps] ++ [{:leave}]
  defp driver(name, what), do: elixir(name, "any", {:driver, what})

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
      {:elixir, pass} -> {:callback, pass.id, pass.name, pass.options, pass.anchor}
      step -> step
    end)
  end

  @doc "The pipeline's text for a root of this name. Raises if a step is wrong."
  @spec text!([t()], MLIR.Context.t(), String.t()) :: String.t()
  def text!(steps, ctx, root),
    do: built!(Native.pipeline_text(ctx, root, encode(for_root(steps, root))))

  @doc "Unwraps the answer of a native that had to build the pipeline."
  @spec built!({:ok, result} | {:error, String.t()}) :: result when result: var
  def built!({:ok, result}), do: result
  def built!({:error, "Unexpected failure parsing" <> _ = text}), do: raise(text <> hint(text))
  def built!({:error, text}), do: raise(ArgumentError, text)

  defp hint(text) do
    with [_, name] <- Regex.run(~r/'([^']{1,100})' does not refer to a registered pass/, text),
         flags = Map.keys(Named.known!([])) ++ @flags,
         nearest = Enum.max_by(flags, &String.jaro_distance(&1, name)),
         true <- String.jaro_distance(nearest, name) > 0.8 do
      "\nDid you mean \"#{nearest}\"?"
    else
      _no_hint -> ""
    end
  end

  defp elixir(name, anchor, code, settings \\ %{options: "", state: nil}) do
    id = System.unique_integer([:positive])

    [
      {:elixir,
       Map.merge(settings, %{id: id, name: name, anchor: Options.name!(anchor), code: code})}
    ]
  end
end
