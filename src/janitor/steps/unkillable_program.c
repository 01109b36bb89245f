/* SPDX-License-Identifier: GPL-2.0-or-later */
/* UnkillableStepProgram, for a step whose slurmstepd has not run it. */
#include "janitor/steps/unkillable_program.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

#include "common/thresholds.h"
#include "common/util/clock.h"
#include "common/util/async_call.h"
#include "janitor/program.h"

struct run {
	char path[TEXT_SIZE];
	char variables[5][56];
};

static void log_failure(const char *path, int rc)
{
	struct text line = { 0 };

	text_add(&line, "cgroup2x: cannot run UnkillableStepProgram %s: %s",
		 path, error_word(rc).str);
	site_log(REPORT_ERROR, line.str);
}

/* Even the program's start can hang, if it lies on a file system that does. */
static void supervise(void *data)
{
	struct run *run = data;
	char *environment[] = { run->variables[0],
				run->variables[1],
				run->variables[2],
				run->variables[3],
				*run->variables[4] ? run->variables[4] : NULL,
				NULL };
	pid_t pid = program_start(run->path, environment);

	if (pid < 0) {
		log_failure(run->path, pid);
	} else if (program_wait(pid, NULL, clock_now_ms() + PROGRAM_LIMIT_MS) ==
		   -ETIMEDOUT) {
		killpg(pid, SIGKILL);
		waitpid(pid, NULL, 0);
	}
}

static int start(const struct context *context, const struct tracked_step *step)
{
	const struct event_source *source = &step->source;
	static const char *const names[] = { "SLURM_JOBID", "SLURM_JOB_ID",
					     "SLURM_STEPID", "SLURM_STEP_ID" };
	struct run *run = calloc(1, sizeof(*run));
	struct async_call *async = NULL;
	int rc;

	if (!run)
		return -ENOMEM;
	text_copy(run->path, sizeof(run->path),
		  context->site.unkillable_program);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		snprintf(run->variables[i], sizeof(run->variables[i]), "%s=%u",
			 names[i],
			 i < 2 ? source->job_id :
				 site_step_number(source->step));
	/* From Slurm 26.05, unless CgroupJobIdPaths is set. */
	if (!text_starts(step->name.job, "job_"))
		snprintf(run->variables[4], sizeof(run->variables[4]),
			 "SLURM_JOB_SLUID=%s", step->name.job);
	report_log(context->reporter, REPORT_INFO,
		   "running UnkillableStepProgram for step %s",
		   event_step_word(source).str);
	rc = async_call_start(&async, supervise, free, run);
	if (rc < 0)
		free(run);
	async_call_drop(async);
	return rc;
}

void unkillable_program_run(const struct context *context,
			    const struct tracked_step *step)
{
	int rc = start(context, step);

	if (rc < 0)
		report_log(context->reporter, REPORT_ERROR,
			   "cannot run UnkillableStepProgram %s: %s",
			   context->site.unkillable_program,
			   error_word(rc).str);
}
