# mix run examples/stablehlo/run.exs FILE_OR_FOLDER...
Code.require_file("load.exs", __DIR__)

with status when status != 0 <- StableHLO.CLI.main(System.argv()), do: exit({:shutdown, status})
