/* SPDX-License-Identifier: GPL-2.0-or-later */
/* UnkillableStepProgram, for a step whose slurmstepd has not run it. */
#include "janitor/steps/unkillable_program.h"

#include <signal.h>
#include <stdio.h>

#include "common/util/child.h"
#include "common/util/clock.h"
#include "common/util/program.h"
#include "janitor/slurm/ids.h"
#include "janitor/steps/thresholds.h"

struct run {
	struct reporter *reporter;
	char path[TEXT_SIZE];
	/* The job's id twice, the step's id twice, and the SLUID or "". */
	char variables[5][56];
};

static void log_failure(const struct run *run, int rc)
{
	report_log(run->reporter, REPORT_ERROR,
		   "cannot run UnkillableStepProgram %s: %s", run->path,
		   error_word(rc).str);
}

/*
 * This runs in a child process, because even starting the program can hang if
 * its file system does.
 */
static int supervise(void *data)
{
	struct run *run = data;
	char *environment[] = { run->variables[0],
				run->variables[1],
				run->variables[2],
				run->variables[3],
				*run->variables[4] ? run->variables[4] : NULL,
				NULL };
	pid_t pid = program_start(run->path, environment, -EBADF, -EBADF);

	if (pid < 0)
		log_failure(run, pid);
	else if (program_wait(pid, NULL, clock_now_ms() + PROGRAM_LIMIT_MS) ==
		 -ETIMEDOUT)
		killpg(pid, SIGKILL);
	return 0;
}

void unkillable_program_run(const struct context *context,
			    const struct tracked_step *step)
{
	static const char *const names[] = { "SLURM_JOBID", "SLURM_JOB_ID",
					     "SLURM_STEPID", "SLURM_STEP_ID" };
	const struct event_source *source = &step->source;
	struct run run = { .reporter = context->reporter };
	struct child *child = NULL;
	int rc;

	text_copy(run.path, sizeof(run.path),
		  context->config.unkillable_program);
	for (size_t i = 0; i < COUNT_OF(names); i++)
		snprintf(run.variables[i], sizeof(run.variables[i]), "%s=%u",
			 names[i],
			 i < 2 ? source->job_id : step_number_of(source->step));
	/*
	 * From Slurm 26.05 a job's cgroup is named by its SLUID, the unique id
	 * of the run, unless CgroupJobIdPaths is set. The SLUID is passed on
	 * only if the cgroup is named by it.
	 */
	if (step->name.sluid)
		snprintf(run.variables[4], sizeof(run.variables[4]),
			 "SLURM_JOB_SLUID=%s", step->name.job);
	report_log(context->reporter, REPORT_INFO,
		   "running UnkillableStepProgram for step %s",
		   event_step_word(source).str);
	rc = child_start(&child, "cg2x-unkillable", supervise, &run,
			 sizeof(run));
	if (rc < 0)
		log_failure(&run, rc);
	else
		child_finish(child, NULL);
}
