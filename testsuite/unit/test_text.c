/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Lines of text, and users' text in them. */
#include "common/util/text.h"
#include "support/unit.h"

static void expect_clean(const char *raw, size_t size, const char *cleaned)
{
	char result[128];

	text_clean(result, size, raw, strlen(raw));
	assert_string_equal(result, cleaned);
}

TEST(ordinary_names_in_any_script_are_kept)
{
	expect_clean("python3.11 (a)", 128, "python3.11 (a)");
	expect_clean("größe-計算-🙂", 128, "größe-計算-🙂");
}

TEST(a_name_cannot_end_a_line_or_a_field)
{
	expect_clean("a\r\nerror: b", 128, "a\\x0d\\x0aerror: b");
	expect_clean("\"'|\\", 128, "\\x22\\x27\\x7c\\x5c");
	expect_clean("\xc2\x85\xe2\x80\xa8", 128, "\\xc2\\x85\\xe2\\x80\\xa8");
}

TEST(a_name_cannot_steer_a_terminal)
{
	static const char right_to_left[] = { '\xe2', '\x80', '\xae', 0 };

	expect_clean("\033[2J\a\x7f", 128, "\\x1b[2J\\x07\\x7f");
	expect_clean("\x9b\xc2\x9b", 128, "\\x9b\\xc2\\x9b");
	expect_clean(right_to_left, 128, "\\xe2\\x80\\xae");
}

TEST(malformed_utf8_is_escaped)
{
	expect_clean("\xc0\x8a", 128, "\\xc0\\x8a");
	expect_clean("\xed\xa0\x80", 128, "\\xed\\xa0\\x80");
	expect_clean("\xf4\x90\x80\x80", 128, "\\xf4\\x90\\x80\\x80");
	expect_clean("\xe8\xa8", 128, "\\xe8\\xa8");
}

TEST(a_name_is_cut_between_characters)
{
	expect_clean("a計算", 7, "a計");
	expect_clean("a\n", 5, "a");
	expect_clean("a", 1, "");
}

TEST(a_line_that_is_too_long_is_cut)
{
	struct text text = { 0 };

	text_add(&text, "%*s", TEXT_SIZE - 3, "");
	text_add(&text, "abcdef");
	text_add(&text, "more");
	assert_int_equal(text.length, TEXT_SIZE - 1);
	assert_string_equal(text.str + TEXT_SIZE - 3, "ab");
}

TEST(a_number_has_no_sign_blank_or_overflow)
{
	uint64_t number = 0;
	pid_t pid = 0;

	assert_string_equal(text_number("18446744073709551615 k", 10, &number),
			    " k");
	assert_int_equal(number, UINT64_MAX);
	assert_null(text_number("18446744073709551616", 10, &number));
	assert_null(text_number("-1", 10, &number));
	assert_null(text_number(" 1", 10, &number));
	assert_null(text_pid("0", &pid));
	assert_null(text_pid("4294967295", &pid));
}

TEST(figures_read_naturally)
{
	assert_string_equal(size_word(1023).str, "1023 B");
	assert_string_equal(size_word(1536 * MIB).str, "1.5 GiB");
	assert_string_equal(span_word(32000).str, "32 s");
	assert_string_equal(span_word(1500).str, "1.5 s");
	assert_string_equal(count_word(1, "kill", "kills").str, "1 kill");
	assert_string_equal(count_word(0, "kill", "kills").str, "0 kills");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(ordinary_names_in_any_script_are_kept),
		cmocka_unit_test(a_name_cannot_end_a_line_or_a_field),
		cmocka_unit_test(a_name_cannot_steer_a_terminal),
		cmocka_unit_test(malformed_utf8_is_escaped),
		cmocka_unit_test(a_name_is_cut_between_characters),
		cmocka_unit_test(a_line_that_is_too_long_is_cut),
		cmocka_unit_test(a_number_has_no_sign_blank_or_overflow),
		cmocka_unit_test(figures_read_naturally),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
