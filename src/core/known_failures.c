#include "core/known_failures.h"

#include "base/text.h"

static bool is_word_character(char character)
{
	return g_ascii_isalnum(character) || character == '_' || (unsigned char)character >= 0x80;
}

static bool matches_an_end(GPatternSpec *glob, const char *name)
{
	for (const char *end = name; *end; end++) {
		bool begins_a_word = end == name || !is_word_character(end[-1]);
		if (begins_a_word && g_pattern_spec_match_string(glob, end))
			return true;
	}
	return false;
}

static bool begins_a_part(const char *rest)
{
	static const char *const SEPARATORS[] = { "::", " > ", "/", "[", "#", NULL };
	EACH_STRING (separator, SEPARATORS)
		if (g_str_has_prefix(rest, separator))
			return true;
	return false;
}

static bool pattern_names_test(const char *pattern, const char *name)
{
	g_autoptr(GPatternSpec) glob = g_pattern_spec_new(pattern);
	for (const char *rest = name; *rest; rest++) {
		g_autofree char *holder = begins_a_part(rest) ? g_strndup(name, (size_t)(rest - name)) : NULL;
		if (holder && matches_an_end(glob, holder))
			return true;
	}
	return matches_an_end(glob, name);
}

bool known_failure(const Predicate *predicate, const CheckBaseline *baseline, const char *name, bool is_first)
{
	EACH_STRING (pattern, predicate->known_failures)
		if (pattern_names_test(pattern, name))
			return true;
	if (!predicate->no_new_failures || predicate->hidden) /* a hidden check does not run at the baseline */
		return false;
	/* First evidence that came after some work would make the agent's own failures known. */
	return is_first || (baseline->before_any_change && strings_contain(baseline->failing.names, name));
}

GStrv known_failures_unmatched(const State *state, const Predicate *predicate)
{
	const CheckBaseline *baseline = &state_predicate(state, predicate)->baseline;
	GStrv unmatched = NULL;
	EACH_STRING (pattern, predicate->known_failures) {
		bool matched = false;
		EACH_STRING (name, baseline->failing.names)
			matched |= pattern_names_test(pattern, name);
		if (!matched)
			strings_add(&unmatched, pattern);
	}
	return unmatched;
}

bool known_failures_explain_baseline(const State *state)
{
	bool any_failed = false;
	EACH (Predicate, predicate, state->contract->predicates) {
		const CheckBaseline *baseline = &state_predicate(state, predicate)->baseline;
		if (!baseline->failed)
			continue;
		if (!baseline->failing.complete || !baseline->failing.count)
			return false;
		EACH_STRING (name, baseline->failing.names)
			if (!known_failure(predicate, baseline, name, false))
				return false;
		any_failed = true;
	}
	return any_failed;
}

GStrv known_failures_to_declare(const State *state)
{
	g_auto(GStrv) names = NULL;
	EACH (Predicate, predicate, state->contract->predicates) {
		const PredicateState *history = state_predicate(state, predicate);
		const FailingTests *failing = &history->evidence.failing;
		if (history->evidence.status <= EVIDENCE_PASSED)
			continue;
		if (!failing->complete || !failing->count || !history->baseline.before_any_change)
			return NULL;
		EACH_STRING (name, failing->names) {
			if (!strings_contain(history->baseline.failing.names, name))
				return NULL;
			if (!known_failure(predicate, &history->baseline, name, false))
				strings_add(&names, name);
		}
	}
	return g_steal_pointer(&names);
}
