/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "trace/answers.h"

#include <ctype.h>
#include <stdlib.h>

#include "util/hash.h"
#include "util/text.h"

struct answer {
	struct answer *next;
	int failure;
	size_t size;
	char bytes[];
};

struct question {
	struct answer *first;
	struct answer *last;
	const struct answer *due;
	size_t call; /* that last added to it */
	UT_hash_handle hh;
	char name[];
};

struct answers {
	struct question *questions[READING_KIND_COUNT]; /* each with the stalest first */
	size_t call;
	size_t bytes;
};

struct answers *answers_new(void)
{
	struct answers *answers = xcalloc(1, sizeof(*answers));

	answers->call = 1;
	return answers;
}

static void drop_answers(struct answers *answers, struct question *question)
{
	while (question->first) {
		struct answer *answer = question->first;

		question->first = answer->next;
		answers->bytes -= sizeof(*answer) + answer->size;
		free(answer);
	}
}

static void drop_question(struct answers *answers, struct question **table,
			  struct question *question)
{
	HASH_DEL(*table, question);
	drop_answers(answers, question);
	answers->bytes -= sizeof(*question) + strlen(question->name);
	free(question);
}

void answers_free(struct answers *answers)
{
	for (size_t kind = 0; kind < READING_KIND_COUNT; kind++) {
		while (answers->questions[kind])
			drop_question(answers, &answers->questions[kind], answers->questions[kind]);
	}
	free(answers);
}

static struct question *find_question(const struct answers *answers, const struct reading *reading)
{
	struct question *question;

	HASH_FIND_STR(answers->questions[reading->kind], reading->name, question);
	return question;
}

static size_t cost_of(const struct reading *reading)
{
	return sizeof(struct question) + strlen(reading->name) + sizeof(struct answer) +
	       reading->value.size;
}

static struct question *new_question(struct answers *answers, const struct reading *reading)
{
	const size_t length = strlen(reading->name);
	struct question *question = xcalloc(1, sizeof(*question) + length + 1);

	memcpy(question->name, reading->name, length + 1);
	answers->bytes += sizeof(*question) + length;
	return question;
}

static void append(struct answers *answers, struct question *question,
		   const struct reading *reading)
{
	struct answer *answer = xcalloc(1, sizeof(*answer) + reading->value.size + 1);

	answer->failure = reading->failure;
	answer->size = reading->value.size;
	if (answer->size)
		memcpy(answer->bytes, reading->value.bytes, answer->size);
	answers->bytes += sizeof(*answer) + answer->size;
	if (question->first)
		question->last->next = answer;
	else
		question->due = question->first = answer;
	question->last = answer;
}

static bool make_room(struct answers *answers, size_t size)
{
	for (size_t kind = 0; kind < READING_KIND_COUNT; kind++) {
		struct question **table = &answers->questions[kind];

		while (answers->bytes + size > ANSWERS_MAX_BYTES && *table &&
		       (*table)->call != answers->call)
			drop_question(answers, table, *table);
	}
	return answers->bytes + size <= ANSWERS_MAX_BYTES;
}

/* A later release may store kinds that this one never asks for. */
static bool can_be_asked(const struct reading *reading)
{
	return reading->name && reading->kind < READING_KIND_COUNT;
}

bool answers_add(struct answers *answers, const struct reading *reading)
{
	if (!can_be_asked(reading))
		return true;
	if (!make_room(answers, cost_of(reading)))
		return false;

	struct question **table = &answers->questions[reading->kind];
	struct question *question = find_question(answers, reading);
	if (question)
		HASH_DEL(*table, question);
	else
		question = new_question(answers, reading);
	HASH_ADD_STR(*table, name, question);
	if (question->call != answers->call)
		drop_answers(answers, question);
	question->call = answers->call;
	append(answers, question, reading);
	return true;
}

void answers_foresee(struct answers *answers, const struct reading *reading)
{
	if (!can_be_asked(reading) || find_question(answers, reading) ||
	    answers->bytes + cost_of(reading) > ANSWERS_MAX_BYTES)
		return;

	struct question *question = new_question(answers, reading);
	HASH_ADD_STR(answers->questions[reading->kind], name, question);
	append(answers, question, reading);
}

void answers_end_call(struct answers *answers)
{
	answers->call++;
}

bool answers_find(struct answers *answers, struct reading *reading)
{
	struct question *question = find_question(answers, reading);

	if (!question)
		return false;

	const struct answer *answer =
		question->call == answers->call ? question->due : question->last;
	if (answer->next)
		question->due = answer->next;
	reading->failure = answer->failure;
	reading->value = (struct byte_span){ answer->bytes, answer->size };
	return true;
}

void answers_forget_processes(struct answers *answers)
{
	for (size_t kind = 0; kind < READING_KIND_COUNT; kind++) {
		for (struct question *question = answers->questions[kind], *next; question;
		     question = next) {
			next = question->hh.next;
			if (text_starts_with(question->name, "/proc/") &&
			    isdigit((unsigned char)question->name[strlen("/proc/")]))
				drop_question(answers, &answers->questions[kind], question);
		}
	}
}
