/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Freezing a step. */
#include "common/cgroup/freezer.h"

#include <fcntl.h>

#include "common/cgroup/notes.h"
#include "common/cgroup/tree.h"
#include "common/util/file.h"
#include "common/util/text.h"
#include "common/thresholds.h"

static int set_frozen(const struct stepcg *cg, int dir_fd, bool frozen)
{
	const struct backend *backend = cg->backend;

	return file_write(dir_fd, backend->freezer_file,
			  frozen ? backend->frozen : backend->thawed);
}

static bool is_frozen(const struct stepcg *cg, int dir_fd)
{
	scoped_free char *state = NULL;

	return file_read(dir_fd, cg->backend->freezer_file, &state) == 0 &&
	       !text_starts(state, cg->backend->thawed);
}

static bool is_wanted_frozen(const struct stepcg *cg)
{
	return notes_time_ms(cg, NOTE_SUSPEND) || notes_time_ms(cg, NOTE_PAUSE);
}

/*
 * The two plugins share no lock. So each changes its note, and then sets the
 * freezer until the notes are the same after the write as they were before.
 */
static int share_freezer(const struct stepcg *cg, enum note note, bool wanted)
{
	int rc = wanted ? notes_mark(cg, note) : 0;
	bool frozen;

	if (rc < 0 && rc != -EEXIST)
		return note == NOTE_SUSPEND ?
			       set_frozen(cg, cg->user_fd, true) :
			       rc;
	if (!wanted)
		notes_clear(cg, note);
	for (int i = 0; i < FREEZER_TRIES; i++) {
		frozen = is_wanted_frozen(cg);
		rc = set_frozen(cg, cg->user_fd, frozen);
		if (frozen == is_wanted_frozen(cg))
			break;
	}
	return rc;
}

int stepcg_suspend(const struct stepcg *cg, bool suspend)
{
	return cg->hierarchy == HIERARCHY_V1 ?
		       share_freezer(cg, NOTE_SUSPEND, suspend) :
		       set_frozen(cg, cg->user_fd, suspend);
}

bool stepcg_is_suspended(const struct stepcg *cg)
{
	if (cg->hierarchy == HIERARCHY_V1 && notes_time_ms(cg, NOTE_PAUSE))
		return notes_time_ms(cg, NOTE_SUSPEND) != 0;
	return is_frozen(cg, cg->user_fd);
}

bool stepcg_can_pause(const struct stepcg *cg)
{
	struct step_owner owner;

	if (faccessat(cg->user_fd, cg->backend->freezer_file, F_OK, 0) < 0)
		return false;
	/* The stock proctrack plugin would suspend without a note. */
	return cg->hierarchy == HIERARCHY_V2 ||
	       (notes_read_owner(cg, &owner) == 0 && owner.stepd == cg->stepd);
}

static int pause_tasks(const struct stepcg *cg, bool pause)
{
	scoped_closedir DIR *user = dir_list(cg->user_fd);
	const char *name;
	int rc = 0;

	while ((name = dir_next(user))) {
		scoped_close int task = text_starts(name, "task_") ?
						dir_open(cg->user_fd, name) :
						-ENOENT;

		tree_note_error(&rc,
				task < 0 ? task : set_frozen(cg, task, pause));
	}
	if (errno && cg->user_fd >= 0)
		tree_note_error(&rc, last_error());
	return rc;
}

int stepcg_pause(const struct stepcg *cg, bool pause)
{
	if (pause && !stepcg_can_pause(cg))
		return -EOPNOTSUPP;
	if (cg->hierarchy == HIERARCHY_V1)
		return pause || stepcg_can_pause(cg) || stepcg_is_paused(cg) ?
			       share_freezer(cg, NOTE_PAUSE, pause) :
			       0;
	/* Beside the stock proctrack plugin, the janitor has no other sign. */
	if (pause)
		notes_mark(cg, NOTE_PAUSE);
	return pause_tasks(cg, pause);
}

bool stepcg_is_paused(const struct stepcg *cg)
{
	scoped_closedir DIR *user = NULL;
	const char *name;

	if (cg->hierarchy == HIERARCHY_V1)
		return notes_time_ms(cg, NOTE_PAUSE) != 0;
	user = dir_list(cg->user_fd);
	while ((name = dir_next(user))) {
		scoped_close int task = text_starts(name, "task_") ?
						dir_open(cg->user_fd, name) :
						-ENOENT;

		if (task >= 0 && is_frozen(cg, task))
			return true;
	}
	return false;
}

int stepcg_freeze_for_kill(const struct stepcg *cg)
{
	return set_frozen(cg, cg->user_fd, true);
}

static int thaw_one(int dir_fd, void *data)
{
	(void)data;
	return file_write(dir_fd, "freezer.state", "THAWED");
}

/* On v1 a frozen process does not die, and a job may freeze its own cgroups. */
int stepcg_thaw_after_kill(const struct stepcg *cg)
{
	const struct tree_visitor thawer = { .enter = thaw_one };
	bool v1 = cg->hierarchy == HIERARCHY_V1;
	int rc = cg->user_fd < 0 ? 0 : -EAGAIN;

	if (v1) {
		notes_clear(cg, NOTE_SUSPEND);
		notes_clear(cg, NOTE_PAUSE);
	}
	for (int i = 0; i < FREEZER_TRIES && rc < 0 && !tree_vanished(rc); i++)
		rc = v1 ? tree_walk(cg->user_fd, &thawer) :
			  set_frozen(cg, cg->user_fd, false);
	return tree_vanished(rc) ? 0 : rc;
}
