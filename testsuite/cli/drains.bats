#!/usr/bin/env bats
# The morning after: drains, incidents, and what needs attention.

load common

# at SECONDS NODE KIND JOB [FIELDS]: print a record from that many seconds after
# 02:00.
at() {
	printf '{"time":"%(%FT%T)T.000Z","node":"%s","event":"%s","job":%s,"step":"0","uid":1000,"user":"alice"%s}\n' \
		$((1767319200 + $1)) "$2" "$3" "$4" "${5:+,$5}"
}

NFS='"cause":"network_fs","duration_ms":60000,"stuck":[{"fs_type":"nfs4","server":"filer3","waiting_on":true}]'
EXITED='"overdue":true,"duration_ms":400000'

# Forty nodes drain for one server, and each has its reason written twice. On
# three of them the step never exits. Later, one more node drains for a GPU.
night() {
	for i in {1..40}; do
		at "$i" "n$i" unkillable "$i" "$NFS"
		at $((i + 2)) "n$i" drain "$i"
		at $((i + 9)) "n$i" drain "$i"
		((i % 13 == 0)) || at 420 "n$i" slow_exit "$i" "$EXITED"
		((i % 13 == 0 || i % 2)) || at 425 "n$i" resume "$i"
	done
	at 7200 gpu07 unkillable 50 '"cause":"gpu","stuck":[{"module":"nvidia"}]' | sed 's/alice/bob/; s/1000/1001/'
	at 7202 gpu07 drain 50
	at 9002 gpu07 resume 50
}

@test "an outage is one line, and the drains with no end come first" {
	night >events
	run "$CGROUP2X" drains events
	[[ $status == 1 && ${lines[0]} == '41 drains are on record.'*'not known which nodes are still out.' ]]
	[[ ${lines[1]} == 'No end of the drain is on record: n[13,26,39]' ]]
	[[ ${lines[4]} == '  2026-01-02T02:00:03 to 2026-01-02T02:07:05, 40 nodes (n[1-40]), waiting on nfs4 from filer3' ]]
	[[ ${lines[6]} == 'n13 '*'nothing yet'*'13.0'*alice*'waiting on nfs4 from filer3' ]]
	[[ ${lines[9]} == 'n1 '*' 00:06:57 '*'last exit'* && ${lines[10]} == 'n2 '*' 00:07:01 '*AutoResume* ]]
}

