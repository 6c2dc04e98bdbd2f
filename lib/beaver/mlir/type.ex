defmodule Beaver.MLIR.Type do
  @moduledoc """
  The type of a value. It lives as long as its context.

  A constructor that takes `ctx:` is deferred without it: see `Beaver.Deferred`. One that takes an
  element type is deferred when that is. In a shape, `:dynamic` stands for `?`.

  An accessor raises `ArgumentError` for a type of another kind.
  """

  use Zirium.Runtime.Handle

  alias Beaver.{Deferred, MLIR, Options}
  alias Beaver.MLIR.{Attribute, Builtin}
  alias Zirium.Runtime.{Kept, Native}

  @typedoc "A type, a deferred one, or one from a Slang dialect."
  @type like :: Deferred.t(t() | checked()) | tuple()
  @type checked :: {:ok, t()} | {:error, String.t()}
  @type shape :: [non_neg_integer() | :dynamic]
  @type kind ::
          :integer
          | :float
          | :index
          | :none
          | :complex
          | :tuple
          | :function
          | :tensor
          | :memref
          | :vector
          | :other

  @shaped [:tensor, :memref, :vector]

  @doc "Parses a type. Bad text raises `RuntimeError`."
  @spec get(String.t(), Deferred.opts()) :: Deferred.t(t())
  def get(text, opts \\ []) do
    Builtin.deferrable(opts, fn ctx ->
      case Native.type_parse(ctx, text) do
        {:ok, type} -> type
        {:error, diagnostics} -> raise MLIR.Diagnostic.format(diagnostics, "fail to parse type")
      end
    end)
  end

  for {prefix, signedness, widths} <- [
        {:i, :signless, [1, 2, 4, 8, 16, 32, 64, 128]},
        {:si, :signed, [8, 16, 32, 64]},
        {:ui, :unsigned, [8, 16, 32, 64]}
      ] do
    @doc "The #{signedness} integer type of `width` bits."
    @spec unquote(prefix)(non_neg_integer(), keyword()) :: Deferred.t(t())
    def unquote(prefix)(width, opts \\ []), do: sized(width, unquote(signedness), opts)

    for width <- widths do
      @doc "The type `#{prefix}#{width}`."
      @spec unquote(:"#{prefix}#{width}")(keyword()) :: Deferred.t(t())
      def unquote(:"#{prefix}#{width}")(opts \\ []), do: unquote(prefix)(unquote(width), opts)
    end
  end

  @doc """
  An integer type that is `signed:` (`true`), unsigned (`false`) or signless (`nil`), an option that
  `i/2` takes too. With no options at all it is unsigned, as in Beaver.
  """
  @doc beaver: true
  @spec integer(non_neg_integer(), keyword()) :: Deferred.t(t())
  def integer(width, opts \\ [signed: false]), do: i(width, opts)

  @doc "The float type of 16, 32, 64, 80 or 128 bits."
  @spec f(pos_integer(), Deferred.opts()) :: Deferred.t(t())
  def f(width, opts \\ []), do: simple({:float, width}, opts)

  for width <- [16, 32, 64] do
    @doc "The type `f#{width}`."
    @spec unquote(:"f#{width}")(Deferred.opts()) :: Deferred.t(t())
    def unquote(:"f#{width}")(opts \\ []), do: f(unquote(width), opts)
  end

  @doc "The type `bf16`."
  @spec bf16(Deferred.opts()) :: Deferred.t(t())
  def bf16(opts \\ []), do: get("bf16", opts)

  @doc "The type `index`."
  @spec index(Deferred.opts()) :: Deferred.t(t())
  def index(opts \\ []), do: simple({:index}, opts)

  @doc "The type `none`."
  @spec none(Deferred.opts()) :: Deferred.t(t())
  def none(opts \\ []), do: simple({:none}, opts)

  @doc "The type `!dialect.data`, of a dialect that the context does not know."
  @spec opaque(String.t(), binary(), Deferred.opts()) :: Deferred.t(t())
  def opaque(dialect, data, opts \\ []),
    do:
      Builtin.deferrable(
        opts,
        &Native.type_opaque(&1, Options.name!(dialect), Options.name!(data))
      )

  @doc "The type of a function. One type stands for a list of it."
  @spec function([like()] | like(), [like()] | like(), Deferred.opts()) :: Deferred.t(t())
  def function(inputs, results, opts \\ []) do
    Builtin.deferrable(
      opts,
      &build(&1, {:function, all(listed(inputs), &1), all(listed(results), &1)})
    )
  end

  @doc "A tuple of these types."
  @spec tuple([like()], Deferred.opts()) :: Deferred.t(t())
  def tuple(members, opts \\ []),
    do: Builtin.deferrable(opts, &build(&1, {:tuple, all(members, &1)}))

  @doc "A complex number whose parts have this integer or float type."
  @spec complex(like(), Deferred.opts()) :: Deferred.t(t())
  def complex(element, opts \\ []),
    do: Builtin.with_type(element, opts, &build(&1, {:complex, &1}))

  @doc """
  A tensor. Gives `{:ok, type}` or `{:error, text}`, as every shaped type's constructor does.

  Takes `encoding:`, an attribute. Each of them takes `loc:`, a location for that text to name.
  """
  @spec ranked_tensor(shape(), like(), keyword()) :: Deferred.t(checked())
  def ranked_tensor(shape, element, opts \\ []) do
    opts = Options.validate!(opts, [ctx: nil, loc: nil, encoding: nil], "ranked_tensor")
    shaped(element, opts, &{:tensor, ranked(shape), &1, attribute(opts[:encoding], &1)})
  end

  @doc "A tensor of unknown rank."
  @spec unranked_tensor(like(), keyword()) :: Deferred.t(checked())
  def unranked_tensor(element, opts \\ []) do
    opts = Options.validate!(opts, [ctx: nil, loc: nil], "unranked_tensor")
    shaped(element, opts, &{:tensor, nil, &1, nil})
  end

  @doc """
  A memref. Takes `layout:`, an affine map or a strided layout, and `memory_space:`, an attribute
  or an integer.
  """
  @spec memref(shape(), like(), keyword()) :: Deferred.t(checked())
  def memref(shape, element, opts \\ []) do
    opts = Options.validate!(opts, [ctx: nil, loc: nil, layout: nil, memory_space: nil], "memref")

    shaped(element, opts, fn element ->
      layout = attribute(opts[:layout], element)
      {:memref, ranked(shape), element, layout, attribute(opts[:memory_space], element)}
    end)
  end

  @doc "A memref of unknown rank. Takes `memory_space:`."
  @spec unranked_memref(like(), keyword()) :: Deferred.t(checked())
  def unranked_memref(element, opts \\ []) do
    opts = Options.validate!(opts, [ctx: nil, loc: nil, memory_space: nil], "unranked_memref")
    shaped(element, opts, &{:memref, nil, &1, nil, attribute(opts[:memory_space], &1)})
  end

  @doc "A vector. Takes `scalable:`, a boolean for each dimension."
  @spec vector([pos_integer()], like(), keyword()) :: Deferred.t(checked())
  def vector(shape, element, opts \\ []) do
    opts = Options.validate!(opts, [ctx: nil, loc: nil, scalable: nil], "vector")

    shaped(element, opts, fn element ->
      {:vector, shape, element, opts[:scalable] || Enum.map(ranked(shape), fn _ -> false end)}
    end)
  end

  for name <- [:ranked_tensor, :memref, :vector] do
    @doc "Like `#{name}/3`, but gives the type or raises `ArgumentError`."
    @spec unquote(:"#{name}!")(shape(), like(), keyword()) :: Deferred.t(t())
    def unquote(:"#{name}!")(shape, element, opts \\ []) do
      unwrap(unquote(name)(shape, element, opts))
    end
  end

  for name <- [:unranked_tensor, :unranked_memref] do
    @doc "Like `#{name}/2`, but gives the type or raises `ArgumentError`."
    @spec unquote(:"#{name}!")(like(), keyword()) :: Deferred.t(t())
    def unquote(:"#{name}!")(element, opts \\ []), do: unwrap(unquote(name)(element, opts))
  end

  @doc "The same shaped type, with another element type."
  @spec with_element_type(t(), like()) :: t()
  def with_element_type(type, element) do
    build(type, put_elem(shaped_form(type), 2, Builtin.resolve(element, MLIR.context(type))))
  end

  @doc "The same shaped type, with another shape."
  @spec with_shape(t(), shape()) :: t()
  def with_shape(type, shape) do
    case put_elem(shaped_form(type), 1, ranked(shape)) do
      {:vector, shape, element, flags} when length(flags) != length(shape) ->
        vector!(shape, element)

      form ->
        build(type, form)
    end
  end

  @doc "Which builtin type this is, or `:other` for one from a dialect."
  @spec kind(t()) :: kind()
  def kind(type), do: elem(form(type), 0)

  for kind <- ~w(integer float index none complex tuple function tensor memref vector)a do
    @doc "Whether `kind/1` is `#{inspect(kind)}`."
    @spec unquote(:"#{kind}?")(t()) :: boolean()
    def unquote(:"#{kind}?")(type), do: kind(type) == unquote(kind)
  end

  @doc "Whether it is a tensor, a memref or a vector."
  @spec shaped?(t()) :: boolean()
  def shaped?(type), do: kind(type) in @shaped

  @doc "Whether it is an `!llvm.ptr`."
  @spec llvm_pointer?(t()) :: boolean()
  def llvm_pointer?(type), do: Native.llvm_type_form(type) == :pointer

  @doc "Whether it is an `!llvm.struct`."
  @spec llvm_struct?(t()) :: boolean()
  def llvm_struct?(type), do: is_tuple(Native.llvm_type_form(type))

  @doc "The bits of an integer or a float."
  @spec width(t()) :: non_neg_integer()
  def width(type), do: part(type, [:integer, :float], 1)

  @doc "How an integer type reads its top bit."
  @spec signedness(t()) :: :signless | :signed | :unsigned
  def signedness(type), do: part(type, [:integer], 2)

  @doc "The type of a shaped type's elements, or of a complex number's parts."
  @spec element_type(t()) :: t()
  def element_type(type) do
    case form(type, [:complex | @shaped]) do
      {:complex, element} -> element
      shaped -> elem(shaped, 2)
    end
  end

  @doc "The dimensions of a shaped type, or `nil` if it is unranked."
  @spec shape(t()) :: shape() | nil
  def shape(type), do: part(type, @shaped, 1)

  @doc "The number of dimensions, or `nil` if the type is unranked."
  @spec rank(t()) :: non_neg_integer() | nil
  def rank(type), do: if(shape = shape(type), do: length(shape))

  @doc "Whether a shaped type's rank and every dimension are known."
  @spec static_shape?(t()) :: boolean()
  def static_shape?(type), do: element_count(type) != nil

  @doc "The number of elements, or `nil` if the shape is not static."
  @spec element_count(t()) :: non_neg_integer() | nil
  def element_count(type) do
    shape = shape(type)
    if shape && :dynamic not in shape, do: Enum.product(shape)
  end

  @doc "A tensor's encoding, or `nil`."
  @spec encoding(t()) :: Attribute.t() | nil
  def encoding(type), do: part(type, [:tensor], 3)

  @doc "A memref's layout, or `nil` for the identity."
  @spec layout(t()) :: Attribute.t() | nil
  def layout(type), do: part(type, [:memref], 3)

  @doc "A memref's memory space, or `nil` for the default."
  @spec memory_space(t()) :: Attribute.t() | nil
  def memory_space(type), do: part(type, [:memref], 4)

  @doc "Whether each dimension of a vector is scalable."
  @spec scalable(t()) :: [boolean()]
  def scalable(type), do: part(type, [:vector], 3)

  @doc "The types that a function takes."
  @spec inputs(t()) :: [t()]
  def inputs(type), do: part(type, [:function], 1)

  @doc "The types that a function gives."
  @spec results(t()) :: [t()]
  def results(type), do: part(type, [:function], 2)

  @doc "The types in a tuple."
  @spec members(t()) :: [t()]
  def members(type), do: part(type, [:tuple], 1)

  defp sized(width, :signless, [ctx: _] = opts), do: simple({:integer, width, :signless}, opts)

  defp sized(width, :signless, opts) do
    opts = Options.validate!(opts, [ctx: nil, signed: nil], "constructor")

    cond do
      opts[:signed] == nil -> i(width, ctx: opts[:ctx])
      Options.boolean!(opts, :signed) -> si(width, ctx: opts[:ctx])
      true -> ui(width, ctx: opts[:ctx])
    end
  end

  defp sized(width, signedness, opts), do: simple({:integer, width, signedness}, opts)

  defp listed(one) when is_struct(one, __MODULE__) or is_function(one) or is_tuple(one), do: [one]
  defp listed(types), do: types

  defp simple(form, opts) do
    {group, key} =
      case form do
        {:integer, width, signedness} -> {signedness, width}
        {:float, width} -> {:float, width}
        {name} -> {:plain, name}
      end

    Builtin.deferrable(opts, &Kept.fetch(&1, group, key, fn -> build(&1, form) end))
  end

  defp build(within, form), do: Native.type_build(within, form)
  defp all(types, ctx), do: Builtin.map!(types, &Builtin.resolve(&1, ctx))

  defp shaped(element, opts, form) do
    Builtin.with_type(element, [ctx: opts[:ctx]], fn element ->
      place = opts[:loc] && location!(Deferred.create(opts[:loc], MLIR.context(element)))

      try do
        {:ok, build(element, form.(element))}
      rescue
        error in ArgumentError ->
          {:error, if(place, do: "at #{place}: #{error.message}", else: error.message)}
      end
    end)
  end

  defp location!(%{__struct__: MLIR.Location} = location), do: location

  defp location!(other),
    do: raise(ArgumentError, ":loc must be a location, got: #{inspect(other)}")

  defp ranked(shape), do: Builtin.map!(shape, & &1)

  defp attribute(nil, _element), do: nil
  defp attribute(%{__struct__: MLIR.AffineMap} = map, _element), do: map.attribute

  defp attribute(number, element) when is_integer(number) do
    Attribute.integer(build(element, {:integer, 64, :signless}), number)
  end

  defp attribute(value, element), do: Builtin.attribute(value, MLIR.context(element))

  defp unwrap({:ok, type}), do: type
  defp unwrap({:error, text}), do: raise(ArgumentError, text)
  defp unwrap(deferred), do: &unwrap(deferred.(&1))

  defp form(type), do: Native.type_form(type)
  defp form(type, kinds), do: Builtin.expect!(form(type), kinds, "a type", type)
  defp shaped_form(type), do: form(type, @shaped)
  defp part(type, kinds, index), do: elem(form(type, kinds), index)
end
