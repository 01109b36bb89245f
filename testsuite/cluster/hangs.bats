#!/usr/bin/env bats
# A drain names what hangs: the mount, and its server or daemon.
# shellcheck disable=SC2016 # scripts in quotes are for the job's shell

load common

NETWORK='looks like a network or parallel file system'

# A hard mount of a tmpfs, over loopback. It stays until the file's last test.
mount_nfs() {
	command -v exportfs >/dev/null || skip 'this guest has no NFS server'
	! grep -q ' /nfs ' /proc/mounts || return 0
	mkdir -p /export /nfs
	mount -t tmpfs -o mode=1777 export /export
	modprobe nfsd
	mountpoint -q /proc/fs/nfsd || mount -t nfsd nfsd /proc/fs/nfsd
	exportfs -o rw,fsid=0,no_root_squash 127.0.0.1:/export
	start_unit mountd rpc.mountd --foreground -N 3
	rpc.nfsd -N 3 --grace-time 10 --lease-time 10 2
	mount -t nfs4 -o hard 127.0.0.1:/ /nfs
	touch /nfs/past-the-grace-time
}

cut_off_nfs() {
	nft 'add table inet cut
		add chain inet cut input { type filter hook input priority 0; }
		add rule inet cut input tcp dport 2049 drop'
}

tidy_up() {
	# The client would otherwise wait for TCP's next try.
	! nft delete table inet cut 2>/dev/null || ss -K dport = 2049 >/dev/null
	[[ ! -e stopped.pid ]] || kill -KILL "$(<stopped.pid)" 2>/dev/null || true
	umount -l /work/secret 2>/dev/null || true
}

teardown_file() {
	grep -q ' /nfs ' /proc/mounts || return 0
	umount -l /nfs
	exportfs -ua
	rpc.nfsd 0
	stop_unit mountd
	umount -l /export
}

status_says() {
	[[ $(cgroup2x status) =~ $1 ]]
}

# Cancel a job or a step, and wait for its record and its drain.
cancel_and_drain() {
	scancel "$1"
	within 30 has_event '.event == "unkillable"'
	within 15 reason_is_ours
}

unkillable() {
	events "select(.event == \"unkillable\") | $1 | tojson"
}

# run_without_server [SBATCH_ARGUMENT...] BEFORE AFTER: a job in two parts, with
# the server cut off between them. Sets job.
run_without_server() {
	mkfifo -m 666 go
	job=$(submit --no-requeue "${@:1:$#-2}" "${*: -2:1}; : 6>/work/up; read -r _ </work/go; ${*: -1}")
	within 20 test -e up
	cut_off_nfs
	echo >go
}

@test "a process that flushes in its exit names the NFS mount and its server" {
	mount_nfs
	cluster
	run_without_server 'exec >/nfs/secret; echo one' 'echo two; exec sleep 600'
	within 10 alice_runs sleep
	cancel_and_drain "$job"
	matches "$(node_reason)" "; $NETWORK; waiting on nfs4 from 127.0.0.1\$"
	lacks "$(node_reason)" /
	logged "uid 1000, exiting, waiting on mount \"/nfs\" \(nfs4\) from 127.0.0.1; $NETWORK"
	lacks "$(log)" 'system call'
	equal "$(unkillable '.stuck[0] | [.cause, .mount, .fs_type, .server, .module, .exiting, .waiting_on]')" \
		'["network_fs","/nfs","nfs4","127.0.0.1","nfs",true,true]'
	equal "$(unkillable .silent_mounts)" '[{"mount":"/nfs","fs_type":"nfs4","server":"127.0.0.1"}]'
	matches "$(cgroup2x status)" 'waiting on mount "/nfs" \(nfs4\) from 127.0.0.1'
}

@test "sync lists the NFS mount that does not answer, and is no block I/O" {
	mount_nfs
	cluster
	run_without_server 'exec >/nfs/dirty; echo one' 'echo two; exec sync'
	within 10 is_stuck
	cancel_and_drain "$job"
	matches "$(node_reason)" "\(sync\).*; $NETWORK; no answer on nfs4 from 127.0.0.1\$"
	logged "step $job.batch: mount \"/nfs\" \(nfs4\) from 127.0.0.1 does not answer"
	lacks "$(log)" 'waiting on|block I/O'
}

