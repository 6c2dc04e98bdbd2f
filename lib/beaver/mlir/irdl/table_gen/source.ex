defmodule Beaver.MLIR.IRDL.TableGen.Source do
  @moduledoc false
  # One dialect among the records of a file, and what the names of C++ classes mean there.

  import Beaver.MLIR.ODS.TableGen, only: [instances: 2, is?: 2]

  alias Beaver.MLIR.ODS.TableGen

  @enforce_keys [:records, :dialect, :name, :ops, :elements, :classes]
  defstruct @enforce_keys ++ [foreign: MapSet.new(), parameters: %{}]

  @typedoc """
  `name` is the one that the dialect gets. `foreign` has the types and attributes of other
  dialects that this MLIR knows, and `parameters` the names of those of each of our own that are
  not verbatim, by record.
  """
  @type t :: %__MODULE__{
          records: TableGen.t(),
          dialect: TableGen.entry(),
          name: String.t(),
          ops: [TableGen.entry()],
          elements: [TableGen.entry()],
          classes: %{{class(), String.t()} => [{String.t(), TableGen.entry()}]},
          foreign: MapSet.t(String.t()),
          parameters: %{String.t() => [String.t()]}
        }

  @type class :: :element | :enum | :integer_enum | :op

  @doc "Without a name, the dialect is the one that has ops."
  @spec new(TableGen.t(), String.t() | nil, String.t() | nil) :: {:ok, t()} | {:error, String.t()}
  def new(records, wanted, new_name) do
    [ops, elements] = for it <- ["Op", "AttrOrTypeDef"], do: in_order(instances(records, it))
    elements = Enum.filter(elements, &(&1["mnemonic"] not in [nil, ""]))
    owner = &records[(&1["opDialect"] || &1["dialect"])["def"]]
    names = &(&1 |> Enum.map(fn it -> owner.(it)["name"] end) |> Enum.uniq())

    with {:ok, name} <- choose(wanted, names.(ops), names.(ops ++ elements)) do
      [ops, elements] =
        for all <- [ops, elements], do: Enum.filter(all, &(owner.(&1)["name"] == name))

      {:ok,
       %__MODULE__{
         records: records,
         dialect: owner.(hd(ops ++ elements)),
         name: new_name || name,
         ops: ops,
         elements: elements,
         classes: classes(records)
       }}
    end
  end

  @spec get(t(), TableGen.ref() | nil) :: TableGen.entry() | nil
  def get(source, ref), do: TableGen.get(source.records, ref)

  @spec own?(t(), TableGen.entry()) :: boolean()
  def own?(source, record) do
    dialect = get(source, record["opDialect"] || record["dialect"])
    dialect["name"] == source.dialect["name"]
  end

  @doc "The record of a C++ class, whose name may lack namespaces. The dialect's own come first."
  @spec class(t(), class(), String.t()) :: TableGen.entry() | nil
  def class(source, class, name) do
    name = name |> String.replace(~r/\s/, "") |> String.trim_leading("::")
    home = qualify(source.dialect["cppNamespace"], "")

    fitting =
      for {full, _record} = it <- Map.get(source.classes, {class, last(name)}, []),
          String.ends_with?(full, "::" <> name) or String.ends_with?("::mlir::" <> name, full),
          do: it

    case Enum.find(fitting, List.first(fitting), &String.starts_with?(elem(&1, 0), home)) do
      {_full, record} -> record
      nil -> nil
    end
  end

  @doc "The name in the IR of an op, or with its sigil of a type or an attribute."
  @spec spelling(t(), TableGen.entry()) :: String.t()
  def spelling(source, record) do
    dialect = get(source, record["opDialect"] || record["dialect"])
    name = if own?(source, record), do: source.name, else: dialect["name"]
    "#{sigil(record)}#{name}.#{record["opName"] || record["mnemonic"]}"
  end

  @spec sigil(TableGen.entry()) :: String.t()
  def sigil(record) do
    cond do
      is?(record, "TypeDef") -> "!"
      is?(record, "AttrDef") -> "#"
      true -> ""
    end
  end

  @doc "Its traits, with those that they list or depend on."
  @spec traits(t(), TableGen.entry()) :: [TableGen.entry()]
  def traits(source, record),
    do: source |> expand(record["traits"]) |> Enum.uniq_by(& &1["!name"])

  @doc "A trait's C++ class, without MLIR's namespaces and without arguments, or else its record's."
  @spec trait_name(TableGen.entry()) :: String.t()
  def trait_name(trait) do
    case trait["cppInterfaceName"] || trait["trait"] do
      nil ->
        if trait["!anonymous"], do: List.last(trait["!superclasses"]), else: trait["!name"]

      class ->
        namespace(trait) <>
          (class |> String.split("<") |> hd() |> String.replace_suffix("::Trait", "") |> last())
    end
  end

  # A dialect may have a trait of its own by the name of one of MLIR's.
  defp namespace(trait) do
    namespace = String.trim_leading(trait["cppNamespace"] || "mlir", "::")

    if namespace =~ ~r/\Amlir(::\w+Trait)?\z/,
      do: "",
      else: String.replace_prefix(namespace, "mlir::", "") <> "::"
  end

  @spec trait?(t(), TableGen.entry(), String.t()) :: boolean()
  def trait?(source, record, name),
    do: Enum.any?(traits(source, record), &(trait_name(&1) == name))

  @doc "Text on one line."
  @spec squeeze(String.t() | nil) :: String.t()
  def squeeze(text), do: (text || "") |> String.split() |> Enum.join(" ")

  @doc "Where a record is defined."
  @spec place(TableGen.entry()) :: {String.t(), non_neg_integer()}
  def place(record) do
    case Regex.run(~r/\A(.*):(\d+)\z/, List.last(record["!locs"] || []) || "") do
      [_, file, line] -> {file, String.to_integer(line)}
      nil -> {"-", 0}
    end
  end

  defp choose(nil, [only], _all), do: {:ok, only}
  defp choose(nil, [], [only]), do: {:ok, only}
  defp choose(nil, _, []), do: {:error, "the file defines no op, type or attribute"}
  defp choose(nil, _, all), do: {:error, "name one of the file's dialects: #{inspect(all)}"}

  defp choose(name, _with_ops, all) do
    if name in all,
      do: {:ok, name},
      else:
        {:error,
         "the file defines nothing in a dialect named #{inspect(name)}; it has #{inspect(all)}"}
  end

  defp in_order(records), do: Enum.sort_by(records, &place/1)

  defp expand(source, refs) do
    Enum.flat_map(refs || [], fn ref ->
      trait = get(source, ref)

      if is?(trait, "TraitList"),
        do: expand(source, trait["traits"]),
        else: [trait | expand(source, trait["dependentTraits"])]
    end)
  end

  defp classes(records) do
    named = fn class, record, name -> {class, qualify(record["cppNamespace"], name), record} end
    enums = instances(records, "EnumInfo")

    Enum.concat([
      for(it <- instances(records, "AttrOrTypeDef"), do: {:element, qualify(it["cppType"]), it}),
      for(it <- enums, do: named.(:enum, it, it["className"])),
      for(
        %{"genSpecializedAttr" => 1} = it <- enums,
        do: named.(:integer_enum, it, it["specializedAttrClassName"])
      ),
      for(it <- instances(records, "Op"), do: named.(:op, it, op_class(it["!name"])))
    ])
    |> Enum.group_by(fn {class, name, _} -> {class, last(name)} end, &Tuple.delete_at(&1, 0))
  end

  # What comes before the first underscore is taken for the dialect.
  defp op_class("_" <> _ = name), do: name
  defp op_class(name), do: name |> String.split("_", parts: 2) |> List.last()

  defp qualify(namespace, name), do: qualify("#{namespace}::#{name}")
  defp qualify(name), do: "::" <> String.trim_leading(name, "::")
  defp last(name), do: name |> String.split("::") |> List.last()
end
