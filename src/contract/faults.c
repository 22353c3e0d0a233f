#include "contract/faults.h"

#include "base/text.h"

enum {
	MAX_LISTED_FAULTS = 1000,
	MAX_FAULTS_WITH_SUGGESTIONS = 50, /* a suggestion costs a pass over all the candidates */
};

void faults_add(Faults *faults, const char *format, ...)
{
	if (++faults->count > MAX_LISTED_FAULTS)
		return;
	g_string_append_printf(faults->lines, "\n  %s: ", faults->place->len ? faults->place->str : "the contract");
	va_list arguments;
	va_start(arguments, format);
	g_string_append_vprintf(faults->lines, format, arguments);
	va_end(arguments);
	if (faults->count == MAX_LISTED_FAULTS)
		g_string_append(faults->lines, "\n  (any further faults are not listed)");
}

void faults_add_unknown(Faults *faults, const char *what, const char *word, const char *const *candidates)
{
	g_autofree char *shown = text_preview(word, FAULT_SHOWN_BYTES);
	const char *meant = faults->count < MAX_FAULTS_WITH_SUGGESTIONS ? text_suggest(shown, candidates) : NULL;
	if (meant) {
		faults_add(faults, "unknown %s \"%s\"; did you mean \"%s\"?", what, shown, meant);
	} else if (faults->count < MAX_FAULTS_WITH_SUGGESTIONS && *candidates) {
		g_autofree char *known = strings_summary((char *const *)candidates, 16);
		faults_add(faults, "unknown %s \"%s\"; known are %s", what, shown, known);
	} else {
		faults_add(faults, "unknown %s \"%s\"", what, shown);
	}
}
