defmodule Zirium.BundleTest do
  # The bundles here are small ones. scripts/test-install takes a real one.
  use ExUnit.Case

  alias Mix.Tasks.Compile.ZiriumNative
  alias Zirium.{Bundle, NativeSources}

  @moduletag :tmp_dir

  setup %{tmp_dir: dir} do
    shell = Mix.shell()
    Mix.shell(Mix.Shell.Quiet)
    on_exit(fn -> Mix.shell(shell) end)
    put("#{dir}/native/source.rs", "one\n")
    %{archive: bundle(dir, "good")}
  end

  defp put(path, contents) do
    File.mkdir_p!(Path.dirname(path))
    File.write!(path, contents)
  end

  defp bundle(dir, name, options \\ []) do
    folder = "#{dir}/#{name}"
    put("#{folder}/zirium_reader", "#!/bin/sh\n#{options[:reader]}")
    File.chmod!("#{folder}/zirium_reader", 0o755)
    put("#{folder}/libzirium_nif.so", name)
    put("#{folder}/mlir/lib/libMLIR.so", :rand.bytes(200_000))
    Bundle.seal(folder, dir, "1.2.3")
    if options[:then], do: options[:then].(folder)
    {_, 0} = System.cmd("tar", ["-C", folder, "-czf", "#{folder}.tar.gz", "."])
    "#{folder}.tar.gz"
  end

  defp install(dir, setting), do: ZiriumNative.install(dir, setting, cache: "#{dir}/cache")
  defp installed(dir), do: File.read!("#{dir}/priv/native/libzirium_nif.so")
  defp refusal(dir, setting), do: assert_raise(Mix.Error, fn -> install(dir, setting) end).message

  # Answers each of as many requests as there are `answers`, and gives its address.
  defp serve(answers) do
    {:ok, listener} = :gen_tcp.listen(0, [:binary, ip: {127, 0, 0, 1}, active: false])
    {:ok, port} = :inet.port(listener)

    server =
      spawn_link(fn ->
        for answer <- answers do
          {:ok, socket} = :gen_tcp.accept(listener)
          {:ok, _request} = :gen_tcp.recv(socket, 0)
          :gen_tcp.send(socket, answer)
          :gen_tcp.close(socket)
        end
      end)

    :gen_tcp.controlling_process(listener, server)
    "127.0.0.1:#{port}"
  end

  defp answer(status, body, headers \\ ""),
    do: "HTTP/1.1 #{status}\r\n#{headers}content-length: #{byte_size(body)}\r\n\r\n#{body}"

  defp url(answers, archive),
    do: "http://#{serve(answers)}/b.tar.gz#sha256=#{Bundle.sha256(archive)}"

  test "is unpacked once, and again when it or its files change", %{tmp_dir: dir} = context do
    put("#{dir}/priv/native/left_over", "")
    assert install(dir, context.archive) == :ok
    assert installed(dir) == "good"
    refute File.exists?("#{dir}/priv/native/left_over")
    assert install(dir, context.archive) == :noop

    File.rm!("#{dir}/priv/native/mlir/lib/libMLIR.so")
    assert install(dir, context.archive) == :ok
    assert install(dir, "file://" <> bundle(dir, "newer")) == :ok
    assert installed(dir) == "newer"
  end

  test "serves until the sources change", %{tmp_dir: dir, archive: archive} do
    install(dir, archive)
    put("#{dir}/native/source.rs", "one\r\n")
    put("#{dir}/native/target/built", "")
    put("#{dir}/lib/zirium.ex", "")
    assert Bundle.serves?("#{dir}/priv/native", dir)

    for source <- ~w(native/more.rs priv/presets/more.json lib/beaver/mlir/ods/more.ex) do
      put("#{dir}/#{source}", "")
      refute Bundle.serves?("#{dir}/priv/native", dir)
      assert refusal(dir, archive) =~ "made for other sources: Zirium 1.2.3"
      File.rm!("#{dir}/#{source}")
    end
  end

  test "a package has the same sources as a checkout", %{tmp_dir: dir} do
    for path <- Mix.Project.config()[:package][:files], path =~ ~r/^(native|priv|lib)/ do
      File.mkdir_p!(Path.dirname("#{dir}/package/#{path}"))
      File.ln_s!(Path.expand(path), "#{dir}/package/#{path}")
    end

    assert NativeSources.of_bundle("#{dir}/package") == NativeSources.of_bundle(".")
  end

  test "is refused by cause, and the earlier one stays", %{tmp_dir: dir, archive: archive} do
    install(dir, archive)
    bytes = File.read!(archive)
    <<before::binary-100_000, byte, rest::binary>> = bytes
    written = fn name, contents -> tap("#{dir}/#{name}", &File.write!(&1, contents)) end
    changed = &bundle(dir, &1, then: &2)

    elsewhere = fn folder ->
      manifest = File.read!("#{folder}/manifest")
      put("#{folder}/manifest", String.replace(manifest, Bundle.platform(), "riscv64-linux"))
    end

    for {setting, cause} <- [
          {"#{dir}/none.tar.gz", "cannot be read: no such file"},
          {dir, "cannot be read: illegal operation on a directory"},
          {written.("cut", before), "it is damaged"},
          {written.("flipped", <<before::binary, byte + 1, rest::binary>>), "it is damaged"},
          {written.("page", "<html>Sign in</html>"), "not a .tar.gz archive"},
          {written.("empty", ""), "not a .tar.gz archive"},
          {changed.("bare", &File.rm!("#{&1}/manifest")), "it has no manifest"},
          {changed.("less", &File.rm!("#{&1}/libzirium_nif.so")), "libzirium_nif.so is missing"},
          {changed.("edited", &put("#{&1}/libzirium_nif.so", "x")), "nif.so does not match"},
          {changed.("foreign", elsewhere), "another platform, riscv64-linux"},
          {bundle(dir, "new", reader: "echo no GLIBC_9; exit 1"),
           "system (status 1):\nno GLIBC_9"},
          {"#{archive}#sha256=#{String.duplicate("0", 64)}", "is #{Bundle.sha256(archive)}, and"},
          {"#{archive}#sha256=12", "64 hexadecimal digits"},
          {"http://127.0.0.1/b.tar.gz", "a URL needs a checksum"},
          {"ftp://127.0.0.1/b.tar.gz", "must start with https://"}
        ] do
      assert refusal(dir, setting) =~ cause
      assert installed(dir) == "good"
      assert File.ls!("#{dir}/priv") == ["native"]
    end
  end

  test "is downloaded once for all projects", %{tmp_dir: dir, archive: archive} do
    whole = answer("200 OK", File.read!(archive))
    moved = answer("302 Found", "", "location: http://#{serve([whole])}/moved\r\n")
    setting = url([moved], archive)
    assert install(dir, setting) == :ok
    File.rm_rf!("#{dir}/priv")
    assert install(dir, setting) == :ok
    assert installed(dir) == "good"

    [kept] = Path.wildcard("#{dir}/cache/*")
    File.write!(kept, "spoilt")
    File.rm_rf!("#{dir}/priv")
    assert install(dir, url([whole], archive)) == :ok
  end

  test "a download that fails says why, and keeps nothing", %{tmp_dir: dir, archive: archive} do
    for {answer, cause} <- [
          {answer("404 Not Found", ""), "the server answered 404 Not Found"},
          {answer("200 OK", "other"), "its checksum is"},
          {binary_part(answer("200 OK", File.read!(archive)), 0, 5000), "the download failed"}
        ] do
      message = refusal(dir, String.replace(url([answer], archive), "://", "://me:secret@"))
      assert message =~ cause
      refute message =~ "secret"
      assert File.ls!("#{dir}/cache") == []
    end
  end

  test "a platform has one name, whoever built the VM" do
    for {triple, name} <- [
          {"x86_64-pc-linux-gnu", "x86_64-linux"},
          {"x86_64-conda-linux-gnu", "x86_64-linux"},
          {"x86_64-alpine-linux-musl", "x86_64-linux-musl"},
          {"aarch64-apple-darwin23.6.0", "aarch64-macos"},
          {"arm64-apple-darwin20.0.0", "aarch64-macos"}
        ],
        do: assert(Bundle.platform(triple) == name)
  end
end
