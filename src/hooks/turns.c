#include "hooks/turns.h"

#include "agents/transcript.h"
#include "base/clock.h"
#include "base/hash.h"

#include <stdio.h>
#include <unistd.h>

#define TURNS_FILE "turns.json"
#define BOOKMARK_FILE "transcript.cache"
#define TURNS_MAX_BYTES (4 * MIB)
#define REMEMBERED_MS (24 * HOUR_MS)

enum {
	KEPT_EVENTS = 2000,
	KEPT_TRANSCRIPTS = 200,
	KEY_LENGTH = 24,
};

static json_t *object_at(const json_t *document, const char *key)
{
	json_t *object = json_object_get(document, key);
	return json_is_object(object) ? json_incref(object) : json_object();
}

Turns turns_load(const Goal *goal)
{
	g_autofree char *path = goal_path(goal, TURNS_FILE);
	g_autoptr(GString) text = file_read_input(path, TURNS_MAX_BYTES, NULL);
	json_auto_t *document = text ? json_parse(text->str, text->len, path, NULL) : NULL;
	return (Turns){ object_at(document, "seen"), object_at(document, "transcripts"),
		        agent_usage_count(document, "blocks"), json_get_integer(document, "stopped_ms"),
		        json_get_bool(document, "told_of_shell") };
}

void turns_save(const Turns *turns, const Goal *goal)
{
	json_auto_t *document = json_pack("{sO sO sI sI sb}", "seen", turns->seen, "transcripts", turns->transcripts,
	                                  "blocks", (json_int_t)turns->blocks, "stopped_ms",
	                                  (json_int_t)turns->stopped_ms, "told_of_shell", turns->told_of_shell);
	g_autofree char *line = json_line(document);
	g_autofree char *path = goal_path(goal, TURNS_FILE);
	/* Whole after a kill, but with no sync: a Stop would wait for two more. */
	g_autofree char *temporary = g_strconcat(path, ".new", NULL);
	if (!file_write(temporary, line, strlen(line), NULL) || rename(temporary, path) != 0)
		unlink(temporary);
}

void turns_clear(Turns *turns)
{
	json_decref(turns->seen);
	json_decref(turns->transcripts);
}

/* Of one length, whatever a host puts in its ids. */
static char *key_of(const char *first, const char *second, const char *third)
{
	g_autofree char *whole = g_strjoin("\n", first, second, third, NULL);
	g_autofree char *hash = hash_bytes(whole, strlen(whole));
	return g_strndup(hash, KEY_LENGTH);
}

/* Makes `value` the newest member, and drops the oldest beyond `limit`. */
static void keep(json_t *object, const char *key, json_t *value, size_t limit)
{
	json_object_del(object, key);
	json_object_set_new(object, key, value);
	while (json_object_size(object) > limit)
		json_object_del(object, json_object_iter_key(json_object_iter(object)));
}

bool turns_see(Turns *turns, const char *thread, const char *turn, const char *event)
{
	g_autofree char *key = key_of(thread, event, turn);
	int64_t now_ms = clock_now_ms();
	bool remembered = json_get_integer(turns->seen, key) > now_ms - REMEMBERED_MS;
	keep(turns->seen, key, json_integer(now_ms), KEPT_EVENTS);
	return remembered;
}

AgentUsage turns_read_transcript(const Goal *goal, const HookEvent *event, json_t **quota)
{
	/* A sub-agent's is read once, and must not displace the session's. */
	g_autofree char *bookmark = event->agent_id ? NULL : goal_path(goal, BOOKMARK_FILE);
	return agent_transcript_usage(event->transcript, bookmark, quota);
}

/* A total that has shrunk belongs to a transcript that was begun anew. */
static int64_t gained(const json_t *before, const char *name, int64_t total)
{
	int64_t taken = agent_usage_count(before, name);
	return total < taken ? total : total - taken;
}

AgentUsage turns_take_usage(Turns *turns, const char *path, const AgentUsage *total)
{
	if (!total->has_tokens)
		return (AgentUsage){ 0 };
	g_autofree char *key = key_of(path, NULL, NULL);
	const json_t *before = json_object_get(turns->transcripts, key);
	AgentUsage gain = agent_usage_of_tokens(gained(before, "input", total->input_tokens),
	                                        gained(before, "output", total->output_tokens),
	                                        gained(before, "cache_read", total->cache_read_tokens));
	keep(turns->transcripts, key,
	     json_pack("{sI sI sI}", "input", (json_int_t)total->input_tokens, "output",
	               (json_int_t)total->output_tokens, "cache_read", (json_int_t)total->cache_read_tokens),
	     KEPT_TRANSCRIPTS);
	return gain;
}
