defmodule Beaver.ENIF.UseENIFAlloc do
  @moduledoc """
  A pass on `llvm.func` that has calls of `malloc` and `free` go to the VM's allocator.

  The module must declare `enif_alloc` and `enif_free`: see `Beaver.ENIF.declare_external_functions/1`.
  """

  use Beaver.MLIR.Pass, on: "llvm.func"

  alias Beaver.MLIR.{Attribute, Operation, Pass, SymbolTable}

  @replacements %{"malloc" => "enif_alloc", "free" => "enif_free"}

  @impl true
  def run(function, state) do
    for call <- Operation.descendants(function, "llvm.call"),
        callee = call[:callee],
        name = @replacements[Attribute.value(callee)] do
      SymbolTable.lookup(call, name) ||
        Pass.fail!(Operation.location(call), "the module does not declare @#{name}")

      Operation.set_attribute(call, :callee, Attribute.flat_symbol_ref(name))
    end

    state
  end
end
