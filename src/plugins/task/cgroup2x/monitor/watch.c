/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The step under watch. */
#include "plugins/task/cgroup2x/monitor/watch.h"

#include "common/cgroup/kill.h"
#include "common/cgroup/notes.h"

bool watch_enforces(const struct watch *watch)
{
	return watch->settings.value[SETTING_ENFORCE];
}

bool watch_kills_step(const struct watch *watch)
{
	return !watch->is_extern &&
	       (watch->has_oom_kill_step ||
		(watch_enforces(watch) &&
		 watch->settings.value[SETTING_OOM_POLICY] ==
			 POLICY_KILL_STEP));
}

void watch_end_step(struct watch *watch)
{
	if (atomic_exchange(&watch->ended, true))
		return;
	stepcg_kill(watch->cg, 0);
	notes_mark(watch->cg, NOTE_KILL);
	if (watch->end_elsewhere)
		watch->end_elsewhere(watch->data);
}

void watch_add_opt_out(const struct watch *watch, struct text *message,
		       const char *goal, enum setting setting,
		       const char *value)
{
	if (watch->settings.value[SETTING_USER_OVERRIDES])
		text_add(message, " To %s, export %s=%s.", goal,
			 setting_variable(setting), value);
	else
		text_add(message,
			 " Only the administrator can change this (%s).",
			 setting_name(setting));
}
