defmodule Zirium.Safety.Limits do
  @moduledoc false
  # Input at and beyond the limits, and work that does not end.

  import ExUnit.Assertions
  import Zirium.IRHelpers

  alias Beaver.MLIR
  alias Beaver.MLIR.{Attribute, Block, Context, Location, Region, Type}
  alias Zirium.Runtime.Native
  alias Zirium.Safety.Calls

  @doc "Makes, prints and frees something that deep in each way. Gives `:ok` or the refusal."
  def nest(depth) do
    for {way, make} <- ways(depth), into: %{} do
      {way, refusal(fn ctx -> MLIR.to_string(make.(ctx)) end)}
    end
  end

  defp ways(depth) do
    around = &(String.duplicate(&1, depth) <> &2 <> String.duplicate(&3, depth))
    wrap = fn seed, outer -> Enum.reduce(1..depth, seed, fn _, inner -> outer.(inner) end) end
    map = &"affine_map<(d0) -> (#{&1})>"

    [
      text_regions: &parse(&1, around.(~s|"a.b"() ({\n|, "", "}) : () -> ()\n")),
      text_types: &Type.get(around.("tuple<", "i1", ">"), ctx: &1),
      text_attributes: &Attribute.get(around.("[", "1", "]"), ctx: &1),
      aliases: &parse(&1, aliases(depth, "tuple<@>")),
      affine_chain: &Attribute.get(map.(around.("", "d0", " floordiv 2")), ctx: &1),
      affine_signs: &Attribute.get(map.(around.("-", "d0", "")), ctx: &1),
      built_types: &wrap.(Type.i1(ctx: &1), fn it -> Type.tuple([it], ctx: &1) end),
      built_attributes:
        &wrap.(Attribute.unit(ctx: &1), fn it -> Attribute.array([it], ctx: &1) end),
      built_locations:
        &wrap.(Location.unknown(ctx: &1), fn it -> Location.named("n", it, ctx: &1) end),
      built_outwards: &wrap.(build(&1, "a.b"), fn it -> enclose(&1, it) end),
      built_inwards: &inwards(&1, wrap)
    ]
  end

  defp enclose(ctx, op) do
    {region, block} = {Region.create(ctx), Block.create()}
    Region.append(region, block)
    if op, do: Block.append(block, op)
    build(ctx, "a.b", [region])
  end

  defp inwards(ctx, wrap) do
    top = enclose(ctx, nil)
    body = &Region.first_block(MLIR.Operation.region(&1, 0))
    wrap.(top, fn outer -> tap(enclose(ctx, nil), &Block.append(body.(outer), &1)) end)
    top
  end

  defp aliases(count, form) do
    links = Enum.map_join(1..count, &"!t#{&1} = #{String.replace(form, "@", "!t#{&1 - 1}")}\n")
    "!t0 = i1\n#{links}func.func private @f(!t#{count})"
  end

  @doc "Small input that would print as 2^60 types."
  def doubling do
    twice = fn _, type -> Type.tuple([type, type], ctx: MLIR.context(type)) end

    [
      refusal(&MLIR.to_string(parse(&1, aliases(60, "tuple<@, @>")))),
      refusal(&MLIR.to_string(Enum.reduce(1..60, Type.i1(ctx: &1), twice)))
    ]
  end

  @doc "Reads a source of that many bytes."
  def read(bytes), do: refusal(&parse(&1, String.duplicate(" ", bytes)))

  defp refusal(work) do
    Context.with_context([allow_unregistered: true], work)
    :ok
  rescue
    error in [ArgumentError, RuntimeError] -> error.message
  end

  @doc "Starts a rewrite that never converges, and gives its caller and its module once it runs."
  def spin do
    module = parse(Context.create(allow_unregistered: true), ~s|"a.b"() : () -> ()|)
    tasks = fn -> elem(Native.pool_census(), 1) end

    pattern =
      pdl("""
      %op = pdl.operation "a.b"
      pdl.rewrite %op {
        %new = pdl.operation "a.b"
        pdl.erase %op
      }
      """)

    caller =
      spawn(fn -> MLIR.apply_(module, [pattern], max_iterations: -1, max_num_rewrites: -1) end)

    # A quick call on the context becomes a job, and waits, once the rewrite has it for good.
    assert eventually(fn -> tasks.() > 0 and stuck?(module) end)
    {caller, module}
  end

  defp stuck?(module) do
    probe = Task.async(fn -> MLIR.Operation.name(module) end)
    (Task.yield(probe, 500) || Task.shutdown(probe, :brutal_kill)) == nil
  end

  @doc "A pattern from the text of its body."
  def pdl(body) do
    fn ctx, block ->
      pattern = find(parse(ctx, "pdl.pattern : benefit(1) {#{body}}"), "pdl.pattern")
      Block.append(block, MLIR.Operation.clone(pattern))
    end
  end

  @doc "Kills the caller of a rewrite that never converges, and gives the ops that are left."
  def cancel do
    {caller, module} = spin()
    Process.exit(caller, :kill)
    names(MLIR.verify!(module))
  end

  @doc "How many atoms reading new names creates, once the code is loaded."
  def new_atoms do
    read = fn prefix -> for number <- 1..20, do: read_names("#{prefix}#{number}") end
    read.("warm")
    before = :erlang.system_info(:atom_count)
    read.("fresh")
    :erlang.system_info(:atom_count) - before
  end

  defp read_names(name) do
    ctx = Context.create(allow_unregistered: true)

    {:ok, _} =
      MLIR.IRDL.load(ctx, """
      irdl.dialect @#{name} {
        irdl.operation @#{name} {
          %0 = irdl.any
          irdl.attributes {"#{name}" = %0}
        }
      }
      """)

    source = ~s|"#{name}.#{name}"() {#{name} = {#{name}_key = @#{name}_symbol}} : () -> ()|
    [op] = MLIR.Operation.descendants(module = parse(ctx, source))
    Attribute.value(Beaver.Slang.fetch!(op, name))
    inspect({op, MLIR.Operation.attributes(op), Enum.to_list(Beaver.Walker.attributes(op))})
    {:error, _} = MLIR.Module.create("#{name}_x.y", ctx: ctx)
    assert_raise RuntimeError, fn -> Calls.run_pipeline(module, "cse{#{name}=1}") end
    {:error, _} = Zirium.DialectRegistry.from_config(%{"#{name}_field" => [name]})
    {:ok, document} = Zirium.ParsedFile.lower_best_effort(Zirium.parse_text!(source))
    for query <- ["json", "tally", name], do: Zirium.Document.query(document, query)
  end
end
