/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A model of slurmd, from its req.c and cred_context.c. */
#include <fcntl.h>
#include <string.h>

#include "common/cgroup/job_lock.h"
#include "world.h"

#define REGISTRATION_MS (100 * SECOND_MS)

struct cred_list {
	size_t count;
	struct job_entry entries[RUNS_MAX];
	int64_t expiries_s[RUNS_MAX]; /* 0 until the job's steps are gone */
	int64_t revoked_ms[RUNS_MAX];
};

/* The thread that ends a job. */
struct termination {
	struct run *run; /* NULL if there is none */
	enum {
		AWAITS_LAUNCHES,
		AWAITS_SIGTERM,
		AWAITS_KILL_WAIT,
		AWAITS_EXITS,
	} stage;
	int64_t kill_ms;
};

static struct {
	bool is_up;
	bool starts_cold;
	int64_t register_ms;
	struct cred_list list;
	struct cred_list saved;
	struct termination terminations[RUNS_MAX];
	struct message messages[MESSAGES_MAX];
	size_t message_count;
} slurmd;

static int64_t node_time_s(void)
{
	return (world.now_ms + world.node_clock_ms) / SECOND_MS;
}

/* Before 25.11 slurmd knows a job only by its id, and sluid is 0. */
static bool is_same_job(const struct run *one, const struct run *other)
{
	return one->job_id == other->job_id && one->sluid == other->sluid;
}

static void drop_entry(size_t index)
{
	struct cred_list *list = &slurmd.list;

	list->count--;
	list->entries[index] = list->entries[list->count];
	list->expiries_s[index] = list->expiries_s[list->count];
	list->revoked_ms[index] = list->revoked_ms[list->count];
}

static size_t find_entry(const struct run *run)
{
	struct cred_list *list = &slurmd.list;
	size_t index = 0;

	for (size_t i = list->count; i--;)
		if (list->expiries_s[i] && list->expiries_s[i] < node_time_s())
			drop_entry(i);
	while (index < list->count &&
	       (list->entries[index].job_id != run->job_id ||
		list->entries[index].sluid != run->sluid))
		index++;
	if (index == list->count) {
		list->entries[list->count++] =
			(struct job_entry){ run->job_id, run->sluid,
					    (uint64_t)node_time_s(), 0 };
		list->expiries_s[index] = 0;
	}
	return index;
}

static void save(void)
{
	const struct cred_list *list = &slurmd.list;

	if (world.now_ms < world.until.spool_broken_ms)
		return;
	slurmd.saved = *list;
	cred_file_save(world.history->release, list->entries, list->count);
	FOR_EACH_STEP (step)
		for (size_t i = 0; i < list->count; i++)
			step->end_was_saved |=
				list->entries[i].job_id == step->run->job_id &&
				list->entries[i].sluid == step->run->sluid &&
				list->entries[i].revoked_s &&
				step->run->ended_ms &&
				list->revoked_ms[i] >= MAX(step->created_ms,
							   step->run->ended_ms);
	FOR_EACH_STEP (step)
		if (step->end_was_saved && !step->end_saved_ms)
			step->end_saved_ms = world.now_ms;
}

static bool takes_credential(const struct message *message)
{
	size_t index = find_entry(message->run);
	int64_t revoked_s = (int64_t)slurmd.list.entries[index].revoked_s;

	if (world.now_ms > message->sent_ms + world.history->cred_expire_ms ||
	    (revoked_s && message->sent_s <= revoked_s))
		return false;
	if (revoked_s) {
		drop_entry(index);
		find_entry(message->run);
	}
	return true;
}

/* Returns false while the janitor has the job's lock. */
static bool launch(const struct message *message)
{
	scoped_close int lock =
		job_lock_for_cleanup("spool", message->run->job_id);

	if (lock == -EAGAIN)
		return false;
	if (world.step_count < STEPS_MAX && takes_credential(message))
		stepd_launch(message);
	return true;
}

/* A request that is late or repeated ends the job's next run too. */
static void terminate(const struct message *message)
{
	struct run *run = message->run;
	size_t index = find_entry(run);
	struct job_entry *entry = &slurmd.list.entries[index];
	struct termination *free_slot = NULL;

	trace("slurmd is told to end run %u of job %u", run->number,
	      run->job_id);
	FOR_EACH_STEP (step)
		if (is_same_job(step->run, run) && !step->run->ended_ms)
			step->run->ended_ms = world.now_ms;
	if (!entry->revoked_s || (int64_t)entry->revoked_s < run->start_s) {
		entry->revoked_s = (uint64_t)message->sent_s;
		slurmd.list.expiries_s[index] = 0;
		slurmd.list.revoked_ms[index] = world.now_ms;
		save();
	}
	for (size_t i = 0; i < RUNS_MAX; i++) {
		struct termination *slot = &slurmd.terminations[i];

		if (slot->run && is_same_job(slot->run, run))
			return;
		free_slot = slot->run ? free_slot : slot;
	}
	if (free_slot)
		*free_slot = (struct termination){
			.run = run,
			.stage = message->kind == ABORT ? AWAITS_KILL_WAIT :
							  AWAITS_LAUNCHES,
		};
}

