/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Advice on how to ask for more memory. */
#include "plugins/task/cgroup2x/oom/request.h"

#include <inttypes.h>

#include "common/util/environment.h"

#define MIB (UINT64_C(1) << 20)

static const struct {
	const char *name;
	const char *variable;
} options[] = {
	[OPTION_PER_NODE] = { "--mem", "SLURM_MEM_PER_NODE" },
	[OPTION_PER_CPU] = { "--mem-per-cpu", "SLURM_MEM_PER_CPU" },
	[OPTION_PER_GPU] = { "--mem-per-gpu", "SLURM_MEM_PER_GPU" },
};

/* Whether this value of the option could have given total_mb. */
static bool fits(enum memory_option option, uint64_t value_mb,
		 uint64_t total_mb)
{
	return value_mb && total_mb &&
	       (option == OPTION_PER_NODE ? total_mb == value_mb :
					    total_mb % value_mb == 0);
}

/*
 * More than one variable can be set, because a job inherits those of the job
 * that submitted it.
 */
struct request request_find(char *const *environment,
			    const struct allocation *allocation)
{
	const struct request unknown = { .allocation = *allocation };
	struct request found = unknown;

	for (enum memory_option option = OPTION_PER_NODE;
	     option <= OPTION_PER_GPU; option++) {
		struct text name = { 0 };
		uint64_t value_mb;

		text_add(&name, "%s%s", options[option].variable,
			 allocation->suffix);
		value_mb = environment_number(environment, name.str);
		if (!fits(option, value_mb, allocation->job_mb))
			continue;
		if (found.option)
			return unknown;
		found.option = option;
		found.value_mb = value_mb;
	}
	return found;
}

/* Add a size in the form that Slurm's options take, such as 500M or 8G. */
static void add_size(struct text *text, uint64_t size_mb)
{
	if (size_mb % 1024)
		text_add(text, "%" PRIu64 "M", size_mb);
	else
		text_add(text, "%" PRIu64 "G", size_mb / 1024);
}

/*
 * Whether a limit is at least 1 MiB below bytes. A smaller difference means
 * nothing, since the kernel rounds a limit down to whole pages.
 */
static bool is_below(uint64_t limit_bytes, uint64_t bytes)
{
	return growth(limit_bytes, bytes) >= MIB;
}

static bool is_about_step(const struct allocation *allocation, bool for_step)
{
	return for_step && allocation->step_mb &&
	       allocation->step_mb < allocation->job_mb;
}

/*
 * Whether a larger request could not raise the job's limit on this node. That
 * is so if the job has asked for the whole node. It is also so if MaxRAMPercent
 * gives the job the same limit that it would give the whole node.
 *
 * A throttled step has not reached that limit. It is held back at its request,
 * which is then named_bytes, and a larger request does help it.
 */
static bool has_whole_node(const struct allocation *allocation,
			   uint64_t named_bytes)
{
	const uint64_t limit = MIN(allocation->job_limit_bytes,
				   named_bytes ? named_bytes : UINT64_MAX);

	return allocation->node_mb &&
	       (allocation->job_mb >= allocation->node_mb ||
		(limit && !is_below(limit, allocation->node_limit_bytes)));
}

/* The largest request that would still raise the job's limit on this node. */
static uint64_t most_mb(const struct allocation *allocation)
{
	const uint64_t limit_mb = allocation->node_limit_bytes / MIB;

	if (!allocation->node_mb)
		return UINT64_MAX;
	/* MaxRAMPercent can give less than the node has. */
	if (limit_mb > allocation->job_mb &&
	    !is_below(allocation->job_limit_bytes, allocation->job_mb * MIB))
		return MIN(allocation->node_mb, limit_mb);
	return allocation->node_mb;
}

/*
 * Twice the value of the job's option, or less if the node cannot give that.
 * Nothing tells how much the job needs, so this is only a value to try.
 */
static uint64_t value_to_try_mb(const struct request *request)
{
	/* The number of CPUs or GPUs, or 1 for --mem. */
	const uint64_t count = request->allocation.job_mb / request->value_mb;

	return MIN(2 * request->value_mb,
		   most_mb(&request->allocation) / count);
}

static bool can_ask_for_more(const struct request *request,
			     uint64_t named_bytes)
{
	return !has_whole_node(&request->allocation, named_bytes) &&
	       (!request->option ||
		value_to_try_mb(request) > request->value_mb);
}

static void add_job_option(const struct request *request, struct text *text)
{
	if (!request->option) {
		text_add(text, "more, such as twice the job's --mem, "
			       "--mem-per-cpu or --mem-per-gpu");
		return;
	}
	text_add(text, "more, such as %s=", options[request->option].name);
	add_size(text, value_to_try_mb(request));
}

static void add_step_option(const struct allocation *allocation,
			    struct text *text)
{
	text_add(text, "more with srun's own memory option, such as ");
	add_size(text, MIN(2 * allocation->step_mb, allocation->job_mb));
	text_add(text, " of the job's ");
	add_size(text, allocation->job_mb);
}

/*
 * slurmstepd knows how much memory its step has, but not which option srun was
 * given. If the step's size fits the job's option, the step may just have
 * inherited that option, so the advice names both.
 */
void request_add_advice(const struct request *request, bool for_step,
			uint64_t named_bytes, struct text *text)
{
	const struct allocation *allocation = &request->allocation;
	const bool has_room = can_ask_for_more(request, named_bytes);

	if (!is_about_step(allocation, for_step)) {
		if (has_room)
			add_job_option(request, text);
		else
			text_add(text, "more or larger nodes: the job has all "
				       "that this one gives");
	} else if (has_room &&
		   (!request->option || fits(request->option, request->value_mb,
					     allocation->step_mb))) {
		add_job_option(request, text);
		text_add(text, ", or raise srun's own memory option");
	} else {
		add_step_option(allocation, text);
	}
}

void request_add_shortfall(const struct request *request, bool for_step,
			   uint64_t limit_bytes, struct text *text)
{
	const struct allocation *allocation = &request->allocation;
	const bool is_step = is_about_step(allocation, for_step);
	uint64_t asked_mb = is_step ? allocation->step_mb : allocation->job_mb;
	uint64_t first_bytes = is_step ? allocation->step_limit_bytes :
					 allocation->job_limit_bytes;

	if (is_below(limit_bytes, first_bytes))
		text_add(text,
			 " The limit was lowered from %s while the step ran.",
			 size_word(first_bytes).str);
	else if (is_below(limit_bytes, asked_mb * MIB))
		text_add(text,
			 " The site sets the limit at %.0f%% of the request.",
			 100 * (double)limit_bytes / (double)(asked_mb * MIB));
}
