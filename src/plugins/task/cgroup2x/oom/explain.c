/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sentences that explain an OOM kill. */
#include "plugins/task/cgroup2x/oom/explain.h"

/* What had taken the memory that ran out. */
enum consumer {
	CONSUMER_VICTIM,
	CONSUMER_OTHERS, /* the step's other processes */
	CONSUMER_SHARED, /* shared memory and tmpfs files */
	CONSUMER_UNWRITTEN, /* page cache that has yet to be written */
	CONSUMER_COUNT,
};

/* The limit that was reached, or NO_LIMIT if it is not the step's or job's. */
static uint64_t limit_reached(const struct oom_facts *facts)
{
	if (facts->blame == BLAME_STEP)
		return facts->usage.step_limit_bytes;
	if (facts->blame == BLAME_JOB || facts->blame == BLAME_SIBLING)
		return facts->usage.job_limit_bytes;
	return NO_LIMIT;
}

static void add_victim(const struct oom_facts *facts, bool with_pid,
		       struct text *text)
{
	const struct kmsg_kill *victim = facts->victim;
	struct text details = { 0 };

	if (!victim) {
		text_add(text, "%s killed",
			 count_word(facts->kills, "process was",
				    "processes were")
				 .str);
		return;
	}
	if (with_pid)
		text_add(&details, ", pid %d", victim->pid);
	if (victim->resident_bytes)
		text_add(&details, ", %s",
			 size_word(victim->resident_bytes).str);
	if (facts->rank)
		text_add(&details, ", task %u", *facts->rank);
	text_add(text, "%s", victim->name);
	if (details.length)
		text_add(text, " (%s)", text_after(details.str, ", "));
	text_add(text, " was killed");
}

static void add_cause(const struct oom_facts *facts, struct text *text)
{
	static const char *const elsewhere[] = {
		[BLAME_INNER] = "a cgroup that the job made itself reached its "
				"memory limit",
		[BLAME_ABOVE] = "a memory limit above the job was reached",
		[BLAME_NODE] = "the node ran out of memory",
		[BLAME_UNKNOWN] = "memory ran out, but the counters cannot "
				  "tell at which limit",
	};
	const struct memory_usage *usage = &facts->usage;
	const bool is_step = facts->blame == BLAME_STEP;
	struct word id;

	if (elsewhere[facts->blame]) {
		text_add(text, "%s", elsewhere[facts->blame]);
		return;
	}
	id = is_step ? event_step_word(facts->source) :
		       event_job_word(facts->source);
	text_add(text, "%s %s reached its memory limit of %s",
		 is_step ? "step" : "job", id.str,
		 size_word(limit_reached(facts)).str);
	if (facts->blame == BLAME_SIBLING)
		text_add(text, ", and its other steps hold %s of that",
			 size_word(growth(usage->step_bytes, usage->job_bytes))
				 .str);
}

/*
 * The largest consumer other than the victim, if it has over a quarter of the
 * limit, and otherwise CONSUMER_VICTIM. *bytes gets that other consumer's size.
 *
 * The counters were read after the kill. They may still include the victim's
 * memory, or memory that others have taken since. A figure is therefore capped
 * at the room that the victim left under the limit.
 */
static enum consumer find_consumer(const struct oom_facts *facts,
				   uint64_t *bytes)
{
	const struct memory_usage *usage = &facts->usage;
	const uint64_t limit = limit_reached(facts);
	const uint64_t room =
		facts->victim ? growth(facts->victim->resident_bytes, limit) :
				limit;
	const uint64_t siblings =
		facts->blame == BLAME_JOB ?
			growth(usage->step_bytes, usage->job_bytes) :
			0;
	const uint64_t private_room = growth(
		usage->shmem_bytes + usage->unwritten_bytes + siblings, room);
	const uint64_t held[CONSUMER_COUNT] = {
		/* This is the size that the others have to beat. */
		[CONSUMER_VICTIM] = limit / 4,
		/* If the victim is unknown, its memory may be among theirs. */
		[CONSUMER_OTHERS] =
			facts->victim ?
				MIN(private_room,
				    usage->private_bytes +
					    facts->other_victims_bytes) :
				0,
		/*
		 * This is not capped at the room, because the victim's own size
		 * includes the shared memory that it had mapped.
		 */
		[CONSUMER_SHARED] = MIN(limit, usage->shmem_bytes),
		[CONSUMER_UNWRITTEN] = MIN(room, usage->unwritten_bytes),
	};
	enum consumer largest = CONSUMER_VICTIM;

	for (enum consumer other = CONSUMER_OTHERS; other < CONSUMER_COUNT;
	     other++)
		if (held[other] > held[largest])
			largest = other;
	*bytes = held[largest];
	return largest;
}

