/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Settings of Slurm's that are valid, yet defeat the plugins. */
#include <inttypes.h>
#include <string.h>
#include <sys/sysinfo.h>

#include "cli/checks/checks.h"

#define TIMEOUT_CHECK "unkillable_timeout"

/* Slurm's defaults for MessageTimeout and UnkillableStepTimeout. */
#define MESSAGE_TIMEOUT_S 10
#define UNKILLABLE_TIMEOUT_S 60

/*
 * UnkillableStepTimeout should be at least this many times MessageTimeout. From
 * Slurm 24.05, its default is raised to that.
 */
#define MESSAGES_PER_TIMEOUT 5

static bool is_memory_consumable(const struct node *node)
{
	const char *parameters = node->conf.value[CONF_SELECT_PARAMETERS];
	const char *type = conf_get(
		&node->conf, CONF_SELECT_TYPE,
		node_is_since(node, RELEASE(23, 11)) ? "cons_tres" : "linear");

	if (*parameters)
		return strcasestr(parameters, "_Memory") != NULL;
	return strstr(type, "cons_") != NULL;
}

static void check_memory(const struct node *node, struct findings *findings)
{
	if (is_memory_consumable(node))
		findings_add(findings, "memory_consumable", SEVERITY_OK,
			     "memory is a consumable resource");
	else
		text_add(findings_add(findings, "memory_consumable",
				      SEVERITY_WARNING,
				      "memory is not a consumable resource, so "
				      "jobs together can exhaust the node"),
			 "Put CR_Core_Memory, CR_CPU_Memory or (select/linear) "
			 "CR_Memory in SelectTypeParameters");
	if (conf_is_yes(&node->conf, CONF_CONSTRAIN_RAM) &&
	    !is_memory_consumable(node))
		text_add(findings_add(findings, "memory_limit",
				      SEVERITY_WARNING,
				      "ConstrainRAMSpace=yes, but a job that "
				      "asks for no memory is held only to %g%% "
				      "of the node's",
				      strtod(conf_get(&node->conf, CONF_MAX_RAM,
						      "100"),
					     NULL)),
			 "Make memory consumable, and set DefMemPerCPU");
	else if (conf_is_yes(&node->conf, CONF_CONSTRAIN_RAM))
		findings_add(findings, "memory_limit", SEVERITY_OK,
			     "ConstrainRAMSpace=yes");
	else
		text_add(findings_add(findings, "memory_limit",
				      SEVERITY_WARNING,
				      "a step is not held to the memory that "
				      "it asked for"),
			 "Set ConstrainRAMSpace=yes in cgroup.conf");
}

static void check_allowed_ram(const struct node *node,
			      struct findings *findings)
{
	double percent = strtod(node->conf.value[CONF_ALLOWED_RAM], NULL);

	if (percent <= 100 || !conf_is_yes(&node->conf, CONF_CONSTRAIN_RAM) ||
	    hierarchy_at(node_mount(node)) != HIERARCHY_V2)
		return;
	text_add(findings_add(findings, "allowed_ram", SEVERITY_WARNING,
			      "AllowedRAMSpace=%g gives no room on cgroup v2: "
			      "the kernel throttles a step "
			      "above its request, which can then stand still "
			      "until its time limit",
			      percent),
		 "Set AllowedRAMSpace=100 in cgroup.conf, or ThrashAction=kill "
		 "in cgroup2x.conf");
}

static void check_vsize(const struct node *node, struct findings *findings)
{
	const char *factor = node->conf.value[CONF_VSIZE_FACTOR];

	if (strtod(factor, NULL) > 0)
		text_add(findings_add(findings, "vsize_factor",
				      SEVERITY_WARNING,
				      "VSizeFactor=%s limits address space, so "
				      "allocations can fail within a job's "
				      "request, with no kill and no message",
				      factor),
			 "Remove VSizeFactor from slurm.conf, and rely on "
			 "ConstrainRAMSpace");
}

static void check_swap(const struct node *node, struct findings *findings)
{
	struct sysinfo system = { 0 };
	struct text *fix;

	if (conf_is_yes(&node->conf, CONF_CONSTRAIN_SWAP)) {
		findings_add(findings, "swap", SEVERITY_OK,
			     "ConstrainSwapSpace=yes");
		return;
	}
	sysinfo(&system);
	if (system.totalswap)
		fix = findings_add(
			findings, "swap", SEVERITY_WARNING,
			"swap is unlimited: a step at its limit can fill the "
			"node's %s of it before it is killed",
			size_word((uint64_t)system.totalswap * system.mem_unit)
				.str);
	else
		fix = findings_add(findings, "swap", SEVERITY_NOTE,
				   "swap is unlimited, though this node has "
				   "none now");
	text_add(fix, "Set ConstrainSwapSpace=yes in cgroup.conf");
}

