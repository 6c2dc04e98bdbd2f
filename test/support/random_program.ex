defmodule Zirium.RandomProgram do
  @moduledoc false
  # Seeded programs of the upstream ops that `examples/twin` mirrors.

  @parameters [i1: "i1", a: "i32", b: "i32", n: "index", m: "memref<8xi32>", t: "tensor<4xi32>"]
  @simple [:constant, :constant, :binary, :binary, :compare, :slot, :store, :load, :tensor, :call]
  @nested [:if, :if, :for, :while]

  @doc "Three functions, each of which may call those before it."
  def generate(seed) do
    :rand.seed(:exsss, seed)
    Process.put(__MODULE__, 0)
    Enum.map_join(0..2, "\n", &function/1)
  end

  defp function(number) do
    scope = [{:callees, number} | for({name, type} <- @parameters, do: {type, "%#{name}"})]
    {entry, scope} = statements(scope, 2)
    parameters = Enum.map_join(@parameters, ", ", fn {name, type} -> "%#{name}: #{type}" end)
    visibility = if number < 2, do: "private"
    mark = if :rand.uniform(8) == 1, do: "attributes {no_inline}"

    """
    func.func #{visibility} @f#{number}(#{parameters}) -> i32 #{mark} {
    #{entry}
    #{ending(scope, Enum.random(0..2))}
    }
    """
  end

  defp ending(scope, 0), do: "return #{pick(scope, "i32")} : i32"

  # A diamond, one side of which may return or loop instead.
  defp ending(scope, depth) do
    [left, right, join, passed, joined] = Enum.map(~w(^ ^ ^ % %), &fresh/1)
    {first, in_left} = statements([{"i32", passed} | scope], 1)
    {second, in_right} = statements(scope, 1)
    {third, in_join} = statements([{"i32", joined} | scope], 1)
    onward = &"#{&1}(#{pick(&2, "i32")} : i32)"

    leave =
      Enum.random([
        "cf.br #{onward.(join, in_left)}",
        "cf.cond_br #{pick(in_left, "i1")}, #{onward.(left, in_left)}, #{onward.(join, in_left)}",
        ending(in_left, 0)
      ])

    """
    cf.cond_br #{pick(scope, "i1")}, #{onward.(left, scope)}, #{right}
    #{left}(#{passed}: i32):
    #{first}
    #{leave}
    #{right}:
    #{second}
    cf.br #{onward.(join, in_right)}
    #{join}(#{joined}: i32):
    #{third}
    #{ending(in_join, depth - 1)}
    """
  end

  defp statements(scope, depth) do
    kinds = if depth > 0, do: @simple ++ @nested, else: @simple

    {lines, scope} =
      Enum.map_reduce(1..Enum.random(1..(3 + 3 * depth)), scope, fn _, scope ->
        name = fresh("%")

        case statement(Enum.random(kinds), scope, depth - 1) do
          {nil, text} -> {text, scope}
          {type, text} -> {"#{name} = #{text}", [{type, name} | scope]}
        end
      end)

    {Enum.join(lines, "\n"), scope}
  end

  defp statement(:constant, _scope, _depth) do
    Enum.random([
      {"i1", "arith.constant #{Enum.random([true, false])}"},
      {"i32", "arith.constant #{Enum.random(-2..12)} : i32"},
      {"i32", "arith.constant #{Enum.random(1..12)} : i32"},
      {"index", "arith.constant #{Enum.random(1..3)} : index"},
      {"tensor<4xi32>",
       "arith.constant dense<#{Enum.random(["7", "[1, 2, 3, 4]"])}> : tensor<4xi32>"}
    ])
  end

  defp statement(:binary, scope, _depth),
    do: {"i32", "arith.#{Enum.random(~w(addi muli remui remui))} #{pair(scope)}"}

  defp statement(:compare, scope, _depth),
    do: {"i1", "arith.cmpi #{Enum.random(~w(eq ult slt))}, #{pair(scope)}"}

  defp statement(:slot, _scope, _depth), do: {"memref<i32>", "memref.alloca() : memref<i32>"}

  defp statement(:store, scope, _depth),
    do: {nil, "memref.store #{pick(scope, "i32")}, #{place(scope)}"}

  defp statement(:load, scope, _depth), do: {"i32", "memref.load #{place(scope)}"}

  defp statement(:tensor, scope, _depth) do
    place = "#{pick(scope, "tensor<4xi32>")}[#{pick(scope, "index")}] : tensor<4xi32>"

    Enum.random([
      {"i32", "tensor.extract #{place}"},
      {"tensor<4xi32>", "tensor.insert #{pick(scope, "i32")} into #{place}"}
    ])
  end

  defp statement(:call, scope, depth) do
    types = Keyword.values(@parameters)

    case List.keyfind(scope, :callees, 0) do
      {_, 0} ->
        statement(:binary, scope, depth)

      {_, count} ->
        arguments = Enum.map_join(types, ", ", &pick(scope, &1))
        callee = "@f#{Enum.random(0..(count - 1))}"
        {"i32", "func.call #{callee}(#{arguments}) : (#{Enum.join(types, ", ")}) -> i32"}
    end
  end

  defp statement(:if, scope, depth) do
    condition = pick(scope, "i1")

    if :rand.uniform(3) == 1,
      do: {nil, "scf.if #{condition} {\n#{elem(statements(scope, depth), 0)}\n}"},
      else:
        {"i32",
         "scf.if #{condition} -> i32 {\n#{yielding(scope, depth)}\n} else {\n#{yielding(scope, depth)}\n}"}
  end

  defp statement(:for, scope, depth) do
    [index, carried] = [fresh("%"), fresh("%")]
    [lower, upper, step] = for _ <- 1..3, do: pick(scope, "index")

    {"i32",
     """
     scf.for #{index} = #{lower} to #{upper} step #{step} iter_args(#{carried} = #{pick(scope, "i32")}) -> i32 {
     #{yielding([{"index", index}, {"i32", carried} | scope], depth)}
     }
     """}
  end

  defp statement(:while, scope, depth) do
    [tested, carried] = [fresh("%"), fresh("%")]
    {test, inner} = statements([{"i32", tested} | scope], depth)

    {"i32",
     """
     scf.while (#{tested} = #{pick(scope, "i32")}) : (i32) -> i32 {
     #{test}
     scf.condition(#{pick(inner, "i1")}) #{pick(inner, "i32")} : i32
     } do {
     ^body(#{carried}: i32):
     #{yielding([{"i32", carried} | scope], depth)}
     }
     """}
  end

  defp yielding(scope, depth) do
    {text, scope} = statements(scope, depth)
    "#{text}\nscf.yield #{pick(scope, "i32")} : i32"
  end

  defp pair(scope), do: "#{pick(scope, "i32")}, #{pick(scope, "i32")} : i32"

  defp place(scope) do
    if List.keymember?(scope, "memref<i32>", 0) and :rand.uniform(4) > 1,
      do: "#{pick(scope, "memref<i32>")}[] : memref<i32>",
      else: "%m[#{pick(scope, "index")}] : memref<8xi32>"
  end

  # Recent values, so that chains form.
  defp pick(scope, type), do: Enum.random(Enum.take(for({^type, name} <- scope, do: name), 3))
  defp fresh(sigil), do: "#{sigil}v#{Process.put(__MODULE__, Process.get(__MODULE__) + 1)}"
end
