defmodule Beaver.Slang.BuildingTest do
  # Slang dialects in the building DSL, with names that Elixir or Slang also use.
  use ExUnit.Case, async: true
  use Beaver

  import Zirium.Dialects, only: [context: 1]

  alias Beaver.MLIR.Dialect.Func
  require Func

  defmodule Words do
    use Beaver.Slang, name: "words"

    deftype struct(fields = array_of(any()))
    deftype node()

    defop for(~t{i1}), regions: [body: {:region, args: [node()]}], traits: [:no_terminator]
    defop any(), attributes: [value: is(~a{1}i8)], results: struct(_)
    defop optional(item = optional(any()))
    defop return(variadic(any(), mixed: true)), traits: [:return_like]

    defop if(flag = Type.i1(), yes = variadic(any()), no = variadic(any())),
      successors: [then: {:args, :yes}, else: {:args, :no}]
  end

  test "ops, types, regions and successors are built with >>>" do
    module =
      mlir ctx: context(Words) do
        module do
          Func.func f(function_type: Type.function([Type.i1(), Words.node()], [])) do
            region do
              block _entry(flag >>> Type.i1(), node >>> Words.node()) do
                Words.for flag do
                  region do
                    block _body(item >>> Words.node()) do
                      Words.optional(item) >>> []
                    end
                  end
                end >>> []

                Words.any(value: ~a{1}i8) >>> Words.struct([Type.f32(), Words.node()])

                Words.if(flag, Beaver.Env.block(done), {Beaver.Env.block(pair), [node, node]}) >>>
                  []
              end

              block pair(a >>> Words.node(), b >>> Words.node()) do
                Words.return(a, b) >>> []
              end

              block done() do
                Words.return() >>> []
              end
            end
          end
        end
      end

    text = module |> MLIR.verify!() |> MLIR.to_string()
    assert text =~ "-> !words.struct<[f32, !words.node]>"
    assert text =~ "[^bb2, ^bb1] {operandSegmentSizes = array<i32: 1, 0, 2>}"
  end

  test "a dialect's type is the element of a builtin one" do
    tensor = Beaver.Deferred.create(MLIR.Type.ranked_tensor([2], Words.node()), context(Words))
    assert to_string(tensor) == "tensor<2x!words.node>"
  end
end
