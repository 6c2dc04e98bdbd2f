defmodule Zirium.Release.Linker do
  @moduledoc false
  # Reads and changes where a program or a library looks for its libraries.

  # Every system has these, and the VM has loaded its own before Zirium's could be.
  @of_linux ~w(ld- libc. libm. libdl. librt. libpthread. libgcc_s. libstdc++.)
  @of_macos ~w(/usr/lib/ /System/)

  @doc "The libraries that loading `file` loads, apart from the system's own."
  @spec needed(Path.t()) :: [Path.t()]
  def needed(file), do: if(macos?(), do: mach_o_needs(file), else: elf_needs(file))

  @doc "Has `file` look for those in the folder that `way` leads to from its own."
  @spec redirect(Path.t(), Path.t()) :: :ok
  def redirect(file, way) do
    if macos?() do
      changes =
        for name <- install_names(file),
            do: ["-change", name, "@loader_path/#{way}/#{Path.basename(name)}"]

      if changes != [], do: run!("install_name_tool", Enum.concat(changes) ++ [file])
      # The change voids the signature, without which arm64 runs nothing.
      run!("codesign", ["--force", "--sign", "-", file])
    else
      run!("patchelf", ["--set-rpath", "$ORIGIN/#{way}", file])
    end

    :ok
  end

  defp elf_needs(file) do
    for [name, path] <-
          Regex.scan(~r/^\s*(\S+) => (.*?)(?: \(0x\w+\))?$/m, run!("ldd", [file]),
            capture: :all_but_first
          ),
        not String.starts_with?(Path.basename(name), @of_linux) do
      if path == "not found", do: Mix.raise("#{file} needs #{name}, which is missing"), else: path
    end
  end

  defp mach_o_needs(file) do
    for name <- install_names(file),
        # Only LLVM's own libraries are named relative to something.
        path = String.replace(name, ~r/\A@.*\//, Zirium.Runtime.Toolchain.lib_dir() <> "/"),
        library <- [path | mach_o_needs(path)],
        uniq: true,
        do: library
  end

  # A library's own name is listed among those that it needs.
  defp install_names(file) do
    [_heading | own] = String.split(run!("otool", ["-D", file]), "\n", trim: true)

    for [_line, name] <- Regex.scan(~r/^\t(.*) \(compatibility/m, run!("otool", ["-L", file])),
        name not in own and not String.starts_with?(name, @of_macos),
        do: name
  end

  defp run!(program, arguments) do
    if is_nil(System.find_executable(program)),
      do: Mix.raise("Zirium needs #{program} to copy MLIR's libraries; install it")

    case System.cmd(program, arguments, stderr_to_stdout: true) do
      {output, 0} -> output
      {output, _status} -> Mix.raise("#{program} failed on #{List.last(arguments)}: #{output}")
    end
  end

  defp macos?, do: :os.type() == {:unix, :darwin}
end
