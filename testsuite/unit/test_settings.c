/* SPDX-License-Identifier: GPL-2.0-or-later */
/* cgroup2x.conf, LaunchParameters and a job's variables. */
#include "common/settings/settings_file.h"
#include "support/scratch.h"
#include "support/unit.h"

#define CONF "etc/cgroup2x.conf"

static struct settings settings;
static struct text problem;

static int load(const char *parameters)
{
	problem = (struct text){ 0 };
	return settings_load(&settings, parameters, CONF, &problem);
}

static void expect_values(const char *values)
{
	struct text all = { 0 };

	for (enum setting setting = 0; setting < SETTING_EVENT_LOG; setting++) {
		text_add(&all, "%s", setting ? " " : "");
		settings_show(&settings, setting, &all);
	}
	assert_string_equal(all.str, values);
}

static void expect_seven_and_kill(void)
{
	load(NULL);
	assert_string_equal(problem.str, "");
	expect_values(
		"yes continue 7 300 kill warn 60 4096 no no yes no report");
}

static void expect_problem(const char *content, const char *message)
{
	put(CONF, content);
	assert_true(load(NULL) < 0);
	assert_string_equal(problem.str, message);
	expect_values(
		"no continue 5 300 backoff warn 60 4096 no no yes no report");
}

static void override(const char *variable)
{
	struct text copy = { 0 };

	text_add(&copy, "%s", variable);
	problem = (struct text){ 0 };
	settings_override(&settings, (char *[]){ copy.str, NULL }, &problem);
}

TEST(without_a_file_the_defaults_hold)
{
	assert_int_equal(load(NULL), 0);
	expect_values(
		"yes continue 5 300 backoff warn 60 4096 no no yes no report");
}

TEST(case_spaces_comments_and_line_ends_make_no_difference)
{
	static const char *const contents[] = {
		"OomStormRounds=7\nOomStormAction=kill\n",
		"oomstormrounds=7 OOMSTORMACTION=Kill",
		"\t OomStormRounds = 7 \n\n  OomStormAction=\"kill\"\t\n",
		"# Enforce=no \\\nOomStormRounds=7# 8\nOomStormAction=kill",
		"OomStormRounds=7\r\nOomStormAction=kill\r\n",
		"\xef\xbb\xbfOomStormRounds=7\nOomStormAction=kill\n",
		"OomStormRounds=\\\n7 OomStorm\\ \r\nAction=kill\n",
		"OomStormRounds=1\nOomStormAction=kill\nOomStormRounds=7\n",
		"OomStormRounds=x OomStormRounds=7 OomStormAction+=kill",
		"OomStormRounds= \\ # below\n7\rOomStormAction=kill",
	};

	for (size_t i = 0; i < COUNT_OF(contents); i++) {
		put(CONF, contents[i]);
		expect_seven_and_kill();
	}
}

