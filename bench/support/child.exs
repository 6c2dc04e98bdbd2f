# One callback conversion in a VM of its own: prints its seconds, and the growth of peak memory.
for file <- ~w(dialects plans measure), do: Code.require_file("#{file}.exs", __DIR__)

alias Bench.Measure

[path, ops] = System.argv()
source = File.read!(path)
lower = Measure.lowering(:callback)

# A first, tiny run loads the code, which is part of an idle VM.
warm_up = ~s|func.func @f(%x: i32) { %y = "tally.next"(%x) : (i32) -> i32\n return }|
Measure.on_module(warm_up, lower, &Measure.lowered?(&1, 1))
:erlang.garbage_collect()
File.write!("/proc/self/clear_refs", "5")
idle = Measure.memory("VmRSS")

module = Beaver.MLIR.Module.create!(source, ctx: Measure.context())
{seconds, module} = Measure.timed(fn -> lower.(module) end)
peak = Measure.memory("VmHWM") - idle

Measure.lowered?(to_string(module), String.to_integer(ops)) || raise "the wrong IR"
IO.puts("#{seconds}\n#{peak}")
