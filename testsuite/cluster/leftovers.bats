#!/usr/bin/env bats
# What a job leaves outside its cgroups.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

tidy_up() {
	rm -rf /dev/shm/fill* /etc/slurm/epilog
	ipcrm --all=shm
	[[ -z ${ceiling:-} ]] || echo max >"$ceiling"
	umount -l /work/mnt* 2>/dev/null || true
	[[ -z ${has_services:-} ]] || systemctl stop atd user@1000
	pkill -KILL -u alice || true
}

start_services() {
	has_services=yes
	systemctl start systemd-user-sessions atd user@1000
	export XDG_RUNTIME_DIR=/run/user/1000
}

await_record() {
	within 40 has_event ".event == \"leftover\" and .job == $1"
}

nothing_is_left() {
	[[ $(cgroup2x status) != *'left behind'* ]]
}

left() {
	events "select(.event == \"leftover\" and .job == $1) | $2"
}

# bats test_tags=core,v1
@test "shared memory that a job leaves is on record, and memory that it freed is not" {
	cluster
	tidy=$(submit --mem=200M 'head -c 50M /dev/zero >/dev/shm/fill0; srun true; rm /dev/shm/fill0')
	within 20 job_is_over "$tidy"
	job=$(submit --mem=200M 'head -c 50M /dev/zero >/dev/shm/fill; touch /work/up; sleep 600')
	within 20 test -e up
	scancel "$job"
	await_record "$job"
	between 49 "$(left "$job" '.shmem_bytes / 1048576 | floor')" 50
	equal "$(events .job)" "$job"
	matches "$(cgroup2x why "$job")" 'has left on node1: up to (49|50)\.. MiB of shared memory'
	matches "$(cgroup2x status)" "Job $job of alice has left behind:
  up to (49|50)\.. MiB"
	matches "$(cgroup2x metrics)" 'cgroup2x_left_behind_shmem_bytes 5[0-9]{7}'
	rm /dev/shm/fill
	within 10 nothing_is_left
}

# bats test_tags=long
@test "what jobs leave is not understated beside one that makes and removes shared memory" {
	cluster
	busy=$(submit --mem=200M 'touch /work/up; while [ -e /work/up ]; do head -c 60M /dev/zero >/dev/shm/fill0; rm /dev/shm/fill0; done')
	within 20 test -e up
	for i in 1 2 3 4 5 6 7 8; do
		srun sh -c "head -c 20M /dev/zero >/dev/shm/fill$i"
	done
	await_record "$(last_job)"
	equal "$(events "select(.job != $busy) | .shmem_bytes / 1048576 | round" | uniq -c | xargs)" '8 20'
	rm up
	within 20 job_is "$busy" COMPLETED
}

