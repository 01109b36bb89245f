/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What slurmstepd, the janitor and the command tell each other of a step. */
#include "common/cgroup/notes.h"

#include <inttypes.h>
#include <string.h>
#include <sys/xattr.h>

#include "common/proc/proc.h"
#include "common/util/clock.h"
#include "common/util/text.h"

/*
 * A slurmd reads the notes of steps that an older release started, so a name
 * keeps its meaning, and a value only ever gains numbers at its end.
 */
#define PREFIX "trusted.cgroup2x."
#define OWNER PREFIX "owner"
#define USER PREFIX "user"

static const char *const names[NOTE_COUNT] = {
	[NOTE_TERM] = PREFIX "term",	   [NOTE_KILL] = PREFIX "kill",
	[NOTE_WAIT] = PREFIX "wait",	   [NOTE_EMPTY] = PREFIX "empty",
	[NOTE_PROGRAM] = PREFIX "program", [NOTE_REPORTED] = PREFIX "reported",
	[NOTE_DRAINED] = PREFIX "drained",
};

static int write_note(const struct stepcg *cg, const char *name,
		      const char *value, int flags)
{
	return fsetxattr(cg->step_fd, name, value, strlen(value), flags) ?
		       last_error() :
		       0;
}

static int read_numbers(const struct stepcg *cg, const char *name,
			uint64_t *numbers, size_t count)
{
	char value[256] = "";
	const char *at = value;

	if (fgetxattr(cg->step_fd, name, value, sizeof(value) - 1) < 0)
		return last_error();
	for (size_t i = 0; i < count; i++) {
		at = text_number(at + strspn(at, " "), 10, &numbers[i]);
		if (!at)
			return -EBADMSG;
	}
	return 0;
}

int notes_claim(const struct stepcg *cg, uint32_t job_id, uid_t uid,
		const char *user)
{
	struct text value = { 0 };
	struct proc_stat self;
	int rc = proc_stat_read(getpid(), &self);

	if (rc < 0)
		return rc;
	text_add(&value, "%u %u %d %" PRIu64 " %" PRId64, job_id, uid, getpid(),
		 self.start_ticks, clock_now_ms());
	for (size_t i = 0; i < NOTE_COUNT; i++)
		fremovexattr(cg->step_fd, names[i]);
	write_note(cg, USER, user, 0);
	return write_note(cg, OWNER, value.str, 0);
}

int notes_read_owner(const struct stepcg *cg, struct step_owner *owner)
{
	uint64_t numbers[5] = { 0 };
	int rc = read_numbers(cg, OWNER, numbers, COUNT_OF(numbers));

	*owner = (struct step_owner){
		.job_id = (uint32_t)numbers[0],
		.uid = (uid_t)numbers[1],
		.stepd = (pid_t)numbers[2],
		.stepd_start_ticks = numbers[3],
		.created_ms = (int64_t)numbers[4],
	};
	if (rc == 0)
		fgetxattr(cg->step_fd, USER, owner->user,
			  sizeof(owner->user) - 1);
	return rc;
}

bool notes_owner_lives(const struct step_owner *owner)
{
	struct proc_status status;
	struct proc_stat stat = { 0 };
	int rc = proc_status_read(owner->stepd, &status);

	/* The name comes first: reading the stat of a stranger could block. */
	if (rc == 0 &&
	    (proc_is_dying(&status) || !text_starts(status.name, "slurmstepd")))
		return false;
	if (rc == 0)
		rc = proc_stat_read(owner->stepd, &stat);
	/* When we cannot tell, it lives. */
	if (rc < 0)
		return rc != -ENOENT && rc != -ESRCH;
	return stat.start_ticks == owner->stepd_start_ticks;
}

int notes_mark(const struct stepcg *cg, enum note note)
{
	struct text value = { 0 };

	text_add(&value, "%" PRId64, clock_now_ms());
	return write_note(cg, names[note], value.str, XATTR_CREATE);
}

int64_t notes_time_ms(const struct stepcg *cg, enum note note)
{
	uint64_t time_ms = 0;

	read_numbers(cg, names[note], &time_ms, 1);
	return (int64_t)time_ms;
}
