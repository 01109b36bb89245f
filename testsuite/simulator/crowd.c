/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * crowd COUNT...: print, as a table, what the janitor costs on a node with that
 * many jobs. It stands in for the model of slurmd, which is made for a few.
 */
#include <err.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

#include "unit/support/scratch.h"
#include "world.h"

#include "common/cgroup/thresholds.h"

#define START_MS (1000 * SECOND_MS)
#define SHORT_STEPS 20
#define ONE_DEAD_STEPD_IN 10

int __real_clock_gettime(clockid_t clock, struct timespec *now);

static const struct history terms = {
	.release = LAYOUT_26_05,
	.timeouts = { .kill_wait_ms = 30 * SECOND_MS,
		      .timeout_ms = 60 * SECOND_MS },
};

static struct job_entry entries[RUNS_MAX];

static int64_t cpu_us(void)
{
	struct timespec now;

	__real_clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Returns the janitor's CPU time. */
static int64_t run_for(int64_t span_ms)
{
	const int64_t until_ms = world.now_ms + span_ms;
	int64_t spent_us = 0;

	for (; world.now_ms < until_ms; world.now_ms = world.next_ms) {
		int64_t start_us;

		world.next_ms = until_ms;
		FOR_EACH_STEP (step)
			stepd_act(step);
		start_us = cpu_us();
		host_attend();
		spent_us += cpu_us() - start_us;
	}
	return spent_us;
}

static void save_list(void)
{
	cred_file_save(terms.release, entries, world.run_count);
}

static void start_jobs(size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct run *run = &world.runs[world.run_count++];

		*run = (struct run){ .job_id = FIRST_JOB_ID + (uint32_t)i,
				     .number = 1,
				     .sluid = i + 1 };
		entries[i] =
			(struct job_entry){ run->job_id, run->sluid, 1, 0 };
		stepd_launch(&(struct message){ .run = run });
	}
	save_list();
}

static int64_t run_short_steps(void)
{
	int64_t spent_us = 0;

	for (int srun = 1; srun <= SHORT_STEPS; srun++) {
		struct step *step = &world.steps[world.step_count];

		stepd_launch(
			&(struct message){ .run = world.runs, .srun = srun });
		save_list();
		spent_us += run_for(100);
		process_exit(&step->processes[TASK]);
		spent_us += run_for(100);
	}
	return spent_us / SHORT_STEPS;
}

static int64_t cancel_all(void)
{
	int64_t spent_us;

	for (size_t i = 0; i < world.run_count; i++) {
		entries[i].revoked_s = 2;
		world.runs[i].ended_ms = world.now_ms;
		if (i % ONE_DEAD_STEPD_IN == 0)
			process_exit(&world.steps[i].processes[STEPD]);
	}
	save_list();
	spent_us = run_for(1);
	FOR_EACH_STEP (step)
		step->must_term = true;
	return spent_us + run_for(terms.timeouts.timeout_ms);
}

static void check_all_have_gone(void)
{
	FOR_EACH_STEP (step) {
		struct text dir = { 0 };

		text_add(&dir, "cgroup%s", step->path);
		if (step->processes[TASK].is_alive || !access(dir.str, F_OK))
			violate("%s is left", step->path);
	}
	if (world.failure.length)
		errx(1, "%s", world.failure.str);
}

static void print_row(size_t count)
{
	int64_t start_us;
	int64_t step_us;
	size_t bytes;

	world.history = &terms;
	world.now_ms = START_MS;
	world.run_count = world.step_count = 0;
	kernel_boot();
	start_jobs(count);
	bytes = mallinfo2().uordblks;
	host_start_janitor();
	start_us = run_for(SETTLE_MS + SECOND_MS);
	bytes = mallinfo2().uordblks - bytes;
	step_us = run_short_steps();
	printf("| %zu | %zu KiB | %" PRId64 " ms | %.1f ms | %" PRId64
	       " ms |\n",
	       count, bytes / 1024, start_us / 1000, (double)step_us / 1000,
	       cancel_all() / 1000);
	check_all_have_gone();
	host_stop_janitor();
	kernel_halt();
	remove_all("spool");
}

int main(int argc, char **argv)
{
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	scratch_enter(NULL);
	puts("| Jobs | Memory | To find them all | For one more step "
	     "| To see them all cancelled |\n|---|---|---|---|---|");
	for (int i = 1; i < argc; i++) {
		uint64_t count = 0;

		if (!text_number(argv[i], 10, &count) || !count ||
		    count > RUNS_MAX)
			errx(2, "a count is from 1 to %d", RUNS_MAX);
		print_row(count);
	}
	return scratch_leave(NULL);
}
