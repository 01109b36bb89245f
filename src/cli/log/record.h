/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One record of the event log; doc/events.md has the fields. The command reads
 * any file that it is given, so no field's type or text is trusted.
 */
#ifndef CGROUP2X_CLI_LOG_RECORD_H
#define CGROUP2X_CLI_LOG_RECORD_H

#include "cli/args/job_id.h"
#include "common/report/event.h"
#include "common/util/text.h"

#define RECORD_NAME_SIZE 72

/*
 * The fields that most callers need. Text is scrubbed, and what is missing is 0
 * or "".
 */
struct record {
	/* The whole record, which is not scrubbed. */
	struct json_object *json;
	int64_t time_ms;
	/* The raw id, which sacct shows as JobIDRaw. */
	uint64_t job_id;
	/* The id as users know it, such as 1005_2, or else the raw id. */
	struct job_id id;
	/*
	 * The OOM kills to count. This is 0 for other kinds of record, and for
	 * processes that were only killed along with a victim ("with_step").
	 */
	uint64_t kills;
	int64_t duration_ms;
	bool overdue; /* whether the step outlasted UnkillableStepTimeout */
	char kind[RECORD_NAME_SIZE];
	char node[RECORD_NAME_SIZE];
	char step[RECORD_NAME_SIZE];
	/* The user's name, or "uid 1000" if the record has only a uid. */
	char user[RECORD_NAME_SIZE];
};

/*
 * Parse a record, whose json the caller then releases. The text must be one
 * JSON object with a time and a kind, and the counts and flags that
 * check_types() lists must have the right type. The record may also be wrapped
 * as "journalctl -o json" prints it. For any other text, this returns false and
 * adds words such as "is not valid JSON" to flaw. The caller lends a tokener,
 * to save making one for each record.
 */
bool record_parse(struct json_tokener *tokener, const char *text, size_t length,
		  struct record *record, struct text *flaw);

/* Whether the record's "event" is this kind. */
bool record_is(const struct record *record, const char *kind);

/* Whether a field of the record is this string. */
bool record_says(const struct record *record, const char *key,
		 const char *word);

/*
 * These read a field of a record, or of an object within it. A field that is
 * missing or has the wrong type gives "", 0 or false. Text is scrubbed, and a
 * number must be whole and not negative.
 */
void record_text(struct json_object *object, const char *key, char *to,
		 size_t size);
bool record_has_number(struct json_object *object, const char *key);
uint64_t record_number(struct json_object *object, const char *key);
bool record_flag(struct json_object *object, const char *key);

/* The user's name, or words such as "uid 1000" if there is only a uid. */
void record_user(struct json_object *object, char *to, size_t size);

/* The length of an array field, or 0 if there is no such array. */
size_t record_count(struct json_object *object, const char *key);

/*
 * A deep copy with every key and string scrubbed. Very long ones are cut, and a
 * number that is not finite becomes null. The caller releases it.
 */
struct json_object *record_scrubbed(struct json_object *value);

#endif
