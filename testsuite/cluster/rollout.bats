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
	within 15 all_is_clean
	node_was_spared
}

# install_plugins DIR: as a package does, without touching the loaded files.
install_plugins() {
	cp --remove-destination "$1"/*_cgroup2x.so "$LAB_PLUGINDIR"
	cp --remove-destination "$1/cgroup2x-janitor" /usr/libexec
	slurmd_stop
	slurmd_start
}

go_back_a_release() {
	mkdir present
	cp "$LAB_PLUGINDIR"/*_cgroup2x.so /usr/libexec/cgroup2x-janitor present
	install_plugins /lab/earlier
}

tidy_up() {
	[[ ! -d present ]] || install_plugins present
}

# bats test_tags=v1
@test "an upgrade from release 0.3.0 keeps a running step, a stuck one and its drain" {
	[[ -d /lab/earlier ]] || skip "this runs on 24.11 in a checkout that has its history"
	cluster "${HEALING[@]}"
	go_back_a_release
	start_job running
	running=$job
	abandoned=$(submit 'spawn -n orphan 1; exec sleep 600')
	within 10 alice_runs orphan
	stick_leftover
	within 20 reason_is_ours
	within 10 job_is_over "$job"
	reason=$(node_reason)

	: >"$SLURMD_LOG"
	install_plugins present
	within 15 logged 'UnkillableStepTimeout is over'
	equal "$(node_reason)" "$reason"
	kill -KILL "$(stepd_of "$abandoned.batch")"
	scancel "$abandoned"
	within 20 not alice_runs orphan
	thaw
	within 15 node_is_up
	touch go-running
	within 20 job_is "$running" OUT_OF_MEMORY
	within 15 all_is_clean
	equal "$(count "$(events .event)" unkillable)" 1
	equal "$(<program)" "$job 4294967291"
}

# bats test_tags=v1,long
@test "holds of release 0.3.0 outlast an upgrade, and end with a cancel or a dead slurmstepd" {
	[[ -d /lab/earlier ]] || skip "this runs in a checkout that has its history"
	cluster 2x:OomStormAction=throttle 2x:OomStormRounds=1
	go_back_a_release
	cancelled=$(submit --mem=40M 'until hog 100; do :; done')
	abandoned=$(submit --mem=40M 'until hog 100; do :; done')
	within 20 said "$cancelled" 'now wait'
	within 20 said "$abandoned" 'now wait'
	install_plugins present
	equal "$(count "$(cgroup2x status)" ' paused ')" 2
	scancel "$cancelled"
	within 15 job_is "$cancelled" CANCELLED
	kills=$(oom_kills)
	throughout 2 not has_retried "$kills"
	kill -KILL "$(stepd_of "$abandoned.batch")"
	within 15 has_retried "$kills"
	scancel "$abandoned"
	within 20 all_is_clean
}

@test "slurmctld's complaint about PrologFlags=Contain is harmless" {
	: >"$SLURMCTLD_LOG"
	cluster PrologFlags=Contain
	grep -q 'error: .*PrologFlags=Contain.*proctrack/cgroup' "$SLURMCTLD_LOG"
	job=$(submit 'sleep 600')
	within 10 stepd_of "$job.extern"
}
