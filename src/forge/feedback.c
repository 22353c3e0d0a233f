#include "forge/feedback.h"

#include "base/assets.h"
#include "base/hash.h"
#include "base/text.h"
#include "forge/quoting.h"
#include "forge/remote.h"
#include "git/queries.h"

#include <inttypes.h>

#define MARK_START "<!-- raphael"
#define MARK_END " -->"

typedef struct {
	Forge *forge;
	Feedback *feedback;
	GStrv answered;  /* keys */
	GStrv strangers; /* whose words were left out */
	size_t without_room;
} Gathering;

static void gathering_clear(Gathering *gathering)
{
	g_strfreev(gathering->answered);
	g_strfreev(gathering->strangers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gathering, gathering_clear)

char *feedback_mark(char *const *keys)
{
	GString *mark = g_string_new(MARK_START);
	EACH_STRING (key, keys)
		g_string_append_printf(mark, " %s", key);
	return g_string_free(g_string_append(mark, MARK_END), false);
}

static bool has_mark(const json_t *item)
{
	const char *body = json_get_string(item, "body");
	return body && g_str_has_prefix(body, MARK_START) && strstr(body, MARK_END);
}

static json_t *read_pull(const Forge *forge, int64_t number, GError **error)
{
	g_autofree char *path = g_strdup_printf("pulls/%" PRId64, number);
	return forge_get(forge, path, error);
}

static json_t *list_comments(const Forge *forge, int64_t number, GError **error)
{
	g_autofree char *path = g_strdup_printf("issues/%" PRId64 "/comments", number);
	return forge_list(forge, path, NULL, error);
}

/* A stranger could post a mark too. Whoever opened the pull request may be an app, which is no collaborator. */
static bool read_answered(Forge *forge, const json_t *pull, const json_t *comments, GStrv *keys, GError **error)
{
	EACH_JSON (comment, comments) {
		if (!has_mark(comment))
			continue;
		bool is_trusted = g_str_equal(forge_author(comment), forge_author(pull));
		if (!is_trusted && !forge_may_write(forge, forge_author(comment), &is_trusted, error))
			return false;
		const char *body = json_get_string(comment, "body");
		g_autofree char *mark = g_strndup(body, (size_t)(strstr(body, MARK_END) - body));
		g_auto(GStrv) words = g_strsplit(mark + strlen(MARK_START), " ", -1);
		EACH_STRING (word, is_trusted ? words : NULL)
			strings_add(keys, word);
	}
	return true;
}

/* The key has the text in it, so that a comment that was edited is new again. */
static void add_item(Gathering *gathering, const char *identity, const char *heading, const char *text)
{
	Feedback *feedback = gathering->feedback;
	g_autofree char *content = g_strconcat(identity, "\n", text, NULL);
	g_autofree char *hash = hash_bytes(content, strlen(content));
	g_autofree char *key = g_strndup(hash, 12);
	if (strings_contain(gathering->answered, key))
		return;
	if (!quoting_has_room(feedback->quoted)) {
		gathering->without_room++;
		return;
	}
	strings_add(&feedback->keys, key);
	quoting_append(feedback->quoted, heading, text);
}

/* `kind` is "comment" or "review". `place` is where in the code it was made, or NULL. */
static bool add_words(Gathering *gathering, const json_t *item, const char *kind, const char *place, GError **error)
{
	const char *author = forge_author(item), *body = json_get_string(item, "body");
	if (text_is_empty(body) || has_mark(item))
		return true;
	bool may_write = false;
	if (!forge_may_write(gathering->forge, author, &may_write, error))
		return false;
	g_autofree char *identity = g_strdup_printf("%s %" PRId64, kind, json_get_integer(item, "id"));
	g_autofree char *heading =
	        g_strdup_printf("A %s by %s%s%s", kind, author, place ? " on " : "", place ? place : "");
	if (may_write)
		add_item(gathering, identity, heading, body);
	else if (!strings_contain(gathering->strangers, author))
		strings_add(&gathering->strangers, author);
	return true;
}

/* This route gives no line on either forge for sure, but the hunk ends at the line that is meant. */
static char *place_of(const json_t *comment)
{
	const char *path = json_get_string(comment, "path"), *hunk = json_get_string(comment, "diff_hunk");
	g_autofree char *lines = g_strchomp(g_strdup(hunk ? hunk : ""));
	const char *last = strrchr(lines, '\n');
	if (!path || !last || strlen(last) <= 2)
		return g_strdup(path);
	return g_strdup_printf("%s, at the line `%s`", path, last + 2);
}

static bool add_review(Gathering *gathering, const json_t *review, GError **error)
{
	/* The last two are Gitea's. */
	static char *const SUBMITTED[] = { "APPROVED", "COMMENTED",       "CHANGES_REQUESTED",
		                           "COMMENT",  "REQUEST_CHANGES", NULL };
	const char *state = json_get_string(review, "state");
	if (!state || !strings_contain(SUBMITTED, state) || json_get_bool(review, "dismissed"))
		return true;
	/* The words of an approval ask for nothing, but its comments on the code may. */
	if (!g_str_equal(state, "APPROVED") && !add_words(gathering, review, "review", NULL, error))
		return false;
	g_autofree char *path = g_strdup_printf("pulls/%" PRId64 "/reviews/%" PRId64 "/comments",
	                                        gathering->feedback->number, json_get_integer(review, "id"));
	json_auto_t *comments = forge_list(gathering->forge, path, NULL, error);
	EACH_JSON (comment, comments) {
		g_autofree char *place = place_of(comment);
		if (!add_words(gathering, comment, "review comment", place, error))
			return false;
	}
	return comments != NULL;
}

static bool add_reviews(Gathering *gathering, GError **error)
{
	g_autofree char *path = g_strdup_printf("pulls/%" PRId64 "/reviews", gathering->feedback->number);
	json_auto_t *reviews = forge_list(gathering->forge, path, NULL, error);
	EACH_JSON (review, reviews)
		if (!add_review(gathering, review, error))
			return false;
	return reviews != NULL;
}

static void add_failure(Gathering *gathering, const char *name, const char *const details[3])
{
	if (!name || g_str_equal(name, STATUS_CONTEXT))
		return;
	g_autoptr(GString) text = g_string_new(name);
	for (size_t i = 0; i < 3; i++)
		if (!text_is_empty(details[i]))
			g_string_append_printf(text, "\n%s", details[i]);
	add_item(gathering, gathering->feedback->head_commit, "A check that failed on the forge", text->str);
}

static bool add_failed_statuses(Gathering *gathering, GError **error)
{
	g_autofree char *path = g_strdup_printf("commits/%s/status", gathering->feedback->head_commit);
	json_auto_t *statuses = forge_list(gathering->forge, path, "statuses", error);
	EACH_JSON (status, statuses) {
		const char *state = json_get_string(status, json_object_get(status, "state") ? "state" : "status");
		if (text_equal(state, "failure") || text_equal(state, "error"))
			add_failure(gathering, json_get_string(status, "context"),
			            (const char *[3]){ json_get_string(status, "description") });
	}
	return statuses != NULL;
}

/* GitHub Actions reports these in place of statuses. Gitea has none, and a token may lack the right to read them. */
static bool add_failed_check_runs(Gathering *gathering, GError **error)
{
	g_autofree char *path = g_strdup_printf("commits/%s/check-runs", gathering->feedback->head_commit);
	g_autoptr(GError) fault = NULL;
	json_auto_t *runs = forge_list(gathering->forge, path, "check_runs", &fault);
	if (fault && text_equal(error_code(fault), "forge-forbidden")) {
		observer_say(&gathering->forge->observer,
		             "warning: this login may not read check runs, so failed ones are left out");
	} else if (fault && !text_equal(error_code(fault), "forge-not-found")) {
		g_propagate_error(error, g_steal_pointer(&fault));
		return false;
	}
	EACH_JSON (run, runs) {
		const char *conclusion = json_get_string(run, "conclusion");
		const json_t *output = json_object_get(run, "output");
		if (text_equal(conclusion, "failure") || text_equal(conclusion, "timed_out"))
			add_failure(gathering, json_get_string(run, "name"),
			            (const char *[3]){ json_get_string(output, "title"),
			                               json_get_string(output, "summary"),
			                               json_get_string(output, "text") });
	}
	return true;
}

static bool gather(Forge *forge, Feedback *feedback, const json_t *pull, GError **error)
{
	g_auto(Gathering) gathering = { forge, feedback };
	json_auto_t *comments = list_comments(forge, feedback->number, error);
	if (!comments || !read_answered(forge, pull, comments, &gathering.answered, error))
		return false;
	EACH_JSON (comment, comments)
		if (!add_words(&gathering, comment, "comment", NULL, error))
			return false;
	if (!add_reviews(&gathering, error) || !add_failed_statuses(&gathering, error) ||
	    !add_failed_check_runs(&gathering, error))
		return false;
	g_autofree char *named = strings_summary(gathering.strangers, SHOWN_ITEMS);
	if (gathering.strangers)
		observer_say(&forge->observer, "Comments by people without write access are left out: %s.", named);
	if (gathering.without_room)
		observer_say(&forge->observer, "The feedback is long, so its last %zu items wait for the next goal.",
		             gathering.without_room);
	return true;
}

static bool is_ours(const Forge *forge, const json_t *pull, const Feedback *feedback)
{
	const json_t *source = json_object_get(json_object_get(pull, "head"), "repo");
	if (!feedback->branch || !feedback->base || g_str_equal(feedback->branch, forge->default_branch))
		return false;
	return has_mark(pull) && text_equal(json_get_string(source, "full_name"), forge->repository);
}

static bool fetch_branches(const Forge *forge, Feedback *feedback, GError **error)
{
	feedback->head_commit = remote_fetch(forge->root, forge->remote, feedback->branch, forge->tokens, error);
	if (!feedback->head_commit)
		return false;
	feedback->base_commit = remote_fetch(forge->root, forge->remote, feedback->base, forge->tokens, error);
	if (!feedback->base_commit)
		return false;
	feedback->base_has_moved = !git_commit_contains(forge->root, feedback->head_commit, feedback->base_commit);
	if (feedback->base_has_moved)
		strings_add(&feedback->keys, feedback->base_commit);
	return true;
}

Feedback *feedback_read(Forge *forge, int64_t number, GError **error)
{
	json_auto_t *pull = read_pull(forge, number, error);
	if (!pull)
		return NULL;
	g_autoptr(Feedback) feedback = g_new(Feedback, 1);
	*feedback = (Feedback){ .number = number,
		                .url = g_strdup(json_get_string(pull, "html_url")),
		                .branch = g_strdup(json_get_string(json_object_get(pull, "head"), "ref")),
		                .base = g_strdup(json_get_string(json_object_get(pull, "base"), "ref")),
		                .quoted = g_string_new(NULL) };
	if (!is_ours(forge, pull, feedback)) {
		error_set(error, EXIT_USAGE, "not-our-pull-request",
		          "%" PRId64 " is a pull request that `raphael run --pr` did not open, so nothing is pushed to "
		          "it. Check its branch out, and run a goal there.",
		          number);
		return NULL;
	}
	if (!fetch_branches(forge, feedback, error) || !gather(forge, feedback, pull, error))
		return NULL;
	return g_steal_pointer(&feedback);
}

void feedback_free(Feedback *feedback)
{
	g_free(feedback->url);
	g_free(feedback->branch);
	g_free(feedback->base);
	g_free(feedback->head_commit);
	g_free(feedback->base_commit);
	g_string_free(feedback->quoted, true);
	g_strfreev(feedback->keys);
	g_free(feedback);
}

char *feedback_objective(const Feedback *feedback)
{
	const char *subject = feedback->quoted->len ? "Answer the feedback on pull request" : "Update pull request";
	json_auto_t *values = json_pack("{so so so}", "subject", json_sprintf("%s %" PRId64, subject, feedback->number),
	                                "merged", json_text(feedback->base_has_moved ? feedback->base : ""), "quoted",
	                                json_text(feedback->quoted->str));
	return g_strchomp(asset_render("assets/prompts/feedback.md", values));
}

bool feedback_reply(Forge *forge, int64_t number, char *const *keys, const char *body, GError **error)
{
	json_auto_t *pull = read_pull(forge, number, error);
	json_auto_t *comments = pull ? list_comments(forge, number, error) : NULL;
	g_auto(GStrv) answered = NULL;
	if (!comments || !read_answered(forge, pull, comments, &answered, error))
		return false;
	bool is_due = false;
	EACH_STRING (key, keys)
		is_due |= !strings_contain(answered, key);
	if (!is_due)
		return true;
	g_autofree char *mark = feedback_mark(keys);
	g_autofree char *path = g_strdup_printf("issues/%" PRId64 "/comments", number);
	g_autofree char *marked = g_strconcat(mark, "\n", body, NULL);
	json_auto_t *posted = forge_post(forge, path, (const char *[]){ "body", marked, NULL }, error);
	return posted != NULL;
}
