#!/usr/bin/env bats
# The command, on made-up files: no Slurm and no cgroups.

load common

@test "bad usage exits with 2 and names the cause" {
	for words in nonsense 'why 17_' 'why 17+1_2' 'report --since 2026-02-30' 'status --strict' 'status 17_' 'status 17 18'; do
		read -ra arguments <<<"$words"
		run "$CGROUP2X" "${arguments[@]}"
		[[ $status == 2 && $output == *"${arguments[-1]}"* ]]
	done
}

@test "check follows Include, and gives each bad setting its fix" {
	echo 'Include more.conf # here' >>slurm.conf
	printf '%s\n' TaskPlugin=affinity,task/cgroup UnkillableStepTimeout=49 \
		SelectTypeParameters=CR_Core LaunchParameters=cgroup2x.PidsPerCpu=7 \
		'PartitionName=p SelectTypeParameters=CR_Core_Memory' >more.conf
	run "$CGROUP2X" check
	[[ $status == 1 && $output == *TaskPlugin=task/cgroup2x,affinity* ]]
	[[ $output == *'not a consumable'*'UnkillableStepTimeout=50 or more'* ]]
	"$CGROUP2X" check --json | holds '.settings.PidsPerCpu == "7"'
}

@test "check finds limits that do not bind, or that bind without a word" {
	printf '%s\n' SelectTypeParameters=CR_Core VSizeFactor=110 >>slurm.conf
	printf '%s\n' ConstrainRAMSpace=yes MaxRAMPercent=40 >>cgroup.conf
	"$CGROUP2X" check | grep "held only to 40% of the node's"
	"$CGROUP2X" check --json | holds '[.checks[] | select(.result == "warning").check] | contains(["memory_limit", "vsize_factor"])'
}

@test "check puts the worst first, and leaves out what is well" {
	run "$CGROUP2X" check
	[[ ${lines[0]} == *' cannot run cgroup2x yet: '* && ${lines[2]} == error* && $output != *$'\n'ok* ]]
	[[ $(grep -oE '^(error|warning|note)' <<<"$output" | uniq | xargs) == 'error warning note' ]]
}

@test "an error names the option that is at fault" {
	run "$CGROUP2X" check --strict -jv
	[[ $status == 2 && $output == *'unknown option -j;'* ]]
	run "$CGROUP2X" check --json=yes
	[[ $status == 2 && $output == *'--json takes no value'* ]]
	run "$CGROUP2X" check --nosuch
	[[ $status == 2 && $output == *'unknown option --nosuch;'* ]]
}

@test "each command has its own help, which fits in 80 columns" {
	for command in check selftest status why report drains metrics; do
		run "$CGROUP2X" $command --help
		[[ $status == 0 && ${lines[0]} == "Usage: cgroup2x $command "* && $(wc -L <<<"$output") -le 80 ]]
	done
}

@test "report opens with the verdict on a trial, and counts a job once" {
	{
		record 1 oom_kill 1 '"user":"alice","action":"would_fail"'
		record 2 oom_kill 1 '"user":"alice","action":"would_fail"'
		record 1 oom_kill 2 '"user":"bob","action":"would_fail"'
		record 1 oom_kill 3 '"user":"bob","action":"would_fail"'
		record 1 storm 3 '"user":"bob","action":"would_pause"'
		record 1 pids_limit 4 '"uid":7,"action":"would_refuse"'
		record 1 storm 5 '"user":"carol","action":"warned"'
	} >events
	run "$CGROUP2X" report --top 1 events
	[[ ${lines[0]} == 'The verdict on the trial'* && ${lines[1]} == '  3 jobs would have had a step fail'*': bob (2), others (1).' ]]
	[[ ${lines[2]} == '  1 job would have been slowed'*'bob (1).' && ${lines[3]} == '  1 job would have been capped'*'uid 7 (1).' ]]
	"$CGROUP2X" report --json events | holds '.trial[0] == {action: "would_fail", jobs: 3, users: [{name: "bob", jobs: 2}, {name: "alice", jobs: 1}]}'
}

