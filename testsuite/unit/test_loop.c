/* SPDX-License-Identifier: GPL-2.0-or-later */
/* When a parent may be held: each row is what its children did, in order. */
#include <signal.h>
#include <sys/wait.h>

#include "plugins/task/cgroup2x/storm/loop.h"
#include "support/unit.h"

#define ROUNDS 3
#define HOG 7
#define OTHER 8

#define TRIED .command = HOG, .ran_ms = 200, .was_waited_for = true
#define EXITED(code) .has_status = true, .wait_status = W_EXITCODE(code, 0)

static const struct attempt children[] = {
	/* The command itself. */
	['K'] = { TRIED, .kill = KILL_SELF },
	['S'] = { TRIED },
	['s'] = { .command = HOG, .ran_ms = 1 },
	['L'] = { .command = HOG, .ran_ms = 10000, .was_waited_for = true },
	['l'] = { .command = HOG,
		  .ran_ms = 9999,
		  .was_waited_for = true,
		  .kill = KILL_SELF },
	['p'] = { .command = HOG, .ran_ms = 200, .kill = KILL_SELF },
	['?'] = { .ran_ms = 200, .kill = KILL_SELF },
	['f'] = { TRIED, .kill = KILL_SELF, .may_follow_success = true },
	/* A wrapper, with its status unread, or read. */
	['w'] = { TRIED, .kill = KILL_BELOW },
	['g'] = { TRIED, .kill = KILL_BELOW, .went_on = true },
	['W'] = { TRIED, .kill = KILL_BELOW, EXITED(1) },
	['0'] = { TRIED, .kill = KILL_BELOW, EXITED(0) },
	['R'] = { TRIED, .kill = KILL_OF_STEP, EXITED(1) },
	/* No kernel log. */
	['u'] = { TRIED, .kill = KILL_UNNAMED },
	['U'] = { TRIED, .kill = KILL_UNNAMED, EXITED(137) },
	['9'] = { TRIED, .kill = KILL_UNNAMED, .has_status = true,
		  .wait_status = SIGKILL },
	['1'] = { TRIED, .kill = KILL_UNNAMED, EXITED(1) },
	['X'] = { TRIED, EXITED(137) },
	/* Other children. */
	['z'] = { .command = OTHER, .ran_ms = 20000, .is_sleep = true },
	['d'] = { .command = OTHER, .ran_ms = 99 },
	['o'] = { .command = OTHER, .ran_ms = 100 },
	['t'] = { .command = OTHER, .ran_ms = 200, .is_fed_by_victim = true },
	['O'] = { .command = OTHER,
		  .ran_ms = 200,
		  .was_waited_for = true,
		  .kill = KILL_SELF },
};

static const struct {
	const char *children;
	uint32_t failures;
	bool freezes;
	const char *story;
} rows[] = {
	{ "", 0, false, "nothing has happened" },
	{ "KK", 2, false, "too few failures" },
	{ "KKK", 3, true, "a plain loop" },
	{ "lll", 3, true, "a program that starts slowly" },
	{ "KzKzKz", 3, true, "a sleep between attempts" },
	{ "KdKdKd", 3, true, "a quick tool between attempts" },
	{ "KtKtKt", 3, true, "each piped to tee" },
	{ "K?K?K", 3, true, "unread attempts count neither way" },
	{ "???", 0, false, "only unread attempts" },
	{ "ppppp", 0, false, "a parent that polls" },
	{ "KKKS", 0, false, "a success of the same command" },
	{ "KKKs", 0, false, "the same, however quick" },
	{ "KKKf", 0, false, "the same, unseen" },
	{ "KKKo", 0, false, "a success of another child" },
	{ "oKoKoKoK", 1, false, "work, and then a summary that is too big" },
	{ "KKKL", 0, false, "an attempt that runs for 10 s" },
	{ "KOKOKOK", 1, false, "commands that differ" },
	{ "w", 0, false, "one wrapper" },
	{ "ww", 0, true, "wrappers, whose status must be read" },
	{ "wwWWW", 3, true, "wrappers that fail" },
	{ "ggggg", 0, false, "wrappers that go on to other work" },
	{ "ww0www", 0, false, "a wrapper that has been seen to succeed" },
	{ "ww0wwww", 0, true, "the same, after twice the doubts" },
	{ "wwRRR", 3, true, "sruns whose steps are killed" },
	{ "uuU9U", 3, true, "SIGKILL while the counter rose" },
	{ "uu1", 0, false, "a probe that fails beside another's storm" },
	{ "XXX", 0, false, "SIGKILL with no OOM kill" },
};

static struct retry_loop play(const char *letters)
{
	struct retry_loop loop = { 0 };

	for (; *letters; letters++)
		loop_add_attempt(&loop, &children[(unsigned char)*letters]);
	return loop;
}

TEST(a_loop_is_proved_only_by_the_same_failure_again_and_again)
{
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		const struct retry_loop loop = play(rows[i].children);

		if (loop.failures != rows[i].failures ||
		    loop_wants_freeze(&loop, ROUNDS) != rows[i].freezes)
			fail_msg("%s: %u failures", rows[i].story,
				 loop.failures);
	}
}

TEST(the_gap_begins_after_the_proof_and_doubles_to_its_cap)
{
	static const int64_t gaps_ms[] = { 0,	 0,    0,     1000,  2000,
					   4000, 8000, 16000, 32000, 32000 };
	struct retry_loop loop = play("ww");

	for (size_t i = 0; i < COUNT_OF(gaps_ms); i++) {
		assert_true(loop_add_attempt(&loop, &children['W']));
		assert_int_equal(loop_take_gap_ms(&loop, ROUNDS, 32000),
				 gaps_ms[i]);
	}
	assert_int_equal(loop_take_gap_ms(&loop, ROUNDS, 2000), 2000);
}

TEST(after_progress_the_gap_starts_anew)
{
	struct retry_loop loop = play("KKKK");

	for (int i = 0; i < 10; i++)
		loop_take_gap_ms(&loop, ROUNDS, 32000);
	assert_false(loop_add_attempt(&loop, &children['S']));
	for (int i = 0; i <= ROUNDS; i++)
		loop_add_attempt(&loop, &children['K']);
	assert_int_equal(loop_take_gap_ms(&loop, ROUNDS, 32000), 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(
			a_loop_is_proved_only_by_the_same_failure_again_and_again),
		cmocka_unit_test(
			the_gap_begins_after_the_proof_and_doubles_to_its_cap),
		cmocka_unit_test(after_progress_the_gap_starts_anew),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
