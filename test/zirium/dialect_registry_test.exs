defmodule Zirium.DialectRegistryTest do
  use ExUnit.Case, async: true

  import Zirium.DialectRegistry

  alias Zirium.DialectRegistry.Error

  doctest Zirium.DialectRegistry

  @widen "$operands `:` type($operands) `as` type($results)"

  defp config(fields), do: Map.merge(%{builtins: [], operation_shapes: []}, Map.new(fields))
  defp shape(name, shape), do: config(operation_shapes: [%{name: name, shape: shape}])

  describe "building" do
    test "the built-in registries" do
      assert operation_names(empty()) == []
      assert operation_names(core()) == ~w(builtin.module func.call func.func func.return)

      assert operation_names(baseline()) -- operation_names(core()) ==
               ~w(arith.addi arith.constant cf.br cf.cond_br)

      assert from_name!("empty") == empty()
      assert {:error, %Error{reason: :invalid, message: message}} = from_name("stablehl")
      assert message =~ "stablehlo"
    end

    test "inspection shows what was configured" do
      registry =
        from_config!([
          config(
            presets: [:core],
            operation_shapes: [%{name: "k.run", shape: :call_like, callee_attribute: "to"}]
          ),
          ~s({"builtins": [], "operation_shapes": [], "operation_formats": [{"name": "k.widen", "format": "#{@widen}"}]}),
          config(
            operation_alternatives: [
              %{"name" => "k.any", "alternatives" => [%{format: @widen}, %{shape: "func_like"}]}
            ]
          )
        ])

      inspected = fn name ->
        {operation_shape(registry, name), operation_format(registry, name),
         operation_alternatives(registry, name), call_target_attribute(registry, name)}
      end

      assert inspected.("k.run") == {"call_like", nil, nil, "to"}
      assert inspected.("k.widen") == {nil, @widen, nil, nil}
      assert inspected.("k.any") == {nil, nil, [format: @widen, shape: "func_like"], nil}
      assert inspected.("func.call") == {nil, nil, nil, "callee"}
      assert inspected.("k.missing") == {nil, nil, nil, nil}
    end

    test "order does not matter, and equal entries are shared" do
      [a, b] = [shape("k.a", :unary_operand), shape("k.b", :func_like)]
      assert from_config!([a, b, a]) == from_config!([b, a])
      assert merge!(from_config!(a), from_config!(b)) == from_config!([a, b])
    end

    test "extending leaves the original as it was" do
      extended = extend_operation_shapes!(baseline(), [{"k.a", :unary_operand}])
      assert operation_names(extended) -- operation_names(baseline()) == ["k.a"]

      assert {:error, %Error{reason: :conflict}} =
               extend_operation_shapes(extended, %{"k.a" => :func_like})

      assert {:error, %Error{reason: :conflict}} = with_operation_shapes(%{return: :func_like})
      assert {:ok, _} = from_config(shape("return", :func_like))
    end

    test "different definitions conflict" do
      call = &config(operation_shapes: [%{name: "k.a", shape: :call_like, callee_attribute: &1}])
      either = &config(operation_alternatives: [%{name: "k.a", alternatives: &1}])
      both = [%{shape: :unary_operand}, %{format: @widen}]

      for configs <- [
            [call.("x"), call.("y")],
            [either.(both), either.(Enum.reverse(both))],
            [config(presets: ["scf"]), shape("scf.for", :region_clauses)],
            [config(presets: ["stablehlo"]), shape("stablehlo.add", :binary_operands)],
            [config(builtins: ["cf.br", "cf.br"])],
            [shape("module", :func_like), config(builtins: ["builtin.module"])]
          ] do
        assert {:error, %Error{reason: :conflict}} = from_config(configs)
      end

      assert {:ok, _} =
               from_config([
                 call.("callee"),
                 shape("k.a", :call_like),
                 config(presets: ["arith", "baseline"])
               ])
    end

    test "a bad format names the op, the rule and the column" do
      bad = config(operation_formats: [%{name: "k.a", format: "$value `,` $operands[1]"}])
      error = assert_raise Error, fn -> from_config!(bad) end
      assert %{reason: :format, operation: "k.a", column: 12} = error
      assert error.message =~ "`k.a`, column 12: operand indices occur once, in order from zero"
    end

    test "a literal's type follows it directly" do
      bad =
        config(operation_formats: [%{name: "k.a", format: "$value attr-dict `:` type($value)"}])

      assert {:error, %Error{message: message}} = from_config(bad)
      assert message =~ "only tokens may stand between `value` and its type"
    end

    test "what is not a configuration is refused by name" do
      for {bad, cause} <- [
            {config(presets: {1}), "{1} is not JSON"},
            {config(presets: "scf"), "expected a sequence"},
            {config(shapes: []), "unknown field `shapes`"},
            {shape("two words", :func_like), "cannot be the name of an operation"},
            {"{", "line 1"},
            {"[[], [], [], [], []]", "not an array"},
            {:unicode.characters_to_binary("{}", :utf8, {:utf16, :little}), "UTF-16"},
            {<<"{\"a", 0xE9, "\"}">>, "not UTF-8"}
          ] do
        assert {:error, %Error{reason: :invalid, message: message}} = from_config(bad)
        assert message =~ cause
      end
    end

    test "JSON may have a byte-order mark, CRLF and tabs" do
      json =
        "\uFEFF{\r\n\t\"$schema\": \"é.json\",\r\n\t\"builtins\": [],\r\n\t\"operation_shapes\": []}"

      assert from_config!(json) == empty()
    end

    test "a registry is plain data" do
      registry = from_config!([config(presets: ["stablehlo"]), shape("k.plain", :call_like)])
      # More registries than the native cache holds, so that the copy is compiled anew.
      for index <- 1..40, do: from_config!(shape("k.other#{index}", :func_like))
      copy = registry |> :erlang.term_to_binary() |> :erlang.binary_to_term()
      assert merge!(copy, empty()) == registry
      assert inspect(core()) =~ ~s(#Zirium.DialectRegistry<["builtin.module")
    end

    test "the schema lists the fields and shapes" do
      assert json_schema() =~ ~r/"required": \[\s*"builtins",\s*"operation_shapes"\s*\]/
      assert json_schema() =~ "attr_first_optional_typed_operands"
    end
  end

  describe "imports" do
    @describetag :tmp_dir

    defp json(imports, ops \\ []) do
      shapes = for op <- ops, do: %{name: op, shape: :func_like}

      {:ok, text} =
        Zirium.DialectRegistry.JSON.encode(config(imports: imports, operation_shapes: shapes))

      text
    end

    defp write(dir, files) do
      for {name, text} <- files do
        File.mkdir_p!(Path.dirname(Path.join(dir, name)))
        File.write!(Path.join(dir, name), text)
      end

      Path.join(dir, "root.json")
    end

    defp diamond do
      [
        {"root.json", json(["left/a.json", "b.json"], ["k.root"])},
        {"left/a.json", json(["../common.json"], ["k.a"])},
        {"b.json", json(["./left/../common.json"])},
        {"common.json", json([], ["k.shared"])}
      ]
    end

    defp chain(error), do: Enum.map(error.chain, &Path.basename/1)

    test "a diamond is read once, and each limit holds at its exact size", %{tmp_dir: dir} do
      root = write(dir, diamond())
      bytes = diamond() |> Enum.map(&byte_size(elem(&1, 1))) |> Enum.sum()
      exact = [max_depth: 2, max_files: 4, max_edges: 4, max_bytes: bytes]
      assert operation_names(from_file!([root, root], exact)) == ~w(k.a k.root k.shared)

      for {limit, size} <- exact do
        assert {:error, %Error{reason: :limit, message: message}} =
                 from_file(root, [{limit, size - 1}])

        assert message =~ "(#{limit})"
      end

      assert_raise ArgumentError, ~r/max_size/, fn -> from_file(root, max_size: 1) end
    end

    test "a cycle gives its chain", %{tmp_dir: dir} do
      root = write(dir, [{"root.json", json(["a.json"])}, {"a.json", json(["alias.json"])}])
      File.ln_s!("root.json", Path.join(dir, "alias.json"))
      assert {:error, %Error{reason: :import} = error} = from_file(root)
      assert chain(error) == ~w(root.json a.json root.json)
      assert error.message =~ ~r/cycle.*root.json -> .*a.json -> .*root.json/
    end

    test "one file may not list a child twice, under any name", %{tmp_dir: dir} do
      File.ln_s!("a.json", Path.join(dir, "alias.json"))

      for again <- ["a.json", "./a.json", "alias.json"] do
        root = write(dir, [{"root.json", json(["a.json", again])}, {"a.json", json([])}])

        assert {:error, %Error{reason: :import, message: "duplicate import" <> _}} =
                 from_file(root)
      end
    end

    test "errors in an imported file give the chain", %{tmp_dir: dir} do
      other =
        ~s({"builtins": [], "operation_shapes": [{"name": "k.shared", "shape": "call_like"}]})

      for {text, reason, cause} <- [
            {"{", :invalid, "EOF"},
            {json(["gone.json"]), :io, "gone.json"},
            {json(["/a.json"]), :import, "not a relative path"},
            {other, :conflict, "common.json"}
          ] do
        root = write(dir, diamond() ++ [{"b.json", text}])
        assert {:error, %Error{reason: ^reason} = error} = from_file(root)
        assert chain(error) == ~w(root.json b.json)
        assert error.message =~ cause
      end

      assert {:error, %Error{reason: :io}} = from_file(dir)
    end

    test "resources come from a zip archive, and cannot leave it", %{tmp_dir: dir} do
      extra = [
        {"out.json", json(["left/../../a.json"])},
        {"huge.json", String.duplicate(" ", 100_000)}
      ]

      entries = for {name, text} <- diamond() ++ extra, do: {to_charlist(name), text}
      {:ok, archive} = :zip.create(to_charlist(Path.join(dir, "bundle.zip")), entries)
      root = write(dir, diamond())

      assert from_package_resources!(archive, "root.json", max_files: 4) == from_file!(root)

      assert {:error, %Error{reason: :import, chain: ["out.json"]}} =
               from_package_resources(archive, "out.json")

      assert {:error, %Error{reason: :limit}} =
               from_package_resources(archive, "huge.json", max_bytes: 999)

      assert {:error, %Error{reason: :io}} = from_package_resources(archive, "gone.json")
      assert {:error, %Error{reason: :io}} = from_package_resources(root, "root.json")
    end

    test "resources come from an application's priv", %{tmp_dir: dir} do
      root = write(Path.join(dir, "kiln_registries/priv/bundle"), diamond())
      ebin = Path.join(dir, "kiln_registries/ebin")
      File.mkdir_p!(ebin)
      Code.append_path(ebin)
      on_exit(fn -> Code.delete_path(ebin) end)

      assert from_package_resources!(:kiln_registries, "bundle/root.json") == from_file!(root)

      assert {:error, %Error{reason: :import}} =
               from_package_resources(:kiln_registries, "../x.json")

      assert {:error, %Error{reason: :io}} =
               from_package_resources(:no_such_application, "a.json")
    end
  end
end
