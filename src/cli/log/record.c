/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One line of the event log. */
#include "cli/log/record.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/log/lines.h"
#include "cli/output.h"
#include "cli/parse_time.h"

/* Beyond any real figure, yet small enough for sums not to overflow. */
#define KILLS_MAX UINT32_MAX
#define DURATION_MAX_MS (UINT64_C(1) << 48)

static struct json_object *field(struct json_object *object, const char *key,
				 enum json_type type)
{
	struct json_object *value = NULL;

	json_object_object_get_ex(object, key, &value);
	return json_object_is_type(value, type) ? value : NULL;
}

static void scrub_string(char *to, size_t size, struct json_object *string)
{
	scrub(to, size, string ? json_object_get_string(string) : "",
	      (size_t)json_object_get_string_len(string));
}

void record_text(struct json_object *object, const char *key, char *to,
		 size_t size)
{
	scrub_string(to, size, field(object, key, json_type_string));
}

uint64_t record_number(struct json_object *object, const char *key)
{
	int64_t number =
		json_object_get_int64(field(object, key, json_type_int));

	return (uint64_t)MAX(number, 0);
}

bool record_flag(struct json_object *object, const char *key)
{
	return json_object_get_boolean(field(object, key, json_type_boolean));
}

bool record_is(const struct record *record, const char *kind)
{
	return !strcmp(record->kind, kind);
}

static bool read_fields(struct json_object *json, struct record *record)
{
	uint64_t duration_ms = record_number(json, "duration_ms");
	uint64_t kills = record_number(json, "kills");
	char date[RECORD_NAME_SIZE];

	record_text(json, "time", date, sizeof(date));
	record_text(json, "event", record->kind, sizeof(record->kind));
	record_text(json, "node", record->node, sizeof(record->node));
	record_text(json, "step", record->step, sizeof(record->step));
	record_text(json, "user", record->user, sizeof(record->user));
	if (!*record->user && field(json, "uid", json_type_int))
		snprintf(record->user, sizeof(record->user), "uid %" PRIu64,
			 record_number(json, "uid"));
	record->job_id = record_number(json, "job");
	record->kills =
		record_is(record, "oom_kill") ? MIN(kills, KILLS_MAX) : 0;
	record->duration_ms = (int64_t)MIN(duration_ms, DURATION_MAX_MS);
	record->overdue = record_flag(json, "overdue");
	return *record->kind && parse_date(date, &record->time_ms);
}

bool record_parse(struct json_tokener *tokener, const char *line, size_t length,
		  struct record *record)
{
	/* The tokener would take a NUL for the end of the line. */
	if (length > LINE_BYTES_MAX || memchr(line, '\0', length))
		return false;
	json_tokener_reset(tokener);
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	record->json = json_tokener_parse_ex(tokener, line, (int)length);
	if (json_object_is_type(record->json, json_type_object) &&
	    read_fields(record->json, record))
		return true;
	json_object_put(record->json);
	record->json = NULL;
	return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): the tokener bounds the depth */
static struct json_object *scrubbed_object(struct json_object *object)
{
	struct json_object *copy = must(json_object_new_object());
	struct json_object_iterator at = json_object_iter_begin(object);
	struct json_object_iterator end = json_object_iter_end(object);

	for (; !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
		const char *key = json_object_iter_peek_name(&at);
		char clean[RECORD_NAME_SIZE];

		scrub(clean, sizeof(clean), key, strlen(key));
		event_set(copy, clean,
			  record_scrubbed(json_object_iter_peek_value(&at)));
	}
	return copy;
}

/* NOLINTNEXTLINE(misc-no-recursion): the tokener bounds the depth */
struct json_object *record_scrubbed(struct json_object *value)
{
	struct json_object *array;
	char clean[2 * TEXT_SIZE];
	double number;

	switch (json_object_get_type(value)) {
	case json_type_object:
		return scrubbed_object(value);
	case json_type_array:
		array = must(json_object_new_array());
		for (size_t i = 0; i < json_object_array_length(value); i++)
			event_append(array,
				     record_scrubbed(json_object_array_get_idx(
					     value, i)));
		return array;
	case json_type_string:
		scrub_string(clean, sizeof(clean), value);
		return json_object_new_string(clean);
	case json_type_double:
		/* json-c reads NaN and "1.", and would print them again. */
		number = json_object_get_double(value);
		return isfinite(number) ? json_object_new_double(number) : NULL;
	default:
		return json_object_get(value);
	}
}
