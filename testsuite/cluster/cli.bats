#!/usr/bin/env bats
# The cgroup2x command, under real Slurm.

load common

@test "check passes a switched node, and only warns before the switch" {
	cluster
	within 10 has_janitor
	matches "$(cgroup2x check)" '^node1 runs cgroup2x'
	run -1 cgroup2x check --strict
	matches "$output" 'UnkillableStepTimeout=50 or more'
	sed s/cgroup2x/cgroup/ "$SLURM_CONF" >stock.conf
	run -0 cgroup2x check --config stock.conf
	matches "$output" '^node1 can run cgroup2x, but is not switched.*Set ProctrackType=proctrack/cgroup2x'
	! since 23.11 || matches "$output" 'on all nodes, and run scontrol reconfigure'
}

@test "check knows what the running slurmd has loaded, and whether logind removes shared memory" {
	cluster pair=stock
	cluster_spoil
	configure
	matches "$(cgroup2x check)" 'warning +running +slurmd has other plugins loaded'
	cluster_spoil
	cluster
	within 10 has_janitor
	matches "$(cgroup2x check -v)" 'ok +running'
	systemctl start systemd-logind
	matches "$(cgroup2x check)" 'warning +remove_ipc'
	mkdir -p /run/systemd/logind.conf.d
	printf '[Login]\nRemoveIPC=no\n' >/run/systemd/logind.conf.d/site.conf
	matches "$(cgroup2x check -v)" 'ok +remove_ipc'
}

@test "check and metrics find slurmd however it was started" {
	cluster 2x:OomStormRounds=7
	for start in slurmd_start 'slurmd_start -D' slurmd_start_daemonized; do
		slurmd_stop
		: >"$SLURMD_LOG"
		$start
		within 10 has_janitor
		matches "$(cgroup2x check -v)" 'ok +running'
		equal "$(cgroup2x metrics | grep -c '^cgroup2x_active.* 1$')" 3
		matches "$(log)" 'cgroup2x: version [0-9.]+ is loaded, with OomStormRounds=7'
	done
	cluster_spoil
}

@test "check fails a TaskPlugin list that Slurm drops, and its fix works" {
	cluster TaskPlugin=task/cgroup2x,task/none
	if ! since 23.11; then
		cgroup2x check
		return
	fi
	srun --mem=50M hog 120
	run -1 cgroup2x check
	matches "$output" 'drop the whole list.*Set TaskPlugin=task/cgroup2x in'
	cluster TaskPlugin=task/cgroup2x
	cgroup2x check
	run ! srun --mem=50M hog 120
}

@test "check warns of pam_systemd beside pam_slurm_adopt, through each kind of include" {
	local adopt='-account required /lib/pam_slurm_adopt.so' systemd='-session optional pam_systemd.so'
	# pam_check RULE...: sshd's.
	pam_check() {
		printf '%s\n' "$@" >/etc/pam.d/sshd
		cgroup2x check --json | jq -r '.checks[] | select(.check == "pam_systemd") | .result + " " + .message + " " + .fix'
	}
	cluster
	printf '%s\n' 'session [default=1] pam_permit.so' 'session requisite pam_deny.so' "$systemd" >/etc/pam.d/site
	for rule in '@include site' 'session include site' $'session\tsubstack /etc/pam.d/site'; do
		matches "$(pam_check "$adopt" "$rule")" '^warning .* in /etc/pam.d/site$'
	done
	for rule in "#$systemd" 'auth include site' 'session optional pam_systemd_home.so'; do
		matches "$(pam_check "$adopt" "$rule")" '^ok '
	done
	matches "$(pam_check "$adopt" 'session [default=1 success=ignore] pam_listfile.so' "$systemd")" '^note .*some logins'
	matches "$(pam_check '@include gone')" '^note .*/etc/pam.d/gone: No such file'
	matches "$(pam_check '@include sshd')" '^note .*too deeply'
	run -0 pam_check "$systemd"
	[[ -z $output ]]
}

