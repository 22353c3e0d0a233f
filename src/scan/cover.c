#include "scan/cover.h"

#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>

struct Coverage {
	CoverFacts facts;
	pthread_mutex_t lock; /* for the two lists, the repositories and the objects */
	GPtrArray *ignore_files, *repositories;
};

static int compare_with_entry(const void *path, const void *entry)
{
	return strcmp(path, *(char *const *)entry);
}

bool excludes_hold_path(const Excludes *excludes, const char *path)
{
	return excludes->path_count &&
	       bsearch(path, excludes->paths, excludes->path_count, sizeof(char *), compare_with_entry);
}

static void add_rules(Coverage *coverage, CoverScope *scope, const char *folder, char *text)
{
	IgnoreFile *file = ignore_file_new(scope->ignore, folder, text);
	pthread_mutex_lock(&coverage->lock);
	g_ptr_array_add(coverage->ignore_files, file);
	pthread_mutex_unlock(&coverage->lock);
	scope->ignore = file;
	scope->rules_key = key_mix(scope->rules_key, &(uint64_t){ ignore_file_key(file) }, sizeof(uint64_t));
}

static void add_gitignore(Coverage *coverage, CoverScope *scope, const char *folder)
{
	g_autofree char *path = g_build_filename(folder, ".gitignore", NULL);
	add_rules(coverage, scope, folder, file_read_text_at(AT_FDCWD, path, O_NOFOLLOW));
}

static void enter_repository(Coverage *coverage, CoverScope *scope, Repository *repository)
{
	scope->repository = repository;
	scope->ignore = NULL;
	scope->pins_key = key_mix(scope->pins_key, &repository->key, sizeof repository->key);
	add_rules(coverage, scope, repository->top, g_strdup(coverage->facts.excludes.global));
}

/* A project in an ignored folder, as under a home that is a repository, is not bound by the rules above it. */
static void add_outer_rules(Coverage *coverage, CoverScope *scope)
{
	const CoverFacts *facts = &coverage->facts;
	enter_repository(coverage, scope, facts->repository);
	add_rules(coverage, scope, facts->repository->top, g_strdup(facts->excludes.local));
	g_autofree char *folder = g_strdup(facts->repository->top);
	g_auto(GStrv) names = g_strsplit(path_below(facts->root, folder), "/", -1);
	EACH_STRING (name, names) {
		add_gitignore(coverage, scope, folder);
		g_autofree char *parent = folder;
		folder = g_build_filename(parent, name, NULL);
		if (ignore_file_matches(scope->ignore, folder, true, facts->excludes.fold_case))
			scope->ignore = NULL;
	}
}

static uint64_t mix_strings(uint64_t key, char *const *strings)
{
	EACH_STRING (text, strings)
		key = key_mix_text(key, text);
	return key;
}

Coverage *coverage_new(const CoverFacts *facts, CoverScope *outside)
{
	Coverage *coverage = g_new(Coverage, 1);
	*coverage = (Coverage){ *facts, PTHREAD_MUTEX_INITIALIZER,
		                g_ptr_array_new_with_free_func((GDestroyNotify)ignore_file_free),
		                g_ptr_array_new_with_free_func((GDestroyNotify)repository_free) };
	uint64_t builtin_key = key_mix(ignore_file_key(facts->builtin), &facts->excludes.fold_case, sizeof(bool));
	*outside = (CoverScope){
		.rules_key = mix_strings(builtin_key + facts->excludes.paths_key, facts->rules->ignore),
		.pins_key = mix_strings(key_mix(0, &facts->baseline, sizeof(Content)), facts->rules->covered),
	};
	if (facts->repository)
		add_outer_rules(coverage, outside);
	return coverage;
}

void coverage_free(Coverage *coverage)
{
	g_ptr_array_unref(coverage->ignore_files);
	g_ptr_array_unref(coverage->repositories);
	g_free(coverage);
}

CoverScope cover_scope_below(const CoverScope *scope, Cover cover)
{
	CoverScope below = *scope;
	below.ignored = cover != COVER_PLAIN;
	below.rules_key += cover;
	return below;
}

