/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The janitor's state file, which holds one JSON object. */
#include "janitor/drain/state_file.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"

#define STATE_VERSION 1

static int64_t get_number(const struct json_object *object, const char *key)
{
	return json_object_get_int64(json_object_object_get(object, key));
}

static void get_text(struct json_object *object, const char *key, char *to,
		     size_t size)
{
	text_copy(to, size, field_text(object, key));
}

static void take_fields(struct json_object *object, struct janitor_state *state)
{
	struct drain_history *history = &state->history;
	struct event_source *source = &state->source;

	history->seen_ms = get_number(object, "seen_ms");
	history->was_in_service = get_number(object, "was_in_service");
	history->foreign_failing = get_number(object, "foreign_failing");
	get_text(object, "foreign", history->foreign, sizeof(history->foreign));
	get_text(object, "ours", history->ours, sizeof(history->ours));
	get_text(object, "ours_before", history->ours_before,
		 sizeof(history->ours_before));
	source->job_id = (uint32_t)get_number(object, "job");
	source->uid = (uid_t)get_number(object, "uid");
	get_text(object, "step", source->step, sizeof(source->step));
	get_text(object, "user", source->user, sizeof(source->user));
	state->unrecorded = (enum drain_move)MIN(
		field_number(object, "unrecorded"), DRAIN_UNDRAIN);
	state->reminded_ms = get_number(object, "reminded_ms");
	/*
	 * reminded_ms is on the monotonic clock, which starts again at a boot.
	 * A time in the future is therefore from an earlier boot.
	 */
	if (state->reminded_ms < 0 || state->reminded_ms > clock_now_ms())
		state->reminded_ms = 0;
}

int state_load(struct janitor_state *state, const char *spool_dir)
{
	scoped_free char *content = NULL;
	struct text path = { 0 };
	struct json_object *object;
	int rc;

	*state = (struct janitor_state){ .source.uid = NO_UID };
	text_add(&path, "%s/" STATE_FILE, spool_dir);
	rc = file_read(AT_FDCWD, path.str, &content);
	if (rc < 0)
		return rc == -ENOENT ? 0 : rc;
	object = json_tokener_parse(content);
	if (get_number(object, "version") == STATE_VERSION)
		take_fields(object, state);
	else
		rc = -EBADMSG;
	json_object_put(object);
	return rc;
}

int state_save(const struct janitor_state *state, const char *spool_dir)
{
	const struct drain_history *history = &state->history;
	struct json_object *object = json_object_new_object();
	scoped_close int dir_fd = file_open(AT_FDCWD, spool_dir, O_PATH);
	const char *content;
	int rc;

	field_set_number(object, "version", STATE_VERSION);
	field_set_number(object, "seen_ms", (uint64_t)history->seen_ms);
	field_set_flag(object, "was_in_service", history->was_in_service);
	field_set_flag(object, "foreign_failing", history->foreign_failing);
	field_set_text(object, "foreign", history->foreign);
	field_set_text(object, "ours", history->ours);
	field_set_text(object, "ours_before", history->ours_before);
	field_set_number(object, "job", state->source.job_id);
	field_set_number(object, "uid", state->source.uid);
	field_set_text(object, "step", state->source.step);
	field_set_text(object, "user", state->source.user);
	field_set_number(object, "unrecorded", state->unrecorded);
	field_set_number(object, "reminded_ms", (uint64_t)state->reminded_ms);
	content = object ? json_object_to_json_string(object) : NULL;
	rc = content ? file_replace(dir_fd, STATE_FILE, content, 0600) :
		       -ENOMEM;
	json_object_put(object);
	return rc;
}
