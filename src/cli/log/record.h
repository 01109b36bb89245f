/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One record of the event log, which anybody may have written. */
#ifndef CGROUP2X_CLI_LOG_RECORD_H
#define CGROUP2X_CLI_LOG_RECORD_H

#include "cli/args/job_id.h"
#include "common/report/event.h"
#include "common/util/text.h"

#define RECORD_NAME_SIZE 72

/* Text is scrubbed. What is missing is 0 or "". */
struct record {
	struct json_object *json; /* everything, not scrubbed */
	int64_t time_ms;
	uint64_t job_id; /* the raw one */
	struct job_id id; /* the raw one too, unless the record has another */
	uint64_t kills; /* of an oom_kill, for lack of memory */
	int64_t duration_ms;
	bool overdue;
	char kind[RECORD_NAME_SIZE];
	char node[RECORD_NAME_SIZE];
	char step[RECORD_NAME_SIZE];
	char user[RECORD_NAME_SIZE]; /* or else "uid 1000" */
};

/*
 * False unless the text is one JSON object with a time and a kind, in which all
 * that is counted has the right type; flaw then gains words such as "has no
 * valid time". The caller releases record->json otherwise. The tokener is only
 * lent, to save time.
 */
bool record_parse(struct json_tokener *tokener, const char *text, size_t length,
		  struct record *record, struct text *flaw);

bool record_is(const struct record *record, const char *kind);
bool record_says(const struct record *record, const char *key,
		 const char *word);

/* Any field of a record, or of an object in it; "" or 0 for a wrong type. */
void record_text(struct json_object *object, const char *key, char *to,
		 size_t size);
bool record_has_number(struct json_object *object, const char *key);
uint64_t record_number(struct json_object *object, const char *key);
bool record_flag(struct json_object *object, const char *key);

/* The length of an array, whose items field_item() gives. */
size_t record_count(struct json_object *object, const char *key);

/* A deep copy, with every key and string scrubbed. */
struct json_object *record_scrubbed(struct json_object *value);

#endif
