defmodule Beaver.MLIR.ODS.AttributeRecord do
  @moduledoc false
  # What TableGen says of an op's attribute or property: enough to make it from a plain value.

  import Beaver.MLIR.ODS.TableGen, only: [get: 2, instances: 2, is?: 2]

  alias Beaver.MLIR.ODS.TableGen

  @typedoc "An op may be built without one that is `optional?`. An enum's default is a case's name."
  @type t :: %{
          name: String.t(),
          kind: kind(),
          optional?: boolean(),
          default: default() | nil
        }
  @type default :: boolean() | integer() | String.t() | [default()] | {:cpp, String.t()}

  @typedoc """
  A string is a type, such as `"i64"`, and is `nil` where the op does not fix it. `:at_most_one`
  is an array that is empty for no value. `:other` has the C++ class.
  """
  @type kind ::
          {:integer | :float | :dense_array | :elements, String.t() | nil}
          | {:array | :at_most_one, kind()}
          | {:enum, enum()}
          | {:other, String.t()}
          | :boolean
          | :unit
          | :string
          | :symbol
          | :type
          | :affine_map
          | :integer_set
          | :dictionary
          | :any

  @typedoc """
  The attribute is an integer of a type, or the cases' names between two texts. A name that is no
  identifier goes in quotes, and only an enum of `bits?` takes several.
  """
  @type enum :: %{
          name: String.t(),
          cases: [{String.t(), integer()}],
          bits?: boolean(),
          form:
            {:integer, String.t()}
            | {:text, open :: String.t(), separator :: String.t() | nil, close :: String.t()}
        }

  @plain %{
    "AffineMapAttr" => :affine_map,
    "Attribute" => :any,
    "BoolAttr" => :boolean,
    "DenseBoolArrayAttr" => {:dense_array, "i1"},
    "DictionaryAttr" => :dictionary,
    "FlatSymbolRefAttr" => :symbol,
    "IntegerSetAttr" => :integer_set,
    "StringAttr" => :string,
    "SymbolRefAttr" => :symbol,
    "TypeAttr" => :type,
    "TypedAttr" => :any,
    "UnitAttr" => :unit
  }

  @spec read(TableGen.t(), String.t(), TableGen.entry()) :: t()
  def read(records, name, record) do
    default = record["defaultValue"] |> to_string() |> String.trim()
    {enum, _attribute} = enum(records, innermost(records, record)) || {nil, nil}

    %{
      name: name,
      kind: kind(records, record),
      optional?: record["isOptional"] == 1 or default != "",
      default: default(default, if(enum, do: cases(records, enum), else: []))
    }
  end

  # `OptionalAttr`, `ConfinedAttr` and their like each wrap another record.
  defp innermost(records, record) do
    inner = get(records, record["baseAttr"] || record["baseProperty"])
    if inner, do: innermost(records, inner), else: record
  end

  defp kind(records, record) do
    base = innermost(records, record)

    case {enum(records, base), is?(base, "Property")} do
      {{enum, attribute}, _} -> {:enum, describe(records, enum, attribute)}
      {nil, true} -> if is?(base, "_cls_UnitProp"), do: :unit, else: property(base["storageType"])
      {nil, false} -> stored(records, base)
    end
  end

  defp property("bool"), do: :boolean
  defp property("std::string"), do: :string
  defp property("int" <> bits), do: {:integer, "i" <> String.trim_trailing(bits, "_t")}

  defp property("std::optional<" <> type),
    do: {:at_most_one, property(String.slice(type, 0..-2//1))}

  defp property(class), do: {:other, class}

  defp stored(records, record) do
    class = String.trim(record["storageType"] || "::mlir::Attribute")

    case String.replace_prefix(class, "::mlir::", "") do
      name when is_map_key(@plain, name) -> @plain[name]
      "IntegerAttr" -> {:integer, scalar(get(records, record["valueType"]))}
      "FloatAttr" -> {:float, scalar(get(records, record["valueType"]))}
      "ArrayAttr" -> {:array, element(records, get(records, record["elementAttr"]))}
      name -> aggregate(name, record["summary"]) || {:other, class}
    end
  end

  defp element(_records, nil), do: :any
  defp element(records, record), do: kind(records, record)

  # Only the summary tells what elements hold.
  defp aggregate(name, summary) do
    case {Regex.run(~r/^Dense(\w+)ArrayAttr$/, name), String.ends_with?(name, "ElementsAttr")} do
      {[_, type], _} -> {:dense_array, String.downcase(type)}
      {nil, true} -> {:elements, summarised(summary)}
      {nil, false} -> nil
    end
  end

  defp scalar(type), do: type && summarised(type["summary"])

  defp summarised(summary) do
    case String.split(summary, ["-bit ", " "]) do
      ["index" | _] -> "index"
      [bits, "signless" | _] -> "i#{bits}"
      [bits, "signed" | _] -> "si#{bits}"
      [bits, "unsigned" | _] -> "ui#{bits}"
      [bits, "float" | _] -> "f#{bits}"
      _any -> nil
    end
  end

  # The enum that a record holds, with the definition of the attribute that spells it, if any.
  defp enum(records, record) do
    cond do
      is?(record, "EnumInfo") -> {record, nil}
      is?(record, "EnumProp") -> {get(records, record["enum"]), nil}
      is?(record, "EnumAttr") -> {get(records, record["enum"]), record}
      is?(record, "DialectAttr") -> wrapped_enum(records, record["storageType"])
      true -> nil
    end
  end

  # Some attributes, such as LLVM's linkage, have an enum as their one parameter, by its C++ name.
  defp wrapped_enum(records, class) do
    with %{"parameters" => %{"args" => [[parameter, _name]]}, "assemblyFormat" => "" <> _} = own <-
           Enum.find(instances(records, "AttrDef"), &(&1["cppType"] == class)),
         type = if(is_binary(parameter), do: parameter, else: get(records, parameter)["cppType"]),
         suffix = "::" <> String.trim_leading(type, "::"),
         %{} = enum <-
           Enum.find(instances(records, "EnumInfo"), &String.ends_with?(&1["cppType"], suffix)) do
      {enum, own}
    else
      _no_enum -> nil
    end
  end

  defp describe(records, enum, attribute) do
    %{
      name: enum["className"],
      cases: for(each <- cases(records, enum), do: {each["str"], each["value"]}),
      bits?: is?(enum, "BitEnumBase"),
      form: form(records, enum, attribute)
    }
  end

  defp cases(records, enum), do: Enum.map(enum["enumerants"], &get(records, &1))

  defp form(_records, enum, nil), do: {:integer, "i#{enum["bitwidth"]}"}

  defp form(records, enum, attribute) do
    format = String.replace(attribute["assemblyFormat"] || "$value", "`", "")
    [open, close] = format |> String.split(~r/\$\w+|\bparams\b/) |> Enum.map(&String.trim/1)
    dialect = get(records, attribute["dialect"])["name"]
    {:text, "##{dialect}<#{attribute["mnemonic"]} #{open}", enum["separator"], close <> ">"}
  end

  # A default is C++.
  defp default(none, _cases) when none in ["", "std::nullopt"], do: nil
  defp default(boolean, _cases) when boolean in ~w(true false), do: boolean == "true"

  defp default("{" <> list, cases) do
    for item <- String.split(list, [",", "}"]),
        String.trim(item) != "",
        do: default(String.trim(item), cases)
  end

  defp default(code, cases) do
    symbol = code |> String.split("::") |> List.last()

    case {Enum.find(cases, &(&1["symbol"] == symbol)), literal(code)} do
      {%{"str" => name}, _literal} -> name
      {nil, literal} -> literal || {:cpp, code}
    end
  end

  defp literal(code) do
    case Regex.run(~r/^(?:static_cast<\w+>\()?(?:0x([\da-f]+)|(-?\d+)|"([^"\\]*)")\)?$/i, code) do
      [_, hexadecimal] -> String.to_integer(hexadecimal, 16)
      [_, "", decimal] -> String.to_integer(decimal)
      [_, "", "", string] -> string
      nil -> nil
    end
  end
end
