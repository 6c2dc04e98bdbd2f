defmodule Beaver.Slang.Canonicalization do
  @moduledoc false
  # An op's `canonicalize:` patterns. Plain functions keep no state, so they run in the dialect's
  # own host: a driver that goes from folder to pattern then waits for no message.

  alias Beaver.MLIR
  alias Beaver.MLIR.ExternalInterface.{Implementation, Method}
  alias Beaver.MLIR.Rewrite.{Hosted, Lent}
  alias Beaver.MLIR.RewritePatternSet
  alias Beaver.Pattern.Native.Descriptor
  alias Zirium.Runtime.Host

  @benefit 1

  @doc "Gives a function that lists the patterns for the natives, and the callbacks that follow it."
  @spec split(String.t(), term()) ::
          {(MLIR.Context.t(), non_neg_integer() -> [tuple()]), [Implementation.follower()]}
  def split(op, given) do
    {patterns, followers} = Enum.map_reduce(List.wrap(given), [], &pattern(&1, &2, op))
    runs = Enum.chunk_by(patterns, &is_integer/1)
    {fn ctx, timeout -> Enum.flat_map(runs, &native(&1, op, ctx, timeout)) end, followers}
  end

  defp pattern(%Descriptor{} = descriptor, followers, _op), do: {descriptor, followers}
  defp pattern({:pdl, emit}, followers, _op), do: {Method.function!(emit, :pdl, [2]), followers}

  defp pattern(function, followers, op) do
    call = fn function, arguments, _timeout -> rewrite(function, arguments, op) end
    {length(followers) + 1, followers ++ [{call, Method.function!(function, :canonicalize, [2])}]}
  end

  defp native([first | _] = places, op, _ctx, timeout) when is_integer(first),
    do: for(place <- places, do: {op, op, @benefit, Host.follower(place, timeout)})

  defp native(patterns, _op, ctx, timeout),
    do:
      Lent.collect(ctx, timeout, &Enum.each(patterns, fn it -> RewritePatternSet.add(&1, it) end))

  defp rewrite(function, {op, rewriter}, name) do
    case function.(op, rewriter) do
      :ok -> true
      :no_match -> false
      other -> Method.bad_return!(other, ":ok or :no_match")
    end
  catch
    kind, reason ->
      Hosted.log(name, kind, reason, __STACKTRACE__)
      false
  end
end
