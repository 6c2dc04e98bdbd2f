defmodule Beaver.MLIR.IRDL.TableGen.Classes do
  @moduledoc false
  # The constraint that stands for a C++ class of types or attributes.

  import Beaver.MLIR.IRDL.TableGen.Tree
  import Beaver.MLIR.ODS.TableGen, only: [is?: 2]

  alias Beaver.MLIR.IRDL.TableGen.{Source, Tree}
  alias Beaver.MLIR.ODS.TableGen

  @floats ~w(f16 bf16 tf32 f32 f64 f80 f128 f4E2M1FN f6E2M3FN f6E3M2FN f8E3M4 f8E4M3 f8E4M3FN
             f8E4M3FNUZ f8E4M3B11FNUZ f8E5M2 f8E5M2FNUZ f8E8M0FNU)

  @dense "#builtin.dense_int_or_fp_elements"

  @bases %{
    "IntegerType" => "!builtin.integer",
    "ComplexType" => "!builtin.complex",
    "FunctionType" => "!builtin.function",
    "TupleType" => "!builtin.tuple",
    "VectorType" => "!builtin.vector",
    "RankedTensorType" => "!builtin.tensor",
    "UnrankedTensorType" => "!builtin.unranked_tensor",
    "TensorType" => ["!builtin.tensor", "!builtin.unranked_tensor"],
    "MemRefType" => "!builtin.memref",
    "UnrankedMemRefType" => "!builtin.unranked_memref",
    "BaseMemRefType" => ["!builtin.memref", "!builtin.unranked_memref"],
    "Type" => "#builtin.type",
    "TypeAttr" => "#builtin.type",
    "AffineMapAttr" => "#builtin.affine_map",
    "IntegerSetAttr" => "#builtin.integer_set",
    "ArrayAttr" => "#builtin.array",
    "DictionaryAttr" => "#builtin.dictionary",
    "FloatAttr" => "#builtin.float",
    "IntegerAttr" => "#builtin.integer",
    "SymbolRefAttr" => "#builtin.symbol_ref",
    "UnitAttr" => "#builtin.unit",
    "DenseArrayAttr" => "#builtin.dense_array",
    "DenseIntOrFPElementsAttr" => @dense,
    "DenseElementsAttr" => [@dense, "#builtin.dense_string_elements"]
  }

  # Subclasses whose own condition is C++.
  @supersets %{
    "FixedVectorType" => "!builtin.vector",
    "ScalableVectorType" => "!builtin.vector",
    "FlatSymbolRefAttr" => "#builtin.symbol_ref"
  }

  @exact %{
    "IndexType" => "index",
    "NoneType" => "none",
    "BFloat16Type" => "bf16",
    "FloatTF32Type" => "tf32"
  }

  @doc "`nil` for a class that only C++ knows."
  @spec tree(Source.t(), String.t()) :: Tree.t() | nil
  def tree(source, class) do
    element = Source.class(source, :element, class)

    cond do
      element && Source.own?(source, element) && element["mnemonic"] not in [nil, ""] ->
        own(element)

      tree = builtin(source, String.replace(class, ~r/\A(::)?mlir::/, "")) ->
        tree

      element ->
        foreign(source, element)

      enum = Source.class(source, :integer_enum, class) ->
        integer_enum(source, enum)

      true ->
        nil
    end
  end

  @doc "Its argument is the sigil and the mnemonic."
  @spec own(TableGen.entry()) :: Tree.t()
  def own(element), do: {:base, {Source.sigil(element), element["mnemonic"]}, []}

  @spec floats() :: Tree.t()
  def floats, do: any_of(Enum.map(@floats, &type/1))

  @doc "An imported type implements no interface, so one that did is an alternative beside it."
  @spec or_implementing(Tree.t(), Source.t(), String.t()) :: Tree.t()
  def or_implementing(tree, source, interface) do
    own = for it <- source.elements, Source.trait?(source, it, interface), do: own(it)
    any_of([tree | own])
  end

  @doc "The names and values of an enum's cases."
  @spec cases(Source.t(), TableGen.entry()) :: [{String.t(), integer()}]
  def cases(source, enum),
    do: for(ref <- enum["enumerants"], it = Source.get(source, ref), do: {it["str"], it["value"]})

  defp builtin(_source, class) when is_map_key(@bases, class), do: base(@bases[class])
  defp builtin(_source, class) when is_map_key(@exact, class), do: type(@exact[class])

  defp builtin(_source, class) when is_map_key(@supersets, class),
    do: cpp("isa<#{class}>", base(@supersets[class]))

  defp builtin(_source, "Attribute"), do: any()
  defp builtin(_source, "BoolAttr"), do: boolean()
  defp builtin(_source, "StringAttr"), do: string()
  defp builtin(_source, "DenseBoolArrayAttr"), do: dense_array("i1")
  defp builtin(source, "FloatType"), do: or_implementing(floats(), source, "FloatType")

  defp builtin(source, "ShapedType"),
    do: or_implementing(wrap(:shaped_of, any()), source, "ShapedType")

  defp builtin(source, "ElementsAttr"),
    do: or_implementing(wrap(:typed, wrap(:shaped_of, any())), source, "ElementsAttr")

  defp builtin(_source, "DenseFPElementsAttr"), do: elements(floats())

  defp builtin(_source, "DenseIntElementsAttr"),
    do: elements(any_of([base("!builtin.integer"), type("index")]))

  defp builtin(_source, class) do
    case Regex.run(~r/\A(?:Dense([IF]\d+)ArrayAttr|Float(\w+)Type)\z/, class) do
      [_, element] -> dense_array(String.downcase(element))
      [_, "", float] -> if "f#{float}" in @floats, do: type("f#{float}")
      nil -> nil
    end
  end

  defp dense_array(element), do: wrap(:plain, wrap(:dense_array, type(element)))
  defp elements(element), do: all_of([base(@dense), wrap(:typed, wrap(:shaped_of, element))])

  defp foreign(source, element) do
    name = Source.spelling(source, element)

    cond do
      name not in source.foreign -> nil
      is?(element, "TypeDef") and sole?(element) -> type(name)
      true -> base(name)
    end
  end

  defp sole?(element),
    do:
      element["parameters"]["args"] == [] and element["hasCustomAssemblyFormat"] != 1 and
        element["assemblyFormat"] in [nil, ""]

  defp integer_enum(source, enum) do
    type = "i#{enum["bitwidth"]}"
    values = for {_name, value} <- cases(source, enum), do: attribute("#{value} : #{type}")

    if is?(enum, "BitEnumBase"),
      do: cpp("isa<#{enum["specializedAttrClassName"]}>", number("integer", type)),
      else: all_of([number("integer", type), any_of(values)])
  end
end
