defmodule Bench.Baselines do
  @moduledoc "Builds and runs the programs that Zirium is compared with."

  alias Zirium.Runtime.Toolchain

  @bench Path.expand("..", __DIR__)
  @packages ["xdsl==0.75.0", "zirium==0.7.0", "jax==0.10.2"]

  @type cpp :: %{seconds: [float()], peak: non_neg_integer(), output: binary()}

  @doc "Runs `baseline.cpp`'s `task` on `source`, `repeats` times in one process."
  @spec cpp(String.t(), binary(), pos_integer()) :: cpp()
  def cpp(task, source, repeats) do
    output = path("output.mlir")
    lines = run!(program(), [task, write("input.mlir", source), irdl(), output, "#{repeats}"])
    {times, [peak]} = Enum.split(lines, -1)

    %{
      seconds: Enum.map(times, &float/1),
      peak: String.to_integer(peak),
      output: File.read!(output)
    }
  end

  @doc "Runs `baseline.py`, and gives its times."
  @spec python([String.t()]) :: [float()]
  def python(arguments) do
    Enum.map(run!(interpreter(), [Path.join(@bench, "baseline.py") | arguments]), &float/1)
  end

  @doc "Writes a scratch file, and gives its path."
  @spec write(String.t(), binary()) :: Path.t()
  def write(name, content), do: tap(path(name), &File.write!(&1, content))

  @doc "Runs a program that must succeed, and gives its lines."
  @spec run!(Path.t(), [String.t()]) :: [String.t()]
  def run!(program, arguments) do
    case System.cmd(program, arguments) do
      {output, 0} -> String.split(output, "\n", trim: true)
      {output, status} -> raise "#{program} ended with status #{status}:\n#{output}"
    end
  end

  defp path(name) do
    folder = Path.join(Path.dirname(Mix.Project.build_path()), "bench")
    File.mkdir_p!(folder)
    Path.join(folder, name)
  end

  defp float(text), do: elem(Float.parse(text), 0)

  defp program do
    source = Path.join(@bench, "baseline.cpp")
    program = path("baseline-#{:erlang.phash2({File.read!(source), Toolchain.version()})}")
    lib = Toolchain.lib_dir()

    if not File.exists?(program) do
      flags = ~w(-std=c++17 -O2 -fno-exceptions -DNDEBUG -lMLIR -lLLVM -isystem)
      places = [Toolchain.include_dir(), "-L#{lib}", "-Wl,-rpath,#{lib}"]
      run!(Toolchain.cxx(), [source, "-o", program] ++ flags ++ places)
    end

    program
  end

  defp interpreter do
    environment = path("python-#{:erlang.phash2(@packages)}")
    ready = Path.join(environment, "ready")

    if not File.exists?(ready) do
      run!("python3", ["-m", "venv", environment])
      run!(Path.join(environment, "bin/pip"), ["install", "--quiet" | @packages])
      File.touch!(ready)
    end

    Path.join(environment, "bin/python")
  end

  defp irdl do
    ctx = Beaver.MLIR.Context.create()

    dialects =
      for dialect <- [Bench.Tally, Bench.Mix] do
        "#{hd(Beaver.MLIR.Operation.descendants(dialect.__slang_dialect__(ctx), "irdl.dialect"))}\n"
      end

    write("dialects.irdl.mlir", Enum.join(dialects))
  end
end
