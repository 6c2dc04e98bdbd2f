defmodule Beaver.MLIR.Attribute.Container do
  @moduledoc false
  # Attributes as collections. Reading one element, or their number, does not read the others.

  alias Beaver.{Deferred, MLIR, Options}
  alias Beaver.MLIR.{Attribute, Builtin, NamedAttribute, Scalar, ShapedType, Type}
  alias Beaver.MLIR.Attribute.Dense
  alias Zirium.Runtime.Native

  @kinds [:array, :dense_array, :dense_elements, :dictionary, :strided]

  @spec count(Attribute.t()) :: non_neg_integer()
  def count(attribute), do: Native.attribute_size(attribute) || length(elem(form!(attribute), 1))

  @doc "A list, or a stream for a splat, which may have any size."
  @spec elements(Attribute.t()) :: Enumerable.t()
  def elements(attribute) do
    case form!(attribute) do
      {:array, items} -> items
      {:dictionary, entries} -> for {name, item} <- entries, do: NamedAttribute.get(name, item)
      {:dense_array, _type, _bytes} -> Attribute.value(attribute)
      {:dense_elements, type} -> Dense.flat(attribute, type)
      {:strided, strides, _offset} -> strides
    end
  end

  @doc "The index must be in range."
  @spec at(Attribute.t(), non_neg_integer()) :: term()
  def at(attribute, index) do
    case Native.attribute_at(attribute, index) do
      {:item, item} ->
        item

      {:entry, {name, item}} ->
        NamedAttribute.get(name, item)

      {:dense, element} ->
        with [real, imaginary] <- Attribute.value(element), do: {real, imaginary}

      {:packed, type, bytes} ->
        hd(Scalar.decode(bytes, to_string(type)))

      nil ->
        Enum.at(elements(attribute), index)
    end
  end

  @spec fetch(Attribute.t(), term()) :: {:ok, term()} | :error
  def fetch(attribute, index) when is_integer(index) do
    with {:ok, index} <- position(attribute, index), do: {:ok, at(attribute, index)}
  end

  def fetch(attribute, name) do
    with nil <- Native.attribute_named(attribute, Options.name!(name)) do
      case form!(attribute) do
        {:dictionary, _entries} -> :error
        {:strided, _strides, offset} when name == :offset -> {:ok, offset}
        _indexed -> raise ArgumentError, "#{attribute} takes an index, got: #{inspect(name)}"
      end
    else
      found -> {:ok, found}
    end
  end

  @spec get_and_update(Attribute.t(), term(), (term() -> {term(), term()} | :pop)) ::
          {term(), Attribute.t()}
  def get_and_update(attribute, key, update) do
    case {form!(attribute), key} do
      {{:strided, strides, offset}, :offset} ->
        case answer!(update.(offset)) do
          {got, offset} -> {got, rebuild(attribute, {:strided, [], offset}, strides)}
          :pop -> raise ArgumentError, "cannot pop the offset of #{attribute}"
        end

      {form, key} ->
        case position(attribute, key) do
          {:ok, index} -> update_at(attribute, form, index, update)
          :error -> {nil, attribute}
        end
    end
  end

  @spec pop(Attribute.t(), term()) :: {term(), Attribute.t()}
  def pop(attribute, key) do
    poppable!(form!(attribute))
    get_and_update(attribute, key, fn _element -> :pop end)
  end

  @spec member?(Attribute.t(), term()) :: boolean()
  def member?(attribute, wanted) do
    case {form!(attribute), Deferred.create(wanted, MLIR.context(attribute))} do
      {{:dictionary, _}, %NamedAttribute{} = it} ->
        has_entry?(attribute, it.name, it.attribute)

      {{:dictionary, _}, {name, item}} ->
        has_entry?(attribute, name, item)

      {{:dictionary, _}, _other} ->
        false

      {{:array, items}, it} ->
        is_struct(it, Attribute) and Enum.any?(items, &MLIR.equal?(&1, it))

      {{:dense_elements, type}, it} ->
        count(attribute) > 0 and
          holds?(Dense.stored(attribute, type), it, Type.element_type(type))

      {{:strided, strides, _}, it} ->
        if(ShapedType.dynamic_stride_or_offset?(it), do: :dynamic, else: it) in strides

      {{:dense_array, type, _bytes}, it} ->
        holds?(elements(attribute), it, type)
    end
  end

  @doc "The function that makes an attribute like `target` from a list of elements."
  @spec collector(Attribute.t()) :: (list() -> Attribute.t())
  def collector(target) do
    form = form!(target)

    if elem(form, 0) != :dense_elements and count(target) > 0,
      do: raise(ArgumentError, "cannot collect into an attribute that is not empty: #{target}")

    &rebuild(target, form, &1)
  end

  defp position(attribute, index) when is_integer(index) do
    count = count(attribute)
    if index in -count..(count - 1)//1, do: {:ok, Integer.mod(index, count)}, else: :error
  end

  defp position(dictionary, name) do
    with {:ok, _item} <- fetch(dictionary, name) do
      {:dictionary, entries} = form!(dictionary)
      {:ok, Enum.find_index(entries, &(elem(&1, 0) == Options.name!(name)))}
    end
  end

  defp update_at(attribute, form, index, update) do
    old = at(attribute, index)
    all = fn -> attribute |> elements() |> Dense.spelt_out!(count(attribute), attribute) end

    case answer!(update.(old)) do
      {got, new} ->
        {got, rebuild(attribute, form, List.replace_at(all.(), index, renamed(old, new)))}

      :pop ->
        poppable!(form)
        {old, rebuild(attribute, form, List.delete_at(all.(), index))}
    end
  end

  # A bare attribute keeps its entry's name.
  defp renamed(%NamedAttribute{name: name, attribute: old}, new) do
    case Builtin.resolve(new, MLIR.context(old)) do
      %NamedAttribute{} = entry -> entry
      {_name, _item} = entry -> entry
      bare -> {name, bare}
    end
  end

  defp renamed(_old, new), do: new

  defp rebuild(like, form, elements) do
    ctx = MLIR.context(like)

    case form do
      {:array, _items} -> Attribute.array(elements, ctx: ctx)
      {:dictionary, _entries} -> Attribute.dictionary(elements, ctx: ctx)
      {:dense_array, type, _bytes} -> Attribute.dense_array(elements, type, ctx: ctx)
      {:dense_elements, type} -> Attribute.dense_elements(elements, type)
      {:strided, _strides, offset} -> Attribute.strided_layout(elements, offset, ctx: ctx)
    end
  end

  defp has_entry?(dictionary, name, item) do
    case fetch(dictionary, Options.name!(name)) do
      {:ok, found} -> MLIR.equal?(found, item)
      :error -> false
    end
  end

  defp holds?(values, %Attribute{} = it, type) do
    Attribute.kind(it) in [:bool, :integer, :float, :string] and
      holds?(values, Attribute.value(it), type)
  end

  defp holds?(values, wanted, type), do: as_stored(wanted, to_string(type)) in values

  # An `f32` holds 0.1 rounded, and an `i8` holds 255 as -1.
  defp as_stored(value, type) do
    hd(Scalar.decode(Scalar.encode!([value], type), type))
  rescue
    ArgumentError -> value
  end

  defp answer!(answer) when answer == :pop or tuple_size(answer) == 2, do: answer

  defp answer!(other),
    do: raise(ArgumentError, "an update must give {got, new} or :pop, got: #{inspect(other)}")

  defp poppable!({:dense_elements, type}),
    do: raise(ArgumentError, "cannot pop from dense elements, whose shape is that of #{type}")

  defp poppable!(_form), do: :ok

  defp form!(attribute) do
    form = Native.attribute_form(attribute)

    if elem(form, 0) in @kinds,
      do: form,
      else: raise(ArgumentError, "not a container attribute: #{attribute}")
  end
end

defimpl Enumerable, for: Beaver.MLIR.Attribute do
  alias Beaver.MLIR.Attribute.Container

  def count(attribute), do: {:ok, Container.count(attribute)}
  def member?(attribute, element), do: {:ok, Container.member?(attribute, element)}
  def reduce(attribute, acc, fun), do: Enumerable.reduce(Container.elements(attribute), acc, fun)

  def slice(attribute) do
    {:ok, Container.count(attribute),
     fn start, amount, step ->
       for n <- 0..(amount - 1)//1, do: Container.at(attribute, start + n * step)
     end}
  end
end

defimpl Collectable, for: Beaver.MLIR.Attribute do
  def into(target) do
    make = Beaver.MLIR.Attribute.Container.collector(target)

    {[],
     fn
       elements, {:cont, element} -> [element | elements]
       elements, :done -> make.(Enum.reverse(elements))
       _elements, :halt -> :ok
     end}
  end
end
