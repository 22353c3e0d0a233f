#include "base/pattern.h"

#include "base/path.h"

#include <fnmatch.h>

Glob glob_parse(char *line)
{
	Glob glob = { .negated = *line == '!' };
	line += glob.negated;
	size_t length = strlen(line);
	glob.folders_only = length && line[length - 1] == '/';
	if (glob.folders_only)
		line[length - 1] = '\0';
	if (g_str_has_prefix(line, "**/") && !strchr(line + 3, '/'))
		line += 3;
	glob.anchored = strchr(line, '/') != NULL;
	glob.text = line + (*line == '/');
	length = strlen(glob.text);
	if (length && !strchr("*?[\\", glob.text[0]))
		glob.first = g_ascii_tolower(glob.text[0]);
	if (length && !strchr("*?]", glob.text[length - 1]))
		glob.last = g_ascii_tolower(glob.text[length - 1]);
	return glob;
}

static bool spans_folders(const char *part)
{
	return part && strlen(part) > 1 && part[strspn(part, "*")] == '\0';
}

/* Only the latest "**" is ever retried, which keeps the cost polynomial. */
static bool parts_match(char **part, char **name, int flags)
{
	char **retry_part = NULL, **retry_name = NULL;
	while (*name) {
		if (spans_folders(*part)) {
			if (!*++part)
				return true;
			retry_part = part;
			retry_name = name;
		} else if (*part && fnmatch(*part, *name, flags) == 0) {
			part++;
			name++;
		} else if (retry_part) {
			part = retry_part;
			name = ++retry_name;
		} else {
			return false;
		}
	}
	return !*part;
}

bool glob_matches(const Glob *glob, const char *path, const char *name, bool is_folder, bool fold_case)
{
	const char *subject = glob->anchored ? path : name;
	if ((glob->folders_only && !is_folder) || (glob->first && glob->first != g_ascii_tolower(*subject)) ||
	    (glob->last && glob->last != g_ascii_tolower(name[strlen(name) - 1])))
		return false;
	int flags = FNM_PATHNAME | (fold_case ? FNM_CASEFOLD : 0);
	if (!glob->anchored || !strstr(glob->text, "**"))
		return fnmatch(glob->text, subject, flags) == 0;
	g_auto(GStrv) parts = g_strsplit(glob->text, "/", -1);
	g_auto(GStrv) names = g_strsplit(path, "/", -1);
	return parts_match(parts, names, flags);
}

bool pattern_is_path(const char *pattern)
{
	return *pattern != '!' && !strpbrk(pattern, "*?[");
}

/* An entry is tried as a path first, since real names hold brackets: app/[id]/page.tsx. */
static bool entry_matches(const char *entry, const char *path, bool is_folder)
{
	const char *body = entry + (*entry == '!');
	g_autofree char *plain = path_normalize(body + (*body == '/'));
	if (plain && path_within(path, plain))
		return true;
	if (pattern_is_path(body))
		return false;
	g_autofree char *line = g_strdup(body + g_str_has_prefix(body, "./"));
	g_autofree char *above = g_strdup(path);
	Glob glob = glob_parse(line);
	for (;; is_folder = true) {
		char *slash = strrchr(above, '/');
		if (glob_matches(&glob, above, slash ? slash + 1 : above, is_folder, false))
			return true;
		if (!slash)
			return false;
		*slash = '\0';
	}
}

bool patterns_match(char *const *patterns, const char *path)
{
	bool matched = false;
	EACH_STRING (entry, patterns)
		if (matched == (*entry == '!') && entry_matches(entry, path, false))
			matched = !matched;
	return matched;
}

bool patterns_match_folder(char *const *patterns, const char *path)
{
	bool matched = false;
	EACH_STRING (entry, patterns)
		matched = *entry != '!' && (matched || entry_matches(entry, path, true));
	return matched;
}
