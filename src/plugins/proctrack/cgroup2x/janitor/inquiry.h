/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Asking the controller about jobs, without ever waiting long for it. The
 * steps of a job share their questions, and questions back off.
 */
#ifndef CGROUP2X_PROCTRACK_JANITOR_INQUIRY_H
#define CGROUP2X_PROCTRACK_JANITOR_INQUIRY_H

#include "common/cgroup/scan.h"
#include "common/slurm/controller.h"

struct inquiries;

struct inquiries *inquiries_create(const char *node);

/* Accepts NULL. Questions that are under way are left to end by themselves. */
void inquiries_destroy(struct inquiries *inquiries);

/* Keep asking about this job, at most cap_ms apart, while called each round. */
void inquiries_ask(struct inquiries *inquiries, const struct step_name *name,
		   int64_t cap_ms);

/*
 * The latest answer, if its question was put after since_ms; else NULL. An
 * older one might be about an earlier run.
 */
const struct job_view *inquiries_answer(struct inquiries *inquiries,
					const struct step_name *name,
					int64_t since_ms);

/* Forget the jobs that nobody has asked about for some time. */
void inquiries_tidy(struct inquiries *inquiries, int64_t now_ms);

#endif
