defmodule StableHLO.Lowering.Tensor do
  @moduledoc """
  A tensor at run time, and the ways to read and make one in `tensor` and `linalg`.

  One without a value describes a result that is still to be built.
  """

  use Beaver

  alias Beaver.MLIR.{Attribute, Region, Type, Utilities, Value}
  alias Beaver.MLIR.Dialect.{Arith, Builtin, Linalg, Tensor}
  alias StableHLO.Lowering.{Element, Loops, Scalar}

  @enforce_keys [:shape, :element]
  defstruct [:value | @enforce_keys]

  @type t :: %__MODULE__{value: Value.t() | nil, shape: [non_neg_integer()], element: Element.t()}

  @typedoc "A tensor, with its index in terms of a loop nest's dimensions."
  @type access :: {t(), [Attribute.affine_expr()]}

  @doc "Describes a StableHLO value, whose lowered form is `lowered`."
  @spec of(Value.t(), Value.t() | nil) :: t()
  def of(original, lowered \\ nil) do
    type = Value.type(original)
    Type.static_shape?(type) || raise ArgumentError, "#{type} has no static shape"

    %__MODULE__{
      value: lowered,
      shape: Type.shape(type),
      element: Element.of(Type.element_type(type))
    }
  end

  @spec type(t()) :: Type.like()
  def type(tensor), do: Type.ranked_tensor!(tensor.shape, Element.type(tensor.element))

  @spec rank(t()) :: non_neg_integer()
  def rank(tensor), do: length(tensor.shape)

  @spec at(t(), [Scalar.like()]) :: Scalar.t()
  def at(tensor, index \\ []),
    do: Scalar.emit("tensor.extract", [tensor.value | indices(index)], tensor.element)

  @spec put(t(), [Scalar.like()], Scalar.t()) :: t()
  def put(tensor, index, scalar),
    do:
      mlir(
        do: %{
          tensor
          | value: Tensor.insert(scalar.value, tensor.value, indices(index)) >>> type(tensor)
        }
      )

  defp indices(index), do: for(it <- index, do: Scalar.new(it, Element.index()).value)

  @doc "A tensor like this, whose contents are still to be written."
  @spec empty(t()) :: t()
  def empty(like), do: mlir(do: %{like | value: Tensor.empty() >>> type(like)})

  @spec constant(t(), Attribute.like()) :: t()
  def constant(like, value),
    do: mlir(do: %{like | value: Arith.constant(value: value) >>> type(like)})

  @doc "Writes `patch` into the tensor, from the index `start` on."
  @spec paste(t(), [Scalar.like()], t()) :: t()
  def paste(tensor, start, patch) do
    hd(
      Loops.nest(patch.shape, [tensor], fn index, [tensor] ->
        [put(tensor, Enum.zip_with(index, start, &Scalar.add/2), at(patch, index))]
      end)
    )
  end

  @doc "A tensor like this, with one scalar throughout."
  @spec fill(t(), Scalar.like()) :: t()
  def fill(like, scalar), do: tabulate(like, fn _index -> Scalar.new(scalar, like.element) end)

  @doc "A tensor of rank 0."
  @spec wrap(Scalar.t()) :: t()
  def wrap(scalar) do
    like = %__MODULE__{shape: [], element: scalar.element}
    mlir do: %{like | value: Tensor.from_elements(scalar.value) >>> type(like)}
  end

  @doc "A tensor like this, of `fun` on the inputs' elements. An input of rank 0 serves throughout."
  @spec map(t(), [t() | access()], ([Scalar.t()] -> Scalar.t())) :: t()
  def map(%{shape: []}, inputs, fun),
    do: wrap(fun.(for(input <- inputs, do: at(with({tensor, _index} <- input, do: tensor)))))

  def map(like, inputs, fun) do
    inputs = for input <- inputs, do: with(%__MODULE__{} <- input, do: {input, dimensions(input)})
    hd(generic(inputs, [{empty(like), dimensions(like)}], [], fn own, _old -> [fun.(own)] end))
  end

  @doc "A tensor like this, of `fun` on each index. Given a list of them, `fun` gives a list."
  @spec tabulate(t(), ([Scalar.t()] -> Scalar.t())) :: t()
  @spec tabulate([t()], ([Scalar.t()] -> [Scalar.t()])) :: [t()]
  def tabulate(%__MODULE__{} = like, fun), do: hd(tabulate([like], &[fun.(&1)]))
  def tabulate([%{shape: []} | _], fun), do: Enum.map(fun.([]), &wrap/1)

  def tabulate([first | _] = likes, fun) do
    generic([], for(like <- likes, do: {empty(like), dimensions(like)}), [], fn [], _old ->
      fun.(
        for {:dim, axis} <- dimensions(first),
            do: Scalar.emit("linalg.index", [dim: axis], Element.index())
      )
    end)
  end

  @doc """
  A `linalg.generic`, in which the loops listed in `reduced` accumulate.

  `body` gets an element of each input and of each output, and gives the outputs' new ones.
  """
  @spec generic(
          [access()],
          [access()],
          [non_neg_integer()],
          ([Scalar.t()], [Scalar.t()] -> [Scalar.t()])
        ) :: [t()]
  def generic(inputs, [{first, _index} | _] = outputs, reduced, body) do
    count = rank(first) + length(reduced)
    {tensors, indices} = Enum.unzip(inputs ++ outputs)
    {ins, outs} = Enum.split(tensors, length(inputs))
    scalars = for it <- tensors, do: %Scalar{value: nil, element: it.element}

    region =
      Loops.region_of(
        scalars,
        "linalg.yield",
        &apply(body, Tuple.to_list(Enum.split(&1, length(ins))))
      )

    mlir do
      Linalg.generic(region,
        inputs: Loops.values(ins),
        outputs: Loops.values(outs),
        indexing_maps:
          Attribute.array(for index <- indices, do: Attribute.affine_map(count, 0, index)),
        iterator_types:
          for(loop <- 0..(count - 1)//1, do: if(loop in reduced, do: :reduction, else: :parallel))
      ) >>> {:op, Loops.types(outs)}
    end
    |> Loops.results(outs)
  end

  @doc "The index that follows the first loops of a nest, or those in a list."
  @spec dimensions(t() | [non_neg_integer()]) :: [Attribute.affine_expr()]
  def dimensions(%__MODULE__{} = tensor), do: dimensions(Enum.to_list(0..(rank(tensor) - 1)//1))
  def dimensions(loops), do: for(loop <- loops, do: {:dim, loop})

  @doc "The same elements in the same order, in another shape."
  @spec reshape(t(), [non_neg_integer()]) :: t()
  def reshape(%{shape: shape} = tensor, shape), do: tensor

  def reshape(tensor, shape) do
    count = Enum.product(shape)
    all = &if(&1 == [], do: [], else: [Enum.to_list(0..(length(&1) - 1))])
    {flat, like} = {%{tensor | shape: [count]}, %{tensor | shape: shape}}

    mlir do
      cond do
        count == 1 ->
          fill(like, at(tensor, Enum.map(tensor.shape, fn _one -> 0 end)))

        rank(tensor) == 1 ->
          %{
            like
            | value:
                Tensor.expand_shape(tensor.value,
                  reassociation: all.(shape),
                  static_output_shape: shape
                ) >>> type(like)
          }

        true ->
          reshape(
            %{
              flat
              | value:
                  Tensor.collapse_shape(tensor.value, reassociation: all.(tensor.shape)) >>>
                    type(flat)
            },
            shape
          )
      end
    end
  end

  @doc "Copies a StableHLO region of scalars here. Its ops are lowered in their turn."
  @spec call_on_scalars(Region.t(), [Scalar.t()]) :: [Scalar.t()]
  def call_on_scalars(region, scalars) do
    block = Region.first_block(region)

    arguments =
      Enum.zip_with(
        scalars,
        Beaver.Walker.arguments(block),
        &cast(wrap(&1).value, Value.type(&2))
      )

    mlir do
      for value <- Utilities.apply_block(block, arguments, Beaver.Env.ip()),
          do: at(of(value, cast(value, type(of(value)))))
    end
  end

  # Between unsigned and signless types. These cancel out once all is lowered.
  defp cast(value, type) do
    if MLIR.equal?(Value.type(value), type),
      do: value,
      else: mlir(do: Builtin.unrealized_conversion_cast(value) >>> type)
  end
end
