/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Who may be held. */
#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "plugins/task/cgroup2x/storm/waiter.h"
#include "support/unit.h"

#define CHILD 42
#define ANY (-1)
#define CHLD SIGNAL_BIT(SIGCHLD)
#define INT SIGNAL_BIT(SIGINT)

#define WAIT4(pid, options)                            \
	{                                              \
		SYS_wait4, (pid), 0x7ffd, (options), 0 \
	}
#define WAITID(type, id, options)                           \
	{                                                   \
		SYS_waitid, (type), (id), 0x7ffd, (options) \
	}

static const struct {
	const char *who;
	bool may_be_held;
	int call[5]; /* its number, and four arguments */
	struct waiter waiter;
} rows[] = {
	{ "a plain wait", true, WAIT4(ANY, 0), { 0 } },
	{ "a wait for the child", true, WAIT4(CHILD, 0), { 0 } },
	{ "a wait for another child", false, WAIT4(CHILD + 1, 0), { 0 } },
	{ "a poll", false, WAIT4(CHILD, WNOHANG), { 0 } },
	{ "job control", false, WAIT4(ANY, WUNTRACED), { 0 } },
	{ "a tracer", false, WAIT4(ANY, __WALL), { 0 } },
	{ "waitid", true, WAITID(P_ALL, 0, WEXITED), { 0 } },
	{ "waitid, leaving the zombie",
	  true,
	  WAITID(P_PID, CHILD, WEXITED | WNOWAIT),
	  { 0 } },
	{ "waitid, for a stop too",
	  false,
	  WAITID(P_PID, CHILD, WEXITED | WSTOPPED),
	  { 0 } },
	{ "a read of a pipe", false, { SYS_read, 3, 0x7ffd, 0, 0 }, { 0 } },
	{ "threads, and the one pid",
	  true,
	  WAIT4(CHILD, 0),
	  { .status.threads = 2 } },
	{ "threads, and any child",
	  false,
	  WAIT4(ANY, 0),
	  { .status.threads = 2 } },
	{ "under strace", false, WAIT4(ANY, 0), { .status.is_traced = true } },
	{ "a handler for SIGCHLD",
	  false,
	  WAIT4(CHILD, 0),
	  { .status.caught = CHLD } },
	{ "bash",
	  true,
	  WAIT4(ANY, 0),
	  { .status = { .caught = CHLD, .blocked = CHLD } } },
	{ "a handler that another thread can run",
	  false,
	  WAIT4(CHILD, 0),
	  { .status = { .caught = CHLD, .blocked = CHLD, .threads = 2 } } },
	{ "dash",
	  true,
	  WAIT4(ANY, 0),
	  { .is_dash = true, .status.caught = CHLD } },
	{ "no zombies", false, WAIT4(ANY, 0), { .status.ignored = CHLD } },
	{ "SIGCHLD is pending",
	  true,
	  WAIT4(ANY, 0),
	  { .status.pending = CHLD } },
	{ "SIGINT is pending",
	  false,
	  WAIT4(ANY, 0),
	  { .status.pending = INT } },
	{ "system() in a batch job",
	  true,
	  WAIT4(CHILD, 0),
	  { .status.ignored = INT } },
	{ "system() at a terminal",
	  false,
	  WAIT4(CHILD, 0),
	  { .status.ignored = INT,
	    .stat = { .has_terminal = true, .is_in_foreground = true } } },
	{ "a script at a terminal",
	  true,
	  WAIT4(ANY, 0),
	  { .stat = { .has_terminal = true, .is_in_foreground = true } } },
	{ "an interactive shell without job control",
	  false,
	  WAIT4(ANY, 0),
	  { .status.ignored = SIGNAL_BIT(SIGTERM),
	    .stat.has_terminal = true } },
};

TEST(only_a_thread_that_loses_nothing_by_it_may_be_held)
{
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		struct waiter waiter = rows[i].waiter;
		struct text line = { 0 };

		text_add(&line, "%d", rows[i].call[0]);
		for (size_t at = 1; at < COUNT_OF(rows[i].call); at++)
			text_add(&line, " 0x%lx",
				 (unsigned long)(long)rows[i].call[at]);
		waiter_parse_call(line.str, &waiter);
		if (waiter_may_be_held(&waiter, CHILD) != rows[i].may_be_held)
			fail_msg("%s", rows[i].who);
	}
}

TEST(a_thread_outside_any_call_is_in_no_wait)
{
	static const char *const lines[] = { "running\n", "-1 0x7ffd 0x4010\n",
					     "" };

	for (size_t i = 0; i < COUNT_OF(lines); i++) {
		struct waiter waiter = { .is_in_plain_wait = true };

		waiter_parse_call(lines[i], &waiter);
		assert_false(waiter_may_be_held(&waiter, 0));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			only_a_thread_that_loses_nothing_by_it_may_be_held),
		cmocka_unit_test(a_thread_outside_any_call_is_in_no_wait),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
