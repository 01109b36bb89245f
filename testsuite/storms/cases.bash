# shellcheck shell=bash disable=SC2016,SC2034 # scripts in quotes are for the job's shell
# Jobs with many OOM kills, for the tests and the benchmark. Each is a batch script
# for a limit of 100 MB, and runs in a folder of its own.

STORMS=/lab/testsuite/storms
WORK="python3 $STORMS/honest.py"

# Endless retry loops, which must be slowed.
declare -gA LOOPS=(
	[dash]='until hog 300; do :; done'
	[bash]='bash -c "until hog 300; do :; done"'
	[timeout]='until timeout 60 hog 300; do :; done'
	[wrapper]='until sh -c "hog 300; code=\$?; date; exit \$code"; do :; done'
	[sleep]='until hog 300; do sleep 1; done'
	[tee]='bash -o pipefail -c "until hog 300 2>&1 | tee -a log; do :; done"'
	[forks]='hog -f 300'
	[populate]='until hog -p 300; do :; done'
	[huge-pages]='until hog -H 300; do :; done'
	[slow-start]='until hog -s 1600 300; do :; done'
	[subprocess]='python3 -c "import subprocess
while subprocess.run([\"hog\", \"300\"]).returncode: pass"'
	[perl]='perl -e "1 while system qw(hog 300)"'
	[stress-ng]='stress-ng -m 1 --vm-bytes 300M'
	[stress-ng-3]='stress-ng -m 3 --vm-bytes 900M'
	[srun]='until srun hog 300; do :; done'
	[srun-kill-step]='until CGROUP2X_OOM_POLICY=kill-step srun hog 300; do :; done'
	[srun-small]='until srun --mem=40M hog 300; do :; done'
)

# Honest work among kills, which must never be held. A good task prints "result",
# and the number before the script is how many there are to be.
declare -gA HONEST=(
	[background]='1 (while sleep 2; do hog 1000 & done) & hog -a 30000 40 && echo result; kill $!'
	[processes]="45 $WORK processes"
	[join-timeout]="45 $WORK join-timeout"
	[pool-timeout]="22 $WORK pool-timeout"
	[pool-replaces]="25 $WORK pool-replaces"
	[stdin]='6 for case in $(seq 24); do
		echo $((case % 4 ? 300 : 1)) | timeout 10 sh -c "hog \$(cat)" && echo result; done'
	[folders]='6 for case in $(seq 24); do mkdir $case; echo $((case % 4 ? 300 : 1)) >$case/mb
		(cd $case && exec timeout 10 sh -c "hog \$(cat mb)") && echo result; done'
	[interruptible]="20 $WORK interruptible"
	[lock]="16 $WORK lock"
	[ranks]="30 srun -n2 -O $WORK ranks"
	[probe]='12 (while :; do hog -n other 300 & sleep 0.4; done) &
		echo "sleep 0.2; echo result; echo >>tries; test \$(wc -l <tries) = 12" >probe
		until sh probe; do :; done; kill $!'
	[srun-probe]='8 (while :; do srun --overlap --mem=40M hog 300 & sleep 1.5; done) &
		echo "sleep 1; echo result; echo >>tries; test \$(wc -l <tries) = 8" >probe
		until srun --overlap --mem=10M sh probe; do :; done; kill $!'
	[summary]='14 for f in $(seq 14); do hog -u 300 $((f % 5 + 1)) && echo result; hog 300; done'
	[piped-summary]='14 for f in $(seq 14); do hog -a 60 1 | hog -u 300 1 && echo result; hog 300; done'
	[instant-forks]="20 $WORK instant-forks"
	[largest-first]='4 for mb in $(seq 312 -1 301) 4 3 2 1; do echo $mb >in.$mb
		sh -c "read mb; hog \$mb" <in.$mb && echo result; done'
	[fallback]='14 for try in $(seq 14); do sh -c "hog 300 || hog -u 300 1" && echo result; done'
	[reaper]="14 $WORK reaper"
	[strace]='14 strace -f -o /dev/null sh -c "for try in \$(seq 14); do hog 300 || echo result; done"'
	[thread-timeout]="14 $WORK thread-timeout"
)

# start_case SCRIPT: print the job's id.
start_case() {
	submit -c2 --mem=100M "mkdir /work/job\$SLURM_JOB_ID; cd /work/job\$SLURM_JOB_ID
		$1"
}

results_of() {
	grep -cx result "/work/$1.out" || true
}

# The kills that are on record for a job.
kills_of() {
	jq -s "map(select(.job == $1 and .event == \"oom_kill\").kills) | add // 0" "$EVENTS"
}
