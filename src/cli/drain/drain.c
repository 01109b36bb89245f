/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One drain of a node. */
#include "cli/drain/drain.h"

#include <string.h>

#include "common/evidence/cause.h"
#include "common/util/clock.h"

bool drain_is_open(struct json_object *drain)
{
	return !*field_text(drain, "ended_by");
}

int64_t drain_last_ms(struct json_object *drain)
{
	const bool is_known =
		!drain_is_open(drain) &&
		strcmp(field_text(drain, "ended_by"), "later_drain") != 0;

	return (int64_t)field_number(drain, is_known ? "end_ms" : "seen_ms");
}

bool drain_is_selected(struct json_object *drain,
		       const struct selection *selection)
{
	const int64_t start_ms = (int64_t)field_number(drain, "start_ms");
	const int64_t end_ms =
		drain_is_open(drain) ? NEVER_MS : drain_last_ms(drain);

	return selection_has_time(selection, start_ms, end_ms) &&
	       selection_has_user(selection, drain);
}

struct text drain_cause(struct json_object *drain)
{
	struct text text = { 0 };

	if (*field_text(drain, "server")) {
		text_add(&text, "%s %s from %s",
			 field_flag(drain, "waiting_on") ? "waiting on" :
							   "no answer on",
			 field_text(drain, "fs_type"),
			 field_text(drain, "server"));
		return text;
	}
	text_add(&text, "%s",
		 cause_words(cause_named(field_text(drain, "cause"))));
	field_add_to(&text, drain, "module", ", in module ", "");
	return text;
}

struct json_object *drain_add_dates(struct json_object *drain)
{
	const uint64_t start_ms = field_number(drain, "start_ms");
	const uint64_t end_ms = field_number(drain, "end_ms");

	field_set_text(drain, "start", utc_time_word((int64_t)start_ms).str);
	if (end_ms) {
		field_set_text(drain, "end",
			       utc_time_word((int64_t)end_ms).str);
		field_set_number(drain, "duration_ms",
				 growth(start_ms, end_ms));
	}
	return drain;
}
