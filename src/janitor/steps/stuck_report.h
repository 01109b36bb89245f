/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the janitor says about a step's survivors: the lines in the log, the
 * records, and the reason for the node. Most functions here are actions of
 * life.h, which describes them and decides when each is called.
 */
#ifndef CGROUP2X_JANITOR_STUCK_REPORT_H
#define CGROUP2X_JANITOR_STUCK_REPORT_H

#include "janitor/steps/tracked_step.h"

/* A look has found survivors. Count that, and compare the evidence to them. */
void stuck_report_add_sighting(const struct turn *turn);

/* Go back to having seen no survivors, with no record of their exit. */
void stuck_report_forget_survivors(struct tracked_step *step);

/* Leave a request in step->report, for evidence_calls.h to serve. */
void stuck_report_ask_for_evidence(const struct turn *turn);

/* The answer to that request. It may be incomplete, or have nothing at all. */
void stuck_report_take_answer(struct tracked_step *step,
			      const struct evidence_look *answer);

/* These three need evidence at hand. */
void stuck_report_log_evidence(const struct turn *turn);
void stuck_report_renew_summary(const struct turn *turn);
void stuck_report_record(const struct turn *turn);

void stuck_report_record_briefly(const struct turn *turn);
void stuck_report_prepare_reason(const struct turn *turn);
void stuck_report_write_notes(const struct turn *turn);

/*
 * This records nothing for survivors that went within SLOW_EXIT_MS, unless the
 * step is on record as unkillable.
 */
void stuck_report_record_exit(const struct turn *turn);

#endif
