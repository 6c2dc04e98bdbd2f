defmodule Beaver.MLIR.Region do
  @moduledoc """
  A list of blocks inside an op.
  """

  use Zirium.Runtime.Handle

  alias Beaver.MLIR.{Block, Context, Operation}
  alias Zirium.Runtime.Native

  @doc "An empty, detached region, to be given to a new op."
  @spec create(Context.t()) :: t()
  def create(ctx), do: Native.region_create(ctx)

  @doc "Adds a detached block at the end."
  @spec append(t(), Block.t()) :: :ok
  def append(region, block), do: Native.region_insert(region, nil, block)

  @doc "Adds a detached block, so that it is at `index`."
  @spec insert(t(), non_neg_integer(), Block.t()) :: :ok
  def insert(region, index, block), do: Native.region_insert(region, index, block)

  @doc "The entry block, or `nil`."
  @spec first_block(t()) :: Block.t() | nil
  def first_block(region), do: Beaver.Walker.blocks(region)[0]

  @doc "The op that has this region, or `nil`."
  @spec parent(t()) :: Operation.t() | nil
  def parent(region), do: Native.region_parent(region)

  @doc "Moves the blocks of `source` to the end of `region`."
  @spec take_blocks(t(), t()) :: :ok
  def take_blocks(region, source), do: Native.region_move_blocks(source, region, false)
end
