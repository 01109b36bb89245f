/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The stored form of the notes. Most are decimal numbers with spaces between
 * them, in the order of their struct's fields.
 *
 * A janitor reads the notes of steps that an older release started. So a name
 * keeps its meaning, and a value only ever gains numbers at its end.
 */
#include "common/cgroup/notes.h"

#include <inttypes.h>
#include <string.h>
#include <sys/xattr.h>

#include "common/proc/proc.h"
#include "common/util/clock.h"
#include "common/util/file.h"
#include "common/util/text.h"

#define PREFIX "trusted.cgroup2x."
#define OWNER PREFIX "owner"
#define USER PREFIX "user"
#define LABELS PREFIX "labels"
#define TERM PREFIX "term"
#define SIGNAL PREFIX "signal"
#define KILL PREFIX "kill"
#define HELPERS PREFIX "helpers"
#define EARLIER_RUN PREFIX "earlier_run"
#define HELD PREFIX "held"
#define LISTENER PREFIX "listener"
#define STUCK PREFIX "stuck"
#define NUMBERS_SIZE 256

enum owner_field {
	OWNER_JOB,
	OWNER_UID,
	OWNER_PID,
	OWNER_START,
	OWNER_CREATED,
	/* A note from release 0.1.0 ends here. */
	OWNER_KILL_WAIT,
	OWNER_TIMEOUT,
	OWNER_HAS_PROGRAM,
	OWNER_EPILOG_IN_JOB,
	/* A note from release 0.2.0 ends here. */
	OWNER_RUN,
	OWNER_SLUID,
	OWNER_FIELDS,
};

static const char *const mark_names[MARK_COUNT] = {
	[MARK_WAIT] = PREFIX "wait",	   [MARK_EMPTY] = PREFIX "empty",
	[MARK_PROGRAM] = PREFIX "program", [MARK_REPORTED] = PREFIX "reported",
	[MARK_DRAINED] = PREFIX "drained", [MARK_JOB_OVER] = PREFIX "job_over",
	[MARK_WARNED] = PREFIX "warned",
};

/*
 * With the marks, these are the notes that describe one run of a step. Those of
 * the first list begin with a time.
 */
static const char *const timed_names[] = { TERM, SIGNAL, KILL, HELPERS };
static const char *const untimed_names[] = { HELD, LISTENER, STUCK };

/* The stored form of a note that has one or two times. */
struct times {
	int64_t first_ms;
	int64_t second_ms; /* not stored if it is 0 */
};

static int write_note(const struct stepcg *cg, const char *name,
		      const char *value, int flags)
{
	if (fsetxattr(cg->step_fd, name, value, strlen(value), flags) != 0)
		return last_error();
	return 0;
}

