defmodule Beaver.Slang.DocumentationTest do
  use ExUnit.Case

  @source ~S'''
  defmodule Beaver.Slang.DocumentationTest.Ferry do
    @moduledoc "Boats and what they carry."
    use Beaver.Slang, name: "ferry"

    @doc "Only for the declarations below."
    defconstraint weight, do: any_of([Type.i32(), Type.f32()])

    deftype boat(load = ^weight)

    @doc "Which way to go."
    defattr side(name = any_of(["a|b", "`c`"]))

    @doc """
    Takes cargo across.
    """
    defop cross(boat = boat(load = any()), cargo = variadic(load)),
      results: [docked: optional(boat)],
      attributes: [to: optional(base(side()), default: side("a|b"))],
      regions: [voyage: {:region, args: [load], size: 1}],
      traits: [:no_terminator, has_parent: "func.func"],
      interfaces: [memory_effects: fn _ -> :pure end]

    @doc false
    defop sink()
  end
  '''

  setup_all do
    docs? = Code.get_compiler_option(:docs)
    Code.put_compiler_option(:docs, true)
    [{module, beam}] = Code.compile_string(@source)
    Code.put_compiler_option(:docs, docs?)
    %{ferry: module, beam: beam}
  end

  test "@doc reaches the generated functions", %{beam: beam} do
    {:ok, {_, [{_, chunk}]}} = :beam_lib.chunks(beam, [~c"Docs"])
    entries = chunk |> :erlang.binary_to_term() |> elem(6)
    docs = Map.new(entries, fn {{_, name, arity}, _, _, doc, _} -> {{name, arity}, doc} end)

    assert docs[{:cross, 0}] == %{"en" => "Takes cargo across.\n"}
    assert docs[{:cross, 1}] == docs[{:cross, 0}]
    assert docs[{:side, 2}] == %{"en" => "Which way to go."}
    assert docs[{:boat, 2}]["en"] =~ "Returns `!ferry.boat`"
    assert docs[{:cross_cargo, 1}] == %{"en" => "Returns the operand `cargo` of `ferry.cross`."}
    assert docs[{:sink, 1}] == :hidden
  end

  test "a dialect renders its reference", %{ferry: ferry} do
    assert Beaver.Slang.to_markdown(ferry) == ~S"""
           # The `ferry` dialect

           Boats and what they carry.

           ## Types

           ### `!ferry.boat`

           | Part | Name | Accepts |
           |---|---|---|
           | Parameter | `load` | (`i32` or `f32`) |

           ## Attributes

           ### `#ferry.side`

           Which way to go.

           | Part | Name | Accepts |
           |---|---|---|
           | Parameter | `name` | (`"a\|b"` or `` "`c`" ``) |

           ## Operations

           ### `ferry.cross`

           Takes cargo across.

           | Part | Name | Accepts |
           |---|---|---|
           | Operand | `boat` | `BOAT` |
           | Operand | `cargo` | any number of one type: `LOAD` |
           | Result | `docked` | optional: `BOAT` |
           | Attribute | `to` | any `#ferry.side`; by default `#ferry.side` of (`"a\|b"`) |
           | Region | `voyage` | 1 block(s), with arguments (`LOAD`) |

           Where `LOAD` is anything; `BOAT` is `!ferry.boat` of (`LOAD`).

           Traits: `no_terminator`, `has_parent` (`func.func`).

           Interfaces: `memory_effects`.
           """
  end
end