/*
 * Add a sentence on what had taken the memory, unless that was the victim.
 * Returns the words with which the advice is to begin.
 */
static const char *add_consumer(const struct oom_facts *facts,
				struct text *text)
{
	uint64_t bytes = 0;

	switch (find_consumer(facts, &bytes)) {
	case CONSUMER_OTHERS:
		text_add(text, " The step's other processes held %s.",
			 size_word(bytes).str);
		return "Ask for";
	case CONSUMER_SHARED:
		text_add(text,
			 " %s of that was shared memory, or files in /dev/shm "
			 "or another tmpfs.",
			 size_word(bytes).str);
		return "Keep less there, or ask for";
	case CONSUMER_UNWRITTEN:
		text_add(text,
			 " %s of that was data waiting to be written, so a "
			 "file system may be stalled.",
			 size_word(bytes).str);
		return "If one is, tell your administrator. If not, ask for";
	default:
		return "Ask for";
	}
}

static void add_peak(const struct oom_facts *facts, struct text *text)
{
	const struct memory_usage *usage = &facts->usage;
	const uint64_t limit =
		MIN(usage->step_limit_bytes, usage->job_limit_bytes);

	if (!usage->peak_bytes)
		return;
	text_add(text, " Step %s had a peak of %s",
		 event_step_word(facts->source).str,
		 size_word(usage->peak_bytes).str);
	if (limit != NO_LIMIT)
		text_add(text, ", and a limit of %s", size_word(limit).str);
	text_add(text, ".");
}

/* Add the advice on what to ask for, which begins with the words in lead. */
static void add_request(const struct oom_facts *facts, const char *lead,
			struct text *text)
{
	const bool for_step =
		facts->blame == BLAME_STEP || facts->blame == BLAME_UNKNOWN;

	request_add_shortfall(facts->request, for_step, limit_reached(facts),
			      text);
	text_add(text, " %s ", lead);
	request_add_advice(facts->request, for_step, limit_reached(facts),
			   text);
	text_add(text, ".");
}

void oom_explain(const struct oom_facts *facts, struct text *text)
{
	add_victim(facts, true, text);
	text_add(text, " on %s: ", facts->source->node);
	add_cause(facts, text);
	text_add(text, ".");
	switch (facts->blame) {
	case BLAME_INNER:
		text_add(text, " Raise that limit.");
		break;
	case BLAME_STEP:
	case BLAME_JOB:
		add_request(facts, add_consumer(facts, text), text);
		break;
	case BLAME_SIBLING:
		add_request(facts, "Run fewer steps at once, or ask for", text);
		break;
	case BLAME_UNKNOWN:
		add_peak(facts, text);
		add_request(facts,
			    "Only if the peak is near the limit, ask for",
			    text);
		break;
	case BLAME_ABOVE:
	case BLAME_NODE:
		add_peak(facts, text);
		text_add(text, "%s %s", facts->left_by ? facts->left_by : "",
			 facts->usage.job_limit_bytes == NO_LIMIT ?
				 "The job has no memory limit here; compare "
				 "the peak with its request." :
				 "The job was within its request; tell your "
				 "administrator.");
		break;
	}
}

void oom_explain_briefly(const struct oom_facts *facts, struct text *text)
{
	add_victim(facts, false, text);
	text_add(text, ": ");
	add_cause(facts, text);
}
