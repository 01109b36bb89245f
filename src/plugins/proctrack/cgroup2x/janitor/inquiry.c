/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Asking the controller about jobs. */
#include "plugins/proctrack/cgroup2x/janitor/inquiry.h"

#include <string.h>
#include <sys/queue.h>

#include "common/policy/backoff.h"
#include "common/util/clock.h"
#include "common/util/errand.h"
#include "common/util/text.h"

#define FIRST_INTERVAL_MS 1000
/* A quick answer is used in the same round. */
#define ANSWER_WAIT_MS 100
#define FORGET_AFTER_MS 10000

struct question {
	char node[256];
	struct step_name name;
	int64_t asked_ms;
	int rc;
	struct job_view view;
};

struct inquiry {
	LIST_ENTRY(inquiry) link;
	char job[sizeof(((struct step_name *)NULL)->job)];
	struct errand *errand;
	struct question *question; /* the errand's */
	uint32_t attempt;
	int64_t wanted_ms;
	int64_t next_ms;
	int64_t answered_ms; /* when the answer below was asked for, or 0 */
	struct job_view answer;
};

struct inquiries {
	LIST_HEAD(inquiry_list, inquiry) list;
	char node[256];
};

struct inquiries *inquiries_create(const char *node)
{
	struct inquiries *inquiries = calloc(1, sizeof(*inquiries));

	if (inquiries)
		text_copy(inquiries->node, sizeof(inquiries->node), node);
	return inquiries;
}

static void put_question(void *data)
{
	struct question *question = data;

	question->rc =
		controller_view_job(question->node, question->name.job_id,
				    question->name.job, &question->view);
}

static void collect(struct inquiry *inquiry, int64_t until_ms)
{
	if (!inquiry->errand || !errand_wait(inquiry->errand, until_ms))
		return;
	if (inquiry->question->rc == 0) {
		inquiry->answer = inquiry->question->view;
		inquiry->answered_ms = inquiry->question->asked_ms;
	}
	errand_drop(inquiry->errand);
	inquiry->errand = NULL;
}

static void start(struct inquiry *inquiry, const char *node,
		  const struct step_name *name)
{
	struct question *question = calloc(1, sizeof(*question));

	if (!question)
		return;
	text_copy(question->node, sizeof(question->node), node);
	question->name = *name;
	question->asked_ms = clock_now_ms();
	if (errand_start(&inquiry->errand, put_question, free, question) < 0)
		free(question);
	else
		inquiry->question = question;
}

static struct inquiry *find(const struct inquiries *inquiries, const char *job)
{
	struct inquiry *inquiry;

	LIST_FOREACH (inquiry, &inquiries->list, link)
		if (!strcmp(inquiry->job, job))
			break;
	return inquiry;
}

void inquiries_ask(struct inquiries *inquiries, const struct step_name *name,
		   int64_t cap_ms)
{
	struct inquiry *inquiry = find(inquiries, name->job);
	int64_t now_ms = clock_now_ms();
	int64_t interval_ms;

	if (!inquiry) {
		inquiry = calloc(1, sizeof(*inquiry));
		if (!inquiry)
			return;
		memcpy(inquiry->job, name->job, sizeof(inquiry->job));
		LIST_INSERT_HEAD(&inquiries->list, inquiry, link);
	}
	inquiry->wanted_ms = now_ms;
	inquiry->next_ms = MIN(inquiry->next_ms, now_ms + cap_ms);
	collect(inquiry, 0);
	if (inquiry->errand || now_ms < inquiry->next_ms)
		return;
	interval_ms = backoff_interval_ms(FIRST_INTERVAL_MS, cap_ms,
					  inquiry->attempt++);
	inquiry->next_ms =
		now_ms + backoff_jitter_ms(interval_ms, clock_noise());
	start(inquiry, inquiries->node, name);
	collect(inquiry, now_ms + ANSWER_WAIT_MS);
}

const struct job_view *inquiries_answer(struct inquiries *inquiries,
					const struct step_name *name,
					int64_t since_ms)
{
	struct inquiry *inquiry = find(inquiries, name->job);

	if (!inquiry)
		return NULL;
	collect(inquiry, 0);
	return inquiry->answered_ms > since_ms ? &inquiry->answer : NULL;
}

static void forget(struct inquiries *inquiries, int64_t before_ms, bool all)
{
	struct inquiry *next;

	for (struct inquiry *inquiry = LIST_FIRST(&inquiries->list); inquiry;
	     inquiry = next) {
		next = LIST_NEXT(inquiry, link);
		collect(inquiry, 0);
		if (!all &&
		    (inquiry->errand || inquiry->wanted_ms >= before_ms))
			continue;
		LIST_REMOVE(inquiry, link);
		errand_drop(inquiry->errand);
		free(inquiry);
	}
}

void inquiries_tidy(struct inquiries *inquiries, int64_t now_ms)
{
	forget(inquiries, now_ms - FORGET_AFTER_MS, false);
}

void inquiries_destroy(struct inquiries *inquiries)
{
	if (inquiries)
		forget(inquiries, 0, true);
	free(inquiries);
}
