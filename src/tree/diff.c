#include "tree/internal.h"

#include "base/dotenv.h"
#include "base/file.h"
#include "base/text.h"
#include "output/secrets.h"
#include "scan/modes.h"

#include <stdlib.h>

/* Git compares numbered copies in a temporary folder, where no attribute or setting reaches; the headers are ours. */

#define ATTRIBUTES "attributes"
#define ALL_BINARY "* -diff\n"

enum {
	MAX_SHOWN_MIB = 2,
	MAX_REMEMBERED_MIB = 2,
};

typedef struct {
	const Snapshot *from, *to;
	const char *excludes; /* of the second tree */
	bool for_applying;    /* whole, whatever the size, with binary patches */
} DiffSpec;

static void free_diff(void *data)
{
	TreeDiff *diff = data;
	g_free(diff->path);
	g_free(diff->patch);
	g_free(diff->whole_patch);
	g_free(diff);
}

/* As git writes it: in quotes, if it holds a control character, a quote or a backslash. */
static char *quote_path(const char *side, const char *path)
{
	g_autofree char *escaped = g_strescape(path, NULL);
	for (const char *at = path; *at; at++)
		if (g_ascii_iscntrl(*at) || *at == '"' || *at == '\\')
			return g_strdup_printf("\"%s%s\"", side, escaped);
	return g_strconcat(side, path, NULL);
}

static const char *mode_of(const Content *content)
{
	return content->kind == KIND_LINK ? "120000" : content->kind == KIND_PROGRAM ? "100755" : "100644";
}

static void append_modes(GString *patch, const Delta *delta)
{
	const char *before = mode_of(&delta->before), *after = mode_of(&delta->after);
	if (!delta->before.kind)
		g_string_append_printf(patch, "new file mode %s\n", after);
	else if (!delta->after.kind)
		g_string_append_printf(patch, "deleted file mode %s\n", before);
	else if (!g_str_equal(before, after))
		g_string_append_printf(patch, "old mode %s\nnew mode %s\n", before, after);
}

static const char *next_line(const char *line)
{
	line += strcspn(line, "\n");
	return line + (*line != '\0');
}

static void count_lines(TreeDiff *diff, const char *hunks)
{
	for (const char *line = hunks; *line; line = next_line(line)) {
		diff->added_lines += *line == '+';
		diff->removed_lines += *line == '-';
	}
}

/* `section` is what git said of the two copies: empty if they are alike, NULL if one could not be had. */
static TreeDiff *make_diff(const Delta *delta, const char *section)
{
	g_autofree char *before = quote_path("a/", delta->path), *after = quote_path("b/", delta->path);
	const char *old = delta->before.kind ? before : "/dev/null", *new = delta->after.kind ? after : "/dev/null";
	const char *hunks = section ? strstr(section, "\n@@ ") : NULL;
	const char *bytes = section && !hunks ? strstr(section, "\nGIT binary patch\n") : NULL;
	TreeDiff *diff = g_new(TreeDiff, 1);
	*diff = (TreeDiff){ g_strdup(delta->path), delta_kind(delta), .is_link = delta->after.kind == KIND_LINK,
		            .binary = !section || bytes || (!hunks && strstr(section, "\nBinary files ")) };
	GString *patch = g_string_new(NULL);
	g_string_printf(patch, "diff --git %s %s\n", before, after);
	append_modes(patch, delta);
	if (hunks) {
		const char *end = strchr(delta->path, ' ') ? "\t" : "";
		g_string_append_printf(patch, "--- %s%s\n+++ %s%s", old, end, new, end);
		g_string_append(patch, hunks);
		count_lines(diff, hunks);
	} else if (bytes) {
		const char *ids = strstr(section, "\nindex ") + strlen("\nindex ");
		g_string_append_printf(patch, "index %.*s%s", (int)strcspn(ids, " \n"), ids, bytes);
	} else if (delta->before.kind == KIND_UNREADABLE || delta->after.kind == KIND_UNREADABLE) {
		g_string_append_printf(patch, "Files %s and %s differ: you may not read the %s one\n", old, new,
		                       delta->after.kind == KIND_UNREADABLE ? "new" : "old");
	} else if (diff->binary) {
		g_string_append_printf(
		        patch,
		        section ? "Binary files %s and %s differ\n"
		                : "Files %s and %s differ: too large to show, or git no longer holds the old one\n",
		        old, new);
	}
	diff->patch = g_string_free(patch, false);
	return diff;
}

