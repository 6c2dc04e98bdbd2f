defmodule Beaver.Slang.Element do
  @moduledoc """
  A Slang type or attribute that is not yet in a context.

  The function that `deftype` or `defattr` generates returns an element. It is accepted wherever a
  deferred type or attribute is, and `Beaver.Deferred.create/2` turns it into a handle.
  """

  alias Beaver.MLIR.{Attribute, Context, Type}
  alias Beaver.Slang.{Definition, Notation}
  alias Zirium.Runtime.Native

  @typedoc "An element. What follows its tag is private."
  @type t ::
          {:parametric, {:type | :attribute, String.t(), String.t(), module() | nil}, list(),
           keyword()}

  @typedoc """
  The value of a parameter. An integer, float, boolean or string stands for an `i64`, `f64`, `i1`
  or string attribute, and a list for an array attribute, unless the parameter is plain and has
  another type. An atom is the case of an enum, and `nil` leaves an optional parameter out.
  """
  @type parameter ::
          t()
          | Type.t()
          | Attribute.t()
          | (Context.t() -> term())
          | number()
          | atom()
          | String.t()
          | [parameter()]

  @doc """
  Creates the type or attribute in a context that has loaded its dialect.

  Raises `ArgumentError` if a parameter breaks its constraint.
  """
  @spec create(t(), Context.t()) :: Type.t() | Attribute.t()
  def create({:parametric, {kind, dialect, name, _module} = identity, parameters, _options}, ctx) do
    parameters = Enum.map(Notation.parameters(identity, parameters), &resolve(&1, ctx))
    Native.element_create(ctx, kind, dialect, name, parameters)
  end

  @doc false
  # `:ctx` is accepted as on other types, although an element is created only where it is used.
  @spec new(Definition.identity(), list(), keyword()) :: t()
  def new(definition, parameters, options) do
    Keyword.validate!(options, [:ctx])
    # The options may stand where an optional parameter would.
    {:parametric, definition, Enum.map(parameters, &if(match?([ctx: _], &1), do: nil, else: &1)),
     []}
  end

  @doc false
  @spec parameter?(term()) :: boolean()
  def parameter?({:parametric, identity, parameters, _}),
    do: parameter?(Notation.parameters(identity, parameters))

  def parameter?(list) when is_list(list), do: Enum.all?(list, &parameter?/1)

  def parameter?(value) do
    is_struct(value, Type) or is_struct(value, Attribute) or is_function(value, 1) or
      is_number(value) or is_boolean(value) or is_binary(value)
  end

  @doc false
  @spec resolve(parameter(), Context.t()) :: Type.t() | Attribute.t()
  def resolve(value, ctx) do
    case value |> literal(ctx) |> Beaver.Deferred.create(ctx) do
      %kind{} = resolved when kind in [Type, Attribute] -> resolved
      other -> raise ArgumentError, "expected a type or an attribute, got: #{inspect(other)}"
    end
  end

  defp literal(value, _ctx) when is_boolean(value), do: Attribute.get(to_string(value))
  defp literal(value, _ctx) when is_integer(value), do: Attribute.integer(Type.i64(), value)
  defp literal(value, _ctx) when is_float(value), do: Attribute.float(Type.f64(), value)
  defp literal(value, _ctx) when is_binary(value), do: Attribute.string(value)

  defp literal(values, ctx) when is_list(values) do
    values
    |> Enum.map(&with(%Type{} = type <- resolve(&1, ctx), do: Attribute.type(type)))
    |> Attribute.array()
  end

  defp literal(value, _ctx), do: value
end
