#!/usr/bin/env bats
# The ids that users know, accounts and partitions.

load common

jobs_of_each_form() {
	record 1 sweep 1007
	record 2 oom_kill 1007 '"array_job":1005,"array_task":2,"kills":2,"account":"physics"' | jq -c '.step = "batch"'
	record 3 storm 1006 '"array_job":1005,"array_task":0,"account":"physics","partition":"short"'
	record 4 storm 1005 '"array_job":1005,"array_task":9'
	record 5 drain 1007
	record 6 storm 1008
	record 7 storm 123 '"het_job":123,"het_offset":0'
	record 8 storm 124 '"het_job":123,"het_offset":1'
	record 9 thrash 124 '"het_job":123,"het_offset":1' | jq -c '.step = "1+1"'
}

# shows TARGET STEPID...: succeed if "why TARGET" lists just these steps, in
# this order.
shows() {
	[[ $("$CGROUP2X" why "$1" events | awk '/^2026/ { print $3 }' | xargs) == "${*:2}" ]]
}

@test "why takes and shows the ids of array tasks and components" {
	jobs_of_each_form >events
	shows 1005_0 1005_0.0
	shows 1005_2.batch 1005_2.batch
	shows 123+1 123+1.0 123+1.1+1
	shows 123+1.0 123+1.0
	shows 124.1+1 123+1.1+1
	"$CGROUP2X" why --json 1005_0 events | holds '.job == 1005 and .array_task == 0 and .events[0].job == 1006'
	run "$CGROUP2X" why 1005+2 events
	[[ $status == 1 && $output == 'No record of job 1005+2.'*JobIDRaw* ]]
}

@test "a number stands for its raw job, and for all of an array or a heterogeneous job" {
	jobs_of_each_form >events
	shows 1006 1005_0.0
	shows 1005 1005_2.0 1005_2.batch 1005_0.0 1005_9.0 1005_2.0
	shows 123.0 123+0.0 123+1.0
}

@test "a task's records that have only the raw id are included, before and after" {
	jobs_of_each_form >events
	shows 1005_2 1005_2.0 1005_2.batch 1005_2.0
	record 6 storm 1008 | awk '{ for (i = 0; i < 5000; i++) print }' >>events
	record 7 resume 1007 >>events
	shows 1005_2.0 1005_2.0 1005_2.0 1005_2.0
}

@test "why keeps the start and the end of a large array" {
	record 1 oom_kill ID '"array_job":1,"array_task":ID,"kills":1' |
		awk '{ for (i = 1; i <= 5000; i++) { line = $0; gsub("ID", i, line); print line } }' |
		"$CGROUP2X" why --json 1 - |
		holds '.oom_kills == 5000 and .left_out > 0 and .events[0].job == 1 and .events[-1].job == 5000'
}

@test "why claims no more than that there is no record" {
	run "$CGROUP2X" why 17 /dev/null
	[[ $status == 1 && $output == 'No record of job 17.' ]]
}

@test "report counts by account, partition, array and heterogeneous job, where records name them" {
	jobs_of_each_form >events
	"$CGROUP2X" report --json events | holds '[.by_account, .by_partition, .by_array_job, .by_het_job
		| .rows[] | [.name, .records, .oom_kills]]
		== [["physics", 2, 2], ["short", 1, 0], ["1005", 3, 2], ["123", 3, 0]]'
	run "$CGROUP2X" report events
	[[ $output == *ACCOUNT*physics*PARTITION*short*ARRAY_JOB*1005*HET_JOB*123* ]]
	run "$CGROUP2X" report --until 2026-01-01 events
	[[ $output == *'clean-up by the janitor'* && ! $output =~ ACCOUNT|PARTITION|_JOB ]]
}
