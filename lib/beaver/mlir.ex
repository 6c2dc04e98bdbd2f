defmodule Beaver.MLIR do
  @moduledoc """
  What can be done with any piece of IR: print it, compare it, verify it, rewrite it.
  """

  import Kernel, except: [to_string: 1]

  alias __MODULE__.{Attribute, Block, Bytecode, Context, Diagnostic, HandleError, Identifier}
  alias __MODULE__.{Location, LogicalResult, Module, Operation, Region, Rewrite, StringRef, Type}
  alias __MODULE__.{AffineMap, NamedAttribute, PassManager, Value}
  alias Beaver.{Deferred, Options}
  alias Zirium.Runtime.Native

  @typedoc "The root of some IR."
  @type ir :: Module.t() | Operation.t()

  @type handle :: struct()

  @borrowed_ids Bitwise.bsl(1, 58)..(Bitwise.bsl(1, 59) - 1)

  @doc "The context that a handle belongs to."
  @spec context(handle()) :: Context.t()
  # A handle that a callback borrows is anchored in the context itself.
  # With a variable first, the compiler makes the map in one step.
  def context(%{id: id, ref: ref}) when id in @borrowed_ids,
    do: %{ref: ref, id: 0, __struct__: Context}

  def context(%kind{attribute: it}) when kind in [AffineMap, NamedAttribute], do: context(it)
  def context(%Identifier{ctx: ctx}) when ctx != nil, do: ctx
  def context(handle), do: Native.context_of(handle)

  @doc "The location of an op or a value."
  @spec location(ir() | Value.t()) :: Location.t()
  def location(%Value{} = value), do: Value.location(value)
  def location(op), do: Operation.location(op)

  @doc "Whether a look-up found nothing. Handles are never null, so this is true of `nil` alone."
  @spec null?(term()) :: boolean()
  def null?(entity), do: is_nil(entity)

  @doc "Whether using the handle would raise `Beaver.MLIR.HandleError`."
  @spec stale?(handle()) :: boolean()
  def stale?(handle) do
    Native.handle_identity(handle)
    false
  rescue
    error in HandleError ->
      error.reason != :wrong_kind or reraise(error, __STACKTRACE__)
  end

  @doc """
  Whether two handles refer to the same thing. One of them may be deferred.

  Prefer this to `==`, which may tell apart two handles of one op.
  """
  @spec equal?(Deferred.t(handle()) | tuple(), Deferred.t(handle()) | tuple()) :: boolean()
  def equal?(%Identifier{} = left, right) when is_function(right, 1),
    do: equal?(left, Deferred.create(right, left.ctx))

  def equal?(%Identifier{name: left}, %Identifier{name: right}), do: left == right
  def equal?(%kind{} = left, right) when kind in [Identifier, StringRef], do: left == right
  def equal?(%_{} = left, %_{} = right), do: key(left) == key(right)
  def equal?(left, right) when is_nil(left) or is_nil(right), do: left == right

  def equal?(%_{} = left, deferred) when is_function(deferred, 1) or is_tuple(deferred) do
    key(left) == key(Deferred.create(deferred, context(left)))
  end

  def equal?(deferred, %_{} = right) when is_function(deferred, 1) or is_tuple(deferred) do
    equal?(right, deferred)
  end

  def equal?(left, right) do
    raise ArgumentError,
          "expected two handles, or one and a deferred entity, " <>
            "got: #{inspect(left)} and #{inspect(right)}"
  end

  @doc """
  A term that is the same for all handles of one entity, to use in maps and sets.

  Once the entity is erased, another may get the same key.
  """
  @spec key(handle()) :: term()
  def key(%AffineMap{attribute: attribute}), do: {AffineMap, key(attribute)}
  def key(%NamedAttribute{} = entry), do: {entry.name.name, key(entry.attribute)}

  def key(handle) do
    identity = Native.handle_identity(handle)
    kind = if is_struct(handle, Module), do: Operation, else: handle.__struct__
    {kind, identity}
  end

  @doc """
  The entity as text. IR that does not verify prints in generic form.

  ## Options

    * `:generic` - print ops in generic form
    * `:debug_info` - print locations
    * `:skip_regions` - leave out what is inside ops
    * `:bytecode` - give an op's bytecode instead
    * `:bytecode_version` - the version of that (the newest)
    * `:ctx` - the context for a deferred entity
  """
  @spec to_string(Deferred.t(handle()) | tuple(), keyword()) :: binary()
  def to_string(entity, opts \\ []) do
    defaults = [generic: false, debug_info: false, skip_regions: false, bytecode: false, ctx: nil]
    print(entity, Options.validate!(opts, defaults ++ [bytecode_version: nil], "to_string"))
  end

  @doc "Prints the entity on standard error, and gives it. Takes the options of `to_string/2`."
  @spec dump!(entity, keyword()) :: entity when entity: handle()
  def dump!(entity, opts \\ []) do
    if null?(entity), do: raise("cannot dump nil: the Attribute is null, or nothing was found")
    IO.puts(:stderr, entity |> to_string(opts) |> String.trim_trailing())
    entity
  end

  defp print(%Type{} = type, _opts), do: Native.type_print(type)
  defp print(%Attribute{} = attribute, _opts), do: Native.attribute_print(attribute)
  defp print(%Location{} = location, _opts), do: Native.location_print(location)
  defp print(%Identifier{name: name}, _opts), do: name
  defp print(%StringRef{data: data}, _opts), do: data

  defp print(%kind{} = it, _opts) when kind in [AffineMap, NamedAttribute],
    do: Kernel.to_string(it)

  defp print(%kind{} = manager, _opts) when kind == PassManager,
    do: PassManager.to_pipeline(manager)

  defp print(%kind{} = node, opts) when kind in [Module, Operation, Value, Block, Region] do
    if Options.boolean!(opts, :bytecode) do
      Bytecode.write!(node, desired_emit_version: opts[:bytecode_version])
    else
      flags = Map.new([:generic, :debug_info, :skip_regions], &{&1, Options.boolean!(opts, &1)})
      Native.node_print(node, flags)
    end
  end

  defp print(deferred, opts) when is_function(deferred, 1) or elem(deferred, 0) == :parametric do
    ctx = opts[:ctx] || raise(ArgumentError, "printing a deferred entity needs the :ctx option")
    print(Deferred.create(deferred, ctx), opts)
  end

  defp print(other, _opts) do
    raise ArgumentError, "expected IR, a type, an attribute or a location, got: #{inspect(other)}"
  end

  @doc "Runs MLIR's verifier on `ir` and all beneath it. The warnings about valid IR are logged."
  @spec verify(ir | nil) :: {:ok, ir} | {:error, [Diagnostic.t()]} | :null when ir: ir()
  def verify(nil), do: :null

  def verify(ir) do
    with {:ok, warnings} <- Native.ir_verify(ir), do: Diagnostic.Sink.pass({:ok, ir}, warnings)
  end

  @doc "Whether `ir` verifies."
  @spec verify?(ir() | nil) :: boolean()
  def verify?(ir), do: ir != nil and match?({:ok, _warnings}, Native.ir_verify(ir))

  @doc "Gives `ir` if it verifies, and raises `RuntimeError` with the diagnostics if not."
  @spec verify!(ir) :: ir when ir: ir()
  def verify!(ir) do
    case verify(ir) do
      {:ok, ir} -> ir
      {:error, diagnostics} -> raise Diagnostic.format(diagnostics, "the IR does not verify")
      :null -> raise "cannot verify nil"
    end
  end

  @doc """
  Applies rewrite patterns until nothing changes. See `Beaver.MLIR.Rewrite.apply_patterns/3`.
  """
  @spec apply_(ir, Rewrite.patterns(), Rewrite.config()) :: {:ok, ir} | {:error, String.t()}
        when ir: ir()
  def apply_(ir, patterns, config \\ nil) do
    config = if is_list(config), do: Options.drop_flags!(config, [:debug]), else: config
    {result, diagnostics} = Rewrite.apply_patterns(ir, patterns, config)

    if LogicalResult.success?(result) do
      Diagnostic.Sink.pass({:ok, ir}, diagnostics)
    else
      {:error, Diagnostic.format(diagnostics, "pattern application failed to converge")}
    end
  end

  @doc "Like `apply_/3`, but gives `ir` or raises `RuntimeError`."
  @spec apply!(ir, Rewrite.patterns(), Rewrite.config()) :: ir when ir: ir()
  def apply!(ir, patterns, config \\ nil) do
    case apply_(ir, patterns, config) do
      {:ok, ir} -> ir
      {:error, text} -> raise text
    end
  end
end
