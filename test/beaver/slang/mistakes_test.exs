defmodule Beaver.Slang.MistakesTest do
  use ExUnit.Case, async: true

  # The declaration is on line 4, after a valid one.
  defp compile(declaration, options \\ ~s(name: "faulty")) do
    Code.compile_string(
      """
      defmodule Faulty#{System.unique_integer([:positive])} do
        use Beaver.Slang, #{options}
        deftype(box(item = any())); defconstraint(small, do: Type.i8())
        #{declaration}
      end
      """,
      "faulty.ex"
    )
  end

  for {declaration, fragments} <- [
        {"defop a(), trait: []", ["unknown defop option :trait", ":traits", ":successors"]},
        {"deftype a(), fold: []", ["unknown deftype option :fold", ":parameter_names"]},
        {"deftype a(), traits: [:pure]", ["unknown trait of a type :pure", ":memref_element"]},
        {"defenum a, []", ["a list that is not empty"]},
        {"defenum a, [:x, :x]", ["duplicate case :x"]},
        {"defenum a, [:x, y: 0]", ["duplicate value of a case 0"]},
        {~s(defenum a, [:"x y"]), ["cannot be written as a keyword"]},
        {"defenum a, [x: -1], bits: true", ["out of range"]},
        {"defop a(), traits: [], traits: []", ["duplicate defop option :traits"]},
        {"defop a(), traits: [:puer]", ["unknown trait :puer", ":pure", "{:has_parent, ops}"]},
        {"defop a(), traits: :pure", [":traits must be a list"]},
        {"defop a(), interfaces: [effects: & &1]", ["interface :effects", ":memory_effects"]},
        {"defop a(), interfaces: [transform_op: []]", ["requires the :apply callback"]},
        {"defop a(), interfaces: [transform_op: %{run: & &1}]", ["callback :run", ":apply"]},
        {"defop a(), interfaces: [memory_effects: &max/3]", ["arity 1 or 2"]},
        {"defop a(), fold: fn op -> op end", [":fold must be a function of arity 2"]},
        {"defop a(), verify: :yes", [":verify must be a function of arity 1"]},
        {"defop a(), results: [any()], do: [any()]", ["either :do or :results"]},
        {"defop a(), results: [any(), sum: any()]", ["name all results or none"]},
        {"defop a(any()), operand_names: [:x, :y]", [":operand_names must list 1 names"]},
        {"deftype a(any(), any()), parameter_names: [:x, :x]", ["duplicate", "unique"]},
        {"defop a(), attributes: [x: any(), x: any()]", ["duplicate attribute :x"]},
        {"defop a(), attributes: [any()]", ["expected a keyword list of attributes"]},
        {"defop a(), attributes: [x: variadic(any())]", ["single or optional"]},
        {"defop a(), regions: [body: :all]", ["region descriptor :all", "{:sized, blocks}"]},
        {"defop a(), regions: [{:sized, 0}]", ["positive integer, got: 0"]},
        {"defop a(), regions: [b: {:region, blocks: 1}]", ["option :blocks", ":args, :size"]},
        {"defop a(), successors: [x: :many]", ["successor descriptor :many", ":variadic"]},
        {"defop a(v = any()), successors: [x: {:args, :w}]", ["unknown operand w", "are: v"]},
        {"defop a(), successors: [x: :variadic, y: :variadic]", ["at most one variadic"]},
        {"defop a(^smal)", ["named constraint ^smal/0", "^small/0"]},
        {"defop a(^small(1))", ["named constraint ^small/1", "^small/0"]},
        {"defop a(small)", ["unknown variable small", "write ^small"]},
        {"defop a(x = any(), y)", ["unknown variable y", "[x]"]},
        {"defop a(anything())", ["unknown constraint anything/0", "any/0", "box/1"]},
        {"defop a(:i32)", ["unknown constraint :i32", "any_of/1"]},
        {"defop a(any_of(:i32))", ["any_of takes a list"]},
        {"defop a(box(any(), any()))", ["box takes 1 parameter(s), got 2"]},
        {"defop a(box(optional(any())))", ["optional applies to a whole operand"]},
        {"deftype a({:variadic, any()})", ["a parameter is single or optional"]},
        {"defop a(optional(any(), default: 1))", ["only an attribute or a parameter can have"]},
        {"defop a(variadic(any(), mix: true))", ["option :mix", ":mixed"]},
        {"defop a(@unset)", ["@unset is not set"]},
        {"defop empty?()", ["invalid op name :empty?", "lowercase letter"]},
        {"defop a(inputValue = any())", ["invalid variable name :inputValue"]},
        {"defop \"a\"", ["expected name(arguments)"]},
        {"defop box()", ["box is already declared at line 3"]},
        {"defconstraint a, do: any_of([^small, ^a])", ["a refers to itself"]},
        {"defconstraint a(1), do: any()", ["parameters of a named constraint are variables"]},
        {"defop a(any()), traits: [:constant_like]", ["no operands and one result"]},
        {"defop a(), do: any(), traits: [:return_like]", ["no results and no successors"]},
        {"defop a(), traits: [:symbol_table]", ["an op with one region"]},
        {"defop a(), traits: [has_parent: :b]", ["unknown parent op :b", "are: :a"]},
        {"defop a(), traits: [symbol_user: :callee]", ["one of the op's attributes"]},
        {"defop a(), traits: [:pure], interfaces: [memory_effects: & &1]", ["answers both"]}
      ] do
    test declaration do
      error = assert_raise ArgumentError, fn -> compile(unquote(declaration)) end

      assert error.message =~ ~r/^faulty.ex:4: /
      for fragment <- unquote(fragments), do: assert(error.message =~ fragment)
    end
  end

  test "the options of use are checked" do
    for {options, message} <- [
          {"[]", ~r/:2: Slang requires the :name option/},
          {~s(name: "Faulty"), ~r/:2: invalid dialect name "Faulty"/},
          {~s(name: "a", doc: ""), ~r/:2: unknown Slang option :doc.*:materialize_constant/}
        ] do
      assert_raise ArgumentError, message, fn -> compile("", options) end
    end
  end

  test "the stack trace starts at the declaration" do
    compile("defop a(), traits: [:puer]")
    flunk("it compiled")
  rescue
    ArgumentError -> assert [{_, _, _, [file: ~c"faulty.ex", line: 4]} | _] = __STACKTRACE__
  end
end
