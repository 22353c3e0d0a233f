#include "view/report.h"

#include "base/assets.h"
#include "view/assurance.h"
#include "view/patch.h"
#include "view/timeline.h"

enum {
	SHORT_HASH_LENGTH = 12,
};

char *report_fill(const char *asset, const ReportPart *parts, const Report *report)
{
	g_autofree char *written = timeline_time(report->now_ms, "%F %R %Z");
	g_autofree char *totals = patch_totals(report->files);
	g_autofree char *tree = g_strndup(json_get_string(report->status, "fingerprint"), SHORT_HASH_LENGTH);
	json_auto_t *values = json_object();
	json_set_text(values, "warning", grounds_warning(report));
	json_set_text(values, "written", written);
	json_set_text(values, "totals", totals);
	json_set_text(values, "tree", tree);
	json_set_text(values, "version", RAPHAEL_VERSION);
	for (const ReportPart *part = parts; part->name; part++) {
		g_autoptr(GString) markup = g_string_new(NULL);
		part->write(markup, report);
		json_set_text(values, part->name, g_strchomp(markup->str));
	}
	return asset_render(asset, values);
}
