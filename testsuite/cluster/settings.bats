#!/usr/bin/env bats
# cgroup2x.conf and the job's variables, through Slurm's real parser.

load common

CONF=/etc/slurm/cgroup2x.conf
STORM=(--mem=40M sh -c 'for i in 1 2 3 4; do hog 100; done; echo survived')

# bats test_tags=core
@test "case, spaces, comments, CRLF and a byte-order mark make no difference" {
	cluster
	printf '\xef\xbb\xbf  oomstormrounds = 2 # few\r\n\r\n# Enforce=no\r\n\tOOMSTORMACTION="Kill"' >$CONF
	run -1 srun "${STORM[@]}"
	matches "$output" 'at least 3 within 300 s. It has been ended'
}

@test "a bad file stops slurmd from starting, with file, line and cause" {
	cluster
	cluster_spoil
	slurmd_stop
	while IFS='|' read -r line cause; do
		printf '# a comment\nEnforce=yes\n%s\n' "$line" >$CONF
		start_unit slurmd "$LAB_PREFIX/sbin/slurmd" -D </dev/null
		within 10 not unit_runs slurmd
		matches "$(log)" "$CONF, line 3: $cause"
	done <<-'END'
		OomStormRound=5|unknown key "OomStormRound"
		OomStormAction=pause|OomStormAction cannot be "pause"; it takes backoff, escalate, throttle, kill or warn
		OomStormWindow=5m|OomStormWindow cannot be "5m"; it takes a whole number
	END
}

@test "a file that goes bad under a running slurmd acts as Enforce=no" {
	cluster
	echo 'OomStormRounds=many' >$CONF
	run -1 srun --mem=40M sh -c 'for i in 1 2 3 4 5 6 7 8 9 10 11 12; do hog 100; done; echo survived'
	matches "$output" 'would have been held, but Enforce=no.*survived'
	lacks "$output" 'cgroup2x.conf'
	logged "$CONF, line 1: OomStormRounds cannot be \"many\""
}

@test "a job chooses its storm action, unless UserOverrides=no" {
	cluster 2x:OomStormRounds=2 2x:OomStormAction=kill
	CGROUP2X_OOM_STORM_ACTION=warn run -1 srun "${STORM[@]}"
	matches "$output" 'It is not being slowed.*survived'
	cluster 2x:OomStormRounds=2 2x:OomStormAction=kill 2x:UserOverrides=no
	CGROUP2X_OOM_STORM_ACTION=warn run -1 srun "${STORM[@]}"
	matches "$output" 'It has been ended.*Only the administrator can change this'
	lacks "$output" survived
}

@test "a misspelt job variable gets a warning, and the manual's line in a script works" {
	cluster
	CGROUP2X_OOM_POLCY=kill-step run -0 srun true
	matches "$output" '^cgroup2x: CGROUP2X_OOM_POLCY has no effect. The variables are CGROUP2X_OOM_POLICY, '
	cat >pool.sh <<-END
		#!/bin/sh
		$(grep -m1 '^#SBATCH .*CGROUP2X_OOM_POLICY' /lab/doc/why-was-my-job-killed.md)
		python3 -c 'import multiprocessing; multiprocessing.Pool(1).map(bytearray, [300 << 20])'
	END
	job=$(as_alice sbatch --parsable -o /work/%j.out pool.sh)
	within 30 job_is "$job" OUT_OF_MEMORY
}

@test "a bad job variable gets one warning, as text, and the site's setting" {
	cluster 2x:OomPolicy=kill-step
	CGROUP2X_OOM_POLICY=$'%n\e[2J\nx' run -1 srun -n2 --mem=40M sh -c 'hog 100; sleep 20; echo survived'
	equal "$(count "$output" CGROUP2X_OOM_POLICY)" 1
	matches "$output" 'cannot be "%n\\x1b\[2J\\x0ax"; it takes continue or kill-step. Using the site.s setting, kill-step.'
	lacks "$output" survived
}
