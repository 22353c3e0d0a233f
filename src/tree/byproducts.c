#include "tree/byproducts.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "git/ignore.h"

#include <errno.h>

#define REGISTER_FORMAT "raphael-by-products 1"
#define NOTE_FORMAT "raphael-check 1"

/* What a check may write, but what belongs to the project and decides later checks. */
static const char NEVER_BY_PRODUCTS[] =
        /* lockfiles */
        "package-lock.json\nnpm-shrinkwrap.json\nyarn.lock\npnpm-lock.yaml\nbun.lock\nbun.lockb\ndeno.lock\n"
        "Cargo.lock\ngo.sum\ngo.work.sum\npoetry.lock\nuv.lock\npdm.lock\nPipfile.lock\npylock.toml\nGemfile.lock\n"
        "composer.lock\nPodfile.lock\nPackage.resolved\npubspec.lock\nmix.lock\nflake.lock\npackages.lock.json\n"
        "*.lockfile\n"
        /* test snapshots */
        "*.snap\n*.snapshot\n*.ambr\n*.golden\n*.approved.*\n*.verified.*\n**/__snapshots__/**\n"
        "**/__image_snapshots__/**\n**/*-snapshots/**\n";

/* Both files are NUL-terminated fields, the last of which is the SHA-256 of all before it. */
static void seal(GString *text)
{
	g_autofree char *checksum = hash_bytes(text->str, text->len);
	field_append(text, checksum);
}

/* The fields without the checksum; NULL if the file is not whole, or of another format. */
static GStrv read_sealed(const char *path, const char *format, uint64_t *key)
{
	g_autofree char *bytes = NULL;
	size_t size = 0;
	if (!g_file_get_contents(path, &bytes, &size, NULL) || size <= HASH_HEX_LENGTH + 1)
		return NULL;
	size -= HASH_HEX_LENGTH + 1;
	g_autofree char *checksum = hash_bytes(bytes, size);
	*key = key_mix_text(0, checksum);
	if (!g_str_equal(checksum, bytes + size) || !g_str_equal(bytes, format))
		return NULL;
	return fields_split(&(GString){ bytes, size });
}

static void append_content(GString *text, const Content *content)
{
	g_autofree char *field = content_format(content);
	field_append(text, field);
}

void by_products_init(ByProducts *products, const char *goal_folder)
{
	*products = (ByProducts){ .path = g_build_filename(goal_folder, "by-products", NULL),
		                  .left = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free) };
}

void by_products_clear(ByProducts *products)
{
	g_free(products->path);
	g_hash_table_unref(products->left);
}

static void set_left(ByProducts *products, const char *path, const Content *content)
{
	g_hash_table_insert(products->left, g_strdup(path), g_memdup2(content, sizeof *content));
}

bool by_products_refresh(ByProducts *products, bool force, GError **error)
{
	struct stat info;
	int64_t now_ms = clock_now_ms();
	bool exists = stat(products->path, &info) == 0;
	if (!exists && errno != ENOENT)
		return fail_errno(error, "read", products->path);
	if (exists && !force && products->stamp == stamp_of(&info))
		return true;
	g_hash_table_remove_all(products->left);
	products->key = products->stamp = 0;
	if (!exists)
		return true;
	g_auto(GStrv) fields = read_sealed(products->path, REGISTER_FORMAT, &products->key);
	Content content;
	size_t at = 1;
	for (; fields && fields[at] && fields[at + 1] && content_parse(fields[at + 1], &content); at += 2)
		set_left(products, fields[at], &content);
	if (!fields || fields[at])
		return fail(error, EXIT_STATE, "damaged-by-products",
		            "%s is damaged, or from a newer version. Remove it, and the files that checks left behind.",
		            products->path);
	products->stamp = stamp_if_settled(&info, now_ms);
	return true;
}

const Content *by_products_find(const ByProducts *products, const Delta *delta)
{
	return delta->before.kind ? NULL : g_hash_table_lookup(products->left, delta->path);
}

static bool save(ByProducts *products, GError **error)
{
	g_autoptr(GString) text = g_string_new(NULL);
	GHashTableIter entries;
	void *path = NULL, *content = NULL;
	field_append(text, REGISTER_FORMAT);
	for (g_hash_table_iter_init(&entries, products->left); g_hash_table_iter_next(&entries, &path, &content);) {
		field_append(text, path);
		append_content(text, content);
	}
	seal(text);
	return file_replace(products->path, text->str, text->len, 0666, error);
}

bool by_products_hold_folder_of(const ByProducts *products, const char *path)
{
	g_autofree char *above = g_strdup(path);
	for (char *slash = NULL; (slash = strrchr(above, '/'));) {
		slash[1] = '\0';
		if (g_hash_table_contains(products->left, above))
			return true;
		*slash = '\0';
	}
	return false;
}

/* Notes the topmost folder above a new by-product that held nothing before the check, if there is one. */
static bool note_folder(ByProducts *products, const CheckEffect *effect, const char *path, GError **error)
{
	for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
		g_autofree char *folder = g_strndup(path, (size_t)(slash - path));
		g_autofree char *prefix = g_strconcat(folder, "/", NULL);
		Content known;
		if (!objects_find(effect->objects, effect->baseline, folder, &known, error))
			return false;
		if (!known.kind && !deltas_hold_prefix(effect->before, prefix)) {
			set_left(products, prefix, &(Content){ KIND_FOLDER });
			break;
		}
	}
	return true;
}