static void withhold_lines(TreeDiff *diff, const Delta *delta)
{
	g_autofree char *before = quote_path("a/", delta->path), *after = quote_path("b/", delta->path);
	GString *patch = g_string_new(NULL);
	g_string_printf(patch, "diff --git %s %s\n", before, after);
	append_modes(patch, delta);
	g_string_append(patch, "This file is private or ignored by git, so its lines are not shown.\n");
	diff->whole_patch = diff->patch;
	diff->patch = g_string_free(patch, false);
}

static void mask_secrets(TreeDiff *diff, const GPtrArray *secrets)
{
	g_autofree char *masked = secrets_mask(secrets, diff->patch);
	if (g_str_equal(masked, diff->patch))
		return;
	diff->whole_patch = diff->patch;
	diff->patch = g_steal_pointer(&masked);
}

/* `diffs` and `deltas` are in step. A file that was private on either side counts. */
static bool withhold_private_lines(const Tree *tree, const DiffSpec *spec, const GPtrArray *deltas, GPtrArray *diffs,
                                   GError **error)
{
	g_autoptr(GHashTable) before = modes_load(tree->objects, &spec->from->modes, error);
	g_autoptr(GHashTable) after = before ? modes_load(tree->objects, &spec->to->modes, error) : NULL;
	if (!after)
		return false;
	g_auto(GStrv) env = dotenv_extend(NULL, tree->project_root);
	g_autoptr(GPtrArray) secrets = secrets_in(env);
	g_autoptr(GHashTable) open_folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	for (guint i = 0; i < deltas->len; i++) {
		const Delta *delta = deltas->pdata[i];
		if (modes_say_private(before, delta->path) || modes_say_private(after, delta->path) ||
		    live_file_is_private(tree->live, delta->path, open_folders))
			withhold_lines(diffs->pdata[i], delta);
		else if (!spec->for_applying)
			mask_secrets(diffs->pdata[i], secrets);
	}
	return true;
}

static GString *run_diff(const Staging *staging, const char *format, GError **error)
{
	g_autofree char *above = g_path_get_dirname(staging->folder);
	GitCall call = {
		.cwd = staging->folder,
		.env = GIT_ARGS("GIT_CEILING_DIRECTORIES", above, "GIT_CONFIG_GLOBAL", "/dev/null",
		                "GIT_CONFIG_NOSYSTEM", "1", "GIT_CONFIG_COUNT", "1", "GIT_CONFIG_KEY_0",
		                "core.attributesFile", "GIT_CONFIG_VALUE_0", ATTRIBUTES, "GIT_CONFIG_PARAMETERS", "",
		                "GIT_ATTR_NOSYSTEM", "1", "HOME", staging->folder, "XDG_CONFIG_HOME", staging->folder,
		                "LC_ALL", "C"),
		.difference_is_fine = true,
	};
	return git_run(&call, GIT_ARGS("diff", "--no-index", "--no-renames", format, "a", "b"), error);
}

/* Git takes a file for text if its first 8,000 bytes hold no NUL, but a patch here is a C string. */
static GString *compare_copies(const Staging *staging, bool for_applying, GError **error)
{
	GString *out = run_diff(staging, for_applying ? "--binary" : "--patch", error);
	if (out && for_applying && strlen(out->str) < out->len) {
		g_string_free(out, true);
		g_autofree char *path = g_build_filename(staging->folder, ATTRIBUTES, NULL);
		return file_write(path, ALL_BINARY, strlen(ALL_BINARY), error) ? run_diff(staging, "--binary", error)
		                                                               : NULL;
	}
	for (size_t i = 0; out && i < out->len; i++)
		if (!out->str[i])
			out->str[i] = ' ';
	return out;
}

/* Gives each number its part of git's output. */
static void split_sections(const char *out, GStrv sections, size_t count)
{
	for (const char *start = out, *end = NULL; *start; start = end) {
		end = next_line(start);
		const char *number = end;
		while (number > start && number[-1] != '/')
			number--;
		while (*end && !g_str_has_prefix(end, "diff --git "))
			end = next_line(end);
		size_t at = strtoul(number, NULL, 10);
		if (at < count && !sections[at])
			sections[at] = g_strndup(start, (size_t)(end - start));
	}
}

static bool stage_side(Staging *staging, char side, guint number, const Delta *delta, const char *excludes,
                       GError **error)
{
	const Content *content = side == 'a' ? &delta->before : &delta->after;
	if (!content->kind)
		return true;
	StagedFile *file = staging_add(staging, side, number, delta->path, content);
	file->found = g_str_equal(delta->path, TREE_EXCLUDES_PATH);
	return !file->found || file_write(file->target, excludes, strlen(excludes), error);
}

