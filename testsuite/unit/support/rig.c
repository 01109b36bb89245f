/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A fake step, ready for a monitor. */
#include "rig.h"

#include "calls.h"
#include "capture.h"
#include "common/settings/settings_file.h"
#include "scratch.h"
#include "unit.h"

void rig_open(struct rig *rig, const char *parameters)
{
	struct step *step = &rig->step;
	struct text problem = { 0 };

	*rig = (struct rig){
		.descriptors = count_descriptors(),
		.config = { .layout = { .hierarchy = HIERARCHY_V2,
					.mount = "cgroup",
					.slice = "/system.slice" },
			    .spool_dir = "spool" },
		.step.config = &rig->config,
		.step.grace_ms = 60000,
		.step.launcher = "srun",
		.step.source = { .job_id = 17, .step = "0", .node = "node1" },
	};
	rig->cg = fake_step_create(HIERARCHY_V2);
	rig->task = fake_spawn(&(struct fake_process){ 0 });
	step->cg = rig->cg;
	step->reporter = capture_open(-1, false);
	settings_load(&step->settings, parameters, "/dev/null", &problem);
	assert_string_equal(problem.str, "");
}

void rig_close(struct rig *rig)
{
	monitor_destroy(rig->monitor);
	AWAIT(calls_threads() == 0);
	capture_close(rig->step.reporter);
	fake_step_destroy(rig->cg);
	assert_int_equal(count_descriptors(), rig->descriptors);
}
