/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What slurmstepd, the janitor and the command tell each other of a step. */
#include "common/cgroup/notes.h"

#include <inttypes.h>
#include <string.h>
#include <sys/xattr.h>

#include "common/proc/proc.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"

/*
 * A slurmd reads the notes of steps that an older release started, so a name
 * keeps its meaning, and a value only ever gains numbers at its end.
 */
#define PREFIX "trusted.cgroup2x."
#define OWNER PREFIX "owner"
#define USER PREFIX "user"
#define LABELS PREFIX "labels"
#define NUMBERS_SIZE 256

enum owner_field {
	OWNER_JOB,
	OWNER_UID,
	OWNER_PID,
	OWNER_START,
	OWNER_CREATED,
	/* Release 0.1.0 writes none of the rest. */
	OWNER_KILL_WAIT,
	OWNER_TIMEOUT,
	OWNER_HAS_PROGRAM,
	OWNER_EPILOG_IN_JOB,
	/* Nor does release 0.2.0 write these. */
	OWNER_RUN,
	OWNER_SLUID,
	OWNER_FIELDS,
};

static const char *const note_names[NOTE_COUNT] = {
	[NOTE_TERM] = PREFIX "term",
	[NOTE_KILL] = PREFIX "kill",
	[NOTE_HELPERS] = PREFIX "helpers",
	[NOTE_WAIT] = PREFIX "wait",
	[NOTE_EMPTY] = PREFIX "empty",
	[NOTE_PROGRAM] = PREFIX "program",
	[NOTE_REPORTED] = PREFIX "reported",
	[NOTE_DRAINED] = PREFIX "drained",
	[NOTE_JOB_OVER] = PREFIX "job_over",
	[NOTE_EARLIER_RUN] = PREFIX "earlier_run",
	[NOTE_HELD] = PREFIX "held",
	[NOTE_SIGNAL] = PREFIX "signal",
	[NOTE_WARNED] = PREFIX "warned",
	[NOTE_LISTENER] = PREFIX "listener",
	[NOTE_STUCK] = PREFIX "stuck",
};

static int write_note(const struct stepcg *cg, const char *name,
		      const char *value, int flags)
{
	return fsetxattr(cg->step_fd, name, value, strlen(value), flags) ?
		       last_error() :
		       0;
}

/* Returns how many there were, up to most. */
static int parse_numbers(const char *at, uint64_t *numbers, int most)
{
	int count = 0;

	while (count < most &&
	       (at = text_number(at + strspn(at, " "), 10, &numbers[count])))
		count++;
	return count;
}

static int read_numbers(const struct stepcg *cg, const char *name,
			uint64_t *numbers, int most)
{
	char value[NUMBERS_SIZE] = "";

	if (fgetxattr(cg->step_fd, name, value, sizeof(value) - 1) < 0)
		return last_error();
	return parse_numbers(value, numbers, most);
}

static void write_labels(const struct stepcg *cg,
			 const struct job_labels *labels)
{
	scoped_json struct json_object *object = json_object_new_object();
	const char *text;

	event_set_source(object, &(struct event_source){ .uid = NO_UID,
							 .labels = *labels });
	text = object ? json_object_to_json_string(object) : NULL;
	if (text)
		write_note(cg, LABELS, text, 0);
}

static void read_labels(int step_fd, struct job_labels *labels)
{
	char value[TEXT_SIZE] = "";
	struct event_source source;
	struct json_object *object;

	if (fgetxattr(step_fd, LABELS, value, sizeof(value) - 1) < 0 ||
	    !(object = json_tokener_parse(value)))
		return;
	event_get_source(object, &source);
	*labels = source.labels;
	json_object_put(object);
}

static struct job_labels read_sibling(const struct stepcg *cg, const char *path)
{
	scoped_close int fd = dir_open(cg->step_fd, path);
	struct job_labels labels = { 0 };

	read_labels(fd, &labels);
	return labels;
}

