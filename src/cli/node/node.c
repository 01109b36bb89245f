/* SPDX-License-Identifier: GPL-2.0-or-later */
/* This node's configuration and its slurmd. */
#include "cli/node/node.h"

#include <fcntl.h>
#include <string.h>

#include "cli/thresholds.h"
#include "cli/util/must.h"
#include "common/cgroup/job_lock.h"
#include "common/cgroup/features.h"
#include "common/proc/proc.h"
#include "common/settings/settings_file.h"
#include "common/util/async_call.h"
#include "common/util/clock.h"
#include "common/util/file.h"

#define CACHE_DIR "/run/slurm/conf"

/* The option if it was given, or else the variable, or else the default. */
static const char *option_or_env(const char *option, const char *variable,
				 const char *otherwise)
{
	const char *value = option ? option : getenv(variable);

	return value && *value ? value : otherwise;
}

struct node *node_create(const struct options *options)
{
	struct node *node = must(calloc(1, sizeof(*node)));

	gethostname(node->host, sizeof(node->host) - 1);
	node->host[strcspn(node->host, ".")] = '\0';
	text_copy(node->name, sizeof(node->name),
		  option_or_env(options->node, "SLURMD_NODENAME", node->host));
	text_add(&node->conf_path, "%s",
		 option_or_env(options->config, "SLURM_CONF", ""));
	return node;
}

const char *node_mount(const struct node *node)
{
	return conf_get(&node->conf, CONF_CGROUP_MOUNT, "/sys/fs/cgroup");
}

const char *node_plugin_dirs(const struct node *node)
{
	return conf_get(&node->conf, CONF_PLUGIN_DIR, PLUGINDIR);
}

bool node_is_since(const struct node *node, uint32_t release)
{
	const char *installed = node->install.release.str;

	return install_release_number(*installed ? installed :
						   BUILT_FOR_SLURM) >= release;
}

/* Replace %n with the node's name and %h with the host's, as Slurm does. */
static struct text expand(const struct node *node, const char *pattern)
{
	const char *const names[] = { node->name, node->host };
	struct text path = { 0 };

	conf_expand(&path, pattern, "nh", names);
	return path;
}

static const char *spool_pattern(const struct node *node)
{
	return conf_get(&node->conf, CONF_SPOOL_DIR, "/var/spool/slurmd");
}

struct text node_spool_dir(const struct node *node)
{
	return expand(node, spool_pattern(node));
}

/*
 * Whether a slurmd holds the lock on its pid file. *pid is set to the holder,
 * or to 0 if there is none or it is in a pid namespace that we cannot see into.
 */
static bool has_locked_pid_file(const struct node *node, pid_t *pid)
{
	struct text path =
		expand(node, conf_get(&node->conf, CONF_SLURMD_PID_FILE,
				      "/var/run/slurmd.pid"));
	scoped_close int fd =
		file_open(AT_FDCWD, path.str, O_RDONLY | O_NONBLOCK);
	struct flock lock = { .l_type = F_RDLCK };
	bool runs = fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;

	*pid = runs ? lock.l_pid : 0;
	return runs;
}

/*
 * Whether this slurmd is the node's. Several slurmds on one host are told apart
 * by "-N NAME" or "-NNAME". One without that option serves any node.
 */
static bool serves_node(const struct node *node, pid_t pid)
{
	scoped_close int proc_fd = proc_open(pid);
	scoped_close int fd = file_open(proc_fd, "cmdline", O_RDONLY);
	char line[TEXT_SIZE] = "";
	const ssize_t length = read(fd, line, sizeof(line) - 2);

	for (ssize_t at = 0; at < length;
	     at += (ssize_t)strlen(line + at) + 1) {
		const char *name = text_after(line + at, "-N");

		if (name)
			return !strcmp(*name ? name : name + 1, node->name);
	}
	return true;
}

/*
 * Whether a process is a live slurmd. This overwrites *status. Any user can
 * name a process "slurmd", so the process must be root's. A container may have
 * a slurmd of its own, so the process must also be in our pid namespace.
 */
static bool is_slurmd(pid_t pid, struct proc_status *status)
{
	return proc_status_read(pid, status) == 0 &&
	       !strcmp(status->name, "slurmd") && status->uid == 0 &&
	       status->own_pid == pid && !proc_is_dying(status);
}

/*
 * Under its systemd unit slurmd writes no pid file, so /proc is searched too. A
 * child that slurmd has forked has the same name, and is passed over.
 */
bool node_find_slurmd(const struct node *node, pid_t *pid)
{
	scoped_pidlist struct pidlist all = { 0 };
	struct proc_status status;

	if (has_locked_pid_file(node, pid))
		return true;
	proc_all(&all);
	for (size_t i = 0; !*pid && i < all.count; i++) {
		if (!is_slurmd(all.pids[i], &status))
			continue;
		if (is_slurmd(status.parent, &status))
			continue;
		if (serves_node(node, all.pids[i]))
			*pid = all.pids[i];
	}
	return *pid != 0;
}

struct running node_inspect_slurmd(const struct node *node)
{
	scoped_free char *maps = NULL;
	pid_t pid = 0;
	struct running running = { .has_slurmd = node_find_slurmd(node, &pid) };

