/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The settings of cgroup2x.conf: their names, values and defaults. */
#include "common/settings/settings.h"

#include <string.h>
#include <strings.h>

#include "common/settings/memory_signal.h"
#include "common/util/environment.h"

#define EVENT_LOG_NAME "cgroup2x-events.jsonl"
#define VARIABLE_PREFIX "CGROUP2X_"
#define WEEK_S (7 * 24 * 3600)

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* The words that Slurm accepts for a boolean. Those at odd indexes mean yes. */
static const char *const booleans[] = { "no", "yes",  "false", "true", "0",
					"1",  "down", "up",    NULL };

static const struct key {
	const char *name;
	const char *variable; /* the job variable that overrides it, or NULL */
	/*
	 * The words that it accepts, in the order of the setting's enum. NULL
	 * for a number or a path.
	 */
	const char *const *words;
	uint32_t initial; /* the default */
	uint32_t least; /* the range of a number */
	uint32_t most;
} keys[SETTING_COUNT] = {
	[SETTING_ENFORCE] = { .name = "Enforce",
			      .words = booleans,
			      .initial = 1 },
	[SETTING_OOM_POLICY] = { .name = "OomPolicy",
				 .variable = "CGROUP2X_OOM_POLICY",
				 .words = WORDS("continue", "kill-step"),
				 .initial = POLICY_CONTINUE },
	[SETTING_STORM_ROUNDS] = { .name = "OomStormRounds",
				   .initial = 5,
				   .most = STORM_ROUNDS_MAX },
	[SETTING_STORM_WINDOW] = { .name = "OomStormWindow",
				   .initial = 300,
				   .least = 1,
				   .most = WEEK_S },
	[SETTING_STORM_ACTION] = { .name = "OomStormAction",
				   .variable = "CGROUP2X_OOM_STORM_ACTION",
				   .words = WORDS("backoff", "escalate",
						  "throttle", "kill", "warn"),
				   .initial = STORM_BACKOFF },
	[SETTING_THRASH_ACTION] = { .name = "ThrashAction",
				    .variable = "CGROUP2X_THRASH_ACTION",
				    .words = WORDS("warn", "kill", "none"),
				    .initial = THRASH_WARN },
	[SETTING_THRASH_WINDOW] = { .name = "ThrashWindow",
				    .initial = 60,
				    .least = 1,
				    .most = WEEK_S },
	[SETTING_PIDS_PER_CPU] = { .name = "PidsPerCpu",
				   .initial = 4096,
				   .most = 4194304 },
	[SETTING_TRACE_KILLS] = { .name = "TraceKills", .words = booleans },
	[SETTING_AUTO_RESUME] = { .name = "AutoResume", .words = booleans },
	[SETTING_USER_OVERRIDES] = { .name = "UserOverrides",
				     .words = booleans,
				     .initial = 1 },
	[SETTING_JOB_COMMENT] = { .name = "JobComment", .words = booleans },
	[SETTING_ESCAPE_ACTION] = { .name = "EscapeAction",
				    .words = WORDS("report", "kill", "none"),
				    .initial = ESCAPE_REPORT },
	[SETTING_EVENT_LOG] = { .name = "EventLog" },
	[SETTING_EVENT_PROGRAM] = { .name = "EventProgram" },
};

void settings_init(struct settings *settings)
{
	*settings = (struct settings){ .event_program = "none" };
	for (size_t i = 0; i < COUNT_OF(settings->value); i++)
		settings->value[i] = keys[i].initial;
}

const char *setting_name(enum setting setting)
{
	return keys[setting].name;
}

const char *setting_variable(enum setting setting)
{
	return keys[setting].variable;
}

enum setting setting_find(const char *name, size_t length)
{
	enum setting setting = 0;

	while (setting < SETTING_COUNT &&
	       (strlen(keys[setting].name) != length ||
		strncasecmp(keys[setting].name, name, length) != 0))
		setting++;
	return setting;
}

static bool parse_word(const struct key *key, const char *text, uint32_t *value)
{
	for (uint32_t i = 0; key->words[i]; i++) {
		if (!strcasecmp(key->words[i], text)) {
			*value = key->words == booleans ? i % 2 : i;
			return true;
		}
	}
	return false;
}

static bool parse_number(const struct key *key, const char *text,
			 uint32_t *value)
{
	uint64_t number = 0;
	const char *end = text_number(text, 10, &number);

	if (!end || *end || number < key->least || number > key->most)
		return false;
	*value = (uint32_t)number;
	return true;
}

static bool parse_path(const char *text, char *path)
{
	bool off = !strcasecmp(text, "none");
	size_t length = strlen(text);

	if (!off && (*text != '/' || text[length - 1] == '/' ||
		     length >= SETTING_PATH_SIZE))
		return false;
	text_copy(path, SETTING_PATH_SIZE, off ? "none" : text);
	return true;
}

static bool parse_and_store(struct settings *settings, enum setting setting,
			    const char *text)
{
	const struct key *key = &keys[setting];

	if (setting == SETTING_EVENT_LOG)
		return parse_path(text, settings->event_log);
	if (setting == SETTING_EVENT_PROGRAM)
		return parse_path(text, settings->event_program);
	return key->words ? parse_word(key, text, &settings->value[setting]) :
			    parse_number(key, text, &settings->value[setting]);
}

