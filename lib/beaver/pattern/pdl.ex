defmodule Beaver.Pattern.PDL do
  @moduledoc false
  # Writes the ops of the `pdl` dialect for the forms of `Beaver.Pattern`.

  alias Beaver.{MLIR, Options, SSA}
  alias Beaver.DSL.Scope
  alias Beaver.MLIR.{Attribute, Block, Builtin, Location, ODS, Operation, Region, Type, Value}
  alias Beaver.Pattern.{Calculation, Expression}

  @kinds %{
    "!pdl.attribute" => :attribute,
    "!pdl.operation" => :operation,
    "!pdl.type" => :type,
    "!pdl.value" => :value,
    "!pdl.range<type>" => :types,
    "!pdl.range<value>" => :values
  }
  @types Map.new(@kinds, fn {text, kind} -> {kind, text} end)
  @highest_benefit 32_767

  @spec pattern(String.t(), keyword(), Scope.site(), (Scope.t() -> term())) :: Beaver.Pattern.t()
  def pattern(name, opts, site, body) do
    benefit = Options.validate!(opts, [benefit: 1], "pattern")[:benefit]

    if benefit not in 0..@highest_benefit do
      raise ArgumentError,
            ":benefit must be a non-negative integer up to #{@highest_benefit}, got: #{inspect(benefit)}"
    end

    fn ctx, block ->
      here = %SSA{
        ctx: ctx,
        ip: block,
        loc: Location.named(name, Scope.location(Scope.new(ctx, nil, nil), site), ctx: ctx)
      }

      {region, matcher} = fill(here, &__MODULE__.match/1, body)
      last = Block.last_op(matcher)

      if is_nil(last) or Operation.name(last) != "pdl.rewrite" do
        raise ArgumentError, "pattern #{name} must end with `rewrite root do`"
      end

      emit(here, "pdl.pattern", [region, benefit: Attribute.integer(Type.i16(), benefit)])
    end
  end

  @doc "Where one form of a pattern is written."
  @spec here(Scope.t(), Scope.site()) :: SSA.t()
  def here(scope, site) do
    if not Scope.describes?(scope), do: raise(ArgumentError, "this belongs inside defpat")
    Scope.ssa(scope, [], [], nil, site)
  end

  @spec value(SSA.t(), term()) :: Value.t()
  def value(here, nil), do: emit(matching!(here, "value()"), "pdl.operand", [], :value)

  def value(here, type) do
    emit(matching!(here, "value()"), "pdl.operand", [type(here, type)], :value)
  end

  @spec values(SSA.t()) :: Value.t()
  def values(here), do: emit(matching!(here, "values()"), "pdl.operands", [], :values)

  @spec type(SSA.t(), term()) :: Value.t()
  def type(here, nil), do: emit(here, "pdl.type", [], :type)
  def type(_here, %Value{} = type), do: expect!(type, [:type, :types], "a type")

  def type(here, type) do
    emit(here, "pdl.type", [constantType: Attribute.type(type, ctx: here.ctx)], :type)
  end

  @spec types(SSA.t()) :: Value.t()
  def types(here), do: emit(here, "pdl.types", [], :types)

  @spec attribute(SSA.t(), term()) :: Value.t()
  def attribute(here, nil),
    do: emit(matching!(here, "attribute()"), "pdl.attribute", [], :attribute)

  def attribute(here, %Value{} = given) do
    if kind(expect!(given, [:attribute, :type], "an attribute or a type")) == :attribute,
      do: given,
      else: emit(matching!(here, "attribute(type)"), "pdl.attribute", [given], :attribute)
  end

  def attribute(here, constant) do
    emit(here, "pdl.attribute", [value: Builtin.attribute(constant, here.ctx)], :attribute)
  end

  @spec computed_type(SSA.t(), Expression.t()) :: Value.t()
  def computed_type(here, expression), do: calculate(here, expression, :type, nil)

  @spec computed_attribute(SSA.t(), Expression.t(), term()) :: Value.t()
  def computed_attribute(here, expression, type) do
    type = type && expect!(type(here, type), [:type], "one type")
    calculate(here, expression, :attribute, type)
  end

  @spec rewrite(SSA.t(), Value.t(), [Expression.t()], (Scope.t() -> term())) :: Operation.t()
  def rewrite(here, root, guards, body) do
    root = operation!(root)
    for guard <- guards, do: calculate(matching!(here, "rewrite"), guard, nil, nil)
    {region, _block} = fill(matching!(here, "rewrite"), &__MODULE__.create/1, body)
    emit(here, "pdl.rewrite", [region, root: root])
  end

  @spec replace(SSA.t(), Value.t(), with: Value.t() | [Value.t()]) :: Operation.t()
  def replace(here, op, opts) do
    replacement = Options.validate!(opts, [with: nil], "replace")[:with]

    operands =
      if kind(replacement) == :operation,
        do: [replOperation: replacement],
        else: [replValues: replacement |> List.wrap() |> Enum.map(&operand!/1)]

    if is_nil(replacement), do: raise(ArgumentError, "replace needs the :with option")
    emit(rewriting!(here, "replace"), "pdl.replace", [opValue: operation!(op)] ++ operands)
  end

  @spec erase(SSA.t(), Value.t()) :: Operation.t()
  def erase(here, op), do: emit(rewriting!(here, "erase"), "pdl.erase", [operation!(op)])

  @doc "What `>>>` does outside `rewrite`."
  @spec match(SSA.t()) :: term()
  def match(ssa) do
    if Enum.any?(List.flatten(ssa.arguments), &donor?/1), do: rewriting!(ssa, "regions:")
    {operands, _sizes, attributes} = arguments(ssa)
    declared = SSA.result_types(ssa)
    types = if declared == [:infer], do: [types(ssa)], else: Enum.map(declared, &type(ssa, &1))
    results(ssa, operation(ssa, operands, attributes, types), types)
  end

  @doc "What `>>>` does inside `rewrite`."
  @spec create(SSA.t()) :: term()
  def create(ssa) do
    {donors, own} = ssa.arguments |> List.flatten() |> Enum.split_with(&donor?/1)
    {operands, sizes, attributes} = arguments(%{ssa | arguments: own})

    attributes =
      if sizes,
        do: [{:operandSegmentSizes, ODS.segment_sizes(sizes)} | attributes],
        else: attributes

    types = for declared <- SSA.result_types(ssa), declared != :infer, do: type(ssa, declared)
    op = operation(ssa, operands, attributes, types)

    for {:regions, donor} <- donors do
      name = Attribute.string("zirium.take_regions")
      emit(ssa, "pdl.apply_native_rewrite", [op, donor, name: name])
    end

    results(ssa, op, types)
  end

  defp donor?({:regions, op}), do: kind(op) == :operation
  defp donor?(_argument), do: false

  # Without a `kind` of result it is a guard.
  defp calculate(here, expression, kind, type) do
    {tree, leaves} = Calculation.encode(expression, if(kind, do: :value, else: :truth), here.ctx)
    operands = for leaf <- leaves, do: with(%Attribute{} <- leaf, do: attribute(here, leaf))
    Enum.each(operands, &expect!(&1, Map.keys(@types), "a part of the pattern"))
    typing = if type, do: [type, type: Attribute.index(length(operands))], else: []

    name =
      if rewriting?(here), do: "pdl.apply_native_rewrite", else: "pdl.apply_native_constraint"

    attributes = [
      name: Attribute.string("zirium.calculate"),
      expression: tree,
      text: Attribute.string(expression.text)
    ]

    emit(here, name, operands ++ typing ++ attributes, kind)
  end

  defp arguments(%SSA{filler: nil} = ssa) do
    {named, bare} = ssa.arguments |> List.flatten() |> Enum.split_with(&match?({_, _}, &1))
    {by_name, given} = Enum.split_with(named, &operands?(elem(&1, 1)))
    {empty, by_name} = ODS.Attributes.split_empty(ssa.op, by_name, ssa.ctx)
    attributes = ODS.Attributes.resolve(ssa.op, empty ++ given, ssa.ctx)

    if length(attributes) < length(empty ++ given),
      do: raise(ArgumentError, "a pattern cannot say that #{ssa.op} lacks an attribute")

    case {bare, by_name} do
      {_, []} ->
        {Enum.map(bare, &operand!/1), nil, attributes}

      {[], _} ->
        {operands, sizes} = ODS.arrange_operands(ssa.op, by_name, ODS.declared(ssa.op, ssa.ctx))
        {Enum.map(operands, &operand!/1), sizes, attributes}

      _both ->
        raise ArgumentError, "cannot mix named and unnamed operands of #{ssa.op}"
    end
  end

  defp arguments(ssa),
    do: raise(ArgumentError, "a pattern cannot describe the regions of #{ssa.op}")

  defp operands?([first | _]), do: operands?(first)
  defp operands?(value), do: value == [] or kind(value) in [:value, :values]

  defp operation(ssa, operands, attributes, types) do
    arguments = [
      operandValues: operands,
      attributeValues: for({_name, value} <- attributes, do: attribute(ssa, value)),
      typeValues: types,
      opName: Attribute.string(ssa.op),
      attributeValueNames:
        Attribute.array(for {name, _value} <- attributes, do: Attribute.string(name))
    ]

    emit(ssa, "pdl.operation", arguments, :operation)
  end

  defp results(ssa, op, types) do
    values =
      cond do
        SSA.result_types(ssa) == [:infer] -> [result(ssa, op, 0)]
        Enum.any?(types, &(kind(&1) == :types)) -> [emit(ssa, "pdl.results", [op], :values)]
        true -> for index <- 0..(length(types) - 1)//1, do: result(ssa, op, index)
      end

    SSA.shape_results(ssa, op, values)
  end

  defp result(here, op, index) do
    emit(here, "pdl.result", [op, index: Attribute.integer(Type.i32(), index)], :value)
  end

  defp fill(here, evaluator, body) do
    {region, block} = {Region.create(here.ctx), Block.create([], ctx: here.ctx)}
    Region.append(region, block)
    body.(Scope.new(here.ctx, block, evaluator))
    {region, block}
  end

  defp emit(here, name, arguments, kind \\ nil) do
    results = if kind, do: [Type.get(@types[kind])], else: []

    SSA.evaluate(
      %SSA{ctx: here.ctx, ip: here.ip, loc: here.loc, arguments: arguments, results: results},
      name
    )
  end

  defp rewriting?(here), do: here.evaluator == (&__MODULE__.create/1)

  defp matching!(here, form) do
    if rewriting?(here), do: raise(ArgumentError, "#{form} belongs before rewrite, not inside it")
    here
  end

  defp rewriting!(here, form) do
    if not rewriting?(here), do: raise(ArgumentError, "#{form} belongs inside rewrite")
    here
  end

  defp kind(%Value{} = value), do: @kinds[MLIR.to_string(Value.type(value))]
  defp kind(_other), do: nil

  defp operand!(value), do: expect!(value, [:value, :values], "a value")
  defp operation!(op), do: expect!(op, [:operation], "an op, as `>>> {:op, types}` gives it")

  defp expect!(given, kinds, noun) do
    kind = kind(given)

    if kind not in kinds do
      raise ArgumentError,
            "expected #{noun}, got: #{if kind, do: "a pattern's #{kind}", else: inspect(given)}"
    end

    given
  end
end