TEST(a_path_keeps_its_quotes_and_backslashes_as_in_the_first_release)
{
	static const char *const cases[][2] = {
		{ "EventLog=\"/a b\"", "/a b" },
		{ "EventLog=/a\"b\"", "/a\"b\"" },
		{ "EventLog=/a\\#b\\\\c\\d", "/a#b\\c\\d" },
		{ "EventLog=/a\\ # b\nEnforce=yes", "/a\\" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		put(CONF, cases[i][0]);
		assert_int_equal(load(NULL), 0);
		assert_string_equal(settings.event_log, cases[i][1]);
	}
}

TEST(utf16_is_read_in_either_byte_order)
{
	uint16_t units[] = u"\ufeffOomStormRounds=7\r\nOomStormAction=kill";

	for (int order = 0; order < 2; order++) {
		put_bytes(CONF, units, sizeof(units) - sizeof(units[0]));
		expect_seven_and_kill();
		for (size_t i = 0; i < COUNT_OF(units); i++)
			units[i] = __builtin_bswap16(units[i]);
	}
}

TEST(an_include_is_found_beside_the_file_that_names_it)
{
	put(CONF, "include  more/a.conf\n");
	put("etc/more/a.conf", "OomStormRounds=7\nInclude b.conf # last\n");
	put("etc/more/b.conf", "OomStormAction=kill\n");
	expect_seven_and_kill();
}

TEST(a_bad_file_gives_file_line_and_cause_and_enforces_nothing)
{
	expect_problem("OomStormRounds=\\\n7\r\n\nOomStromAction=kill\n",
		       CONF ", line 4: unknown key \"OomStromAction\"");
	expect_problem("OomStormAction=stop",
		       CONF ", line 1: OomStormAction cannot be \"stop\"; it "
			    "takes backoff, escalate, throttle, kill or warn");
	expect_problem("OomStormRounds=101",
		       CONF ", line 1: OomStormRounds cannot be \"101\"; it "
			    "takes a whole number from 0 to 100");
	expect_problem("EventLog=events",
		       CONF ", line 1: EventLog cannot be \"events\"; it takes "
			    "the absolute path of a file, or none");
	expect_problem("Enforce=", CONF ", line 1: Enforce has no value; write "
					"Enforce=VALUE");
	expect_problem("PidsPerCpu*=2",
		       CONF ", line 1: unknown key \"PidsPerCpu*\"");
	expect_problem("Enforce=yes \033c",
		       CONF ", line 1: expected Key=Value, not \"\\x1bc\"");
	expect_problem("\nInclude gone",
		       CONF ", line 2: etc/gone: No such file or directory");
}

TEST(a_loop_of_includes_and_a_binary_file_are_refused)
{
	put(CONF, "Include cgroup2x.conf\n");
	assert_int_equal(load(NULL), -ELOOP);
	assert_contains(problem.str, "line 1: Include is nested too deeply");
	put_bytes(CONF, "#\0\nEnforce=no", 13);
	assert_int_equal(load(NULL), -EILSEQ);
	assert_string_equal(problem.str,
			    CONF ": not a text file; save it as UTF-8");
}

TEST(launch_parameters_come_under_the_file)
{
	put(CONF, "OomStormRounds=7\n");
	assert_int_equal(load("use_interactive_step,cgroup2x.OomStormRounds=9,"
			      "CGROUP2X.autoresume=yes"),
			 0);
	expect_values(
		"yes continue 7 300 backoff warn 60 4096 no yes yes no report");
	assert_int_equal(load("cgroup2x.Resume=yes"), -EINVAL);
	assert_string_equal(problem.str, "LaunchParameters in slurm.conf: "
					 "unknown key \"Resume\"");
}

TEST(a_job_can_set_its_three_variables_and_nothing_else)
{
	load(NULL);
	override("CGROUP2X_OOM_POLICY=kill-step");
	override("CGROUP2X_OOM_STORM_ACTION= Warn\r");
	override("CGROUP2X_THRASH_ACTION=none");
	override("CGROUP2X_OOM_POLICY_X=continue");
	override("CGROUP2X_ENFORCE=no");
	override("CGROUP2X_PIDS_PER_CPU=0");
	override("CGROUP2X_EVENT_LOG=/etc/passwd");
	expect_values(
		"yes kill-step 5 300 warn none 60 4096 no no yes no report");
	assert_string_equal(settings.event_log, "");
}

TEST(a_site_can_forbid_job_variables)
{
	load("cgroup2x.UserOverrides=no");
	override("CGROUP2X_OOM_STORM_ACTION=warn");
	expect_values(
		"yes continue 5 300 backoff warn 60 4096 no no no no report");
}

TEST(a_hostile_variable_is_ignored_and_shown_escaped)
{
	load(NULL);
	override("CGROUP2X_THRASH_ACTION=%n\nEnforce=no");
	assert_string_equal(problem.str,
			    "CGROUP2X_THRASH_ACTION cannot be "
			    "\"%n\\x0aEnforce=no\"; it takes warn, kill or "
			    "none. Using the site's setting, warn.");
	override("CGROUP2X_THRASH_ACTION=kill                             not");
	assert_contains(problem.str, "cannot be");
	expect_values(
		"yes continue 5 300 backoff warn 60 4096 no no yes no report");
}

static void expect_log(const char *slurmd_log, const char *expected)
{
	struct text path = { 0 };

	settings_event_log(&settings, slurmd_log, "/spool", &path);
	assert_string_equal(path.str, expected);
}

TEST(the_event_log_is_beside_slurmds_or_else_in_the_spool)
{
	load(NULL);
	expect_log("/log/slurmd.log", "/log/cgroup2x-events.jsonl");
	expect_log("/dev/stdout", "/spool/cgroup2x-events.jsonl");
	expect_log(NULL, "/spool/cgroup2x-events.jsonl");
	load("cgroup2x.EventLog=/a/%n.jsonl");
	expect_log("/log/slurmd.log", "/a/%n.jsonl");
	load("cgroup2x.EventLog=None");
	expect_log("/log/slurmd.log", "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		SCRATCH_TEST(without_a_file_the_defaults_hold),
		SCRATCH_TEST(
			case_spaces_comments_and_line_ends_make_no_difference),
		SCRATCH_TEST(
			a_path_keeps_its_quotes_and_backslashes_as_in_the_first_release),
		SCRATCH_TEST(utf16_is_read_in_either_byte_order),
		SCRATCH_TEST(an_include_is_found_beside_the_file_that_names_it),
		SCRATCH_TEST(
			a_bad_file_gives_file_line_and_cause_and_enforces_nothing),
		SCRATCH_TEST(a_loop_of_includes_and_a_binary_file_are_refused),
		SCRATCH_TEST(launch_parameters_come_under_the_file),
		SCRATCH_TEST(
			a_job_can_set_its_three_variables_and_nothing_else),
		SCRATCH_TEST(a_site_can_forbid_job_variables),
		SCRATCH_TEST(a_hostile_variable_is_ignored_and_shown_escaped),
		SCRATCH_TEST(
			the_event_log_is_beside_slurmds_or_else_in_the_spool),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
