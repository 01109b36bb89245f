#!/usr/bin/env bats
# Beside Slurm's other ways to limit and to isolate a job.

load common

tidy_up() {
	rm -f /etc/slurm/{job_container.conf,namespace.yaml}
}

# in_namespaces FLAG...
in_namespaces() {
	since 25.11 || skip "namespace/linux came with Slurm 25.11"
	printf '%s\n' defaults: '  auto_base_path: true' '  base_path: /var/spool/containers' '  clone_ns_flags:' \
		"${@/#/    - }" >/etc/slurm/namespace.yaml
	cluster_spoil
	cluster PrologFlags=Contain NamespaceType=namespace/linux KillWait=12 cgroup:ConstrainDevices=no
	run -1 srun --mem=60M sh -c 'readlink /proc/self/ns/pid; exec hog 100'
	lacks "$output" "died of SIGKILL|$(readlink /proc/self/ns/pid | tr -dc 0-9)"
	matches "$output" 'was killed on node1: .* 60.0 MiB'
	job=$(submit 'trap "sleep 8; echo saved; exit" TERM; touch /work/up; sleep 600 & wait')
	within 20 test -e up
	janitor_catches_up
	equal "$(cgroup2x status --json | jq -r '.steps[].state' | sort -u)" running
	scancel "$job"
	within 30 all_is_clean
	said "$job" saved
	no_event '.event == "sweep"'
}

# bats test_tags=long
@test "a job that OverMemoryKill cancels is told so by Slurm alone" {
	cluster JobAcctGatherType=jobacct_gather/linux JobAcctGatherParams=OverMemoryKill \
		JobAcctGatherFrequency=1 cgroup:ConstrainRAMSpace=no cgroup:ConstrainSwapSpace=no
	run ! srun --mem=40M hog -a 600000 100
	matches "$output" 'exceeded memory limit'
	lacks "$output" cgroup2x
	within 20 all_is_clean
	equal "$(events .event)" ''
}

@test "under job_container/tmpfs a kill is explained, and a stuck process is named" {
	printf '%s\n' AutoBasePath=true BasePath=/var/spool/containers >/etc/slurm/job_container.conf
	cluster PrologFlags=Contain JobContainerType=job_container/tmpfs
	run -1 srun --mem=60M sh -c 'head -c 20M /dev/zero >/dev/shm/fill; ls /dev/shm; hog 100'
	matches "$output" 'fill.*hog \(pid [0-9]+, .*\) was killed .* 20.0 MiB of that was shared memory'
	[[ ! -e /dev/shm/fill ]]
	stick_leftover
	within 30 reason_is_ours
	logged 'on "/scratch/x", mount "/scratch" \(ext4\)'
	thaw
	within 30 all_is_clean
}

@test "in a job's own pid namespace nothing is taken for dead, and a victim is one" {
	in_namespaces CLONE_NEWPID
	has_event '.command == "hog"'
}

@test "in a job's own user namespace too, and what is lost there is said once" {
	in_namespaces CLONE_NEWPID CLONE_NEWUSER
	equal "$(count "$(log)" 'slurmstepd lacks extended attributes')" 1
}
