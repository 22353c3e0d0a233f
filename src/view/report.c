#include "view/report.h"

#include "base/assets.h"
#include "base/text.h"
#include "view/patch.h"

enum {
	SHORT_HASH_LENGTH = 12,
};

static const char *mark_of(Tone tone)
{
	switch (tone) {
	case TONE_GOOD:
		return "✓";
	case TONE_BAD:
		return "✗";
	case TONE_WARN:
		return "!";
	default:
		return "·";
	}
}

G_GNUC_PRINTF(3, 4) static Assurance *assurance_new(const char *subject, Tone tone, const char *format, ...)
{
	Assurance *assurance = g_new(Assurance, 1);
	va_list arguments;
	va_start(arguments, format);
	*assurance = (Assurance){ subject, tone, mark_of(tone), g_strdup_vprintf(format, arguments) };
	va_end(arguments);
	return assurance;
}

static void assurance_free(void *data)
{
	Assurance *assurance = data;
	g_free(assurance->text);
	g_free(assurance);
}

static Assurance *on_checks(const Report *report)
{
	size_t all = record_list_count(report->status->predicates);
	size_t passed = status_count_checks(report->status, ITEM_PASSED);
	size_t failed = status_count_checks(report->status, ITEM_FAILED);
	bool any_suffices = report->contract->any_suffices;
	Tone tone = TONE_WARN;
	if (passed == all || (passed && any_suffices))
		tone = TONE_GOOD;
	else if (failed)
		tone = TONE_BAD;

	g_autoptr(GString) rest = g_string_new(NULL);
	if (any_suffices && all > 1)
		g_string_append(rest, ", and one suffices");
	if (passed + failed < all)
		g_string_append_printf(rest, "; no evidence on it for %zu", all - passed - failed);
	return assurance_new("Checks", tone, "%zu of %zu passed on the present tree%s", passed, all, rest->str);
}

static Assurance *on_scope(const Report *report)
{
	size_t violations = strings_count(report->status->violations);
	if (violations) {
		g_autofree char *files = wording_plural((int64_t)violations, "file");
		return assurance_new("Scope", TONE_BAD, "%s changed in violation of it", files);
	}
	if (!report->files->len)
		return assurance_new("Scope", TONE_DIM, "nothing has changed");
	g_autofree char *files = wording_plural(report->files->len, "file");
	return assurance_new("Scope", TONE_GOOD, "%s changed, none outside it", files);
}

static Assurance *on_suspects(const Report *report)
{
	size_t count = record_list_count(report->status->suspects);
	if (!count)
		return assurance_new("Doubts", TONE_GOOD, "no known sign that a pass is less than it looks");
	return assurance_new("Doubts", TONE_WARN, "%zu, which could make a pass less than it looks", count);
}

static const Event *last_review(const Report *report)
{
	const Event *last = NULL;
	EACH (LoggedEvent, logged, report->events)
		if (logged->event.type == EVENT_SIGNOFF && text_equal(logged->event.gate, GATE_REVIEW))
			last = &logged->event;
	return last;
}

static Assurance *on_review(const Report *report)
{
	const Status *status = report->status;
	const Event *last = last_review(report);
	const char *who = last && last->owner ? last->owner : "a reviewer";
	if (status->review_waived)
		return assurance_new("Review", TONE_WARN, "the work as a whole was not reviewed: %s",
		                     status->review_waived);
	if (status->reviewed)
		return assurance_new("Review", TONE_GOOD, "%s approved the present tree", who);
	if (last && last->result == RESULT_REJECT)
		return assurance_new("Review", TONE_BAD, "%s rejected the work", who);
	if (last)
		return assurance_new(
		        "Review", TONE_WARN,
		        "the work as it is now is not approved; %s approved part of it, or an earlier tree", who);
	ReviewGate gate = status->gates.review;
	if (gate == REVIEW_NONE || (gate == REVIEW_IF_SUSPECT && !record_list_count(status->suspects)))
		return assurance_new("Review", TONE_DIM, "none was required, and none was made");
	return assurance_new("Review", TONE_WARN, "one is required, and none has been made");
}

static Assurance *on_audit(const Report *report)
{
	if (!report->findings->len)
		return assurance_new("Audit", TONE_GOOD, "the state, the journal and the logs are intact");
	g_autofree char *findings = wording_plural(report->findings->len, "finding");
	return assurance_new("Audit", TONE_BAD, "%s: what is stored is damaged", findings);
}

GPtrArray *report_assurances(const Report *report)
{
	GPtrArray *assurances = g_ptr_array_new_with_free_func(assurance_free);
	g_ptr_array_add(assurances, on_checks(report));
	g_ptr_array_add(assurances, on_scope(report));
	g_ptr_array_add(assurances, on_suspects(report));
	g_ptr_array_add(assurances, on_review(report));
	g_ptr_array_add(assurances, on_audit(report));
	return assurances;
}

/* What has to be said before the verdict, or NULL. */
static const char *warning_of(const Report *report)
{
	if (report->findings->len)
		return "This goal's records are damaged, so do not rely on what follows. The audit's findings say "
		       "where.";
	if (report->status->active)
		return "This goal has not ended. The report shows it as it stood when it was written.";
	return NULL;
}

char *report_fill(const char *asset, const ReportPart *parts, const Report *report)
{
	g_autofree char *written = wording_time(report->now_ms, "%F %R %Z");
	g_autofree char *totals = patch_totals(report->files);
	g_autofree char *tree = g_strndup(report->status->fingerprint, SHORT_HASH_LENGTH);
	json_auto_t *values = json_object();
	json_set_text(values, "warning", warning_of(report));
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
