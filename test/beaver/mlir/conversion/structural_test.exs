defmodule Beaver.MLIR.Conversion.StructuralTest do
  use ExUnit.Case, async: true

  import Zirium.{IRHelpers, LoweringHelpers}

  alias Beaver.MLIR
  alias Beaver.MLIR.Conversion.Plan

  # Each makes `%r` of `%p` if `%c` holds, and of `%q` otherwise.
  @choices [
    "scf.if": """
    %r = scf.if %c -> !t.pair { scf.yield %p : !t.pair } else { scf.yield %q : !t.pair }
    """,
    "scf.while": """
    %no = arith.constant false
    %r = scf.while (%again = %c, %s = %q) : (i1, !t.pair) -> !t.pair {
      scf.condition(%again) %s : !t.pair
    } do {
    ^body(%s: !t.pair):
      scf.yield %no, %p : i1, !t.pair
    }
    """,
    "scf.index_switch": """
    %i = arith.index_castui %c : i1 to index
    %r = scf.index_switch %i -> !t.pair
    case 1 { scf.yield %p : !t.pair }
    default { scf.yield %q : !t.pair }
    """,
    "cf.cond_br": """
      cf.cond_br %c, ^join(%p : !t.pair), ^join(%q : !t.pair)
    ^join(%r: !t.pair):
    """,
    "cf.switch": """
      %i = arith.extui %c : i1 to i32
      cf.switch %i : i32, [default: ^join(%q : !t.pair), 7: ^bare, 1: ^by(%i, %p : i32, !t.pair)]
    ^bare:
      cf.switch %i : i32, [default: ^join(%q : !t.pair)]
    ^by(%unused: i32, %s: !t.pair):
      cf.br ^join(%s : !t.pair)
    ^join(%r: !t.pair):
    """
  ]

  for {name, choice} <- @choices, rollback <- [true, false] do
    test "a pair flows through #{name} with rollback: #{rollback}" do
      module =
        parse(MLIR.Context.create(allow_unregistered: true), """
        func.func private @declared(!t.pair) -> !t.pair
        func.func @f(%c: i1, %p: !t.pair, %q: !t.pair) -> i32 {
          #{unquote(choice)}
          %d = "t.minus"(%r) : (!t.pair) -> i32
          return %d : i32
        }
        """)

      base_plan(rollback: unquote(rollback))
      |> with_pairs()
      |> Plan.add_structural_conversions([:func, :cf, :scf])
      |> Plan.run!(module)

      assert "#{module}" =~ "@declared(i32, i32) -> (i32, i32)"
      assert "#{module}" == mlir_opt("#{module}")

      engine = MLIR.ExecutionEngine.create!(module, lower: true)
      assert MLIR.ExecutionEngine.call(engine, "f", [true, 9, 4, 30, 10]) == {:ok, 5}
      assert MLIR.ExecutionEngine.call(engine, "f", [false, 9, 4, 30, 10]) == {:ok, 20}
    end
  end

  test "a switch stays where a block's other predecessors could not follow" do
    source = """
    func.func @f(%i: i32, %p: !t.pair) {
      cf.switch %i : i32, [default: ^next(%p : !t.pair)]
    ^next(%q: !t.pair):
      "u.jump"(%q)[^next] : (!t.pair) -> ()
    }
    """

    plan = base_plan(mode: :partial) |> with_pairs() |> Plan.add_structural_conversions()
    module = parse(MLIR.Context.create(allow_unregistered: true), source)
    assert {:error, %{illegal_ops: [%{name: "cf.switch"}]}} = Plan.run(plan, module)
  end
end
