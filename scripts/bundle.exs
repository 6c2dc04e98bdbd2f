# The work of scripts/bundle, once Zirium is compiled.
defmodule Zirium.Bundle.Writer do
  alias Zirium.Bundle

  def write(archive, version) do
    folder = Path.join(Mix.Project.build_path(), "bundle-#{System.pid()}")
    File.mkdir_p!(folder)

    try do
      for path <- [Beaver.ENIF.Header.path() | Path.wildcard("priv/native/{*zirium,upstream}_*")],
          Path.extname(path) != ".part",
          do: File.cp!(path, Path.join(folder, Path.basename(path)))

      folder |> Zirium.Release.Libraries.copy_into() |> add_licenses("#{folder}/licenses")
      Bundle.seal(folder, File.cwd!(), version)

      names =
        for name <- File.ls!(folder), do: {to_charlist(name), to_charlist("#{folder}/#{name}")}

      File.mkdir_p!(Path.dirname(archive))
      :ok = :erl_tar.create(to_charlist(archive <> ".part"), names, [:compressed, uid: 0, gid: 0])
      File.rename!(archive <> ".part", archive)
    after
      File.rm_rf!(folder)
    end
  end

  defp add_licenses(files, folder) do
    File.mkdir_p!(folder)
    File.cp!("LICENSE", "#{folder}/zirium")
    {:ok, found} = Zirium.Prerequisites.find()
    tree = ~w(tree --locked --workspace --edges=normal,no-proc-macro --prefix=none --format)
    {crates, 0} = System.cmd(found.cargo, tree ++ ["{p} {l}"], cd: "native")
    crates = crates |> String.replace(~r/ \([\/*].*\)/U, "") |> String.split("\n", trim: true)

    File.write!(
      "#{folder}/crates",
      crates |> Enum.sort() |> Enum.dedup() |> Enum.map(&[&1, "\n"])
    )

    if System.find_executable("dpkg-query") do
      # dpkg may know /usr/lib as /lib.
      patterns = for file <- files, do: "*" <> String.replace_prefix(file, "/usr/", "/")

      {owners, _status} =
        System.cmd("dpkg-query", ["--search" | patterns], stderr_to_stdout: true)

      for [_match, package] <- Regex.scan(~r/^([\w.+-]+)(?::\w+)?: \//m, owners),
          do: File.cp("/usr/share/doc/#{package}/copyright", "#{folder}/#{package}")
    end
  end
end

version = Mix.Project.config()[:version]
usual = "_build/zirium-#{version}-#{Zirium.Bundle.platform()}.tar.gz"
archive = Path.expand(List.first(System.argv(), usual))
Zirium.Bundle.Writer.write(archive, version)
IO.puts("sha256=#{Zirium.Bundle.sha256(archive)}")
IO.puts(archive)
