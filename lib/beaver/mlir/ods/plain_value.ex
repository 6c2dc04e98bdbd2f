defmodule Beaver.MLIR.ODS.PlainValue do
  @moduledoc false
  # Makes an attribute of a bare value, where its kind is known.

  alias Beaver.MLIR.{Attribute, Scalar, Type}
  alias Beaver.MLIR.ODS.AttributeRecord
  alias Beaver.Slang.{Definition, Element}

  @typedoc """
  As for upstream's attributes, but a type may be a handle or deferred. `:literal` takes what a
  parameter of a Slang type does.
  """
  @type kind ::
          AttributeRecord.kind()
          | {:integer | :float | :elements, Type.like()}
          | {:array, kind()}
          | {:enum, Definition.identity(), Definition.cases()}
          | :literal

  @doc "Whether it is neither an attribute, a type, a constraint nor a deferred one."
  @spec bare?(term()) :: boolean()
  def bare?(value), do: not (is_struct(value) or is_function(value) or is_tuple(value))

  @doc "Gives an attribute, a deferred one, or text to parse. What is not bare passes through."
  @spec convert!(term(), kind()) :: term()
  def convert!(value, kind), do: if(bare?(value), do: make(kind, value), else: value)

  @doc "The number of a case, or of the union of a list of bits."
  @spec case_number!(term(), Definition.cases()) :: Element.parameter()
  def case_number!(number, _cases) when is_integer(number),
    do: Attribute.integer(Type.i64(), number)

  def case_number!(value, {cases, bits?}),
    do: Attribute.integer(Type.i64(), union(find_cases!(value, cases, bits?)))

  defp make({:integer, type}, value) when is_integer(value) and type != nil,
    do: Attribute.integer(type(type), value)

  defp make({:float, type}, value)
       when (is_number(value) or value in [:nan, :infinity, :neg_infinity]) and type != nil,
       do: Attribute.float(type(type), value)

  defp make(:boolean, value) when is_boolean(value), do: Attribute.bool(value)
  defp make(:unit, true), do: Attribute.unit()
  defp make(:literal, value), do: &Element.resolve(value, &1)

  defp make(:dictionary, value) when is_map(value) or is_list(value),
    do: Attribute.dictionary(value)

  defp make(kind, value)
       when kind in [:string, :symbol] and
              (is_binary(value) or (is_atom(value) and value not in [nil, true, false])),
       do: if(kind == :string, do: Attribute.string(value), else: Attribute.symbol_ref(value))

  defp make(:symbol, [_ | _] = path), do: Attribute.symbol_ref(path)
  defp make({:at_most_one, kind}, value), do: make({:array, kind}, List.wrap(value))

  defp make({:array, kind}, values) when is_list(values),
    do: Attribute.array(Enum.map(values, &convert!(&1, kind)))

  defp make({:dense_array, type}, values) when is_list(values),
    do: Attribute.dense_array(values, type(type))

  defp make({:elements, %Type{} = shaped}, values) when not is_binary(values),
    do: Attribute.dense_elements(values, shaped)

  defp make({:elements, element}, values) when is_list(values) and element != nil do
    {shape, _flat} = Scalar.flatten!(values)
    Attribute.dense_elements(values, Type.ranked_tensor(shape, type(element)))
  end

  defp make({:enum, identity, cases}, value),
    do: Element.new(identity, [case_number!(value, cases)], [])

  defp make({:enum, enum}, value), do: spell(enum, find_cases!(value, enum.cases, enum.bits?))

  defp make(kind, text)
       when is_binary(text) and
              not (is_tuple(kind) and elem(kind, 0) in [:integer, :float, :array]),
       do: text

  defp make(kind, value),
    do: raise(ArgumentError, "expected #{expected(kind)}, got: #{show(value)}")

  defp spell(%{form: {:integer, type}}, found), do: Attribute.integer(type(type), union(found))

  defp spell(%{form: {:text, open, separator, close}} = enum, found) do
    found = if found == [], do: Enum.filter(enum.cases, &(elem(&1, 1) == 0)), else: found

    names =
      for {name, _} <- found,
          do: if(name =~ ~r/\A[a-z_][\w$.]*\z/i, do: name, else: ~s("#{name}"))

    Attribute.get(open <> Enum.join(names, separator || "") <> close)
  end

  defp union(cases), do: Enum.reduce(cases, 0, &Bitwise.bor(elem(&1, 1), &2))

  defp find_cases!(values, cases, true) when is_list(values),
    do: Enum.flat_map(values, &find_cases!(&1, cases, false))

  defp find_cases!(value, cases, _bits?) do
    name = if is_atom(value) or is_binary(value), do: to_string(value)

    found =
      Enum.find(cases, fn {own, number} -> to_string(own) == name or number === value end) ||
        Enum.find(cases, &(Macro.underscore(to_string(elem(&1, 0))) == name))

    if found == nil do
      choices = Enum.map_join(cases, ", ", &(":" <> to_string(elem(&1, 0))))
      raise ArgumentError, "expected one of #{choices}, got: #{show(value)}"
    end

    [found]
  end

  # Parsing takes a worker, and these do not.
  defp type("index"), do: Type.index()
  defp type("i" <> width), do: Type.i(String.to_integer(width))
  defp type(text) when is_binary(text), do: Type.get(text)
  defp type(type), do: type

  defp expected({:integer, type}) when type != nil, do: "an integer"
  defp expected({:float, type}) when type != nil, do: "a number"

  defp expected({list, of}) when list in [:array, :dense_array, :elements] and of != nil,
    do: "a list"

  defp expected(kind) when kind in [:boolean, :unit], do: "a boolean"
  defp expected(kind) when kind in [:string, :symbol], do: "a string"
  defp expected(_kind), do: "an attribute, since nothing fixes its type"

  defp show(value), do: inspect(value, charlists: :as_lists)
end
