# shellcheck shell=bash
# A one-node Slurm cluster inside the guest, for the tests and the scripts.

[[ -e /lab/environment ]] || {
	echo "This starts daemons and memory hogs: it runs only in the lab's guest." >&2
	exit 1
}

export SLURMD_LOG=/var/log/slurm/slurmd.log
export SLURMCTLD_LOG=/var/log/slurm/slurmctld.log
export EVENTS=/var/log/slurm/cgroup2x-events.jsonl
export SLURMD_PIDFILE=/run/slurmd.pid
export SPOOL=/var/spool/slurmd
export CGROUP=/sys/fs/cgroup
if [[ -e $CGROUP/cgroup.controllers ]]; then HIERARCHY=v2; else HIERARCHY=v1; fi
export HIERARCHY
[[ ${RELEASE:-} ]] || RELEASE=$(slurmd -V | grep -o '[0-9][0-9]\.[0-9][0-9]')
export RELEASE

# bats traces every command, which is slow under emulation. Functions that
# call others many times turn that off for them, with "local -; set +T".

# since RELEASE: whether this Slurm is that release or a later one.
since() {
	((10#${RELEASE/./} >= 10#${1/./}))
}

now_ms() {
	local up
	read -r up _ </proc/uptime
	echo $((10#${up/./}0))
}

# within SECONDS COMMAND...: wait until the command succeeds.
within() {
	local - limit=$1 until=$((SECONDS + $1))
	set +T
	shift
	until "$@"; do
		if ((SECONDS > until)); then
			echo "not within $limit s: $*" >&2
			return 1
		fi
		sleep 0.2
	done
}

not() {
	! "$@"
}

is_gone() {
	[[ ! -d /proc/$1 ]]
}

as_alice() {
	setpriv --reuid=1000 --regid=1000 --clear-groups "$@"
}

as_bob() {
	setpriv --reuid=1001 --regid=1001 --clear-groups "$@"
}

# shellcheck source=testsuite/lab/guest/units.bash
. /lab/testsuite/lab/guest/units.bash

slurmd_answers() {
	scontrol show slurmd >/dev/null 2>&1
}

# slurmd_start [ARGUMENT...]: by default as Slurm's own unit does it. SLURMD_UNIT
# has more arguments for systemd-run.
slurmd_start() {
	local unit
	read -ra unit <<<"${SLURMD_UNIT:-}"
	if (($# == 0)) && since 23.11 && [[ -z $LAB_CONTAINER ]]; then
		unit+=(-p Type=notify)
		set -- --systemd
	fi
	(($#)) || set -- -D -s
	start_unit slurmd -p LimitNOFILE=131072 -p LimitMEMLOCK=infinity -p LimitSTACK=infinity \
		"${unit[@]}" "$LAB_PREFIX/sbin/slurmd" "$@"
	within 30 slurmd_answers
}

# systemd must not follow a daemonized slurmd. On a reconfigure the old process
# exits before the new one has written the pid file. If systemd looks just then,
# it drops the unit and deletes the file, and nothing finds that slurmd again.
slurmd_start_daemonized() {
	SLURMD_UNIT='-p Type=forking -p GuessMainPID=no' slurmd_start -v
}

slurmd_stop() {
	local pid
	stop_unit slurmd
	# A daemonized one outlives its unit.
	pid=$(slurmd_pid 2>/dev/null) || return 0
	kill "$pid" && within 30 is_gone "$pid"
}

# With --systemd it writes no pid file.
slurmd_pid() {
	pgrep -F "$SLURMD_PIDFILE" -x slurmd 2>/dev/null ||
		{ unit_runs slurmd && unit_pid slurmd; }
}

controller_answers() {
	[[ $(scontrol ping) == *UP* ]]
}

controller_start() {
	start_unit slurmctld "$LAB_PREFIX/sbin/slurmctld" -D -i
	within 30 controller_answers
}

controller_stop() {
	stop_unit slurmctld
}

node_state() {
	sinfo -h -n "${NODE:-node1}" -o %T
}

node_reason() {
	sinfo -h -n "${NODE:-node1}" -o %E
}

node_is_up() {
	[[ $(node_state) =~ ^(idle|mixed|allocated)$ ]]
}

node_is_drained() {
	[[ $(node_state) == drain* ]]
}

# From the controller's log, since AutoResume could hide one.
count_drains() {
	grep -c 'node node1 state set to DRAIN' "$SLURMCTLD_LOG"
}

# A node stays "completing" for a moment after its last job has left the queue.
node_was_spared() {
	not node_is_drained && within 10 node_is_up
}

# render NAME KEY=VALUE...: set NAME to those lines. The last value of a key
# wins, and an empty one leaves the key out.
render() {
	local -n into=$1
	local -A values=()
	local keys=() pair key
	for pair in "${@:2}"; do
		key=${pair%%=*}
		[[ ${values[$key]+set} ]] || keys+=("$key")
		values[$key]=${pair#*=}
	done
	into=''
	for key in "${keys[@]}"; do
		[[ -z ${values[$key]} ]] || into+="$key=${values[$key]}"$'\n'
	done
}

# replace FILE CONTENT: succeeds if that changed the file.
replace() {
	local before=''
	[[ ! -e $1 ]] || IFS= read -rd '' before <"$1" || true
	[[ $before != "$2" || ! -e $1 ]] && printf %s "$2" >"$1"
}

# The defaults differ from a fresh install's where tests need it: short timeouts
# and a prompt scheduler, room for many small jobs, a node that returns after a
# restart of slurmd, and ended jobs that can still be asked about. A change of
# plugins restarts only slurmd, so the daemons do not compare their files.
#
# configure [SETTING...]: write the files, and set STALE to the daemons that
# have to start again. A setting is KEY=VALUE for slurm.conf, cgroup:KEY=VALUE
# for cgroup.conf, 2x:KEY=VALUE for cgroup2x.conf, or one of pair=, proctrack=
# and task= with "stock" or "cgroup2x".
configure() {
	local proctrack=$LAB_PAIR task=$LAB_PAIR nodes=node1 setting text plugins
	((LAB_NODES == 1)) || nodes='node[1-2]'
	local ours=() cgroup=(ConstrainCores=yes ConstrainRAMSpace=yes
		ConstrainSwapSpace=yes ConstrainDevices=yes)
	[[ -z $LAB_CONTAINER || $HIERARCHY == v1 ]] || cgroup+=(IgnoreSystemd=yes)
	[[ -z $LAB_CONTAINER ]] || ! since 23.02 || cgroup+=(EnableControllers=yes)
	local slurm=(ClusterName=lab SlurmctldHost=node1 SlurmUser=slurm
		StateSaveLocation=/var/spool/slurmctld "SlurmdSpoolDir=$SPOOL"
		"SlurmdPidFile=$SLURMD_PIDFILE" SlurmctldPidFile=/run/slurmctld.pid
		"SlurmdLogFile=$SLURMD_LOG" "SlurmctldLogFile=$SLURMCTLD_LOG"
		DebugFlags=NO_CONF_HASH SelectType=select/cons_tres
		SelectTypeParameters=CR_Core_Memory DefMemPerNode=100
		'SchedulerParameters=batch_sched_delay=0,sched_interval=1,requeue_delay=1'
		ReturnToService=2 KillWait=2
		UnkillableStepTimeout=6 MinJobAge=3600 GresTypes=nic
		"NodeName=$nodes CPUs=2 RealMemory=2200 Gres=nic:2"
		'PartitionName=lab Nodes=ALL Default=YES OverSubscribe=FORCE:32')
	for setting; do
		case $setting in
		pair=*) proctrack=${setting#*=} task=${setting#*=} ;;
		proctrack=*) proctrack=${setting#*=} ;;
		task=*) task=${setting#*=} ;;
		cgroup:*) cgroup+=("${setting#*:}") ;;
		2x:*) ours+=("${setting#*:}") ;;
		*) slurm+=("$setting") ;;
		esac
	done
	STALE=''
	if [[ ! -e /dev/widget0 ]]; then
		mkdir -p "$SPOOL" /etc/slurm
		install -d -o slurm /var/spool/slurmctld /var/log/slurm
		mknod -m 666 /dev/widget0 c 1 8
		mknod -m 666 /dev/widget1 c 1 7
		echo 'Name=nic File=/dev/widget[0-1]' >/etc/slurm/gres.conf
	fi
	render text "${slurm[@]}"
	! replace /run/lab-controller "$text" || STALE=controller
	render plugins "ProctrackType=proctrack/${proctrack/stock/cgroup}" \
		"TaskPlugin=task/${task/stock/cgroup},task/affinity"
	! replace /etc/slurm/slurm.conf "$plugins$text" || STALE+=' slurmd'
	render text "${cgroup[@]}"
	! replace /etc/slurm/cgroup.conf "$text" || STALE+=' slurmd'
	render text "${ours[@]}"
	printf %s "$text" >/etc/slurm/cgroup2x.conf
	# Each step reads the other settings for itself.
	[[ $text =~ (AutoResume|TraceKills|EventLog|EventProgram|EscapeAction) ]] || text=''
	! replace /run/lab-slurmd "$text" || STALE+=' slurmd'
}

# cluster [SETTING...]: have the cluster up, with just these settings.
cluster() {
	local -
	set +T
	configure "$@"
	[[ $STALE ]] || return 0
	slurmd_stop
	if [[ $STALE == controller* ]]; then
		controller_stop
		controller_start
	fi
	slurmd_start
	within 30 node_is_up
}

# Have the next "cluster" start slurmd anew.
cluster_spoil() {
	rm -f /run/lab-slurmd
}

# submit [SBATCH_ARGUMENT...] SCRIPT: print the id of a batch job of alice's,
# whose output goes to /work/ID.out.
submit() {
	as_alice sbatch --parsable -o /work/%j.out "${@:1:$#-1}" --wrap "${*: -1}"
}

job_state() {
	squeue -h -t all -j "$1" -o %T
}

job_is() {
	[[ $(job_state "$1") == "$2" ]]
}

job_is_over() {
	[[ $(job_state "$1") =~ ^(COMPLETED|FAILED|CANCELLED|TIMEOUT|OUT_OF_MEMORY|NODE_FAIL)$ ]]
}

queue_is_empty() {
	[[ -z $(squeue -h -u alice,root) ]]
}

# Every job's directory, in every tree.
job_cgroups() {
	if [[ $HIERARCHY == v2 ]]; then
		find $CGROUP/system.slice/*slurmstepd.scope -mindepth 1 -maxdepth 1 \
			-type d ! -name system ! -name slurmd 2>/dev/null || true
	else
		find $CGROUP/*/slurm* -maxdepth 2 -name 'job_*' 2>/dev/null || true
	fi
}

# cgroup_of PID [CONTROLLER]: its directory; on v1, in the memory tree.
cgroup_of() {
	if [[ $HIERARCHY == v2 ]]; then
		echo "$CGROUP$(sed -n 's/^0:://p' "/proc/$1/cgroup")"
	else
		echo "$CGROUP/${2:-memory}$(sed -n "s,^[0-9]*:${2:-memory}:${LAB_CONTAINER:+/docker/box},,p" "/proc/$1/cgroup")"
	fi
}

no_job_cgroups() {
	[[ -z $(job_cgroups) ]]
}

# On v2, with whatever is in them.
remove_job_cgroups() {
	local dir
	for dir in $(job_cgroups); do
		echo 1 >"$dir/cgroup.kill"
		within 10 find "$dir" -depth -type d -delete 2>/dev/null
	done
}

# stepd_of JOB.STEP: the oldest, since a task has that name until its exec.
stepd_of() {
	pgrep -o -f "^slurmstepd: \[$1[] ]"
}

alice_has_no_processes() {
	! pgrep -u alice -r D,R,S,T,t >/dev/null
}

# controller_calls [REGEX]: how many a janitor could have made, or of that kind.
controller_calls() {
	sdiag | awk "/REQUEST_(${1:-JOB_INFO_SINGLE|NODE_INFO_SINGLE|UPDATE_NODE}) .*count/"' {
		sub(/.*count:/, ""); n += $1 } END { print n + 0 }'
}

# switches STATUS_FILE...: how often those threads have left the CPU.
switches() {
	awk '/ctxt_switches/ { n += $2 } END { print n }' "$@"
}

# The /proc directories of slurmd's janitors.
janitors() {
	pgrep -P "$(slurmd_pid)" -x cg2x-janitor | sed 's,^,/proc/,'
}

has_janitor() {
	[[ $(janitors) =~ ^/proc/[0-9]+$ ]]
}

# The kernel's count of OOM kills since boot.
oom_kills() {
	sed -n 's/^oom_kill //p' /proc/vmstat
}

# While /scratch is frozen, a process that writes there cannot be killed.
freeze() {
	fsfreeze -f /scratch
}

thaw() {
	fsfreeze -u /scratch 2>/dev/null || true
}
