# shellcheck shell=bash
# What the tests of storms share.

# shellcheck source=testsuite/storms/cases.bash
. /lab/testsuite/storms/cases.bash

is_suspended() {
	[[ $(cgroup2x status) == *' suspended '* ]]
}

is_holding() {
	[[ $(cgroup2x status) == *' paused '* ]]
}

# The threads that are in a cgroup for held ones.
held_threads() {
	job_cgroups | xargs -r -I{} find {} -path '*/held/*' \( -name cgroup.threads -o -name tasks \) |
		xargs -r cat
}

# The kernel's times for the kills of this command, in milliseconds.
kill_times() {
	dmesg | sed -nE "s/^\[ *([0-9]+)\.([0-9]{3}).*Killed process.*\($1.*/\1\2/p"
}

has_kills() {
	(($(kill_times "$1" | wc -l) >= $2))
}

# has_long_gap COMMAND MS
has_long_gap() {
	kill_times "$1" | awk -v least="$2" 'last && $1 - last >= least { found = 1 } { last = $1 } END { exit !found }'
}
