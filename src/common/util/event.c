/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The event record. */
#include "common/util/event.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"
#include "common/thresholds.h"

struct word event_job_word(const struct event_source *source)
{
	const struct job_labels *job = &source->labels;
	struct word word;

	if (job->array_job)
		snprintf(word.str, sizeof(word.str), "%u_%u", job->array_job,
			 job->array_task);
	else if (job->het_job)
		snprintf(word.str, sizeof(word.str), "%u+%u", job->het_job,
			 job->het_offset);
	else
		snprintf(word.str, sizeof(word.str), "%u", source->job_id);
	return word;
}

struct word event_step_word(const struct event_source *source)
{
	struct word word;

	snprintf(word.str, sizeof(word.str), "%.21s.%.17s",
		 event_job_word(source).str, source->step);
	return word;
}

void event_set(struct json_object *event, const char *key,
	       struct json_object *value)
{
	if (!event || !value || json_object_object_add(event, key, value) < 0)
		json_object_put(value);
}

void event_append(struct json_object *array, struct json_object *value)
{
	if (!array || !value || json_object_array_add(array, value) < 0)
		json_object_put(value);
}

void event_set_text(struct json_object *event, const char *key,
		    const char *value)
{
	if (*value)
		event_set(event, key, json_object_new_string(value));
}

void event_set_number(struct json_object *event, const char *key,
		      uint64_t value)
{
	event_set(event, key,
		  json_object_new_int64((int64_t)MIN(value, INT64_MAX)));
}

void event_set_flag(struct json_object *event, const char *key, bool value)
{
	event_set(event, key, json_object_new_boolean(value));
}

void event_set_source(struct json_object *event,
		      const struct event_source *source)
{
	const struct job_labels *job = &source->labels;

	if (source->job_id)
		event_set_number(event, "job", source->job_id);
	event_set_text(event, "step", source->step);
	if (source->uid != NO_UID)
		event_set_number(event, "uid", source->uid);
	event_set_text(event, "user", source->user);
	if (job->array_job) {
		event_set_number(event, "array_job", job->array_job);
		event_set_number(event, "array_task", job->array_task);
	}
	if (job->het_job) {
		event_set_number(event, "het_job", job->het_job);
		event_set_number(event, "het_offset", job->het_offset);
	}
	event_set_text(event, "account", job->account);
	event_set_text(event, "partition", job->partition);
}

uint64_t event_get_number(struct json_object *event, const char *key)
{
	int64_t value =
		json_object_get_int64(json_object_object_get(event, key));

	return (uint64_t)MAX(value, 0);
}

const char *event_get_text(struct json_object *event, const char *key)
{
	const char *value =
		json_object_get_string(json_object_object_get(event, key));

	return value ? value : "";
}

struct json_object *event_get_item(struct json_object *event, const char *key,
				   size_t index)
{
	struct json_object *array = json_object_object_get(event, key);

	return json_object_is_type(array, json_type_array) ?
		       json_object_array_get_idx(array, index) :
		       NULL;
}

void event_get_source(struct json_object *event, struct event_source *source)
{
	struct job_labels *job = &source->labels;

	*source = (struct event_source){
		.job_id = (uint32_t)event_get_number(event, "job"),
		.uid = json_object_object_get(event, "uid") ?
			       (uid_t)event_get_number(event, "uid") :
			       NO_UID,
	};
	text_copy(source->step, sizeof(source->step),
		  event_get_text(event, "step"));
	text_copy(source->user, sizeof(source->user),
		  event_get_text(event, "user"));
	job->array_job = (uint32_t)event_get_number(event, "array_job");
	job->array_task = (uint32_t)event_get_number(event, "array_task");
	job->het_job = (uint32_t)event_get_number(event, "het_job");
	job->het_offset = (uint32_t)event_get_number(event, "het_offset");
	text_copy(job->account, sizeof(job->account),
		  event_get_text(event, "account"));
	text_copy(job->partition, sizeof(job->partition),
		  event_get_text(event, "partition"));
}

struct json_object *event_create(const char *kind,
				 const struct event_source *source)
{
	struct json_object *event = json_object_new_object();

	event_set_number(event, "version", EVENT_VERSION);
	event_set_text(event, "time", utc_time_word(clock_wall_ms()).str);
	event_set_text(event, "event", kind);
	event_set_text(event, "node", source->node);
	event_set_source(event, source);
	return event;
}

static bool lock(int fd)
{
	for (int i = 0; i < RECORD_LOCK_TRIES; i++) {
		if (flock(fd, LOCK_EX | LOCK_NB) == 0)
			return true;
		if (errno != EWOULDBLOCK)
			break;
		clock_sleep_ms(LOCK_POLL_MS);
	}
	return false;
}

/* A single write under O_APPEND does not interleave, even without the lock. */
static int append(int fd, const char *line, bool locked)
{
	scoped_free char *record = NULL;
	off_t size = lseek(fd, 0, SEEK_END);
	char last = '\n';
	ssize_t written;
	int length;

	/* A crash may have left half a line; ours starts on a new one. */
	if (locked && size > 0 && pread(fd, &last, 1, size - 1) != 1)
		last = '\n';
	length = asprintf(&record, "%s%s\n", last == '\n' ? "" : "\n", line);
	if (length < 0) {
		record = NULL;
		return -ENOMEM;
	}
	written = write(fd, record, (size_t)length);
	if (written < 0)
		return last_error();
	if (written < length && locked &&
	    lseek(fd, 0, SEEK_END) == size + written && ftruncate(fd, size) < 0)
		return last_error();
	return written < length ? -ENOSPC : 0;
}

int event_write(const char *path, const char *line)
{
	scoped_close int fd = file_open(AT_FDCWD, path,
					O_RDWR | O_APPEND | O_CREAT |
						O_NOFOLLOW | O_NONBLOCK);
	struct stat status;
	int rc;

	if (fd < 0)
		return fd;
	if (fstat(fd, &status) < 0)
		return last_error();
	/* The folder may belong to SlurmUser, who could plant a link in it. */
	if (!S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
	    status.st_nlink > 1)
		return -EPERM;
	if ((status.st_mode & 07777) != 0600 && fchmod(fd, 0600) < 0)
		return last_error();
	rc = append(fd, line, lock(fd));
	/* A child that another thread has just forked shares the lock. */
	flock(fd, LOCK_UN);
	return rc;
}
