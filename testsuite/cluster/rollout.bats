#!/usr/bin/env bats
# Switching a node that has jobs on it.

load common

start_job() {
	job=$(submit --mem=40M "touch /work/$1; until [ -e /work/go-$1 ]; do sleep 0.2; done
		spawn 1 >/dev/null; srun hog 100; hog 100")
	within 10 test -e "$1"
}

# bats test_tags=v1,long
@test "a running step keeps its plugins across a switch and back, and new steps get the new ones" {
	cluster pair=stock
	start_job old
	cluster
	old=$job
	start_job new
	touch go-old
	within 15 job_is "$old" OUT_OF_MEMORY
	equal "$(events .step)" 0
	cluster pair=stock
	touch go-new
	within 15 job_is "$job" OUT_OF_MEMORY
	equal "$(events "select(.job == $job).step")" batch
	equal "$(cat ./*.out | grep -c 'Detected 1 oom.kill')" 4
	within 5 all_is_clean
	node_was_spared
}

@test "slurmctld's complaint about PrologFlags=Contain is harmless" {
	: >"$SLURMCTLD_LOG"
	cluster PrologFlags=Contain
	grep -q 'error: .*PrologFlags=Contain.*proctrack/cgroup' "$SLURMCTLD_LOG"
	job=$(submit 'sleep 600')
	within 10 stepd_of "$job.extern"
}
