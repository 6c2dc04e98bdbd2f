defmodule Beaver.MLIR.View do
  @moduledoc false
  # A struct that stands for what MLIR would compute about an op: a symbol table, or dominance.
  # The context keeps those, and keeps them current, so the struct holds only the op and whether it
  # was destroyed.

  alias Beaver.MLIR.{HandleError, Operation}

  @spec new(module(), Beaver.MLIR.ir()) :: struct()
  def new(kind, ir) do
    Operation.name(ir)
    struct!(kind, op: Operation.from_module(ir), destroyed: :atomics.new(1, []))
  end

  @spec op!(struct(), module()) :: Operation.t()
  def op!(view, kind) do
    if :atomics.get(flag!(view, kind), 1) == 1,
      do: raise(HandleError, reason: :spent, expected: kind, handle: view)

    view.op
  end

  @spec destroy(struct(), module()) :: :ok
  def destroy(view, kind), do: :atomics.put(flag!(view, kind), 1, 1)

  @spec lend(struct(), (struct() -> result)) :: result when result: var
  def lend(%kind{} = view, fun) do
    fun.(view)
  after
    destroy(view, kind)
  end

  defp flag!(%kind{destroyed: flag}, kind), do: flag

  defp flag!(other, kind),
    do: raise(HandleError, reason: :wrong_kind, expected: kind, handle: other)
end
