/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The settings of cgroup2x.conf: their names, values and defaults. */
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
	SETTING_EVENT_LOG, /* from here on, paths */
	SETTING_EVENT_PROGRAM,
	SETTING_COUNT,
};

enum oom_policy {
	POLICY_CONTINUE,
	POLICY_KILL_STEP,
};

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
	/* A number, 0 or 1, or the value of the setting's enum. */
	uint32_t value[SETTING_EVENT_LOG];
	/* A path, "none", or "" for the default. */
	char event_log[SETTING_PATH_SIZE];
	char event_program[SETTING_PATH_SIZE]; /* a path, or "none" */
};

void settings_init(struct settings *settings);

const char *setting_name(enum setting setting);

/* The job variable that overrides a setting, or NULL. */
const char *setting_variable(enum setting setting);

/* By name, in any letter case. SETTING_COUNT if there is none. */
enum setting setting_find(const char *name, size_t length);

/* On failure the setting is unchanged, and the cause is added to problem. */
int settings_set(struct settings *settings, enum setting setting,
		 const char *value, struct text *problem);

/* Add a value, as the file would have it. */
void settings_show(const struct settings *settings, enum setting setting,
		   struct text *text);

/* Add those that are not at their default, as "Name=value" with spaces between.
 */
void settings_show_changed(const struct settings *settings, struct text *text);

/*
 * Apply a job's CGROUP2X_* variables, if the site allows them. A bad one is
 * left out, and described in warning.
 */
void settings_override(struct settings *settings, char *const *environment,
		       struct text *warning);

/*
 * The path of the event record, with %n and %h still in it, or "" if it is
 * off. slurmd_log is NULL when slurmd logs to syslog.
 */
void settings_event_log(const struct settings *settings, const char *slurmd_log,
			const char *spool_dir, struct text *path);

#endif
