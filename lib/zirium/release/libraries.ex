defmodule Zirium.Release.Libraries do
  @moduledoc false
  # Makes a copy of priv/native independent of the installed MLIR, for a release or a bundle.

  alias Zirium.Release.Linker
  alias Zirium.Runtime.Toolchain

  @own ~w(libzirium_nif.so zirium_reader)
  # What `Zirium.Case` and the readers of `.td` files run.
  @tools ~w(FileCheck llvm-tblgen tblgen-to-irdl)
  # What compiled code may ask for in `:shared_lib_paths`.
  @runtimes ~w(libmlir_runner_utils libmlir_c_runner_utils libmlir_async_runtime)

  @doc "Fills `mlir/` in `native`, and gives the paths of the programs and libraries it took."
  @spec copy_into(Path.t()) :: [Path.t()]
  def copy_into(native), do: if(Toolchain.bundled?(), do: [], else: copy(native))

  defp copy(native) do
    [bin, lib, include] = for it <- ~w(bin lib include), do: Path.join([native, "mlir", it])
    installed = &Path.join(Application.app_dir(:zirium, "priv/native"), &1)
    own = Enum.map(@own, installed)
    tools = for name <- @tools, {:ok, path} <- [Toolchain.tool(name)], do: path

    runtimes =
      for name <- @runtimes,
          path = Path.join(Toolchain.lib_dir(), name <> Toolchain.library_extension()),
          File.exists?(path),
          do: path

    needed = Enum.flat_map(own ++ tools ++ runtimes, &Linker.needed/1)
    libraries = Enum.uniq_by(runtimes ++ needed, &Path.basename/1)
    File.rm_rf!(Path.join(native, "mlir"))

    for {files, folder, way} <- [
          {own, native, "mlir/lib"},
          {tools, bin, "../lib"},
          {libraries, lib, "."}
        ],
        file <- files do
      copy = Path.join(folder, Path.basename(file))
      copy_file(file, copy, 0o755)
      Linker.redirect(copy, way)
    end

    for name <- :filelib.wildcard(~c"mlir/**/*.td", to_charlist(Toolchain.include_dir())),
        do: copy_file(Path.join(Toolchain.include_dir(), name), Path.join(include, name), 0o644)

    File.write!(Path.join(native, "toolchain"), """
    version=#{Toolchain.version()}
    bin_dir=mlir/bin
    lib_dir=mlir/lib
    include_dir=mlir/include
    cxx=
    cxx_flags=
    """)

    tools ++ libraries
  end

  defp copy_file(from, to, mode) do
    File.mkdir_p!(Path.dirname(to))
    File.cp!(from, to)
    File.chmod!(to, mode)
  end
end