@test "status shows a left-over step" {
	mkdir -p cg/freezer/slurm/uid_1/job_17/step_0
	echo $$ | tee cg/freezer/slurm/uid_1/job_17/step_0/{tasks,cgroup.procs}
	run "$CGROUP2X" status
	[[ $status == 1 && $output == *"17.0 is left over"*"pid $$ "* && $output != *'looks like'* ]]
	run "$CGROUP2X" status 18
	[[ $status == 0 && $output != *17.0* ]]
}

@test "status outlasts a slurm.conf that hangs" {
	mkfifo hung.conf
	run timeout 15 "$CGROUP2X" status -f hung.conf
	[[ $status != 124 && $output == *'may be hung'*'Found no step'* ]]
}

@test "why reads rotated files in time order, and cleans their text" {
	record 1 oom_kill 17 '"kills":2,"message":"a\u001b[2J"' | gzip >cgroup2x-events.jsonl-20260102.gz
	record 2 storm 18 >cgroup2x-events.jsonl.1
	record 3 drain 17 '"reason":"Kill task failed: step 17.0 has 1"' >cgroup2x-events.jsonl
	run "$CGROUP2X" why 17
	[[ $status == 0 && $output == *'a\x1b[2J'*drain*'2 processes'* && $output != *storm* ]]
	run "$CGROUP2X" why 17.1
	((status == 1))
}

@test "report skips bad lines and advises a timeout" {
	{
		record 1 storm 1
		record 2 unkillable 2
		record 2 unkillable 3
		printf '{"cut\n%0200000d\n' 0
		record 3 slow_exit 2 '"overdue":true,"duration_ms":90500'
	} | "$CGROUP2X" report --json --since 2026-01-02 - |
		holds '.records == 3 and .skipped_lines == 2 and .overdue.without_exit == 1
			and .overdue.enough == [{timeout_s: 92, steps: 1}]'
}

@test "report advises no timeout for an outage" {
	{
		record 1 unkillable 1 '"cause":"network_fs"'
		record 2 slow_exit 1 '"overdue":true,"duration_ms":2400000,"cause":"network_fs"'
		record 2 slow_exit 2 '"overdue":true,"duration_ms":900000,"cause":"fuse"'
	} >events
	run "$CGROUP2X" report events
	[[ $output == *'2 steps waited up to 2400 s in an outage'* && $output != *UnkillableStepTimeout=* ]]
	record 3 slow_exit 3 '"overdue":true,"duration_ms":70000,"cause":"freeing_memory"' >>events
	"$CGROUP2X" report --json events | holds '.overdue | .steps == 3 and .in_outages == 2
		and .beyond_any_timeout == 0 and .enough == [{timeout_s: 71, steps: 1}]'
}

@test "a packed file that is cut short is trouble" {
	record 1 storm 1 | gzip | head -c 30 >cut.gz
	run "$CGROUP2X" report cut.gz
	[[ $status == 2 && $output == *'cut short'* ]]
}

@test "metrics sums the kills" {
	record 1 oom_kill 1 '"kills":3' >cgroup2x-events.jsonl
	"$CGROUP2X" metrics -o out.prom
	grep -x 'cgroup2x_oom_kills_total 3' out.prom
}

@test "metrics does not call a node in service that sinfo does not list" {
	echo "SlurmdSpoolDir=$PWD" >>slurm.conf
	touch cgroup2x.state
	printf '#!/bin/sh\necho "other|idle|none"\n' >bin/sinfo
	run "$CGROUP2X" metrics
	[[ $output == *'sinfo has not said whether'* && $output != *'cgroup2x_drained 0'* ]]
	[[ ! -e cgroup2x.asked ]]
}

