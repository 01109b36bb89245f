#!/usr/bin/env bats
# What a job chooses never makes root act on another job, or file a record there.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

# Sets victim, a job of bob's that says so if it gets a signal.
bob_runs_a_job() {
	victim=$(as_bob sbatch --parsable -o /work/%j.out \
		--wrap 'trap "echo signalled" TERM USR1; touch /work/up; while :; do sleep 0.2; done')
	within 15 test -e up
}

tidy_up() {
	scancel -u bob
	within 20 no_job_cgroups
}

# bats test_tags=core,v1
@test "a job that claims to be part of another user's job cannot have it signalled" {
	cluster
	bob_runs_a_job
	run as_alice salloc --mem=100M sh -c "SLURM_JOB_ID_HET_GROUP_0=$victim \
		SLURM_JOB_ID_HET_GROUP_1=\$SLURM_JOB_ID CGROUP2X_MEMORY_SIGNAL=B:TERM@20 srun hog -a 3000 50"
	matches "$output" 'signal TERM has not reached a batch shell'
	equal "$(out "$victim")" ''
	job_is "$victim" RUNNING
	equal "$(events '[.event, .job, .het_job] | @csv')" "\"memory_signal\",$((victim + 1)),"
	run -1 cgroup2x why "$victim"
}

@test "ids, an account and a partition from a job's environment file nothing" {
	cluster
	bob_runs_a_job
	claims="SLURM_ARRAY_JOB_ID=$victim SLURM_ARRAY_TASK_ID=3 SLURM_JOB_ACCOUNT=bobs SLURM_JOB_PARTITION=other"
	run as_alice salloc --mem=40M sh -c "$claims srun hog 100"
	job=$(SLURM_JOB_ID_HET_GROUP_0=$victim SLURM_JOB_ID_HET_GROUP_2=$((victim + 2)) submit --mem=40M 'hog 100')
	equal "$job" $((victim + 2))
	within 20 job_is_over "$job"
	equal "$(events '[.event, .job, .array_job, .het_job, .account] | @csv' | xargs)" \
		"oom_kill,$((victim + 1)),,, oom_kill,$job,,,"
	no_event '.partition == "other"'
	run -1 cgroup2x why "$victim"
}