	if (!pid || proc_read(pid, "maps", &maps) < 0)
		return running;
	running.is_known = true;
	running.has_proctrack = strstr(maps, "/proctrack_cgroup2x.so");
	running.has_task = strstr(maps, "/task_cgroup2x.so");
	running.is_replaced = strstr(maps, "_cgroup2x.so (deleted)");
	running.has_janitor = job_lock_has_janitor(node_spool_dir(node).str);
	return running;
}

struct layout node_layout(const struct node *node)
{
	struct layout layout = layout_at(node_mount(node));
	pid_t slurmd;

	node_find_slurmd(node, &slurmd);
	layout_locate(&layout, conf_get(&node->conf, CONF_CGROUP_SLICE, NULL),
		      node_is_since(node, RELEASE(23, 2)), slurmd);
	return layout;
}

bool node_has_feature(const struct node *node, enum feature feature)
{
	const char *mount = node_mount(node);

	return feature_is_present(feature, hierarchy_at(mount), mount) &&
	       !(feature_info(feature)->is_privilege &&
		 privilege_is_missing(feature, node_spool_dir(node).str));
}

static bool is_missing(const char *path)
{
	return access(path, F_OK) < 0 && errno == ENOENT;
}

/* Set node->conf_path, or else add to node->problem and return false. */
static bool find_conf(struct node *node)
{
	/* The last is where a configless slurmd keeps its copies. */
	static const char *const dirs[] = { SYSCONFDIR, "/etc/slurm",
					    "/etc/slurm-llnl", "/usr/local/etc",
					    CACHE_DIR };

	for (size_t i = 0; i < COUNT_OF(dirs); i++) {
		struct text path = { 0 };

		text_add(&path, "%s/slurm.conf", dirs[i]);
		if (!is_missing(path.str)) {
			node->conf_path = path;
			return true;
		}
	}
	text_add(&node->problem, "found no slurm.conf in " SYSCONFDIR
				 ", in the usual places or in " CACHE_DIR);
	return false;
}

static struct text beside_conf(const struct node *node, const char *name)
{
	const char *conf = node->conf_path.str;
	const char *slash = strrchr(conf, '/');
	struct text path = { 0 };

	text_add(&path, "%.*s%s", slash ? (int)(slash + 1 - conf) : 0, conf,
		 name);
	return path;
}

/*
 * cgroup2x.conf is beside slurm.conf. But a configless slurmd has slurm.conf in
 * a cache, to which the controller never sends our file. If the cache lacks the
 * file, it is looked for in SYSCONFDIR.
 */
static struct text locate_settings(const struct node *node)
{
	struct text path = beside_conf(node, SETTINGS_FILE);
	const bool is_in_cache = strstr(path.str, "/conf-cache/") ||
				 text_starts(path.str, CACHE_DIR "/");

	if (!is_missing(path.str) || !is_in_cache)
		return path;
	path.length = 0;
	text_add(&path, SYSCONFDIR "/" SETTINGS_FILE);
	return path;
}

static void read_conf(void *data)
{
	struct node *node = data;
	struct text path;

	if (!node->conf_path.length && !find_conf(node))
		return;
	if (conf_read(&node->conf, node->conf_path.str, &node->problem) < 0)
		return;
	path = beside_conf(node, "cgroup.conf");
	if (is_missing(path.str))
		node->has_conf = true;
	else
		node->has_conf =
			conf_read(&node->conf, path.str, &node->problem) == 0;
}

static void read_settings(void *data)
{
	struct node *node = data;
	const struct conf *conf = &node->conf;
	struct text path = locate_settings(node);
	struct text pattern = { 0 };

	install_inspect(&node->install, node_plugin_dirs(node));
	node->has_install = true;
	node->has_settings = settings_load(&node->settings,
					   conf->value[CONF_LAUNCH_PARAMETERS],
					   path.str, &node->problem) == 0;
	settings_event_log(&node->settings,
			   conf_get(conf, CONF_SLURMD_LOG, NULL),
			   spool_pattern(node), &pattern);
	node->event_log = expand(node, pattern.str);
}

/*
 * Do the work in a thread, on a copy of the node. If a file system hangs, the
 * thread is left behind with its copy, and the node only gains a problem.
 */
static void read_in_time(struct node *node, void (*work)(void *data),
			 const char *what)
{
	struct node *copy = must(malloc(sizeof(*copy)));
	struct async_call *async = NULL;
	int rc;

	*copy = *node;
	rc = async_call_start(&async, work, free, copy);
	if (rc < 0) {
		text_add(&node->problem, "cannot start a thread: %s",
			 error_word(rc).str);
		free(copy);
	} else if (async_call_wait(async, clock_now_ms() + COMMAND_READ_MS)) {
		*node = *copy;
	} else {
		text_add(&node->problem,
			 "could not read %s within %s: a file system may be "
			 "hung",
			 what, span_word(COMMAND_READ_MS).str);
	}
	async_call_drop(async);
}

int node_read_conf(struct node *node)
{
	read_in_time(node, read_conf, "slurm.conf and cgroup.conf");
	return node->has_conf ? 0 : -EIO;
}

int node_read_settings(struct node *node)
{
	read_in_time(node, read_settings, "PluginDir and " SETTINGS_FILE);
	return node->has_settings ? 0 : -EIO;
}
