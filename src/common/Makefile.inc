# What needs no Slurm header, so that unit tests reach it directly.
noinst_LTLIBRARIES += libcommon.la
libcommon_la_LIBADD = $(JSON_C_LIBS)
libcommon_la_SOURCES = \
	src/common/cgroup/backend.h \
	src/common/cgroup/crowd.c \
	src/common/cgroup/crowd.h \
	src/common/cgroup/features.c \
	src/common/cgroup/features.h \
	src/common/cgroup/kill.c \
	src/common/cgroup/kill.h \
	src/common/cgroup/memory.c \
	src/common/cgroup/memory.h \
	src/common/cgroup/notes.c \
	src/common/cgroup/notes.h \
	src/common/cgroup/pids.c \
	src/common/cgroup/pids.h \
	src/common/cgroup/remove.c \
	src/common/cgroup/remove.h \
	src/common/cgroup/room.c \
	src/common/cgroup/room.h \
	src/common/cgroup/scan.c \
	src/common/cgroup/scan.h \
	src/common/cgroup/step.c \
	src/common/cgroup/step.h \
	src/common/cgroup/survivors.c \
	src/common/cgroup/survivors.h \
	src/common/cgroup/tree.c \
	src/common/cgroup/tree.h \
	src/common/cgroup/v1.c \
	src/common/cgroup/v2.c \
	src/common/event.c \
	src/common/event.h \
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
	src/common/policy/limits.c \
	src/common/policy/limits.h \
	src/common/policy/ratelimit.c \
	src/common/policy/ratelimit.h \
	src/common/policy/round.c \
	src/common/policy/round.h \
	src/common/policy/storm.c \
	src/common/policy/storm.h \
	src/common/policy/thrash.c \
	src/common/policy/thrash.h \
	src/common/proc/evidence.c \
	src/common/proc/evidence.h \
	src/common/proc/evidence_json.c \
	src/common/proc/evidence_json.h \
	src/common/proc/kmsg.c \
	src/common/proc/kmsg.h \
	src/common/proc/pidfd.c \
	src/common/proc/pidfd.h \
	src/common/proc/proc.c \
	src/common/proc/proc.h \
	src/common/proc/syscalls.c \
	src/common/proc/syscalls.h \
	src/common/proc/trace.c \
	src/common/proc/trace.h \
	src/common/proc/trace_parse.c \
	src/common/proc/waitpoint.c \
	src/common/proc/waitpoint.h \
	src/common/report.c \
	src/common/report.h \
	src/common/settings.c \
	src/common/settings.h \
	src/common/settings_file.c \
	src/common/settings_file.h \
	src/common/util/base.h \
	src/common/util/clock.c \
	src/common/util/clock.h \
	src/common/util/errand.c \
	src/common/util/errand.h \
	src/common/util/file.c \
	src/common/util/file.h \
	src/common/util/outbox.c \
	src/common/util/outbox.h \
	src/common/util/pidlist.c \
	src/common/util/pidlist.h \
	src/common/util/text.c \
	src/common/util/text.h

# Slurm's parser, which needs no daemon around it.
noinst_LTLIBRARIES += libparser.la
libparser_la_CPPFLAGS = $(slurm_cppflags)
libparser_la_LIBADD = -ldl
libparser_la_SOURCES = \
	src/common/slurm/parser.c \
	src/common/slurm/parser.h

# What only slurmd and slurmstepd can load.
noinst_LTLIBRARIES += libdaemon.la
libdaemon_la_CPPFLAGS = $(slurm_cppflags)
libdaemon_la_SOURCES = \
	src/common/slurm/compat.c \
	src/common/slurm/compat.h \
	src/common/slurm/controller.c \
	src/common/slurm/controller.h \
	src/common/slurm/headers.h \
	src/common/slurm/service.c \
	src/common/slurm/service.h \
	src/common/slurm/site.c \
	src/common/slurm/site.h \
	src/common/slurm/stepd.c \
	src/common/slurm/stepd.h
