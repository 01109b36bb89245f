#!/usr/bin/env bats
# A message speaks of the options and the ids that its user knows.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

# advice_of [SBATCH_ARGUMENT...] SCRIPT
advice_of() {
	job=$(submit "$@")
	within 30 job_is_over "$job"
	grep -o 'Ask for .*' "/work/$job.out"
}

tidy_up() {
	echo 'Name=nic File=/dev/widget[0-1]' >/etc/slurm/gres.conf
}

# bats test_tags=v1
@test "the advice names the option in use, with a value to try" {
	configure
	echo 'Name=gpu File=/dev/widget[0-1]' >/etc/slurm/gres.conf
	cluster GresTypes=gpu 'NodeName=node1 CPUs=2 RealMemory=2200 Gres=gpu:2'
	equal "$(advice_of --mem=40M 'hog 200')" 'Ask for more, such as --mem=80M.'
	equal "$(advice_of 'hog 200')" "Ask for more, such as --mem=200M."
	equal "$(advice_of -c2 --mem-per-cpu=50M 'srun hog 200')" 'Ask for more, such as --mem-per-cpu=100M.'
	equal "$(advice_of --gres=gpu:2 --mem-per-gpu=30M 'hog 200')" 'Ask for more, such as --mem-per-gpu=60M.'
	equal "$(advice_of --mem=1000M 'srun --mem=80M hog 200')" \
		"Ask for more with srun's own memory option, such as 160M of the job's 1000M."
	run -1 srun --mem-per-cpu=40M hog 200
	# In Slurm 22.05, an srun that makes its own job sets none of the variables.
	if since 23.02; then
		matches "$output" 'Ask for more, such as --mem-per-cpu=80M'
	else
		matches "$output" "twice the job's --mem"
	fi
}

# bats test_tags=v1
@test "a victim's size and rank are given" {
	cluster
	job=$(submit -n2 --mem=60M "srun sh -c '[ \$SLURM_PROCID = 0 ] || exec hog 200'; echo status \$?")
	within 30 job_is_over "$job"
	output=$(out "$job")
	equal "${output##*$'\n'}" 'status 1'
	matches "$output" 'hog \(pid [0-9]+, [56][0-9].[0-9] MiB, task 1\) was killed'
	between 100 "$(grep ^cgroup2x: <<<"$output" | wc -L)" 180
	equal "$(events '[.task, .victim_bytes > 50e6] | @csv')" 1,true
}

# bats test_tags=v1
@test "the line says who held the memory, where the victim did not" {
	cluster
	run -1 srun -n6 -O --mem=150M hog -a 4000 30
	matches "$output" "The step's other processes held 1[0-4][0-9]\.. MiB"
	# One process that filled the limit would score as high as the sleep.
	run -1 srun --mem=40M sh -c 'choom -n 1000 -- sleep 5 & hog -a 3000 10 & sleep 1; hog -a 1000 100'
	matches "$output" "sleep \(pid [^)]*\) was killed [^"$'\n'"]*The step's other processes held (3[0-9]|40)\.. MiB"
	lacks "$output" ' 0 B'
}

@test "a limit below the request is explained, and the whole node is not told to ask for more" {
	cluster cgroup:AllowedRAMSpace=20
	run -1 srun --mem=500M hog 200
	matches "$output" 'limit of 100.0 MiB. The site sets the limit at 20% of the request. Ask for more, such as --mem=1000M'
	cluster cgroup:MaxRAMPercent=3
	run -1 srun --mem=0 hog 200
	matches "$output" 'Ask for more or larger nodes'
}

# bats test_tags=v1
@test "an array task goes by its own id, and a job that it submits does not" {
	cluster PrologFlags=Contain
	echo '#!/bin/sh
		srun hog 200' >child.sh
	job=$(submit --array=2,7%1 --mem=40M -A physics '[ $SLURM_ARRAY_TASK_ID = 2 ] || exit 0
		srun hog 200; sbatch -o /work/child.out --mem=40M /work/child.sh; touch /work/up; sleep 3')
	within 30 test -e up
	matches "$(cgroup2x status "${job}_2")" "${job}_2.batch .*${job}_2.extern "
	lacks "$(cgroup2x status "${job}_7")" batch
	within 40 all_is_clean
	run -0 cgroup2x why "${job}_2"
	matches "$output" "${job}_2.0 +hog .*(job ${job}_2|step ${job}_2.0) reached"
	equal "$(events '[.array_job, .array_task, .partition] | @csv' | xargs)" "$job,2,lab ,,lab"
	equal "$(events 'select(.array_job) | .account')" physics
	lacks "$(<child.out)" "${job}_"
}

@test "status shows page cache apart from the memory in use" {
	cluster
	job=$(submit --mem=60M 'churn write 200 0 /work/file; sync; cat /work/file >/dev/null; touch /work/up; sleep 600')
	within 30 test -e up
	{ read -r _ _ _ _ _ _ _ _ used _ && read -r _ cache _; } < <(cgroup2x status --verbose | grep "^$job.batch")
	between 40 "${cache%.*}" 60
	between 0 "${used%\%}" 25
}
