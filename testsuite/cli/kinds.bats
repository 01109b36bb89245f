#!/usr/bin/env bats
# What is shown and counted of single kinds of record.

load common

# leftover JOB NODE
leftover() {
	record 2 leftover "$1" "\"node\":\"$2\"" | jq -c 'del(.step) + {
		shmem_bytes: 1073741824, processes: 9, action: "reported", message: "left things",
		mounts: [{mount: "/tmp/image", fs_type: "fuse.squashfuse", source: "squashfuse"}],
		escaped: [{pid: 41, command: "conmon\u001b", cgroup: "/user.slice"}]}'
}

@test "why lists what the job left behind, also for a step" {
	{ leftover 17 node1 && leftover 18 node2; } >events
	run "$CGROUP2X" why 17.batch events
	[[ $status == 0 && ${#lines[@]} == 4 && ${lines[1]} == *' 17 '*'left things' ]]
	[[ ${lines[2]} == *' the dead mount "/tmp/image" (fuse.squashfuse) of "squashfuse"' ]]
	[[ ${lines[3]} == *' pid 41 (conmon\x1b) in /user.slice' ]]
}

@test "why names the server, the module and the mounts that do not answer" {
	record 1 unkillable 17 | jq -c '. + {
		stuck: [7, {tid: 5, wchan: "rpc_wait", module: "sunrpc", mount: "/data", fs_type: "nfs4", server: "filer1"}],
		silent_mounts: [{mount: "/home", fs_type: "nfs", server: "filer2"}], mounts: "none"}' >events
	run "$CGROUP2X" why 17 events
	[[ ${#lines[@]} == 4 && ${lines[2]} == *' thread 5 in rpc_wait, mount "/data" (nfs4) from filer1; looks like an unknown cause, in module sunrpc' ]]
	[[ ${lines[3]} == *' mount "/home" (nfs) from filer2 does not answer' ]]
}

@test "report adds up leftovers, and counts a job on two nodes once" {
	{
		leftover 17 node1 && leftover 18 node1 && leftover 17 node2
		record 1 oom_kill 19 '"kills":1,"shmem_bytes":4096'
		record 1 sweep 19 '"processes":2'
	} >events
	"$CGROUP2X" report --json events |
		holds '.leftovers == {jobs: 2, shmem_bytes: 3221225472, mounts: 3, processes: 27}'
	"$CGROUP2X" report events |
		grep -x '2 jobs left behind 3.0 GiB of shared memory, 3 dead mounts and 27 processes.'
}

@test "metrics counts memory signals, lasting drains and leftovers" {
	{ record 1 memory_signal 17 && record 1 still_drained 17 && leftover 17 node1; } >cgroup2x-events.jsonl
	"$CGROUP2X" metrics -o out.prom
	for line in 'events_total{kind="'{memory_signal,still_drained,leftover}'"} 1' 'events_total{kind="other"} 0' \
		left_behind_{shmem_bytes,mounts,processes}' 0' leftover_{'shmem_bytes_total 1073741824','mounts_total 1','processes_total 9'}; do
		grep -Fx "cgroup2x_$line" out.prom
	done
}