@test "a time is read in each of its forms, and one that does not exist is refused" {
	record 2 storm 1 >events
	for since in 2026-01-02 '2026-01-02 00:00' 2026-01-01T23:59:60Z 2026-01-02T01:30:00.000+01:30 2026-01-01T19:00-05:00; do
		"$CGROUP2X" report --json --since "$since" --until "$since" events | holds '.records == 1'
	done
	for since in 2026-1-2 2025-02-29 1969-12-31 2026-01-02T24:00 2026-01-02T01 2026-01-02T00:00x; do
		run "$CGROUP2X" report --since "$since" events
		[[ $status == 2 && $output == *"cannot be \"$since\""* ]]
	done
}

# is_time TIME DATE: succeed if --since reads TIME as date(1) reads DATE, to
# within a minute.
is_time() {
	local at
	at=$(date -d "$2" +%s)
	for offset in -1 60; do
		echo "{\"time\":\"$(date -ud "@$((at + offset))" +%FT%TZ)\",\"event\":\"storm\"}"
	done | "$CGROUP2X" report --json --since "$1" - | holds '.records == 1'
}

@test "a time is read as sacct reads it" {
	# A zone in which the day does not end during the test.
	TZ=LAB$(($(date -u +%-H) - 6))
	while IFS='|' read -r time date; do
		is_time "$time" "$date"
	done <<-END
		midnight|00:00
		NOON|12:00
		teatime|16:00
		Tomorrow|tomorrow 00:00
		yesterday|yesterday 00:00
		yesterday noon|yesterday 12:00
		10:00|10:00
		9:30:15 pm|21:30:15
		12:10AM|00:10
		12/01/26|2026-12-01
		12.01.25-10:00|2025-12-01 10:00
		120124|2024-12-01
		0101-10:00|$(date +%Y)-01-01 10:00
		12/31|$(($(date +%Y) - ($(date +%-m) < 12)))-12-31
		2026-07-02T1:00|2026-07-02 01:00
		now-3600|1 hour ago
		now+2Hours|2 hours
		now-2w|336 hours ago
		90m|90 minutes ago
		uts1767312000|@1767312000
	END
	for since in 3600 02/30 13/01 12/01/2026 24:00 13:00pm 10:00- noonish 'noon 10:00' now- now-1y uts; do
		run "$CGROUP2X" report --since "$since" /dev/null
		[[ $status == 2 && $output == *"cannot be \"$since\""* ]]
	done
}

@test "report keeps a frequent name among more names than it has rows for" {
	record 1 storm 1 '"user":"NAME"' | awk '{ for (i = 0; i < 80000; i++) {
		line = $0; sub("NAME", i % 2 ? i : "often", line); print line } }' |
		"$CGROUP2X" report --json --top 1 - |
		holds '.by_user | (.exact | not) and .rows[0].records == 40000 and .others.records == 40000'
}

@test "each late exit answers for one run of a requeued job, in any order" {
	{
		record 3 slow_exit 2 '"overdue":true,"duration_ms":90500'
		record 2 unkillable 2
		record 4 unkillable 2
	} | "$CGROUP2X" report --json - | holds '.overdue | .steps == 2 and .without_exit == 1'
}

@test "check reads a slurm.conf as people save it, and names the line of a bad Include" {
	printf '\xef\xbb\xbfClusterName=Lab\r\nInclude %%c.conf\r\nInclude *.d\r\n' >>slurm.conf
	printf 'PartitionName=p \\ # more\n SelectTypeParameters=CR_Core\nSelectType=select/cons_tres TaskPlugin="cgroup2x"' >lab.conf
	run "$CGROUP2X" check --verbose
	[[ $output == *' TaskPlugin=cgroup2x'* && $output != *'not switched: Task'* && $output != *'not a consumable'* ]]
	rm lab.conf
	run "$CGROUP2X" check
	[[ $status == 1 && $output == *"slurm.conf, line 3: $PWD/lab.conf: No such file"* ]]
}
