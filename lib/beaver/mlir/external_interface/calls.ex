defmodule Beaver.MLIR.ExternalInterface.Calls do
  @moduledoc false
  # Inlining, symbol users, calls and functions.

  alias Beaver.{Deferred, MLIR, Options}
  alias Beaver.MLIR.ExternalInterface.{Answer, Method, Part}

  @spec interfaces() :: keyword([Method.t()])
  def interfaces do
    [
      inlining: [
        permission(:legal, 1),
        permission(:calls, 2),
        %Method{name: :returns, declare: fn op, _site -> Options.name!(op) end}
      ],
      symbol_user: [
        %Method{name: :references, required: true, declare: &Part.list!(&1, [:attribute], &2.op)},
        %Method{
          name: :verify,
          arities: [2],
          call: fn verify, {op, targets}, _timeout -> Answer.verdict(verify.(op, targets)) end
        }
      ],
      call: [
        Part.method(:callee, [:operand, :attribute], required: true),
        Part.method(:arguments, [:operand])
      ],
      callable: [
        Part.method(:type, [:attribute],
          required: true,
          arities: [1],
          call: fn type, {op}, _timeout -> Deferred.create(type.(op), MLIR.context(op)) end
        ),
        Part.method(:body, [:region])
      ],
      function: [Part.method(:type, [:attribute], required: true)]
    ]
  end

  defp permission(name, arity) do
    %Method{
      name: name,
      arities: [arity],
      call: fn ask, ops, _timeout -> Answer.boolean(apply(ask, Tuple.to_list(ops))) end,
      declare: fn
        always, _site when is_boolean(always) -> always
        {:unless, attribute}, _site -> Options.name!(attribute)
        other, _site -> Method.bad_data!(other, "a boolean, {:unless, attribute} or a function")
      end
    }
  end
end
