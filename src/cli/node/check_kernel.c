/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The checks of the cgroup version and of the kernel's features. */
#include <fcntl.h>
#include <string.h>

#include "cli/node/checks.h"
#include "common/cgroup/features.h"
#include "common/util/file.h"

static bool has_v1_controllers(const char *mount)
{
	scoped_close int root = file_open(AT_FDCWD, mount, O_PATH);

	return faccessat(root, "freezer", F_OK, 0) == 0 &&
	       faccessat(root, "memory", F_OK, 0) == 0;
}

/* False if there are no cgroups whose features could be looked at. */
static bool check_cgroups(const struct node *node, enum hierarchy hierarchy,
			  struct findings *findings)
{
	const char *plugin =
		conf_get(&node->conf, CONF_CGROUP_PLUGIN, "autodetect");
	const char *mount = node_mount(node);
	const char *fitting =
		hierarchy == HIERARCHY_V2 ? "cgroup/v2" : "cgroup/v1";

	if (hierarchy == HIERARCHY_V1 && !has_v1_controllers(mount)) {
		text_add(findings_add(findings, "cgroup", SEVERITY_ERROR,
				      "%s has neither cgroup v2 nor the "
				      "freezer and memory controllers of v1",
				      mount),
			 "Mount them, or correct CgroupMountpoint in "
			 "cgroup.conf");
		return false;
	}
	if (!strcasecmp(plugin, "autodetect") || !strcmp(plugin, fitting))
		findings_add(findings, "cgroup", SEVERITY_OK, "v%d at %s",
			     (int)hierarchy, mount);
	else
		text_add(findings_add(findings, "cgroup", SEVERITY_ERROR,
				      "CgroupPlugin=%s, but %s has v%d", plugin,
				      mount, (int)hierarchy),
			 "Set CgroupPlugin=autodetect in cgroup.conf");
	return true;
}

static void check_feature(enum feature feature, enum hierarchy hierarchy,
			  const char *mount, struct findings *findings)
{
	const struct feature_info *info = feature_info(feature);
	bool is_roots = feature == FEATURE_NOTES || feature == FEATURE_KMSG;

	if (is_roots && geteuid() != 0)
		text_add(findings_add(findings, info->key, SEVERITY_NOTE,
				      "only root can look for %s", info->name),
			 "Run this check as root");
	else if (feature_is_present(feature, hierarchy, mount))
		findings_add(findings, info->key, SEVERITY_OK, "%s",
			     info->name);
	else
		text_add(findings_add(findings, info->key, SEVERITY_NOTE,
				      "without %s, %s", info->name, info->loss),
			 "%s", info->fix);
}

void check_kernel(const struct node *node, struct findings *findings)
{
	const char *mount = node_mount(node);
	enum hierarchy hierarchy = hierarchy_at(mount);

	if (!check_cgroups(node, hierarchy, findings))
		return;
	for (enum feature feature = 0; feature < FEATURE_COUNT; feature++)
		check_feature(feature, hierarchy, mount, findings);
}
