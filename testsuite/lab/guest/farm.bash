# shellcheck shell=bash
# A task farm with bad inputs, for the tests and the benchmark.

# farm_inputs: the megabytes that each of 40 tasks needs. 15 need more than 60, and
# no two of those are alike.
farm_inputs() {
	printf '%s\n' 1 100 1 1 100 100 1 1 100 1 100 100 100 1 1 1 100 1 1 100 \
		100 100 100 1 1 1 1 100 1 1 1 100 1 1 1 1 100 1 1 1 | awk '{ print $1 == 1 ? 1 : 100 + NR }'
}

# farm_task WORK_MS: write /work/task, which takes an input and adds a line to
# /work/results. It fails by itself, since xargs stops at a task that is killed.
farm_task() {
	rm -f /work/results
	farm_inputs >/work/inputs
	# shellcheck disable=SC2016 # for the task's shell
	printf '#!/bin/sh\nhog -u %d $1 || exit 1\necho >>/work/results\n' "$1" >/work/task
	chmod +x /work/task
}
