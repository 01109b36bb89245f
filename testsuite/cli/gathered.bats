#!/usr/bin/env bats
# Records as other tools hand them on.

load common

two_records() {
	record 1 oom_kill 17 '"kills":2,"message":"a } and a \" {"'
	record 2 unkillable 17 '"stuck":[{"tid":5,"pids":[5]},{"tid":6}]'
}

# Succeed if the command finds both records on standard input, and skips
# nothing.
is_read() {
	"$CGROUP2X" why 17 --json - >answer
	jq -e --slurpfile records <(two_records) '.events == $records and .skipped_lines == 0' answer
}

@test "records are read behind a prefix" {
	for prefix in 'node1: ' 'logs/{a}/node[1].jsonl:12:' 'Jan  2 00:00:00 node1 cgroup2x[41]: ' \
		'<13>1 2026-01-02T00:00:00Z node1 cgroup2x - - [timeQuality tzKnown="1"] '; do
		two_records | awk -v prefix="$prefix" '{ print prefix $0 }' | is_read
	done
}

@test "the banners of clush, journalctl, grep and tail are not damage" {
	{
		printf '%s\n' --------------- 'node[1-2] (2)' ---------------
		printf '%s\n' '-- Boot 0123 --' 'node3: -- No entries --' -- '==> events <=='
		two_records
	} | is_read
}

@test "records are read from the JSON of journalctl" {
	two_records | jq -Rc '{_PID: "41", MESSAGE: .}' | is_read
}

@test "records are read as jq prints them, also as an editor saves that" {
	for options in -M --tab -s -sc -j; do
		two_records | jq "$options" . | is_read
		two_records | jq "$options" . | sed '1s/^/\xef\xbb\xbf/; s/$/\r/' | is_read
	done
	two_records | jq -s . | sed 's/^/node1: /' | is_read
}

@test "an array on one line is read in less memory than it takes" {
	record 1 oom_kill 17 "\"kills\":1,\"message\":\"$(printf '%02000d' 0)\"" |
		awk '{ printf "["; for (i = 1; i < 20000; i++) printf "%s,", $0; print $0 "]" }' >array
	# AddressSanitizer cannot start under a limit.
	(ulimit -v 65536 && "$CGROUP2X" --version) || skip 'it does not start in 64 MiB'
	cat array array | (ulimit -v 65536 && "$CGROUP2X" report --json -) | holds '.oom_kills == 40000'
}

@test "a record that is cut short or too long costs only itself" {
	{
		record 1 storm 1 | jq . | head -n 3
		record 1 storm 2 | jq .
		record 1 storm 3 | cut -c 1-30
		record 1 storm 4
		record 1 storm 5 "\"message\":\"$(printf '%070000d' 0)\""
		record 1 storm 6
	} >events
	"$CGROUP2X" report --json events 2>warning | holds '.records == 3 and .skipped_lines == 3'
	grep 'skipped 3 lines: line 1 of events is damaged or cut short' warning
}

# is_refused CAUSE: succeed if why and report both refuse standard input with
# this cause.
is_refused() {
	local said
	cat >events
	said=$("$CGROUP2X" why 17 events 2>&1 || echo "status $?")
	[[ $said == "cgroup2x: no record could be read: line 1 of events $1"$'\nstatus 2' ]]
	[[ $("$CGROUP2X" report events 2>&1 || echo "status $?") == "$said" ]]
}

@test "input without one good record is an error that names the cause" {
	echo 'node1: cat: events: Permission denied' | is_refused 'holds no JSON object'
	echo '{"job":17,}' | is_refused 'is not valid JSON'
	two_records | jq '{job, time}' | is_refused 'has no "event"'
	two_records | jq '.time = 5' | is_refused 'has no valid "time"'
	two_records | iconv -t UTF-16 | is_refused 'is UTF-16, not UTF-8'
}

@test "an empty log is no error, and neither is an empty period" {
	for text in '' '[]' '-- No entries --' "$(two_records)"; do
		printf %s "$text" | "$CGROUP2X" report --json --until 2025-01-01 - >answer
		holds '.records == 0 and .skipped_lines == 0' answer
	done
}

@test "a count of the wrong type is not taken for zero" {
	for kills in '"3"' -3 2.5 true '[3]'; do
		record 1 oom_kill 17 "\"kills\":$kills" | is_refused 'has no whole number in "kills"'
	done
	record 1 storm '"17"' | is_refused 'has no whole number in "job"'
	record 1 slow_exit 17 '"overdue":"true"' | is_refused 'has neither true nor false in "overdue"'
	record 1 oom_kill 17 '"kills":3e2,"duration_ms":null' | "$CGROUP2X" report --json - | holds '.oom_kills == 300'
}
