#include "output/output.h"

#include "base/text.h"

#define WATCH_OPTION " --watch(?:All)?(?:=true)?(?:[ \\t'\"]|$)"

/* npm and its like print the script that they start. */
static const char SCRIPT_THAT_WATCHES[] = "^[>$] .*" WATCH_OPTION;

static const char INVITATION[] = "(?:waiting|watching) for (?:file )?changes|^watch usage|restarting on file change"
                                 "|^\\[finished running|^\\W*serving html report at";

enum {
	INVITATION_WITHIN_BYTES = 600, /* of the end */
};

bool output_shows_watch_mode(const char *command, const char *text, size_t size)
{
	g_autofree char *printable = text_printable(size ? text : "", (gssize)size);
	size_t length = strlen(printable);
	const char *end = printable + length - MIN(length, INVITATION_WITHIN_BYTES);
	GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_MULTILINE;
	if (!g_regex_match_simple(WATCH_OPTION, command, flags, 0) &&
	    !g_regex_match_simple(SCRIPT_THAT_WATCHES, printable, flags, 0) &&
	    !g_regex_match_simple(INVITATION, end, flags | G_REGEX_CASELESS, 0))
		return false;
	g_auto(OutputReading) reading = output_read(text, size, NULL);
	return reading.has_summary;
}
