/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The tuned numbers of this folder, each with its reason. */
#ifndef CGROUP2X_JANITOR_DRAIN_THRESHOLDS_H
#define CGROUP2X_JANITOR_DRAIN_THRESHOLDS_H

/* In case the next read is late. */
#define READ_BEFORE_MS 3000

/* A drain that is set after this read is overwritten unseen. */
#define READ_JUST_BEFORE_MS 800

/* The timer fires up to a second after the timeout. */
#define READ_AFTER_MS 1300

/* On a busy node it can be later. */
#define READ_LATE_MS 8000

/* Timers this close together share their reads and one write, */
#define TIMERS_JOIN_MS 5000

/* but the reason is not held back for longer than this. */
#define TIMERS_JOIN_MAX_MS 60000

/* A drain is ours to lift only if the node was read this shortly before. */
#define UNSEEN_MAX_MS 8000

/* The pace that keeps within that, given a controller that counts seconds. */
#define READ_CLOSELY_MS 5000

/* The pace while UnkillableStepProgram may be running, otherwise. */
#define READ_LOOSELY_MS 20000

/* Somebody else's reason is put back if it was seen this recently. */
#define FOREIGN_LIFE_MS 120000

/* A read that has lain around for longer is no ground for a write. */
#define READ_LIFE_MS 2000

/* A drain that has not healed is recorded again once a slow exit is over, */
#define REMIND_FIRST_MS 60000

/* once a file server has had time to fail over, */
#define REMIND_SECOND_MS 600000

/* and then at each multiple of this. */
#define REMIND_EVERY_MS 3600000

/* A drain is urgent. */
#define RETRY_DRAIN_CAP_MS 20000

#endif
