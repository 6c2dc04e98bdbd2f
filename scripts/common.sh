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

# want PROGRAM PACKAGE...: the packages are missing unless the program is on PATH.
want() {
  command -v "$1" >/dev/null || missing+=("${@:2}")
}

# Without apt, `mix compile` looks for MLIR and says what it lacks.
want_mlir() {
  if [[ -n ${LLVM_CONFIG_PATH:-} ]] || ! command -v apt-get >/dev/null; then return; fi
  local package
  for package in libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools libclang-22-dev clang-22 \
    libpolly-22-dev libzstd-dev zlib1g-dev; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
}

want_build_tools() {
  want mix elixir erlang-dev
  want cc gcc libc6-dev
  want c++ g++
  want_mlir
  want cargo rust ca-certificates
}

as_root() {
  if (($(id -u) == 0)); then
    "$@"
  else
    command -v sudo >/dev/null || die "sudo is missing. As root, run: $*"
    sudo "$@"
  fi
}

# The version of a package that apt would install, or nothing.
apt_version() {
  LC_ALL=C apt-cache policy "$1" | sed -n 's/^  Candidate: \([0-9].*\)/\1/p' | head -n 1
}

# Debian keeps a recent Rust under a name of its own.
rust_package() {
  local oldest package version
  oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' native/Cargo.toml)
  for package in cargo cargo-web; do
    version=$(apt_version "$package")
    if dpkg --compare-versions "${version:-0}" ge "$oldest"; then
      echo "$package"
      return
    fi
  done
  die "apt has no Rust $oldest or later. Install it from https://rustup.rs, then try again"
}

# `rust` among the missing packages stands for whichever has a cargo that is recent enough.
install_missing() {
  ((${#missing[@]})) || return 0
  command -v apt-get >/dev/null || die "install what Debian calls ${missing[*]}, then try again"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  local package packages=() absent=()
  say "Installing ${missing[*]}"
  as_root "${apt[@]}" update >&2 </dev/null
  for package in "${missing[@]}"; do
    if [[ $package == rust ]]; then package=$(rust_package) || exit 1; fi
    if [[ -n $(apt_version "$package") ]]; then packages+=("$package"); else absent+=("$package"); fi
  done
  ((${#absent[@]} == 0)) ||
    die "this system's apt has no ${absent[*]}. https://apt.llvm.org has LLVM's packages for" \
      "more systems, and docs/installation.md has other ways"
  as_root "${apt[@]}" install -y --no-install-recommends "${packages[@]}" >&2 </dev/null
  missing=()
}

# Runs cargo in native/ with the variables that `mix compile` gives it.
native_cargo() {
  local text line variables=()
  text=$(elixir -r mix/prerequisites.exs -e 'Zirium.Prerequisites.print_cargo_env()')
  while IFS= read -r line; do variables+=("$line"); done <<<"$text"
  (cd native && env "${variables[@]}" cargo "$@")
}

# A VM without a UTF-8 locale warns, and garbles file names.
[[ ${LC_ALL:-${LC_CTYPE:-${LANG:-}}} == *[Uu][Tt][Ff]* ]] || export LC_ALL=C.UTF-8