@test "one call to sinfo says which nodes are still out, and the exit status follows" {
	night >events
	cat >bin/sinfo <<-'END'
		#!/bin/sh
		echo >>calls
		printf '%s\n' 'n13|idle+drain|Kill task failed: step 13.0 has' 'n26|idle+powered_down|none' \
			'n1|mixed+drain|Kill task failed' 'n2|down+not_responding|bad|dimm' 'n3|idle|none' 'n3|idle|none' \
			'n5|idle+drain|Kill task failed twice: keep out' 'n6|down+drain|Kill task failed'
	END
	"$CGROUP2X" drains --json -w 'n[1-6,13,26,39]' events | holds '[.sinfo_answered, .stuck_nodes, .resumable_nodes,
		.other_reason_nodes, .back_nodes, .unknown_open_nodes, .unknown_nodes] == [true, "n13", "n1", "n[2,5-6]", "n[3,26]", "n39", "n4"]'
	[[ $(wc -l <calls) == 1 ]]
	for pair in n13:1 n1:1 n2:1 n39:1 n26:0 n3:0 n4:0; do
		run "$CGROUP2X" drains -w "${pair%:*}" events
		((status == ${pair#*:}))
	done
}

@test "the answer is the same for records in any order, and for copies" {
	night >events
	"$CGROUP2X" drains --json events >expected || true
	holds '(.drains | length) == 41 and .drains[0].node == "n13" and .incidents[0].open_nodes == "n[13,26,39]"' expected
	for seed in 1 2 3; do
		shuf --random-source=<(yes $seed) events | "$CGROUP2X" drains --json - events | cmp - expected
	done
}

# ends RECORD...: print JOB:ENDED_BY for each drain, open ones first. A RECORD
# is "SECONDS KIND JOB".
ends() {
	local record seconds kind job
	for record; do
		read -r seconds kind job <<<"$record"
		at "$seconds" n1 "$kind" "$job" '"overdue":true'
	done | "$CGROUP2X" drains --json - | jq -r '[.drains[] | "\(.job):\(.ended_by // "open")"] | join(" ")'
}

@test "a drain lasts until its last stuck step has gone, and the next one is another" {
	[[ $(ends '0 unkillable 1' '1 unkillable 2' '2 drain 1' '50 slow_exit 1' '51 drain 2') == 1:open ]]
	[[ $(ends '0 unkillable 1' '1 unkillable 2' '2 drain 1' '50 slow_exit 1' '51 drain 2' '90 slow_exit 2') == 1:exit ]]
	[[ $(ends '0 unkillable 1' '2 drain 1' '9 slow_exit 1' '12 drain 1') == 1:exit ]]
	[[ $(ends '0 slow_exit 1' '2 drain 1') == 1:exit ]]
	[[ $(ends '0 unkillable 1' '2 drain 1' '9 slow_exit 1' '60 unkillable 2' '62 drain 2') == '2:open 1:exit' ]]
	[[ $(ends '0 unkillable 1' '2 drain 1' '9 slow_exit 1' '60 unkillable 1' '62 drain 1') == '1:open 1:exit' ]]
	[[ $(ends '0 unkillable 1' '2 drain 1' '90000 slow_exit 1') == 1:exit ]]
	[[ $(ends '0 unkillable 1' '2 drain 1' '90000 slow_exit 7') == 1:open ]]
	[[ $(ends '0 unkillable 1' '2 drain 1' '90000 unkillable 2' '90002 drain 2' '90009 slow_exit 2') == '1:later_drain 2:exit' ]]
	[[ $(ends '0 unkillable 1' '2 drain 1' '600 still_drained 1' '1800 unkillable 2' '1802 drain 2' '1900 slow_exit 2') == '1:later_drain 2:exit' ]]
	[[ $(ends '0 unkillable 2' '2 drain 2' '1800 unkillable 1' '1802 drain 1' '1900 slow_exit 1') == 2:open ]]
	[[ $(ends '0 unkillable 1' '9000 slow_exit 2' '9001 drain 2') == 2:exit ]]
	[[ $(ends '0 still_drained 1') == 1:open ]]
	[[ $(ends '0 unkillable 1' '9 slow_exit 1' '10 resume 1') == '' ]]
}

# incidents_apart SECONDS: n2 drains that long after the end of n1's drain.
incidents_apart() {
	{
		at 0 n1 unkillable 1 "$NFS" && at 2 n1 drain 1 && at 10 n1 slow_exit 1 "$EXITED"
		at $(($1 + 8)) n2 unkillable 2 "$NFS" && at $(($1 + 10)) n2 drain 2
	} | "$CGROUP2X" drains --json - | jq -r '[.incidents[].nodes] | join(" ")'
}

@test "a clock that is ahead, or a late reason, does not split an outage in two" {
	[[ $(incidents_apart 1) == 'n[1-2]' ]]
	[[ $(incidents_apart 120) == 'n[1-2]' ]]
	[[ $(incidents_apart 121) == 'n1 n2' ]]
}

@test "a drain with no end is in every later period, and has evidence that came after it" {
	{ at 0 n1 drain 1 && at 1 n1 unkillable 1 "$NFS"; } | "$CGROUP2X" drains --json --since 2026-02-01 - |
		holds '[.drains[].server] == ["filer3"]'
}

@test "metrics counts no drain again after a rotation, and does not guess at the node's state" {
	at 0 n1 still_drained 1 >cgroup2x-events.jsonl
	echo "SlurmdSpoolDir=$PWD" >>slurm.conf
	echo '{"version":1,"ours":"Kill task failed: step 1.0"}' >cgroup2x.state
	run "$CGROUP2X" metrics
	[[ $status == 2 && $output == *'{kind="drain"} 0'*'collection_success 0'* && $output != *cgroup2x_drained* ]]
}

@test "users, nodes and times are selected as in squeue" {
	night >events
	"$CGROUP2X" drains --json -u carol,bob events | holds '[.drains[].node] == ["gpu07"]'
	"$CGROUP2X" drains --json --user=1001 events | holds '[.drains[].node] == ["gpu07"]'
	"$CGROUP2X" drains --json -w 'n[2-3,010],gpu[05-09],n4x' events | holds '[.drains[].node] == ["n2", "n3", "gpu07"]'
	"$CGROUP2X" drains --json --since 2026-01-02T04:10 --until 2026-01-02T04:20 events |
		holds '[.drains[].node] == ["n13", "n26", "n39", "gpu07"]'
	"$CGROUP2X" report --json --nodelist 'n[1-2][0-1]' events | holds '.drains == 4 and .jobs == 4'
	run "$CGROUP2X" why 5 -w n6 events
	((status == 1))
	for list in 'n[1' 'n[2-1]' 'n[]' 'n1]' 'n[a]' 'n1 n2'; do
		run "$CGROUP2X" drains -w "$list" events
		[[ $status == 2 && $output == *"cannot be \"$list\""* ]]
	done
}

@test "a node list that is printed selects just its own nodes" {
	names=(a a1 b8 b9 b10 b12 c08 c09 c10 c011 d9 d010 r1n1 r1n2 r2n1 x-ib)
	for name in "${names[@]}" ALL 'n[1-9]' 'a;b'; do at 0 "$name" drain 1; done >events
	list=$("$CGROUP2X" drains --json events | jq -r .open_nodes)
	[[ $list == 'a,a1,b[8-10,12],c[08-10,011],d[9,010],r1n[1-2],r2n1,x-ib' ]]
	for name in a2 b11 b09 c8 d10 r2n2; do at 0 "$name" drain 1; done >>events
	[[ $("$CGROUP2X" drains --json -w "$list" events | jq -r .open_nodes) == "$list" ]]
}

@test "report opens with what needs attention, and report and metrics count a drain once" {
	{ night && at 0 n99 oom_kill 60 '"kills":2,"limit":"node"'; } >cgroup2x-events.jsonl
	run "$CGROUP2X" report
	[[ ${lines[0]} == '3 nodes have a drain with no end on record: n[13,26,39]. See cgroup2x drains.' ]]
	[[ ${lines[1]} == "2 OOM kills are the site's to mend"*': n99' ]]
	[[ $output == *'DRAINED_FOR '*' JOBS  DRAINS'$'\n''waiting on nfs4 from filer3 '*' 40'* ]]
	"$CGROUP2X" report --json | holds '.drains == 41 and .site_kills == 2 and .oom_kills == 2'
	"$CGROUP2X" metrics -o out.prom
	grep -Fx 'cgroup2x_events_total{kind="drain"} 41' out.prom
	grep -Fx 'cgroup2x_oom_kills_by_limit_total{limit="node"} 2' out.prom
}

@test "report ranks by jobs, and a table has no column of zeros" {
	{
		for i in {1..25}; do at 0 n1 oom_kill "$i" '"kills":1' && at 0 n2 oom_kill "$i" '"kills":1'; done
		for i in {1..60}; do at "$i" n1 oom_kill 99 '"kills":1'; done | sed s/alice/bob/
	} >events
	"$CGROUP2X" report --json events | holds '[.by_user.rows[] | [.name, .jobs, .oom_kills]] == [["alice", 25, 50], ["bob", 1, 60]]'
	"$CGROUP2X" report events | grep -Ex 'USER +JOBS +JOB_OOMS'
}

@test "report counts the drains of a user who has no name, under the uid" {
	{
		at 0 n1 unkillable 1 "$NFS"
		at 2 n1 drain 1
	} | sed 's/,"user":"alice"//' | "$CGROUP2X" report --json - |
		holds '[.by_user.rows[] | [.name, .drains]] == [["uid 1000", 1]]'
}

@test "the timeout that is advised covers a failover, and not an outage" {
	{
		for i in 2 4 6 2000; do
			at 0 "n$i" unkillable "$i" "$NFS"
			at "$i" "n$i" slow_exit "$i" "\"overdue\":true,\"cause\":\"network_fs\",\"duration_ms\":$((60000 + i * 1000))"
		done
		at 9000 n1 unkillable 1 '"duration_ms":1500000'
	} | "$CGROUP2X" report --json - |
		holds '.overdue | .enough[-1] == {timeout_s: 67, steps: 3} and .in_outages == 1 and .longest_outage_ms == 2060000'
}

@test "why folds repeats, so that a storm shows" {
	for i in {1..13}; do
		at "$i" n1 "$( ((i == 7)) && echo storm || echo oom_kill)" 17 '"kills":1,"command":"a"'
	done >events
	run "$CGROUP2X" why 17 events
	[[ ${#lines[@]} == 7 && ${lines[2]} == *'and 5 more like it'* && ${lines[3]} == *storm* ]]
}

@test "a shortage of memory gives the whole answer, or an error that says so" {
	(ulimit -v 65536 && "$CGROUP2X" --version) || skip 'it does not start in 64 MiB'
	at 0 NODE unkillable 17 "$NFS,\"more\":[$(printf '{"a":1},%.0s' {1..40})0]" |
		awk '{ for (i = 0; i < 3000; i++) { line = $0; sub("NODE", "n" i, line); print line } }' >events
	refusals=0
	for command in 'why 17' report drains; do
		read -ra arguments <<<"$command"
		"$CGROUP2X" "${arguments[@]}" --json events >expected
		for kilobytes in 12000 30000 60000 100000; do
			status=0
			(ulimit -v $kilobytes && exec "$CGROUP2X" "${arguments[@]}" --json events) >answer 2>said || status=$?
			if ((status)); then
				((status == 2 && ++refusals))
				grep 'out of memory' said
			else
				cmp answer expected
			fi
		done
	done
	((refusals))
}
