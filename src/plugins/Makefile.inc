plugin_LTLIBRARIES = proctrack_cgroup2x.la task_cgroup2x.la

# nodelete: a thread that is stuck in the kernel may outlive dlclose().
plugin_ldflags = -module -avoid-version -shared -Wl,-z,nodelete \
	-export-symbols-regex \
	'^(init|fini|plugin_(name|type|version)|(proctrack|task)_p_.*)$$'
plugin_libadd = libslurmd.la libjanitor.la libdaemon.la libcommon.la

proctrack_cgroup2x_la_CPPFLAGS = $(slurm_cppflags)
proctrack_cgroup2x_la_LDFLAGS = $(plugin_ldflags)
proctrack_cgroup2x_la_LIBADD = libwait.la $(plugin_libadd)
proctrack_cgroup2x_la_SOURCES = \
	src/plugins/proctrack/cgroup2x/children.c \
	src/plugins/proctrack/cgroup2x/children.h \
	src/plugins/proctrack/cgroup2x/container.c \
	src/plugins/proctrack/cgroup2x/container.h \
	src/plugins/proctrack/cgroup2x/entry.c \
	src/plugins/proctrack/cgroup2x/entry.h

task_cgroup2x_la_CPPFLAGS = $(slurm_cppflags)
task_cgroup2x_la_LDFLAGS = $(plugin_ldflags)
task_cgroup2x_la_LIBADD = libmonitor.la $(plugin_libadd)
task_cgroup2x_la_SOURCES = \
	src/plugins/task/cgroup2x/confine/confine.c \
	src/plugins/task/cgroup2x/confine/confine.h \
	src/plugins/task/cgroup2x/confine/cpuset.c \
	src/plugins/task/cgroup2x/confine/devices.c \
	src/plugins/task/cgroup2x/confine/limits.h \
	src/plugins/task/cgroup2x/confine/memory.c \
	src/plugins/task/cgroup2x/entry.c \
	src/plugins/task/cgroup2x/entry.h \
	src/plugins/task/cgroup2x/step_calls.c \
	src/plugins/task/cgroup2x/step_calls.h \
	src/plugins/task/cgroup2x/step_hooks.c \
	src/plugins/task/cgroup2x/step_hooks.h \
	src/plugins/task/cgroup2x/task_epilog.c \
	src/plugins/task/cgroup2x/task_epilog.h

# The parts of each plugin that need no Slurm header.
noinst_LTLIBRARIES += libwait.la libmonitor.la
libwait_la_SOURCES = \
	src/plugins/proctrack/cgroup2x/wait.c \
	src/plugins/proctrack/cgroup2x/wait.h

libmonitor_la_SOURCES = \
	src/plugins/task/cgroup2x/storm/holder.c \
	src/plugins/task/cgroup2x/storm/holder.h \
	src/plugins/task/cgroup2x/storm/limiter.c \
	src/plugins/task/cgroup2x/storm/limiter.h \
	src/plugins/task/cgroup2x/storm/members.c \
	src/plugins/task/cgroup2x/storm/members.h \
	src/plugins/task/cgroup2x/storm/report.c \
	src/plugins/task/cgroup2x/storm/report.h \
	src/plugins/task/cgroup2x/storm/retries.c \
	src/plugins/task/cgroup2x/storm/retries.h \
	src/plugins/task/cgroup2x/storm/round.c \
	src/plugins/task/cgroup2x/storm/round.h \
	src/plugins/task/cgroup2x/job_comment.c \
	src/plugins/task/cgroup2x/job_comment.h \
	src/plugins/task/cgroup2x/monitor/early_warning.c \
	src/plugins/task/cgroup2x/monitor/early_warning.h \
	src/plugins/task/cgroup2x/monitor/forks.c \
	src/plugins/task/cgroup2x/monitor/forks.h \
	src/plugins/task/cgroup2x/monitor/monitor.c \
	src/plugins/task/cgroup2x/monitor/monitor.h \
	src/plugins/task/cgroup2x/monitor/oom.c \
	src/plugins/task/cgroup2x/monitor/oom.h \
	src/plugins/task/cgroup2x/monitor/oom_report.c \
	src/plugins/task/cgroup2x/monitor/oom_report.h \
	src/plugins/task/cgroup2x/monitor/thrash_detector.c \
	src/plugins/task/cgroup2x/monitor/thrash_detector.h \
	src/plugins/task/cgroup2x/monitor/victims.c \
	src/plugins/task/cgroup2x/monitor/victims.h \
	src/plugins/task/cgroup2x/sigkill_report.c \
	src/plugins/task/cgroup2x/sigkill_report.h \
	src/plugins/task/cgroup2x/step.c \
	src/plugins/task/cgroup2x/step.h

# Slurm has no use for libtool's own files.
install-data-hook:
	cd '$(DESTDIR)$(plugindir)' && rm -f $(plugin_LTLIBRARIES)

uninstall-local:
	rm -f '$(DESTDIR)$(plugindir)/proctrack_cgroup2x.so' \
		'$(DESTDIR)$(plugindir)/task_cgroup2x.so'
