defmodule Zirium.Pipeline.Names do
  @moduledoc false
  # Finds the Elixir code that a command line names. A wrong name raises `ArgumentError`.

  @doc "Runs a script, unless it has been run."
  @spec require!(Path.t()) :: :ok
  def require!(path) do
    File.regular?(path) || raise ArgumentError, "cannot --require #{path}: there is no such file"
    _modules = Code.require_file(path)
    :ok
  end

  @doc "The module of a name such as `MyApp.Dialect`."
  @spec module!(String.t()) :: module()
  def module!(name) do
    module = if name =~ ~r/\A[A-Z][\w.]{0,240}\z/, do: Module.concat([name])

    if module && Code.ensure_loaded?(module),
      do: module,
      else: raise(ArgumentError, "there is no module #{name}#{hint(name, known_modules())}")
  end

  @doc "The function without arguments of a name such as `MyApp.Lowering.plan`, for this flag."
  @spec function!(String.t(), String.t()) :: (() -> term())
  def function!(name, flag) do
    [_, module, function] =
      Regex.run(~r/\A(.+)\.([a-z_]\w{0,200}[!?]?)(?:\/0|\(\))?\z/, name) ||
        raise ArgumentError, "#{flag} takes Module.function, got: #{name}"

    {module, function} = {module!(module), String.to_atom(function)}

    function_exported?(module, function, 0) ||
      raise ArgumentError, "there is no function #{Exception.format_mfa(module, function, 0)}"

    Function.capture(module, function, 0)
  end

  @doc "A question that names the nearest choice, if one is near."
  @spec hint(String.t(), [String.t()]) :: String.t()
  def hint(name, choices) do
    nearest = Enum.max_by(choices, &String.jaro_distance(&1, name), fn -> "" end)
    if String.jaro_distance(nearest, name) > 0.8, do: ". Did you mean #{nearest}?", else: ""
  end

  # Those of the applications that use Zirium.
  defp known_modules do
    for {app, _description, _version} <- Application.loaded_applications(),
        :zirium in [app | Application.spec(app, :applications)],
        module <- Application.spec(app, :modules),
        do: inspect(module)
  end
end
