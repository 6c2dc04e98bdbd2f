defmodule Beaver.Slang.Compiler.Functions do
  @moduledoc false
  # The public functions that a declaration adds to its module.

  alias Beaver.Slang.Compiler.Declaration

  @doc "The op's name and builder, or the constructor of a type or attribute."
  @spec constructors(Declaration.t(), String.t()) :: Macro.t()
  def constructors(%Declaration{kind: :constraint}, _dialect), do: nil

  def constructors(%Declaration{kind: :op, name: name, doc: doc} = op, dialect) do
    full_name = spelling(op, dialect)

    quote do
      @doc unquote(documentation(doc, ~s(Returns `"#{full_name}"`.)))
      @spec unquote(name)() :: String.t()
      def unquote(name)(), do: unquote(full_name)

      @doc unquote(documentation(doc, "Builds `#{full_name}` on the left of `>>>`."))
      @spec unquote(name)(Beaver.SSA.t()) :: term()
      def unquote(name)(ssa),
        do: Beaver.SSA.evaluate(unquote(arranged(op, quote(do: ssa))), unquote(full_name))
    end
  end

  def constructors(%Declaration{name: name, env: env} = declaration, dialect) do
    definition = Macro.escape({declaration.kind, dialect, declaration.mnemonic, env.module})
    parameters = for {key, _} <- declaration.parameters, do: Macro.var(String.to_atom(key), nil)
    types = for _ <- parameters, do: quote(do: Beaver.Slang.Constraint.like())
    summary = "Returns `#{spelling(declaration, dialect)}`, to be created in a context later."

    {required, optional} =
      Enum.split(
        parameters,
        if(declaration.cases, do: 1, else: Declaration.arities(declaration).first)
      )

    head = required ++ for(it <- optional, do: quote(do: unquote(it) \\ nil))

    quote do
      @doc unquote(documentation(declaration.doc, summary))
      @spec unquote(name)(unquote_splicing(types), keyword()) :: Beaver.Slang.Element.t()
      def unquote(name)(unquote_splicing(head), options \\ []),
        do: Beaver.Slang.Element.new(unquote(definition), unquote(parameters), options)

      unquote(if declaration.cases, do: any_case(declaration))
    end
  end

  @doc "Warns of each accessor whose name another declaration's function has."
  @spec warn_of_clashes([Declaration.t()], String.t()) :: :ok
  def warn_of_clashes(declarations, dialect) do
    taken =
      for it <- declarations,
          it.kind == :op or Declaration.arities(it).first <= 1,
          into: %{},
          do: {it.name, it}

    for declaration <- declarations,
        {_part, field, function} <- parts(declaration),
        reduce: taken do
      %{^function => other} = taken ->
        IO.warn(
          "#{function}/1 belongs to #{spelling(other, dialect)}, so #{field} of " <>
            "#{spelling(declaration, dialect)} has no accessor; use Beaver.Slang.fetch!/2",
          Macro.Env.stacktrace(declaration.env)
        )

        taken

      taken ->
        Map.put(taken, function, declaration)
    end

    :ok
  end

  @doc "One accessor for each named part, unless the module already uses the accessor's name."
  @spec accessors(Declaration.t(), String.t()) :: Macro.t()
  def accessors(%Declaration{kind: :constraint}, _dialect), do: nil

  def accessors(%Declaration{env: env} = declaration, dialect) do
    owner = spelling(declaration, dialect)
    subject = Macro.var(declaration.kind, __MODULE__)

    for {part, field, function} <- parts(declaration),
        not Module.defines?(env.module, {function, 1}) do
      summary = "Returns the #{part} `#{field}` of `#{owner}`."

      quote do
        @doc unquote(declaration.doc != false and summary)
        @spec unquote(function)(Beaver.Slang.subject()) :: Beaver.Slang.field()
        def unquote(function)(unquote(subject)),
          do: Beaver.Slang.Fields.fetch!(unquote(subject), unquote(field), unquote(owner))
      end
    end
  end

  defp parts(declaration) do
    for {part, entries} <- [
          parameter: declaration.parameters,
          operand: declaration.operands,
          result: declaration.results,
          attribute: declaration.attributes,
          region: declaration.regions,
          successor: declaration.successors
        ],
        field <- Enum.map(entries, &elem(&1, 0)),
        do: {part, field, :"#{declaration.name}_#{field}"}
  end

  defp any_case(%Declaration{name: name} = enum) do
    quote do
      @doc unquote(enum.doc != false and "The constraint that accepts any of the cases.")
      @spec unquote(name)() :: Beaver.Slang.Constraint.t()
      def unquote(name)(), do: Beaver.Slang.Constraint.base(unquote(name)(0))
    end
  end

  defp arranged(op, ssa) do
    operands = Enum.map(op.operands, &elem(&1, 0))
    forwarded = for {_name, kind} <- op.successors, do: if(is_tuple(kind), do: elem(kind, 1))

    if Enum.any?(forwarded),
      do:
        quote(
          do:
            Beaver.Slang.Successors.name_operands(
              unquote(ssa),
              unquote(operands),
              unquote(forwarded)
            )
        ),
      else: ssa
  end

  defp spelling(it, dialect),
    do: Beaver.Slang.Definition.spelling({it.kind, dialect, it.mnemonic, nil})

  defp documentation(false, _summary), do: false
  defp documentation(nil, summary), do: summary
  defp documentation(doc, _summary), do: doc
end
