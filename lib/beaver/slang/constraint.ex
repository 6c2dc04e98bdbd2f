defmodule Beaver.Slang.Constraint do
  @moduledoc """
  The constraints of `Beaver.Slang`, as plain data.

  Declarations call these functions without a prefix. Import this module to call them from a
  helper function as well.

  Wherever a constraint is expected, a type or an attribute stands for `is/1`, and a call to a
  declared type or attribute constrains each of its parameters.
  """

  alias Beaver.Slang.Element

  @enforce_keys [:kind]
  defstruct [:kind, :argument, :binding]

  @typedoc "A constraint. Its fields are private."
  @type t :: %__MODULE__{kind: atom(), argument: term(), binding: {atom(), reference()} | nil}

  @typedoc "A constraint, or anything that stands for one."
  @type like :: t() | Element.parameter()

  @typedoc "A constraint together with how many entries it covers."
  @type counted :: {:single | :optional | :variadic | :mixed, like()} | {:default, like(), term()}

  @doc "Accepts any type or attribute."
  @spec any() :: t()
  def any, do: %__MODULE__{kind: :any}

  @doc "Accepts exactly this type or attribute."
  @spec is(Element.parameter()) :: t() | Element.t()
  def is({:parametric, _, _, _} = element), do: element
  def is(value), do: %__MODULE__{kind: :is, argument: value}

  @doc """
  Accepts every instance of a type or attribute, whatever its parameters.

  Takes a name, such as `"!builtin.integer"` or `"#builtin.string"`, or a declared type or
  attribute.
  """
  @spec base(String.t() | Element.t() | t()) :: t()
  def base(name) when is_binary(name), do: %__MODULE__{kind: :base_name, argument: name}
  def base(%__MODULE__{kind: :base} = enum), do: enum
  def base({:parametric, definition, _, _}), do: %__MODULE__{kind: :base, argument: definition}

  def base(other) do
    raise ArgumentError,
          ~s(base takes a name such as "!builtin.integer" or a declared type or attribute, ) <>
            "got: #{inspect(other)}"
  end

  @doc "Accepts what one of the constraints accepts. They are tried in order."
  @spec any_of([like()]) :: t()
  def any_of(constraints), do: combine(:any_of, constraints)

  @doc "Accepts what all of the constraints accept."
  @spec all_of([like()]) :: t()
  def all_of(constraints), do: combine(:all_of, constraints)

  @doc "Accepts a tensor, memref or vector type whose element type satisfies the constraint."
  @spec shaped_of(like()) :: t()
  def shaped_of(constraint), do: %__MODULE__{kind: :shaped_of, argument: constraint}

  @doc "Accepts an array attribute whose elements each satisfy the constraint. They may differ."
  @spec array_of(like()) :: t()
  def array_of(constraint), do: %__MODULE__{kind: :array_of, argument: constraint}

  @doc "Accepts an attribute, such as `1 : i32`, whose type satisfies the constraint."
  @spec typed(like()) :: t()
  def typed(constraint), do: %__MODULE__{kind: :typed, argument: constraint}

  @doc "Exactly one entry, which is the default."
  @spec single(like()) :: counted()
  def single(constraint), do: {:single, constraint}

  @doc """
  An operand, result, attribute or parameter that may be absent.

  An attribute or a parameter with a `:default` gets that value where it is left out.
  """
  @spec optional(like(), default: Element.parameter()) :: counted()
  def optional(constraint, options \\ []) do
    case Keyword.validate!(options, [:default]) do
      [default: value] -> {:default, constraint, value}
      [] -> {:optional, constraint}
    end
  end

  @doc """
  Any number of operands, results or region arguments, all of one type.

  With `mixed: true` their types may differ. Mixed groups that share a variable must list the
  same types in the same order.
  """
  @spec variadic(like(), mixed: boolean()) :: counted()
  def variadic(constraint, options \\ []) do
    if Keyword.validate!(options, mixed: false)[:mixed],
      do: {:mixed, constraint},
      else: {:variadic, constraint}
  end

  @doc false
  # Gives a constraint an identity, so that all its uses must match the same value.
  @spec bind(value, atom()) :: value when value: term()
  def bind(%__MODULE__{binding: nil} = constraint, name),
    do: %{constraint | binding: {name, make_ref()}}

  def bind({:parametric, definition, parameters, options}, name) do
    {:parametric, definition, parameters, Keyword.put_new(options, :binding, {name, make_ref()})}
  end

  def bind({count, constraint}, name) when count in [:single, :optional, :variadic, :mixed],
    do: {count, bind(constraint, name)}

  def bind({:default, constraint, value}, name), do: {:default, bind(constraint, name), value}
  def bind(other, _name), do: other

  defp combine(kind, constraints) when is_list(constraints),
    do: %__MODULE__{kind: kind, argument: constraints}

  defp combine(kind, other),
    do: raise(ArgumentError, "#{kind} takes a list of constraints, got: #{inspect(other)}")
end