/* Returns how many numbers it has read, which is no more than "most". */
static int parse_numbers(const char *at, uint64_t *numbers, int most)
{
	int count = 0;

	while (count < most) {
		at = text_number(at + strspn(at, " "), 10, &numbers[count]);
		if (!at)
			break;
		count++;
	}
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

static struct times read_times(const struct stepcg *cg, const char *name)
{
	uint64_t numbers[2] = { 0 };

	read_numbers(cg, name, numbers, 2);
	return (struct times){ (int64_t)numbers[0], (int64_t)numbers[1] };
}

static int write_times(const struct stepcg *cg, const char *name,
		       struct times times, int flags)
{
	struct text value = { 0 };

	text_add(&value, "%" PRId64, times.first_ms);
	if (times.second_ms)
		text_add(&value, " %" PRId64, times.second_ms);
	return write_note(cg, name, value.str, flags);
}

/* Returns -EEXIST if the note is there already. */
static int create_time(const struct stepcg *cg, const char *name,
		       int64_t time_ms)
{
	return write_times(cg, name, (struct times){ .first_ms = time_ms },
			   XATTR_CREATE);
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

	if (fgetxattr(step_fd, LABELS, value, sizeof(value) - 1) < 0)
		return;
	object = json_tokener_parse(value);
	if (!object)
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

void notes_clear_last_run(const struct stepcg *cg)
{
	for (size_t i = 0; i < COUNT_OF(mark_names); i++)
		fremovexattr(cg->step_fd, mark_names[i]);
	for (size_t i = 0; i < COUNT_OF(timed_names); i++)
		fremovexattr(cg->step_fd, timed_names[i]);
	for (size_t i = 0; i < COUNT_OF(untimed_names); i++)
		fremovexattr(cg->step_fd, untimed_names[i]);
}

static void clear_if_before(const struct stepcg *cg, const char *name,
			    int64_t time_ms)
{
	const int64_t noted_ms = read_times(cg, name).first_ms;

	if (noted_ms && noted_ms < time_ms)
		fremovexattr(cg->step_fd, name);
}

void notes_clear_before(const struct stepcg *cg, int64_t time_ms)
{
	const int64_t held_since_ms = notes_read_hold(cg).since_ms;

	for (size_t i = 0; i < COUNT_OF(mark_names); i++)
		clear_if_before(cg, mark_names[i], time_ms);
	for (size_t i = 0; i < COUNT_OF(timed_names); i++)
		clear_if_before(cg, timed_names[i], time_ms);
	clear_if_before(cg, EARLIER_RUN, time_ms);
	if (held_since_ms && held_since_ms < time_ms)
		fremovexattr(cg->step_fd, HELD);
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
		notes_clear_last_run(cg);
	write_note(cg, USER, names->user, 0);
	write_labels(cg, &names->labels);
	return write_note(cg, OWNER, value.str, 0);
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

int notes_mark_at(const struct stepcg *cg, enum mark mark, int64_t time_ms)
{
	return create_time(cg, mark_names[mark], time_ms);
}

int notes_mark(const struct stepcg *cg, enum mark mark)
{
	return notes_mark_at(cg, mark, clock_now_ms());
}

int64_t notes_mark_ms(const struct stepcg *cg, enum mark mark)
{
	return read_times(cg, mark_names[mark]).first_ms;
}

bool notes_all_steps_have(const struct stepcg *cg, enum mark mark)
{
	scoped_close int job_fd = dir_open(cg->step_fd, "..");
	scoped_closedir DIR *job = dir_list(job_fd);
	const char *name;

	while ((name = dir_next(job))) {
		scoped_close int fd = dir_open(job_fd, name);

		if (fgetxattr(fd, mark_names[mark], NULL, 0) < 0)
			return false;
	}
	return job && !errno;
}

static void add_signal(const struct stepcg *cg, const char *name)
{
	const int64_t now_ms = clock_now_ms();
	int64_t first_ms;

	if (create_time(cg, name, now_ms) != -EEXIST)
		return;
	first_ms = read_times(cg, name).first_ms;
	write_times(cg, name, (struct times){ first_ms, now_ms }, 0);
}

static struct signal_note read_signal(const struct stepcg *cg, const char *name)
{
	const struct times times = read_times(cg, name);

	return (struct signal_note){ .first_ms = times.first_ms,
				     .latest_ms = MAX(times.first_ms,
						      times.second_ms) };
}

void notes_add_sigterm(const struct stepcg *cg)
{
	add_signal(cg, TERM);
}

struct signal_note notes_read_sigterm(const struct stepcg *cg)
{
	return read_signal(cg, TERM);
}

void notes_add_signal(const struct stepcg *cg)
{
	add_signal(cg, SIGNAL);
}

struct signal_note notes_read_signal(const struct stepcg *cg)
{
	return read_signal(cg, SIGNAL);
}

void notes_mark_kill(const struct stepcg *cg)
{
	create_time(cg, KILL, clock_now_ms());
}

void notes_write_kill(const struct stepcg *cg, const struct kill_note *note)
{
	write_times(cg, KILL,
		    (struct times){ note->first_ms, note->janitor_ms }, 0);
}

struct kill_note notes_read_kill(const struct stepcg *cg)
{
	const struct times times = read_times(cg, KILL);

	return (struct kill_note){ times.first_ms, times.second_ms };
}

int64_t kill_note_latest_ms(struct kill_note note)
{
	return MAX(note.first_ms, note.janitor_ms);
}

void notes_write_helpers(const struct stepcg *cg,
			 const struct helpers_note *note)
{
	write_times(cg, HELPERS,
		    (struct times){ note->began_ms, note->ended_ms }, 0);
}

struct helpers_note notes_read_helpers(const struct stepcg *cg)
{
	const struct times times = read_times(cg, HELPERS);

	return (struct helpers_note){ times.first_ms, times.second_ms };
}

/*
 * This replaces the note of any run before the last one. A drain for that older
 * run must not count as a drain for the processes that the last run left.
 */
void notes_inherit(const struct stepcg *cg)
{
	const int64_t killed_ms = kill_note_latest_ms(notes_read_kill(cg));
	const int64_t now_ms = clock_now_ms();
	const struct earlier_run_note note = {
		.killed_ms = killed_ms ? killed_ms : now_ms,
		.drained_ms = notes_mark_ms(cg, MARK_DRAINED) ? now_ms : 0,
	};

	notes_write_earlier_run(cg, &note);
}

void notes_write_earlier_run(const struct stepcg *cg,
			     const struct earlier_run_note *note)
{
	write_times(cg, EARLIER_RUN,
		    (struct times){ note->killed_ms, note->drained_ms }, 0);
}

struct earlier_run_note notes_read_earlier_run(const struct stepcg *cg)
{
	const struct times times = read_times(cg, EARLIER_RUN);

	return (struct earlier_run_note){ times.first_ms, times.second_ms };
}

void notes_clear_earlier_run(const struct stepcg *cg)
{
	fremovexattr(cg->step_fd, EARLIER_RUN);
}

void notes_write_hold(const struct stepcg *cg, const struct hold_note *note)
{
	struct text value = { 0 };

	text_add(&value, "%" PRId64 " %" PRId64, note->past_ms, note->since_ms);
	write_note(cg, HELD, value.str, 0);
}

struct hold_note notes_read_hold(const struct stepcg *cg)
{
	const struct times times = read_times(cg, HELD);

	return (struct hold_note){ times.first_ms, times.second_ms };
}

bool notes_has_hold(const struct stepcg *cg)
{
	return fgetxattr(cg->step_fd, HELD, NULL, 0) >= 0;
}

void notes_write_stuck(const struct stepcg *cg, const char *words)
{
	/*
	 * Each write wakes the janitor, so the same words are not written
	 * again.
	 */
	if (strcmp(notes_read_stuck(cg).str, words) != 0)
		write_note(cg, STUCK, words, 0);
}

struct text notes_read_stuck(const struct stepcg *cg)
{
	struct text words = { 0 };

	fgetxattr(cg->step_fd, STUCK, words.str, sizeof(words.str) - 1);
	words.length = strlen(words.str);
	return words;
}

void notes_write_listener(const struct stepcg *cg,
			  const struct listener_note *note)
{
	struct text value = { 0 };

	text_add(&value, "%d %d %" PRIu64, note->pid, note->fd, note->inode);
	write_note(cg, LISTENER, value.str, 0);
}

bool notes_read_listener(const struct stepcg *cg, const char *step,
			 struct listener_note *note)
{
	scoped_close int fd = -EBADF;
	struct text path = { 0 };
	char value[NUMBERS_SIZE] = "";
	uint64_t numbers[3];

	text_add(&path, "../step_%s", step);
	fd = dir_open(cg->step_fd, path.str);
	if (fd < 0 || fgetxattr(fd, LISTENER, value, sizeof(value) - 1) < 0 ||
	    parse_numbers(value, numbers, 3) < 3)
		return false;
	*note = (struct listener_note){ .pid = (pid_t)numbers[0],
					.fd = (int)numbers[1],
					.inode = numbers[2] };
	return true;
}
