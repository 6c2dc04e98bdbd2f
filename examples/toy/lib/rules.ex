defmodule Toy.Rules do
  @moduledoc "What type each op gives. Inference applies these rules, and the verifier checks them."

  alias Beaver.MLIR.{Attribute, Block, Operation, Region, SymbolTable}
  alias Beaver.Walker
  alias Toy.{Dialect, Types}

  # Compiled code does not survive a failed allocation.
  @max_elements 2 ** 24

  @verbs %{
    "toy.add" => "add",
    "toy.sub" => "subtract",
    "toy.mul" => "multiply",
    "toy.matmul" => "take the matrix product of",
    "toy.transpose" => "transpose",
    "toy.reshape" => "reshape"
  }

  @doc "The type of the result of an op other than a call, given those of its operands."
  @spec infer(Operation.t()) :: {:ok, Types.t()} | {:error, String.t()}
  def infer(op), do: rule(Operation.name(op), operand_types(op), op)

  @doc "The types of an op's operands."
  @spec operand_types(Operation.t()) :: [Types.t()]
  def operand_types(op), do: Enum.map(Operation.operands(op), &Types.of/1)

  @doc "Checks that an op's result is open, or has the type that its rule gives."
  @spec verify(Operation.t()) :: :ok | {:error, String.t()}
  def verify(op) do
    case Types.of(Operation.result(op, 0)) do
      :open -> :ok
      actual -> with {:ok, type} <- infer(op), do: agree([actual], [type], "its result")
    end
  end

  @doc "Checks a function's body against its signature."
  @spec verify_function(Operation.t()) :: :ok | {:error, String.t()}
  def verify_function(function) do
    body = Region.first_block(Dialect.func_body(function))
    arguments = Enum.map(Walker.arguments(body), &Types.of/1)

    with :ok <- agree(arguments, Types.parameters_of(function), "its arguments") do
      agree(operand_types(Block.terminator(body)), [Types.result_of(function)], "its result")
    end
  end

  @doc "Checks a call against the signature of its callee, unless its result is still open."
  @spec verify_call(Operation.t()) :: :ok | {:error, String.t()}
  def verify_call(call) do
    callee = SymbolTable.lookup(call, Attribute.value(Dialect.call_callee(call)))
    result = Types.of(Dialect.call_result(call))

    # The `symbol_user` trait reports a callee that is missing.
    if callee == nil or result == :open do
      :ok
    else
      with :ok <- agree(operand_types(call), Types.parameters_of(callee), "its arguments"),
           do: agree([result], [Types.result_of(callee)], "its result")
    end
  end

  defp agree(actual, wanted, subject) do
    if length(actual) == length(wanted) and
         Enum.all?(Enum.zip(actual, wanted), fn {a, b} -> b in [a, :open] end),
       do: :ok,
       else: {:error, "has #{show(actual)} for #{subject}, but needs #{show(wanted)}"}
  end

  defp rule("toy.constant", [], op), do: {:ok, Types.of(Dialect.constant_result(op))}

  defp rule(name, [{:tensor, left}, {:tensor, right}], _op)
       when name in ~w(toy.add toy.sub toy.mul) and (left == right or left == [] or right == []),
       do: tensor(if left == [], do: right, else: left)

  defp rule("toy.matmul", [{:tensor, [rows, inner]}, {:tensor, [inner, columns]}], _op),
    do: tensor([rows, columns])

  defp rule("toy.transpose", [{:tensor, shape}], _op), do: tensor(Enum.reverse(shape))

  defp rule("toy.reshape", [{:tensor, from} = input], op) do
    to = Attribute.value(Dialect.reshape_shape(op))

    if Enum.product(from) == Enum.product(to),
      do: tensor(to),
      else: {:error, "cannot reshape #{show([input])} as #{show([{:tensor, to}])}"}
  end

  defp rule("toy.pack", types, op) do
    names = Attribute.value(Dialect.pack_fields(op))

    if length(names) == length(types),
      do: {:ok, {:struct, Attribute.value(Dialect.pack_name(op)), Enum.zip(names, types)}},
      else: {:error, "needs one value for each field"}
  end

  defp rule("toy.field", [input], op) do
    name = Attribute.value(Dialect.field_name(op))

    with {:struct, _name, fields} <- input, {^name, type} <- List.keyfind(fields, name, 0) do
      {:ok, type}
    else
      _missing -> {:error, "#{show([input])} has no field `#{name}`"}
    end
  end

  defp rule(name, types, _op), do: {:error, "cannot #{@verbs[name]} #{show(types)}"}

  defp tensor(shape) do
    if Enum.product(shape) <= @max_elements,
      do: {:ok, {:tensor, shape}},
      else: {:error, "#{show([{:tensor, shape}])} has more than #{@max_elements} elements"}
  end

  defp show([]), do: "nothing"
  defp show(types), do: Enum.map_join(types, " and ", &Types.show/1)
end
