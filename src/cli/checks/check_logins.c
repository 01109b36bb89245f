/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The checks of what a user's login can do to a job. pam_systemd takes a login
 * out of the job that pam_slurm_adopt has put it in. At the end of a user's
 * last login, logind can remove the shared memory of that user's jobs.
 */
#include <string.h>

#include "cli/checks/checks.h"
#include "cli/util/filter.h"
#include "common/settings/conf_file.h"

#define PAM_CHECK "pam_systemd"
#define PAM_DIR "/etc/pam.d"
#define PAM_BYTES_MAX (1 << 20)
#define PAM_DEPTH_MAX 16 /* Linux-PAM's own */

/* What has been learnt from sshd's PAM rules so far. */
struct rules {
	/* Whether a rule runs pam_slurm_adopt. */
	bool adopts;
	/* Whether an earlier rule can jump over one that runs pam_systemd. */
	bool may_skip_systemd;
	/* The first file that runs pam_systemd with no such jump, or "". */
	struct text systemd_file;
	/* How many of the next session rules an earlier rule can jump over. */
	uint64_t skippable;
};

struct pam_file {
	struct rules *rules;
	struct text path;
	/* The type of rule that the file is included for, or NULL for all. */
	const char *type;
	int depth;
};

/* A field runs to the next blank, or from "[" to "]". */
static struct text next_field(const char **line)
{
	const char *start = *line + strspn(*line, CONF_BLANKS);
	size_t length = strcspn(start, *start == '[' ? "]" : CONF_BLANKS);
	struct text field = { 0 };

	text_add(&field, "%.*s", (int)length, start);
	*line = start + length;
	if (**line == ']')
		(*line)++;
	return field;
}

/* How many rules a control can skip: 2 for "[success=2 default=ignore]". */
static uint64_t longest_jump(const char *control)
{
	uint64_t longest = 0;

	while ((control = strchr(control, '='))) {
		uint64_t jump = 0;

		if (text_number(++control, 10, &jump))
			longest = MAX(longest, jump);
	}
	return longest;
}

static bool is_module(const char *path, const char *name)
{
	return !strcmp(basename(path), name);
}

static void take_session_rule(const struct pam_file *file, const char *control,
			      const char *module)
{
	struct rules *rules = file->rules;
	uint64_t jump = longest_jump(control);

	if (is_module(module, "pam_systemd.so")) {
		if (rules->skippable)
			rules->may_skip_systemd = true;
		else if (!rules->systemd_file.length)
			rules->systemd_file = file->path;
	}
	/*
	 * This rule uses up one place of an earlier jump, and may begin its
	 * own.
	 */
	rules->skippable = MAX(rules->skippable, jump + 1) - 1;
}

static int read_rules(const struct pam_file *parent, const char *name,
		      const char *type, struct text *problem);

static int take_rule(const char *line, void *data, struct text *problem)
{
	const struct pam_file *file = data;
	struct text first = next_field(&line);
	struct text control = next_field(&line);
	struct text module = next_field(&line);
	/* A "-" before the type only keeps PAM quiet about a missing module. */
	const char *type = first.str[0] == '-' ? first.str + 1 : first.str;

	if (!strcmp(type, "@include"))
		return read_rules(file, control.str, file->type, problem);
	if (file->type && strcasecmp(type, file->type) != 0)
		return 0;
	if (!strcasecmp(control.str, "include") ||
	    !strcasecmp(control.str, "substack"))
		return read_rules(file, module.str, type, problem);
	if (is_module(module.str, "pam_slurm_adopt.so"))
		file->rules->adopts = true;
	if (!strcasecmp(type, "session"))
		take_session_rule(file, control.str, module.str);
	return 0;
}

/* Read one file of rules. It is no failure if sshd has no file at all. */
static int read_rules(const struct pam_file *parent, const char *name,
		      const char *type, struct text *problem)
{
	struct pam_file file = { .rules = parent->rules,
				 .type = type,
				 .depth = parent->depth + 1 };
	const struct conf_reader reader = { .bytes_max = PAM_BYTES_MAX,
					    .optional = !parent->depth,
					    .take_line = take_rule,
					    .data = &file };

	if (file.depth > PAM_DEPTH_MAX) {
		text_add(problem, "%s is included too deeply", name);
		return -ELOOP;
	}
	text_add(&file.path, "%s%s", *name == '/' ? "" : PAM_DIR "/", name);
	return conf_file_read(&reader, file.path.str, problem);
}

static void check_pam(struct findings *findings)
{
	struct rules rules = { 0 };
	const struct pam_file top = { .rules = &rules };
	struct text problem = { 0 };
	int rc = read_rules(&top, "sshd", NULL, &problem);

	if (rules.adopts && rules.systemd_file.length)
		text_add(findings_add(findings, PAM_CHECK, SEVERITY_WARNING,
				      "sshd runs pam_systemd, which takes a "
				      "login out of the job that "
				      "pam_slurm_adopt has put it in"),
			 "Comment out pam_systemd.so in %s",
			 rules.systemd_file.str);
	else if (rc < 0)
		text_add(findings_add(findings, PAM_CHECK, SEVERITY_NOTE,
				      "cannot read sshd's PAM rules: %s",
				      problem.str),
			 "Make sure that they do not have pam_systemd beside "
			 "pam_slurm_adopt");
	else if (rules.adopts && rules.may_skip_systemd)
		text_add(findings_add(findings, PAM_CHECK, SEVERITY_NOTE,
				      "sshd runs pam_systemd for some logins, "
				      "which then leave their job"),
			 "Make sure that the rule before it skips it for the "
			 "users of jobs");
	else if (rules.adopts)
		findings_add(findings, PAM_CHECK, SEVERITY_OK,
			     "sshd runs pam_slurm_adopt without it");
}

static void check_logind(struct findings *findings)
{
	static const char *const argv[] = { "systemd-analyze", "--no-pager",
					    "cat-config", "systemd/logind.conf",
					    NULL };
	/* logind makes this folder when it starts. */
	scoped_free char *conf =
		access("/run/systemd/seats", F_OK) ? NULL : filter_output(argv);
	const char *line = conf ? text_last(conf, "\nRemoveIPC") : NULL;
	const char *value;

	if (!conf)
		return;
	/* The file that comes with logind has each default as a comment. */
	if (!line)
		line = strstr(conf, "\n#RemoveIPC");
	value = line ? line + strcspn(line, "=") : "yes";
	value += strspn(value, "= \t");
	if (strchr("nNfF0", *value) ||
	    !strncasecmp(value, "off", strlen("off")))
		findings_add(findings, "remove_ipc", SEVERITY_OK,
			     "logind has RemoveIPC=no");
	else
		text_add(findings_add(findings, "remove_ipc", SEVERITY_WARNING,
				      "logind has RemoveIPC=yes: when a user's "
				      "last login ends, it removes the shared "
				      "memory of that user's running jobs"),
			 "Set RemoveIPC=no in /etc/systemd/logind.conf, and "
			 "restart systemd-logind");
}

void check_logins(struct findings *findings)
{
	check_pam(findings);
	check_logind(findings);
}