@test "the command loads no library that another user can change" {
	local dir=/opt/site/lib real=$LAB_PLUGINDIR/libslurmfull.so
	# is_loaded_by ARGUMENT...
	is_loaded_by() {
		LD_DEBUG=files cgroup2x "$@" --config site.conf 2>&1 | grep 'calling init: .*libslurmfull' >/dev/null
	}
	is_refused() {
		not is_loaded_by check && not is_loaded_by metrics && not is_loaded_by report &&
			matches "$(cgroup2x check --config site.conf)" "warning +slurm_release .*change it: $1"
	}
	cluster
	mkdir -p $dir
	cp "$real" $dir
	{ cat "$SLURM_CONF" && echo "PluginDir=$dir:$LAB_PLUGINDIR"; } >site.conf
	is_loaded_by check
	for path in $dir/libslurmfull.so $dir /opt/site; do
		chown alice "$path"
		is_refused "$path belongs to uid $(id -u alice)"
		chown root "$path"
		chmod g+w "$path"
		is_refused "$path has mode"
		chmod g-w "$path"
	done
	ln -sf "$real" $dir
	is_loaded_by check
	chmod 1777 $dir
	is_refused "$dir has mode 1777"
	rm -r /opt/site
}

@test "why, report and metrics tell of an OOM kill" {
	cluster
	run ! srun --mem=50M hog 200
	within 15 has_event '.event == "oom_kill"'
	run -0 cgroup2x why "$(last_job)"
	matches "$output" '1 process was killed for lack of memory'
	run -2 as_alice cgroup2x why "$(last_job)"
	matches "$output" 'in its error output.*sacct'
	cgroup2x report --json --since 1h | jq -e 'any(.by_user.rows[]; .name == "alice" and .oom_kills == 1)'
	cgroup2x metrics -o node.prom
	grep '^cgroup2x_oom_kills_total [1-9]' node.prom
	if command -v promtool; then
		promtool check metrics <node.prom
		promtool check rules /lab/etc/cgroup2x-alerts.yml
	fi
}

shows_stuck() {
	[[ $(cgroup2x status) == *"$1.batch is stuck"*'frozen file system'* ]]
}

@test "status shows a running step, and then what it is stuck on" {
	cluster
	freeze
	job=$(submit --mem=100M 'touch /scratch/file')
	within 10 is_stuck
	run -0 cgroup2x status
	matches "$output" "$job\.batch +alice +running .* 100\.0 MiB"
	scancel "$job"
	within 15 shows_stuck "$job"
	run -1 cgroup2x status
	matches "$output" '^Step .* is stuck.*Next: .*fsfreeze -u'
}

# bats test_tags=long
@test "status gives the command that frees a process from FUSE" {
	cluster UnkillableStepTimeout=60
	hang_fuse
	submit --no-requeue 'spawn -f /hung/x 1'
	within 20 stuck_for 2000
	eval "$(cgroup2x status | grep -E '^    echo 1 >/sys/fs/fuse/connections/[0-9]+/abort$')"
	within 15 all_is_clean
}

# bats test_tags=core,v1
@test "a stuck job's owner is told the cause, and drains says whether the node is still out" {
	cluster
	freeze
	job=$(submit --no-requeue 'spawn -f /scratch/x 1')
	within 30 reason_is_ours
	matches "$(out "$job")" "cgroup2x: step $job.batch has 1 stuck process: pid .*frozen file system\. SIGKILL has had no effect for 5 s"
	equal "$(count "$(out "$job")" cgroup2x:)" 1
	within 5 has_event '.event == "drain"'
	run -1 cgroup2x drains
	matches "$output" 'Still out, and no exit .*: node1'
	thaw
	within 20 all_is_clean
	within 10 has_event '.event == "slow_exit"'
	run -1 cgroup2x drains
	matches "$output" 'Still out, though the stuck processes have gone: node1'
	within 30 janitor_is_idle
	eval "$(grep '^    scontrol ' <<<"$output")"
	run -0 cgroup2x drains
	matches "$output" 'Back in service: node1'
}

# bats test_tags=long
@test "srun shows what a stuck process waits for" {
	cluster
	freeze
	srun sh -c 'touch /scratch/x & sleep 1' >srun.out 2>&1 3>&- &
	within 25 reason_is_ours
	matches "$(<srun.out)" 'cgroup2x: step [0-9]+.0 has 1 stuck process: pid [0-9]+ \(touch\).*frozen file system'
}

# bats test_tags=long
@test "check says when MaxRSS includes cached files" {
	cluster JobAcctGatherType=jobacct_gather/cgroup
	matches "$(cgroup2x check)" 'note +max_rss'
}
