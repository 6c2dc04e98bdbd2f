Code.require_file("load.exs", __DIR__)

with {:error, text} <- Toy.CLI.main(System.argv()) do
  IO.puts(:stderr, text)
  exit({:shutdown, 1})
end
