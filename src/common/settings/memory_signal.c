/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a job asks for with CGROUP2X_MEMORY_SIGNAL. */
#include "common/settings/memory_signal.h"

#include <ctype.h>
#include <signal.h>
#include <string.h>
#include <strings.h>

#include "common/util/environment.h"

/* Returns NULL on success, or else what is wrong. This changes value. */
static const char *parse(char *value, int (*number_of)(const char *name),
			 struct memory_signal *wanted)
{
	char *at = strchr(value, '@');
	const char *name = value;
	uint64_t percent = 0;
	const char *end;

	if (!at)
		return "it takes [B:]SIGNAL@PERCENT, such as USR1@90";
	*at = '\0';
	for (char *letter = value; *letter; letter++)
		*letter = (char)toupper((unsigned char)*letter);
	wanted->batch_only = text_starts(name, "B:");
	name += wanted->batch_only ? 2 : 0;
	wanted->number = number_of(name);
	if (wanted->number <= 0 || wanted->number >= NSIG)
		return "there is no such signal";
	if (wanted->number == SIGKILL || wanted->number == SIGSTOP)
		return "that signal cannot be caught";
	name += text_starts(name, "SIG") ? 3 : 0;
	text_clean(wanted->name, sizeof(wanted->name), name, strlen(name));
	end = text_number(at + 1, 10, &percent);
	if (!end || (*end && strcmp(end, "%") != 0) || percent < 1 ||
	    percent > 99)
		return "the percentage is a whole number from 1 to 99";
	wanted->percent = (uint32_t)percent;
	return NULL;
}

struct memory_signal memory_signal_read(char *const *environment,
					int (*number_of)(const char *name),
					struct text *warning)
{
	const char *value =
		environment_get(environment, MEMORY_SIGNAL_VARIABLE);
	struct memory_signal wanted = { 0 };
	const char *problem;
	char text[80];

	environment_trim(text, sizeof(text), value ? value : "");
	if (!value || !*text)
		return wanted;
	problem = parse(text, number_of, &wanted);
	if (!problem)
		return wanted;
	text_clean(text, sizeof(text), value, strlen(value));
	text_add(warning,
		 "%s" MEMORY_SIGNAL_VARIABLE
		 " cannot be \"%s\"; %s. No signal will be sent.",
		 warning->length ? " " : "", text, problem);
	return (struct memory_signal){ 0 };
}

bool memory_signal_is_due(const struct memory_signal *wanted,
			  uint64_t held_bytes, uint64_t limit_bytes)
{
	return held_bytes > limit_bytes / 100 * wanted->percent;
}
