/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Which records the command line asks for. */
#include "cli/args/selection.h"

#include <string.h>

#include "cli/args/hostlist.h"

bool selection_has_time(const struct selection *selection, int64_t from_ms,
			int64_t to_ms)
{
	return !selection ||
	       (to_ms >= selection->since_ms && from_ms <= selection->until_ms);
}

bool selection_has_node(const struct selection *selection, const char *node)
{
	return !selection || !selection->nodes ||
	       hostlist_has(selection->nodes, node);
}

static bool is_listed(const char *list, const char *word)
{
	/* A missing field matches nothing. */
	if (!*word)
		return false;
	for (; *list; list += strcspn(list, ",")) {
		const char *end;

		list += strspn(list, ",");
		end = text_after(list, word);
		if (end && (!*end || *end == ','))
			return true;
	}
	return false;
}

bool selection_has_user(const struct selection *selection,
			struct json_object *object)
{
	return !selection || !selection->users ||
	       is_listed(selection->users, field_text(object, "user")) ||
	       is_listed(selection->users, field_text(object, "uid"));
}