/* Notes one path that the check wrote, if it is a by-product or can become one. */
static bool note_file(ByProducts *products, const CheckEffect *effect, const IgnoreFile *never, const Delta *written,
                      GPtrArray *created, GError **error)
{
	const Delta *change = deltas_find(written->after.kind ? effect->after : effect->before, written->path);
	if (!change || change->before.kind) /* a file of the baseline */
		return true;
	bool in_output_folder = by_products_hold_folder_of(products, written->path);
	if (!written->after.kind && in_output_folder) {
		g_hash_table_remove(products->left, written->path);
		return true;
	}
	if (!by_products_find(products, change)) {
		g_autofree char *path = g_build_filename(effect->root, written->path, NULL);
		Tracked tracked = TRACKED_NOT;
		/* Output is new, or rewritten by every run. A formatter rewrites a source file only once. */
		bool is_output = !written->before.kind || in_output_folder ||
		                 strings_contain(effect->moved_before, written->path);
		if (!is_output || ignore_file_matches(never, path, false, false))
			return true;
		if (effect->repository && !in_output_folder &&
		    !repository_tracks(effect->repository, path, &tracked, error))
			return false;
		if (tracked == TRACKED_ITSELF)
			return true;
		if (!in_output_folder)
			deltas_add(created, written->path, &written->before, &written->after);
	}
	set_left(products, written->path, &written->after);
	return true;
}

static bool note_all(ByProducts *products, const CheckEffect *effect, const GPtrArray *written, GPtrArray *created,
                     GError **error)
{
	g_autoptr(IgnoreFile) never = ignore_file_new(NULL, effect->root, g_strdup(NEVER_BY_PRODUCTS));
	EACH (Delta, delta, written)
		if (!note_file(products, effect, never, delta, created, error))
			return false;
	EACH (Delta, delta, created)
		if (!by_products_hold_folder_of(products, delta->path) &&
		    !note_folder(products, effect, delta->path, error))
			return false;
	return (!products->key && !g_hash_table_size(products->left)) || save(products, error);
}

static Fd lock_register(const ByProducts *products, GError **error)
{
	g_autofree char *path = g_strconcat(products->path, ".lock", NULL);
	return file_lock(path, LOCK_EXCLUSIVE, -1, error);
}

bool by_products_note(ByProducts *products, const CheckEffect *effect, GPtrArray *created, GError **error)
{
	g_autoptr(GPtrArray) written = deltas_across(effect->before, effect->after);
	if (!written->len)
		return true;
	g_auto(Fd) lock = lock_register(products, error);
	bool noted = lock >= 0 && by_products_refresh(products, true, error) &&
	             note_all(products, effect, written, created, error);
	products->stamp = 0; /* only what reached the file counts */
	return noted;
}

bool by_products_forget(ByProducts *products, char *const *paths, GError **error)
{
	g_auto(Fd) lock = lock_register(products, error);
	if (lock < 0 || !by_products_refresh(products, true, error))
		return false;
	EACH_STRING (path, paths)
		g_hash_table_remove(products->left, path);
	products->stamp = 0;
	return save(products, error);
}

bool by_products_inherit(ByProducts *products, const ByProducts *earlier, const GPtrArray *deltas, Objects *objects,
                         const Content *root, GError **error)
{
	GHashTableIter entries;
	void *path = NULL, *left = NULL;
	for (g_hash_table_iter_init(&entries, earlier->left); g_hash_table_iter_next(&entries, &path, &left);) {
		g_autofree char *folder = g_str_has_suffix(path, "/") ? g_strndup(path, strlen(path) - 1) : NULL;
		Content held = { 0 };
		if (folder && !objects_find(objects, root, folder, &held, error))
			return false;
		if (folder ? !held.kind : deltas_find(deltas, path) != NULL)
			set_left(products, path, left);
	}
	return save(products, error);
}

void check_note_write(const char *path, const char *baseline, const GPtrArray *before)
{
	g_autoptr(GString) text = g_string_new(NULL);
	field_append(text, NOTE_FORMAT);
	field_append(text, baseline);
	EACH (Delta, delta, before) {
		field_append(text, delta->path);
		append_content(text, &delta->before);
		append_content(text, &delta->after);
	}
	seal(text);
	G_GNUC_UNUSED bool written = file_write(path, text->str, text->len, NULL);
}

GPtrArray *check_note_read(const char *path, const char *baseline)
{
	g_auto(GStrv) fields = read_sealed(path, NOTE_FORMAT, &(uint64_t){ 0 });
	if (!fields || !text_equal(fields[1], baseline))
		return NULL;
	GPtrArray *deltas = deltas_new();
	Content before, after;
	for (char **at = fields + 2; at[0] && at[1] && at[2]; at += 3)
		if (content_parse(at[1], &before) && content_parse(at[2], &after))
			deltas_add(deltas, at[0], &before, &after);
	return deltas;
}
