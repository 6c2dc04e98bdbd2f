defmodule StableHLO.Slices do
  @moduledoc "The rules of the ops that read or write slices. See `StableHLO.Rule`."

  import StableHLO.Rule

  alias Beaver.MLIR.{Attribute, Type}
  alias StableHLO.Regions

  @typedoc """
  How a gather or a scatter addresses its operand.

  `window` lists the dimensions of the result, or of the updates, that run along a slice. Slices
  have one element in the operand's `collapsed` dimensions, and `batching` pairs dimensions of the
  operand with `indices_batching`. Along `vector` the indices hold a start for each of `starts`.
  """
  @type addressing :: %{
          window: [integer()],
          collapsed: [integer()],
          batching: [integer()],
          indices_batching: [integer()],
          starts: [integer()],
          vector: integer()
        }

  @doc "Reads `#stablehlo.gather` or `#stablehlo.scatter`, which say the same in other words."
  @spec addressing(Attribute.t()) :: addressing()
  def addressing(numbers) do
    it = Beaver.Slang.fields(numbers)

    %{
      window: it[:offset_dims] || it.update_window_dims,
      collapsed: it[:collapsed_slice_dims] || it.inserted_window_dims,
      batching: it[:operand_batching_dims] || it.input_batching_dims,
      indices_batching: it[:start_indices_batching_dims] || it.scatter_indices_batching_dims,
      starts: it[:start_index_map] || it.scatter_dims_to_operand_dims,
      vector: it.index_vector_dim
    }
  end

  @spec slice(map()) :: Type.t()
  def slice(%{operand: operand, start_indices: starts, limit_indices: limits, strides: strides}) do
    lengths([start_indices: starts, limit_indices: limits, strides: strides], rank(operand))

    sizes =
      for {size, from, to, step} <- Enum.zip([shape(operand), starts, limits, strides]) do
        demand(
          0 <= from and from <= to and to <= size and step > 0,
          "#{from}:#{to}:#{step} is no range within #{size}"
        )

        div(to - from + step - 1, step)
      end

    Type.with_shape(operand, sizes)
  end

  @spec dynamic_slice(map()) :: Type.t()
  def dynamic_slice(op) do
    lengths([start_indices: op.start_indices], rank(op.operand))
    fits(op.slice_sizes, shape(op.operand))
    Type.with_shape(op.operand, op.slice_sizes)
  end

  @spec dynamic_update_slice(map()) :: :ok
  def dynamic_update_slice(op) do
    lengths([start_indices: op.start_indices], rank(op.operand))
    fits(shape(op.update), shape(op.operand))
  end

  @spec gather(map()) :: Type.t()
  def gather(%{operand: operand, slice_sizes: sizes} = op) do
    at = addressing(op.dimension_numbers)
    batch = batch(at, operand, op.start_indices)
    fits(sizes, shape(operand))

    demand(
      Enum.all?(pick(sizes, at.collapsed ++ at.batching), &(&1 <= 1)),
      "a slice has one element in a dimension that is dropped"
    )

    window = pick(sizes, others(length(sizes), at.collapsed ++ at.batching))

    Type.with_shape(
      operand,
      Enum.reduce(Enum.zip(at.window, window), batch, fn {place, size}, all ->
        List.insert_at(all, place, size)
      end)
    )
  end

  @spec scatter(map()) :: :ok
  def scatter(%{inputs: inputs, updates: updates} = op) do
    at = addressing(op.scatter_dimension_numbers)
    {whole, given} = {common_shape(inputs, "inputs"), common_shape(updates, "updates")}
    batch = batch(at, hd(inputs), op.scatter_indices)

    lengths([{:"the updates' shape", given}], length(batch) + length(at.window))

    demand(
      pick(given, others(length(given), at.window)) == batch,
      "needs an update for each of #{show(batch)} indices"
    )

    fits(pick(given, at.window), pick(whole, others(length(whole), at.collapsed ++ at.batching)))
    scalars = Regions.scalars(inputs)
    demand(Regions.scalars(updates) == scalars, "updates must have the inputs' element types")
    Regions.signature(op.update_computation, scalars ++ scalars, scalars, "update_computation")
  end

  # Checks the addressing, and gives the shape of the batch of slices.
  defp batch(at, operand, indices) do
    demand(at.vector in 0..rank(indices), "index_vector_dim must be at most #{rank(indices)}")
    batch = List.delete_at(shape(indices), at.vector)
    lengths([{:"the map of start indices", at.starts}], Enum.at(shape(indices), at.vector, 1))

    lengths(
      [{:"the list of window dimensions", at.window}],
      max(rank(operand) - length(at.collapsed ++ at.batching), 0)
    )

    dimensions(at.window, length(batch) + length(at.window), "the window dimensions")
    dimensions(at.collapsed ++ at.batching, rank(operand), "the dropped and batching dimensions")
    dimensions(at.starts ++ at.batching, rank(operand), "the indexed and batching dimensions")
    dimensions(at.indices_batching, rank(indices), "the batching dimensions of the indices")

    demand(
      at.vector not in at.indices_batching,
      "index_vector_dim cannot be a batching dimension"
    )

    for list <- [at.window, at.collapsed, at.batching],
        do: demand(list == Enum.sort(list), "#{show(list)} must be sorted")

    demand(
      pick(shape(operand), at.batching) == pick(shape(indices), at.indices_batching),
      "the batches of the operand and the indices differ"
    )

    batch
  end

  defp fits(sizes, whole) do
    demand(
      length(sizes) == length(whole) and Enum.all?(Enum.zip_with(sizes, whole, &(&1 in 0..&2))),
      "a slice of #{show(sizes)} does not fit in #{show(whole)}"
    )
  end
end
