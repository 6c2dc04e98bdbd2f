# shellcheck shell=bash
# Sourced by the installation tests: a scratch folder, and a project that uses Zirium.

checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
answer='series(1000) = 809584401'

# Runs a command, and shows its output only if it fails.
quietly() {
  "$@" >"$scratch/log" 2>&1 </dev/null && return
  cat "$scratch/log" >&2
  die "failed: $*"
}

expect_answer() {
  quietly "$@"
  grep -Fx "$answer" "$scratch/log" && return
  cat "$scratch/log" >&2
  die "this did not print '$answer': $*"
}

# copy_checkout FOLDER: the files as they are now, committed or not.
copy_checkout() {
  mkdir -p "$1"
  git -C "$checkout" ls-files -z --cached --others --exclude-standard |
    tar -C "$checkout" --null --ignore-failed-read -T - -c | tar -C "$1" -x
}

# make_project FOLDER DEPENDENCY: a project that has the example as its own code.
make_project() {
  mkdir -p "$1/lib" "$1/priv" "$1/config"
  cp "$checkout/test/fixtures/installation/series.ex" "$1/lib"
  cp "$checkout/examples/modular/dialect.exs" "$1/lib/dialect.ex"
  cp "$checkout/examples/modular/lowering.exs" "$1/lib/lowering.ex"
  cp "$checkout/examples/modular/series.mlir" "$1/priv"
  printf 'import Config\nconfig :zirium, max_nesting: 100\n' >"$1/config/runtime.exs"
  cat >"$1/mix.exs" <<MIX
defmodule Series.MixProject do
  use Mix.Project

  def project do
    releases = [plain: [], with_mlir: [steps: [:assemble, &Zirium.Release.include_mlir/1]]]
    [app: :series, version: "1.0.0", deps: [{:zirium, $2}], releases: releases]
  end
end
MIX
}
