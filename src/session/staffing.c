#include "session/staffing.h"

#include "agents/roles.h"
#include "base/file.h"
#include "base/text.h"

enum {
	SEATS = 6,
	MAX_WORKERS = 3,
	STEM_LETTERS = 5, /* so that "migration" matches "migrate" */
};

/* The value of `key` in a role's front matter or TOML, if it matches `form`. */
static char *field(const char *source, const char *key, const char *form)
{
	g_autofree char *pattern = g_strdup_printf("^%s *[:=] *[\"']?(%s)[\"']? *$", key, form);
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	return g_regex_match(regex, source, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* Adds each role's description under its name. */
static void read_roles(const AgentProgram *host, const char *root, json_t *roles)
{
	g_autofree char *folder = agent_config_path(host, root, NULL, "agents");
	g_auto(GStrv) files = folder_list(folder);
	EACH_STRING (file, files) {
		g_autofree char *path = g_build_filename(folder, file, NULL);
		g_autofree char *source = g_str_has_suffix(file, host->role_suffix) ? interactive_read(path) : NULL;
		g_autofree char *name = source ? field(source, "name", "[\\w-]{1,64}") : NULL;
		g_autofree char *description = name ? field(source, "description", ".*") : NULL;
		if (name)
			json_set_text(roles, name, description ? description : "");
	}
}

/* How many of the words that describe a role begin as a word of the objective does. */
static int nearness(const char *name, const char *description, char *const *objective)
{
	g_autofree char *about = g_strjoin(" ", name, description, NULL);
	g_auto(GStrv) words = g_str_tokenize_and_fold(about, NULL, NULL);
	int count = 0;
	EACH_STRING (word, words) {
		bool shared = false;
		EACH_STRING (wanted, strlen(word) >= STEM_LETTERS ? objective : NULL)
			shared |= strncmp(word, wanted, STEM_LETTERS) == 0;
		count += shared;
	}
	return count;
}

/* Takes it out of `roles`. */
static char *take_nearest(json_t *roles, char *const *objective)
{
	const char *name = NULL, *nearest = NULL;
	json_t *description = NULL;
	int best = -1;
	json_object_foreach (roles, name, description) {
		int score = nearness(name, json_string_value(description), objective);
		nearest = score > best ? name : nearest;
		best = MAX(best, score);
	}
	char *taken = g_strdup(nearest);
	json_object_del(roles, taken);
	return taken;
}

static void add_lane(json_t *lanes, const char *lane, const char *role, int count)
{
	json_array_append_new(lanes, json_pack("{ss ss si}", "lane", lane, "role", role, "count", count));
}

json_t *staffing_plan(const AgentProgram *host, const char *root, const Contract *contract)
{
	json_auto_t *roles = json_object();
	json_t *lanes = json_array(), *installed = json_array(), *supplied = json_array();
	read_roles(host, NULL, roles);
	read_roles(host, root, roles);
	EACH_STRING (role, HOST_ROLES)
		json_array_append_new(json_object_del(roles, role) == 0 ? installed : supplied, json_string(role));

	int workers = (int)MIN(MIN(contract->limits.max_workers, MAX_WORKERS), (int64_t)contract->tasks->len);
	add_lane(lanes, "implementation", "raphael-worker", workers);
	add_lane(lanes, "evidence", ROLE_VERIFIER, 1);
	add_lane(lanes, "sign-off", ROLE_VERIFIER, 1);
	g_auto(GStrv) objective = g_str_tokenize_and_fold(contract->objective, NULL, NULL);
	for (int seat = workers + 2; seat < SEATS && json_object_size(roles); seat++) {
		g_autofree char *specialist = take_nearest(roles, objective);
		add_lane(lanes, "specialist", specialist, 1);
	}
	return json_pack("{so so so}", "lanes", lanes, "installed", installed, "supplied", supplied);
}

char *staffing_text(const json_t *staffing, const char *separator)
{
	const json_t *lanes = json_object_get(staffing, "lanes");
	GString *text = g_string_new(NULL);
	for (size_t i = 0; i < json_array_size(lanes); i++) {
		const json_t *lane = json_array_get(lanes, i);
		g_string_append_printf(text, "%s%s: %s", i ? separator : "", json_get_string(lane, "lane"),
		                       json_get_string(lane, "role"));
		if (json_get_integer(lane, "count") > 1)
			g_string_append_printf(text, " (up to %d)", (int)json_get_integer(lane, "count"));
	}
	return g_string_free(text, false);
}
