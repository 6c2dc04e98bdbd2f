defmodule Toy.Inference do
  @moduledoc """
  The pass that gives every value its shape.

  Starting from `main`, it copies each function once for each list of argument types that it is
  called with, and applies `Toy.Rules` to the copy. Then it erases the generic functions.
  """

  use Beaver.MLIR.Pass, on: "builtin.module"

  alias Beaver.{MLIR, Walker}
  alias Beaver.MLIR.{Attribute, Location, Operation, Pass, Region, Type, Value}
  alias Toy.{Dialect, Rules, Types}

  @impl true
  def run(module, state) do
    functions = Operation.descendants(module, Dialect.func())
    generics = Map.new(functions, &{Attribute.value(&1[:sym_name]), &1})
    main = generics["main"]

    specialize("main", Types.parameters_of(main), %{generics: generics, calls: []}, %{})
    Enum.each(functions, &Operation.erase/1)
    state
  end

  # `copies` maps a name and argument types to the symbol and the result type of their copy.
  # `scope.calls` are the calls that led here, innermost first.
  defp specialize(name, types, _scope, copies) when is_map_key(copies, {name, types}),
    do: {copies[{name, types}], copies}

  defp specialize(name, types, scope, copies) do
    copy = Operation.clone(scope.generics[name])
    Operation.move_before(copy, scope.generics[name])

    # No name in a program has a dot, and nor has any in the C library.
    serial = Enum.count(copies, &match?({{^name, _}, _}, &1))
    symbol = if scope.calls == [], do: name, else: "#{name}.#{serial}"
    Operation.set_attribute(copy, :sym_name, Attribute.string(symbol))

    if symbol != name,
      do: Operation.set_attribute(copy, :sym_visibility, Attribute.string("private"))

    body = Region.first_block(Dialect.func_body(copy))
    Enum.zip_with(Walker.arguments(body), types, &Value.set_type(&1, Types.build(&2)))
    {ops, [return]} = Enum.split(Walker.operations(body), -1)
    copies = Enum.reduce(ops, copies, &infer(&1, scope, &2))

    result = Types.of(Dialect.return_value(return))
    signature = Type.function(Enum.map(types, &Types.build/1), [Types.build(result)])
    Operation.set_attribute(copy, :function_type, signature)
    {{symbol, result}, Map.put(copies, {name, types}, {symbol, result})}
  end

  defp infer(op, scope, copies) do
    {type, copies} =
      if Operation.name(op) == Dialect.call() do
        follow(op, scope, copies)
      else
        case Rules.infer(op) do
          {:ok, type} -> {type, copies}
          {:error, reason} -> fail!(op, scope, reason)
        end
      end

    Value.set_type(Operation.result(op, 0), Types.build(type))
    copies
  end

  defp follow(call, scope, copies) do
    name = callee(call)

    if name == "main" or name in Enum.map(scope.calls, &callee/1) do
      fail!(call, scope, "`#{name}` calls itself, and so would never return")
    end

    inner = %{scope | calls: [call | scope.calls]}
    {{symbol, result}, copies} = specialize(name, Rules.operand_types(call), inner, copies)
    Operation.set_attribute(call, :callee, Attribute.symbol_ref(symbol))
    {result, copies}
  end

  defp callee(call), do: Attribute.value(Dialect.call_callee(call))

  @spec fail!(Operation.t(), map(), String.t()) :: no_return()
  defp fail!(op, scope, reason) do
    [op | scope.calls]
    |> Enum.map(&Operation.location/1)
    |> Enum.reduce(&Location.call_site(&2, &1, ctx: MLIR.context(op)))
    |> Pass.fail!(reason)
  end
end
