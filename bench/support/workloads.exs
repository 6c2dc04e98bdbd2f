defmodule Bench.Workloads do
  @moduledoc "The programs that every contender is given, as text."

  @num "!mix.num<64>"

  @doc "Functions that are each a chain of `length` ops of one kind."
  @spec chains(:next | :sum | :neat | :neat_generic, pos_integer(), pos_integer()) :: binary()
  def chains(kind, functions, length) do
    module(functions, fn index ->
      [
        "func.func @f#{index}(%v0: i32) -> i32 {\n",
        for(n <- 1..length, do: ["  %v#{n} = ", link(kind, "%v#{n - 1}"), "\n"]),
        "  return %v#{length} : i32\n}\n"
      ]
    end)
  end

  @doc "Functions of `groups` times eight ops: arithmetic and, with `loops?`, loops around it."
  @spec mixed(pos_integer(), pos_integer(), boolean()) :: binary()
  def mixed(functions, groups, loops?) do
    module(functions, fn index ->
      [
        "func.func @f#{index}(%v0: #{@num}, %n: index) -> #{@num} {\n",
        for(n <- 1..groups, do: group(n, loops?)),
        "  return %v#{groups} : #{@num}\n}\n"
      ]
    end)
  end

  defp module(functions, function), do: IO.iodata_to_binary(Enum.map(1..functions, function))

  defp link(:next, x), do: ~s|"tally.next"(#{x}) : (i32) -> i32|
  defp link(:sum, x), do: ~s|"tally.sum"(#{x}, %v0) : (i32, i32) -> i32|
  defp link(:neat, x), do: "neat.sum #{x}, %v0 : i32"
  defp link(:neat_generic, x), do: ~s|"neat.sum"(#{x}, %v0) : (i32, i32) -> i32|

  defp group(n, loops?) do
    binary = &~s|  %#{&1}#{n} = "mix.#{&2}"(#{&3}, #{&4}) : (#{@num}, #{@num}) -> #{@num}\n|

    head = [
      ~s|  %k#{n} = "mix.const"() {value = #{n} : i64} : () -> #{@num}\n|,
      binary.("a", "add", "%v#{n - 1}", "%k#{n}"),
      binary.("b", "mul", "%a#{n}", "%k#{n}"),
      binary.("c", "add", "%b#{n}", "%a#{n}")
    ]

    body = &[binary.("d", "mul", &1, "%k#{n}"), binary.("e", "add", "%d#{n}", "%a#{n}")]

    if loops? do
      [
        head,
        ~s|  %v#{n} = "mix.repeat"(%n, %c#{n}) ({\n  ^bb0(%i#{n}: index, %acc#{n}: #{@num}):\n|,
        body.("%acc#{n}"),
        ~s|  "mix.yield"(%e#{n}) : (#{@num}) -> ()\n  }) : (index, #{@num}) -> #{@num}\n|
      ]
    else
      [
        head,
        body.("%c#{n}"),
        binary.("f", "mul", "%e#{n}", "%v0"),
        binary.("v", "add", "%f#{n}", "%v0")
      ]
    end
  end
end
