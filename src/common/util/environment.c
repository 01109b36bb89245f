/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A job's environment. */
#include "common/util/environment.h"

#include <string.h>

#include "common/util/text.h"

const char *environment_get(char *const *environment, const char *name)
{
	for (; environment && *environment; environment++) {
		const char *value =
			text_after(text_after(*environment, name), "=");

		if (value)
			return value;
	}
	return NULL;
}

uint64_t environment_number(char *const *environment, const char *name)
{
	uint64_t number = 0;
	const char *end =
		text_number(environment_get(environment, name), 10, &number);

	return end && !*end ? number : 0;
}

void environment_trim(char *to, size_t size, const char *from)
{
	size_t length;

	from += strspn(from, " \t");
	length = strlen(from);
	while (length && strchr(" \t\r\n", from[length - 1]))
		length--;
	text_copy(to, MIN(size, length + 1), from);
}
