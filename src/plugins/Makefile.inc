plugin_LTLIBRARIES = proctrack_cgroup2x.la task_cgroup2x.la

# nodelete: a thread that is stuck in the kernel may outlive dlclose().
plugin_ldflags = $(AM_LDFLAGS) -module -avoid-version -shared -Wl,-z,nodelete \
	-export-symbols-regex \
	'^(init|fini|plugin_(name|type|version)|(proctrack|task)_p_.*)$$'
plugin_libadd = libdaemon.la libcommon.la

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
	src/plugins/task/cgroup2x/entry.c \
	src/plugins/task/cgroup2x/entry.h \
	src/plugins/task/cgroup2x/pids_limit/task_epilog.c \
	src/plugins/task/cgroup2x/pids_limit/task_epilog.h \
	src/plugins/task/cgroup2x/slurm/calls.c \
	src/plugins/task/cgroup2x/slurm/calls.h \
	src/plugins/task/cgroup2x/slurm/compat.c \
	src/plugins/task/cgroup2x/slurm/compat.h \
	src/plugins/task/cgroup2x/step_hooks.c \
	src/plugins/task/cgroup2x/step_hooks.h

# The parts of each plugin that need no Slurm header.
noinst_LTLIBRARIES += libwait.la libmonitor.la
libwait_la_SOURCES = \
	src/plugins/proctrack/cgroup2x/stuck_notice.c \
	src/plugins/proctrack/cgroup2x/stuck_notice.h \
	src/plugins/proctrack/cgroup2x/thresholds.h \
	src/plugins/proctrack/cgroup2x/wait.c \
	src/plugins/proctrack/cgroup2x/wait.h

libmonitor_la_SOURCES = \
	src/plugins/task/cgroup2x/comment/comment.c \
	src/plugins/task/cgroup2x/comment/comment.h \
	src/plugins/task/cgroup2x/comment/format.c \
	src/plugins/task/cgroup2x/comment/format.h \
	src/plugins/task/cgroup2x/comment/thresholds.h \
	src/plugins/task/cgroup2x/confine/rules.c \
	src/plugins/task/cgroup2x/confine/rules.h \
	src/plugins/task/cgroup2x/memory_signal/thresholds.h \
	src/plugins/task/cgroup2x/memory_signal/watch.c \
	src/plugins/task/cgroup2x/memory_signal/watch.h \
	src/plugins/task/cgroup2x/monitor/activity.c \
	src/plugins/task/cgroup2x/monitor/activity.h \
	src/plugins/task/cgroup2x/monitor/headroom.c \
	src/plugins/task/cgroup2x/monitor/headroom.h \
	src/plugins/task/cgroup2x/monitor/memory_events.c \
	src/plugins/task/cgroup2x/monitor/memory_events.h \
	src/plugins/task/cgroup2x/monitor/monitor.c \
	src/plugins/task/cgroup2x/monitor/monitor.h \
	src/plugins/task/cgroup2x/monitor/pace.c \
	src/plugins/task/cgroup2x/monitor/pace.h \
	src/plugins/task/cgroup2x/monitor/thresholds.h \
	src/plugins/task/cgroup2x/oom/blame.c \
	src/plugins/task/cgroup2x/oom/blame.h \
	src/plugins/task/cgroup2x/oom/explain.c \
	src/plugins/task/cgroup2x/oom/explain.h \
	src/plugins/task/cgroup2x/oom/kmsg.c \
	src/plugins/task/cgroup2x/oom/kmsg.h \
	src/plugins/task/cgroup2x/oom/oom.c \
	src/plugins/task/cgroup2x/oom/oom.h \
	src/plugins/task/cgroup2x/oom/report.c \
	src/plugins/task/cgroup2x/oom/report.h \
	src/plugins/task/cgroup2x/oom/request.c \
	src/plugins/task/cgroup2x/oom/request.h \
	src/plugins/task/cgroup2x/oom/thresholds.h \
	src/plugins/task/cgroup2x/oom/victims.c \
	src/plugins/task/cgroup2x/oom/victims.h \
	src/plugins/task/cgroup2x/pids_limit/cap.c \
	src/plugins/task/cgroup2x/pids_limit/cap.h \
	src/plugins/task/cgroup2x/sigkill/report.c \
	src/plugins/task/cgroup2x/sigkill/report.h \
	src/plugins/task/cgroup2x/sigkill/thresholds.h \
	src/plugins/task/cgroup2x/sigkill/trace.c \
	src/plugins/task/cgroup2x/sigkill/trace.h \
	src/plugins/task/cgroup2x/step.c \
	src/plugins/task/cgroup2x/step.h \
	src/plugins/task/cgroup2x/thresholds.h \
	src/plugins/task/cgroup2x/storm/children.c \
	src/plugins/task/cgroup2x/storm/children.h \
	src/plugins/task/cgroup2x/storm/command.c \
	src/plugins/task/cgroup2x/storm/command.h \
	src/plugins/task/cgroup2x/storm/holder.c \
	src/plugins/task/cgroup2x/storm/holder.h \
	src/plugins/task/cgroup2x/storm/limiter.c \
	src/plugins/task/cgroup2x/storm/limiter.h \
	src/plugins/task/cgroup2x/storm/loop.c \
	src/plugins/task/cgroup2x/storm/loop.h \
	src/plugins/task/cgroup2x/storm/report.c \
	src/plugins/task/cgroup2x/storm/report.h \
	src/plugins/task/cgroup2x/storm/retries.c \
	src/plugins/task/cgroup2x/storm/retries.h \
	src/plugins/task/cgroup2x/storm/round.c \
	src/plugins/task/cgroup2x/storm/round.h \
	src/plugins/task/cgroup2x/storm/rule.c \
	src/plugins/task/cgroup2x/storm/rule.h \
	src/plugins/task/cgroup2x/storm/sruns.c \
	src/plugins/task/cgroup2x/storm/sruns.h \
	src/plugins/task/cgroup2x/storm/thresholds.h \
	src/plugins/task/cgroup2x/storm/throttle.c \
	src/plugins/task/cgroup2x/storm/throttle.h \
	src/plugins/task/cgroup2x/storm/waiter.c \
	src/plugins/task/cgroup2x/storm/waiter.h \
	src/plugins/task/cgroup2x/thrash/detector.c \
	src/plugins/task/cgroup2x/thrash/detector.h \
	src/plugins/task/cgroup2x/thrash/rule.c \
	src/plugins/task/cgroup2x/thrash/thresholds.h \
	src/plugins/task/cgroup2x/thrash/rule.h

# Slurm has no use for libtool's own files.
install-data-hook:
	cd '$(DESTDIR)$(plugindir)' && rm -f $(plugin_LTLIBRARIES)

uninstall-local:
	rm -f '$(DESTDIR)$(plugindir)/proctrack_cgroup2x.so' \
		'$(DESTDIR)$(plugindir)/task_cgroup2x.so'
