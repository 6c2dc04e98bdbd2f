defmodule Toy.Inference do
  @moduledoc """
  The pass that gives every value its shape, by applying `Toy.Rules` to each op of `main` in turn.

  It runs after MLIR's inliner, which has left only the calls that recurse.
  """

  use Beaver.MLIR.Pass, on: "builtin.module"

  alias Beaver.{MLIR, Walker}
  alias Beaver.MLIR.{Operation, Pass, Region, Type, Value}
  alias Toy.{Dialect, Rules, Types}

  @impl true
  def run(module, state) do
    main = MLIR.SymbolTable.lookup(module, "main")
    body = Region.first_block(Dialect.func_body(main))
    {ops, [return]} = Enum.split(Walker.operations(body), -1)

    for op <- ops do
      case Rules.infer(op) do
        {:ok, type} -> Value.set_type(Operation.result(op, 0), Types.build(type))
        {:error, reason} -> Pass.fail!(Operation.location(op), reason)
      end
    end

    [inputs, results] =
      for it <- [Walker.arguments(body), Operation.operands(return)],
          do: Enum.map(it, &Value.type/1)

    Operation.set_attribute(main, :function_type, Type.function(inputs, results))
    state
  end
end
