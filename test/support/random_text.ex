defmodule Zirium.RandomText do
  @moduledoc false
  # Seeded modules of upstream's ops, and a comparison of recovery with MLIR's own walk.

  alias Beaver.MLIR
  alias Beaver.MLIR.{Location, Operation}
  alias Zirium.ParsedFile

  @parameters "%c: i1, %i: i32, %f: f32, %n: index, %m: memref<4xf32>, %t: tensor<4xf32>, %p: !llvm.ptr"

  @doc "The pieces of a file in `test/fixtures/recovery`."
  def pieces(name),
    do: "test/fixtures/recovery/#{name}.txt" |> File.read!() |> String.split("\n\n") |> tl()

  def generate(seed) do
    :rand.seed(:exsss, seed)
    {statements, definitions} = {pieces(:statements), pieces(:definitions)}

    tops =
      for _ <- 1..Enum.random(1..4) do
        case Enum.random([:function, :function, :definition]) do
          :function ->
            numbered("func.func @f$(#{@parameters}) {\nINNER\nreturn\n}", statements, 3)

          :definition ->
            numbered(Enum.random(definitions), statements, 0)
        end
      end

    Enum.join(["func.func private @elsewhere(i32)" | tops], "\n")
  end

  defp numbered(piece, statements, depth) do
    piece = String.replace(piece, "$", "_#{:rand.uniform(1_000_000_000)}")

    Regex.replace(~r/INNER/, piece, fn _ ->
      chosen = Enum.take_random(statements, Enum.random(div(depth, 2)..depth))
      Enum.map_join(chosen, "\n", &numbered(&1, statements, depth - 1))
    end)
  end

  @doc """
  Prints a module in custom form, and reads that with an empty registry. Gives the text, the tree
  of names that it should show, and the one that was found. It changes the module's locations.
  """
  def recover(module) do
    top = Operation.from_module(module)
    text = MLIR.to_string(module)

    # MLIR prints a location for just those ops that it does not leave implied.
    marked = mark(top, "op", MLIR.context(module))
    shown = Regex.scan(~r/loc\("(op[.\d]*)"\)/, MLIR.to_string(module, debug_info: true))
    shown = MapSet.new(shown, &List.last/1)

    file = Zirium.parse_text!(text)
    errors = for %{severity: :error} = error <- ParsedFile.diagnostics(file), do: to_string(error)
    [first | _] = all = ParsedFile.operations(file)
    outside = for op <- all, op.range.first > first.range.last, do: op.name
    {text, [expected(marked, shown)], [found(first) | outside ++ errors]}
  end

  defp mark(op, id, ctx) do
    Operation.set_location(op, Location.named(id, Location.unknown(ctx: ctx), ctx: ctx))

    children =
      for region <- Beaver.Walker.regions(op),
          block <- Beaver.Walker.blocks(region),
          child <- Beaver.Walker.operations(block),
          do: child

    {Operation.name(op), id, Enum.with_index(children, &mark(&1, "#{id}.#{&2}", ctx))}
  end

  defp expected({name, _id, children}, shown) do
    inside =
      case Enum.filter(children, &(elem(&1, 1) in shown)) do
        # These name their one op in braces, as in `{ arith.addf }`, and `mask` has its op inline.
        [] when name in ~w(linalg.map linalg.reduce vector.mask) -> Enum.drop(children, -1)
        printed -> printed
      end

    tree(name, Enum.map(inside, &expected(&1, shown)))
  end

  defp found(op),
    do: tree(op.name, for(region <- op.regions, child <- region.operations, do: found(child)))

  # MLIR leaves out the dialect of many names, and prints a switch's first region last.
  defp tree(name, children) do
    name =
      case String.split(name, ".") do
        [_dialect, short] -> short
        _ -> name
      end

    {name, if(name =~ "switch", do: Enum.sort(children), else: children)}
  end
end
