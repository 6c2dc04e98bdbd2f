defmodule Beaver.MLIR.Builtin do
  @moduledoc false
  # What the constructors and accessors of types, attributes and locations share.

  alias Beaver.{Deferred, MLIR, Options}

  @doc "Calls `make` with the `:ctx` option, which is the only one allowed, or gives `make`."
  @spec deferrable(Deferred.opts(), (MLIR.Context.t() -> made)) :: Deferred.t(made) when made: var
  def deferrable([], make), do: make
  def deferrable([ctx: nil], make), do: make
  def deferrable([ctx: ctx], make), do: make.(ctx)

  def deferrable(opts, make) do
    opts |> Options.validate!([ctx: nil], "constructor") |> Deferred.from_opts(make)
  end

  @doc "Calls `make` with the type, at once if that needs no context or `opts` has one."
  @spec with_type(term(), Deferred.opts(), (MLIR.Type.t() -> made)) :: Deferred.t(made)
        when made: var
  def with_type(type, opts, make) when is_function(type, 1) or elem(type, 0) == :parametric do
    deferrable(opts, &make.(Deferred.create(type, &1)))
  end

  def with_type(type, [], make), do: make.(unwrap(type))

  def with_type(type, opts, make) do
    Options.validate!(opts, [ctx: nil], "constructor")
    make.(unwrap(type))
  end

  @doc "Makes what is deferred, and unwraps what a shaped type's constructor gave."
  @spec resolve(term(), MLIR.Context.t()) :: term()
  def resolve(entity, ctx), do: entity |> unwrap() |> Deferred.create(ctx)

  @doc "Makes an attribute of an attribute, a type, a deferred one of either, or text to parse."
  @spec attribute(term(), MLIR.Context.t()) :: MLIR.Attribute.t()
  def attribute(value, ctx), do: Beaver.Changeset.Builder.attribute(unwrap(value), ctx)

  @doc "`Enum.map/2`, with an `ArgumentError` for what is not a list."
  @spec map!(Enumerable.t(), (term() -> item)) :: [item] when item: var
  def map!(items, fun) do
    if is_list(items) or (is_struct(items) and Enumerable.impl_for(items) != nil),
      do: Enum.map(items, fun),
      else: raise(ArgumentError, "expected a list, got: #{inspect(items)}")
  end

  @doc "The item at `index` among the `noun`s of `entity`."
  @spec at!([item], term(), String.t(), struct()) :: item when item: var
  def at!(items, index, noun, entity) do
    if is_integer(index) and index in 0..(length(items) - 1)//1,
      do: Enum.at(items, index),
      else:
        raise(
          ArgumentError,
          "#{entity} has no #{noun} #{inspect(index)}: it has #{length(items)}"
        )
  end

  @doc "Gives `form` if it is of one of these kinds."
  @spec expect!(tuple(), [atom()], String.t(), struct()) :: tuple()
  def expect!(form, kinds, noun, entity) do
    if elem(form, 0) not in kinds do
      raise ArgumentError, "expected #{noun} of kind #{Enum.join(kinds, " or ")}, got: #{entity}"
    end

    form
  end

  defp unwrap({:ok, entity}), do: entity
  defp unwrap({:error, text}) when is_binary(text), do: raise(ArgumentError, text)
  defp unwrap(entity), do: entity
end
