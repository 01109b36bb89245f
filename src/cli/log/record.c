/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One record of the event log. */
#include "cli/log/record.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/args/parse_time.h"
#include "cli/print/output.h"
#include "cli/util/must.h"

/* These caps exceed any real figure, yet keep sums from overflowing. */
#define KILLS_MAX UINT32_MAX
#define DURATION_MAX_MS (UINT64_C(1) << 48)

static struct json_object *typed_field(struct json_object *object,
				       const char *key, enum json_type type)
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
	scrub_string(to, size, typed_field(object, key, json_type_string));
}

void record_user(struct json_object *object, char *to, size_t size)
{
	record_text(object, "user", to, size);
	if (!*to && record_has_number(object, "uid"))
		snprintf(to, size, "uid %" PRIu64,
			 record_number(object, "uid"));
}

/*
 * Whether a value is a whole number and not negative. It may be a double, since
 * some releases of jq print a large number as 1e+17.
 */
static bool is_count(struct json_object *value)
{
	double number;

	if (json_object_is_type(value, json_type_int))
		return json_object_get_int64(value) >= 0;
	if (!json_object_is_type(value, json_type_double))
		return false;
	number = json_object_get_double(value);
	return number >= 0 && number < (double)INT64_MAX &&
	       number == (double)(int64_t)number;
}

bool record_has_number(struct json_object *object, const char *key)
{
	struct json_object *value = NULL;

	json_object_object_get_ex(object, key, &value);
	return is_count(value);
}

uint64_t record_number(struct json_object *object, const char *key)
{
	struct json_object *value = NULL;

	json_object_object_get_ex(object, key, &value);
	return is_count(value) ? (uint64_t)json_object_get_int64(value) : 0;
}

bool record_flag(struct json_object *object, const char *key)
{
	return json_object_get_boolean(
		typed_field(object, key, json_type_boolean));
}

size_t record_count(struct json_object *object, const char *key)
{
	struct json_object *array = typed_field(object, key, json_type_array);

	return array ? json_object_array_length(array) : 0;
}

bool record_is(const struct record *record, const char *kind)
{
	return !strcmp(record->kind, kind);
}

bool record_says(const struct record *record, const char *key, const char *word)
{
	struct json_object *value =
		typed_field(record->json, key, json_type_string);

	return value && !strcmp(json_object_get_string(value), word);
}

/*
 * Refuse a count or a flag of the wrong type, which would otherwise pass for
 * zero. A null is allowed: jq writes one for a field that was left out.
 */
static bool check_types(struct json_object *json, struct text *flaw)
{
	static const char *const counts[] = {
		"job", "array_job", "array_task",  "het_job",	  "het_offset",
		"uid", "kills",	    "duration_ms", "shmem_bytes", "processes",
	};
	static const char *const flags[] = { "overdue", "foreign" };

	for (size_t i = 0; i < COUNT_OF(counts); i++) {
		struct json_object *value =
			json_object_object_get(json, counts[i]);

		if (!value || is_count(value))
			continue;
		text_add(flaw, "has no whole number in \"%s\"", counts[i]);
		return false;
	}
	for (size_t i = 0; i < COUNT_OF(flags); i++) {
		if (!json_object_object_get(json, flags[i]) ||
		    typed_field(json, flags[i], json_type_boolean))
			continue;
		text_add(flaw, "has neither true nor false in \"%s\"",
			 flags[i]);
		return false;
	}
	return true;
}

static struct job_id read_id(struct json_object *json)
{
	struct job_id task = { JOB_ARRAY_TASK, record_number(json, "array_job"),
			       record_number(json, "array_task") };
	struct job_id component = { JOB_HET_COMPONENT,
				    record_number(json, "het_job"),
				    record_number(json, "het_offset") };

	if (task.number && record_has_number(json, "array_task"))
		return task;
	if (component.number && record_has_number(json, "het_offset"))
		return component;
	return (struct job_id){ JOB_PLAIN, record_number(json, "job"), 0 };
}

static bool read_fields(struct json_object *json, struct record *record,
			struct text *flaw)
{
	uint64_t duration_ms = record_number(json, "duration_ms");
	uint64_t kills = record_number(json, "kills");
	char date[RECORD_NAME_SIZE];

	record_text(json, "time", date, sizeof(date));
	record_text(json, "event", record->kind, sizeof(record->kind));
	record_text(json, "node", record->node, sizeof(record->node));
	record_text(json, "step", record->step, sizeof(record->step));
	record_user(json, record->user, sizeof(record->user));
	record->job_id = record_number(json, "job");
	record->id = read_id(json);
	record->kills = 0;
	if (record_is(record, "oom_kill") && !record_flag(json, "with_step"))
		record->kills = MIN(kills, KILLS_MAX);
	record->duration_ms = (int64_t)MIN(duration_ms, DURATION_MAX_MS);
	record->overdue = record_flag(json, "overdue");
	if (!*record->kind)
		text_add(flaw, "has no \"event\"");
	else if (!parse_date(date, &record->time_ms))
		text_add(flaw, "has no valid \"time\"");
	else
		return check_types(json, flaw);
	return false;
}

static struct json_object *parse_object(struct json_tokener *tokener,
					const char *text, size_t length)
{
	struct json_object *json;

	/* The tokener would take a NUL for the end of the text. */
	if (length > INT_MAX || memchr(text, '\0', length))
		return NULL;
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	json = must_parse(tokener, text, length);
	if (json_object_is_type(json, json_type_object))
		return json;
	json_object_put(json);
	return NULL;
}

/*
 * "journalctl -o json" has the record as a string in its field MESSAGE. Takes
 * over json, and returns that inner record, or json itself if there is none.
 */
static struct json_object *unwrap(struct json_tokener *tokener,
				  struct json_object *json)
{
	struct json_object *message =
		typed_field(json, "MESSAGE", json_type_string);
	struct json_object *inner;

	if (!message)
		return json;
	inner = parse_object(tokener, json_object_get_string(message),
			     (size_t)json_object_get_string_len(message));
	if (!inner)
		return json;
	json_object_put(json);
	return inner;
}

bool record_parse(struct json_tokener *tokener, const char *text, size_t length,
		  struct record *record, struct text *flaw)
{
	record->json = unwrap(tokener, parse_object(tokener, text, length));
	if (!record->json)
		text_add(flaw, "is not valid JSON");
	else if (read_fields(record->json, record, flaw))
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
		field_set(copy, clean,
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
			array_append(array,
				     record_scrubbed(json_object_array_get_idx(
					     value, i)));
		return array;
	case json_type_string:
		scrub_string(clean, sizeof(clean), value);
		return json_object_new_string(clean);
	case json_type_double:
		/*
		 * json-c accepts NaN and "1.", which are not valid JSON, and
		 * would print them as it read them. Make a new number.
		 */
		number = json_object_get_double(value);
		return isfinite(number) ? json_object_new_double(number) : NULL;
	default:
		return json_object_get(value);
	}
}
