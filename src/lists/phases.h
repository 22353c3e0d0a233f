/* The numbered phases of a Markdown plan, in any language. Pure. */
#pragma once
#include "lists/outline.h"

typedef struct {
	PlanLine *heading; /* or, in a plan with no numbered headings, an item of its list of steps */
	PlanLine *end;     /* the line after it */
	char *label;       /* such as "Fase 2" */
	char *number;
	GPtrArray *repeats; /* PlanLine: other headings and checkboxes with its number, as in a closing checklist */
} ListPhase;

typedef struct {
	GPtrArray *phases;     /* ListPhase, in the file's order; empty if it has none */
	GHashTable *by_number; /* the last with each number */
	bool is_certain;       /* their word is known to mean a phase, a stage or a step */
} Phases;

/* With `insist`, headings that have only a number are phases wherever they stand. */
Phases phases_find(const Outline *outline, bool insist);

Phases phases_new(void);
ListPhase *phases_add(Phases *phases, PlanLine *heading, PlanLine *end, const char *label, const char *number);

/* A box outside the phases that begins "Phase 2" or "Phase 2.1" tracks that phase. `pattern` finds its number. */
void phases_add_progress_boxes(const Phases *phases, const Outline *outline, const char *pattern);

/* Once the tasks are taken: warns of each heading such as "Phase 4" that is not done, and has no task or box. */
void phases_warn_of_untaken(const Outline *outline);

void phases_clear(Phases *phases);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Phases, phases_clear)

bool phase_says_done(const Outline *outline, const ListPhase *phase);

/* Whether it has a checkbox that is no criterion. */
bool phase_has_work_box(const Outline *outline, const ListPhase *phase);
