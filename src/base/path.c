#include "base/path.h"

#include <fnmatch.h>
#include <stdlib.h>

enum {
	MAX_DANGLING_LINKS = 40,
};

char *path_normalize(const char *path)
{
	if (!*path || *path == '/')
		return NULL;
	g_auto(GStrv) parts = g_strsplit(path, "/", -1);
	g_autoptr(GString) normal = g_string_new(NULL);
	EACH_STRING (part, parts) {
		if (g_str_equal(part, ".."))
			return NULL;
		if (!*part || g_str_equal(part, "."))
			continue;
		if (normal->len)
			g_string_append_c(normal, '/');
		g_string_append(normal, part);
	}
	return g_strdup(normal->len ? normal->str : ".");
}

bool path_within(const char *path, const char *parent)
{
	size_t length = strlen(parent);
	if (length == 1 && (*parent == '.' || *parent == '/'))
		return true;
	return strncmp(path, parent, length) == 0 && (path[length] == '\0' || path[length] == '/');
}

bool path_within_any(const char *path, char *const *parents)
{
	EACH_STRING (parent, parents)
		if (path_within(path, parent))
			return true;
	return false;
}

GHashTable *path_set_new(char *const *paths)
{
	GHashTable *set = g_hash_table_new(g_str_hash, g_str_equal);
	EACH_STRING (path, paths)
		g_hash_table_add(set, (char *)path);
	return set;
}

const char *path_set_parent(GHashTable *set, const char *path)
{
	g_autofree char *parent = g_strndup(path, strnlen(path, PATH_MAX));
	for (char *end = strchr(parent, '\0'); end; end = strrchr(parent, '/')) {
		*end = '\0';
		const char *found = g_hash_table_lookup(set, parent);
		if (found)
			return found;
	}
	return g_hash_table_lookup(set, ".");
}

bool path_is_reserved(const char *path)
{
	g_auto(GStrv) parts = g_strsplit(path, "/", -1);
	EACH_STRING (part, parts)
		if (g_ascii_strcasecmp(part, ".git") == 0 || g_ascii_strcasecmp(part, STATE_FOLDER) == 0)
			return true;
	return false;
}

static bool name_matches_any(const char *name, const char *const *patterns)
{
	EACH_STRING (pattern, patterns)
		if (fnmatch(pattern, name, 0) == 0)
			return true;
	return false;
}

bool path_holds_secrets(const char *path)
{
	static const char *const SECRET_NAMES[] = {
		".env",
		".env.*",
		"*.env",
		".envrc",
		".dev.vars",
		".netrc",
		".pgpass",
		".pypirc",
		"*.pem",
		"*.key",
		"*.p12",
		"*.pfx",
		"*.jks",
		"*.keystore",
		"*.ppk",
		"id_rsa",
		"id_dsa",
		"id_ecdsa",
		"id_ed25519",
		"credentials.json",
		".git-credentials",
		NULL,
	};
	static const char *const TEMPLATE_NAMES[] = { "*example*", "*sample*", "*template*", "*.dist", "*.d.ts", NULL };
	const char *slash = strrchr(path, '/');
	const char *name = slash ? slash + 1 : path;
	return name_matches_any(name, SECRET_NAMES) && !name_matches_any(name, TEMPLATE_NAMES);
}

char *path_fold(const char *path)
{
	g_autofree char *valid = g_utf8_make_valid(path, -1);
	g_autofree char *folded = g_utf8_casefold(valid, -1);
	return g_utf8_normalize(folded, -1, G_NORMALIZE_NFC);
}

char *path_relative_to(const char *path, const char *root)
{
	if (!path_within(path, root))
		return NULL;
	const char *rest = path + strlen(root);
	rest += strspn(rest, "/");
	return g_strdup(*rest ? rest : ".");
}

static char *resolve(const char *path, const char *base, int *links_left)
{
	g_autofree char *absolute = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(base, path, NULL);
	char *real = realpath(absolute, NULL);
	if (real)
		return real;
	g_auto(GStrv) parts = g_strsplit(absolute, "/", -1);
	char *resolved = g_strdup("/");
	EACH_STRING (part, parts) {
		g_autofree char *parent = resolved;
		resolved = g_canonicalize_filename(part, parent);
		g_autofree char *target = g_file_read_link(resolved, NULL);
		if (target && (*links_left)-- > 0) {
			g_free(resolved);
			resolved = resolve(target, parent, links_left);
		}
	}
	return resolved;
}

char *path_resolve(const char *path, const char *base)
{
	int links_left = MAX_DANGLING_LINKS;
	return resolve(path, base, &links_left);
}
