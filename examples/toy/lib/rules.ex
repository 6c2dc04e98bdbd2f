defmodule Toy.Rules do
  @moduledoc "What type each op gives. Inference applies these rules, and the verifier checks them."

  alias Beaver.MLIR.{Attribute, Operation}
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

  @doc "The type of the result of an op, given those of its operands."
  @spec infer(Operation.t()) :: {:ok, Types.t()} | {:error, String.t()}
  def infer(op), do: rule(Operation.name(op), Enum.map(Operation.operands(op), &Types.of/1), op)

  @doc "Checks that an op's result is open, or has the type that its rule gives."
  @spec verify(Operation.t()) :: :ok | {:error, String.t()}
  def verify(op) do
    with actual when actual != :open <- Types.of(Operation.result(op, 0)),
         {:ok, wanted} when wanted != actual <- infer(op) do
      {:error, "has #{show([actual])} for its result, but needs #{show([wanted])}"}
    else
      {:error, reason} -> {:error, reason}
      _agreed -> :ok
    end
  end

  defp rule("toy.constant", [], op), do: {:ok, Types.of(Dialect.constant_result(op))}
  defp rule("toy.cast", [type], _op), do: {:ok, type}

  defp rule("toy.call", _types, op),
    do:
      {:error,
       "`#{Attribute.value(Dialect.call_callee(op))}` calls itself, and so would never return"}

  defp rule(name, [{:tensor, left}, {:tensor, right}], _op)
       when name in ~w(toy.add toy.sub toy.mul) and (left == right or left == [] or right == []),
       do: tensor(if left == [], do: right, else: left)

  defp rule("toy.matmul", [{:tensor, [rows, inner]}, {:tensor, [inner, columns]}], _op),
    do: tensor([rows, columns])

  defp rule("toy.transpose", [{:tensor, shape}], _op), do: tensor(Enum.reverse(shape))

  defp rule("toy.reshape", [{:tensor, from} = input], op) do
    to = Dialect.reshape_shape(op)

    if Enum.product(from) == Enum.product(to),
      do: tensor(to),
      else: {:error, "cannot reshape #{show([input])} as #{show([{:tensor, to}])}"}
  end

  defp rule("toy.pack", types, op) do
    names = Dialect.pack_fields(op)

    if length(names) == length(types),
      do: {:ok, {:struct, Dialect.pack_name(op), Enum.zip(names, types)}},
      else: {:error, "needs one value for each field"}
  end

  defp rule("toy.field", [input], op) do
    name = Dialect.field_name(op)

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

  defp show(types), do: Enum.map_join(types, " and ", &Types.show/1)
end
