/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * One thread a step, asleep until the kernel says that memory is short. These
 * functions are for one other thread, and none waits long for the monitor.
 */
#ifndef CGROUP2X_TASK_MONITOR_MONITOR_H
#define CGROUP2X_TASK_MONITOR_MONITOR_H

#include "plugins/task/cgroup2x/oom/victims.h"
#include "plugins/task/cgroup2x/step.h"

struct monitor;

/* Opens what it needs and starts counting from now. step must outlive it. */
int monitor_create(struct monitor **monitor, struct step *step);

bool monitor_reads_kernel_log(const struct monitor *monitor);

int monitor_start(struct monitor *monitor);

/* The OOM kills so far, from the kernel's counter, running or not. */
uint64_t monitor_kills(struct monitor *monitor);

/* If there are kills that it has not dealt with, give it a moment to. */
void monitor_catch_up(struct monitor *monitor);

enum was_victim monitor_was_victim(struct monitor *monitor, pid_t pid);

/*
 * In any state, any number of times. It ends any hold. -ETIMEDOUT if the
 * thread is stuck; it then ends by itself when it can.
 */
int monitor_stop(struct monitor *monitor);

/* After a stop: put on record any kills that have come since. */
void monitor_record_rest(struct monitor *monitor);

/* Stops it too. Frees nothing that a stuck thread still needs. */
void monitor_destroy(struct monitor *monitor);

#endif
