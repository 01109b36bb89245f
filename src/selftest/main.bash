# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0-or-later
# cgroup2x selftest: see cgroup2x(8). src/cli/selftest.c checks the options, and
# then runs this script. The arguments are the path of the cgroup2x command, the
# node, and one for each other option, which is empty if that option was not
# used.
set -u
COMMAND=$1 NODE=$2 PARTITION=$3 ACCOUNT=$4 RESERVATION=$5 DRAIN=$6 JSON=$7
HERE=${BASH_SOURCE[0]%/*}
export LC_ALL=C

# shellcheck source=src/selftest/results.bash
. "$HERE/results.bash"
# shellcheck source=src/selftest/jobs.bash
. "$HERE/jobs.bash"
# shellcheck source=src/selftest/tests.bash
. "$HERE/tests.bash"
# shellcheck source=src/selftest/drain.bash
. "$HERE/drain.bash"

clean_up() {
	trap '' INT TERM HUP PIPE
	cancel_jobs
	undo_drain
	rm -rf "$WORK"
}

interrupted() {
	trap '' INT TERM HUP PIPE
	say "interrupted; cleaning up"
	exit 2
}

for program in srun sbatch squeue scancel scontrol; do
	command -v $program >/dev/null || give_up "selftest needs Slurm's $program, which is not in PATH"
done
forget_environment
WORK=$(mktemp -d) || give_up "cannot make a temporary folder"
trap clean_up EXIT
trap interrupted INT TERM HUP PIPE

read_node || give_up "cannot ask Slurm about $NODE: $NODE_LINE"
(($(grep -c '^NodeName=' <<<"$NODE_LINE") == 1)) || give_up "selftest takes one node, which $NODE is not"
[[ -z $DRAIN ]] || require_drain_is_safe
say "testing $NODE with jobs named $JOB_NAME"
survey_node
[[ -z $DRAIN ]] || TESTS+=(drain)
for name in "${TESTS[@]}"; do
	run_test "$name"
done
if [[ $JSON ]]; then print_json; else print_table; fi
((FAILED == 0))
