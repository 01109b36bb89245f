#!/usr/bin/env bats
# Honest work among OOM kills keeps every result, and is never held.

load common
load storms

# keeps_its_results CASE...: they run side by side.
keeps_its_results() {
	local -A jobs=()
	local name
	for name; do
		jobs[$name]=$(start_case "${HONEST[$name]#* }")
	done
	within 200 queue_is_empty
	for name; do
		equal "$name: $(results_of "${jobs[$name]}")" "$name: ${HONEST[$name]%% *}"
		between 0 "$(count "$(out "${jobs[$name]}")" 'repeated OOM kills')" 1
	done
}

is_never_held() {
	cluster
	keeps_its_results "$@"
	no_event '.event == "storm_holds" or .action == "paused"'
}

# bats test_tags=core,v1
@test "good tasks are not interrupted or timed out, and their storm is told once" {
	is_never_held interruptible stdin
	equal "$(cat ./*.out | grep -c 'It is not being slowed. To have such a step ended, export')" 2
}

# bats test_tags=v1,long
@test "a main process outlives retries in the background, and pools keep their results" {
	is_never_held background pool-timeout pool-replaces
}

# bats test_tags=v1,long
@test "a process for each input keeps its result, its lock and its folder" {
	is_never_held processes join-timeout
	is_never_held lock folders
}

# bats test_tags=v1,long
@test "loops that only look like retry loops are never held" {
	is_never_held probe summary
	is_never_held largest-first fallback
	is_never_held piped-summary instant-forks
	is_never_held srun-probe
}

# bats test_tags=v1,long
@test "a parent that could lose by a hold is never held" {
	is_never_held reaper strace thread-timeout
}

# bats test_tags=v1,long
@test "one rank's retry loop is slowed, and the other rank is untouched" {
	cluster
	keeps_its_results ranks
	has_event '.action == "paused"'
}

@test "random jobs do under cgroup2x what they do under stock" {
	# These seeds have long runs of bad tasks, under launchers that can be held.
	run -0 "$STORMS/compare" 5569 3
	matches "$output" '3 jobs, 0 differ, [1-9][0-9]* holds'
}
