defmodule Beaver.DSL.Scope do
  @moduledoc false
  # The run-time half of the building DSL: where ops go at one point in the code.
  #
  # A `region` or a `block` may be deep inside a comprehension or a closure, where rebinding a
  # variable would be lost. So the regions of an op and the named blocks of a region are kept in
  # the process dictionary, for as long as their `do` block runs.

  alias Beaver.{Deferred, MLIR, Options, SSA}
  alias Beaver.DSL.Direct
  alias Beaver.MLIR.{Block, Builtin, Location, Operation, Region, RewriterBase}
  alias Zirium.Runtime.{Dictionary, Kept, Native}

  require Record

  # As a struct it would cost a pattern 2% more instructions.
  Record.defrecordp(:scope, __MODULE__, [
    :ctx,
    :ip,
    :loc,
    :region,
    :blocks_key,
    :regions_key,
    :evaluator,
    :last_ctx,
    :detached?
  ])

  @type t :: record(:scope)
  @type site :: Native.site()

  @spec new() :: t()
  def new, do: scope()

  @spec new(MLIR.Context.t(), struct() | nil, (SSA.t() -> term()) | nil) :: t()
  def new(ctx, ip, evaluator), do: scope(ctx: ctx, ip: ip, evaluator: evaluator)

  @doc "Whether `>>>` describes ops here, and does not build them."
  @spec describes?(t()) :: boolean()
  def describes?(scope), do: scope(scope, :evaluator) != nil

  @spec configure(t(), keyword()) :: t()
  # Each pattern opens with one of the first two, which spare it the checks of a keyword list.
  def configure(scope(ctx: nil) = scope, ip: %kind{} = ip) when kind != MLIR.Module,
    do: scope(scope, ctx: MLIR.context(ip), ip: ip)

  def configure(scope(ctx: nil) = scope, ip: %kind{} = ip, loc: %Operation{} = op)
      when kind != MLIR.Module,
      do: scope(scope, ctx: MLIR.context(ip), ip: ip, loc: Operation.location(op))

  def configure(scope, opts) do
    opts = Options.validate!(opts, [ctx: nil, ip: nil, loc: nil, blk: nil], "mlir")
    ip = with %MLIR.Module{} = module <- opts[:ip] || opts[:blk], do: MLIR.Module.body(module)
    scope = if scope(scope, :ctx) || opts[:ctx], do: scope, else: ambient(scope, ip)
    ctx = opts[:ctx] || scope(scope, :ctx) || (ip && MLIR.context(ip)) || scope(scope, :last_ctx)
    scope = scope(scope, ctx: ctx, ip: ip || scope(scope, :ip))
    if opts[:loc], do: scope(scope, loc: location!(opts[:loc], context!(scope))), else: scope
  end

  @spec after_mlir(t(), t()) :: t()
  def after_mlir(outer, inner), do: scope(outer, last_ctx: scope(inner, :ctx))

  @spec after_module(t()) :: t()
  def after_module(outer), do: scope(outer, detached?: true)

  @spec with_ambient(t(), (() -> result)) :: result when result: var
  def with_ambient(scope(ctx: ctx, ip: ip, loc: loc), fun),
    do: Dictionary.bind(__MODULE__, scope(ctx: ctx, ip: ip, loc: loc), fun)

  defp ambient(scope, nil), do: Process.get(__MODULE__, scope)
  defp ambient(scope, _ip), do: scope

  defp location!(%Location{} = location, _ctx), do: location
  defp location!(%Operation{} = op, _ctx), do: Operation.location(op)

  defp location!(deferred, ctx) when is_function(deferred, 1),
    do: location!(Deferred.create(deferred, ctx), ctx)

  defp location!(other, _ctx),
    do: raise(ArgumentError, ":loc must be a location or an op, got: #{inspect(other)}")

  @spec context!(t()) :: MLIR.Context.t()
  def context!(scope),
    do:
      scope(scope, :ctx) || scope(scope, :last_ctx) ||
        missing("context: put this inside `mlir ctx: ctx do`")

  @spec ip!(t()) :: struct()
  def ip!(scope) do
    scope(scope, :ip) ||
      missing("insertion point: put this inside `module do`, `block do` or `mlir ip: ip do`")
  end

  @spec region!(t()) :: Region.t()
  def region!(scope), do: scope(scope, :region) || missing("region: put this inside `region do`")

  @spec block!(t()) :: Block.t()
  def block!(scope(ip: %Block{} = block)), do: block

  def block!(scope) do
    RewriterBase.insertion_block(ip!(scope)) ||
      missing("block: the rewriter has no insertion point")
  end

  @spec location(t(), site()) :: Location.t()
  def location(scope(loc: nil) = scope, {digest, _file, _line} = site) do
    ctx = context!(scope)
    Kept.fetch(ctx, :site, digest, fn -> Native.location_at(ctx, site) end)
  end

  def location(scope(loc: location), _site), do: location

  @doc """
  `>>>` for an op that was known when it was compiled, and whose function is `otherwise`.

  `replacing` is a rewriter and the op that it will replace with the new one. If that is done here
  too, it gives `:zirium_replaced`.
  """
  @spec build(t(), atom(), list(), term(), site(), {module(), atom()}, {term(), term()} | nil) ::
          term()
  def build(scope, name, arguments, results, site, {module, otherwise}, replacing) do
    scope(evaluator: evaluator, ip: ip, loc: loc, ctx: ctx) = scope
    replaced = with {rewriter, op} <- replacing, do: if(rewriter === ip, do: op)

    (evaluator == nil && Direct.build(ip, loc || site, ctx, name, arguments, results, replaced)) ||
      apply(module, otherwise, [ssa(scope, arguments, results, nil, site)])
  end

  @spec ssa(t(), list(), term(), (t() -> term()) | nil, site()) :: SSA.t()
  def ssa(scope, arguments, results, body, site) do
    %SSA{
      arguments: arguments,
      filler: body && fn -> collect_regions(scope, body) end,
      loc: location(scope, site),
      ctx: scope(scope, :ctx),
      ip: scope(scope, :ip) || if(!scope(scope, :detached?), do: ip!(scope)),
      evaluator: scope(scope, :evaluator)
    }
    |> SSA.put_results(results)
  end

  @spec new_module(t(), Enumerable.t(), site()) :: MLIR.Module.t()
  def new_module(scope, attributes, site) do
    resolved = for {name, it} <- attributes, do: {name, Deferred.create(it, context!(scope))}
    {places, attributes} = Enum.split_with(resolved, &match?({:loc, %Location{}}, &1))
    module = MLIR.Module.empty(places[:loc] || location(scope, site))
    for {name, value} <- attributes, do: Operation.set_attribute(module, name, value)
    module
  end

  @spec enter_module(t(), MLIR.Module.t()) :: t()
  def enter_module(scope, module),
    do: scope(ctx: context!(scope), loc: scope(scope, :loc), ip: MLIR.Module.body(module))

  @spec region(t(), (t() -> term())) :: Region.t()
  def region(scope, body) do
    region = Region.create(context!(scope))

    {_result, blocks} =
      with_entry(
        %{},
        &body.(
          scope(scope,
            ip: nil,
            detached?: false,
            region: region,
            blocks_key: &1,
            regions_key: nil
          )
        )
      )

    for {name, {:expected, _block}} <- blocks, not String.starts_with?("#{name}", "_") do
      raise ArgumentError, "block #{name} is referred to, but its region never defines it"
    end

    if key = scope(scope, :regions_key), do: Process.put(key, [region | entry!(key)])
    region
  end

  @doc "Gives the block and its arguments, with a list of them for each list of types."
  @spec new_block(t(), atom(), list(), site()) :: {Block.t(), [MLIR.Value.t() | [MLIR.Value.t()]]}
  def new_block(scope, name, types, site) do
    ctx = context!(scope)
    block = claim(scope, name)
    if scope(scope, :region), do: Region.append(scope(scope, :region), block)
    here = location(scope, site)
    arguments = types |> List.flatten() |> Enum.map(&argument(&1, here, ctx))
    {values, []} = regroup(types, Block.add_args!(block, arguments, ctx: ctx))
    {block, values}
  end

  defp regroup(types, values) when is_list(types), do: Enum.map_reduce(types, values, &regroup/2)
  defp regroup(_type, [value | rest]), do: {value, rest}

  @spec enter_block(t(), Block.t()) :: t()
  def enter_block(scope, block), do: scope(scope, ip: block)

  @doc "`held` is what a variable of that name holds."
  @spec named_block(t(), atom(), term()) :: Block.t()
  def named_block(scope(region: nil), _name, %Block{} = held), do: held

  def named_block(scope, name, held) do
    region!(scope)
    blocks = entry!(scope(scope, :blocks_key))

    {_state, block} =
      entry =
      blocks[name] || given(scope, name, held) ||
        {:expected, Block.create([], ctx: context!(scope))}

    Process.put(scope(scope, :blocks_key), Map.put(blocks, name, entry))
    block
  end

  # A region around this one may have a block of the same name, which it has yet to define.
  defp given(scope, name, %Block{} = held) do
    awaited? = fn ->
      Enum.any?(Process.get(), &match?({{__MODULE__, _}, %{^name => {_, ^held}}}, &1))
    end

    case not MLIR.stale?(held) and Block.region(held) do
      nil -> if not awaited?.(), do: {:given, held}
      region -> if region && MLIR.equal?(region, scope(scope, :region)), do: {:defined, held}
    end
  end

  defp given(_scope, _name, _other), do: nil

  # A name that is defined again, as in a loop, stands for the newest block from then on.
  defp claim(scope, name) when is_nil(name) or is_nil(scope(scope, :region)),
    do: Block.create([], ctx: context!(scope))

  defp claim(scope, name) do
    blocks = entry!(scope(scope, :blocks_key))

    block =
      case blocks[name] do
        {state, block} when state in [:expected, :given] -> block
        _defined_or_absent -> Block.create([], ctx: context!(scope))
      end

    Process.put(scope(scope, :blocks_key), Map.put(blocks, name, {:defined, block}))
    block
  end

  defp argument({type, location}, _here, ctx) when type not in [:ok, :error] do
    {Builtin.resolve(type, ctx), Deferred.create(location, ctx)}
  end

  defp argument(type, here, ctx), do: {Builtin.resolve(type, ctx), here}

  # A body that made no region of its own may give some that were made elsewhere.
  defp collect_regions(scope, body) do
    case with_entry([], &body.(scope(scope, regions_key: &1))) do
      {result, []} -> for %Region{} = region <- List.wrap(result), do: region
      {_result, regions} -> Enum.reverse(regions)
    end
  end

  defp with_entry(initial, fun) do
    key = {__MODULE__, make_ref()}
    Dictionary.bind(key, initial, fn -> {fun.(key), Process.get(key)} end)
  end

  defp entry!(key) do
    Process.get(key) ||
      raise ArgumentError,
            "the region or op around this code is finished, or is in another process"
  end

  @spec missing(String.t()) :: no_return()
  defp missing(what), do: raise(ArgumentError, "there is no #{what}")
end
