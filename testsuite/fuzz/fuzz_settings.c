/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cgroup2x.conf, LaunchParameters and a job's variables. */
#include <string.h>

#include "plugins/task/cgroup2x/storm/rule.h"
#include "common/settings/settings_file.h"
#include "fuzz.h"

static void require_sane(const struct settings *settings)
{
	const uint32_t *value = settings->value;

	require(value[SETTING_ENFORCE] <= 1);
	require(value[SETTING_OOM_POLICY] <= POLICY_KILL_STEP);
	require(value[SETTING_STORM_ROUNDS] <= STORM_ROUNDS_MAX);
	require(value[SETTING_STORM_ACTION] <= STORM_WARN);
	require(value[SETTING_THRASH_ACTION] <= THRASH_NONE);
	require(value[SETTING_STORM_WINDOW] && value[SETTING_THRASH_WINDOW]);
}

static void load(const char *parameters, const char *path)
{
	struct text problem = { 0 };
	struct settings settings;
	int rc = settings_load(&settings, parameters, path, &problem);

	require((rc < 0) == (problem.length > 0));
	require(rc == 0 || !settings.value[SETTING_ENFORCE]);
	require_sane(&settings);
}

/* Each line is a variable. */
static void override(char *text)
{
	char *environment[8] = { 0 };
	struct text warning = { 0 };
	struct settings defaults;
	struct settings settings;

	for (size_t i = 0; i + 1 < COUNT_OF(environment); i++)
		environment[i] = strsep(&text, "\n");
	settings_init(&defaults);
	settings_init(&settings);
	settings_override(&settings, environment, &warning);
	require(fuzz_is_harmless(warning.str) && !*settings.event_log);
	for (enum setting setting = 0; setting < SETTING_EVENT_LOG; setting++)
		require(setting_variable(setting) ||
			settings.value[setting] == defaults.value[setting]);
	require_sane(&settings);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	scoped_free char *text = fuzz_string(data, size);

	fuzz_serve(SETTINGS_FILE, data, size);
	load(NULL, SETTINGS_FILE);
	load(text, "missing");
	override(text);
	return 0;
}
