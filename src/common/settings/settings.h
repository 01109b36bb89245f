/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The settings of cgroup2x.conf: their names, values and defaults. To add one,
 * add it to enum setting, to keys[] in settings.c, and to cgroup2x.conf(5).
 */
#ifndef CGROUP2X_SETTINGS_SETTINGS_H
#define CGROUP2X_SETTINGS_SETTINGS_H

#include "common/util/text.h"

enum setting {
	SETTING_ENFORCE,
	SETTING_OOM_POLICY,
	SETTING_STORM_ROUNDS,
	SETTING_STORM_WINDOW,
	SETTING_STORM_ACTION,
	SETTING_THRASH_ACTION,
	SETTING_THRASH_WINDOW,
	SETTING_PIDS_PER_CPU,
	SETTING_TRACE_KILLS,
	SETTING_AUTO_RESUME,
	SETTING_USER_OVERRIDES,
	SETTING_JOB_COMMENT,
	SETTING_ESCAPE_ACTION,
	/* The settings from here on are paths. All others must come before. */
	SETTING_EVENT_LOG,
	SETTING_EVENT_PROGRAM,
	SETTING_COUNT,
};

enum oom_policy {
	POLICY_CONTINUE,
	POLICY_KILL_STEP,
};

/* The largest value that OomStormRounds accepts. */
#define STORM_ROUNDS_MAX 100

enum storm_action {
	STORM_BACKOFF,
	STORM_ESCALATE,
	STORM_THROTTLE,
	STORM_KILL,
	STORM_WARN,
};

enum thrash_action {
	THRASH_WARN,
	THRASH_KILL,
	THRASH_NONE,
};

enum escape_action {
	ESCAPE_REPORT,
	ESCAPE_KILL,
	ESCAPE_NONE,
};

#define SETTING_PATH_SIZE 512

struct settings {
	/*
	 * Indexed by enum setting. Each is a number, 0 or 1 for no or yes, or a
	 * value of the setting's own enum.
	 */
	uint32_t value[SETTING_EVENT_LOG];
	/* A path, "none", or "" for the default. */
	char event_log[SETTING_PATH_SIZE];
	char event_program[SETTING_PATH_SIZE]; /* a path, or "none" */
};

/* Give every setting its default. */
void settings_init(struct settings *settings);

/* The setting's key in the file, such as "OomPolicy". */
const char *setting_name(enum setting setting);

/* The job variable that overrides a setting, or NULL. */
const char *setting_variable(enum setting setting);

/*
 * Find a setting by the first length bytes of name, in any letter case. Returns
 * SETTING_COUNT if there is none.
 */
enum setting setting_find(const char *name, size_t length);

/*
 * Parse value, and store it. For a bad value this returns -EINVAL, leaves the
 * setting unchanged, and adds the cause to problem.
 */
int settings_set(struct settings *settings, enum setting setting,
		 const char *value, struct text *problem);

/* Add the setting's value to text, as it would be written in the file. */
void settings_show(const struct settings *settings, enum setting setting,
		   struct text *text);

/*
 * Add "Name=value" to text for each setting that is not at its default, with
 * spaces between them.
 */
void settings_show_changed(const struct settings *settings, struct text *text);

/*
 * Apply a job's CGROUP2X_* variables, if UserOverrides allows that. A bad value
 * is ignored. Sentences about bad values, and about the first unknown variable,
 * are added to warning. An unknown variable gets its sentence whatever
 * UserOverrides says.
 */
void settings_override(struct settings *settings, char *const *environment,
		       struct text *warning);

/*
 * Add the path of the event log to path, or nothing if the log is off. Any %n
 * and %h are left in it. By default the file is beside slurmd's log. It is in
 * spool_dir if slurmd_log is relative, is below /dev, or is NULL, as when
 * slurmd logs to syslog.
 */
void settings_event_log(const struct settings *settings, const char *slurmd_log,
			const char *spool_dir, struct text *path);

#endif
