# shellcheck shell=bash
# A file server's outage on a large node, for a test and for the benchmark.

has_processes() {
	(($(pgrep -c -u alice -x "$1") == $2))
}

drains_are_more_than() {
	(($(count_drains) > $1))
}

# launch COUNT COMMAND...: in turn, or the emulated slurmd would answer too late.
launch() {
	local started
	for ((started = 1; started <= $1; started++)); do
		submit --no-requeue --mem=20M "exec ${*:2}" >/dev/null
		((started % 5 && started < $1)) || within 60 has_processes "$2" "$started"
	done
}

# large_node SETTING...: room for 300 jobs, which see 5,000 mounts. Those are in
# a namespace of slurmd's, since systemd would make a unit of each.
large_node() {
	cluster_spoil
	SLURMD_UNIT='-p PrivateMounts=yes' cluster SelectTypeParameters=CR_Core \
		'PartitionName=lab Nodes=ALL Default=YES OverSubscribe=FORCE:300' "$@"
	cluster_spoil
	mkdir -p /many
	# shellcheck disable=SC2016 # for the shell in the namespace
	nsenter --mount --target "$(slurmd_pid)" bash -ec '
		mount -t tmpfs many /many
		mount --make-private /many
		mkdir /many/{1..14}
		for i in {1..4}; do mount -t tmpfs many /many/$i; done
		for i in {5..14}; do mount --rbind /many /many/$i; done'
	(($(wc -l <"/proc/$(slurmd_pid)/mountinfo") > 5000))
}

# begin_outage COUNT: that many jobs hang in a FUSE file system.
begin_outage() {
	hangfs /hung 3>&- &
	echo $! >/work/hangfs.pid
	within 5 grep -q hangfs /proc/mounts
	launch "$1" touch '/hung/$$'
}

end_outage() {
	kill "$(</work/hangfs.pid)"
	umount -l /hung
}
