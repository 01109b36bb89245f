# shellcheck shell=bash
# What the lab's host-side scripts share: where things are, and progress lines.

LAB=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
TOP=$(cd "$LAB/../.." && pwd)
CACHE=${CGROUP2X_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/cgroup2x}
export LAB TOP CACHE
mkdir -p "$CACHE"

say() {
	printf '==> %s\n' "$*" >&2
}

die() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
	exit 1
}

# logged LOG COMMAND...: run quietly, and show the end of LOG on failure.
logged() {
	local log=$1
	shift
	"$@" >"$log" 2>&1 && return
	tail -n 40 "$log" >&2
	die "'$1' failed; its output is in $log"
}

as_root() {
	if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# The Debian mirror that this machine's apt already uses.
debian_mirror() {
	local mirror=${CGROUP2X_MIRROR:-}
	# shellcheck disable=SC2016 # apt expands $(REPO_URI), not the shell
	[[ $mirror ]] || mirror=$(apt-get indextargets --format '$(REPO_URI)' \
		'Origin: Debian' 'Label: Debian' | sed -n 1p)
	[[ $mirror ]] ||
		die "apt knows no Debian mirror; run apt-get update, or set CGROUP2X_MIRROR"
	printf '%s\n' "${mirror%/}"
}

# suite_of RELEASE: the Debian suite that packages this Slurm release.
suite_of() {
	case $1 in
	24.11) echo trixie ;;
	22.05) echo bookworm ;;
	*) die "Debian packages Slurm 24.11 and 22.05, not '$1'" ;;
	esac
}

# build_dir NAME: where this checkout is built under that name.
build_dir() {
	echo "$CACHE/build/$(cksum <<<"$TOP" | cut -d' ' -f1)/$1"
}

# configure_in DIR ARGUMENT...: unless that has been done with these arguments.
configure_in() {
	local dir=$1
	shift
	mkdir -p "$dir"
	if [[ ! -x $TOP/configure ]]; then
		logged "$dir/autoreconf.log" autoreconf -i "$TOP"
		rm -f "$dir/arguments"
	fi
	[[ -e $dir/arguments && $(<"$dir/arguments") == "$*" ]] && return
	find "$dir" -mindepth 1 -delete
	(cd "$dir" && logged configure.log "$TOP/configure" --enable-werror "$@") ||
		exit
	echo "$*" >"$dir/arguments"
}

# tap NAME COMMAND...: run one check, and show its output if it fails.
tap() {
	local output
	TAP_COUNT=$((${TAP_COUNT:-0} + 1))
	if output=$("${@:2}" 2>&1); then
		echo "ok $TAP_COUNT $1"
	else
		echo "not ok $TAP_COUNT $1"
		tail -n 200 <<<"$output" | sed 's/^/# /'
		TAP_FAILED=1
	fi
}
export TAP_FAILED=0
