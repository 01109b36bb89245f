# shellcheck shell=bash
# Building the project on the host, and running "make check" there.
# shellcheck disable=SC2317 # tap calls these functions

# shellcheck source=testsuite/lab/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lab/lib.sh"

slurm=$("$LAB/get-slurm-source" trixie) || exit

# build NAME TARGETS CONFIGURE_ARGUMENT...: and stay in its folder.
build() {
	local dir targets
	dir=$(build_dir "$1")
	read -ra targets <<<"$2"
	configure_in "$dir" --with-slurm-source="$slurm" "${@:3}"
	cd "$dir" && logged make.log make -j"${JOBS:-$(nproc)}" "${targets[@]}"
}

# One line for each program, as automake has judged it.
unit_tests() {
	local result
	find . -name '*.trs' -delete
	make -j"${JOBS:-$(nproc)}" check >check.log 2>&1
	for result in $(find . -name '*.trs' | sort); do
		tap "$(basename "$result" .trs), $1" passed "$result"
	done
	[[ ${result:-} ]] || tap "the unit tests build, $1" eval 'tail -n 30 check.log; false'
}

passed() {
	grep -qx ':global-test-result: PASS' "$1" || { tail -n 40 "${1%.trs}.log" && false; }
}
