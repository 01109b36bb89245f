#!/usr/bin/env bats
# This takes five minutes, so in a whole run it starts early, in storm.bats.

load common

@test "the defaults end a storm of one kill in 23 s within six minutes" {
	start_slow_storm
	cluster
	job=$(</run/lab-slow-storm)
	within 360 job_is_over "$job"
	job_is "$job" OUT_OF_MEMORY
	IFS=: read -r minutes _ < <(squeue -h -t all -j "$job" -o %M)
	between 4 "$minutes" 5
	matches "$(</var/tmp/slow-storm.out)" '11 rounds within 300 s.*It has been ended'
}