/* A nested repository's info/exclude does not count: nothing would report a change to it. */
void coverage_enter(Coverage *coverage, CoverScope *scope, const Folder *folder, const char *path, Cover cover)
{
	bool nested = folder_find(folder, ".git") && !g_str_equal(path, coverage->facts.root);
	Repository *repository = nested ? repository_at(path) : NULL;
	if (repository) {
		pthread_mutex_lock(&coverage->lock);
		g_ptr_array_add(coverage->repositories, repository);
		pthread_mutex_unlock(&coverage->lock);
		enter_repository(coverage, scope, repository);
		scope->ignored = cover == COVER_PINNED;
	}
	if (scope->repository && !scope->ignored && folder_find(folder, ".gitignore"))
		add_gitignore(coverage, scope, path);
}

static bool is_named(char *const *covered, const char *path, bool is_folder)
{
	EACH_STRING (entry, covered) {
		g_autofree char *normal = path_normalize(entry + (*entry == '/'));
		if (normal && path_within(normal, path) && g_str_equal(normal, path) != is_folder)
			return true;
	}
	return false;
}

bool coverage_leaves_out(Coverage *coverage, CoverScope outside, const char *path, bool is_folder)
{
	const CoverFacts *facts = &coverage->facts;
	if (is_named(facts->rules->covered, path, false))
		return false;
	g_autofree char *folder = g_strdup(facts->root);
	g_auto(GStrv) names = g_strsplit(path, "/", -1);
	for (char **name = names; *name; name++) {
		if (outside.repository)
			add_gitignore(coverage, &outside, folder);
		g_autofree char *parent = folder;
		folder = g_build_filename(parent, *name, NULL);
		bool names_folder = is_folder || name[1];
		if (excludes_hold_path(&facts->excludes, path_below(folder, facts->root)) ||
		    ignore_file_matches(facts->builtin, folder, names_folder, false) ||
		    ignore_file_matches(outside.ignore, folder, names_folder, facts->excludes.fold_case))
			return true;
	}
	return (is_folder ? patterns_match_folder : patterns_match)(facts->rules->ignore, path);
}

/* For an ignored entry. It stays COVER_LEFT_OUT unless it is tracked, in the baseline or named by a rule. */
static bool find_pin(const CoverFacts *facts, const CoverScope *scope, const char *path, FolderEntry *entry,
                     GError **error)
{
	const char *relative = path_below(path, facts->root);
	Content before;
	Tracked tracked = TRACKED_NOT;
	if (!objects_find(facts->objects, &facts->baseline, relative, &before, error))
		return false;
	bool held = (before.kind && (before.kind == KIND_FOLDER) == entry->is_folder) ||
	            is_named(facts->rules->covered, relative, entry->is_folder);
	/* What was ignored at the start is the user's, even after an agent's `git add`. */
	if (!held && excludes_hold_path(&facts->excludes, relative))
		return true;
	if (scope->repository && (!held || entry->is_folder) &&
	    !repository_tracks(scope->repository, path, &tracked, error))
		return false;
	if (entry->is_folder && tracked == TRACKED_ITSELF)
		entry->cover = COVER_SUBMODULE;
	else if (held || tracked == (entry->is_folder ? TRACKED_BELOW : TRACKED_ITSELF))
		entry->cover = COVER_PINNED;
	return true;
}

bool coverage_decide(Coverage *coverage, const CoverScope *scope, const char *path, FolderEntry *entry, GError **error)
{
	const CoverFacts *facts = &coverage->facts;
	const char *name = strrchr(path, '/') + 1;
	entry->cover = COVER_LEFT_OUT;
	/* The project's own goals stay out even if they are tracked: each command would change the fingerprint. */
	if (g_str_equal(name, ".git") || g_str_equal(path_below(path, facts->root), STATE_FOLDER))
		return true;
	const char *relative = path_below(path, facts->root);
	bool unwanted = scope->ignored || excludes_hold_path(&facts->excludes, relative) ||
	                ignore_file_matches(facts->builtin, path, entry->is_folder, false) ||
	                (entry->is_folder ? patterns_match_folder : patterns_match)(facts->rules->ignore, relative);
	if (!unwanted && !ignore_file_matches(scope->ignore, path, entry->is_folder, facts->excludes.fold_case)) {
		entry->cover = COVER_PLAIN;
		return true;
	}
	if (!unwanted && !entry->is_folder && g_str_equal(name, ".gitignore"))
		entry->cover = COVER_SELF_HIDING;
	pthread_mutex_lock(&coverage->lock);
	bool decided = find_pin(facts, scope, path, entry, error);
	pthread_mutex_unlock(&coverage->lock);
	return decided;
}
