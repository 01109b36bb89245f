#!/usr/bin/env bats
# Thrashing, and what only looks like it. The "core" run has no PSI.

load common

SWAP=(cgroup:ConstrainSwapSpace=no 2x:ThrashWindow=4)

setup_file() {
	swapon /dev/vdc
	churn write 200 0 /var/tmp/big
}

teardown_file() {
	swapoff /dev/vdc
}

# On cgroup v2, Slurm 22.05 lets a step swap although AllowedSwapSpace is 0.
without_swap() {
	swapoff /dev/vdc
}

tidy_up() {
	grep -q /dev/vdc /proc/swaps || swapon /dev/vdc
}

drop_caches() {
	sync
	echo 1 >/proc/sys/vm/drop_caches
}

# bats test_tags=core,v1
@test "a step that thrashes on swap is warned once, with the figures" {
	cluster "${SWAP[@]}"
	run -0 srun --mem=60M churn random 200 12
	equal "$(count "$output" cgroup2x)" 1
	matches "$output" 'is thrashing on node1: for [0-9]+ s .* [0-9]+ page faults a second.* under a limit of 60.0 MiB'
	if [[ $HIERARCHY == v2 && $(</proc/cmdline) != *psi=0* ]]; then
		matches "$output" 'stalled [0-9]+% of the time'
	else
		lacks "$output" stalled
	fi
}

# bats test_tags=core,v1
@test "a step that thrashes on a mapped file is ended if its job asks for that" {
	cluster "${SWAP[@]}"
	drop_caches
	CGROUP2X_THRASH_ACTION='kill' run -1 srun --mem=60M churn mapped 200 40 /var/tmp/big
	matches "$output" 'is thrashing.*It has been ended.*export CGROUP2X_THRASH_ACTION=warn'
	lacks "$output" 'Detected|died of SIGKILL'
	within 15 job_is "$(last_job)" OUT_OF_MEMORY
}

# bats test_tags=core,v1,long
@test "streaming, slow I/O and unused memory in swap are not thrashing" {
	cluster "${SWAP[@]}" 2x:ThrashAction=kill
	drop_caches
	for work in 'stream 200 10 /var/tmp/big' 'seek 200 10 /var/tmp/big' 'idle 120 10'; do
		submit --mem=40M "churn $work && echo survived"
	done
	within 40 queue_is_empty
	equal "$(cat ./*.out)" $'survived\nsurvived\nsurvived'
}

# bats test_tags=long
@test "with Enforce=no a thrashing step is only told what would have happened" {
	cluster "${SWAP[@]}" 2x:ThrashAction=kill 2x:Enforce=no
	job=$(submit --mem=60M 'churn random 120 60')
	within 30 said "$job" 'is thrashing.*It would have been ended, but Enforce=no'
	alice_runs churn
}

is_above_request() {
	(($(cgroup2x status --json "$1" | jq '.steps[0].memory_bytes // 0') > 33 << 20))
}

# bats test_tags=core
@test "a step that is throttled above its request is told so, shows in status, and can be cancelled" {
	without_swap
	cluster cgroup:AllowedRAMSpace=150 2x:ThrashWindow=6
	matches "$(cgroup2x check)" 'warning +allowed_ram'
	run -0 srun --mem=60M churn stream 200 10 /var/tmp/big
	equal "$output" ''
	job=$(submit --mem=60M 'hog 85')
	within 60 said "$job" 'is throttled on node1: .* over its request of 60.0 MiB. Ask for more, such as --mem=120M\.$'
	matches "$(cgroup2x status)" "Step $job.batch is throttled"
	equal "$(cgroup2x status --json | jq '.steps[].limit_bytes')" $((60 << 20))
	scancel "$job"
	within 20 all_is_clean
	node_was_spared
}

@test "a job that its files keep above its request ends when it is cancelled" {
	without_swap
	cluster cgroup:AllowedRAMSpace=150
	job=$(submit --mem=32M 'head -c 48M /dev/zero >/dev/shm/over')
	within 20 is_above_request "$job"
	scancel "$job"
	within 15 all_is_clean
	node_was_spared
	rm /dev/shm/over
}

# bats test_tags=long
@test "a step that is throttled is told so with huge pages too" {
	without_swap
	cluster cgroup:AllowedRAMSpace=150 2x:ThrashWindow=10
	job=$(submit --mem=60M 'hog -H -a 99000 75')
	within 90 said "$job" 'is throttled on node1'
}

# bats test_tags=long
@test "ThrashAction=kill ends a throttled step" {
	without_swap
	cluster cgroup:AllowedRAMSpace=150 2x:ThrashWindow=6 2x:ThrashAction=kill
	run -1 srun --mem=60M hog 85
	matches "$output" 'is throttled .* It has been ended'
	within 15 job_is "$(last_job)" OUT_OF_MEMORY
}
