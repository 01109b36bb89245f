#!/usr/bin/env bats
# Kernels that lack a feature, played by hiding it from slurmd and slurmstepd.

load common

# without FEATURES: have slurmd run without them.
without() {
	cluster
	cluster_spoil
	slurmd_stop
	SLURMD_UNIT="-E LD_PRELOAD=/usr/local/bin/oldkernel.so -E OLDKERNEL_HIDES=$1" slurmd_start
	within 20 node_is_up
}

tidy_up() {
	[[ -z ${options:-} ]] || mount -o "remount,$options" --options-mode=ignore cgroup2 "$CGROUP"
}

@test "without cgroup.kill, pidfds, memory.peak and PSI, only what is said is lost" {
	without cgroup.kill,pidfd,.peak,memory.pressure,pressure/memory
	for feature in cgroup.kill pidfds memory.peak 'pressure stall'; do
		equal "$(count "$(log)" "lacks $feature")" 1
	done
	run -0 srun sh -c 'spawn 50; slippery hop >/dev/null 2>&1; slippery headless >/dev/null 2>&1 & sleep 0.5'
	is_cleared_by_slurmstepd
	run -1 srun --mem=40M hog 100
	matches "$output" 'hog .* reached its memory limit of 40.0 MiB'
	lacks "$output" peak
}

@test "without a freezer or the kernel log escalate still ends a storm" {
	without cgroup.kill,cgroup.freeze,/dev/kmsg
	CGROUP2X_OOM_STORM_ACTION=escalate SRUN_LIMIT=20 run -1 srun --mem=40M sh -c 'until hog 100; do :; done'
	matches "$output" '1 process was killed on node1: (job|step) .* reached its memory limit'
	matches "$output" 'It has been ended'
	lacks "$output" 'retries wait'
}

@test "without the kernel log a retry is held all the same" {
	without /dev/kmsg
	job=$(submit --mem=40M 'until hog 100; do :; done')
	within 30 said "$job" 'hog fails each time'
}

@test "with memory_localevents every kill is still counted, told and blamed" {
	options=$(findmnt -n -o OPTIONS "$CGROUP")
	mount -o "remount,$options,memory_localevents" --options-mode=ignore cgroup2 "$CGROUP"
	cluster_spoil
	cluster 2x:OomStormAction=kill 2x:OomStormRounds=3
	logged 'lacks OOM counters that add up'
	SRUN_LIMIT=20 run -1 srun --mem=40M sh -c 'until hog 100; do :; done'
	equal "$(count "$output" 'hog .* reached its memory limit of 40.0 MiB')" 4
	matches "$output" "$(oom_line 4 '[0-9]+.0')"
	cluster_spoil
}

# bats test_tags=v1
@test "slurmd says once at start what the cgroup version cannot give" {
	cluster_spoil
	cluster
	srun true
	if [[ $HIERARCHY == v1 ]]; then
		equal "$(count "$(log)" 'cgroup v1 on this node lacks')" 6
		equal "$(count "$(log)" 'PidsPerCpu has no effect')" 1
	else
		not logged lacks
	fi
}