void notes_add_job_labels(const struct stepcg *cg, struct job_labels *labels)
{
	struct job_labels batch = read_sibling(cg, "../step_batch");
	struct job_labels external = read_sibling(cg, "../step_extern");
	const struct job_labels *named = *batch.partition ? &batch : &external;

	if (!labels->array_job) {
		labels->array_job = batch.array_job;
		labels->array_task = batch.array_task;
	}
	if (!labels->het_job) {
		labels->het_job = external.het_job;
		labels->het_offset = external.het_offset;
	}
	if (!*labels->partition) {
		text_copy(labels->account, sizeof(labels->account),
			  named->account);
		text_copy(labels->partition, sizeof(labels->partition),
			  named->partition);
	}
}

static void clear_last_run(const struct stepcg *cg)
{
	for (enum note note = 0; note < NOTE_COUNT; note++)
		if (note != NOTE_EARLIER_RUN)
			notes_clear(cg, note);
}

int notes_claim(const struct stepcg *cg, const struct step_owner *owner,
		const struct event_source *names)
{
	const struct step_timeouts *timeouts = &owner->timeouts;
	struct text value = { 0 };
	struct proc_stat self;
	int rc = proc_stat_read(getpid(), &self);

	if (rc < 0)
		return rc;
	text_add(&value,
		 "%u %u %d %" PRIu64 " %" PRId64 " %" PRId64 " %" PRId64
		 " %d %d %u %" PRIu64,
		 owner->job_id, owner->uid, getpid(), self.start_ticks,
		 clock_now_ms(), timeouts->kill_wait_ms, timeouts->timeout_ms,
		 timeouts->has_program, timeouts->epilog_in_job, owner->run,
		 owner->sluid);
	if (flistxattr(cg->step_fd, NULL, 0) != 0)
		clear_last_run(cg);
	write_note(cg, USER, names->user, 0);
	write_labels(cg, &names->labels);
	return write_note(cg, OWNER, value.str, 0);
}

/* The node's drain for a run before the last does not cover the last one. */
void notes_inherit(const struct stepcg *cg)
{
	int64_t killed_ms = notes_latest_ms(cg, NOTE_KILL);

	notes_clear(cg, NOTE_EARLIER_RUN);
	notes_mark_at(cg, NOTE_EARLIER_RUN,
		      killed_ms ? killed_ms : clock_now_ms());
	if (notes_time_ms(cg, NOTE_DRAINED))
		notes_renew(cg, NOTE_EARLIER_RUN);
}

int notes_read_owner(const struct stepcg *cg, struct step_owner *owner)
{
	uint64_t numbers[OWNER_FIELDS] = { 0 };
	int count = read_numbers(cg, OWNER, numbers, OWNER_FIELDS);

	*owner = (struct step_owner){
		.job_id = (uint32_t)numbers[OWNER_JOB],
		.uid = (uid_t)numbers[OWNER_UID],
		.stepd = (pid_t)numbers[OWNER_PID],
		.stepd_start_ticks = numbers[OWNER_START],
		.created_ms = (int64_t)numbers[OWNER_CREATED],
		.has_timeouts = count > OWNER_EPILOG_IN_JOB,
		.run = (uint32_t)numbers[OWNER_RUN],
		.sluid = numbers[OWNER_SLUID],
		.timeouts = { .kill_wait_ms = (int64_t)numbers[OWNER_KILL_WAIT],
			      .timeout_ms = (int64_t)numbers[OWNER_TIMEOUT],
			      .has_program = numbers[OWNER_HAS_PROGRAM],
			      .epilog_in_job = numbers[OWNER_EPILOG_IN_JOB] },
	};
	if (count <= OWNER_CREATED)
		return count < 0 ? count : -EBADMSG;
	return 0;
}

void notes_read_names(const struct stepcg *cg, struct event_source *names)
{
	char user[sizeof(names->user)] = "";

	fgetxattr(cg->step_fd, USER, user, sizeof(user) - 1);
	text_copy(names->user, sizeof(names->user), user);
	read_labels(cg->step_fd, &names->labels);
}

int64_t notes_claimed_ms(const char *location)
{
	uint64_t numbers[OWNER_FIELDS] = { 0 };
	char value[NUMBERS_SIZE] = "";

	if (getxattr(location, OWNER, value, sizeof(value) - 1) < 0)
		return errno == ENODATA ? 0 : last_error();
	parse_numbers(value, numbers, OWNER_FIELDS);
	return (int64_t)numbers[OWNER_CREATED];
}

