/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A stand-in for Slurm's parser. */
#include "splitter.h"

#include <stdlib.h>
#include <string.h>

#include "common/settings.h"

#define BLANKS " \t\v\f"

const char *fake_split(const char *line, char **values)
{
	for (;;) {
		const char *key = line + strspn(line, BLANKS);
		size_t length = strcspn(key, BLANKS "=");
		enum setting setting = setting_find(key, length);
		const char *value = key + length + strspn(key + length, BLANKS);
		const char *quote;

		if (setting == SETTING_COUNT || *value != '=')
			return line;
		value += 1 + strspn(value + 1, BLANKS);
		if (!*value)
			return line;
		quote = *value == '"' ? strchr(value + 1, '"') : NULL;
		if (quote && strchr(BLANKS, quote[1])) {
			length = (size_t)(quote - ++value);
			line = quote + 1;
		} else {
			length = strcspn(value, BLANKS);
			line = value + length;
		}
		free(values[setting]);
		values[setting] = strndup(value, length);
	}
}
