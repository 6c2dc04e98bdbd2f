defmodule Zirium.Safety.SizesTest do
  # The VM changes how it holds or builds a term at 33 and 129 keys, and at 65 bytes, and a call
  # with large arguments moves from the scheduler to a worker.
  use ExUnit.Case, async: true

  import Zirium.TextHelpers

  alias Beaver.{Changeset, Composer, MLIR, Walker}
  alias Beaver.MLIR.{Attribute, Block, Buffer, Bytecode, Context, ExecutionEngine, IRDL, Location}
  alias Beaver.MLIR.{Conversion.Plan, Operation, Region, Type, Value}
  alias Zirium.{DialectRegistry, Document, ParsedFile}

  @moduletag timeout: 600_000

  setup do
    ctx = Context.create(allow_unregistered: true)
    on_exit(fn -> Context.destroy(ctx) end)
    %{ctx: ctx, i32: Type.i32(ctx: ctx)}
  end

  defp names(prefix, size), do: for(number <- 1..size, do: "#{prefix}#{number}")
  defp lines(size, line), do: Enum.map_join(1..size, "\n", line)
  defp ops(names), do: Enum.map_join(names, &~s["#{&1}"() : () -> ()\n])
  defp module(text, ctx), do: MLIR.Module.create!(text, ctx: ctx)

  defp create(ctx, parts),
    do: Operation.create(struct!(%Changeset{name: "u.op", context: ctx}, parts))

  for size <- [33, 129, 100_000] do
    describe "at #{size}:" do
      @describetag size: size

      test "attributes", %{ctx: ctx, i32: i32, size: size} do
        numbers = Enum.to_list(1..size)
        items = Enum.map(numbers, &Attribute.integer(i32, &1))
        entries = Map.new(Enum.zip(names("k", size), items))
        text = String.duplicate("x", size)

        assert Attribute.items(Attribute.array(items, ctx: ctx)) == items
        assert Attribute.entries(Attribute.dictionary(entries, ctx: ctx)) == entries
        assert Attribute.value(Attribute.string(text, ctx: ctx)) == text
        assert to_string(Attribute.get(~s("#{text}"), ctx: ctx)) == ~s("#{text}")
        assert Attribute.value(Attribute.dense_array(numbers, i32, ctx: ctx)) == numbers

        assert to_string(Attribute.symbol_ref(names("s", size), ctx: ctx)) ==
                 Enum.join(names("@s", size), "::")

        assert to_string(Attribute.strided_layout(numbers, 0, ctx: ctx)) ==
                 "strided<[#{Enum.join(numbers, ", ")}]>"

        tensor = Type.ranked_tensor!([size], i32)
        dense = Attribute.dense_elements(numbers, tensor)
        assert Attribute.dense_elements(items, tensor) == dense
        assert Attribute.value(dense) == numbers
        assert Attribute.to_buffer(dense) == Buffer.new(numbers, :i32)
        huge = Bitwise.bsl(1, size - 2)
        assert Attribute.value(Attribute.integer(Type.i(size, ctx: ctx), huge)) == huge
      end

      test "types and locations", %{ctx: ctx, i32: i32, size: size} do
        types = List.duplicate(i32, size)
        function = Type.function(types, types, ctx: ctx)
        assert {Type.inputs(function), Type.results(function)} == {types, types}
        assert Type.get(to_string(function), ctx: ctx) == function
        assert Type.members(Type.tuple(types, ctx: ctx)) == types

        shape = List.duplicate(1, size)
        assert Type.shape(Type.ranked_tensor!(shape, i32)) == shape
        assert Type.shape(Type.memref!(shape, i32)) == shape
        assert Type.scalable(Type.vector!(shape, i32)) == List.duplicate(false, size)

        places = for line <- 1..size, do: Location.file(name: "f", line: line, ctx: ctx)
        fused = Location.fused(places, ctx: ctx)
        assert places in Tuple.to_list(Location.parts(fused))
        assert to_string(fused) =~ ~s("f":#{size}:)
      end

      test "the parts of an op", %{ctx: ctx, i32: i32, size: size} do
        types = List.duplicate(i32, size)
        attributes = Map.new(names("k", size), &{&1, Attribute.unit(ctx: ctx)})
        source = create(ctx, results: types, attributes: Map.to_list(attributes))
        values = Enum.to_list(Operation.results(source))
        assert Enum.map(values, &Value.type/1) == types
        assert Operation.attributes(source) == attributes
        assert Operation.attributes(Operation.clone(source)) == attributes

        user = create(ctx, operands: values)
        assert Enum.to_list(Operation.operands(user)) == values
        Operation.set_operands(user, List.duplicate(hd(values), size))
        assert Enum.count(Walker.uses(hd(values))) == size

        holder = create(ctx, regions: for(_ <- 1..size, do: Region.create(ctx)))
        assert Enum.count(Enum.uniq(Operation.regions(holder))) == size

        block = Block.create(types, ctx: ctx)
        added = Block.add_args!(block, types, ctx: ctx)
        assert Enum.drop(Walker.arguments(block), size) == added
      end

      test "blocks, their ops, and a module's bytes", %{ctx: ctx, size: size} do
        blocks = lines(size, &~s|^b#{&1}: "u.br"()[^end] : () -> ()|)
        text = ~s|"u.body"() ({\n#{blocks}\n^end: "u.end"() : () -> ()}) : () -> ()\n|
        module = module(text <> ops(names("u.op", size)), ctx)

        [body | others] = Enum.to_list(Walker.operations(MLIR.Module.body(module)))
        assert Enum.map(others, &Operation.name/1) == names("u.op", size)
        assert length(Operation.descendants(module, "u.br")) == size
        blocks = Enum.to_list(Walker.blocks(Operation.region(body, 0)))
        assert length(Block.predecessors(List.last(blocks))) == size

        assert Enum.to_list(Operation.successors(create(ctx, successors: tl(blocks)))) ==
                 tl(blocks)

        flat = module(ops(names("u.op", size)), ctx)
        assert to_string(Bytecode.read!(Bytecode.write!(flat), ctx: ctx)) == to_string(flat)
      end

      test "passes, conversions and their diagnostics", %{ctx: ctx, size: size} do
        module = module(ops(names("u.op", size)), ctx)

        warn = fn root ->
          for op <- Operation.descendants(root),
              do: MLIR.Diagnostic.emit(Operation.location(op), "seen", :warning)

          :ok
        end

        assert {:ok, _, warnings} =
                 module |> Composer.append({"warn", "builtin.module", warn}) |> Composer.run()

        assert length(warnings) == size

        plan =
          ["builtin.module" | names("u.op", size)]
          |> Enum.chunk_every(500)
          |> Enum.map(fn names -> Enum.reduce(names, Plan.new(), &Plan.add_legal_op(&2, &1)) end)
          |> Enum.reduce(&Plan.merge/2)

        assert length(Operation.descendants(Plan.run!(plan, module))) == size
      end

      test "a dialect", %{ctx: ctx, i32: i32, size: size} do
        operations = lines(size, &"irdl.operation @op#{&1} {}")
        parameters = Enum.map_join(names("p", size), ", ", &"#{&1}: %any")
        type = "irdl.type @wide {\n%any = irdl.any\nirdl.parameters(#{parameters})\n}"

        assert IRDL.load(ctx, "irdl.dialect @many {\n#{type}\n#{operations}\n}") ==
                 {:ok, ["many"]}

        assert MLIR.Dialect.Registry.ops("many", ctx: ctx) == Enum.sort(names("op", size))

        wide =
          Type.get("!many.wide<#{Enum.map_join(1..size, ", ", fn _ -> "i32" end)}>", ctx: ctx)

        assert Beaver.Slang.fetch!(wide, "p#{size}") == i32
      end

      test "compiled code", %{ctx: ctx, size: size} do
        module =
          module(
            "func.func @same(%m: memref<?xi8>) -> memref<?xi8> { return %m : memref<?xi8> }",
            ctx
          )

        signatures = ExecutionEngine.signatures(module)

        lowered =
          module
          |> Composer.append("convert-to-llvm,reconcile-unrealized-casts")
          |> Composer.run!()

        engine = ExecutionEngine.create!(lowered, signatures: signatures)
        buffer = Buffer.from_binary(:binary.copy(<<7>>, size), [size], :i8)
        assert ExecutionEngine.call!(engine, "same", [buffer]) == buffer

        declarations = module(lines(size, &"func.func private @f#{&1}()"), ctx)
        assert map_size(ExecutionEngine.signatures(declarations)) == size
      end

      test "registries", %{size: size} do
        names = names("u.op", size)

        registry =
          DialectRegistry.with_operation_shapes!(Map.new(names, &{&1, :variadic_operands}))

        known = DialectRegistry.operation_names(DialectRegistry.core())
        assert DialectRegistry.operation_names(registry) == Enum.sort(known ++ names)
        assert DialectRegistry.operation_shape(registry, "u.op#{size}") == "variadic_operands"

        configs =
          for name <- names,
              do: %{builtins: [], operation_shapes: [%{name: name, shape: :call_like}]}

        assert DialectRegistry.operation_names(DialectRegistry.from_config!(configs)) ==
                 Enum.sort(names)
      end

      test "files", %{size: size} do
        names = names("u.op", size)
        file = Zirium.parse_text!(Enum.map_join(names, &"#{&1} : i32\n"))
        assert recovered(file) == names
        assert length(ParsedFile.diagnostics(file)) == size
        assert {:error, found} = ParsedFile.lower_strict(file)
        assert length(found) == size
        assert ParsedFile.formatted_bytes(file) == file.original_bytes

        edited = ParsedFile.apply_text_edits!(file, List.duplicate({0, 0, "\n"}, size))
        assert edited.original_bytes == String.duplicate("\n", size) <> file.original_bytes
      end

      test "documents", %{size: size} do
        names = names("u.op", size)
        document = lower(ops(names), DialectRegistry.empty())
        assert Document.query!(document, "tally") == Map.new(names, &{&1, 1})
        assert Document.query!(document, "names") == names
        assert Enum.map(Document.query!(document, "subtree"), &Operation.name/1) == names
        assert Document.query!(document, "tally | json") =~ ~s("u.op#{size}": 1)
        assert Document.preserving_bytes(document) == ops(names)
        assert Document.custom_bytes(document) =~ "u.op#{size}"
        assert Document.canonical_bytes(document) =~ "u.op#{size}"

        calls = lower(lines(size, &"func.call @f#{&1}() : () -> ()"), DialectRegistry.core())
        assert length(Document.symbol_diagnostics(calls)) == size
      end
    end
  end
end
