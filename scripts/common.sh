# shellcheck shell=bash
# Sourced by the other scripts: moves to the project's root and installs what is missing.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1
PATH=$PATH:$HOME/.cargo/bin
cache_dir=${XDG_CACHE_HOME:-$HOME/.cache}/zirium
export cache_dir

missing=()

say() { echo "==> $*" >&2; }

die() {
  echo "error: $*" >&2
  exit 1
}

on_debian_12() {
  grep -qx 'ID=debian' /etc/os-release 2>/dev/null && grep -qx 'VERSION_ID="12"' /etc/os-release
}

# want PROGRAM PACKAGE...: the packages are missing unless the program is on PATH.
want() {
  command -v "$1" >/dev/null || missing+=("${@:2}")
}

# Elsewhere than on Debian 12, `mix compile` looks for MLIR and says what it lacks.
want_mlir() {
  if [[ -n ${LLVM_CONFIG_PATH:-} ]] || ! on_debian_12; then return; fi
  local package
  for package in libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools libclang-22-dev clang-22 \
    libpolly-22-dev libzstd-dev zlib1g-dev; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
}

want_build_tools() {
  command -v cargo >/dev/null || die "Rust is missing. Install it from https://rustup.rs"
  want mix elixir erlang-dev
  want cc gcc libc6-dev
  want c++ g++
  want_mlir
}

install_missing() {
  ((${#missing[@]})) || return 0
  on_debian_12 || die "install what Debian calls ${missing[*]}, then try again"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  if (($(id -u) != 0)); then
    command -v sudo >/dev/null || die "as root, run: apt-get install ${missing[*]}"
    apt=(sudo "${apt[@]}")
  fi
  say "Installing ${missing[*]}"
  "${apt[@]}" update >&2 </dev/null
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 </dev/null
  missing=()
}

# Runs cargo in native/ with the variables that `mix compile` gives it.
native_cargo() {
  local text variables
  text=$(elixir -r mix/prerequisites.exs -e 'Zirium.Prerequisites.print_cargo_env()')
  mapfile -t variables <<<"$text"
  (cd native && env "${variables[@]}" cargo "$@")
}

# A VM without a UTF-8 locale warns, and garbles file names.
[[ ${LC_ALL:-${LC_CTYPE:-${LANG:-}}} == *[Uu][Tt][Ff]* ]] || export LC_ALL=C.UTF-8
