/* Issues, as the objectives of goals. Every failure is EXIT_USAGE. */
#pragma once
#include "forge/forge.h"

typedef struct {
	int64_t number;
	char *title, *body;
	bool is_pull_request; /* they are numbered together */
} Issue;

/* `reference` is "12", "#12" or the address of its page. One that is closed, or another repository's, is refused. */
Issue *issue_read(const Forge *forge, const char *reference, GError **error);
void issue_free(Issue *issue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Issue, issue_free)

/* "issue-12". */
char *issue_goal_id(int64_t number);

/* From its title, its text and the comments of people with write access. It tells of those that it leaves out. */
char *issue_objective(Forge *forge, const Issue *issue, GError **error);

/* The numbers (int64_t) of the open issues that have all of `labels`, the oldest first. */
GArray *issues_with_labels(const Forge *forge, char *const *labels, GError **error);