static Staging *stage(const Tree *tree, const DiffSpec *spec, const GPtrArray *deltas, GError **error)
{
	g_autoptr(Staging) staging = staging_new(error);
	for (guint i = 0; staging && i < deltas->len; i++)
		if (!stage_side(staging, 'a', i, deltas->pdata[i], spec->from->excludes.local, error) ||
		    !stage_side(staging, 'b', i, deltas->pdata[i], spec->excludes, error))
			return NULL;
	int64_t max_bytes = spec->for_applying ? G_MAXINT64 : MAX_SHOWN_MIB * (int64_t)MIB;
	if (!staging || !tree_fetch(tree, staging, spec->from, max_bytes, error) ||
	    (!content_equal(&spec->to->git_blobs, &spec->from->git_blobs) &&
	     !tree_fetch(tree, staging, spec->to, max_bytes, error)))
		return NULL;
	return g_steal_pointer(&staging);
}

/* What git says of each delta's two copies, in step with `deltas`; NULL for one that could not be had. */
static GPtrArray *ask_git(const Tree *tree, const DiffSpec *spec, const GPtrArray *deltas, GError **error)
{
	g_autoptr(GPtrArray) sections = g_ptr_array_new_with_free_func(g_free);
	if (!deltas->len)
		return g_steal_pointer(&sections);
	g_autoptr(Staging) staging = stage(tree, spec, deltas, error);
	g_autoptr(GString) out = staging ? compare_copies(staging, spec->for_applying, error) : NULL;
	if (!out)
		return NULL;
	g_autoptr(GHashTable) missing = g_hash_table_new(NULL, NULL);
	EACH (StagedFile, file, staging->files)
		if (!file->found)
			g_hash_table_add(missing, (char *)file->path);
	g_ptr_array_set_size(sections, (int)deltas->len);
	char **texts = (char **)sections->pdata;
	split_sections(out->str, texts, deltas->len);
	for (guint i = 0; i < deltas->len; i++) {
		if (g_hash_table_contains(missing, ((const Delta *)deltas->pdata[i])->path))
			text_set(&texts[i], NULL);
		else if (!texts[i])
			texts[i] = g_strdup("");
	}
	return g_steal_pointer(&sections);
}

/* NULL for a section that is not remembered. That of the excludes is not named by its content. */
static GBytes *section_key(const DiffSpec *spec, const Delta *delta)
{
	if (spec->for_applying || g_str_equal(delta->path, TREE_EXCLUDES_PATH))
		return NULL;
	GByteArray *key = g_byte_array_new();
	const Content *sides[] = { &delta->before, &delta->after };
	for (size_t i = 0; i < G_N_ELEMENTS(sides); i++) {
		g_byte_array_append(key, &(uint8_t){ (uint8_t)sides[i]->kind }, 1);
		g_byte_array_append(key, sides[i]->digest, HASH_BYTES);
	}
	return g_byte_array_free_to_bytes(key);
}

static const char *recall_section(const Tree *tree, const DiffSpec *spec, const Delta *delta)
{
	g_autoptr(GBytes) key = section_key(spec, delta);
	return key ? g_hash_table_lookup(tree->sections, key) : NULL;
}

static void remember_section(Tree *tree, const DiffSpec *spec, const Delta *delta, const char *section)
{
	g_autoptr(GBytes) key = section ? section_key(spec, delta) : NULL;
	if (!key || tree->section_bytes > MAX_REMEMBERED_MIB * MIB)
		return;
	tree->section_bytes += strlen(section) + g_bytes_get_size(key);
	g_hash_table_insert(tree->sections, g_steal_pointer(&key), g_strdup(section));
}