int notes_mark_at(const struct stepcg *cg, enum note note, int64_t time_ms)
{
	struct text value = { 0 };

	text_add(&value, "%" PRId64, time_ms);
	return write_note(cg, note_names[note], value.str, XATTR_CREATE);
}

int notes_mark(const struct stepcg *cg, enum note note)
{
	return notes_mark_at(cg, note, clock_now_ms());
}

int notes_renew(const struct stepcg *cg, enum note note)
{
	struct text value = { 0 };
	int rc = notes_mark(cg, note);

	if (rc != -EEXIST)
		return rc;
	text_add(&value, "%" PRId64 " %" PRId64, notes_time_ms(cg, note),
		 clock_now_ms());
	return write_note(cg, note_names[note], value.str, 0);
}

void notes_clear(const struct stepcg *cg, enum note note)
{
	fremovexattr(cg->step_fd, note_names[note]);
}

int64_t notes_time_ms(const struct stepcg *cg, enum note note)
{
	uint64_t time_ms = 0;

	read_numbers(cg, note_names[note], &time_ms, 1);
	return (int64_t)time_ms;
}

int64_t notes_latest_ms(const struct stepcg *cg, enum note note)
{
	uint64_t times_ms[2] = { 0 };

	read_numbers(cg, note_names[note], times_ms, 2);
	return (int64_t)MAX(times_ms[0], times_ms[1]);
}

bool notes_is_renewed(const struct stepcg *cg, enum note note)
{
	uint64_t times_ms[2];

	return read_numbers(cg, note_names[note], times_ms, 2) == 2;
}

bool notes_all_steps_have(const struct stepcg *cg, enum note note)
{
	scoped_close int job_fd = dir_open(cg->step_fd, "..");
	scoped_closedir DIR *job = dir_list(job_fd);
	const char *name;

	while ((name = dir_next(job))) {
		scoped_close int fd = dir_open(job_fd, name);

		if (fgetxattr(fd, note_names[note], NULL, 0) < 0)
			return false;
	}
	return job && !errno;
}

void notes_write_hold(const struct stepcg *cg, const struct hold_time *time)
{
	struct text value = { 0 };

	text_add(&value, "%" PRId64 " %" PRId64, time->past_ms, time->since_ms);
	write_note(cg, note_names[NOTE_HELD], value.str, 0);
}

struct hold_time notes_read_hold(const struct stepcg *cg)
{
	uint64_t times_ms[2] = { 0 };

	read_numbers(cg, note_names[NOTE_HELD], times_ms, 2);
	return (struct hold_time){ (int64_t)times_ms[0], (int64_t)times_ms[1] };
}

bool notes_has_hold(const struct stepcg *cg)
{
	return fgetxattr(cg->step_fd, note_names[NOTE_HELD], NULL, 0) >= 0;
}

void notes_write_stuck(const struct stepcg *cg, const char *words)
{
	/* Each write wakes the janitor. */
	if (strcmp(notes_read_stuck(cg).str, words) != 0)
		write_note(cg, note_names[NOTE_STUCK], words, 0);
}

struct text notes_read_stuck(const struct stepcg *cg)
{
	struct text words = { 0 };

	fgetxattr(cg->step_fd, note_names[NOTE_STUCK], words.str,
		  sizeof(words.str) - 1);
	words.length = strlen(words.str);
	return words;
}

void notes_write_listener(const struct stepcg *cg,
			  const struct listener *listener)
{
	struct text value = { 0 };

	text_add(&value, "%d %d %" PRIu64, listener->pid, listener->fd,
		 listener->inode);
	write_note(cg, note_names[NOTE_LISTENER], value.str, 0);
}

bool notes_read_listener(const struct stepcg *cg, const char *step,
			 struct listener *listener)
{
	scoped_close int fd = -EBADF;
	struct text path = { 0 };
	char value[NUMBERS_SIZE] = "";
	uint64_t numbers[3];

	text_add(&path, "../step_%s", step);
	fd = dir_open(cg->step_fd, path.str);
	if (fd < 0 ||
	    fgetxattr(fd, note_names[NOTE_LISTENER], value, sizeof(value) - 1) <
		    0 ||
	    parse_numbers(value, numbers, 3) < 3)
		return false;
	*listener = (struct listener){ .pid = (pid_t)numbers[0],
				       .fd = (int)numbers[1],
				       .inode = numbers[2] };
	return true;
}
