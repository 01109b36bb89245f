/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the janitor keeps on disk: one JSON object. */
#include "janitor/state_file.h"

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
	text_copy(to, size, event_get_text(object, key));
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
	state->reminded_ms = get_number(object, "reminded_ms");
	/* The monotonic clock starts again at a boot. */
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

static int replace(const char *spool_dir, const char *content)
{
	static const char temporary[] = STATE_FILE ".new";
	scoped_close int dir =
		file_open(AT_FDCWD, spool_dir, O_RDONLY | O_DIRECTORY);
	scoped_close int fd = -EBADF;
	int rc;

	if (dir < 0)
		return dir;
	unlinkat(dir, temporary, 0);
	fd = file_open(dir, temporary, O_WRONLY | O_CREAT | O_EXCL);
	if (fd < 0)
		return fd;
	/* No fsync: it can hang, and a lost file costs only a resume. */
	rc = fd_write_all(fd, content, strlen(content));
	if (rc == 0 && renameat(dir, temporary, dir, STATE_FILE) < 0)
		rc = last_error();
	return rc;
}

int state_save(const struct janitor_state *state, const char *spool_dir)
{
	const struct drain_history *history = &state->history;
	struct json_object *object = json_object_new_object();
	const char *content;
	int rc;

	event_set_number(object, "version", STATE_VERSION);
	event_set_number(object, "seen_ms", (uint64_t)history->seen_ms);
	event_set_flag(object, "was_in_service", history->was_in_service);
	event_set_flag(object, "foreign_failing", history->foreign_failing);
	event_set_text(object, "foreign", history->foreign);
	event_set_text(object, "ours", history->ours);
	event_set_text(object, "ours_before", history->ours_before);
	event_set_number(object, "job", state->source.job_id);
	event_set_number(object, "uid", state->source.uid);
	event_set_text(object, "step", state->source.step);
	event_set_text(object, "user", state->source.user);
	event_set_number(object, "reminded_ms", (uint64_t)state->reminded_ms);
	content = object ? json_object_to_json_string(object) : NULL;
	rc = content ? replace(spool_dir, content) : -ENOMEM;
	json_object_put(object);
	return rc;
}
