/*
 * What is new on one of our pull requests: comments and reviews by people with write access, failed statuses and
 * check runs, and a base that has moved.
 *
 * Each item has a key. Our reply to it begins with a hidden mark that lists the keys, so any machine knows what has
 * been answered.
 */
#pragma once
#include "forge/forge.h"

/* The mark with which our pull requests and our comments begin, for these keys (or NULL). */
char *feedback_mark(char *const *keys);

/* The context of our own commit status. */
#define STATUS_CONTEXT "raphael"

typedef struct {
	int64_t number;
	char *url;
	char *branch, *base;
	char *head_commit, *base_commit; /* as they were just fetched */
	bool base_has_moved;
	GString *quoted; /* what people and their programs have said */
	GStrv keys;      /* of all that is new; NULL if nothing is */
} Feedback;

/* A pull request that is not ours is EXIT_USAGE. */
Feedback *feedback_read(Forge *forge, int64_t number, GError **error);
void feedback_free(Feedback *feedback);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Feedback, feedback_free)

char *feedback_objective(const Feedback *feedback);

/* Comments with `body`, unless a reply of ours lists all of `keys` already. */
MUST_CHECK bool feedback_reply(Forge *forge, int64_t number, char *const *keys, const char *body, GError **error);
