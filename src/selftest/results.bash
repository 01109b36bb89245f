# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Progress, and the results as a table or as JSON.

# Each of these arrays has one item for each test that has run.
NAMES=() RESULTS=() TIMES_MS=() DETAILS=()
PASSED=0 FAILED=0 SKIPPED=0
# What is known of the node. survey_node fills this in.
declare -A FACT=()

# Print the arguments as one line of printable ASCII, of at most 600 characters.
# They may hold anything that a job or a daemon has said.
plain() {
	printf %s "$*" | tr -s '\n\t' '  ' | tr -c '[:print:]' '?' | cut -c1-600
}

say() {
	printf 'cgroup2x: %s\n' "$(plain "$*")" >&2
}

give_up() {
	say "$*"
	exit 2
}

now_ms() {
	local up
	read -r up _ </proc/uptime
	echo $((10#${up/./} * 10))
}

# seconds MILLISECONDS: print them as in "1.5 s".
seconds() {
	printf '%d.%d s' $(($1 / 1000)) $(($1 % 1000 / 100))
}

# Each test must call one of pass, fail and skip, with a sentence for the table.
pass() {
	RESULT=passed DETAIL=$* PASSED=$((PASSED + 1))
}

fail() {
	RESULT=failed DETAIL=$* FAILED=$((FAILED + 1))
}

skip() {
	RESULT=skipped DETAIL=$* SKIPPED=$((SKIPPED + 1))
}

# run_test NAME: run test_NAME, show the progress on stderr, and keep the
# result.
run_test() {
	local start_ms
	start_ms=$(now_ms)
	printf '[%d/%d] %s ... ' $((${#NAMES[@]} + 1)) "${#TESTS[@]}" "$1" >&2
	"test_$1"
	echo "$RESULT" >&2
	NAMES+=("$1") RESULTS+=("$RESULT") DETAILS+=("$(plain "$DETAIL")")
	TIMES_MS+=($(($(now_ms) - start_ms)))
}

# print_row RESULT TEST TIME DETAIL: wrap the row to 80 columns, even in a pipe,
# so that the table can be pasted elsewhere.
print_row() {
	local red='' plain_again=''
	if [[ $1 == failed && -t 1 && -z ${NO_COLOR:-} && ${TERM:-dumb} != dumb ]]; then
		red=$'\e[1;31m' plain_again=$'\e[m'
	fi
	printf '%s%-7s%s  %-8s  %7s  ' "$red" "$1" "$plain_again" "$2" "$3"
	fold -s -w 52 <<<"$4" | sed -e 's/ *$//' -e '2,$s/^/                            /'
}

print_table() {
	local result i
	echo >&2
	echo "$NODE: $FAILED failed, $PASSED passed, $SKIPPED skipped, in $SECONDS s."
	[[ -z $NO_KILLS ]] || echo "No OOM kill could be tried, so what follows from one is not proved."
	echo "${FACT[cgroup2x]}; Slurm ${FACT[slurm]}; Linux ${FACT[kernel]}; cgroup v${FACT[cgroup]}; Enforce=${FACT[Enforce]}" |
		fold -s -w 80 | sed 's/ *$//'
	echo
	print_row RESULT TEST TIME DETAIL
	for result in failed skipped passed; do
		for i in "${!NAMES[@]}"; do
			[[ ${RESULTS[i]} != "$result" ]] ||
				print_row "$result" "${NAMES[i]}" "$(seconds "${TIMES_MS[i]}")" "${DETAILS[i]}"
		done
	done
}

json_text() {
	printf '"%s"' "$(plain "$1" | sed 's/["\\]/\\&/g')"
}

print_json() {
	local key i separator=''
	printf '{\n  "version": 1,\n  "node": %s,\n' "$(json_text "$NODE")"
	for key in cgroup2x slurm kernel cgroup Enforce; do
		printf '  "%s": %s,\n' "${key,,}" "$(json_text "${FACT[$key]}")"
	done
	printf '  "passed": %d,\n  "failed": %d,\n  "skipped": %d,\n  "tests": [' "$PASSED" "$FAILED" "$SKIPPED"
	for i in "${!NAMES[@]}"; do
		printf '%s\n    { "test": "%s", "result": "%s", "duration_ms": %d, "detail": %s }' \
			"$separator" "${NAMES[i]}" "${RESULTS[i]}" "${TIMES_MS[i]}" "$(json_text "${DETAILS[i]}")"
		separator=,
	done
	printf '\n  ]\n}\n'
}
