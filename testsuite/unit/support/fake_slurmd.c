/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A janitor on the fake step. */
#include "fake_slurmd.h"

#include <inttypes.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/xattr.h>

#include "calls.h"
#include "capture.h"
#include "janitor/slurm/controller.h"
#include "cred_file.h"
#include "janitor/janitor.h"
#include "janitor/drain/state_file.h"
#include "scratch.h"
#include "unit.h"
#include <sys/wait.h>
#include "janitor/slurm/ids.h"
#include "common/util/child.h"

/* More turns than this at one instant mean that the janitor spins. */
#define TURNS_MAX 100

struct fake_slurmd slurmd;

static struct janitor *janitor;
static size_t descriptors;

int controller_view_job(const char *node, uint32_t job_id, uint64_t sluid,
			struct job_view *view)
{
	(void)node;
	(void)sluid;
	slurmd.controller->job_queries++;
	*view = (struct job_view){ .job_id = job_id,
				   .over = slurmd.controller->job_is_over,
				   .run = slurmd.run };
	return slurmd.controller->is_down ? -ECONNREFUSED : 0;
}

int controller_view_node(const char *node, struct drain_view *view)
{
	struct fake_controller *controller = slurmd.controller;

	(void)node;
	controller->reads++;
	AWAIT(!controller->hangs);
	*view = controller->node;
	view->reason_age_ms = clock_now_ms() - controller->reason_ms;
	return controller->is_down ? -ECONNREFUSED : 0;
}

void controller_drain(const char *reason)
{
	struct fake_controller *controller = slurmd.controller;

	controller->node.drained = true;
	controller->reason_ms = clock_now_ms();
	text_copy(controller->node.reason, DRAIN_REASON_SIZE, reason);
}

int controller_change_node(const char *node, enum node_change change,
			   const char *reason)
{
	struct fake_controller *controller = slurmd.controller;
	struct janitor_state stored;

	(void)node;
	if (controller->is_down || controller->refuses_writes)
		return -ECONNREFUSED;
	if (change == NODE_UNDRAIN) {
		controller->node = (struct drain_view){ 0 };
		controller->resumes++;
		return 0;
	}
	state_load(&stored, "spool");
	text_copy(controller->stored, DRAIN_REASON_SIZE, stored.history.ours);
	controller_drain(reason);
	if (!controller->drains++)
		controller->first_drain_ms = clock_now_ms();
	return 0;
}

const char *controller_error(int rc)
{
	return strerror(-rc);
}

uint32_t step_number_of(const char *step)
{
	(void)step;
	return 0;
}

bool job_is_no_allocate(uint32_t job_id)
{
	(void)job_id;
	return false;
}

void slurmd_save(enum listing listing)
{
	const struct job_entry entry = {
		.job_id = listing == UNLISTED ? 16 : 17,
		.revoked_s = listing == REVOKED ?
				     (uint64_t)(clock_wall_ms() / SECOND_MS) :
				     0,
	};

	cred_file_save(LAYOUT_24_11, &entry, 1);
}

void slurmd_claim(const struct step_timeouts *timeouts)
{
	struct text note = { 0 };

	slurmd_run_for(10);
	slurmd.run++;
	slurmd.stepd = fake_spawn(
		&(struct fake_process){ .stepd = true, .asleep = true });
	notes_clear_last_run(slurmd.cg);
	text_add(&note, "17 1000 %d 0 %" PRId64, slurmd.stepd->pid,
		 clock_now_ms());
	if (timeouts)
		text_add(&note, " %" PRId64 " %" PRId64 " %d %d %u",
			 timeouts->kill_wait_ms, timeouts->timeout_ms,
			 timeouts->has_program, timeouts->epilog_in_job,
			 slurmd.run);
	assert_int_equal(fsetxattr(slurmd.cg->step_fd, "trusted.cgroup2x.owner",
				   note.str, note.length, 0),
			 0);
}

void slurmd_launch(const struct step_timeouts *timeouts)
{
	slurmd_claim(timeouts);
	slurmd_run_for(10);
}

void slurmd_start(void)
{
	janitor = janitor_create(&slurmd.config, capture_directly());
	assert_non_null(janitor);
	slurmd.due_ms = 0;
}

static void await_children(void)
{
	while (wait(NULL) > 0)
		continue;
}

void slurmd_stop(void)
{
	janitor_destroy(janitor);
	janitor = NULL;
	slurmd.controller->hangs = false;
	await_children();
}

static size_t count_settled_descriptors(void)
{
	child_has_many_stuck(NULL);
	return count_descriptors();
}

void slurmd_open(const struct step_timeouts *timeouts)
{
	descriptors = count_settled_descriptors();
	slurmd = (struct fake_slurmd){
		.config = { .node = "node1",
			    .layout = { .hierarchy = HIERARCHY_V2,
					.mount = "cgroup",
					.slice = "/system.slice" },
			    .spool_dir = "spool",
			    .timeouts = *timeouts,
			    .has_our_proctrack = true },
		.cg = fake_step_create(HIERARCHY_V2),
		.controller = mmap(NULL, sizeof(*slurmd.controller),
				   PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0),
	};
	assert_true(slurmd.controller != MAP_FAILED);
	settings_init(&slurmd.config.settings);
	slurmd.config.settings.value[SETTING_AUTO_RESUME] = 1;
	fake_pidfds();
	calls_simulate_time(0, NULL);
	/* The same seed gives the same run, whatever the real time. */
	clock_sleep_ms(SECOND_MS - clock_now_ms() % SECOND_MS);
	put("log", "");
	put("events", "");
	slurmd_save(UNLISTED);
	slurmd_start();
	slurmd_launch(timeouts);
}

void slurmd_close(void)
{
	slurmd_stop();
	munmap(slurmd.controller, sizeof(*slurmd.controller));
	fake_step_destroy(slurmd.cg);
	remove_all("spool");
	assert_int_equal(count_settled_descriptors(), descriptors);
}

void slurmd_attend(void)
{
	slurmd.due_ms = janitor_run_due(janitor);
}

static bool has_work(void)
{
	struct pollfd events = { .fd = janitor_fd(janitor), .events = POLLIN };

	await_children();
	return slurmd.due_ms <= clock_now_ms() ||
	       ppoll(&events, 1, &(struct timespec){ 0 }, NULL) > 0;
}

void slurmd_run_for(int64_t span_ms)
{
	const int64_t until_ms = clock_now_ms() + span_ms;

	for (;;) {
		for (int turns = 0; janitor && has_work(); turns++) {
			assert_in_range(turns, 0, TURNS_MAX);
			slurmd_attend();
		}
		if (clock_now_ms() >= until_ms)
			return;
		clock_sleep_ms(
			MIN(janitor ? slurmd.due_ms : NEVER_MS, until_ms) -
			clock_now_ms());
	}
}
