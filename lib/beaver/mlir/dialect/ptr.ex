defmodule Beaver.MLIR.Dialect.Ptr do
  @moduledoc """
  The ops of MLIR's `ptr` dialect, its type and its attributes. See `Beaver.MLIR.Dialect`.

  The option `:memory_space` is `:generic`, which is the default, an attribute, or `n` or
  `{:llvm, n}` for one of LLVM's address spaces.
  """

  use Beaver.MLIR.Dialect, dialect: "ptr"

  alias Beaver.{Deferred, Options}
  alias Beaver.MLIR.{Attribute, Builtin, Type}

  @doc "`#ptr.generic_space`."
  @spec generic_space(Deferred.opts()) :: Deferred.t(Attribute.t())
  def generic_space(opts \\ []), do: Attribute.get("#ptr.generic_space", opts)

  @doc "`#llvm.address_space<n>`."
  @spec llvm_address_space(non_neg_integer(), Deferred.opts()) :: Deferred.t(Attribute.t())
  def llvm_address_space(n, opts \\ []),
    do: Attribute.get("#llvm.address_space<#{natural!(n, "an address space")}>", opts)

  @doc "`!ptr.ptr<SPACE>`. Takes `:memory_space`."
  @spec type(keyword()) :: Deferred.t(Type.t())
  def type(opts \\ []) do
    opts = Options.validate!(opts, [ctx: nil, memory_space: :generic], "Ptr.type")
    space = space(opts[:memory_space])

    # As an attribute, so that a space which is none raises `ArgumentError`.
    Deferred.from_opts(opts, fn ctx ->
      Attribute.value(Attribute.get("!ptr.ptr<#{Builtin.attribute(space, ctx)}>", ctx: ctx))
    end)
  end

  @doc "The null pointer, for `constant/1`. Takes `:type` or `:memory_space`."
  @spec null(keyword()) :: Deferred.t(Attribute.t())
  def null(opts \\ []), do: pointer("#ptr.null", opts)

  @doc "A pointer to `address`, for `constant/1`. Takes `:type` or `:memory_space`."
  @spec address(non_neg_integer(), keyword()) :: Deferred.t(Attribute.t())
  def address(address, opts \\ []),
    do: pointer("#ptr.address<#{natural!(address, "an address")}>", opts)

  defp pointer(text, opts) do
    opts = Options.validate!(opts, [ctx: nil, type: nil, memory_space: :generic], "pointer")
    type = opts[:type] || type(memory_space: opts[:memory_space])
    Deferred.from_opts(opts, &Attribute.get("#{text} : #{Builtin.resolve(type, &1)}", ctx: &1))
  end

  defp space(:generic), do: generic_space()
  defp space({:llvm, n}), do: llvm_address_space(n)
  defp space(n) when is_integer(n), do: llvm_address_space(n)
  defp space(attribute), do: attribute

  defp natural!(n, _what) when is_integer(n) and n >= 0, do: n

  defp natural!(other, what),
    do: raise(ArgumentError, "#{what} must be a non-negative integer, got: #{inspect(other)}")
end
