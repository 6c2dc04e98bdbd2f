defmodule StableHLO.Check do
  @moduledoc "The custom calls with which a program checks itself. In all of them NaN equals NaN."

  alias Beaver.MLIR.Buffer

  @most_steps 3
  @tolerance 0.001

  @doc "Each call's target, and a function that raises unless its two buffers agree."
  @spec calls() :: %{String.t() => (Buffer.t(), Buffer.t() -> :ok)}
  def calls do
    %{
      "check.expect_eq" => &expect(&1, &2, fn {got, _}, {wanted, _} -> got == wanted end),
      "check.expect_close" =>
        &expect(&1, &2, fn {_, got}, {_, wanted} -> abs(got - wanted) <= @most_steps end),
      "check.expect_almost_eq" =>
        &expect(&1, &2, fn {got, _}, {wanted, _} -> abs(got - wanted) <= @tolerance end)
    }
  end

  defp expect(same, same, _near?), do: :ok

  defp expect(%{type: type, shape: shape} = got, %{type: type, shape: shape} = wanted, near?) do
    pairs = Enum.zip(numbers(got), numbers(wanted))

    agrees? = fn
      {{x, _} = left, {y, _} = right} when is_float(x) and is_float(y) -> near?.(left, right)
      {{x, _}, {y, _}} -> x == y
    end

    case Enum.reject(Enum.with_index(pairs), &agrees?.(elem(&1, 0))) do
      [] ->
        :ok

      [{{{x, _}, {y, _}}, n} | _] = all ->
        raise "#{length(all)} of #{length(pairs)} numbers differ; number #{n} is #{x}, not #{y}"
    end
  end

  defp expect(got, wanted, _near?),
    do:
      raise(
        "cannot compare #{got.type} #{inspect(got.shape)} with #{wanted.type} #{inspect(wanted.shape)}"
      )

  # Each number, or each part of a complex one, with how many floats it is away from zero.
  defp numbers(%Buffer{data: data} = buffer) do
    values = buffer |> Buffer.to_list() |> List.wrap() |> List.flatten()
    values = Enum.flat_map(values, &if(is_tuple(&1), do: Tuple.to_list(&1), else: [&1]))
    bits = div(bit_size(data), length(values))
    sign = 2 ** (bits - 1)

    Enum.zip(
      values,
      for(<<word::little-size(bits) <- data>>, do: if(word >= sign, do: sign - word, else: word))
    )
  end
end
