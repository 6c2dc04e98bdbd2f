defmodule Beaver.MLIR.IRDL.TableGenUpstreamTest do
  # Imports upstream's dialects under other names, and holds them to what `mlir-opt` does.
  use ExUnit.Case, async: true

  import Zirium.IRHelpers, only: [mlir_opt: 1, mlir_opt: 2]

  alias Beaver.MLIR
  alias Beaver.MLIR.IRDL

  @moduletag timeout: 300_000

  @arguments "%c: i1, %i: i32, %n: index, %f: f32, %v: vector<4xf32>, %t: tensor<4xf32>, %m: memref<4xf32>"

  @samples "test/fixtures/tablegen/upstream.txt"
           |> File.read!()
           |> String.split("\n=== ")
           |> tl()
           |> Enum.map(&List.to_tuple(String.split(&1, [" ", "\n"], parts: 3)))
           |> Enum.group_by(&{elem(&1, 0), elem(&1, 1)}, &elem(&1, 2))

  defp whole(sample) do
    if sample =~ ~r/\A[\w.]+\.(func|global|pattern|module) /,
      do: sample,
      else: "func.func @f(#{@arguments}) {\n#{sample}\nreturn\n}"
  end

  defp rename(text, old, new),
    do: Regex.replace(~r/(?<![\w.@%])#{old}(?=\.\w)|(?<=[#!])#{old}(?=<)/, text, new)

  defp generic(text), do: mlir_opt(text, ["--mlir-print-op-generic"])

  test "the samples, and the docs' count of the formats that carry over" do
    formats =
      for {{name, file}, samples} <- @samples do
        path = Path.join([Zirium.Runtime.Toolchain.include_dir(), "mlir/Dialect", file])
        assert {:ok, import} = IRDL.import_tablegen(path, dialect: name, as: "our_#{name}")
        ctx = MLIR.Context.create()
        assert IRDL.load(ctx, import.irdl) == {:ok, [import.name]}
        Enum.each(samples, &check(whole(&1), name, import, ctx))
        import.formats
      end

    [carried, declarative, custom] =
      for key <- [:carried, :declarative, :custom],
          do: formats |> Enum.map(& &1[key]) |> Enum.sum()

    row = "| #{length(formats)} | #{custom} | #{declarative} | #{carried} |"

    assert String.replace(File.read!("docs/irdl.md"), ",", "") =~ row,
           "the docs should say #{row}"
  end

  defp check(sample, name, import, ctx) do
    expected = generic(sample)
    renamed = rename(expected, name, import.name)
    ours = to_string(MLIR.Module.create!(renamed, ctx: ctx))
    lost = for {op, kind, _what} <- import.losses, renamed =~ ~s("#{op}"), do: kind

    if :property not in lost, do: assert(generic(rename(ours, import.name, name)) == expected)

    if :format not in lost and :default not in lost do
      custom = rename(mlir_opt(sample), name, import.name)
      assert to_string(MLIR.Module.create!(custom, ctx: ctx)) == ours
    end
  end
end
