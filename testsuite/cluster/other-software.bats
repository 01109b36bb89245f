#!/usr/bin/env bats
# Beside Slurm's other ways to limit and to isolate a job.

load common

tidy_up() {
	rm -f /etc/slurm/job_container.conf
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
	matches "$output" 'fill.*hog \(pid [0-9]+\) was killed .* 20.0 MiB in tmpfs'
	[[ ! -e /dev/shm/fill ]]
	stick_leftover
	within 30 reason_is_ours
	logged 'on "/scratch/x", mount "/scratch" \(ext4\)'
	thaw
	within 30 all_is_clean
}
