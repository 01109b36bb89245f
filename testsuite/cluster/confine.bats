#!/usr/bin/env bats
# The same job under both pairs must be confined in the same way. Limits are
# read back through libcgroup, which shares no code with either.

load common

PROBE=/lab/testsuite/cluster/probe

read_limits() {
	local job=$1 files=() groups=() controller
	if [[ $HIERARCHY == v2 ]]; then
		mapfile -t groups < <(find "$job" -type d | sort | sed "s|^$CGROUP||")
		files=(memory.{max,high,swap.max,oom.group} cpuset.{cpus,mems})
		cgget "${files[@]/#/--variable=}" "${groups[@]}"
		return
	fi
	for controller in memory cpuset; do
		[[ -d $CGROUP/$controller$job ]] || continue
		mapfile -t groups < <(find "$CGROUP/$controller$job" -type d | sort | sed "s|^$CGROUP/$controller||")
		if [[ $controller == memory ]]; then
			files=(memory.{,soft_,memsw.,kmem.}limit_in_bytes memory.swappiness)
		else
			files=(cpuset.{cpus,mems})
		fi
		cgget "${files[@]/#/--variable=}" "${groups[@]}"
	done
}

# snapshot SETTING...: run a batch, a normal, an interactive and an extern
# step, adopt a login, and print all that confines them.
snapshot() {
	local job top memory=${MEMORY:-300M}
	cluster PrologFlags=Contain "$@" >&2
	rm -rf probe
	install -d -m 1777 probe
	job=$(submit -n"${TASKS:-2}" --mem="$memory" --gres=nic:"${TASKS:-2}" \
		"srun -n1 --exact --mem=120M --gres=nic:1 $PROBE normal hold &
		$PROBE batch hold; wait")
	within 20 test -e probe/normal0 -a -e probe/batch0
	srun --jobid="$job" --interactive "$PROBE" interactive
	log_in "$PROBE" adopted >&2
	top=$(cgroup_of "$(pgrep -n -u alice -x hog)" freezer)
	top=${top%/step_*}
	[[ $HIERARCHY == v2 ]] || top=${top#"$CGROUP/freezer"}
	within 15 not stepd_of "$job.interactive" >/dev/null
	{
		grep -r . probe | sort
		read_limits "$top"
		for step in batch 0; do
			echo "oom_score_adj $(<"/proc/$(stepd_of "$job.$step")/oom_score_adj")"
		done
	} | sed "s|/${top##*/}|/JOB|g"
	[[ -z ${SSTAT:-} ]] || sstat -n -P --noconvert -o MaxRSS -j "$job.0" >sstat.out
	pkill -u alice -x hog
	within 15 all_is_clean
}

# same_as_stock SETTING...: leaves the snapshot in $ours.
same_as_stock() {
	snapshot "$@" pair=stock >stock.txt
	snapshot "$@" >ours.txt
	diff stock.txt ours.txt
	ours=$(<ours.txt)
}

# bats test_tags=core,v1
@test "cores, memory, swap and devices are confined as by stock" {
	same_as_stock
	matches "$ours" '(memory.max|memory.limit_in_bytes): 314572800'
	matches "$ours" '(memory.max|memory.limit_in_bytes): 125829120'
	matches "$ours" $'normal0:Cpus_allowed_list:\t[01]\n'
	equal "$(count "$ours" 'normal0:.* allowed')" 1
	equal "$(count "$ours" 'normal0:.* denied')" 1
	equal "$(count "$ours" '(batch0|interactive0|adopted):.* allowed')" 6
	matches "$ours" 'adopted:[^ ]*/JOB/step_extern'
	not logged 'oom.kill event'
}

# bats test_tags=v1,long
@test "each plugin confines the same beside the other's stock counterpart" {
	export TASKS=1
	snapshot pair=stock >stock.txt
	equal "$(count "$(<stock.txt)" 'adopted:.* denied')" 1
	for mixed in proctrack=stock task=stock; do
		snapshot "$mixed" >ours.txt
		diff stock.txt ours.txt
		run -1 srun --mem=40M hog 100
		matches "$output" "$(oom_line 1 '[0-9]+.0')"
	done
}

# bats test_tags=v1,long
@test "allowed percentages, swappiness and kernel memory are applied as by stock" {
	kmem=()
	since 23.11 || kmem=(cgroup:ConstrainKmemSpace=yes cgroup:MaxKmemPercent=80)
	SSTAT=1 same_as_stock JobAcctGatherType=jobacct_gather/cgroup \
		cgroup:AllowedRAMSpace=112.5 cgroup:AllowedSwapSpace=33.3 \
		cgroup:MemorySwappiness=7 "${kmem[@]}"
	matches "$ours" '(memory.max|memory.limit_in_bytes): 353894400'
	between $((10 << 20)) "$(<sstat.out)" $((30 << 20))
}

# bats test_tags=v1,long
@test "floors and ceilings are applied as by stock, also to a whole node" {
	SSTAT=1 MEMORY=0 same_as_stock JobAcctGatherType=jobacct_gather/linux \
		cgroup:MinRAMSpace=150 cgroup:MaxRAMPercent=50 cgroup:MaxSwapPercent=5 \
		cgroup:AllowedSwapSpace=100 cgroup:AllowedRAMSpace=90 cgroup:ConstrainCores=no
	# 22.05 goes by the memory that the node has, and not by RealMemory.
	if since 23.02; then matches "$ours" 'memory.max: 1153433600'; fi
	matches "$ours" '(memory.max|memory.limit_in_bytes): 157286400'
	between $((10 << 20)) "$(<sstat.out)" $((30 << 20))
}

# bats test_tags=long
@test "swap alone is confined as by stock" {
	same_as_stock cgroup:ConstrainRAMSpace=no cgroup:AllowedSwapSpace=50 cgroup:ConstrainDevices=no
	matches "$ours" 'memory.max: 471859200'
	equal "$(count "$ours" denied)" 0
}

# bats test_tags=long
@test "memory that is no consumable resource is left alone, as by stock" {
	same_as_stock SelectTypeParameters=CR_Core cgroup:ConstrainSwapSpace=no
	lacks "$ours" 'memory.max: [0-9]'
}

@test "a running job's memory limit can be lowered" {
	since 26.05 || skip "from Slurm 26.05: it runs by hand with --prefix, as doc/internals/support.md says"
	cluster PrologFlags=Contain
	job=$(submit --mem=300M 'hog -a 600000 10')
	within 10 alice_runs hog
	dir=$(cgroup_of "$(pgrep -u alice -x hog)")
	scontrol update JobId="$job" MinMemoryNode=200
	within 10 grep -qx $((200 << 20)) "${dir%/step_*}/memory.max"
	within 10 grep -qx $((200 << 20)) "${dir%/*}/memory.max"
}
