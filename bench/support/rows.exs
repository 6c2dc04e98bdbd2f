defmodule Bench.Rows do
  @moduledoc """
  The comparisons. One round of a group gives `{label, ours, theirs, limit}` for each of its rows,
  where `ours` and `theirs` are lists of samples, and `limit` is what `ours / theirs` must meet.
  """

  import Bench.Measure

  alias Beaver.MLIR
  alias Bench.{Baselines, Workloads}

  @functions 100
  @length 1000
  @ops @functions * @length
  @repeats 3

  @type limit :: {:at_most | :at_least, number()} | nil
  @type row :: {String.t(), [number()], [number()], limit()}

  @doc "The names of the groups."
  @spec groups() :: [atom()]
  def groups,
    do:
      ~w(callback python native mixed folding building stablehlo upstream verify syntax text memory cores growth twins)a

  @doc "Runs one round of a group."
  @spec measure(atom()) :: [row()]
  def measure(:growth), do: Bench.Growth.measure()
  def measure(:folding), do: Bench.Folding.measure()
  def measure(:building), do: Bench.Building.measure()
  def measure(:stablehlo), do: Bench.StableHLO.measure()
  def measure(:twins), do: Bench.Twins.measure()

  def measure(:callback) do
    [
      against_cpp(
        "A pattern with >>> :infer, over C++",
        "flat",
        flat(),
        lowering(:callback),
        2.0
      ),
      against_cpp("The same, interpreted, over C++", "flat", flat(), lowering(:interpreted), nil),
      against_cpp(
        "The pattern with changesets, over C++",
        "flat",
        flat(),
        lowering(:changesets),
        1.7
      )
    ]
  end

  def measure(:python) do
    xdsl = Baselines.python(["xdsl", "#{@functions}", "#{@length}"])
    bindings = Baselines.python(["bindings", Baselines.write("flat.mlir", flat()), "#{@ops}"])
    ours = samples(flat(), lowering(:callback), &lowered?(&1, @ops))

    [
      {"xDSL, over the Elixir pattern", xdsl, ours, {:at_least, 20}},
      {"MLIR's Python bindings, over the Elixir pattern", bindings, ours, nil}
    ]
  end

  def measure(:native) do
    sums = Workloads.chains(:sum, @functions, @length)

    [
      against_cpp("defpat, over C++", "flat", flat(), lowering(:defpat), 1.5),
      against_cpp("add_rename, over C++", "flat", sums, lowering(:rename), 1.5)
    ]
  end

  def measure(:mixed) do
    source = Workloads.mixed(@functions, div(@length, 8), true)

    [
      against_cpp("Mixed workload with >>>, over C++", "mixed", source, lowering(:mixed), 2.5),
      against_cpp(
        "Mixed workload with defpat, over C++",
        "mixed",
        source,
        lowering(:declared),
        1.3
      ),
      against_cpp(
        "The same, over C++ that goes function by function",
        "mixed-by-function",
        source,
        lowering(:declared),
        nil
      )
    ]
  end

  def measure(:upstream) do
    source = lowered_text()

    passes =
      &(&1 |> Beaver.Composer.append("func.func(cse,canonicalize)") |> Beaver.Composer.run!())

    [
      against_cpp("Parse and verify, over C++", "parse", source, :parse, 1.15),
      against_cpp("Print, over C++", "print", source, &to_string/1, 1.15),
      against_cpp("cse and canonicalize, over C++", "passes", source, passes, 1.15)
    ]
  end

  def measure(:verify) do
    source = Workloads.mixed(@functions, div(@length, 8), false)
    [against_cpp("Verifying dynamic ops, over upstream", "verify", source, &MLIR.verify!/1, 1.0)]
  end

  def measure(:syntax) do
    check = &(length(:binary.matches(&1, "neat.sum")) == @ops)

    [custom, generic] =
      for kind <- [:neat, :neat_generic], do: Workloads.chains(kind, @functions, @length)

    [
      {"Slang syntax, over generic", samples(custom, :parse, check),
       samples(generic, :parse, check), {:at_most, 1.2}}
    ]
  end

  def measure(:text) do
    source = lowered_text()
    path = Baselines.write("text.mlir", source)
    registry = Zirium.DialectRegistry.baseline()
    parse = fn -> Zirium.parse_text!(source, registry: registry) end
    lower = &Zirium.ParsedFile.lower_strict!/1

    sample = fn work, finish ->
      for _ <- 1..@repeats do
        {seconds, result} = timed(work)
        document = finish.(result)
        to_string(document.module) == source || raise "the text was misread"
        MLIR.Context.destroy(MLIR.context(document.module))
        seconds
      end
    end

    theirs = &Baselines.python([&1, path, "#{@ops}"])

    [
      {"parse_text, over zirium", sample.(parse, lower), theirs.("parse"), {:at_most, 0.6}},
      {"parse_text and lower_strict, over zirium", sample.(fn -> lower.(parse.()) end, & &1),
       theirs.("lower"), {:at_most, 1.0}}
    ]
  end

  def measure(:memory) do
    scaling =
      for {shape, small, large} <- [
            {"functions", {@functions, @length}, {10 * @functions, @length}},
            {"one block", {1, @ops}, {1, 10 * @ops}}
          ],
          {small, large} = {for(_ <- 1..@repeats, do: child(small)), child(large)},
          {what, key} <- [{"Time", :seconds}, {"Peak memory", :peak}] do
        label = "#{what} for ten times the ops, #{shape}"
        {label, [large[key]], Enum.map(small, & &1[key]), {:at_most, 12}}
      end

    [{_, _, ours, _} | _] = Enum.filter(scaling, &(elem(&1, 0) =~ "Peak"))
    theirs = Baselines.cpp("flat", flat(), 1).peak
    scaling ++ [{"Peak memory, over C++", ours, [theirs], {:at_most, 1.5}}]
  end

  def measure(:cores) do
    shape = {@functions, @length}
    {pinned, free} = {child(shape, ["taskset", "-c", "0"]), child(shape)}
    [one, two] = for count <- 1..2, do: for(_ <- 1..@repeats, do: count * @ops / at_once(count))

    [
      {"Throughput of two conversions, over one", two, one, {:at_least, 1.0}},
      {"Pinned to one core, over unpinned", [pinned.seconds], [free.seconds], {:at_most, 3}}
    ]
  end

  defp flat, do: Workloads.chains(:next, @functions, @length)

  defp lowered_text do
    to_string(lowering(:callback).(MLIR.Module.create!(flat(), ctx: context())))
  end

  defp samples(source, work, check), do: for(_ <- 1..@repeats, do: on_module(source, work, check))

  defp against_cpp(label, task, source, work, limit) do
    %{seconds: theirs, output: expected} = Baselines.cpp(task, source, @repeats)
    ours = samples(source, work, &(String.trim(&1) == String.trim(expected)))
    {label, ours, theirs, limit && {:at_most, limit}}
  end

  defp child({functions, length}, wrapper \\ []) do
    path = Baselines.write("child.mlir", Workloads.chains(:next, functions, length))
    script = [Path.join(__DIR__, "child.exs"), path, "#{functions * length}"]
    [program | arguments] = wrapper ++ ["elixir", "-pa", Mix.Project.compile_path() | script]
    [seconds, peak] = Baselines.run!(program, arguments)
    %{seconds: String.to_float(seconds), peak: String.to_integer(peak)}
  end

  defp at_once(count) do
    modules = for _ <- 1..count, do: MLIR.Module.create!(flat(), ctx: context())
    lower = lowering(:callback)
    start = &Task.async(fn -> lower.(&1) end)
    {seconds, _} = timed(fn -> modules |> Enum.map(start) |> Task.await_many(:infinity) end)

    for module <- modules do
      lowered?(to_string(module), @ops) || raise "a conversion gave the wrong IR"
      MLIR.Context.destroy(MLIR.context(module))
    end

    seconds
  end
end
