defmodule Beaver.MLIR.Attribute do
  @moduledoc """
  A constant that an op carries. It lives as long as its context.

  A constructor that takes `ctx:` is deferred without it: see `Beaver.Deferred`. One that takes a
  type is deferred when that is. A value that its type cannot hold raises `ArgumentError`, and so
  does an accessor given an attribute of another kind.

  The floats that Elixir lacks are `:nan`, `:infinity` and `:neg_infinity`.

  Arrays, dense arrays, dense elements, dictionaries and strided layouts are collections: they are
  enumerable and collectable, and take `[key]`. See [Types](types.md#attributes-as-collections).
  """

  use Zirium.Runtime.Handle

  @behaviour Access

  alias __MODULE__.{Affine, Container, Dense}
  alias Beaver.{Deferred, MLIR, Options}
  alias Beaver.MLIR.{AffineMap, Buffer, Builtin, NamedAttribute, Scalar, Type}
  alias Zirium.Runtime.{Kept, Native}

  @typedoc "An attribute, a type, a deferred one of either, or text to parse."
  @type like :: Deferred.t(t()) | Type.like() | String.t()

  @typedoc "A dimension or a symbol by position, a constant, or an operation on two expressions."
  @type affine_expr ::
          {:dim | :symbol, non_neg_integer()}
          | integer()
          | {:add | :mul | :mod | :floor_div | :ceil_div, affine_expr(), affine_expr()}

  @typedoc "A name, or a flat reference to a symbol."
  @type symbol :: String.t() | atom() | Deferred.t(t())

  @type kind ::
          :unit
          | :bool
          | :integer
          | :float
          | :string
          | :type
          | :array
          | :dictionary
          | :symbol_ref
          | :dense_array
          | :dense_elements
          | :affine_map
          | :strided
          | :other

  @doc "Parses an attribute. Bad text raises `ArgumentError`."
  @spec get(String.t(), Deferred.opts()) :: Deferred.t(t())
  def get(text, opts \\ []) do
    Builtin.deferrable(opts, fn ctx ->
      case Native.attribute_parse(ctx, text) do
        {:ok, attribute} ->
          attribute

        {:error, diagnostics} ->
          raise ArgumentError, MLIR.Diagnostic.format(diagnostics, "fail to parse attribute")
      end
    end)
  end

  @doc "`nil`, which stands wherever Beaver has a null handle."
  @doc beaver: true
  @spec null() :: nil
  def null, do: nil

  @doc "The attribute whose presence is all that it says."
  @spec unit(Deferred.opts()) :: Deferred.t(t())
  def unit(opts \\ []), do: simple({:unit}, opts)

  @doc "`true` or `false`."
  @spec bool(boolean(), Deferred.opts()) :: Deferred.t(t())
  def bool(value, opts \\ []), do: simple({:bool, value}, opts)

  @doc "A string of any bytes, or the text of anything that has one."
  @spec string(String.Chars.t(), Deferred.opts()) :: Deferred.t(t())
  def string(text, opts \\ []), do: simple({:string, Options.text!(text)}, opts)

  @doc "An integer of any width. A signless type takes both signed and unsigned values."
  @spec integer(Type.like(), integer(), Deferred.opts()) :: Deferred.t(t())
  def integer(type, value, opts \\ [])

  def integer(%Type{id: id} = type, value, []) when value in -256..256,
    do: Kept.fetch(type, id, value, fn -> Native.attribute_integer(type, value) end)

  def integer(%Type{} = type, value, []), do: Native.attribute_integer(type, value)

  def integer(type, value, opts) do
    Builtin.with_type(type, opts, &Native.attribute_integer(&1, value))
  end

  @doc "An integer of type `index`."
  @spec index(integer(), Deferred.opts()) :: Deferred.t(t())
  def index(value, opts \\ []), do: integer(Type.index(), value, opts)

  @doc "A float, rounded to the nearest that the type has."
  @spec float(Type.like(), Buffer.scalar(), Deferred.opts()) :: Deferred.t(t())
  def float(type, value, opts \\ []) do
    Builtin.with_type(type, opts, &Native.attribute_float(&1, value))
  end

  @doc "A type as an attribute. For the type of an attribute, see `type_of/1`."
  @spec type(Type.like(), Deferred.opts()) :: Deferred.t(t())
  def type(type, opts \\ []),
    do: Builtin.with_type(type, opts, &Native.attribute_of_type(&1))

  @doc "A list of attributes."
  @spec array([like()], Deferred.opts()) :: Deferred.t(t())
  def array(items, opts \\ []) do
    Builtin.deferrable(opts, fn ctx ->
      build(ctx, {:array, Builtin.map!(items, &Builtin.attribute(&1, ctx))})
    end)
  end

  @doc "Attributes by name, from a map, a keyword list or `Beaver.MLIR.NamedAttribute`s."
  @spec dictionary(
          %{(atom() | String.t()) => like()}
          | [{atom() | String.t(), like()} | Deferred.t(NamedAttribute.t())],
          Deferred.opts()
        ) ::
          Deferred.t(t())
  def dictionary(entries, opts \\ []) do
    entries =
      if is_map(entries) and not is_struct(entries), do: Map.to_list(entries), else: entries

    Builtin.deferrable(opts, fn ctx ->
      build(ctx, {:dictionary, Builtin.map!(entries, &entry(Deferred.create(&1, ctx), ctx))})
    end)
  end

  @doc "A reference to a symbol: a name, or a path of names through nested symbol tables."
  @spec symbol_ref(String.t() | atom() | [String.t() | atom()], Deferred.opts() | [symbol()]) ::
          Deferred.t(t())
  def symbol_ref(path, opts \\ [])

  def symbol_ref(root, [first | _] = nested) when not is_tuple(first),
    do: symbol_ref(root, nested, [])

  def symbol_ref(path, opts) do
    simple({:symbol_ref, Enum.map(List.wrap(path), &Options.name!/1)}, opts)
  end

  @doc "`symbol_ref/2` as Beaver has it: the first name, and then the others."
  @doc beaver: true
  @spec symbol_ref(symbol(), [symbol()], Deferred.opts()) :: Deferred.t(t())
  def symbol_ref(root, nested, opts) do
    Builtin.deferrable(opts, fn ctx ->
      name = &symbol_name(Deferred.create(&1, ctx))
      symbol_ref([name.(root) | Builtin.map!(nested, name)], ctx: ctx)
    end)
  end

  @doc "A reference to a symbol in the nearest symbol table, such as a `callee`."
  @spec flat_symbol_ref(String.t() | atom(), Deferred.opts()) :: Deferred.t(t())
  def flat_symbol_ref(name, opts \\ []), do: symbol_ref(Options.name!(name), opts)

  @doc "A packed list, `array<i32: 1, 2>`. The element is a type, or one such as `Beaver.Native.I32`."
  @spec dense_array([Buffer.scalar()], module() | Type.like(), Deferred.opts()) :: Deferred.t(t())
  def dense_array(values, element, opts \\ []) do
    Builtin.deferrable(opts, &Dense.array(values, element, &1))
  end

  @doc """
  The contents of a tensor or a vector of static shape, `dense<[1, 2]> : tensor<2xi32>`.

  `values` is nested lists of the type's shape, a flat list, one value for every element (alone or
  in a list), a `Beaver.MLIR.Buffer`, or a binary laid out as a buffer's. A value is a number, a
  boolean, a pair for a complex number, or an attribute.

  For a binary, the type `{:i, bits}` or `{:f, bits}` is a tensor of one dimension.
  """
  @spec dense_elements(term(), Type.like() | Deferred.opts(), Deferred.opts()) :: Deferred.t(t())
  def dense_elements(values, type \\ {:i, 8}, opts \\ [])
  def dense_elements(bytes, opts, []) when is_list(opts), do: dense_elements(bytes, {:i, 8}, opts)

  def dense_elements(bytes, {kind, bits}, opts) when kind in [:i, :f] do
    if not (is_binary(bytes) and bits in [8, 16, 32, 64] and rem(bit_size(bytes), bits) == 0),
      do:
        raise(
          ArgumentError,
          "expected a binary of #{kind}#{inspect(bits)}s, got: #{inspect(bytes)}"
        )

    element = if kind == :i, do: Type.i(bits), else: Type.f(bits)
    dense_elements(bytes, Type.ranked_tensor!([div(bit_size(bytes), bits)], element), opts)
  end

  def dense_elements(values, type, opts) do
    Builtin.with_type(type, opts, &Dense.elements(values, &1))
  end

  @doc """
  An affine map of `dims` dimensions and `symbols` symbols.

  `affine_map(2, 0, [{:add, {:dim, 0}, {:dim, 1}}])` is `(d0, d1) -> (d0 + d1)`.
  """
  @spec affine_map(non_neg_integer(), non_neg_integer(), [affine_expr()], Deferred.opts()) ::
          Deferred.t(t())
  def affine_map(dims, symbols, results, opts \\ []),
    do: get(Affine.text(dims, symbols, results), opts)

  @doc "The attribute of a `Beaver.MLIR.AffineMap`. It is deferred if that is."
  @doc beaver: true
  @spec affine_map(Deferred.t(AffineMap.t())) :: Deferred.t(t())
  def affine_map(%{__struct__: AffineMap, attribute: attribute}), do: attribute
  def affine_map(map) when is_function(map, 1), do: &affine_map(Deferred.create(map, &1))

  def affine_map(other),
    do: raise(MLIR.HandleError, reason: :wrong_kind, expected: AffineMap, handle: other)

  @doc "The affine map that gives its `rank` dimensions as they are."
  @spec identity_map(non_neg_integer(), Deferred.opts()) :: Deferred.t(t())
  def identity_map(rank, opts \\ []), do: affine_map(rank, 0, Affine.dims(rank), opts)

  @doc "The affine map that reorders its dimensions: `[1, 0]` transposes."
  @spec permutation_map([non_neg_integer()], Deferred.opts()) :: Deferred.t(t())
  def permutation_map(order, opts \\ []) do
    results = Builtin.map!(order, &{:dim, &1})

    if Enum.sort(results) != Affine.dims(length(results)) do
      raise ArgumentError, "#{inspect(order, charlists: :as_lists)} is not a permutation"
    end

    affine_map(length(results), 0, results, opts)
  end

  @doc "A memref's layout. Each stride, and the offset, is an integer or `:dynamic`. Either may come first."
  @spec strided_layout([extent] | extent, extent | [extent], Deferred.opts()) :: Deferred.t(t())
        when extent: integer() | :dynamic
  def strided_layout(strides, offset, opts \\ [])

  def strided_layout(offset, strides, opts) when is_list(strides),
    do: simple({:strided, strides, offset}, opts)

  def strided_layout(strides, offset, opts), do: simple({:strided, strides, offset}, opts)

  @doc "Which builtin attribute this is, or `:other`."
  @spec kind(t()) :: kind()
  def kind(attribute), do: elem(form(attribute), 0)

  for kind <- ~w(unit bool integer float string type array dictionary symbol_ref dense_array
                 dense_elements affine_map)a do
    @doc "Whether `kind/1` is `#{inspect(kind)}`."
    @spec unquote(:"#{kind}?")(t()) :: boolean()
    def unquote(:"#{kind}?")(attribute), do: kind(attribute) == unquote(kind)
  end

  @doc "The attribute's own type, such as the `i32` of `1 : i32`, or `nil` if it has none."
  @spec type_of(t()) :: Type.t() | nil
  def type_of(attribute), do: Native.attribute_get_type(attribute)

  @doc """
  The attribute as Elixir data.

  | Kind | Value |
  |---|---|
  | `:unit` | `:unit` |
  | `:bool`, `:integer`, `:float`, `:string`, `:type` | that; signless integers read as signed |
  | `:array`, `:dense_array` | a list of values |
  | `:dictionary` | a map from names to values |
  | `:symbol_ref` | the name, or a list of names if it is nested |
  | `:dense_elements` | nested lists of the type's shape |
  | `:affine_map` | `%{dims: count, symbols: count, results: expressions}` |
  | `:strided` | `%{strides: list, offset: offset}` |

  A Slang enum gives its case as an atom, or a list of them if it is of bits, and a `dense_resource`
  gives nested lists. Anything else of kind `:other` raises `ArgumentError`. Inside an array or a dictionary it stays as it is.
  """
  @spec value(t()) :: term()
  def value(attribute) do
    with ^attribute <- value(form(attribute), attribute) do
      if not Native.attribute_is_resource(attribute),
        do: raise(ArgumentError, "#{attribute} is not an attribute with an Elixir value")

      Dense.values(attribute, type_of(attribute))
    end
  end

  @doc "The type in a type attribute, or a string attribute as a `Beaver.MLIR.StringRef`."
  @doc beaver: true
  @spec unwrap(t()) :: Type.t() | MLIR.StringRef.t()
  def unwrap(attribute) do
    case Builtin.expect!(form(attribute), [:type, :string], "an attribute", attribute) do
      {:type, type} -> type
      {:string, text} -> MLIR.StringRef.create(text)
    end
  end

  @doc "An element by index, negative from the end, or a dictionary's attribute by name."
  @impl Access
  defdelegate fetch(attribute, key), to: Container

  @impl Access
  defdelegate get_and_update(attribute, key, update), to: Container

  @impl Access
  defdelegate pop(attribute, key), to: Container

  @doc "The attributes in an array."
  @spec items(t()) :: [t()]
  def items(attribute), do: elem(form(attribute, :array), 1)

  @doc "The attributes in a dictionary, by name."
  @spec entries(t()) :: %{String.t() => t()}
  def entries(attribute), do: Map.new(elem(form(attribute, :dictionary), 1))

  @doc "The value that all of some dense elements have, or `nil` if they differ."
  @spec splat_value(t()) :: term()
  def splat_value(attribute), do: Dense.splat(attribute, dense_type(attribute))

  @doc "Dense elements, or those of a `dense_resource`, in packed form."
  @spec to_buffer(t()) :: Buffer.t()
  def to_buffer(attribute), do: Dense.buffer(attribute, dense_type(attribute))

  defp value({:unit}, _attribute), do: :unit
  defp value({:array, items}, _attribute), do: Enum.map(items, &value(form(&1), &1))
  defp value({:symbol_ref, [name]}, _attribute), do: name
  defp value({:dense_array, type, bytes}, _attribute), do: Scalar.decode(bytes, to_string(type))
  defp value({:dense_elements, type}, attribute), do: Dense.values(attribute, type)
  defp value({:strided, strides, offset}, _attribute), do: %{strides: strides, offset: offset}

  defp value({:other}, attribute) do
    case Native.attribute_cases(attribute) do
      {true, names} -> Enum.map(names, &Options.existing_atom/1)
      {false, [name]} -> Options.existing_atom(name)
      nil -> attribute
    end
  end

  defp value({:dictionary, entries}, _attribute) do
    Map.new(entries, fn {name, item} -> {name, value(form(item), item)} end)
  end

  defp value({:affine_map, dims, symbols, results}, _attribute) do
    %{dims: dims, symbols: symbols, results: Enum.map(results, &Affine.expression/1)}
  end

  defp value({_kind, value}, _attribute), do: value

  defp entry(%{__struct__: NamedAttribute} = it, ctx), do: entry({it.name, it.attribute}, ctx)
  defp entry({name, value}, ctx), do: {Options.name!(name), Builtin.attribute(value, ctx)}

  defp entry(other, _ctx) do
    raise ArgumentError, "expected a name and an attribute, got: #{inspect(other)}"
  end

  defp symbol_name(%__MODULE__{} = reference) do
    case form(reference, :symbol_ref) do
      {:symbol_ref, [name]} -> name
      _nested -> raise ArgumentError, "expected a flat reference to a symbol, got: #{reference}"
    end
  end

  defp symbol_name(name), do: name

  defp simple(form, opts), do: Builtin.deferrable(opts, &build(&1, form))
  defp build(ctx, form), do: Native.attribute_build(ctx, form)
  defp form(attribute), do: Native.attribute_form(attribute)

  defp form(attribute, kind),
    do: Builtin.expect!(form(attribute), [kind], "an attribute", attribute)

  defp dense_type(attribute) do
    if Native.attribute_is_resource(attribute),
      do: type_of(attribute),
      else: elem(form(attribute, :dense_elements), 1)
  end
end