@test "a job that is killed within its request is told whose memory is in the way" {
	cluster
	first=$(submit --mem=300M 'head -c 150M /dev/zero >/dev/shm/fill; hog -v 50')
	within 30 job_is "$first" COMPLETED
	ceiling=$(echo "$CGROUP"/system.slice/*slurmstepd.scope/memory.max)
	echo 300M >"$ceiling"
	run -1 srun --mem=300M hog 200
	matches "$output" "Earlier jobs have left up to (199|200)\.. MiB of shared memory or tmpfs files there; see job $first\. The job was within"
	equal "$(events 'select(.event == "oom_kill") | .left_by[].job')" "$first"
}

# bats test_tags=long
@test "what an Epilog removes is not on record, and a restart of slurmd loses no record" {
	printf '#!/bin/sh\nrm -f /dev/shm/fill0\n' >/etc/slurm/epilog
	chmod +x /etc/slurm/epilog
	cluster Epilog=/etc/slurm/epilog
	srun sh -c 'head -c 20M /dev/zero >/dev/shm/fill0'
	throughout 8 no_event true
	srun sh -c 'head -c 30M /dev/zero >/dev/shm/fill'
	slurmd_stop
	slurmd_start
	await_record "$(last_job)"
	equal "$(events .job)" "$(last_job)"
}

@test "a FUSE mount that dies with its job is on record, once" {
	cluster
	install -d -o alice mnt source
	chmod 666 /dev/fuse
	other=$(submit 'touch /work/up; until [ -e /work/go ]; do sleep 0.2; done')
	within 20 test -e up
	# A job that has ended before the mount is searched for first.
	srun true
	job=$(submit 'bindfs --no-allow-other /work/source /work/mnt')
	await_record "$job"
	equal "$(left "$job" '.mounts[].mount')" /work/mnt
	matches "$(cgroup2x status)" 'the dead mount "/work/mnt"'
	touch go
	within 20 job_is_over "$other"
	within 20 janitor_is_idle
	equal "$(events .job)" "$job"
	umount -l /work/mnt
	nothing_is_left
}

ESCAPE='echo "exec hog -n by-at -a 600000 1" | at now
	setsid -f systemd-run -q --user --scope sh -c "env -i /usr/local/bin/hog -n by-systemd -a 600000 1; :"
	until pgrep -x by-systemd && pgrep -x by-at; do sleep 0.2; done'

@test "processes that escape through at and systemd are on record, and are left running" {
	cluster
	start_services
	job=$(submit "$ESCAPE")
	within 30 job_is_over "$job"
	# The next slurmd takes the search over.
	slurmd_stop
	slurmd_start
	await_record "$job"
	matches "$(left "$job" '[.action, .escaped[].command] | sort | join(" ")')" '^by-at by-systemd reported sh'
	matches "$(cgroup2x status)" 'pid [0-9]+ \(by-at\) in /system.slice/atd.service'
	alice_runs by-at
}

@test "EscapeAction=kill ends a job's escaped processes, and not another job's or a login's" {
	cluster 2x:EscapeAction=kill
	start_services
	other=$(submit 'setsid -f systemd-run -q --user --scope hog -n other-job -a 600000 1; sleep 600')
	within 20 alice_runs other-job
	job=$(submit --hold "$ESCAPE")
	# One as from the shell of salloc, and one in a login that has all of the job's variables.
	SLURM_JOB_ID=$job as_alice setsid -f systemd-run -q --user --scope hog -n salloc -a 600000 1 3>&-
	SLURM_JOB_ID=$job SLURMD_NODENAME=node1 setsid -f systemd-run -q --scope --slice=user-1000.slice \
		--unit=session-c9 --uid=alice hog -n login -a 600000 1 3>&-
	within 20 alice_runs salloc
	within 20 alice_runs login
	scontrol release "$job"
	within 30 job_is_over "$job"
	# The search is still to come, and falls to the next janitor.
	kill -KILL "$(slurmd_pid)"
	slurmd_stop
	slurmd_start
	await_record "$job"
	equal "$(left "$job" .action)" killed
	within 10 not alice_runs by-at
	within 10 not alice_runs by-systemd
	for name in other-job salloc login; do
		alice_runs $name
	done
	job_is "$other" RUNNING
}

@test "a job that comes and goes while the janitor is out of action is searched for" {
	cluster 2x:EscapeAction=kill
	cluster_spoil
	start_services
	within 10 has_janitor
	janitor=$(basename "$(janitors)")
	kill -STOP "$janitor"
	job=$(submit "$ESCAPE")
	within 30 job_is_over "$job"
	kill -KILL "$janitor"
	await_record "$job"
	within 10 not alice_runs by-at
}

# bats test_tags=long
@test "a rootless container that outlives its job is on record, and is ended on request" {
	cluster 2x:EscapeAction=kill
	start_services
	echo alice:100000:65536 | tee /etc/subuid >/etc/subgid
	chmod 666 /dev/fuse
	install -d -o alice root home
	mkdir root/usr && cp -a /bin /lib /lib64 root/
	job=$(USER=alice LOGNAME=alice HOME=/work/home submit --mem=500M 'podman --storage-driver=vfs run -d --network=none -u 5 -v /usr:/usr:ro \
		--rootfs /work/root /usr/local/bin/hog -n contained -a 600000 1')
	within 120 job_is_over "$job"
	await_record "$job"
	matches "$(left "$job" '.escaped[].command')" contained
	within 10 not pgrep -x contained
}

# bats test_tags=long
@test "EscapeAction=none looks for no process, and with Enforce=no none is killed" {
	start_services
	cluster 2x:EscapeAction=kill 2x:Enforce=no
	job=$(submit "$ESCAPE")
	await_record "$job"
	equal "$(left "$job" .action)" would_kill
	pkill -x 'by-at|by-systemd'
	cluster 2x:EscapeAction=none
	job=$(submit "$ESCAPE; head -c 5M /dev/zero >/dev/shm/fill")
	await_record "$job"
	equal "$(left "$job" .processes)" null
}
