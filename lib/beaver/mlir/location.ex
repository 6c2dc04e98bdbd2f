defmodule Beaver.MLIR.Location do
  @moduledoc """
  Where in some source an op comes from. It lives as long as its context.

  Each constructor is deferred without `ctx:`: see `Beaver.Deferred`.
  """

  use Zirium.Runtime.Handle

  alias Beaver.{Deferred, Options}
  alias Beaver.MLIR.{Attribute, Builtin}
  alias Zirium.Runtime.Native

  @type position :: {line :: non_neg_integer(), column :: non_neg_integer()}
  @type parts ::
          :unknown
          | {:file, name :: String.t(), start :: position(), stop :: position()}
          | {:named, String.t(), child :: t()}
          | {:call_site, callee :: t(), caller :: t()}
          | {:fused, [t()], metadata :: Attribute.t() | nil}
          | :other

  @doc "No particular place."
  @spec unknown(Deferred.opts()) :: Deferred.t(t())
  def unknown(opts \\ []), do: Builtin.deferrable(opts, &Native.location_unknown(&1))

  @doc """
  A place in a file: `:name`, `:line` and `:column` (0).

  With `:end_line` or `:end_column` it is a range.
  """
  @spec file(keyword()) :: Deferred.t(t())
  def file(opts) do
    defaults = [name: nil, line: nil, column: 0, end_line: nil, end_column: nil, ctx: nil]
    opts = Options.validate!(opts, defaults, "file")

    if !(opts[:name] && opts[:line]),
      do: raise(ArgumentError, "a file location needs :name and :line")

    start = {opts[:line], opts[:column]}
    stop = {opts[:end_line] || opts[:line], opts[:end_column] || opts[:column]}
    Deferred.from_opts(opts, &build(&1, {:file, opts[:name], start, stop}))
  end

  @doc "The file and line of `__ENV__` or `__CALLER__`, or of any map that has them."
  @spec from_env(Macro.Env.t() | map(), Deferred.opts()) :: Deferred.t(t())
  def from_env(env, opts \\ [])

  def from_env(%{} = env, opts) do
    name = Options.text!(Map.get(env, :file) || "nofile")
    file([name: name, line: Map.get(env, :line) || 0] ++ opts)
  end

  def from_env(other, _opts),
    do: raise(ArgumentError, "expected a map with :file and :line, got: #{inspect(other)}")

  @doc "A name for a place, such as that of a variable."
  @spec named(String.t(), Deferred.t(t()), Deferred.opts()) :: Deferred.t(t())
  def named(name, child, opts \\ []) do
    Builtin.deferrable(
      opts,
      &build(&1, {:named, Options.name!(name), Deferred.create(child, &1)})
    )
  end

  @doc "A place in a function, and that of the call that led there."
  @spec call_site(Deferred.t(t()), Deferred.t(t()), Deferred.opts()) :: Deferred.t(t())
  def call_site(callee, caller, opts \\ []) do
    Builtin.deferrable(opts, fn ctx ->
      build(ctx, {:call_site, Deferred.create(callee, ctx), Deferred.create(caller, ctx)})
    end)
  end

  @doc "Several places as one, for an op made from several. Takes `metadata:`, an attribute."
  @spec fused([Deferred.t(t())], keyword()) :: Deferred.t(t())
  def fused(locations, opts \\ []) do
    opts = Options.validate!(opts, [ctx: nil, metadata: nil], "fused")

    Deferred.from_opts(opts, fn ctx ->
      metadata = opts[:metadata] && Builtin.attribute(opts[:metadata], ctx)
      build(ctx, {:fused, Builtin.map!(locations, &Deferred.create(&1, ctx)), metadata})
    end)
  end

  @doc "What the location is made of."
  @spec parts(t()) :: parts()
  def parts(location), do: with({kind} <- Native.location_form(location), do: kind)

  @doc "The file, line and column of the first place in a file within the location, or `nil`."
  @spec position(t()) :: {String.t(), non_neg_integer(), non_neg_integer()} | nil
  def position(location) do
    case parts(location) do
      {:file, name, {line, column}, _stop} -> {name, line, column}
      {:named, _name, child} -> position(child)
      {:call_site, callee, caller} -> position(callee) || position(caller)
      {:fused, locations, _metadata} -> Enum.find_value(locations, &position/1)
      _nowhere -> nil
    end
  end

  @doc "The location as an attribute."
  @spec to_attribute(t()) :: Attribute.t()
  def to_attribute(location), do: Native.location_to_attribute(location)

  @doc "The location that an attribute such as `loc(\"a\":1:2)` is."
  @spec from_attribute(Attribute.t()) :: t()
  def from_attribute(attribute), do: Native.location_from_attribute(attribute)

  defp build(ctx, form), do: Native.location_build(ctx, form)
end
