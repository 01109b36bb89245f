# What needs no Slurm header, so that unit tests reach it directly.
noinst_LTLIBRARIES += libcommon.la
libcommon_la_LIBADD = $(JSON_C_LIBS)
libcommon_la_SOURCES = \
	src/common/cgroup/activity.c \
	src/common/cgroup/activity.h \
	src/common/cgroup/backend.c \
	src/common/cgroup/backend.h \
	src/common/cgroup/features.c \
	src/common/cgroup/features.h \
	src/common/cgroup/freezer.c \
	src/common/cgroup/freezer.h \
	src/common/cgroup/headroom.c \
	src/common/cgroup/headroom.h \
	src/common/cgroup/job_lock.c \
	src/common/cgroup/job_lock.h \
	src/common/cgroup/kill.c \
	src/common/cgroup/kill.h \
	src/common/cgroup/memory.c \
	src/common/cgroup/memory.h \
	src/common/cgroup/memory_events.c \
	src/common/cgroup/memory_events.h \
	src/common/cgroup/notes.c \
	src/common/cgroup/notes.h \
	src/common/cgroup/pids.c \
	src/common/cgroup/pids.h \
	src/common/cgroup/remove.c \
	src/common/cgroup/remove.h \
	src/common/cgroup/scan.c \
	src/common/cgroup/scan.h \
	src/common/cgroup/stepcg.c \
	src/common/cgroup/stepcg.h \
	src/common/cgroup/stepd.c \
	src/common/cgroup/stepd.h \
	src/common/cgroup/tree.c \
	src/common/cgroup/tree.h \
	src/common/policy/backoff.c \
	src/common/policy/backoff.h \
	src/common/policy/blame.c \
	src/common/policy/blame.h \
	src/common/policy/cause.c \
	src/common/policy/cause.h \
	src/common/policy/drain.c \
	src/common/policy/drain.h \
	src/common/policy/ending.c \
	src/common/policy/ending.h \
	src/common/policy/job_end.c \
	src/common/policy/job_end.h \
	src/common/policy/limits.c \
	src/common/policy/limits.h \
	src/common/policy/monitor_pace.c \
	src/common/policy/monitor_pace.h \
	src/common/policy/node_reads.c \
	src/common/policy/node_reads.h \
	src/common/policy/round.c \
	src/common/policy/round.h \
	src/common/policy/settings.c \
	src/common/policy/settings.h \
	src/common/policy/storm.c \
	src/common/policy/storm.h \
	src/common/policy/thrash.c \
	src/common/policy/thrash.h \
	src/common/proc/blocked.c \
	src/common/proc/blocked.h \
	src/common/proc/evidence.c \
	src/common/proc/evidence.h \
	src/common/proc/kmsg.c \
	src/common/proc/kmsg.h \
	src/common/proc/pidfd_numbers.h \
	src/common/proc/proc.c \
	src/common/proc/proc.h \
	src/common/proc/syscalls.c \
	src/common/proc/syscalls.h \
	src/common/proc/trace.c \
	src/common/proc/trace.h \
	src/common/proc/trace_parse.c \
	src/common/proc/waitpoint.c \
	src/common/proc/waitpoint.h \
	src/common/slurm/conf_file.c \
	src/common/slurm/conf_file.h \
	src/common/slurm/settings_file.c \
	src/common/slurm/settings_file.h \
	src/common/thresholds.h \
	src/common/util/async_call.c \
	src/common/util/async_call.h \
	src/common/util/base.h \
	src/common/util/child_call.c \
	src/common/util/child_call.h \
	src/common/util/clock.c \
	src/common/util/clock.h \
	src/common/util/event.c \
	src/common/util/event.h \
	src/common/util/file.c \
	src/common/util/file.h \
	src/common/util/log_queue.c \
	src/common/util/log_queue.h \
	src/common/util/pidlist.c \
	src/common/util/pidlist.h \
	src/common/util/reporter.c \
	src/common/util/reporter.h \
	src/common/util/text.c \
	src/common/util/text.h \
	src/common/util/thread.c \
	src/common/util/thread.h

# What only slurmd and slurmstepd can load.
noinst_LTLIBRARIES += libdaemon.la
libdaemon_la_CPPFLAGS = $(slurm_cppflags)
libdaemon_la_SOURCES = \
	src/common/slurm/compat.c \
	src/common/slurm/compat.h \
	src/common/slurm/controller.c \
	src/common/slurm/controller.h \
	src/common/slurm/cred_state.c \
	src/common/slurm/cred_state.h \
	src/common/slurm/headers.h \
	src/common/slurm/site.c \
	src/common/slurm/site.h
