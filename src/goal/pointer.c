#include "goal/pointer.h"

#include "base/path.h"
#include "base/text.h"

#include <sys/stat.h>

const char *const POINTER_RESULT_NAMES[] = {
	"passed", "waiting", "needs-human", "not-complete", "not-applicable", "outside-root", "missing", "not-a-file",
};

static const struct {
	const char *letters;
	PointerResult result;
} CONTINUATIONS[] = {
	{ "continue", POINTER_NOT_COMPLETE },
	{ "waiting", POINTER_WAITING },
	{ "needshuman", POINTER_NEEDS_HUMAN },
	{ "phasecomplete", POINTER_PASSED },
};

bool pointer_check_continuation(const char *name, PointerResult *result, GError **error)
{
	g_auto(GStrv) words = g_strsplit_set(name, "_- ", -1);
	g_autofree char *letters = g_strjoinv("", words);
	for (size_t i = 0; i < G_N_ELEMENTS(CONTINUATIONS); i++) {
		if (g_ascii_strcasecmp(letters, CONTINUATIONS[i].letters) == 0) {
			*result = CONTINUATIONS[i].result;
			return true;
		}
	}
	return fail(error, EXIT_USAGE, "unknown-continuation",
	            "\"%s\" is not a continuation state. Give continue, waiting, needs-human or phase-complete.", name);
}

/* The path that a pointer names on this machine, or NULL. */
static char *local_path(const char *pointer)
{
	const char *scheme = g_uri_peek_scheme(pointer);
	if (!scheme)
		return g_strdup(pointer);
	g_autofree char *host = NULL;
	g_autofree char *path = NULL;
	if (!text_equal(scheme, "file") ||
	    !g_uri_split(pointer, G_URI_FLAGS_PARSE_RELAXED, NULL, NULL, &host, NULL, &path, NULL, NULL, NULL))
		return NULL;
	return text_is_empty(host) || g_ascii_strcasecmp(host, "localhost") == 0 ? g_steal_pointer(&path) : NULL;
}

PointerResult pointer_check(const char *root, const char *pointer)
{
	g_autofree char *path = local_path(pointer);
	if (!path)
		return POINTER_NOT_APPLICABLE;
	g_autofree char *resolved = path_resolve(path, root);
	if (!path_within(resolved, root))
		return POINTER_OUTSIDE_ROOT;
	/* As it was written: "absent/../file" resolves to a file, but names none. */
	g_autofree char *written = g_build_filename(g_path_is_absolute(path) ? "/" : root, path, NULL);
	struct stat status;
	if (stat(written, &status) != 0)
		return POINTER_MISSING;
	return S_ISREG(status.st_mode) ? POINTER_PASSED : POINTER_NOT_A_FILE;
}