/* Add the words as a list: "a, b or c". */
static void add_choices(struct text *text, const char *const *words)
{
	for (size_t i = 0; words[i]; i++) {
		const char *separator = words[i + 1] ? ", " : " or ";

		text_add(text, "%s%s", i > 0 ? separator : "", words[i]);
	}
}

/* Say what the setting accepts. name is its key, or its job variable. */
static void add_complaint(struct text *problem, enum setting setting,
			  const char *name, const char *value)
{
	const struct key *key = &keys[setting];
	char shown[80];

	text_clean(shown, sizeof(shown), value, strlen(value));
	text_add(problem, "%s cannot be \"%s\"; it takes ", name, shown);
	if (setting >= SETTING_EVENT_LOG)
		text_add(problem, "the absolute path of a file, or none");
	else if (key->words == booleans)
		text_add(problem, "yes or no");
	else if (!key->words)
		text_add(problem, "a whole number from %u to %u", key->least,
			 key->most);
	else
		add_choices(problem, key->words);
}

int settings_set(struct settings *settings, enum setting setting,
		 const char *value, struct text *problem)
{
	if (parse_and_store(settings, setting, value))
		return 0;
	add_complaint(problem, setting, keys[setting].name, value);
	return -EINVAL;
}

void settings_show(const struct settings *settings, enum setting setting,
		   struct text *text)
{
	if (setting == SETTING_EVENT_LOG)
		text_add(text, "%s", settings->event_log);
	else if (setting == SETTING_EVENT_PROGRAM)
		text_add(text, "%s", settings->event_program);
	else if (keys[setting].words)
		text_add(text, "%s",
			 keys[setting].words[settings->value[setting]]);
	else
		text_add(text, "%u", settings->value[setting]);
}

void settings_show_changed(const struct settings *settings, struct text *text)
{
	struct settings defaults;

	settings_init(&defaults);
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		struct text initial = { 0 };
		struct text value = { 0 };

		settings_show(&defaults, setting, &initial);
		settings_show(settings, setting, &value);
		if (strcmp(value.str, initial.str) != 0)
			text_add(text, "%s%s=%s", text->length ? " " : "",
				 keys[setting].name, value.str);
	}
}

/* entry is "NAME=value". */
static bool is_known_variable(const char *entry)
{
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
		if (keys[setting].variable &&
		    text_after(text_after(entry, keys[setting].variable), "="))
			return true;
	return text_starts(entry, MEMORY_SIGNAL_VARIABLE "=");
}

/* The first entry that has our prefix but is none of our variables, or NULL. */
static const char *find_unknown_variable(char *const *environment)
{
	for (; environment && *environment; environment++) {
		const char *entry = *environment;
		const bool has_prefix =
			strncasecmp(entry, VARIABLE_PREFIX,
				    strlen(VARIABLE_PREFIX)) == 0;

		if (has_prefix && !is_known_variable(entry))
			return entry;
	}
	return NULL;
}

static void warn_of_unknown_variable(char *const *environment,
				     struct text *warning)
{
	const char *entry = find_unknown_variable(environment);
	char name[80];

	if (!entry)
		return;
	text_clean(name, sizeof(name), entry, strcspn(entry, "="));
	text_add(warning, "%s has no effect. The variables are ", name);
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++)
		if (keys[setting].variable)
			text_add(warning, "%s, ", keys[setting].variable);
	text_add(warning, "and " MEMORY_SIGNAL_VARIABLE ".");
}

void settings_override(struct settings *settings, char *const *environment,
		       struct text *warning)
{
	warn_of_unknown_variable(environment, warning);
	if (!settings->value[SETTING_USER_OVERRIDES])
		return;
	for (enum setting setting = 0; setting < SETTING_COUNT; setting++) {
		const char *variable = keys[setting].variable;
		const char *value =
			variable ? environment_get(environment, variable) :
				   NULL;
		char word[32];

		if (!value)
			continue;
		environment_trim(word, sizeof(word), value);
		if (!*word)
			continue;
		if (parse_and_store(settings, setting, word))
			continue;
		text_add(warning, "%s", warning->length ? " " : "");
		add_complaint(warning, setting, variable, value);
		text_add(warning, ". Using the site's setting, ");
		settings_show(settings, setting, warning);
		text_add(warning, ".");
	}
}

void settings_event_log(const struct settings *settings, const char *slurmd_log,
			const char *spool_dir, struct text *path)
{
	const char *slash = slurmd_log ? strrchr(slurmd_log, '/') : NULL;

	if (!strcmp(settings->event_log, "none"))
		return;
	if (*settings->event_log)
		text_add(path, "%s", settings->event_log);
	else if (slash && *slurmd_log == '/' &&
		 !text_starts(slurmd_log, "/dev/"))
		text_add(path, "%.*s/" EVENT_LOG_NAME,
			 (int)(slash - slurmd_log), slurmd_log);
	else
		text_add(path, "%s/" EVENT_LOG_NAME, spool_dir);
}
