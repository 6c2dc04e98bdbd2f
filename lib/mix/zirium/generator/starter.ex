defmodule Mix.Zirium.Generator.Starter do
  @moduledoc false
  # The sources of a small dialect to start from.

  @spec sources(String.t(), String.t()) :: Mix.Zirium.Generator.sources()
  def sources(name, module),
    do: %{dialect: dialect(name, module), plan: plan(name, module), test: test(name, module)}

  defp dialect(name, module) do
    """
    defmodule #{module} do
      @moduledoc "The `#{name}` dialect."

      use Beaver.Slang, name: "#{name}"

      @doc "A whole number."
      deftype number()

      @doc "Makes a number of an integer."
      defop wrap(value = Type.i64()), results: [number: number()], traits: [:pure], format: "$value attr-dict `:` type($value) `->` type($number)"

      @doc "The sum of two numbers."
      defop add(left = number(), right = number()), results: [sum: number()], traits: [:pure, :commutative], format: "$left `,` $right attr-dict `:` type($left, $right, $sum)"

      @doc "The number as an integer."
      defop unwrap(number = number()), results: [value: Type.i64()], traits: [:pure], format: "$number attr-dict `:` type($number) `->` type($value)"
    end
    """
  end

  defp plan(name, module) do
    """
    defmodule #{module}.Lowering do
      @moduledoc "Lowers the `#{name}` dialect to `arith`."

      #{Mix.Zirium.Generator.pipeline_head(name)}

      alias Beaver.MLIR.Conversion.Plan
      alias Beaver.MLIR.{ConversionPatternRewriter, Type}

      @impl true
      def passes(_options), do: [plan()]

      @doc "The plan. Raise a callback's version when you change it, so that files are lowered anew."
      @spec plan() :: Plan.t()
      def plan do
        Plan.new(mode: :partial)
        |> Plan.add_illegal_dialect("#{name}")
        |> Plan.add_legal_dialect("arith")
        |> Plan.add_conversion(&convert_type/1, version: 1)
        |> Plan.add_structural_conversions()
        |> Plan.add_rename("#{name}.add", "arith.addi")
        |> Plan.add_conversion_pattern("#{name}.wrap", &forward/3, version: 1)
        |> Plan.add_conversion_pattern("#{name}.unwrap", &forward/3, version: 1)
      end

      defp convert_type(type) do
        if to_string(type) == "!#{name}.number", do: Type.i64(), else: type
      end

      defp forward(op, [value], rewriter) do
        ConversionPatternRewriter.replace_op(rewriter, op, value)
      end
    end
    """
  end

  defp test(name, module) do
    """
    defmodule #{module}Test do
      use ExUnit.Case, async: true

      alias Beaver.MLIR
      alias Beaver.MLIR.Conversion.Plan
      alias Beaver.MLIR.ExecutionEngine

      @source \"""
      func.func @sum(%a: i64, %b: i64) -> i64 {
        %left = #{name}.wrap %a : i64 -> !#{name}.number
        %right = #{name}.wrap %b : i64 -> !#{name}.number
        %sum = #{name}.add %left, %right : !#{name}.number
        %result = #{name}.unwrap %sum : !#{name}.number -> i64
        return %result : i64
      }
      \"""

      setup do
        ctx = MLIR.Context.create()
        Beaver.Slang.load(ctx, #{module})
        %{ctx: ctx}
      end

      test "a program is lowered, and runs", %{ctx: ctx} do
        module = MLIR.Module.create!(@source, ctx: ctx)
        Plan.run!(#{module}.Lowering.plan(), module)
        engine = ExecutionEngine.create!(module, lower: true)
        assert ExecutionEngine.call(engine, "sum", [20, 22]) == {:ok, 42}
      end

      test "only an i64 can be wrapped", %{ctx: ctx} do
        source = \"""
        %half = arith.constant 0.5 : f32
        %number = "#{name}.wrap"(%half) : (f32) -> !#{name}.number
        \"""

        assert {:error, [{:error, _location, message, _notes}]} = MLIR.Module.create(source, ctx: ctx)
        assert message =~ "expected 'i64'"
      end
    end
    """
  end
end