# bats test_tags=long
@test "a shell that redirects its output names the NFS mount, once the connection has broken too" {
	mount_nfs
	cluster
	run_without_server 'exec >/nfs/out; echo one' 'echo two; exec >/dev/null'
	within 10 is_stuck
	ss -K dport = 2049
	within 10 grep -q CONNECTING /sys/kernel/sunrpc/xprt-switches/*/xprt-*-tcp/xprt_state
	cancel_and_drain "$job"
	logged "system call (close|dup2), waiting on mount \"/nfs\" \(nfs4\) from 127.0.0.1; $NETWORK"
	logged 'mount "/nfs" .* does not answer'
}

# bats test_tags=long
@test "a job whose output file is on a dead NFS server makes no progress" {
	mount_nfs
	cluster
	run_without_server -o /nfs/out 'echo one' 'echo two; sleep 600'
	within 10 alice_runs sleep
	cancel_and_drain "$job"
	logged 'UnkillableStepTimeout is over; no progress'
	equal "$(unkillable .progress)" false
	reason_has 'waiting on nfs4 from 127.0.0.1'
}

# bats test_tags=long
@test "a fault on a mapped file names the NFS mount" {
	mount_nfs
	cluster
	cat >map.py <<-'END'
		import ctypes, mmap, os
		fd = os.open("/nfs/mapped", os.O_RDWR | os.O_CREAT)
		os.ftruncate(fd, 4096)
		pages = mmap.mmap(fd, 4096)
		pages[0] = 1
		open("/work/up", "w").close()
		open("/work/go").read()
		# Start the write-back that the next store has to wait for.
		ctypes.CDLL(None).sync_file_range(fd, ctypes.c_long(0), ctypes.c_long(0), 2)
		pages[0] = 2
	END
	mkfifo -m 666 go
	job=$(submit --no-requeue 'exec python3 map.py')
	within 20 test -e up
	cut_off_nfs
	echo >go
	within 15 is_stuck
	cancel_and_drain "$job"
	matches "$(unkillable '.stuck[0].stack')" handle_mm_fault
	equal "$(unkillable '.stuck[0] | [.cause, .mount, .server, .syscall]')" '["network_fs","/nfs","127.0.0.1",null]'
}

# bats test_tags=v1
@test "a job's own FUSE daemon is named, and its paths stay out of the reason" {
	cluster
	# Another mount, whose daemon must not be taken for the job's.
	hang_fuse
	chmod 666 /dev/fuse
	job=$(submit --no-requeue 'mkdir source secret
		bindfs --no-allow-other -o subtype=private source secret
		srun sh -c "sleep 600 | tee secret/file"; sleep 600')
	within 20 test -e source/file
	daemon=$(pgrep -x bindfs | tee stopped.pid)
	kill -STOP "$daemon"
	cancel_and_drain "$job.0"
	matches "$(node_reason)" "; looks like a FUSE file system; waiting on fuse from bindfs \(pid $daemon\)\$"
	lacks "$(node_reason)" 'secret|source|private'
	logged "exiting, waiting on mount \"/work/secret\" \(fuse.private\) from bindfs \(pid $daemon\)"
	equal "$(unkillable '.silent_mounts[] | [.mount, .server]')" "[\"/work/secret\",\"bindfs (pid $daemon)\"]"
}

# bats test_tags=long
@test "a stat by descriptor and empty path names its file" {
	cluster
	hang_fuse
	cat >stat.py <<-'END'
		import ctypes, os
		AT_EMPTY_PATH = 0x1000
		fd = os.open("/hung", os.O_PATH)
		ctypes.CDLL(None).fstatat(fd, b"", ctypes.create_string_buffer(512), AT_EMPTY_PATH)
	END
	job=$(submit --no-requeue 'exec python3 stat.py')
	within 20 grep -qvx 0 /sys/fs/fuse/connections/*/waiting
	cancel_and_drain "$job"
	logged 'system call newfstatat on "/hung", waiting on mount "/hung"'
}

# bats test_tags=long
@test "a FUSE mount that only the job's mount namespace has is named" {
	cluster
	mkdir source secret
	unshare --mount bindfs /work/source /work/secret 3>&-
	daemon=$(pgrep -x bindfs | tee stopped.pid)
	not grep -q secret /proc/mounts
	job=$(sbatch --parsable --no-requeue -o /dev/null --wrap "sleep 600 | nsenter -m -t $daemon tee /work/secret/file")
	within 20 test -e source/file
	kill -STOP "$daemon"
	cancel_and_drain "$job"
	equal "$(unkillable '.stuck[0] | [.cause, .mount, .server]')" "[\"fuse\",\"/work/secret\",\"bindfs (pid $daemon)\"]"
}

# bats test_tags=v1,long
@test "a process that a stopped debugger holds is put down to its tracer" {
	cluster
	job=$(submit --no-requeue 'exec sleep 600')
	within 10 alice_runs sleep
	pid=$(pgrep -u alice -x sleep)
	strace -o /dev/null -p "$pid" 3>&- &
	echo $! >stopped.pid
	within 10 grep -q "^TracerPid:.$!" "/proc/$pid/status"
	kill -STOP $!
	cancel_and_drain "$job"
	matches "$(node_reason)" 'state t in ptrace_stop[.a-z0-9]*; looks like a tracer$'
}

@test "a kill for data that a file server does not take is put down to that" {
	cluster UnkillableStepTimeout=60
	mount_nfs
	job=$(submit --mem=50M 'await_go() { until [ -e /work/go ]; do sleep 0.2; done; }
		(touch /work/up; await_go; exec head -c 30M /dev/zero) >/nfs/data &
		await_go; sleep 3; touch /work/written; until [ -e /work/go2 ]; do sleep 0.2; done; hog 100')
	within 20 test -e up
	cut_off_nfs
	touch go
	within 20 test -e written
	read -r _ _ _ _ _ _ _ _ used _ < <(cgroup2x status | grep "^$job.batch")
	between 30 "${used%\%}" 100
	as_alice timeout 20 stat /nfs/absent 3>&- &
	within 15 status_says 'mount "/nfs" \(nfs4\) from 127.0.0.1 does not answer'
	touch go2
	within 60 said "$job" 'MiB of that was data waiting to be written, so a file system may be stalled'
}

# bats test_tags=long
@test "a slurmstepd that is stuck on its output has one record, with the true time" {
	cluster UnkillableStepTimeout=60
	mount_nfs
	job=$(submit 'srun -o /nfs/output%t -l sh -c "touch /work/up; until [ -e /work/go ]; do sleep 0.2; done; echo more; sleep 600"')
	within 20 test -e up
	cut_off_nfs
	touch go
	sleep 1
	scancel "$job"
	within 40 stuck_for 12000
	matches "$(cgroup2x status)" "slurmstepd.*$NETWORK"
	tidy_up
	within 60 all_is_clean
	within 10 has_event '.event == "slow_exit"'
	between 8000 "$(events 'select(.event == "slow_exit") | .duration_ms')" 60000
}