/*
 * Read a key into *seconds, which keeps its value if the key is not set. If the
 * value is no valid number of seconds, add a finding and return false.
 */
static bool read_seconds(const struct conf *conf, enum conf_key key,
			 uint64_t *seconds, struct findings *findings)
{
	const char *value = conf->value[key];
	const char *end = text_number(value, 10, seconds);

	if (!*value || (end && !*end && *seconds <= UINT16_MAX))
		return true;
	if (!strcasecmp(value, "UNLIMITED") || !strcasecmp(value, "INFINITE")) {
		*seconds = UINT16_MAX;
		return true;
	}
	text_add(findings_add(findings, TIMEOUT_CHECK, SEVERITY_ERROR,
			      "%s cannot be \"%s\"", conf_name(key), value),
		 "Set it to a whole number of seconds, up to %d", UINT16_MAX);
	return false;
}

static void check_timeout(const struct node *node, struct findings *findings)
{
	uint64_t message_s = MESSAGE_TIMEOUT_S;
	uint64_t timeout_s = UNKILLABLE_TIMEOUT_S;
	uint64_t least_s;

	if (!read_seconds(&node->conf, CONF_MESSAGE_TIMEOUT, &message_s,
			  findings))
		return;
	least_s = MIN(MESSAGES_PER_TIMEOUT * message_s, UINT16_MAX);
	if (node_is_since(node, RELEASE(24, 5)))
		timeout_s = MAX(timeout_s, least_s);
	if (!read_seconds(&node->conf, CONF_UNKILLABLE_TIMEOUT, &timeout_s,
			  findings))
		return;
	if (timeout_s >= least_s)
		findings_add(findings, TIMEOUT_CHECK, SEVERITY_OK,
			     "UnkillableStepTimeout=%" PRIu64, timeout_s);
	else
		text_add(findings_add(findings, TIMEOUT_CHECK, SEVERITY_WARNING,
				      "UnkillableStepTimeout=%" PRIu64
				      " is under five times "
				      "MessageTimeout=%" PRIu64
				      ", so a slow message can drain the node",
				      timeout_s, message_s),
			 "Set UnkillableStepTimeout=%" PRIu64
			 " or more in slurm.conf",
			 least_s);
}

static void check_job_comment(const struct node *node,
			      struct findings *findings)
{
	if (!node->has_settings ||
	    !strstr(node->conf.value[CONF_ACCOUNTING_STORAGE], "slurmdbd"))
		return;
	if (node->settings.value[SETTING_JOB_COMMENT])
		findings_add(findings, "job_comment", SEVERITY_OK,
			     "JobComment=yes");
	else
		text_add(findings_add(findings, "job_comment", SEVERITY_NOTE,
				      "accounting is on, but sacct will not "
				      "show why a job died"),
			 "Set JobComment=yes in cgroup2x.conf, to have the "
			 "cause in AdminComment");
}

static void check_max_rss(const struct node *node, struct findings *findings)
{
	const struct conf *conf = &node->conf;
	const bool gathers_from_cgroup =
		strstr(conf->value[CONF_ACCT_GATHER_TYPE], "cgroup");
	const bool omits_cache = strcasestr(
		conf->value[CONF_ACCT_GATHER_PARAMETERS], "no_file_cache");
	struct text *fix;

	if (!gathers_from_cgroup || omits_cache)
		return;
	if (!node_is_since(node, RELEASE(23, 11)) ||
	    hierarchy_at(node_mount(node)) != HIERARCHY_V2)
		return;
	fix = findings_add(findings, "max_rss", SEVERITY_NOTE,
			   "sacct's MaxRSS includes cached files, so it can be "
			   "far above what a job needs");
	text_add(fix, "Tell your users, or from Slurm 25.11.1 set "
		      "JobAcctGatherParams=no_file_cache");
}

void check_slurm_conf(const struct node *node, struct findings *findings)
{
	check_memory(node, findings);
	check_allowed_ram(node, findings);
	check_vsize(node, findings);
	check_swap(node, findings);
	check_timeout(node, findings);
	check_job_comment(node, findings);
	check_max_rss(node, findings);
}