/* A long goal reads its whole diff again after each task, so git is asked only about the files that are new to it. */
static GPtrArray *diff_deltas(Tree *tree, const DiffSpec *spec, const GPtrArray *deltas, GError **error)
{
	g_autoptr(GPtrArray) diffs = g_ptr_array_new_with_free_func(free_diff);
	if (!deltas->len)
		return g_steal_pointer(&diffs);
	g_autoptr(GPtrArray) unknown = g_ptr_array_new();
	EACH (Delta, delta, deltas)
		if (!recall_section(tree, spec, delta))
			g_ptr_array_add(unknown, delta);
	g_autoptr(GPtrArray) sections = ask_git(tree, spec, unknown, error);
	if (!sections)
		return NULL;
	guint asked = 0;
	EACH (const Delta, delta, deltas) {
		bool was_asked = asked < unknown->len && unknown->pdata[asked] == delta;
		const char *section = was_asked ? sections->pdata[asked++] : recall_section(tree, spec, delta);
		g_ptr_array_add(diffs, make_diff(delta, section));
	}
	if (tree->section_bytes > MAX_REMEMBERED_MIB * MIB && unknown->len == deltas->len) { /* none was of use */
		g_hash_table_remove_all(tree->sections);
		tree->section_bytes = 0;
	}
	for (guint i = 0; i < unknown->len; i++)
		remember_section(tree, spec, unknown->pdata[i], sections->pdata[i]);
	return withhold_private_lines(tree, spec, deltas, diffs, error) ? g_steal_pointer(&diffs) : NULL;
}

/* From the snapshot `spec->from` to the snapshot `spec->to` with `changes` applied. */
static GPtrArray *diff_trees(Tree *tree, const DiffSpec *spec, const GPtrArray *changes, char *const *paths,
                             GError **error)
{
	g_autoptr(GPtrArray) back = deltas_between(tree->objects, &spec->to->root, &spec->from->root, NULL, error);
	if (!back)
		return NULL;
	g_autoptr(GPtrArray) deltas = deltas_across(back, changes);
	if (!g_str_equal(spec->from->excludes.local, spec->excludes)) {
		deltas_add(deltas, TREE_EXCLUDES_PATH, &(Content){ KIND_FILE }, &(Content){ KIND_FILE });
		deltas_sort(deltas);
	}
	g_autoptr(GPtrArray) chosen = paths ? deltas_within(deltas, paths) : g_ptr_array_ref(deltas);
	return diff_deltas(tree, spec, chosen, error);
}

GPtrArray *tree_diff_snapshots(Tree *tree, const char *from, const char *to, char *const *paths, GError **error)
{
	g_autoptr(Snapshot) first = snapshot_load(tree->objects, from, error);
	g_autoptr(Snapshot) second = first ? snapshot_load(tree->objects, to, error) : NULL;
	g_autoptr(GPtrArray) none = deltas_new();
	return second ? diff_trees(tree, &(DiffSpec){ first, second, second->excludes.local }, none, paths, error)
	              : NULL;
}

GPtrArray *tree_diff(Tree *tree, const char *from, const TreeScan *scan, char *const *paths, GError **error)
{
	const TreeScanDetail *detail = scan->detail;
	g_autoptr(Snapshot) first = snapshot_load(tree->objects, from, error);
	return first ? diff_trees(tree, &(DiffSpec){ first, detail->baseline, detail->excludes }, detail->own, paths,
	                          error)
	             : NULL;
}

/* `git apply` turns a file into a link, or back, only as a deletion and an addition. */
static GPtrArray *split_type_changes(const GPtrArray *deltas)
{
	GPtrArray *split = deltas_new();
	const Content none = { 0 };
	EACH (Delta, delta, deltas) {
		bool turns = delta_kind(delta) == TREE_MODIFIED &&
		             (delta->before.kind == KIND_LINK) != (delta->after.kind == KIND_LINK);
		if (turns)
			deltas_add(split, delta->path, &delta->before, &none);
		deltas_add(split, delta->path, turns ? &none : &delta->before, &delta->after);
	}
	return split;
}

GString *tree_patch(Tree *tree, const TreeScan *scan, PatchKind kind, GError **error)
{
	const TreeScanDetail *detail = scan->detail;
	DiffSpec spec = { detail->baseline, detail->baseline, detail->excludes, .for_applying = true };
	g_autoptr(GPtrArray) deltas = split_type_changes(detail->own);
	g_autoptr(GPtrArray) diffs = diff_deltas(tree, &spec, deltas, error);
	if (!diffs)
		return NULL;
	GString *patch = g_string_new(NULL);
	EACH (TreeDiff, diff, diffs) {
		if (!diff->whole_patch || kind == PATCH_WHOLE) {
			g_string_append(patch, diff->whole_patch ? diff->whole_patch : diff->patch);
			continue;
		}
		/* `git apply` skips what comes before the first file. */
		g_autofree char *name = quote_path("", diff->path);
		g_autofree char *notice = g_strdup_printf("Left out, as private or ignored by git: %s\n", name);
		g_string_prepend(patch, notice);
	}
	return patch;
}
