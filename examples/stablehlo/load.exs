# The modules refer to each other, so they are compiled together.
{:ok, _modules, _warnings} =
  __DIR__
  |> Path.join("lib/**/*.ex")
  |> Path.wildcard()
  |> Kernel.ParallelCompiler.compile(return_diagnostics: true)
