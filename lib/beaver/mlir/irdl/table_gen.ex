defmodule Beaver.MLIR.IRDL.TableGen do
  @moduledoc false
  # Turns TableGen's records into IRDL. The native side is the judge of each format: a type whose
  # format it refuses keeps its text verbatim, and an op the generic form.

  import Beaver.MLIR.ODS.TableGen, only: [instances: 2]

  alias Beaver.MLIR
  alias Beaver.MLIR.IRDL.Import

  alias Beaver.MLIR.IRDL.TableGen.{
    Classes,
    Definition,
    Elements,
    Format,
    Ops,
    Predicate,
    Source,
    Tree
  }

  alias Beaver.MLIR.ODS
  alias Zirium.Runtime.Native

  # A constraint of fewer nodes reads as well as its name.
  @worth_a_name 4

  @spec import([Path.t()], keyword()) :: {:ok, Import.t()} | {:error, String.t()}
  def import(paths, options) do
    with {:ok, records} <- read(paths, options[:include_dirs]),
         {:ok, source} <- Source.new(records, options[:dialect], options[:as]) do
      MLIR.Context.with_context([plugins: false], &translate(source, &1))
    else
      {:error, message} -> {:error, explain(message)}
    end
  end

  defp explain(message) do
    if message =~ "\uFEFF",
      do: "TableGen cannot read a byte order mark; save the file without one:\n#{message}",
      else: message
  end

  # TableGen takes one file, so several are included in one.
  defp read([_, _ | _] = paths, include_dirs) do
    whole =
      Path.join(
        System.tmp_dir!(),
        "zirium-#{System.pid()}-#{System.unique_integer([:positive])}.td"
      )

    try do
      File.write!(whole, Enum.map(paths, &~s(include "#{Path.expand(&1)}"\n)))
      ODS.TableGen.read(whole, Enum.map(paths, &Path.dirname/1) ++ include_dirs)
    after
      File.rm(whole)
    end
  end

  defp read([path], include_dirs), do: ODS.TableGen.read(path, include_dirs)
  defp read([], _include_dirs), do: {:error, "expected at least one file"}

  defp translate(source, ctx) do
    with {:ok, source} <- find_foreign(source, ctx),
         {:ok, elements} <- elements(source, %{}, ctx),
         {source, by_record} = with_elements(source, elements),
         definitions = elements ++ Enum.map(source.ops, &Ops.read(source, &1, by_record)),
         {:ok, definitions} <- repair(definitions, source, ctx) do
      {schema, trees} = Definition.schema(definitions, source, ctx)
      {:ok, result(source, definitions, trees, to_string(Native.irdl_write(ctx, [schema])))}
    end
  end

  defp find_foreign(source, ctx) do
    names =
      for it <- instances(source.records, "AttrOrTypeDef"),
          it["mnemonic"] not in [nil, ""] and not Source.own?(source, it),
          do: Source.spelling(source, it)

    probes =
      for {name, index} <- Enum.with_index(names) do
        parameter = {"it", Tree.base(name), false, nil}
        %Definition{kind: :type, name: "probe_#{index}", record: %{}, attributes: [parameter]}
      end

    with {:ok, problems} <- problems(probes, source, ctx),
         do:
           {:ok,
            %{
              source
              | foreign:
                  for({name, nil} <- Enum.zip(names, problems), into: MapSet.new(), do: name)
            }}
  end

  defp elements(source, refused, ctx) do
    elements = Elements.all(source, refused)

    with {:ok, problems} <- problems(elements, source, ctx) do
      new =
        for {%{record: %{"!name" => record}}, "" <> problem} <- Enum.zip(elements, problems),
            not is_map_key(refused, record),
            into: %{},
            do: {record, reason(problem)}

      if new == %{}, do: {:ok, elements}, else: elements(source, Map.merge(refused, new), ctx)
    end
  end

  defp with_elements(source, elements) do
    parameters =
      for it <- elements,
          not Elements.verbatim?(it) and it.cases == nil,
          into: %{},
          do: {it.record["!name"], Enum.map(it.attributes, &elem(&1, 0))}

    {%{source | parameters: parameters}, Map.new(elements, &{&1.record["!name"], &1})}
  end

  defp repair(definitions, source, ctx) do
    with {:ok, problems} <- problems(definitions, source, ctx) do
      case {Enum.find(problems, & &1), Enum.zip_with(definitions, problems, &loosen/2)} do
        {nil, _same} -> {:ok, definitions}
        {problem, ^definitions} -> {:error, problem}
        {_problem, looser} -> repair(looser, source, ctx)
      end
    end
  end

  defp loosen(%{kind: :op} = op, "" <> problem) do
    case Regex.run(~r/the default of '(\w+)'/, problem) do
      [_, name] ->
        attributes =
          for it <- op.attributes, do: if(elem(it, 0) == name, do: put_elem(it, 3, nil), else: it)

        Definition.lose(
          %{op | attributes: attributes},
          :default,
          "attribute '#{name}' has no default, as it would not fit"
        )

      nil ->
        if op.format, do: Format.drop(op, reason(problem)), else: op
    end
  end

  defp loosen(definition, _problem), do: definition

  # A column would be one of the rewritten format.
  defp reason(problem),
    do:
      String.replace(
        problem,
        ~r/\A\w+ '[^']*' has (an invalid format, column \d+: |an ambiguous format: |a format, but )/,
        ""
      )

  defp problems(definitions, source, ctx) do
    {schema, _trees} = Definition.schema(definitions, source, ctx)

    with {:error, [{_, _, message, _} | _]} <- Native.irdl_problems(ctx, schema),
         do: {:error, message}
  end

  defp result(source, definitions, trees, irdl) do
    ops = Enum.filter(definitions, &(&1.kind == :op))
    with_syntax = Enum.filter(ops, &(&1.format != nil or List.keymember?(&1.losses, :format, 0)))

    losses =
      &for({kind, what} <- &1.losses, do: {Definition.spelling(&1, source.name), kind, what})

    %Import{
      name: source.name,
      irdl: irdl,
      losses: Enum.flat_map(definitions, losses),
      formats: %{
        carried: Enum.count(ops, & &1.format),
        declarative: Enum.count(with_syntax, &(&1.record["hasCustomAssemblyFormat"] != 1)),
        custom: length(with_syntax)
      },
      notes: notes(source, definitions, trees)
    }
  end

  defp notes(source, definitions, trees) do
    names = constraint_names(source)

    each =
      Enum.zip_with(definitions, trees, fn definition, trees ->
        %{
          doc: doc(definition.record),
          losses: Enum.map(definition.losses, &elem(&1, 1)),
          names:
            for(
              {tree, id} <- Enum.with_index(trees),
              name = names[tree],
              into: %{},
              do: {id, name}
            )
        }
      end)

    %{doc: doc(source.dialect), definitions: each}
  end

  defp doc(record) do
    lines = String.split(record["description"] || "", ~r/\r?\n/)

    indents =
      for line <- lines,
          String.trim(line) != "",
          do: byte_size(line) - byte_size(String.trim_leading(line, " "))

    indent = Enum.min(indents, fn -> 0 end)

    description =
      Enum.map_join(lines, "\n", &String.trim_trailing(String.slice(&1, indent..-1//1)))

    String.trim("#{Source.squeeze(record["summary"])}\n\n#{String.trim(description)}")
  end

  # Of the records that give one constraint, the name comes from the one that loses the least.
  defp constraint_names(source) do
    named =
      for class <- ["TypeConstraint", "AttrConstraint"],
          %{"!anonymous" => false} = record <- instances(source.records, class),
          tree = Predicate.of(source, record),
          Tree.size(Tree.settle(tree)) >= @worth_a_name and
            not match?({:plain, _, _}, Tree.settle(tree)),
          do:
            {{length(Tree.code(tree)), byte_size(record["!name"])}, Tree.settle(tree),
             record["!name"]}

    for {_rank, tree, name} <- Enum.sort(named, :desc),
        into: %{Classes.floats() => "AnyFloat"},
        do: {tree, name}
  end
end
