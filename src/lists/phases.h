/* The numbered phases of a Markdown plan, in any language. Pure. */
#pragma once
#include "lists/outline.h"

/* A heading over boxes that say when work is done, and are not the work. */
/* clang-format off */
#define CRITERIA_HEADING \
	"(?i)(?:success|acceptance|exit|completion) criteria|success metrics|definition of done|smoke[ -]?test|" \
	"done when|crit[éeè]r\\w+ d[e'’]|definição de pronto|akzeptanzkriterien|критерии|" \
	"验收标准|成功标准|成功指标|完成标准|受け入れ基準|完了条件|완료 (?:기준|조건)"
/* clang-format on */

typedef struct {
	PlanLine *heading; /* or, in a plan with no numbered headings, an item of its list of steps */
	PlanLine *end;     /* the line after it */
	char *label;       /* such as "Fase 2" */
	char *number;
	GPtrArray *repeats; /* PlanLine: other headings and checkboxes with its number, as in a closing checklist */
} Phase;

typedef struct {
	GPtrArray *phases; /* Phase, in the file's order; empty if it has none */
	bool is_certain;   /* their word is known to mean a phase, a stage or a step */
} Phases;

/* With `insist`, headings that have only a number are phases wherever they stand. */
Phases phases_find(const Outline *outline, bool insist);
void phases_clear(Phases *phases);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Phases, phases_clear)

bool phase_says_done(const Outline *outline, const Phase *phase);

/* Whether it has a checkbox that is no criterion. */
bool phase_has_work_box(const Outline *outline, const Phase *phase);
