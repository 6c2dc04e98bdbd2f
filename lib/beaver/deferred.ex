defmodule Beaver.Deferred do
  @moduledoc """
  Types, attributes, locations and modules that wait for a context.

  A constructor that is given `ctx:` makes its entity at once. Without it, it gives a function of
  the context, which builders call when they know theirs.
  """

  alias Beaver.MLIR

  @typedoc "An entity, or a function that makes it in a context."
  @type t(entity) :: entity | (MLIR.Context.t() -> entity)

  @type opts :: [ctx: MLIR.Context.t() | nil]

  @doc """
  Makes a deferred entity, or a Slang type or attribute, in `ctx`. Any other term passes through.

  A function's `{:ok, entity}` is unwrapped, and its `{:error, reason}` raises `ArgumentError`.
  """
  @spec create(term(), MLIR.Context.t()) :: term()
  def create(deferred, ctx) when is_function(deferred, 1) do
    case deferred.(ctx) do
      {:ok, entity} -> entity
      {:error, text} when is_binary(text) -> raise ArgumentError, text
      {:error, diagnostics} -> raise ArgumentError, MLIR.Diagnostic.format(diagnostics)
      entity -> create(entity, ctx)
    end
  end

  def create({:parametric, _, _, _} = element, ctx), do: Beaver.Slang.Element.create(element, ctx)
  def create(entity, _ctx), do: entity

  @doc "Calls `make` with the `:ctx` of `opts`, or gives `make` itself when there is none."
  @spec from_opts(keyword(), (MLIR.Context.t() -> entity)) :: t(entity) when entity: var
  def from_opts(opts, make) do
    case opts[:ctx] do
      nil -> make
      ctx -> make.(ctx)
    end
  end
end
