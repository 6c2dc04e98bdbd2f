defmodule Toy.Generator do
  @moduledoc """
  Builds `Toy.Dialect` ops from a syntax tree, each at its place in the source.

  Only literals and the arguments of `main` have shapes yet. Other values are `!toy.open`.
  """

  use Beaver

  alias Beaver.MLIR.{Attribute, Location}
  alias Toy.{Dialect, Error, Names, Parser, Types}

  @operators %{
    "+" => &Dialect.add/1,
    "-" => &Dialect.sub/1,
    "*" => &Dialect.mul/1,
    "@" => &Dialect.matmul/1
  }

  @doc "The module for a program whose `main` gets these shapes. Raises `Toy.Error`."
  @spec generate!([Parser.declaration()], [Types.shape()], MLIR.Context.t(), String.t()) ::
          MLIR.Module.t()
  def generate!(program, shapes, ctx, file) do
    globals = Names.index!(for declaration <- program, do: {elem(declaration, 1), declaration})
    for {:struct, _name, fields} <- program, do: Names.index!(Enum.map(fields, &{&1, :field}))
    check_main!(globals["main"], shapes)

    mlir ctx: ctx, loc: Location.file(name: file, line: 1, column: 1) do
      module do
        scope = %{file: file, globals: globals, variables: %{}, ip: Beaver.Env.ip()}

        for {:fn, {name, _at}, parameters, _lets, _result} = function <- program do
          if name == "main",
            do: function(function, Enum.map(shapes, &Types.build({:tensor, &1})), scope),
            else: function(function, Enum.map(parameters, fn _ -> Dialect.open() end), scope)
        end
      end
    end
  end

  defp check_main!({:fn, name, parameters, _, _}, shapes),
    do: check_count!(name, parameters, shapes)

  defp check_main!(_other, _shapes), do: Error.raise!({1, 1}, "there is no function `main`")

  defp function({:fn, {name, at}, parameters, lets, result}, types, scope) do
    mlir ip: scope.ip, loc: location(at, scope) do
      signature = Type.function(types, [Dialect.open()])

      visibility = if name != "main", do: :private

      Dialect.func sym_name: name, sym_visibility: visibility, function_type: signature do
        region do
          block entry(arguments >>> types) do
            variables = Names.index!(Enum.zip(parameters, arguments))

            scope =
              Enum.reduce(lets, %{scope | ip: Beaver.Env.ip(), variables: variables}, &let/2)

            loc = location(elem(result, 1), scope)

            Dialect.return(Dialect.cast(value(result, scope), loc: loc) >>> Dialect.open(),
              loc: loc
            ) >>> []
          end
        end
      end >>> []
    end
  end

  defp let({{name, _at}, expression}, scope),
    do: put_in(scope.variables[name], value(expression, scope))

  defp value(expression, scope) do
    mlir ip: scope.ip, loc: location(elem(expression, 1), scope) do
      case expression do
        {:variable, at, name} ->
          Names.fetch!(scope.variables, {name, at}, "variable")

        {:literal, _at, shape, elements} ->
          type = Types.build({:tensor, shape})
          Dialect.constant(value: Attribute.dense_elements(elements, type)) >>> type

        {:binary, _at, operator, left, right} ->
          @operators[operator].(value(left, scope), value(right, scope)) >>> Dialect.open()

        {:transpose, _at, input} ->
          Dialect.transpose(value(input, scope)) >>> Dialect.open()

        {:reshape, _at, input, shape} ->
          Dialect.reshape(value(input, scope), shape: shape) >>>
            Dialect.open()

        {:field, _at, input, name} ->
          Dialect.field(value(input, scope), name: name) >>> Dialect.open()

        {:call, at, name, arguments} ->
          callee = Names.fetch!(scope.globals, {name, at}, "function or struct")
          check_count!({name, at}, elem(callee, 2), arguments)
          invoke(callee, Enum.map(arguments, &value(&1, scope))) >>> Dialect.open()
      end
    end
  end

  defp invoke(%Beaver.SSA{arguments: [callee, values]} = ssa) do
    case callee do
      {:fn, {name, _at}, _parameters, _lets, _result} ->
        Dialect.call(%{ssa | arguments: [values, callee: name]})

      {:struct, {name, _at}, fields} ->
        fields = Enum.map(fields, &elem(&1, 0))
        Dialect.pack(%{ssa | arguments: [values, name: name, fields: fields]})
    end
  end

  defp check_count!({name, at}, wanted, given) do
    if length(wanted) != length(given) do
      noun = if length(wanted) == 1, do: "argument", else: "arguments"
      Error.raise!(at, "`#{name}` takes #{length(wanted)} #{noun}, but got #{length(given)}")
    end
  end

  defp location({line, column}, scope),
    do: Location.file(name: scope.file, line: line, column: column)
end
