#include "view/page_diff.h"

#include "base/text.h"
#include "view/markup.h"
#include "view/patch.h"

enum {
	MOST_FILES = 300,
	PATH_BYTES = 200,
	LINE_BYTES = 1000,
	FILE_BYTES = 100 * 1024,
	DIFF_BYTES = 1200 * 1024,
	LISTED_FILES = 12,
	UNFOLDED_FILES = 4,
	UNFOLDED_LINES = 60,
};

typedef struct {
	GString *out;
	size_t limit; /* for its length */
	int left_out;
} Listing;

static void put_line(const char *line, Tone tone, void *data)
{
	Listing *listing = data;
	if (tone == TONE_STRONG && !strstr(line, " mode "))
		return; /* the header names the file, as its fold does */
	if (listing->out->len >= listing->limit) {
		listing->left_out++;
		return;
	}
	g_autofree char *clipped = text_clip(line, LINE_BYTES);
	html_put(listing->out, "<span class=\"%s\">%s\n</span>", html_class(tone), clipped);
}

static void put_file(GString *out, const json_t *file, const char *flag, bool open, size_t limit)
{
	int added = (int)json_get_integer(file, "added_lines"), removed = (int)json_get_integer(file, "removed_lines");
	g_autofree char *path = text_preview(json_get_string(file, "path"), PATH_BYTES);
	html_put(out, "<details class=\"row\"%s><summary><span><code>%s</code> <i>%s</i>",
	         open && added + removed <= UNFOLDED_LINES ? " open" : "", path, json_get_string(file, "kind"));
	if (flag)
		html_put(out, " <em class=\"%s\">%s</em>", g_str_equal(flag, "violation") ? "bad" : "warn", flag);
	html_put(out, "</span><small><ins>+%d</ins> <del>−%d</del></small></summary>", added, removed);
	if (json_get_bool(file, "binary")) {
		html_put(out, "<p class=\"aside\">It is binary, or too large to show.</p></details>\n");
		return;
	}
	Listing listing = { out, MIN(limit, out->len + FILE_BYTES) };
	html_put(out, "<pre class=\"patch\"><code>");
	patch_each_line(json_get_string(file, "patch"), put_line, &listing);
	html_put(out, "</code></pre>");
	if (listing.left_out)
		html_put(out, "<p class=\"aside\">%d lines are left out. <code>raphael diff</code> shows them.</p>",
		         listing.left_out);
	html_put(out, "</details>\n");
}

void page_diff(GString *out, const Report *report)
{
	g_autoptr(GHashTable) flags = g_hash_table_new(g_str_hash, g_str_equal);
	EACH_JSON (suspect, json_object_get(report->status, "suspects"))
		g_hash_table_insert(flags, (char *)json_get_string(suspect, "path"), "suspect");
	EACH_JSON (path, json_object_get(report->status, "violations"))
		g_hash_table_insert(flags, (char *)json_string_value(path), "violation");
	size_t count = json_array_size(report->files), shown = 0, limit = out->len + DIFF_BYTES;
	for (int flagged = 1; flagged >= 0; flagged--)
		EACH_JSON (file, report->files) {
			const char *flag = g_hash_table_lookup(flags, json_get_string(file, "path"));
			if ((flag != NULL) != flagged || shown == MOST_FILES)
				continue;
			if (shown == LISTED_FILES)
				html_put(out, "<details class=\"more\"><summary>%d more</summary>\n",
				         (int)(count - shown));
			put_file(out, file, flag, ++shown <= UNFOLDED_FILES && (flag || count <= UNFOLDED_FILES),
			         limit);
		}
	if (!count)
		html_put(out, "<p class=\"aside\">Nothing differs from the baseline.</p>");
	if (shown < count)
		html_put(out,
		         "<p class=\"aside\">%d more files are left out. <code>raphael diff</code> shows them.</p>",
		         (int)(count - shown));
	if (shown > LISTED_FILES)
		html_put(out, "</details>");
}
