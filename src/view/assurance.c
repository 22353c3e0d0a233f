#include "view/assurance.h"

#include "base/text.h"

#define GROUND(subject, tone, ...) ((Ground){ subject, tone, g_strdup_printf(__VA_ARGS__) })

static Ground on_checks(const Report *report)
{
	const json_t *predicates = json_object_get(report->status, "predicates");
	size_t all = json_array_size(predicates), passed = digest_count(predicates, "passed"),
	       failed = digest_count(predicates, "failed"), unknown = all - passed - failed;
	bool any_suffices = text_equal(json_get_string(report->contract, "success_mode"), "any");
	Tone tone = passed == all || (passed && any_suffices) ? TONE_GOOD : failed ? TONE_BAD : TONE_WARN;
	g_autofree char *rest = unknown ? g_strdup_printf("; no evidence on it for %zu", unknown) : g_strdup("");
	return GROUND("Checks", tone, "%zu of %zu passed on the present tree%s%s", passed, all,
	              any_suffices && all > 1 ? ", and one suffices" : "", rest);
}

static Ground on_scope(const Report *report)
{
	size_t violations = json_array_size(json_object_get(report->status, "violations"));
	g_autofree char *files =
	        digest_plural((int64_t)(violations ? violations : json_array_size(report->files)), "file");
	if (violations)
		return GROUND("Scope", TONE_BAD, "%s changed in violation of it", files);
	if (!json_array_size(report->files))
		return GROUND("Scope", TONE_DIM, "nothing has changed");
	return GROUND("Scope", TONE_GOOD, "%s changed, none outside it", files);
}

static Ground on_suspects(const Report *report)
{
	size_t count = json_array_size(json_object_get(report->status, "suspects"));
	g_autofree char *changes = digest_plural((int64_t)count, "change");
	return count ? GROUND("Suspect", TONE_WARN, "%s could have weakened a check", changes)
	             : GROUND("Suspect", TONE_GOOD, "no known sign of a weakened check");
}

static Ground on_review(const Report *report)
{
	const char *gate = json_get_string(json_object_get(report->status, "gates"), "review");
	const json_t *last = NULL;
	EACH_JSON (event, report->events)
		if (text_equal(json_get_string(event, "type"), "signoff") &&
		    text_equal(json_get_string(event, "gate"), "review"))
			last = event;
	const char *who = json_get_string(last, "owner");
	if (json_get_bool(report->status, "reviewed"))
		return GROUND("Review", TONE_GOOD, "%s approved the present tree", who ? who : "a reviewer");
	if (text_equal(json_get_string(last, "result"), "reject"))
		return GROUND("Review", TONE_BAD, "%s rejected the work", who);
	if (last)
		return GROUND("Review", TONE_WARN,
		              "the work as it is now is not approved; %s approved part of it, or an earlier tree", who);
	if (!gate || (text_equal(gate, "if-suspect") && !json_array_size(json_object_get(report->status, "suspects"))))
		return GROUND("Review", TONE_DIM, "none was required, and none was made");
	return GROUND("Review", TONE_WARN, "one is required, and none has been made");
}

static Ground on_audit(const Report *report)
{
	size_t count = json_array_size(report->findings);
	g_autofree char *findings = digest_plural((int64_t)count, "finding");
	return count ? GROUND("Audit", TONE_BAD, "%s: what is stored is damaged", findings)
	             : GROUND("Audit", TONE_GOOD, "the state, the journal and the logs are intact");
}

static void ground_free(void *data)
{
	Ground *ground = data;
	g_free(ground->text);
	g_free(ground);
}

GPtrArray *grounds_of(const Report *report)
{
	Ground all[] = { on_checks(report), on_scope(report), on_suspects(report), on_review(report),
		         on_audit(report) };
	GPtrArray *grounds = g_ptr_array_new_with_free_func(ground_free);
	for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
		g_ptr_array_add(grounds, g_memdup2(&all[i], sizeof *all));
	return grounds;
}

const char *ground_mark(const Ground *ground)
{
	return ground->tone == TONE_GOOD ? "✓" : ground->tone == TONE_BAD ? "✗" : ground->tone == TONE_WARN ? "!" : "·";
}

const char *grounds_warning(const Report *report)
{
	if (json_array_size(report->findings))
		return "This goal's records are damaged, so do not rely on what follows. The audit's findings say "
		       "where.";
	return json_get_bool(report->status, "active")
	               ? "This goal has not ended. The report shows it as it stood when it was written."
	               : NULL;
}