static void advance(struct termination *termination)
{
	const int64_t wait_ms = MAX(world.history->timeouts.kill_wait_ms, 5000);
	struct step *steps[STEPS_MAX];
	size_t count = 0;
	bool is_held = false;

	FOR_EACH_STEP (step) {
		if (!is_same_job(step->run, termination->run) ||
		    !stepd_is_alive(step))
			continue;
		steps[count++] = step;
		is_held |= !is_due(step->launched_ms) || step->must_term;
	}
	if (!count) {
		slurmd.list.expiries_s[find_entry(termination->run)] =
			node_time_s() +
			world.history->cred_expire_ms / SECOND_MS;
		save();
		controller_hear_epilog(termination->run);
		termination->run = NULL;
		return;
	}
	if (termination->stage == AWAITS_EXITS ||
	    (termination->stage == AWAITS_KILL_WAIT ?
		     !is_due(termination->kill_ms) :
		     is_held))
		return;
	for (size_t i = 0; i < count; i++) {
		if (!steps[i]->run->ended_ms)
			steps[i]->run->ended_ms = world.now_ms;
		steps[i]->must_term |= termination->stage == AWAITS_LAUNCHES;
		steps[i]->must_kill |= termination->stage == AWAITS_KILL_WAIT;
	}
	termination->kill_ms = world.now_ms + wait_ms;
	termination->stage++;
	is_due(world.now_ms + 1);
}

void slurmd_send(struct message message)
{
	bool is_late = world.now_ms < world.until.messages_late_ms;

	if (slurmd.message_count == MESSAGES_MAX ||
	    (world.now_ms < world.until.messages_lost_ms && pick(0, 1)))
		return;
	message.sent_ms = world.now_ms;
	message.sent_s = (world.now_ms + world.controller_clock_ms) / SECOND_MS;
	message.due_ms = world.now_ms + pick(1, is_late ? 15000 : 50);
	slurmd.messages[slurmd.message_count++] = message;
	is_due(message.due_ms);
}

static void take_messages(void)
{
	size_t kept = 0;

	for (size_t i = 0; i < slurmd.message_count; i++) {
		struct message *message = &slurmd.messages[i];
		bool is_taken = is_due(message->due_ms);

		if (is_taken && slurmd.is_up && message->kind != LAUNCH)
			terminate(message);
		else if (is_taken && slurmd.is_up && !launch(message))
			is_taken = is_due(message->due_ms = world.now_ms + 10);
		if (!is_taken)
			slurmd.messages[kept++] = *message;
	}
	slurmd.message_count = kept;
}

/* "slurmd -c" forgets its list, and has every slurmstepd kill its step. */
static void start(void)
{
	trace("slurmd starts");
	slurmd.is_up = true;
	slurmd.list = slurmd.saved;
	if (slurmd.starts_cold)
		slurmd.list.count = 0;
	FOR_EACH_STEP (step) {
		step->must_kill |= slurmd.starts_cold;
		step->end_was_saved &= !slurmd.starts_cold;
	}
	slurmd.starts_cold = false;
	slurmd.register_ms = 0;
	host_start_janitor();
	is_due(world.now_ms + 1);
}

void slurmd_stop(int64_t span_ms, bool saves, bool starts_cold)
{
	if (slurmd.is_up && saves)
		save();
	host_stop_janitor();
	slurmd.is_up = false;
	slurmd.starts_cold = starts_cold;
	memset(slurmd.terminations, 0, sizeof(slurmd.terminations));
	world.until.slurmd_away_ms = world.now_ms + span_ms;
}

void slurmd_act(void)
{
	if (!slurmd.is_up && is_due(world.until.slurmd_away_ms))
		start();
	take_messages();
	if (!slurmd.is_up)
		return;
	FOR_EACH_STEP (step) {
		if (step->is_reported_launched || !is_due(step->launched_ms))
			continue;
		step->is_reported_launched = true;
		if (strcmp(step->name, "batch") != 0)
			save();
	}
	for (size_t i = 0; i < RUNS_MAX; i++)
		if (slurmd.terminations[i].run)
			advance(&slurmd.terminations[i]);
	if (is_due(slurmd.register_ms))
		is_due(slurmd.register_ms =
			       world.now_ms + (controller_hear_registration() ?
						       REGISTRATION_MS :
						       SECOND_MS));
}

bool slurmd_is_up(void)
{
	return slurmd.is_up;
}

void slurmd_reset(void)
{
	memset(&slurmd, 0, sizeof(slurmd));
}
